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
        Problem::unless_within("loss", self.loss, 0.0..=1.0)?;
        Problem::unless_within("delay", self.delay, Span::default()..=MAX_DELAY)?;
        Problem::unless_within("jitter", self.jitter, Span::default()..=MAX_DELAY)
    }

    pub(super) fn worse(self, other: Self) -> Self {
        Self {
            loss: self.loss.max(other.loss),
            delay: self.delay.max(other.delay),
            jitter: self.jitter.max(other.jitter),
        }
    }
}

/// The mail that is held up, and the luck of each connection.
pub(super) struct Wires {
    seed: u64,
    /// A stream for each sender and receiver, so that one pair's traffic changes no other's luck.
    luck: BTreeMap<(AgentId, AgentId), Rng>,
    held: BTreeMap<Time, Vec<Envelope>>,
}

impl Wires {
    pub(super) fn new(seed: u64) -> Self {
        Self { seed, luck: BTreeMap::new(), held: BTreeMap::new() }
    }

    /// Decides when, if ever, each message of the tick reaches each receiver.
    pub(super) fn carry(&mut self, tick: &mut Tick, network_of: impl Fn(AgentId) -> Network) {
        for envelope in &mut tick.mail {
            let (sender, usual) = (envelope.from.id, envelope.time + Span::TICK);
            let mut arrivals = Vec::new();
            for &receiver in &envelope.to {
                let Network { loss, delay, jitter } = network_of(sender).worse(network_of(receiver));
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
