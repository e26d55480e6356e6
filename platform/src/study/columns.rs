//! The metrics of a whole study. A run names only those that it has, and a table needs them all in each row.

use std::collections::{BTreeMap, BTreeSet};

use super::plan::Plan;
use super::store::Outcome;
use crate::run::is_roles_metric;

const USUAL_OUTCOMES: [&str; 5] =
    ["coverage.stories", "net.stories", "score.red", "score.blue", "teams.succeeded"];
const MAX_USUAL_OUTCOMES: usize = 5;

/// What it means that a run does not name a metric.
enum Absence {
    NoValue,
    /// Nothing was added to this count.
    Zero,
    /// It is one group's share of a count: all of it where that group alone added to it, and otherwise 0.
    Share {
        count: String,
        group: String,
    },
}

/// The names that runs have, while they are being gathered.
#[derive(Default)]
pub(super) struct Names {
    /// Each with whether it ever has a value.
    metrics: BTreeMap<String, bool>,
    counts: BTreeMap<String, BTreeSet<String>>,
}

impl Names {
    pub(super) fn add(&mut self, run: Outcome) {
        run.metrics
            .into_iter()
            .for_each(|(name, value)| *self.metrics.entry(name).or_default() |= value.is_some());
        run.counts.into_iter().for_each(|(name, groups)| self.counts.entry(name).or_default().extend(groups));
    }

    /// What to show of a study that does not say: first what its own roles count.
    pub(super) fn usual_outcomes(&self) -> Vec<String> {
        let own = self.counts.keys().map(String::as_str).filter(|name| is_roles_metric(name));
        let has_value = |name: &&str| self.metrics.get(*name) == Some(&true);
        own.chain(USUAL_OUTCOMES).filter(has_value).take(MAX_USUAL_OUTCOMES).map(str::to_owned).collect()
    }
}

pub(super) struct Columns<'a> {
    plan: &'a Plan,
    /// The runs' own metrics in order of heading, each with its name in a run. The derived ones come after them.
    measured: Vec<(String, String, Absence)>,
}

impl<'a> Columns<'a> {
    pub(super) fn new(plan: &'a Plan, names: Names) -> Self {
        let mut measured: BTreeMap<_, _> =
            names.metrics.into_keys().map(|name| (name, Absence::NoValue)).collect();
        for (count, groups) in &names.counts {
            for group in groups.iter().filter(|_| groups.len() > 1) {
                measured.insert(
                    format!("{count}.{group}"),
                    Absence::Share { count: count.clone(), group: group.clone() },
                );
            }
        }
        measured.extend(names.counts.into_keys().map(|count| (count, Absence::Zero)));
        let column = |(name, absence): (String, Absence)| {
            let is_taken = plan.derived.iter().any(|(derived, _)| *derived == name);
            (if is_taken { format!("metrics.{name}") } else { name.clone() }, name, absence)
        };
        let mut measured: Vec<_> = measured.into_iter().map(column).collect();
        measured.sort_by(|one, other| one.0.cmp(&other.0));
        Self { plan, measured }
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        let derived = self.plan.derived.iter().map(|(name, _)| name);
        self.measured.iter().map(|(name, ..)| name).chain(derived).map(String::as_str)
    }

    pub(super) fn place(&self, metric: &str) -> Option<usize> {
        let derived = || self.plan.derived.iter().position(|(name, _)| name == metric);
        let measured = self.measured.binary_search_by(|(name, ..)| name.as_str().cmp(metric));
        measured.ok().or_else(|| Some(self.measured.len() + derived()?))
    }

    /// A run's value in each column. A failed run has none.
    pub(super) fn row(&self, run: &Outcome) -> Vec<Option<f64>> {
        if run.cause.is_some() {
            return self.names().map(|_| None).collect();
        }
        let value = |(_, name, absence): &(String, String, Absence)| match (run.metrics.get(name), absence) {
            (Some(value), _) => *value,
            (None, Absence::NoValue) => None,
            (None, Absence::Share { count, group })
                if run.counts.get(count).is_some_and(|groups| groups.contains(group)) =>
            {
                *run.metrics.get(count)?
            }
            (None, _) => Some(0.0),
        };
        let mut row: Vec<_> = self.measured.iter().map(value).collect();
        for (_, formula) in &self.plan.derived {
            row.push(formula.value(&|name| *row.get(self.place(name)?)?));
        }
        row
    }
}
