//! A study's findings: the estimates, comparisons and regressions of the metrics that it shows.

use std::collections::BTreeMap;

use greenroom_charts::stats::{Estimate, Range, Test};
use serde::Serialize;

use super::Study;
use super::run_result::RunResult;
use super::trends::Trend;

/// A comparison is significant if its p-value, after Holm's correction, is below this.
const SIGNIFICANCE_LEVEL: f64 = 0.05;

/// What the stored runs of a study add up to.
pub struct Findings<'a> {
    /// The study that the runs are of.
    pub study: &'a Study,
    pub(crate) program: String,
    /// The metrics that are tabulated, tested and regressed.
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
    /// The regressions of the outcomes on the numeric keys.
    pub trends: Vec<Trend>,
    /// How many runs went well, failed or are waiting.
    pub run_counts: RunCounts,
    /// The tokens that the language models of the stored runs have spent.
    pub spent_tokens: u64,
    /// The first few failed runs.
    pub failures: Vec<RunResult>,
    /// What a user should know of the tables that the study keeps.
    pub(crate) table_notes: Vec<String>,
    /// The names of all metrics.
    pub(crate) metrics: Vec<String>,
}

/// One metric's estimate in each condition that has been played.
#[derive(Default)]
pub struct Estimates(BTreeMap<usize, Estimate>);

impl Estimates {
    pub(super) fn set(&mut self, condition: usize, estimate: Estimate) {
        self.0.insert(condition, estimate);
    }

    /// The estimate in one condition. It is empty if the condition has not been played.
    pub fn of(&self, condition: usize) -> Estimate {
        self.0.get(&condition).copied().unwrap_or_default()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Estimate> {
        self.0.values()
    }
}

/// How many runs there are of each kind.
#[derive(Default, Serialize)]
pub struct RunCounts {
    /// The runs that went well.
    pub ok: u64,
    /// The runs that failed.
    pub failed: u64,
    pub(crate) waiting: u64,
    /// Those among the `ok` in which a role failed, and which the study asks to keep.
    pub(crate) kept_role_failures: u64,
    /// Those that went well, but might go otherwise another time.
    pub(crate) irreproducible: u64,
    /// Those in the folder whose seeds the study does not ask for now.
    pub(crate) other_seeds: u64,
    /// How many builds of the program have played the runs.
    pub(crate) builds: u64,
}

/// One condition against its baseline, over the seeds for which both have a value.
#[derive(Serialize)]
pub struct Comparison {
    /// The index of the condition.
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
        self.p_holm.is_some_and(|p| p < SIGNIFICANCE_LEVEL)
    }
}

impl Findings<'_> {
    /// Whether every run has been played, and none has failed.
    pub fn is_whole(&self) -> bool {
        self.run_counts.failed + self.run_counts.waiting == 0
    }

    /// The shell command that plays one run alone.
    pub fn command(&self, condition: usize, seed: u64) -> String {
        self.study.command(&self.program, condition, seed)
    }

    /// The comparisons of one outcome, in order of condition.
    pub(crate) fn comparisons_of(&self, metric: &str) -> &[Comparison] {
        let Some(index) = self.outcomes.iter().position(|outcome| outcome == metric) else { return &[] };
        let per_outcome = self.comparisons.len() / self.outcomes.len();
        &self.comparisons[index * per_outcome..][..per_outcome]
    }
}
