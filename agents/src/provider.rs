//! The `provider` role: a simulated service with no body. It answers invitations and delivers outputs with set
//! probabilities that are hidden from the mediator, which makes it the simplest test of a mediator's learning.

use std::collections::BTreeMap;

use greenroom_ontology::{ConceptId, Ontology};
use greenroom_world::bodies::BodyPlan;
use greenroom_world::{AgentId, Problem};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::messages::{Ask, Deliver};
use crate::runtime::{Context, On, Role, Routes, Setup};
use crate::{Membership, Teammate};

/// Joins teams in the roles that its group `offers`, and delivers their outputs when asked.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ProviderConfig {
    /// The share of invitations that it answers.
    pub reliability: f64,
    /// The share of its deliveries that go well.
    pub quality: f64,
    /// Whether its advert states those two, as the oracle scorer needs.
    pub disclose: bool,
    /// What it delivers for each concept, by any of its names. For any other it delivers its own name.
    pub answers: Map<String, Value>,
}

impl Default for ProviderConfig {
    fn default() -> Self {
        Self { reliability: 1.0, quality: 1.0, disclose: false, answers: Map::new() }
    }
}

/// The `provider` role.
pub struct Provider {
    config: ProviderConfig,
    membership: Membership,
}

impl Role for Provider {
    type Config = ProviderConfig;

    fn prepare(config: &mut ProviderConfig, setup: &mut Setup) -> Result<(), Problem> {
        Problem::check_range("reliability", config.reliability, 0.0..=1.0)?;
        Problem::check_range("quality", config.quality, 0.0..=1.0)?;
        let ontology = &setup.setting.ontology;
        let offered = setup.group_offers.iter().filter_map(|role| ontology.role_id(role.as_str()));
        let outputs: Vec<ConceptId> =
            offered.flat_map(|role| &ontology.role(role).outputs).copied().collect();
        check_concept_keys(ontology, &config.answers, &outputs, "output of the roles that it offers")
            .map_err(|problem| problem.at_key("answers"))?;
        if config.disclose {
            setup.advert.reliability = Some(config.reliability);
            setup.advert.quality = Some(config.quality);
        }
        Ok(())
    }

    fn body(_: &ProviderConfig) -> Option<BodyPlan> {
        None
    }

    fn new(config: &ProviderConfig) -> Self {
        Self { config: config.clone(), membership: Membership::default() }
    }

    fn routes(routes: &mut Routes<Self>) {
        routes.on::<Ask>().sends::<Deliver>().teams();
    }
}

impl Teammate for Provider {
    fn membership(&mut self) -> &mut Membership {
        &mut self.membership
    }

    fn reliability(&self) -> f64 {
        self.config.reliability
    }
}

impl On<Ask> for Provider {
    fn on(&mut self, ask: &Ask, from: AgentId, cx: &mut Context) {
        let ontology = &cx.setting().ontology;
        // A delivery that goes badly has no outputs.
        let mut outputs = Map::new();
        if let Some(role) = ontology.role_id(ask.role.as_str())
            && cx.rng().chance(self.config.quality)
        {
            for &output in &ontology.role(role).outputs {
                let answer = ontology.concepts().value_for(output, &self.config.answers).cloned();
                let name = ontology.concepts().name(output).to_owned();
                outputs.insert(name, answer.unwrap_or_else(|| cx.id().as_str().into()));
            }
        }
        tracing::debug!(
            team = ask.team,
            mediator = %from,
            role = %ask.role,
            outputs = outputs.len(),
            "delivers"
        );
        cx.send(from, Deliver { team: ask.team, outputs });
    }
}

/// Checks that each key of a table names one of the `allowed` concepts, and that no two name the same.
/// `what` describes an allowed concept, for the error.
pub(crate) fn check_concept_keys(
    ontology: &Ontology,
    table: &Map<String, Value>,
    allowed: &[ConceptId],
    what: &str,
) -> Result<(), Problem> {
    let concepts = ontology.concepts();
    let mut key_of_concept = BTreeMap::new();
    for key in table.keys() {
        let Some(concept) = concepts.id(key).filter(|concept| allowed.contains(concept)) else {
            let names = allowed.iter().map(|&concept| concepts.name(concept));
            return Err(Problem::unknown(what, key, names).at_key(key));
        };
        if let Some(other) = key_of_concept.insert(concept, key) {
            let problem = Problem::new(format!("`{key}` and `{other}` are names of one concept"));
            return Err(problem.help("keep one of them").at_key(key));
        }
    }
    Ok(())
}
