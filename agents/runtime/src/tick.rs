//! The account of one tick, for observers.

use std::sync::Arc;

use greenroom_world::{AgentId, Event, Name, Scene};
use serde_json::Value;

use crate::directory::Profile;
use crate::outside::Exchange;
use crate::post::Envelope;
use crate::thoughts::Thoughts;

/// In a society of more agents than this, observers do not give metrics for each agent.
pub const MAX_LISTED_AGENTS: usize = 1000;

/// Everything that happened in one tick, in an order that depends only on agents' names.
#[derive(Default)]
#[non_exhaustive]
pub struct Tick {
    /// The messages sent, by sender's name and then in sequence.
    pub mail: Vec<Envelope>,
    /// What agents added to metrics.
    pub counts: Vec<(Arc<Profile>, Name, f64)>,
    /// What agents said of themselves, if they were asked.
    pub thoughts: Vec<(AgentId, Box<Thoughts>)>,
    /// Who joined, left or failed, and what went wrong with their messages and actions.
    pub notices: Vec<(Arc<Profile>, Notice)>,
    /// What happened in the world.
    pub events: Vec<Event>,
    /// The world afterwards.
    pub scene: Arc<Scene>,
    /// The answers that came from outside the run, each with the group of the agent that asked.
    pub exchanges: Vec<(Name, Exchange)>,
    /// The first agent whose question departs from the recorded answers, and how. The run cannot go on.
    pub departure: Option<(AgentId, String)>,
}

/// Something that happened to an agent in the runtime, as opposed to in the world. The run goes on.
#[derive(Debug, Clone)]
pub enum Notice {
    /// It joined the society after the start, with these values dealt or drawn for it.
    Joined(Option<Arc<Value>>),
    /// It left, in good order.
    Left,
    /// Its role failed, and is made anew.
    Restarted(String),
    /// Its role failed once too often, and it has left.
    Retired(String),
    /// It sent a message of this kind to an agent that is not there or does not take it.
    Undeliverable(Name, AgentId),
    /// The network lost one of its messages.
    Lost,
    /// The receiver of one of its messages was out of range, not linked to it, or in an outage.
    Unreachable,
    /// One of its messages went through other agents.
    Relayed,
    /// Its program has ended without having read these of its `params`.
    UnreadParams(Vec<String>),
    /// The network held up one of its messages.
    Delayed,
    /// Something that it tried was not allowed.
    Refused(Refusal),
}

impl Notice {
    /// Whether the agent's role was made or dropped, and so has no memory of earlier messages.
    pub(crate) fn starts_or_stops_role(&self) -> bool {
        matches!(self, Self::Joined(_) | Self::Left | Self::Restarted(_) | Self::Retired(_))
    }
}

/// What the runtime does not let an agent do.
#[derive(Debug, Clone, Copy)]
pub enum Refusal {
    /// Act with a number that is not finite.
    Action,
    /// Act without a body.
    Bodiless,
    /// Use a verb that the game does not have.
    Verb(Name),
    /// Wield a weapon that the world does not have.
    Weapon(Name),
    /// Add a number that is not finite to a metric.
    Metric,
    /// Send so many messages over the caps.
    Messages(usize),
    /// Spawn into a group that has no `spawn_limit`, no room under it, or is outside its times.
    Spawn(Name),
    /// Retire an agent that is not there, or that is neither itself nor in a group with a `spawn_limit`.
    Retirement(AgentId),
}
