//! Making a study's [`Findings`] from its stored runs, and writing `results.csv`, `summary.csv` and `failures.csv` on
//! the way. Runs are read one at a time, and only the metrics that are shown are kept in memory.

use std::collections::BTreeMap;

use greenroom_charts::stats::{Estimate, Range, Sample, Student, holm};
use greenroom_config::Error;
use serde_json::{Value, json};

use super::columns::{Columns, MetricNames};
use super::csv_files::{self, CsvFile};
use super::findings::{Comparison, Estimates, Findings, Method, RunCounts};
use super::folder::Folder;
use super::plan::{Figure, RUN_COLUMNS};
use super::run_result::RunResult;
use super::store::Store;
use super::{Study, ranges, trends};

const MAX_FAILURES_KEPT: usize = 20;
const SUMMARY_COLUMNS: [&str; 6] = ["metric", "n", "mean", "sd", "ci_low", "ci_high"];
const FAILURE_COLUMNS: [&str; 3] = ["seed", "cause", "command"];

pub(super) fn summarize<'a>(
    study: &'a Study,
    store: &Store,
    folder: &Folder,
    program: &str,
) -> Result<Findings<'a>, Error> {
    let plan = &study.plan;
    let mut names = MetricNames::default();
    let mut run_counts = RunCounts { builds: store.builds()?.len() as u64, ..RunCounts::default() };
    store.each(|run| {
        if !plan.seeds.contains(&run.seed) {
            run_counts.other_seeds += 1;
        } else if run.cause.is_none() {
            names.add(run);
        }
        Ok(())
    })?;
    let outcomes = if plan.outcomes.is_empty() { names.usual_outcomes() } else { plan.outcomes.clone() };
    let columns = Columns::new(plan, names);
    let metrics: Vec<String> = columns.names().map(str::to_owned).collect();
    let metric_headings: Vec<String> =
        metrics.iter().map(|metric| csv_files::heading(&plan.grid, metric)).collect();
    let result_headings = RUN_COLUMNS.into_iter().chain(metric_headings.iter().map(String::as_str));
    let ranges = ranges::find(plan, store, &columns)?;
    let mut summarizer = Summarizer {
        shown: shown_metrics(&outcomes, &plan.figures, &columns, &ranges),
        results_file: CsvFile::start(folder, "results.csv", &plan.grid, result_headings)?,
        summary_file: CsvFile::start(folder, "summary.csv", &plan.grid, SUMMARY_COLUMNS)?,
        failures_file: CsvFile::start(folder, "failures.csv", &plan.grid, FAILURE_COLUMNS)?,
        student: Student::default(),
        columns,
        ranges,
        findings: Findings {
            study,
            program: program.to_owned(),
            outcomes,
            estimates: BTreeMap::new(),
            differences: BTreeMap::new(),
            ranges: BTreeMap::new(),
            played: Vec::new(),
            comparisons: Vec::new(),
            trends: Vec::new(),
            run_counts,
            spent_tokens: store.spent_tokens()?,
            failures: Vec::new(),
            table_notes: Vec::new(),
            metrics,
        },
    };
    for condition in 0..plan.grid.conditions {
        summarizer.add_condition(store, condition)?;
    }
    summarizer.finish(store, folder)
}

/// What is kept of an outcome, or of a metric in a figure.
struct ShownMetric {
    name: String,
    /// `None` if no run has the metric.
    column: Option<usize>,
    range: Range,
    is_outcome: bool,
    estimates: Estimates,
    comparisons: Vec<Comparison>,
    /// The paired differences from the baseline, in the condition that is being read.
    paired_differences: Sample,
    difference_estimates: Estimates,
}

impl ShownMetric {
    fn value(&self, row: &[Option<f64>]) -> Option<f64> {
        row[self.column?]
    }
}

fn shown_metrics(
    outcomes: &[String],
    figures: &[Figure],
    columns: &Columns,
    ranges: &[Range],
) -> Vec<ShownMetric> {
    let mut shown: Vec<ShownMetric> = Vec::new();
    for name in outcomes.iter().chain(figures.iter().flat_map(Figure::metric_names)) {
        if shown.iter().any(|known| known.name == *name) {
            continue;
        }
        let column = columns.index_of(name);
        shown.push(ShownMetric {
            name: name.clone(),
            column,
            range: column.map_or(Range::Any, |column| ranges[column]),
            is_outcome: outcomes.contains(name),
            estimates: Estimates::default(),
            comparisons: Vec::new(),
            paired_differences: Sample::default(),
            difference_estimates: Estimates::default(),
        });
    }
    shown
}

struct Summarizer<'a> {
    findings: Findings<'a>,
    columns: Columns<'a>,
    /// The range of each column.
    ranges: Vec<Range>,
    shown: Vec<ShownMetric>,
    student: Student,
    results_file: CsvFile<'a>,
    summary_file: CsvFile<'a>,
    failures_file: CsvFile<'a>,
}

