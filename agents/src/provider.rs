//! A provider with no body, whose reliability and quality are set and hidden: the plainest thing for a mediator
//! to learn about.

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
    /// What it delivers for each concept. For any other it delivers its own name.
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
        let outputs: Vec<&str> = offered
            .flat_map(|role| &ontology.role(role).outputs)
            .map(|&output| ontology.concepts().name(output))
            .collect();
        if let Some(concept) = config.answers.keys().find(|concept| !outputs.contains(&concept.as_str())) {
            return Err(Problem::unknown("output of the roles that it offers", concept, outputs)
                .at_key(concept)
                .at_key("answers"));
        }
        if config.disclose {
            (setup.advert.reliability, setup.advert.quality) =
                (Some(config.reliability), Some(config.quality));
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
        let role = ontology.role_id(ask.role.as_str()).filter(|_| cx.rng().chance(self.config.quality));
        let names = role
            .iter()
            .flat_map(|&role| &ontology.role(role).outputs)
            .map(|&output| ontology.concepts().name(output));
        let answer = |name: &str| {
            (
                name.to_owned(),
                self.config.answers.get(name).cloned().unwrap_or_else(|| cx.id().as_str().into()),
            )
        };
        let outputs = names.map(answer).collect();
        cx.send(from, Deliver { team: ask.team, outputs });
    }
}
