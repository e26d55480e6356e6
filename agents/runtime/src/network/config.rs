//! The keys of `[network]` that each agent has for itself.

use greenroom_world::{Problem, Span, Time};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The cap on delay, on jitter and on the wait for bandwidth, which bounds how much mail can be in flight.
pub(super) const MAX_DELAY: Span = Span::seconds(60);
const MAX_RETRIES: u64 = 100;
const MAX_RELAYS: u64 = 1000;
const MAX_METRES: f32 = 1e6;
const BANDWIDTHS: std::ops::RangeInclusive<f64> = 0.001..=1e9;
const MAX_OUTAGES: usize = 1000;

/// The limits and faults of an agent's connection. A message suffers the worse of its two ends'.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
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
    /// How far a message carries between two agents that each have a body or an `at`, in metres.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub range: Option<f32>,
    /// Where an agent without a body is, as [X, Y]. Without it, `range` does not apply to that agent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<[f32; 2]>,
    /// Through how many other agents a message may pass, if its receiver is out of reach. Each takes a tick.
    #[serde(skip_serializing_if = "is_zero")]
    pub relays: u64,
    /// How many messages the agent can send in a second, counted by receiver. The rest wait in a queue.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bandwidth: Option<f64>,
    /// When the agent can neither send nor receive, each as { from = "5m", to = "6m" }.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub outages: Vec<Outage>,
}

/// A time without a connection.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Outage {
    /// When it begins.
    pub from: Span,
    /// When the connection is back.
    pub to: Span,
}

fn is_zero(number: &u64) -> bool {
    *number == 0
}

impl Default for Network {
    fn default() -> Self {
        Self {
            loss: 0.0,
            delay: Span::default(),
            jitter: Span::default(),
            retries: 3,
            range: None,
            at: None,
            relays: 0,
            bandwidth: None,
            outages: Vec::new(),
        }
    }
}

impl Network {
    /// Refuses values that make no sense.
    pub fn check(&self) -> Result<(), Problem> {
        Problem::check_range("loss", self.loss, 0.0..=1.0)?;
        Problem::check_range("retries", self.retries, 0..=MAX_RETRIES)?;
        Problem::check_range("delay", self.delay, Span::default()..=MAX_DELAY)?;
        Problem::check_range("jitter", self.jitter, Span::default()..=MAX_DELAY)?;
        Problem::check_range("range", self.range.unwrap_or(0.0), 0.0..=MAX_METRES)?;
        Problem::check_range("relays", self.relays, 0..=MAX_RELAYS)?;
        Problem::check_range("bandwidth", self.bandwidth.unwrap_or(1.0), BANDWIDTHS)?;
        if self.outages.len() > MAX_OUTAGES {
            let problem = Problem::new(format!("there are more than {MAX_OUTAGES} outages"));
            return Err(problem.help("join some, or use `loss`").at_key("outages"));
        }
        if let Some(Outage { from, to }) = self.outages.iter().find(|outage| outage.to <= outage.from) {
            let problem = Problem::new(format!("the outage from {from} to {to} ends before it begins"));
            return Err(problem.help("make `to` later than `from`").at_key("outages"));
        }
        Ok(())
    }

    /// The longest that it holds up a message that it does not lose, apart from any wait for bandwidth.
    pub fn latency(&self) -> Span {
        Time::START + self.delay + self.jitter + Span::TICK * self.relays - Time::START
    }

    pub(super) fn is_down(&self, now: Time) -> bool {
        self.outages.iter().any(|outage| Time::START + outage.from <= now && now < Time::START + outage.to)
    }
}
