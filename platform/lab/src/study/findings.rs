//! What a study's runs add up to. They are read one at a time, and only the metrics on show are remembered.

use std::collections::BTreeMap;

use greenroom_charts::stats::{Estimate, Range, Sample, Student, Test, holm};
use greenroom_config::Error;
use serde::Serialize;
use serde_json::{Value, json};

use super::columns::{Columns, Names};
use super::folder::Folder;
use super::plan::{Figure, RUN_COLUMNS};
use super::sheets::Sheet;
use super::store::{Outcome, Store};
use super::trends::Trend;
use super::{Study, ranges, sheets, trends};

const MAX_FAILURES_KEPT: usize = 20;

pub struct Findings<'a> {
    pub study: &'a Study,
    pub(crate) program: String,
    pub outcomes: Vec<String>,
    /// For each outcome and each metric in a figure, its estimate in each condition.
    pub estimates: BTreeMap<String, Estimates>,
    /// The same for its paired difference from the baseline.
    pub(crate) differences: BTreeMap<String, Estimates>,
    /// The range of each of those metrics.
    pub(crate) ranges: BTreeMap<String, Range>,
    /// The conditions that have a stored run, in order.
    pub played: Vec<usize>,
    /// By outcome, and then by condition.
    pub comparisons: Vec<Comparison>,
    pub trends: Vec<Trend>,
    pub tally: Tally,
    /// The first few failed runs.
    pub failures: Vec<Outcome>,
    /// The names of all metrics.
    pub(crate) metrics: Vec<String>,
}

/// One metric's estimate in each condition that has been played.
#[derive(Default)]
pub struct Estimates(BTreeMap<usize, Estimate>);

impl Estimates {
    fn set(&mut self, condition: usize, estimate: Estimate) {
        self.0.insert(condition, estimate);
    }

