//! The summary of a finished run, which is written to `run.json`.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use greenroom_agents::runtime::Profile;
use greenroom_world::AgentId;
use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};
use serde_json::{Map, Value};

use crate::metrics::Metrics;

/// The result of a finished run.
#[derive(Debug, Clone)]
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
    /// Whether the same society and seed are sure to give the same run, as far as this one went.
    pub reproducible: bool,
    /// What it takes to get the same run again, or `None` if nothing is sure to.
    pub repeats_from: Option<RepeatsFrom>,
    /// Whether the run stopped before its time was up or its game was decided.
    pub cut_short: bool,
    /// A hash of the world's history and of every report, story and team.
    pub digest: String,
    /// The run's metrics.
    pub metrics: Metrics,
    /// What failed for good: agents that were retired, or the world itself.
    pub failures: Vec<Failure>,
    /// The first failure after which an agent was restarted.
    pub(crate) first_restart: Option<Failure>,
    /// Every key of the society, after `extends`, `--set` and defaults.
    pub society: Value,
    /// The hash of each file that the society read.
    pub inputs: BTreeMap<String, String>,
    /// The agents.
    pub agents: Vec<Profile>,
    /// The values that were dealt or drawn for each of `agents`.
    pub(crate) own_keys: Vec<Option<Arc<Value>>>,
}

/// What a run can be repeated from, besides its society.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum RepeatsFrom {
    /// Its seed alone.
    Seed,
    /// Its seed, and the answers of its processes and language models that its folder holds.
    Answers,
    /// Those, and bots or learners that do again what they did. Their actions are not recorded.
    Clients,
}

/// An entry of `agents` in `run.json`.
#[derive(Serialize)]
struct AgentEntry<'a> {
    #[serde(flatten)]
    profile: &'a Profile,
    keys: &'a Value,
}

impl Serialize for Summary {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let no_keys = Value::from(Map::new());
        let mut agents = Vec::new();
        for (profile, keys) in self.agents.iter().zip(&self.own_keys) {
            agents.push(AgentEntry { profile, keys: keys.as_deref().unwrap_or(&no_keys) });
        }
        let mut fields = serializer.serialize_struct("Summary", 13)?;
        fields.serialize_field("format", &self.format)?;
        fields.serialize_field("version", &self.version)?;
        fields.serialize_field("seed", &self.seed)?;
        fields.serialize_field("ticks", &self.ticks)?;
        fields.serialize_field("reproducible", &self.reproducible)?;
        fields.serialize_field("repeats_from", &self.repeats_from)?;
        fields.serialize_field("cut_short", &self.cut_short)?;
        fields.serialize_field("digest", &self.digest)?;
        fields.serialize_field("metrics", &self.metrics)?;
        fields.serialize_field("failures", &self.failures)?;
        fields.serialize_field("society", &self.society)?;
        fields.serialize_field("inputs", &self.inputs)?;
        fields.serialize_field("agents", &agents)?;
        fields.end()
    }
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
    /// The key of the society that no agent of its group read, if that is the failure. Nobody was retired for it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    /// Whether the failure ended the run, as one of the world or a departure from recorded answers does.
    #[serde(skip)]
    pub ends_run: bool,
}

impl Failure {
    pub(crate) fn new(agent: Option<AgentId>, tick: u64, cause: String) -> Self {
        Self { agent, tick, cause, key: None, ends_run: false }
    }

    pub(crate) fn of_run(agent: Option<AgentId>, tick: u64, cause: String) -> Self {
        Self { ends_run: true, ..Self::new(agent, tick, cause) }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.agent, &self.key) {
            (Some(agent), None) if !self.ends_run => {
                write!(formatter, "{agent} was retired at tick {}: {}", self.tick, self.cause)
            }
            _ => formatter.write_str(&self.cause),
        }
    }
}

impl Summary {
    /// The values that were dealt or drawn for an agent that the society names, nested as their keys are.
    pub fn keys_of(&self, agent: AgentId) -> Option<&Value> {
        let index = self.agents.iter().position(|profile| profile.id == agent)?;
        self.own_keys[index].as_deref()
    }

    /// Describes the first retirement of an agent, or else the first restart. A run in which a role failed does not
    /// measure what it was meant to.
    #[doc(hidden)]
    pub fn role_failure(&self) -> Option<String> {
        if let Some(failure) = self.failures.first().filter(|failure| failure.agent.is_some()) {
            return Some(failure.to_string());
        }
        let Some(Failure { agent: Some(agent), tick, cause, .. }) = &self.first_restart else { return None };
        Some(format!("{agent} was restarted at tick {tick}: {cause}"))
    }

    /// Whether the run was played to its end, with no agent retired and no failure of the world.
    #[doc(hidden)]
    pub fn is_whole(&self) -> bool {
        !self.cut_short && self.failures.is_empty()
    }
}
