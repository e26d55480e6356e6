//! The summary of a finished run, which is written to `run.json`.

use std::collections::BTreeMap;

use greenroom_agents::runtime::Profile;
use greenroom_world::AgentId;
use serde::Serialize;
use serde_json::Value;

use crate::metrics::Metrics;

/// The result of a finished run.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The version of the run folder's format.
    pub format: u32,
    /// The version of Greenroom.
    pub version: &'static str,
    /// The seed.
    pub seed: u64,
    /// How many ticks were played.
    pub ticks: u64,
    /// Whether the same society and seed give the same run, as far as this one went.
    pub reproducible: bool,
    /// Whether the run stopped before its time was up or its game was decided.
    pub cut_short: bool,
    /// A hash of the world's history and of every report, story and team.
    pub digest: String,
    /// The run's metrics.
    pub metrics: Metrics,
    /// What failed for good: agents that were retired, or the world itself.
    pub failures: Vec<Failure>,
    /// The first failure after which an agent was restarted.
    #[serde(skip)]
    pub(crate) first_restart: Option<Failure>,
    /// Every key of the society, after `extends`, `--set` and defaults.
    pub society: Value,
    /// The hash of each file that the society read.
    pub inputs: BTreeMap<String, String>,
    /// The agents.
    pub agents: Vec<Profile>,
}

/// Something that failed and was not restarted.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Failure {
    /// The agent that was retired, or `None` for the world.
    pub agent: Option<AgentId>,
    /// The tick in which it failed.
    pub tick: u64,
    /// The error or the panic's message.
    pub cause: String,
}

impl Summary {
    /// Describes the first retirement of an agent, or else the first restart. A run in which a role failed does not
    /// measure what it was meant to.
    #[doc(hidden)]
    pub fn role_failure(&self) -> Option<String> {
        if let Some(Failure { agent: Some(agent), tick, cause }) = self.failures.first() {
            return Some(format!("{agent} was retired at tick {tick}: {cause}"));
        }
        let Some(Failure { agent: Some(agent), tick, cause }) = &self.first_restart else { return None };
        Some(format!("{agent} was restarted at tick {tick}: {cause}"))
    }

    /// Whether the run was played to its end, with no agent retired and no failure of the world.
    #[doc(hidden)]
    pub fn is_whole(&self) -> bool {
        !self.cut_short && self.failures.is_empty()
    }
}