    pub fn of(&self, condition: usize) -> Estimate {
        self.0.get(&condition).copied().unwrap_or_default()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Estimate> {
        self.0.values()
    }
}

/// How many runs there are of each kind.
#[derive(Default, Serialize)]
pub struct Tally {
    pub ok: u64,
    pub failed: u64,
    pub(crate) waiting: u64,
    /// Those among the `ok` in which a role failed, and which the study asks to keep.
    pub(crate) kept_role_failures: u64,
    /// Those that went well, but might go otherwise another time.
    pub(crate) irreproducible: u64,
    /// Those in the folder whose seeds the study does not ask for now.
    pub(crate) other_seeds: u64,
    /// How many builds of the program have had a hand in them.
    pub(crate) builds: u64,
}

/// One condition against its baseline, over the seeds for which both have a value.
#[derive(Serialize)]
pub struct Comparison {
    #[serde(skip)]
    pub condition: usize,
    pub(crate) baseline: String,
    pub(crate) metric: String,
    /// Of the differences.
    #[serde(flatten)]
    pub(crate) difference: Estimate,
    #[serde(flatten)]
    pub(crate) test: Test,
    pub(crate) p_holm: Option<f64>,
    #[serde(rename = "test")]
    pub(crate) method: Method,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
pub(crate) enum Method {
    #[serde(rename = "paired-t")]
    PairedT,
    #[serde(rename = "mcnemar")]
    McNemar,
}

impl Comparison {
    pub(crate) fn is_significant(&self) -> bool {
        self.p_holm.is_some_and(|p| p < 0.05)
    }
}

/// What is kept of one metric that is on show.
struct Shown {
    name: String,
    column: Option<usize>,
    range: Range,
    is_outcome: bool,
    estimates: Estimates,
    comparisons: Vec<Comparison>,
    differences: Sample,
    against_baseline: Estimates,
}

struct Reading<'a> {
    study: &'a Study,
    store: &'a Store,
    program: &'a str,
    columns: Columns<'a>,
    ranges: Vec<Range>,
    played: Vec<usize>,
    shown: Vec<Shown>,
    student: Student,
    tally: Tally,
    failures: Vec<Outcome>,
    results: Sheet<'a>,
    summary: Sheet<'a>,
    failure_sheet: Sheet<'a>,
}

impl<'a> Findings<'a> {
    /// Writes `results.csv`, `summary.csv` and `failures.csv` on the way.
    pub(super) fn gather(
        study: &'a Study,
        store: &Store,
        folder: &Folder,
        program: &str,
    ) -> Result<Self, Error> {
        let (plan, grid) = (&study.plan, &study.plan.grid);
        let (mut names, mut tally) =
            (Names::default(), Tally { builds: store.builds()?.len() as u64, ..Tally::default() });
        store.each(|run| {
            if !plan.seeds.contains(&run.seed) {
                tally.other_seeds += 1;
            } else if run.cause.is_none() {
                names.add(run);
            }
            Ok(())
        })?;
        let outcomes = if plan.outcomes.is_empty() { names.usual_outcomes() } else { plan.outcomes.clone() };
        let columns = Columns::new(plan, names);
        let metrics: Vec<String> = columns.names().map(str::to_owned).collect();
        let headings: Vec<String> = metrics.iter().map(|metric| sheets::heading(grid, metric)).collect();
        let ranges = ranges::find(plan, store, &columns)?;
        let mut reading = Reading {
            shown: on_show(&outcomes, &plan.figures, &columns, &ranges),
            ranges,
            played: Vec::new(),
            student: Student::default(),
            failures: Vec::new(),
            results: Sheet::start(
                folder,
                "results.csv",
                grid,
                RUN_COLUMNS.into_iter().chain(headings.iter().map(String::as_str)),
            )?,
            summary: Sheet::start(
                folder,
                "summary.csv",
                grid,
                ["metric", "n", "mean", "sd", "ci_low", "ci_high"],
            )?,
            failure_sheet: Sheet::start(folder, "failures.csv", grid, ["seed", "cause", "command"])?,
            study,
            store,
            program,
            columns,
            tally,
        };
        (0..grid.conditions).try_for_each(|condition| reading.condition(condition))?;
        let Reading { shown, columns, played, mut tally, failures, results, summary, failure_sheet, .. } =
            reading;
        tally.waiting = plan.run_count() - tally.ok - tally.failed;
        [results, summary, failure_sheet].into_iter().try_for_each(Sheet::finish)?;
        if failures.is_empty() {
            folder.remove("failures.csv");
        }
        let trends = trends::fit(plan, store, &columns, &outcomes)?;
        let (program, estimates) = (program.to_owned(), BTreeMap::new());
        let mut findings = Self {
            study,
            program,
            outcomes,
            estimates,
            comparisons: Vec::new(),
            trends,
            differences: BTreeMap::new(),
            ranges: BTreeMap::new(),
            played,
            tally,
            failures,
            metrics,
        };
        shown.into_iter().for_each(|metric| findings.keep(metric));
        Ok(findings)
    }

    fn keep(&mut self, Shown { name, range, estimates, mut comparisons, against_baseline, .. }: Shown) {
        let corrected = holm(&comparisons.iter().map(|comparison| comparison.test.p).collect::<Vec<_>>());
        comparisons.iter_mut().zip(corrected).for_each(|(comparison, p)| comparison.p_holm = p);
        self.comparisons.extend(comparisons);
        self.ranges.insert(name.clone(), range);
        self.differences.insert(name.clone(), against_baseline);
        self.estimates.insert(name, estimates);
    }

    pub fn is_whole(&self) -> bool {
        self.tally.failed + self.tally.waiting == 0
    }

    pub fn command(&self, condition: usize, seed: u64) -> String {
        self.study.command(&self.program, condition, seed)
    }

