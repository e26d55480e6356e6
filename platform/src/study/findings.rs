//! What a study's runs add up to. They are read one at a time, and only the metrics on show are remembered.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Value, json};

use super::Study;
use super::columns::{Columns, Names};
use super::folder::Folder;
use super::plan::{Figure, RUN_COLUMNS};
use super::sheets::{self, Sheet};
use super::stats::{Estimate, Sample, Student, Test, holm};
use super::store::{Outcome, Store};
use super::trends::{self, Trend};
use crate::Error;

const MAX_FAILURES_KEPT: usize = 20;

pub(crate) struct Findings<'a> {
    pub(crate) study: &'a Study,
    pub(crate) program: String,
    pub(crate) outcomes: Vec<String>,
    /// For each outcome and each metric in a figure, its estimate in each condition.
    pub(crate) estimates: BTreeMap<String, Vec<Estimate>>,
    /// The same for its paired difference from the baseline.
    pub(crate) differences: BTreeMap<String, Vec<Estimate>>,
    /// By outcome, and then by condition.
    pub(crate) comparisons: Vec<Comparison>,
    pub(crate) trends: Vec<Trend>,
    pub(crate) tally: Tally,
    /// The first few failed runs.
    pub(crate) failures: Vec<Outcome>,
    /// The names of all metrics.
    pub(crate) metrics: Vec<String>,
}

/// How many runs there are of each kind.
#[derive(Default, Serialize)]
pub(crate) struct Tally {
    pub(crate) ok: u64,
    pub(crate) failed: u64,
    pub(crate) waiting: u64,
    /// Those that went well, but might go otherwise another time.
    pub(crate) irreproducible: u64,
    /// Those in the folder whose seeds the study does not ask for now.
    pub(crate) other_seeds: u64,
    /// How many builds of the program have had a hand in them.
    pub(crate) builds: u64,
}

/// One condition against its baseline, over the seeds for which both have a value.
#[derive(Serialize)]
pub(crate) struct Comparison {
    #[serde(skip)]
    pub(crate) condition: usize,
    pub(crate) baseline: String,
    pub(crate) metric: String,
    /// Of the differences.
    #[serde(flatten)]
    pub(crate) difference: Estimate,
    #[serde(flatten)]
    pub(crate) test: Test,
    pub(crate) p_holm: Option<f64>,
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
    is_outcome: bool,
    estimates: Vec<Estimate>,
    comparisons: Vec<Comparison>,
    differences: Sample,
    against_baseline: Vec<Estimate>,
}

struct Reading<'a> {
    study: &'a Study,
    store: &'a Store,
    program: &'a str,
    columns: Columns<'a>,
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
            match plan.seeds.contains(&run.seed) {
                true => names.add(run),
                false => tally.other_seeds += 1,
            }
            Ok(())
        })?;
        let outcomes = if plan.outcomes.is_empty() { names.usual_outcomes() } else { plan.outcomes.clone() };
        let columns = Columns::new(plan, names);
        let metrics: Vec<String> = columns.names().map(str::to_owned).collect();
        let headings: Vec<String> = metrics.iter().map(|metric| sheets::heading(grid, metric)).collect();
        let mut reading = Reading {
            shown: on_show(&outcomes, &plan.figures, &columns),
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
        let Reading { shown, columns, tally, failures, results, summary, failure_sheet, .. } = reading;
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
            tally,
            failures,
            metrics,
        };
        shown.into_iter().for_each(|metric| findings.keep(metric));
        Ok(findings)
    }

    fn keep(&mut self, Shown { name, estimates, mut comparisons, against_baseline, .. }: Shown) {
        let corrected = holm(&comparisons.iter().map(|comparison| comparison.test.p).collect::<Vec<_>>());
        comparisons.iter_mut().zip(corrected).for_each(|(comparison, p)| comparison.p_holm = p);
        self.comparisons.extend(comparisons);
        self.differences.insert(name.clone(), against_baseline);
        self.estimates.insert(name, estimates);
    }

    pub(crate) fn is_whole(&self) -> bool {
        self.tally.failed + self.tally.waiting == 0
    }

    pub(crate) fn command(&self, condition: usize, seed: u64) -> String {
        self.study.command(&self.program, condition, seed)
    }

    /// The comparisons of one outcome, in order of condition.
    pub(crate) fn compared(&self, metric: &str) -> &[Comparison] {
        let each = self.comparisons.len() / self.outcomes.len().max(1);
        let place = self.outcomes.iter().position(|outcome| outcome == metric);
        place.map_or(&[], |place| &self.comparisons[place * each..][..each])
    }
}

fn on_show(outcomes: &[String], figures: &[Figure], columns: &Columns) -> Vec<Shown> {
    let mut shown: Vec<Shown> = Vec::new();
    for name in outcomes.iter().chain(figures.iter().flat_map(|figure| &figure.y).map(|(_, name)| name)) {
        if shown.iter().all(|known| known.name != *name) {
            shown.push(Shown {
                name: name.clone(),
                column: columns.place(name),
                is_outcome: outcomes.contains(name),
                estimates: Vec::new(),
                comparisons: Vec::new(),
                differences: Sample::default(),
                against_baseline: Vec::new(),
            });
        }
    }
    shown
}

impl Reading<'_> {
    fn condition(&mut self, condition: usize) -> Result<(), Error> {
        let plan = &self.study.plan;
        let baseline =
            Some(plan.grid.with(condition, &plan.baseline)).filter(|&baseline| baseline != condition);
        let mut samples: Vec<Sample> = self.columns.names().map(|_| Sample::default()).collect();
        for seed in plan.seeds.clone().filter(|&seed| plan.is_own(condition, seed)) {
            let Some(run) = self.store.get((condition, seed))? else {
                self.tally.waiting += 1;
                continue;
            };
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
        let estimates: Vec<Estimate> =
            samples.iter().map(|sample| sample.estimate(&mut self.student)).collect();
        for (name, Estimate { n, mean, sd, ci_low, ci_high }) in self.columns.names().zip(&estimates) {
            let numbers = [mean, sd, ci_low, ci_high].map(|value| sheets::number(*value));
            self.summary.row(condition, [Value::from(name), json!(n)].into_iter().chain(numbers))?;
        }
        for metric in &mut self.shown {
            let estimate = metric.column.map(|column| estimates[column]).unwrap_or_default();
            metric.estimates.push(estimate);
            let differences = std::mem::take(&mut metric.differences);
            let difference = differences.estimate(&mut self.student);
            metric.against_baseline.push(difference);
            metric.comparisons.extend(
                baseline.filter(|_| metric.is_outcome).map(|baseline| Comparison {
                    condition,
                    baseline: plan
                        .grid
                        .describe(baseline, |factor| plan.baseline.iter().any(|&(own, _)| own == factor)),
                    metric: metric.name.clone(),
                    difference,
                    test: differences.test(),
                    p_holm: None,
                }),
            );
        }
        Ok(())
    }
}

impl Shown {
    fn value(&self, row: &[Option<f64>]) -> Option<f64> {
        row[self.column?]
    }
}
