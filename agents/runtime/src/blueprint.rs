//! Descriptions of agents that are ready to start: a blueprint for one, and the cast for a whole society.

use std::sync::Arc;

use actix::ArbiterHandle;
use greenroom_ontology::Advert;
use greenroom_world::annotations::Insight;
use greenroom_world::bodies::BodyPlan;
use greenroom_world::{AgentId, Name};
use serde_json::Value;

use crate::directory::Profile;
use crate::network::{Links, Network};
use crate::offers::{Offer, OfferRules};
use crate::presence::Presence;
use crate::role::{AgentState, Mailbox, Role, Routes, start_actor};

/// One agent: a prepared role, with its type hidden.
#[derive(Clone)]
pub struct Blueprint {
    /// Who the agent is.
    pub profile: Profile,
    /// How many times it may be restarted before it is retired.
    pub max_restarts: u32,
    /// When it is in the society.
    pub presence: Presence,
    /// The limits and faults of the messages that it sends and gets.
    pub network: Network,
    /// What it says of itself to a mediator.
    pub advert: Advert,
    /// The values that were dealt or drawn for it, if any were. They are for the records, and no agent may know them.
    pub own_keys: Option<Arc<Value>>,
    body: Option<BodyPlan>,
    pub(crate) needs_io: bool,
    pub(crate) start: Arc<StartActor>,
}

/// Starts the agent's actor on a thread. The closure holds the role's type, config and routes.
type StartActor = dyn Fn(&ArbiterHandle, AgentState) -> Arc<dyn Mailbox> + Send + Sync;

impl Blueprint {
    /// The default of `max_restarts`.
    pub const DEFAULT_MAX_RESTARTS: u32 = 5;

    /// An agent that plays `R`, from a config that has been through [`Role::prepare`].
    pub fn new<R: Role>(profile: Profile, config: R::Config) -> Self {
        let body = R::body(&config);
        let config = Arc::new(config);
        let routes = Arc::new(Routes::<R>::declared());
        Self {
            profile: Profile { has_body: body.is_some(), ..profile },
            max_restarts: Self::DEFAULT_MAX_RESTARTS,
            presence: Presence::default(),
            network: Network::default(),
            advert: Advert::default(),
            own_keys: None,
            body,
            needs_io: R::NEEDS_IO,
            start: Arc::new(move |arbiter, state| {
                start_actor(arbiter, state, config.clone(), routes.clone())
            }),
        }
    }

    /// This agent with the same body, times and network, playing `R` under another profile.
    pub fn recast<R: Role>(&self, profile: Profile, config: R::Config) -> Self {
        let Self { profile, start, needs_io, .. } = Self::new::<R>(profile, config);
        Self { profile, start, needs_io, ..self.clone() }
    }

    /// The agent's body, if it has one. The agent's offers decide how much its annotations may tell it.
    pub(crate) fn body(&self, offer_rules: &OfferRules) -> Option<BodyPlan> {
        let offers = &self.profile.offers;
        let mut plan = self.body?;
        plan.insight = if offers.contains(&Offer::TRUTH) {
            Insight::Truth
        } else if offer_rules.any(offers, |rule| rule.hides_event_annotations) {
            Insight::States
        } else {
            Insight::Witness
        };
        Some(plan)
    }

    /// Another agent like this one, sharing its prepared config.
    pub fn renamed(&self, seed: u64, id: AgentId) -> Self {
        Self {
            profile: Profile { id, uuid: Profile::uuid(seed, id), ..self.profile.clone() },
            ..self.clone()
        }
    }
}

/// A group that agents can spawn into.
#[derive(Clone)]
pub struct SpawnGroup {
    /// The group.
    pub group: Name,
    /// The blueprints that newcomers are copied from, in rotation.
    pub patterns: Vec<Blueprint>,
    /// The most spawned agents that may be in the society at once.
    pub limit: usize,
}

/// Everybody who is or may be in a society.
#[derive(Clone, Default)]
pub struct Cast {
    /// Those whom the society file names, in order of name.
    pub agents: Vec<Blueprint>,
    /// The groups that can grow.
    pub spawn_groups: Vec<SpawnGroup>,
    /// Who is linked to whom, if the network has a topology.
    pub links: Option<Arc<Links>>,
}

impl Cast {
    /// The agents, and the patterns of those who may be spawned.
    pub fn everybody(&self) -> impl Iterator<Item = &Blueprint> {
        self.agents.iter().chain(self.spawn_groups.iter().flat_map(|group| &group.patterns))
    }
}
