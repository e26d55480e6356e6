//! Seeded loss and delay of messages.

use std::collections::BTreeMap;

use greenroom_world::{AgentId, Problem, Rng, Span, Time};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Envelope, Incident, Tick};

/// Bounds how much mail can be in flight.
const MAX_DELAY: Span = Span::seconds(60);

/// The faults of an agent's connection. A message suffers the worse of its two ends'.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct Network {
    /// The chance that a message is lost.
    pub loss: f64,
    /// How long a message is held up, beyond the usual tick.
    pub delay: Span,
    /// Up to this much longer, by chance, so that messages can overtake one another.
    pub jitter: Span,
}

impl Network {
    /// Refuses values that make no sense.
    pub fn check(&self) -> Result<(), Problem> {
        Problem::check_range("loss", self.loss, 0.0..=1.0)?;
        Problem::check_range("delay", self.delay, Span::default()..=MAX_DELAY)?;
        Problem::check_range("jitter", self.jitter, Span::default()..=MAX_DELAY)
    }

    /// The longest that it holds up a message.
    pub fn latency(&self) -> Span {
        Time::START + self.delay + self.jitter - Time::START
    }
}

/// The mail that is held up, and the luck of each connection.
pub(super) struct Wires {
    seed: u64,
    /// A stream for each sender and receiver, so that one pair's traffic changes no other's luck.
    luck: BTreeMap<(AgentId, AgentId), Rng>,
    /// Kept for those who have left too, since their last words are still to be carried.
    networks: BTreeMap<AgentId, Network>,
    held: BTreeMap<Time, Vec<Envelope>>,
}

impl Wires {
    pub(super) fn new(seed: u64) -> Self {
        Self { seed, luck: BTreeMap::new(), networks: BTreeMap::new(), held: BTreeMap::new() }
    }

    pub(super) fn connect(&mut self, agent: AgentId, network: Network) {
        self.networks.insert(agent, network);
    }

    pub(super) fn between(&self, one: AgentId, other: AgentId) -> Network {
        let [one, other] = [one, other].map(|agent| self.networks.get(&agent).copied().unwrap_or_default());
        Network {
            loss: one.loss.max(other.loss),
            delay: one.delay.max(other.delay),
            jitter: one.jitter.max(other.jitter),
        }
    }

    /// Decides when, if ever, each message of the tick reaches each receiver.
    pub(super) fn carry(&mut self, tick: &mut Tick) {
        for envelope in &mut tick.mail {
            let (sender, usual) = (envelope.from.id, envelope.time + Span::TICK);
            let mut arrivals = Vec::new();
            for &receiver in &envelope.to {
                let Network { loss, delay, jitter } = self.between(sender, receiver);
                let rng = self.luck.entry((sender, receiver));
                let rng = rng.or_insert_with(|| {
                    Rng::stream(self.seed, &format!("wire to {receiver}"), sender.as_str())
                });
                let arrival =
                    (!rng.chance(loss)).then(|| usual + delay.scaled(1.0) + jitter.scaled(rng.unit()));
                match arrival {
                    None => tick.incidents.push((envelope.from.clone(), Incident::Lost)),
                    Some(time) => {
                        tick.incidents
                            .extend((time > usual).then(|| (envelope.from.clone(), Incident::Delayed)));
                        self.held.entry(time).or_default().push(envelope.for_one(receiver));
                    }
                }
                arrivals.push(arrival);
            }
            envelope.arrivals = arrivals;
        }
    }

    /// What arrives now, by sender's name and then in the order sent.
    pub(super) fn due(&mut self, now: Time) -> Vec<Envelope> {
        let mut due = self.held.remove(&now).unwrap_or_default();
        due.sort_by_key(|envelope| envelope.from.id);
        due
    }
}
