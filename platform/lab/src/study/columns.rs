//! The columns of a study's tables. A run names only the metrics that it has, and a table needs them all in each row.
//!
//! Where several groups add to a count, each group's part of it is a column too.

use std::collections::{BTreeMap, BTreeSet};

use greenroom_engine::metrics::{Figure, Owner, Roster, is_platforms_metric, is_roles_metric, is_task_ticks};

use super::plan::Plan;
use super::run_result::RunResult;

const USUAL_OUTCOMES: [&str; 7] = [
    "incidents.resolved",
    "incidents.seconds_to_team",
    "coverage.stories",
    "net.stories",
    "score.red",
    "score.blue",
    "teams.succeeded",
];
const MAX_USUAL_OUTCOMES: usize = 5;

/// Where a column finds its value in a run, and what it means that the run does not have it.
enum Source {
    /// A metric that is measured, and has no value where it was not.
    Measure(String),
    /// A count, which is 0 where nothing was added to it.
    Count {
        name: String,
        /// The groups that add to it in any run.
        groups: BTreeSet<String>,
        /// The agent or group that the last word of its name stands for, if there is one.
        about: Option<String>,
    },
    /// One group's part of a count.
    GroupPart { count: String, group: String },
}

/// The names that runs have, while they are being gathered.
#[derive(Default)]
pub(super) struct MetricNames {
    /// Each metric with whether it ever has a value. Groups' parts of counts are not among them.
    metrics: BTreeMap<String, bool>,
    /// Each count with the groups that add to it.
    counts: BTreeMap<String, BTreeSet<String>>,
    /// The agents and groups of all runs together.
    everybody: Roster,
    /// For each condition whose runs were stored without a roster, those who left a trace in their counts.
    inferred_rosters: BTreeMap<usize, Roster>,
}

/// A run's counts, each with the groups that added to it.
fn counts_of(run: &RunResult) -> impl Iterator<Item = (&String, &Vec<String>)> {
    run.counts.iter().filter(|(key, _)| !Roster::owns_key(key))
}

/// The name under which a run has a group's part of a count. Where the part gave way to other metrics,
/// it is the last of the part's possible names that the run has and that is not a count.
fn part_name(run: &RunResult, count: &str, group: &str) -> Option<String> {
    let part = Figure::new(Owner::Group, count, group);
    let in_use = part.names().take_while(|name| run.metrics.contains_key(name));
    in_use.filter(|name| !run.counts.contains_key(name)).last()
}

fn part_names(run: &RunResult) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for (count, groups) in counts_of(run).filter(|(_, groups)| groups.len() > 1) {
        names.extend(groups.iter().filter_map(|group| part_name(run, count, group)));
    }
    names
}

fn last_word(name: &str) -> Option<&str> {
    name.rsplit_once('.').map(|(_, word)| word)
}

impl MetricNames {
    pub(super) fn add(&mut self, run: RunResult) {
        for (count, groups) in counts_of(&run) {
            self.counts.entry(count.clone()).or_default().extend(groups.iter().cloned());
        }
        match Roster::stored_in(&run.counts) {
            Some(roster) => self.everybody.absorb(&roster),
            None => self.infer_roster(&run),
        }
        let parts = part_names(&run);
        for (name, value) in run.metrics {
            if !parts.contains(&name) {
                *self.metrics.entry(name).or_default() |= value.is_some();
            }
        }
    }

    fn infer_roster(&mut self, run: &RunResult) {
        let roster = self.inferred_rosters.entry(run.condition).or_default();
        for (count, groups) in counts_of(run) {
            for group in groups {
                roster.add_agent(group, last_word(count).unwrap_or(group));
            }
        }
        self.everybody.absorb(roster);
    }

    /// Each column by its name. A part gives way to any metric that has its name in any run.
    fn sources(&self) -> BTreeMap<String, Source> {
        let mut sources = BTreeMap::new();
        for name in self.metrics.keys() {
            sources.insert(name.clone(), Source::Measure(name.clone()));
        }
        for (name, groups) in &self.counts {
            // Earlier versions stored `ticks.TASK.AGENT` as a count, though a large society leaves it out.
            if name.rsplit_once('.').is_some_and(|(stem, _)| is_task_ticks(stem)) {
                continue;
            }
            let about = last_word(name).filter(|word| self.everybody.has(word)).map(str::to_owned);
            sources.insert(name.clone(), Source::Count { name: name.clone(), groups: groups.clone(), about });
        }
        for (count, groups) in self.counts.iter().filter(|(_, groups)| groups.len() > 1) {
            for group in groups {
                let name =
                    Figure::new(Owner::Group, count, group).free_name(|name| sources.contains_key(name));
                sources.insert(name, Source::GroupPart { count: count.clone(), group: group.clone() });
            }
        }
        sources
    }

