//! A run's flat map of numbers.

use std::collections::BTreeMap;

use greenroom_world::Name;
use serde::{Serialize, Serializer};

use super::PLATFORM_METRICS;

/// A run's metrics, by name. A metric such as coverage without any events is there, but has no value.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Metrics {
    values: BTreeMap<String, Option<f64>>,
    /// The metrics that are counts, each with the groups that added to it.
    pub(crate) counts: BTreeMap<String, Vec<String>>,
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
    pub(crate) fn count(&self, name: &str) -> f64 {
        self.get(name).unwrap_or(0.0)
    }
}

/// A whole number is written without a decimal point.
pub(crate) fn plain_number(value: f64) -> serde_json::Value {
    match value.fract() == 0.0 && value.abs() < 1e15 {
        true => (value as i64).into(),
        false => value.into(),
    }
}

/// Whether a plug-in made this metric, which is then most likely what its user came to see.
pub(crate) fn is_roles_metric(name: &str) -> bool {
    !name.starts_with("ticks.")
        && !name.starts_with("editor.")
        && !PLATFORM_METRICS.contains(&name.split('.').next().unwrap_or_default())
}

impl Serialize for Metrics {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter().map(|(name, value)| (name, value.map(plain_number))))
    }
}

/// Metrics while they are being gathered.
#[derive(Debug, Default)]
pub(crate) struct Tally {
    metrics: Metrics,
    sums: BTreeMap<Name, BTreeMap<Name, f64>>,
}

impl Tally {
    pub(crate) fn set(&mut self, name: &str, value: Option<f64>) {
        self.metrics.values.insert(name.to_owned(), value.filter(|value| value.is_finite()));
    }

    pub(crate) fn declare(&mut self, name: Name) {
        self.sums.entry(name).or_default();
    }

    pub(crate) fn add(&mut self, name: Name, group: Name, amount: f64) {
        *self.sums.entry(name).or_default().entry(group).or_default() += amount;
    }

    /// A sum that several groups made also stands for each. It never replaces a value that was set, so
    /// no role can write its own score.
    pub(crate) fn total(mut self) -> Metrics {
        let mut put = |name: String, sum: f64| {
            self.metrics.values.entry(name).or_insert(sum.is_finite().then_some(sum));
        };
        for (name, groups) in &self.sums {
            put(name.to_string(), groups.values().fold(0.0, |sum, amount| sum + amount));
            groups
                .iter()
                .filter(|_| groups.len() > 1)
                .for_each(|(group, sum)| put(format!("{name}.{group}"), *sum));
        }
        let names = |groups: &BTreeMap<Name, f64>| groups.keys().map(Name::to_string).collect();
        self.metrics.counts =
            self.sums.iter().map(|(name, groups)| (name.to_string(), names(groups))).collect();
        self.metrics
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sums_split_by_group_only_where_there_are_several_and_never_replace_a_set_value() {
        let mut tally = Tally::default();
        for (name, group, amount) in
            [("heals", "red", 2.0), ("heals", "blue", 0.5), ("songs", "red", 1.0), ("score", "red", 9.0)]
        {
            tally.add(name.into(), group.into(), amount);
        }
        tally.set("score", Some(3.0));
        tally.set("coverage", None);
        let expected = r#"{"coverage":null,"heals":2.5,"heals.blue":0.5,"heals.red":2,"score":3,"songs":1}"#;
        assert_eq!(serde_json::to_string(&tally.total()).unwrap(), expected);
    }
}
