//! A run's flat map of numbers.

use std::collections::BTreeMap;

use greenroom_world::Name;
use serde::{Serialize, Serializer};

/// A run's metrics, by name. A metric such as coverage without any events is there, but has no value.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Metrics(BTreeMap<String, Option<f64>>);

impl Metrics {
    /// The value of a metric.
    pub fn get(&self, name: &str) -> Option<f64> {
        self.0.get(name).copied().flatten()
    }

    /// Each metric with its value, in order of name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, Option<f64>)> {
        self.0.iter().map(|(name, value)| (name.as_str(), *value))
    }

    /// The value of a count, which is 0 if nothing added to it.
    pub(crate) fn count(&self, name: &str) -> f64 {
        self.get(name).unwrap_or(0.0)
    }
}

/// Whole numbers are written without a decimal point.
impl Serialize for Metrics {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let number = |value: f64| match value.fract() == 0.0 && value.abs() < 1e15 {
            true => serde_json::Value::from(value as i64),
            false => value.into(),
        };
        serializer.collect_map(self.iter().map(|(name, value)| (name, value.map(number))))
    }
}

/// Metrics while they are being gathered.
#[derive(Debug, Default)]
pub(crate) struct Tally {
    values: Metrics,
    sums: BTreeMap<Name, BTreeMap<Name, f64>>,
}

impl Tally {
    pub(crate) fn set(&mut self, name: &str, value: Option<f64>) {
        self.values.0.insert(name.to_owned(), value.filter(|value| value.is_finite()));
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
            self.values.0.entry(name).or_insert(sum.is_finite().then_some(sum));
        };
        for (name, groups) in &self.sums {
            put(name.to_string(), groups.values().fold(0.0, |sum, amount| sum + amount));
            groups
                .iter()
                .filter(|_| groups.len() > 1)
                .for_each(|(group, sum)| put(format!("{name}.{group}"), *sum));
        }
        self.values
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
