//! The limits on an outlet's queue, and on how long a run waits for the outlet.

use std::time::Duration;

use greenroom_world::{Problem, Span};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const DEFAULT_QUEUE: usize = 16_384;
const LONGEST_QUEUE: usize = 100_000;
const LONGEST_PATIENCE: Span = Span::seconds(86_400);

/// The keys of `delivery` that every outlet has.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Limits {
    /// How many bulletins may wait. Any more are dropped, and counted. Without this key or `patience`, 16,384 may
    /// wait, and then the match slows down to the outlet's pace.
    queue: Option<usize>,
    /// The longest that the end of a run waits for the rest to be delivered, in real time. By default it waits for
    /// as long as the outlet is still delivering.
    patience: Option<Span>,
}

impl Limits {
    /// Whether a key of `delivery` is one of these, and not the outlet's own.
    pub(crate) fn has(key: &str) -> bool {
        ["queue", "patience"].contains(&key)
    }

    pub(crate) fn check(&self) -> Result<(), Problem> {
        Problem::check_range("queue", self.queue(), 1..=LONGEST_QUEUE)?;
        let patience = self.patience.unwrap_or_default();
        Problem::check_range("patience", patience, Span::default()..=LONGEST_PATIENCE)
    }

    pub(super) fn queue(&self) -> usize {
        self.queue.unwrap_or(DEFAULT_QUEUE)
    }

    pub(super) fn patience(&self) -> Option<Duration> {
        self.patience.map(super::real_time)
    }

    /// A user who sets either limit would rather lose bulletins than wait for them.
    pub(super) fn allows_dropping(&self) -> bool {
        self.queue.is_some() || self.patience.is_some()
    }
}
