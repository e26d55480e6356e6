//! Ordinary least-squares regressions of a study's outcomes on its numeric keys.

use std::collections::BTreeMap;

use greenroom_charts::stats::{BySeed, Fit, Regression, Sample, Student};
use greenroom_config::Error;
use serde::Serialize;

use super::columns::Columns;
use super::plan::{Factor, Plan};
use super::store::Store;

/// A metric's regression on one key, with the keys that are crossed with it held still.
#[derive(Serialize)]
pub struct Trend {
    /// The condition that has the held keys' levels, and the first level of this key.
    #[serde(skip)]
    pub condition: usize,
    /// The index of the key's factor.
    #[serde(skip)]
    pub factor: usize,
    pub(crate) key: String,
    pub(crate) metric: String,
    #[serde(flatten)]
    pub(crate) fit: Fit,
    #[serde(flatten)]
    pub(crate) by_seed: BySeed,
}

/// One outcome's running sums along one key.
#[derive(Clone, Default)]
struct Sums {
    /// The regression with a point for each run.
    all_runs: Regression,
    /// The same for the seed that is being read.
    current_seed: Regression,
    /// The slope of each seed's own regression.
    seed_slopes: Sample,
    /// The outcome's values at each level of the key.
    levels: Vec<Sample>,
}

impl Sums {
    fn add(&mut self, level: usize, x: f64, y: f64) {
        self.all_runs.add(x, y);
        self.current_seed.add(x, y);
        self.levels[level].add(y);
    }

    fn finish_seed(&mut self) {
        if let Some(slope) = std::mem::take(&mut self.current_seed).slope() {
            self.seed_slopes.add(slope);
        }
    }

    /// The regression with a point for each level's mean.
    fn level_means(&self, xs: &[f64]) -> Regression {
        let mut regression = Regression::default();
        for (&x, level) in xs.iter().zip(&self.levels) {
            if let Some(mean) = level.mean() {
                regression.add(x, mean);
            }
        }
        regression
    }
}

/// Fits every regression. They are in order of outcome, then of key, then of condition.
pub(super) fn fit(
    plan: &Plan,
    store: &Store,
    columns: &Columns,
    outcomes: &[String],
) -> Result<Vec<Trend>, Error> {
    let outcome_columns = outcomes.iter().map(|outcome| columns.index_of(outcome)).collect();
    let reader = SumsReader { plan, store, columns, outcome_columns };
    let mut student = Student::default();
    let mut trends = Vec::new();
    for (factor_index, factor) in plan.grid.factors.iter().enumerate() {
        if !factor.is_numeric() || factor.levels.len() == 1 {
            continue;
        }
        let xs: Vec<f64> = factor.levels.iter().filter_map(|level| level.number).collect();
        for condition in (0..plan.grid.conditions).filter(|&condition| factor.level_index(condition) == 0) {
            for (sums, metric) in reader.read(factor, &xs, condition)?.iter().zip(outcomes) {
                // The runs of a sample's point share the other sampled keys too, so only their mean is one observation.
                let regression = if factor.is_sampled { &sums.level_means(&xs) } else { &sums.all_runs };
                let fit = regression.fit(&mut student);
                let by_seed = fit.by_seed(&sums.seed_slopes, factor.is_sampled, &mut student);
                if fit.n > 0 {
                    let key = factor.key.clone();
                    trends.push(Trend {
                        condition,
                        factor: factor_index,
                        key,
                        metric: metric.clone(),
                        fit,
                        by_seed,
                    });
                }
            }
        }
    }
    trends.sort_by_key(|trend| outcomes.iter().position(|outcome| *outcome == trend.metric));
    Ok(trends)
}

struct SumsReader<'a> {
    plan: &'a Plan,
    store: &'a Store,
    columns: &'a Columns<'a>,
    /// The column of each outcome, if any run has it.
    outcome_columns: Vec<Option<usize>>,
}

impl SumsReader<'_> {
    /// Each outcome's sums over the conditions that differ from `condition` only in `factor`, whose levels are at
    /// `xs`. There are none if those conditions have no runs.
    fn read(&self, factor: &Factor, xs: &[f64], condition: usize) -> Result<Vec<Sums>, Error> {
        let mut levels_by_seed: BTreeMap<u64, Vec<usize>> = BTreeMap::new();
        for level in 0..xs.len() {
            for seed in self.store.seeds(factor.with_level(condition, level))? {
                if self.plan.seeds.contains(&seed) {
                    levels_by_seed.entry(seed).or_default().push(level);
                }
            }
        }
        if levels_by_seed.is_empty() {
            return Ok(Vec::new());
        }
        let empty = Sums { levels: vec![Sample::default(); xs.len()], ..Sums::default() };
        let mut sums_by_outcome = vec![empty; self.outcome_columns.len()];
        for (seed, levels) in levels_by_seed {
            for level in levels {
                let Some(run) = self.store.get((factor.with_level(condition, level), seed))? else {
                    continue;
                };
                let row = self.columns.row(&run);
                for (sums, column) in sums_by_outcome.iter_mut().zip(&self.outcome_columns) {
                    if let Some(y) = column.and_then(|column| row[column]) {
                        sums.add(level, xs[level], y);
                    }
                }
            }
            for sums in &mut sums_by_outcome {
                sums.finish_seed();
            }
        }
        Ok(sums_by_outcome)
    }
}