impl<'a> Summarizer<'a> {
    fn add_condition(&mut self, store: &Store, condition: usize) -> Result<(), Error> {
        let plan = &self.findings.study.plan;
        // Only stored runs are visited, so that a large study that has barely begun stops at once.
        let mut seeds = store.seeds(condition)?;
        seeds.retain(|&seed| plan.has_run((condition, seed)));
        if seeds.is_empty() {
            return Ok(());
        }
        self.findings.played.push(condition);
        let baseline = plan.grid.with_levels(condition, &plan.baseline);
        let is_compared = baseline != condition;
        let mut samples: Vec<Sample> = self.columns.names().map(|_| Sample::default()).collect();
        for seed in seeds {
            let Some(run) = store.get((condition, seed))? else { continue };
            let row = self.columns.row(&run);
            for (sample, value) in samples.iter_mut().zip(&row) {
                if let Some(value) = value {
                    sample.add(*value);
                }
            }
            if is_compared && let Some(baseline_run) = store.get((baseline, seed))? {
                self.add_pair(&row, &baseline_run);
            }
            self.add_run(run, row)?;
        }
        self.estimate(condition, &samples)?;
        if is_compared {
            self.compare(condition, baseline);
        }
        Ok(())
    }

    fn add_pair(&mut self, row: &[Option<f64>], baseline_run: &RunResult) {
        let baseline_row = self.columns.row(baseline_run);
        for metric in &mut self.shown {
            if let (Some(value), Some(baseline_value)) = (metric.value(row), metric.value(&baseline_row)) {
                metric.paired_differences.add_difference(value, baseline_value);
            }
        }
    }

    /// Writes a run's rows, and counts the run.
    fn add_run(&mut self, run: RunResult, row: Vec<Option<f64>>) -> Result<(), Error> {
        let cells = [json!(run.seed), json!(run.status()), json!(run.digest)];
        let values = row.into_iter().map(csv_files::number);
        self.results_file.row(run.condition, cells.into_iter().chain(values))?;
        let counts = &mut self.findings.run_counts;
        if run.cause.is_none() {
            counts.ok += 1;
            counts.kept_role_failures += u64::from(run.has_role_failure());
            counts.irreproducible += u64::from(!run.reproducible);
            return Ok(());
        }
        counts.failed += 1;
        let command = self.findings.command(run.condition, run.seed);
        self.failures_file.row(run.condition, [json!(run.seed), json!(run.cause), json!(command)])?;
        if self.findings.failures.len() < MAX_FAILURES_KEPT {
            self.findings.failures.push(run);
        }
        Ok(())
    }

    /// Estimates each metric's mean in a condition, from its sample there.
    fn estimate(&mut self, condition: usize, samples: &[Sample]) -> Result<(), Error> {
        let mut estimates = Vec::new();
        for (sample, &range) in samples.iter().zip(&self.ranges) {
            estimates.push(sample.estimate_in(range, &mut self.student));
        }
        for (name, Estimate { n, mean, sd, ci_low, ci_high }) in self.columns.names().zip(&estimates) {
            let numbers = [mean, sd, ci_low, ci_high].map(|value| csv_files::number(*value));
            self.summary_file.row(condition, [Value::from(name), json!(n)].into_iter().chain(numbers))?;
        }
        for metric in &mut self.shown {
            let estimate = metric.column.map(|column| estimates[column]).unwrap_or_default();
            metric.estimates.set(condition, estimate);
        }
        Ok(())
    }

    /// Tests each shown metric's paired differences from the baseline.
    fn compare(&mut self, condition: usize, baseline: usize) {
        let plan = &self.findings.study.plan;
        let is_chosen = |factor| plan.baseline.iter().any(|&(chosen, _)| chosen == factor);
        for metric in &mut self.shown {
            let differences = std::mem::take(&mut metric.paired_differences);
            let (difference, test) = differences.compare_in(metric.range, &mut self.student);
            metric.difference_estimates.set(condition, difference);
            if metric.is_outcome {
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
    }

    fn finish(self, store: &Store, folder: &Folder) -> Result<Findings<'a>, Error> {
        let mut findings = self.findings;
        let plan = &findings.study.plan;
        findings.run_counts.waiting = plan.run_count() - findings.run_counts.ok - findings.run_counts.failed;
        for file in [self.results_file, self.summary_file, self.failures_file] {
            file.finish()?;
        }
        if findings.failures.is_empty() {
            folder.remove("failures.csv");
        }
        findings.trends = trends::fit(plan, store, &self.columns, &findings.outcomes)?;
        for mut metric in self.shown {
            apply_holm_correction(&mut metric.comparisons);
            findings.comparisons.extend(metric.comparisons);
            findings.ranges.insert(metric.name.clone(), metric.range);
            findings.differences.insert(metric.name.clone(), metric.difference_estimates);
            findings.estimates.insert(metric.name, metric.estimates);
        }
        Ok(findings)
    }
}

fn apply_holm_correction(comparisons: &mut [Comparison]) {
    let p_values: Vec<_> = comparisons.iter().map(|comparison| comparison.test.p).collect();
    for (comparison, corrected) in comparisons.iter_mut().zip(holm(&p_values)) {
        comparison.p_holm = corrected;
    }
}
