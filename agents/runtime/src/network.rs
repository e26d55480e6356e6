//! A simulated network, which loses and delays messages by seeded chance.

use std::collections::BTreeMap;

use greenroom_world::{AgentId, Problem, Rng, Span, Time};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::post::Envelope;
use crate::tick::{Notice, Tick};

/// The cap on delay and on jitter, which bounds how much mail can be in flight.
const MAX_DELAY: Span = Span::seconds(60);
/// The time from one try at sending a message to the next: a tick there, and a tick for the acknowledgement.
const RETRY_AFTER: Span = Span::millis(200);
const MAX_RETRIES: u64 = 100;

/// The faults of an agent's connection. A message suffers the worse of its two ends'.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct Network {
    /// The chance that a message is lost.
    pub loss: f64,
    /// How long a message is held up, beyond the usual tick.
    pub delay: Span,
    /// Up to this much longer, by chance, so that messages can overtake one another.
    pub jitter: Span,
    /// How many more times the agent sends a story, or a message to or from a mediator, that is lost.
    pub retries: u64,
}

impl Default for Network {
    fn default() -> Self {
        Self { loss: 0.0, delay: Span::default(), jitter: Span::default(), retries: 3 }
    }
}

impl Network {
    /// Refuses values that make no sense.
    pub fn check(&self) -> Result<(), Problem> {
        Problem::check_range("loss", self.loss, 0.0..=1.0)?;
        Problem::check_range("retries", self.retries, 0..=MAX_RETRIES)?;
        Problem::check_range("delay", self.delay, Span::default()..=MAX_DELAY)?;
        Problem::check_range("jitter", self.jitter, Span::default()..=MAX_DELAY)
    }

    /// The longest that it holds up a message that it does not lose.
    pub fn latency(&self) -> Span {
        Time::START + self.delay + self.jitter - Time::START
    }
}

/// The connections between agents, and the messages that are in flight on them.
pub(crate) struct SimulatedNetwork {
    seed: u64,
    /// By sender and receiver.
    wires: BTreeMap<(AgentId, AgentId), Wire>,
    /// Each agent's faults. They are kept after it leaves, since its last messages are still to be sent.
    faults: BTreeMap<AgentId, Network>,
    /// Messages by their time of arrival, with a copy for each receiver.
    in_flight: BTreeMap<Time, Vec<Envelope>>,
}

/// The state of one direction of a connection.
struct Wire {
    /// Each wire has its own random stream, so that one pair's traffic does not affect another's.
    rng: Rng,
    /// When the last message of a kind that is resent got through, before any delay. Later ones queue behind it, so
    /// that a retry never puts an old story or order after a new one.
    clear_at: Time,
}

impl SimulatedNetwork {
    pub(crate) fn new(seed: u64) -> Self {
        Self { seed, wires: BTreeMap::new(), faults: BTreeMap::new(), in_flight: BTreeMap::new() }
    }

    pub(crate) fn connect(&mut self, agent: AgentId, faults: Network) {
        self.faults.insert(agent, faults);
    }

    /// The faults of a connection, each the worse of its two ends'. The retries are the sender's.
    pub(crate) fn faults_between(&self, sender: AgentId, receiver: AgentId) -> Network {
        let sender = self.faults.get(&sender).copied().unwrap_or_default();
        let receiver = self.faults.get(&receiver).copied().unwrap_or_default();
        Network {
            retries: sender.retries,
            loss: sender.loss.max(receiver.loss),
            delay: sender.delay.max(receiver.delay),
            jitter: sender.jitter.max(receiver.jitter),
        }
    }

    /// Decides when, if ever, each message of the tick reaches each receiver, and holds it until then.
    pub(crate) fn transmit(&mut self, tick: &mut Tick) {
        for envelope in &mut tick.mail {
            let on_time = envelope.time + Span::TICK;
            let is_resent = envelope.is_resent();
            let mut arrivals = Vec::new();
            for &receiver in &envelope.to {
                let arrival = self.draw_arrival(envelope.from.id, receiver, on_time, is_resent);
                arrivals.push(arrival);
                let Some(time) = arrival else {
                    tick.notices.push((envelope.from.clone(), Notice::Lost));
                    continue;
                };
                if time > on_time {
                    tick.notices.push((envelope.from.clone(), Notice::Delayed));
                }
                self.in_flight.entry(time).or_default().push(envelope.copy_for(receiver));
            }
            envelope.arrivals = arrivals;
        }
    }

    /// When a message that is due at `on_time` arrives, or `None` if every try is lost.
    fn draw_arrival(
        &mut self,
        sender: AgentId,
        receiver: AgentId,
        on_time: Time,
        is_resent: bool,
    ) -> Option<Time> {
        let Network { loss, delay, jitter, retries } = self.faults_between(sender, receiver);
        let Wire { rng, clear_at } = self.wires.entry((sender, receiver)).or_insert_with(|| Wire {
            rng: Rng::stream(self.seed, &format!("wire to {receiver}"), sender.as_str()),
            clear_at: Time::START,
        });
        let retries = if is_resent { retries } else { 0 };
        let tries_lost = (0..=retries).find(|_| !rng.chance(loss))?;
        let mut through_at = on_time + RETRY_AFTER * tries_lost;
        if is_resent {
            through_at = through_at.max(*clear_at);
            *clear_at = through_at;
        }
        // Scaling rounds a span up to whole ticks.
        Some(through_at + delay.scaled(1.0) + jitter.scaled(rng.unit()))
    }

    /// Takes the messages that arrive now, by sender's name and then in the order sent.
    pub(crate) fn take_due(&mut self, now: Time) -> Vec<Envelope> {
        let mut due = self.in_flight.remove(&now).unwrap_or_default();
        due.sort_by_key(|envelope| envelope.from.id);
        due
    }
}
