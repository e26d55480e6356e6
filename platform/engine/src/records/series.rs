//! The `[record]` table, and the sampling of metrics over time that it asks for.

use std::collections::BTreeMap;

use greenroom_world::{Problem, Span, Time};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Records;
use crate::metrics::{Metrics, plain_number};

/// What a run samples as it plays.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct RecordKeys {
    /// The metrics to write to series.jsonl. A name that ends in `*` stands for all that begin so.
    pub series: Vec<String>,
    /// The time between two samples of a series, and between two points of a path.
    pub every: Span,
}

impl Default for RecordKeys {
    fn default() -> Self {
        Self { series: Vec::new(), every: Span::seconds(1) }
    }
}

impl RecordKeys {
    pub(crate) fn checked(self) -> Result<Self, Problem> {
        Problem::check_range("every", self.every, Span::TICK..=Span::LONGEST_RUN)?;
        if let Some(name) = self.series.iter().find(|name| name.trim_end_matches('*').contains('*')) {
            let problem = Problem::new(format!("`{name}` has a `*` before its end"));
            return Err(problem
                .help("give a metric's name, or its start and a `*`, as in \"score.*\"")
                .at_key("series"));
        }
        Ok(self)
    }
}

/// The samples of a run. They are written as it ends, since only then is it known which metrics there are.
pub(crate) struct Series {
    keys: RecordKeys,
    times: Vec<Time>,
    /// Each metric's value at each of `times`, as far as it has had one.
    samples: BTreeMap<String, Vec<Option<f64>>>,
}

fn is_match(pattern: &str, metric: &str) -> bool {
    match pattern.strip_suffix('*') {
        Some(start) => metric.starts_with(start.trim_end_matches('*')),
        None => pattern == metric,
    }
}

impl Series {
    /// `None` if the society asks for no series.
    pub(crate) fn new(keys: &RecordKeys) -> Option<Self> {
        if keys.series.is_empty() {
            return None;
        }
        Some(Self { keys: keys.clone(), times: Vec::new(), samples: BTreeMap::new() })
    }

    pub(crate) fn is_due(&self, now: Time) -> bool {
        now.tick().is_multiple_of(self.keys.every.ticks())
    }

    /// Adds a sample. It replaces one of the same time, as the final metrics do.
    pub(crate) fn add(&mut self, now: Time, metrics: &Metrics) {
        if self.times.last() != Some(&now) {
            self.times.push(now);
        }
        let index = self.times.len() - 1;
        for (metric, value) in metrics.iter() {
            if self.keys.series.iter().any(|pattern| is_match(pattern, metric)) {
                let values = self.samples.entry(metric.to_owned()).or_default();
                values.resize(index, None);
                values.push(value);
            }
        }
    }

    /// Adds the final metrics, and writes `series.jsonl`. A count is 0 until something is added to it.
    pub(crate) fn finish(mut self, end: Time, metrics: &Metrics, records: &mut Records) {
        self.add(end, metrics);
        self.warn_of_unknown(metrics);
        let is_count = |metric: &str| {
            let whole = metric.rsplit_once('.').map_or(metric, |(whole, _)| whole);
            let is_share = metrics.counts.get(whole).is_some_and(|groups| {
                groups.iter().any(|group| {
                    metric.strip_prefix(whole).is_some_and(|rest| rest.ends_with(group.as_str()))
                })
            });
            is_share || metrics.counts.contains_key(metric)
        };
        records.append("series", b"");
        for (metric, values) in &self.samples {
            let before_first = if is_count(metric) { Some(0.0) } else { None };
            for (index, time) in self.times.iter().enumerate() {
                let value = values.get(index).copied().flatten().or(before_first).map(plain_number);
                records.write("series", &json!({ "time": time, "metric": metric, "value": value }));
            }
        }
    }

    fn warn_of_unknown(&self, metrics: &Metrics) {
        for pattern in &self.keys.series {
            if !self.samples.keys().any(|metric| is_match(pattern, metric)) {
                let known: Vec<String> = metrics.iter().map(|(name, _)| name.to_owned()).collect();
                let hint = match Problem::nearest(pattern, &known) {
                    Some(nearest) => format!("did you mean `{nearest}`?"),
                    None => "run.json lists those that it has".to_owned(),
                };
                tracing::warn!("`record.series` names `{pattern}`, and the run has no such metric: {hint}");
            }
        }
    }
}
