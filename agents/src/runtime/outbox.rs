//! What an agent did in one tick, and the caps on how much that can be.

use greenroom_world::{Action, AgentId, Name, Time};

use super::{Envelope, Message, Thoughts};
use crate::messages::{Report, Story};

/// An agent may send this many messages in a tick, counted by receiver, and one more for each agent
/// in the society, so that it can always address everybody.
pub const MAX_MESSAGES_PER_TICK: usize = 1000;
/// Reports and stories are kept for the whole run, so their cap is lower.
pub const MAX_CLAIMS_PER_TICK: usize = 50;
/// An agent's last step has the caps of so many ticks.
const LAST_STEP_TICKS: usize = 200;

/// In a society of more agents than this, metrics are not given for each.
pub const MAX_LISTED_AGENTS: usize = 1000;

/// When an agent next takes a step. A message always wakes it.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) enum Wake {
    #[default]
    NextTick,
    At(Time),
    OnMessage,
}

#[derive(Default)]
pub(crate) struct Outbox {
    pub(crate) action: Action,
    pub(crate) mail: Vec<Envelope>,
    pub(crate) counts: Vec<(Name, f64)>,
    pub(crate) wake: Wake,
    pub(crate) spawns: Vec<Name>,
    pub(crate) retirements: Vec<AgentId>,
    /// The kind and sender of each message that it had no use for.
    pub(crate) ignored: Vec<(Name, AgentId)>,
    /// How many messages were over a cap.
    pub(crate) dropped: usize,
    pub(crate) thoughts: Option<Box<Thoughts>>,
    /// Why it failed. All the rest is then void.
    pub(crate) failure: Option<String>,
    /// Whether the wall clock had a say in this answer.
    pub(crate) is_live: bool,
    /// In its last step an agent may have a whole match's stories to release or tell.
    pub(crate) is_last: bool,
    pub(crate) is_run_over: bool,
    deliveries: usize,
    claims: usize,
}

impl Outbox {
    pub(crate) fn post(&mut self, envelope: Envelope, population: usize) {
        let deliveries = self.deliveries + envelope.to.len().max(1);
        let claims = self.claims + usize::from(envelope.kind == Report::KIND || envelope.kind == Story::KIND);
        let ticks = if self.is_last { LAST_STEP_TICKS } else { 1 };
        if deliveries > ticks * MAX_MESSAGES_PER_TICK + population || claims > ticks * MAX_CLAIMS_PER_TICK {
            self.dropped += envelope.to.len().max(1);
        } else {
            (self.deliveries, self.claims) = (deliveries, claims);
            self.mail.push(envelope);
        }
    }

    pub(crate) fn count(&mut self, metric: &str, amount: f64) {
        match self.counts.last_mut() {
            Some((last, sum)) if *last == metric && (*sum + amount).is_finite() => *sum += amount,
            _ => self.counts.push((Name::new(metric), amount)),
        }
    }
}
