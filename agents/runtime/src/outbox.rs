//! What an agent did in one tick, and the caps on how much that can be.

use greenroom_world::{Action, AgentId, Name, Time};

use crate::lookout::Lookout;
use crate::message::Message;
use crate::messages::{Report, Story};
use crate::outside::StepAnswers;
use crate::post::Envelope;
use crate::thoughts::Thoughts;

/// An agent may send this many messages in a tick, counted by receiver, and one more for each agent
/// in the society, so that it can always address everybody.
pub const MAX_MESSAGES_PER_TICK: usize = 1000;
/// Reports and stories are kept for the whole run, so their cap is lower.
pub const MAX_CLAIMS_PER_TICK: usize = 50;
/// An agent's last step has the caps of so many ticks, since it may have a whole match's stories to release.
const LAST_STEP_TICKS: usize = 200;

/// When an agent next takes a step. A message always wakes it.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) enum Wake {
    #[default]
    NextTick,
    At(Time),
    OnMessage,
    /// When its percept changes, or else at this time.
    OnChange(Option<Time>),
}

impl Wake {
    pub(crate) fn is_due(self, now: Time) -> bool {
        match self {
            Self::NextTick => true,
            Self::At(time) | Self::OnChange(Some(time)) => time <= now,
            Self::OnMessage | Self::OnChange(None) => false,
        }
    }
}

/// All that a role asks for in one tick. The scheduler applies it once every agent has answered.
#[derive(Default)]
pub(crate) struct Outbox {
    pub(crate) action: Action,
    pub(crate) mail: Vec<Envelope>,
    /// The amounts to add to metrics.
    pub(crate) counts: Vec<(Name, f64)>,
    pub(crate) wake: Wake,
    /// What it senses now, if a change in that is to wake it.
    pub(crate) lookout: Option<Box<Lookout>>,
    /// The groups to add an agent to.
    pub(crate) spawns: Vec<Name>,
    pub(crate) retirements: Vec<AgentId>,
    /// The kind and sender of each message that the role had no use for.
    pub(crate) ignored: Vec<(Name, AgentId)>,
    /// How many messages were over a cap.
    pub(crate) dropped: usize,
    pub(crate) thoughts: Option<Box<Thoughts>>,
    /// Why the role failed, if it did. The rest of the outbox is then discarded.
    pub(crate) failure: Option<String>,
    /// What came of its questions to the outside, if it has ever asked any. They count even if the role has failed.
    pub(crate) answers: Option<Box<StepAnswers>>,
    /// In its last step, the `params` that its program says that it never read.
    pub(crate) unread_params: Option<Vec<String>>,
    /// Whether this is the agent's call to `finish`, because it leaves or because the run ends.
    pub(crate) is_last_step: bool,
    /// Whether the whole run is ending, and not only this agent's part in it.
    pub(crate) is_run_over: bool,
    /// The messages so far, counted by receiver.
    deliveries: usize,
    /// The reports and stories so far.
    claims: usize,
}

impl Outbox {
    /// Adds a message, or drops it if it would go over a cap.
    pub(crate) fn post(&mut self, envelope: Envelope, population: usize) {
        // A message that is only for the record counts as one.
        let receivers = envelope.to.len().max(1);
        let is_claim = envelope.kind == Report::KIND || envelope.kind == Story::KIND;
        let deliveries = self.deliveries + receivers;
        let claims = self.claims + usize::from(is_claim);
        let ticks = if self.is_last_step { LAST_STEP_TICKS } else { 1 };
        if deliveries > ticks * MAX_MESSAGES_PER_TICK + population || claims > ticks * MAX_CLAIMS_PER_TICK {
            self.dropped += receivers;
            return;
        }
        self.deliveries = deliveries;
        self.claims = claims;
        self.mail.push(envelope);
    }

    /// Whether the agent has filed a report or published a story in this tick.
    pub(crate) fn has_claims(&self) -> bool {
        self.claims > 0
    }

    /// Adds to a metric. Successive amounts for one metric share an entry, as long as their sum is finite.
    pub(crate) fn count(&mut self, metric: &str, amount: f64) {
        match self.counts.last_mut() {
            Some((last, sum)) if *last == metric && (*sum + amount).is_finite() => *sum += amount,
            _ => self.counts.push((Name::new(metric), amount)),
        }
    }
}