    /// What to show of a study that does not say: first what its own roles count.
    pub(super) fn usual_outcomes(&self) -> Vec<String> {
        let own = self.counts.keys().map(String::as_str).filter(|name| is_roles_metric(name));
        let has_value = |name: &&str| self.metrics.get(*name) == Some(&true);
        own.chain(USUAL_OUTCOMES).filter(has_value).take(MAX_USUAL_OUTCOMES).map(str::to_owned).collect()
    }
}

impl Source {
    /// `parts` are the names that are parts of counts in this run, whatever they are in others.
    fn value(&self, run: &RunResult, roster: &Roster, parts: &BTreeSet<String>) -> Option<f64> {
        let may_have_lost =
            |count: &str, group: &str| !is_platforms_metric(count) && roster.had_count_refused(group);
        match self {
            Self::Measure(name) if parts.contains(name) => None,
            Self::Measure(name) => *run.metrics.get(name)?,
            Self::Count { name, .. } if run.metrics.contains_key(name) && !parts.contains(name) => {
                *run.metrics.get(name)?
            }
            Self::Count { name, groups, about } => {
                let applies = about.as_ref().is_none_or(|about| roster.has(about));
                let may_be_lost = groups.iter().any(|group| may_have_lost(name, group));
                (applies && !may_be_lost).then_some(0.0)
            }
            Self::GroupPart { count, group } => {
                let contributors = run.counts.get(count).map_or(&[][..], Vec::as_slice);
                if !contributors.contains(group) {
                    (roster.has_group(group) && !may_have_lost(count, group)).then_some(0.0)
                } else if contributors.len() == 1 {
                    *run.metrics.get(count)?
                } else {
                    *run.metrics.get(&part_name(run, count, group)?)?
                }
            }
        }
    }
}

/// Every metric of a study, and how to get its value from a run.
pub(super) struct Columns<'a> {
    plan: &'a Plan,
    /// The runs' own metrics, in order of heading. The derived ones come after them.
    measured: Vec<(String, Source)>,
    inferred_rosters: BTreeMap<usize, Roster>,
}

impl<'a> Columns<'a> {
    pub(super) fn new(plan: &'a Plan, names: MetricNames) -> Self {
        let mut sources = names.sources();
        // A measured metric that has the name of a derived one is headed `metrics.NAME`.
        for (derived, _) in &plan.derived {
            let Some(source) = sources.remove(derived) else { continue };
            let mut heading = derived.clone();
            while plan.is_derived(&heading) || sources.contains_key(&heading) {
                heading.insert_str(0, "metrics.");
            }
            sources.insert(heading, source);
        }
        Self { plan, measured: sources.into_iter().collect(), inferred_rosters: names.inferred_rosters }
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        let derived = self.plan.derived.iter().map(|(name, _)| name);
        self.measured.iter().map(|(name, ..)| name).chain(derived).map(String::as_str)
    }

    pub(super) fn index_of(&self, metric: &str) -> Option<usize> {
        if let Ok(index) = self.measured.binary_search_by(|(name, _)| name.as_str().cmp(metric)) {
            return Some(index);
        }
        let derived_index = self.plan.derived.iter().position(|(name, _)| name == metric)?;
        Some(self.measured.len() + derived_index)
    }

    /// A run's value in each column. A failed run has none.
    pub(super) fn row(&self, run: &RunResult) -> Vec<Option<f64>> {
        if run.cause.is_some() {
            return self.names().map(|_| None).collect();
        }
        let roster = Roster::stored_in(&run.counts)
            .or_else(|| self.inferred_rosters.get(&run.condition).cloned())
            .unwrap_or_default();
        let parts = part_names(run);
        let mut row: Vec<_> =
            self.measured.iter().map(|(_, source)| source.value(run, &roster, &parts)).collect();
        for (_, formula) in &self.plan.derived {
            row.push(formula.value(&|name| *row.get(self.index_of(name)?)?));
        }
        row
    }
}
