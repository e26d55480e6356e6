//! When an agent joins and leaves its society.

use greenroom_world::{Span, Time};
use schemars::JsonSchema;
use serde::Deserialize;

/// When an agent is in the society.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Presence {
    /// When it first joins.
    pub join: Time,
    /// When it leaves for good.
    pub leave: Option<Time>,
    /// How it comes and goes in between.
    pub churn: Option<Churn>,
}

/// Coming and going at random. Both lengths are the means of exponential distributions.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize, JsonSchema)]
pub struct Churn {
    /// How long an agent stays, on average.
    pub stay: Span,
    /// How long it is then away, on average. It comes back with no memory.
    pub away: Span,
}