    /// The comparisons of one outcome, in order of condition.
    pub(crate) fn compared(&self, metric: &str) -> &[Comparison] {
        let each = self.comparisons.len() / self.outcomes.len().max(1);
        let place = self.outcomes.iter().position(|outcome| outcome == metric);
        place.map_or(&[], |place| &self.comparisons[place * each..][..each])
    }
}

fn on_show(outcomes: &[String], figures: &[Figure], columns: &Columns, ranges: &[Range]) -> Vec<Shown> {
    let mut shown: Vec<Shown> = Vec::new();
    for name in outcomes.iter().chain(figures.iter().flat_map(|figure| &figure.y).map(|(_, name)| name)) {
        if shown.iter().all(|known| known.name != *name) {
            let column = columns.place(name);
            shown.push(Shown {
                name: name.clone(),
                column,
                range: column.map_or(Range::Any, |column| ranges[column]),
                is_outcome: outcomes.contains(name),
                estimates: Estimates::default(),
                comparisons: Vec::new(),
                differences: Sample::default(),
                against_baseline: Estimates::default(),
            });
        }
    }
    shown
}

impl Reading<'_> {
    fn condition(&mut self, condition: usize) -> Result<(), Error> {
        let plan = &self.study.plan;
        // Only stored runs are visited, so that a large study that has barely begun stops at once.
        let mut seeds = self.store.seeds(condition)?;
        seeds.retain(|&seed| plan.has_run((condition, seed)));
        if seeds.is_empty() {
            return Ok(());
        }
        self.played.push(condition);
        let baseline =
            Some(plan.grid.with(condition, &plan.baseline)).filter(|&baseline| baseline != condition);
        let mut samples: Vec<Sample> = self.columns.names().map(|_| Sample::default()).collect();
        for seed in seeds {
            let Some(run) = self.store.get((condition, seed))? else { continue };
            let row = self.columns.row(&run);
            samples
                .iter_mut()
                .zip(&row)
                .for_each(|(sample, value)| value.iter().for_each(|&value| sample.add(value)));
            let pair = baseline.map_or(Ok(None), |baseline| self.store.get((baseline, seed)))?;
            let pair = pair.map(|pair| self.columns.row(&pair));
            for metric in &mut self.shown {
                let Some(value) = metric.value(&row) else { continue };
                if let Some(baseline) = pair.as_ref().and_then(|pair| metric.value(pair)) {
                    metric.differences.add_difference(value, baseline);
                }
            }
            self.record(run, row)?;
        }
        self.sum_up(condition, baseline, &samples)
    }

    fn record(&mut self, run: Outcome, row: Vec<Option<f64>>) -> Result<(), Error> {
        let cells = [json!(run.seed), json!(run.status()), json!(run.digest)];
        self.results.row(run.condition, cells.into_iter().chain(row.into_iter().map(sheets::number)))?;
        if run.cause.is_none() {
            self.tally.ok += 1;
            self.tally.kept_role_failures += u64::from(run.has_role_failure());
            self.tally.irreproducible += u64::from(!run.reproducible);
            return Ok(());
        }
        self.tally.failed += 1;
        let command = self.study.command(self.program, run.condition, run.seed);
        self.failure_sheet.row(run.condition, [json!(run.seed), json!(run.cause), json!(command)])?;
        self.failures.extend((self.failures.len() < MAX_FAILURES_KEPT).then_some(run));
        Ok(())
    }

    fn sum_up(&mut self, condition: usize, baseline: Option<usize>, samples: &[Sample]) -> Result<(), Error> {
        let plan = &self.study.plan;
        let estimates: Vec<Estimate> = samples
            .iter()
            .zip(&self.ranges)
            .map(|(sample, &range)| sample.estimate_in(range, &mut self.student))
            .collect();
        for (name, Estimate { n, mean, sd, ci_low, ci_high }) in self.columns.names().zip(&estimates) {
            let numbers = [mean, sd, ci_low, ci_high].map(|value| sheets::number(*value));
            self.summary.row(condition, [Value::from(name), json!(n)].into_iter().chain(numbers))?;
        }
        for metric in &mut self.shown {
            let estimate = metric.column.map(|column| estimates[column]).unwrap_or_default();
            metric.estimates.set(condition, estimate);
            let Some(baseline) = baseline else { continue };
            let differences = std::mem::take(&mut metric.differences);
            let (difference, test) = differences.compare_in(metric.range, &mut self.student);
            metric.against_baseline.set(condition, difference);
            if metric.is_outcome {
                let is_chosen = |factor| plan.baseline.iter().any(|&(chosen, _)| chosen == factor);
                metric.comparisons.push(Comparison {
                    condition,
                    baseline: plan.grid.describe(baseline, is_chosen),
                    metric: metric.name.clone(),
                    difference,
                    test,
                    p_holm: None,
                    method: if metric.range == Range::Binary { Method::McNemar } else { Method::PairedT },
                });
            }
        }
        Ok(())
    }
}

impl Shown {
    fn value(&self, row: &[Option<f64>]) -> Option<f64> {
        row[self.column?]
    }
}
