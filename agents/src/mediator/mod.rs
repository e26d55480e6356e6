//! The mediator of Lu, "Team Formation in Agent-Based Computer Games": matches requests with adverts,
//! invites the best team, and learns from how it fares.

mod formation;

use std::collections::{BTreeMap, BTreeSet};

use greenroom_ontology::scoring::Scorer;
use greenroom_ontology::{Provider, Recommendation, recommend};
use greenroom_world::bodies::BodyPlan;
use greenroom_world::{AgentId, Name, Problem, Side};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::formation::{Formation, Office};
use crate::messages::{Accept, Advertise, Answer, Dismiss, Invite, Muster, Recruit, Sorry, TeamLog, Tell};
use crate::runtime::{Context, Maker, On, Prepared, Role, Routes, Setup};

/// Forms teams on request from the roles that agents advertise, and learns which do well.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct MediatorConfig {
    /// How it ranks teams. See `greenroom list scorers`.
    pub scorer: String,
    /// How it learns whether a team succeeded.
    pub evidence: Evidence,
    #[serde(skip)]
    make_scorer: Prepared<Maker<dyn Scorer>>,
}

impl Default for MediatorConfig {
    fn default() -> Self {
        Self { scorer: "naive-bayes".into(), evidence: Evidence::Members, make_scorer: Prepared::default() }
    }
}

/// Where a mediator's knowledge of outcomes comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Evidence {
    /// What the team's members tell it.
    Members,
}

/// The `mediator` role.
pub struct Mediator {
    evidence: Evidence,
    adverts: BTreeMap<AgentId, Vec<Name>>,
    office: Office,
    teams: BTreeMap<u64, Formation>,
}

impl Role for Mediator {
    type Config = MediatorConfig;

    fn prepare(config: &mut MediatorConfig, setup: &mut Setup) -> Result<(), Problem> {
        let maker = setup.parts.scorers.get(&config.scorer).map_err(|problem| problem.at_key("scorer"))?;
        config.make_scorer.set(maker.clone());
        Ok(())
    }

    fn body(_: &MediatorConfig) -> Option<BodyPlan> {
        None
    }

    fn new(config: &MediatorConfig) -> Self {
        let office = Office { scorer: config.make_scorer.get()(), booked: BTreeSet::new() };
        Self { evidence: config.evidence, adverts: BTreeMap::new(), office, teams: BTreeMap::new() }
    }

    fn routes(routes: &mut Routes<Self>) {
        routes.on::<Advertise>().on::<Recruit>().on::<Accept>().on::<Sorry>().on::<Tell>();
        routes.sends::<Invite>().sends::<Muster>().sends::<Dismiss>().sends::<Sorry>().sends::<TeamLog>();
    }

    fn step(&mut self, cx: &mut Context) {
        self.teams.retain(|_, team| team.advance(&mut self.office, cx));
        match self.teams.values().filter_map(Formation::next_deadline).min() {
            Some(deadline) => cx.sleep_until(deadline),
            None => cx.sleep(),
        }
    }
}

impl Mediator {
    /// The best teams from the side's providers who are still there and not booked.
    fn match_make(&self, request: Name, side: Side, cx: &mut Context) -> Recommendation {
        let (ontology, directory) = (&cx.setting().ontology, cx.directory());
        let spec = cx.setting().requests.get(&request);
        let Some(need) = spec.and_then(|spec| ontology.need("", &spec.inputs, &spec.outputs).ok()) else {
            tracing::warn!(
                "{} was asked for `{request}`, which is not one of the society's requests",
                cx.id()
            );
            return Recommendation::default();
        };
        let is_free = |agent: &AgentId| {
            !self.office.booked.contains(agent)
                && directory.profile(*agent).is_some_and(|profile| profile.side == side)
        };
        let providers: Vec<Provider> = (self.adverts.iter().filter(|(agent, _)| is_free(agent)))
            .flat_map(|(agent, roles)| roles.iter().map(move |role| (agent, role)))
            .filter_map(|(agent, role)| Some(Provider::new(agent.as_str(), ontology.role_id(role.as_str())?)))
            .collect();
        recommend(ontology, &providers, request.as_str(), &need, self.office.scorer.as_ref(), &mut || {
            cx.rng().unit()
        })
    }

    fn answered(&mut self, team: u64, agent: AgentId, answer: Answer) {
        if let Some(team) = self.teams.get_mut(&team) {
            team.answered(agent, answer, &mut self.office);
        }
    }
}

impl On<Advertise> for Mediator {
    fn on(&mut self, advert: &Advertise, from: AgentId, _: &mut Context) {
        let mut roles = advert.roles.clone();
        roles.sort();
        roles.dedup();
        self.adverts.insert(from, roles);
    }
}

impl On<Recruit> for Mediator {
    fn on(&mut self, recruit: &Recruit, from: AgentId, cx: &mut Context) {
        let Some(side) = cx.directory().profile(from).map(|profile| profile.side) else { return };
        let number = cx.next_number();
        let Recommendation { teams, missing, .. } = self.match_make(recruit.request, side, cx);
        let log =
            TeamLog { candidates: teams, missing, ..TeamLog::new(cx.time(), number, from, side, *recruit) };
        // Inviting at once books the members before the next request is matched.
        let mut team = Formation::new(log);
        if team.advance(&mut self.office, cx) {
            self.teams.insert(number, team);
        }
    }
}

impl On<Accept> for Mediator {
    fn on(&mut self, accept: &Accept, from: AgentId, _: &mut Context) {
        self.answered(accept.team, from, Answer::Accepted);
    }
}

impl On<Sorry> for Mediator {
    fn on(&mut self, sorry: &Sorry, from: AgentId, _: &mut Context) {
        self.answered(sorry.team, from, Answer::Declined);
    }
}

impl On<Tell> for Mediator {
    fn on(&mut self, tell: &Tell, from: AgentId, cx: &mut Context) {
        if let (Evidence::Members, Some(team)) = (self.evidence, self.teams.get_mut(&tell.team)) {
            team.told(&tell.claim, from, cx.time());
        }
    }
}

#[cfg(test)]
mod tests;
