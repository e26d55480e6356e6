//! A run's metrics: a flat map from dotted names, such as `coverage.stories`, to numbers.
//!
//! A *count* is a metric that groups add to during the run. A [`Figure`] is a metric of one agent, group or kind of
//! event. Users choose the names of all these, so two names may clash, and the clash is settled by renaming.

mod roster;
mod tally;

use std::collections::BTreeMap;

use greenroom_agents::participant::Task;
use greenroom_agents::runtime::Usage;
pub use roster::Roster;
use serde::{Serialize, Serializer};
pub(crate) use tally::Tally;

/// The first words of the platform's own metrics, to which no role may add.
pub const PLATFORM_METRICS: [&str; 23] = [
    "accuracy",
    "actions",
    "agents",
    "bodies",
    "bulletins",
    "coverage",
    "deaths",
    "delay",
    "events",
    "exposure",
    "false",
    "kills",
    "messages",
    "misnamed",
    "named",
    "net",
    "obstruction",
    "points",
    "reports",
    "score",
    "speed",
    "stories",
    "teams",
];

/// How the platform's own `incidents.*` metrics begin. A role may count others under that word.
const INCIDENT_METRICS: [&str; 7] =
    ["botched", "curve", "lost", "reported", "resolved", "seconds_to", "total"];

/// Below this, every whole `f64` is exactly an `i64`.
const MAX_PLAIN_INTEGER: f64 = 1e15;

/// A run's metrics, by name. A metric such as coverage without any events is there, but has no value.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Metrics {
    values: BTreeMap<String, Option<f64>>,
    /// The metrics that are counts, each with the groups that added to it; and the run's roster.
    #[doc(hidden)]
    pub counts: BTreeMap<String, Vec<String>>,
    /// The name given to each figure whose plain name was taken.
    renamed: BTreeMap<Figure, String>,
}

/// What the last part of a metric's name stands for. Where two figures would have one name, the owner
/// that is listed first keeps it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Owner {
    /// A kind of event.
    Kind,
    /// An agent.
    Agent,
    /// A group of agents.
    Group,
}

/// A metric of one agent, group or kind of event. Its plain name is `METRIC.NAME`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Figure {
    owner: Owner,
    metric: String,
    name: String,
}

impl Figure {
    /// The figure of `metric` for the agent, group or kind called `name`.
    pub fn new(owner: Owner, metric: &str, name: &str) -> Self {
        Self { owner, metric: metric.to_owned(), name: name.to_owned() }
    }

    /// The names that the figure may have, best first: `deaths.red`, `deaths.agent.red`, `deaths.agent.agent.red`
    /// and so on without end.
    pub fn names(&self) -> impl Iterator<Item = String> {
        let word = match self.owner {
            Owner::Kind => "kind.",
            Owner::Agent => "agent.",
            Owner::Group => "group.",
        };
        (0..).map(move |times| format!("{}.{}{}", self.metric, word.repeat(times), self.name))
    }

    pub(crate) fn plain_name(&self) -> String {
        format!("{}.{}", self.metric, self.name)
    }

    /// The best of its names that is not taken.
    pub fn free_name(&self, is_taken: impl Fn(&str) -> bool) -> String {
        self.names().find(|name| !is_taken(name)).unwrap_or_default()
    }
}

impl Metrics {
    /// The value of a metric.
    pub fn get(&self, name: &str) -> Option<f64> {
        self.values.get(name).copied().flatten()
    }

    /// Each metric with its value, in order of name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, Option<f64>)> {
        self.values.iter().map(|(name, value)| (name.as_str(), *value))
    }

    /// The value of a count, which is 0 if nothing added to it.
    #[doc(hidden)]
    pub fn count(&self, name: &str) -> f64 {
        self.get(name).unwrap_or(0.0)
    }

    /// The value of one agent's, group's or kind's figure, under whichever name it has.
    #[doc(hidden)]
    pub fn of(&self, owner: Owner, metric: &str, name: &str) -> Option<f64> {
        let figure = Figure::new(owner, metric, name);
        match self.renamed.get(&figure) {
            Some(name) => self.get(name),
            None => self.get(&figure.plain_name()),
        }
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.values.contains_key(name)
    }

    pub(crate) fn set(&mut self, name: String, value: Option<f64>) {
        self.values.insert(name, value.filter(|value| value.is_finite()));
    }

    /// Gives each figure a name that no other metric has. All the plain names are given out first, so a
    /// figure that clashes with nothing always has its own.
    pub(crate) fn add_figures(&mut self, figures: BTreeMap<Figure, Option<f64>>) {
        let mut clashing = Vec::new();
        for (figure, value) in figures {
            let name = figure.plain_name();
            if self.has(&name) {
                clashing.push((figure, value));
            } else {
                self.set(name, value);
            }
        }
        for (figure, value) in clashing {
            let name = figure.free_name(|name| self.has(name));
            self.set(name.clone(), value);
            self.renamed.insert(figure, name);
        }
    }
}

/// A metric's value as JSON, in which a whole number has no decimal point.
pub fn plain_number(value: f64) -> serde_json::Value {
    if value.fract() == 0.0 && value.abs() < MAX_PLAIN_INTEGER { (value as i64).into() } else { value.into() }
}

/// Whether the name is one to which no role may add.
pub fn is_platforms_metric(name: &str) -> bool {
    let first_word = name.split('.').next().unwrap_or_default();
    PLATFORM_METRICS.contains(&first_word)
}

/// Whether a plug-in made this metric, which is then most likely what its user came to see.
pub fn is_roles_metric(name: &str) -> bool {
    let is_of_incidents = name
        .strip_prefix("incidents.")
        .is_some_and(|rest| INCIDENT_METRICS.iter().any(|own| rest.starts_with(own)));
    let is_of_models = Usage::default().metrics().iter().any(|(own, _)| name.starts_with(own));
    let is_built_in =
        is_of_incidents || name.starts_with("ticks.") || name.starts_with("editor.") || is_of_models;
    !is_built_in && !is_platforms_metric(name)
}

/// Whether the metric is a `ticks.TASK`, which is also given for each agent.
pub fn is_task_ticks(name: &str) -> bool {
    name.strip_prefix("ticks.").is_some_and(|task| Task::NAMES.contains(&task))
}

impl Serialize for Metrics {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter().map(|(name, value)| (name, value.map(plain_number))))
    }
}
