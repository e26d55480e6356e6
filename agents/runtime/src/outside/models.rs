//! What all the language models of one run may spend together, and what an answer has cost.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use greenroom_world::Problem;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// Each request that is under way takes a thread.
const MAX_AT_ONCE: usize = 256;

/// The limits on all of a run's language models together.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ModelLimits {
    /// How many tokens a run may spend. After that, no request is sent, and an agent that needs one is retired.
    pub token_budget: u64,
    /// How many requests may be under way at once.
    pub at_once: usize,
    /// A folder in which to keep answers, so that a question that comes again costs nothing. By default there is none.
    pub cache: Option<PathBuf>,
}

impl Default for ModelLimits {
    fn default() -> Self {
        Self { token_budget: 1_000_000, at_once: 16, cache: None }
    }
}

impl ModelLimits {
    /// Refuses values that make no sense.
    pub fn check(&self) -> Result<(), Problem> {
        Problem::check_range("at_once", self.at_once, 1..=MAX_AT_ONCE)
    }
}

/// The limits, with what the run has used of them.
pub struct ModelAllowance {
    /// The limits.
    pub limits: ModelLimits,
    spent_tokens: AtomicU64,
    turns: Arc<Semaphore>,
}

impl Default for ModelAllowance {
    fn default() -> Self {
        Self::new(&ModelLimits::default())
    }
}

impl ModelAllowance {
    pub(super) fn new(limits: &ModelLimits) -> Self {
        let turns = Arc::new(Semaphore::new(limits.at_once));
        Self { limits: limits.clone(), spent_tokens: AtomicU64::new(0), turns }
    }

    /// Waits until one more request may be under way. The turn lasts until it is dropped.
    pub async fn take_turn(&self) -> Option<OwnedSemaphorePermit> {
        self.turns.clone().acquire_owned().await.ok()
    }

    /// Takes tokens from the budget.
    pub fn spend(&self, tokens: u64) {
        self.spent_tokens.fetch_add(tokens, Ordering::Relaxed);
    }

    /// Whether no more requests may be sent.
    pub fn is_spent(&self) -> bool {
        self.spent_tokens.load(Ordering::Relaxed) >= self.limits.token_budget
    }
}

/// What one question to a language model has cost, over all its attempts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Usage {
    /// The tokens that the model read.
    pub prompt_tokens: u64,
    /// The tokens that it wrote.
    pub completion_tokens: u64,
    /// The attempts after the first.
    pub retries: u64,
    /// Whether the answer came from the cache, so that its tokens were spent earlier.
    pub is_cached: bool,
}

impl Usage {
    /// The metric of all tokens.
    pub const TOKENS: &str = "model.tokens";
    /// The metric of those among them that came from the cache.
    pub const CACHED_TOKENS: &str = "model.cached_tokens";

    /// Each metric of language models, with what this question adds to it.
    pub fn metrics(self) -> [(&'static str, u64); 6] {
        let tokens = self.prompt_tokens.saturating_add(self.completion_tokens);
        [
            ("model.questions", 1),
            ("model.retries", self.retries),
            (Self::TOKENS, tokens),
            ("model.prompt_tokens", self.prompt_tokens),
            ("model.completion_tokens", self.completion_tokens),
            (Self::CACHED_TOKENS, if self.is_cached { tokens } else { 0 }),
        ]
    }
}
