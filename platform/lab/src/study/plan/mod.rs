//! A study's plan: its conditions, its seeds, and what to make of the runs. Nothing here reads a society.

mod figure;
mod formula;
mod grid;
mod levels;
mod reading;
mod request;

use std::ops::RangeInclusive;

pub(crate) use figure::{Dimension, Figure, METRIC};
pub(crate) use formula::{Formula, Operator};
use greenroom_config::tree::{Change, Node};
use greenroom_engine::loading::Recipe;
use greenroom_world::{Problem, Span};
pub(crate) use grid::{Choice, Factor, Grid};
pub use request::StudyRequest;

use super::{Shard, answers};
use crate::tables::TableName;

const MAX_CONDITIONS: usize = 100_000;
/// The keys of a study file that hold a plain value, rather than a table.
const PLAIN_KEYS: [&str; 12] = [
    "question",
    "society",
    "seeds",
    "first_seed",
    "outcomes",
    "shares",
    "files",
    "ignore_files",
    "tick_timeout",
    "token_budget",
    "keep",
    "keep_role_failures",
];
/// The columns of `results.csv` that are neither keys nor metrics.
pub(crate) const RUN_COLUMNS: [&str; 3] = ["seed", "status", "digest"];

/// One run of a study: the index of its condition, and its seed.
pub(crate) type Job = (usize, u64);

/// A study file, read and checked in itself.
pub struct Plan {
    pub(crate) request: StudyRequest,
    pub(super) tree: Node,
    /// The report's heading.
    pub question: Option<String>,
    /// The society's name or path. For a society that the study gives as a table, it is the one that this extends.
    pub(crate) society: String,
    /// The keys of a society that the study gives as a table.
    pub(super) society_keys: Vec<Change>,
    /// The tables to keep of each run, in order of name.
    pub keep: Vec<TableName>,
    /// The seeds that every condition plays.
    pub seeds: RangeInclusive<u64>,
    /// The conditions.
    pub grid: Grid,
    /// Empty where nothing is compared.
    pub(crate) baseline: Choice,
    /// In the order written, so that one may use those before it.
    pub(super) derived: Vec<(String, Formula)>,
    /// The metrics that the study is about, or none if it does not say.
    pub(super) outcomes: Vec<String>,
    pub(super) figures: Vec<Figure>,
    /// The metrics of the user's own that are shares.
    pub(super) shares: Vec<String>,
    /// More files that the runs depend on.
    pub(super) files: Vec<String>,
    /// Patterns for the data files of process roles that the runs do not depend on.
    pub(super) ignored_files: Vec<String>,
    pub(super) tick_timeout: Span,
    /// How many tokens the language models of all its runs may spend.
    pub(super) token_budget: u64,
    /// Whether a run in which a role was restarted or retired counts like any other.
    pub(super) keeps_role_failures: bool,
}

impl Plan {
    /// How to prepare the society of one run.
    pub(super) fn recipe(&self, condition: usize, seed: u64) -> Recipe {
        let mut recipe = Recipe::new(&self.society).seed(seed).trust(self.request.trust);
        if let Some(source) = &self.request.answers {
            recipe = recipe.answers(answers::folder_of(source, (condition, seed)));
        }
        recipe.within_study(&self.tree.source, self.changes(condition))
    }

    pub(super) fn keeps_answers(&self) -> bool {
        self.keep.iter().any(TableName::is_answers)
    }

    /// Whether so many tokens are all that this shard may spend. Recorded answers cost nothing.
    pub fn is_budget_spent(&self, tokens: u64) -> bool {
        let share = self.token_budget / u64::from(self.request.shard.of);
        self.request.answers.is_none() && tokens > 0 && tokens >= share
    }

    /// All that a condition sets over the society that the study names, each later change over the earlier.
    pub(super) fn changes(&self, condition: usize) -> Vec<Change> {
        [self.society_keys.clone(), self.grid.changes(condition)].concat()
    }

    /// Warnings about metrics that the study names and a run lacks, where the run has one much like it.
    pub(super) fn misspelling_warnings(&self, measured: &[String]) -> Vec<String> {
        let mut named: Vec<&str> = self.outcomes.iter().map(String::as_str).collect();
        named.extend(self.figures.iter().flat_map(Figure::metric_names).map(String::as_str));
        named.extend(self.derived.iter().flat_map(|(_, formula)| formula.metrics()));
        let mut warnings = Vec::new();
        for name in named {
            let is_known = measured.iter().any(|known| known == name) || self.is_derived(name);
            if !is_known && let Some(nearest) = Problem::nearest(name, measured) {
                warnings.push(format!("The first run has no metric `{name}`. Did you mean `{nearest}`?"));
            }
        }
        warnings
    }

    pub(super) fn is_derived(&self, metric: &str) -> bool {
        self.derived.iter().any(|(name, _)| name == metric)
    }

    /// How many seeds each condition plays.
    pub fn seed_count(&self) -> u64 {
        self.seeds.end() - self.seeds.start() + 1
    }

    /// Whether a run is this shard's. Runs are dealt round-robin, and each seed rotates the order of the conditions by
    /// one, so that every shard gets its part of the slow ones. Adding seeds moves no run to another shard.
    fn is_in_shard(&self, condition: usize, seed: u64) -> bool {
        let conditions = self.grid.conditions as u64;
        let Shard { number, of } = self.request.shard;
        let run_index = seed * conditions + (condition as u64 + seed) % conditions;
        run_index % u64::from(of) == u64::from(number - 1)
    }

    /// How many runs are this shard's. Runs are numbered without gaps, and it has every Nth number.
    pub fn run_count(&self) -> u64 {
        let Shard { number, of } = self.request.shard;
        let own_before_seed = |seed: u64| {
            let runs = seed * self.grid.conditions as u64;
            runs.saturating_sub(u64::from(number - 1)).div_ceil(u64::from(of))
        };
        own_before_seed(self.seeds.end() + 1) - own_before_seed(*self.seeds.start())
    }

    pub(super) fn has_run(&self, (condition, seed): Job) -> bool {
        condition < self.grid.conditions && self.seeds.contains(&seed) && self.is_in_shard(condition, seed)
    }

    /// This shard's runs in the order of `results.csv`.
    pub fn runs_by_condition(&self) -> impl Iterator<Item = Job> {
        let with_seeds = |condition| self.seeds.clone().map(move |seed| (condition, seed));
        (0..self.grid.conditions).flat_map(with_seeds).filter(|&run| self.has_run(run))
    }

    /// This shard's runs, seed by seed, so that a study that is stopped early is still balanced.
    pub(crate) fn runs(&self) -> impl Iterator<Item = Job> {
        let with_conditions = |seed| (0..self.grid.conditions).map(move |condition| (condition, seed));
        self.seeds.clone().flat_map(with_conditions).filter(|&job| self.has_run(job))
    }
}
