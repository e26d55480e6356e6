//! The result of one run of a study, as a worker gives it and the database keeps it.

use std::collections::BTreeMap;

use greenroom_agents::runtime::Usage;
use serde::{Deserialize, Serialize};

use super::kept::KeptTable;
use super::plan::{Job, Plan};

pub(super) const RESTARTS: &str = "agents.restarts";
pub(super) const RETIREMENTS: &str = "agents.retired";
/// The cause of a run that was stored as a sound one, and whose own cause is therefore not known.
pub(super) const ROLE_FAILURE: &str = "a role failed, and was restarted or retired";

/// How one run came out.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct RunResult {
    /// The index of its condition.
    pub condition: usize,
    /// The seed that was played.
    pub seed: u64,
    /// Why it failed, if it did.
    pub cause: Option<String>,
    pub(super) digest: Option<String>,
    pub(super) reproducible: bool,
    /// Empty for a run that did not reach its end.
    pub(super) metrics: BTreeMap<String, Option<f64>>,
    /// The metrics that are counts, each with the groups that added to it; and the run's roster.
    pub(super) counts: BTreeMap<String, Vec<String>>,
    /// The tables that the study keeps, by name. A run that is read back from the database has them only if asked.
    pub(super) tables: BTreeMap<String, KeptTable>,
}

impl RunResult {
    pub(super) fn failed((condition, seed): Job, cause: String) -> Self {
        Self { condition, seed, cause: Some(cause), ..Self::default() }
    }

    pub(super) fn status(&self) -> &'static str {
        if self.cause.is_some() { "failed" } else { "ok" }
    }

    /// The tokens that its language models have spent.
    pub(super) fn spent_tokens(&self) -> u64 {
        let count = |name: &str| self.metrics.get(name).copied().flatten().unwrap_or(0.0);
        (count(Usage::TOKENS) - count(Usage::CACHED_TOKENS)) as u64
    }

    pub(super) fn has_role_failure(&self) -> bool {
        let is_positive = |name| matches!(self.metrics.get(name), Some(Some(count)) if *count > 0.0);
        is_positive(RESTARTS) || is_positive(RETIREMENTS)
    }

    /// Makes a run in which a role failed a failed run, or a sound one if the study keeps such runs.
    pub(super) fn apply_role_failure_policy(&mut self, plan: &Plan) {
        if !self.has_role_failure() {
            return;
        }
        if plan.keeps_role_failures {
            self.cause = None;
        } else {
            self.cause.get_or_insert_with(|| ROLE_FAILURE.to_owned());
        }
    }
}
