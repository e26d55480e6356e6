//! Agents that are ready to start.

use std::sync::Arc;

use actix::ArbiterHandle;
use greenroom_ontology::Advert;
use greenroom_world::annotations::Insight;
use greenroom_world::bodies::BodyPlan;
use greenroom_world::{AgentId, Name};

use super::agent::{self, Mailbox, Mind};
use super::{Network, Offer, Presence, Profile, Role, Routes};

/// One agent: a prepared role, with its type hidden.
#[derive(Clone)]
pub struct Blueprint {
    /// Who the agent is.
    pub profile: Profile,
    /// How many times it may be restarted before it is retired.
    pub max_restarts: u32,
    /// When it is in the society.
    pub presence: Presence,
    /// What befalls the messages that it sends and gets.
    pub network: Network,
    /// What it says of itself to a mediator.
    pub advert: Advert,
    body: Option<BodyPlan>,
    pub(super) needs_io: bool,
    pub(super) start: Arc<Start>,
}

type Start = dyn Fn(&ArbiterHandle, Mind) -> Arc<dyn Mailbox> + Send + Sync;

impl Blueprint {
    /// The default of `max_restarts`.
    pub const USUAL_MAX_RESTARTS: u32 = 5;

    /// An agent that plays `R`, from a config that has been through [`Role::prepare`].
    pub fn new<R: Role>(profile: Profile, config: R::Config) -> Self {
        let (body, config, routes) = (R::body(&config), Arc::new(config), Arc::new(Routes::<R>::declared()));
        Self {
            profile: Profile { has_body: body.is_some(), ..profile },
            max_restarts: Self::USUAL_MAX_RESTARTS,
            presence: Presence::default(),
            network: Network::default(),
            advert: Advert::default(),
            body,
            needs_io: R::NEEDS_IO,
            start: Arc::new(move |arbiter, mind| agent::start(arbiter, mind, config.clone(), routes.clone())),
        }
    }

    /// This agent with the same body, times and network, playing `R` under another profile.
    pub fn recast<R: Role>(&self, profile: Profile, config: R::Config) -> Self {
        let Self { profile, start, needs_io, .. } = Self::new::<R>(profile, config);
        Self { profile, start, needs_io, ..self.clone() }
    }

    /// The body that it gets, if any.
    pub(super) fn body(&self) -> Option<BodyPlan> {
        let offers = |offer| self.profile.offers.contains(&offer);
        let mut plan = self.body?;
        plan.insight = if offers(Offer::TRUTH) {
            Insight::Truth
        } else if offers(Offer::REPORTER) || offers(Offer::EDITOR) {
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
pub struct Nursery {
    /// The group.
    pub group: Name,
    /// What newcomers are like, each in turn.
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
    pub nurseries: Vec<Nursery>,
}

impl Cast {
    /// The agents, and the patterns of those who may be spawned.
    pub(super) fn everybody(&self) -> impl Iterator<Item = &Blueprint> {
        self.agents.iter().chain(self.nurseries.iter().flat_map(|nursery| &nursery.patterns))
    }
}
