//! Regressions of a study's outcomes on its numeric keys.

use greenroom_charts::stats::{BySeed, Fit, Regression, Sample, Student};
use greenroom_config::Error;
use serde::Serialize;

use super::columns::Columns;
use super::plan::Plan;
use super::store::Store;

/// A metric's regression on one key, with the keys that are crossed with it held still.
#[derive(Serialize)]
pub struct Trend {
    /// The condition that has those keys' levels, and this one's first.
    #[serde(skip)]
    pub condition: usize,
    #[serde(skip)]
    pub factor: usize,
    pub(crate) key: String,
    pub(crate) metric: String,
    #[serde(flatten)]
    pub(crate) fit: Fit,
    #[serde(flatten)]
    pub(crate) by_seed: BySeed,
}

/// One outcome's sums along one key.
#[derive(Clone, Default)]
struct Sums {
    runs: Regression,
    this_seed: Regression,
    slopes: Sample,
    levels: Vec<Sample>,
}

/// By outcome, then by key, then by condition.
pub(super) fn fit(
    plan: &Plan,
    store: &Store,
    columns: &Columns,
    outcomes: &[String],
) -> Result<Vec<Trend>, Error> {
    let (grid, mut student, mut trends) = (&plan.grid, Student::default(), Vec::new());
    let places: Vec<Option<usize>> = outcomes.iter().map(|outcome| columns.place(outcome)).collect();
    for (number, factor) in
        grid.factors.iter().enumerate().filter(|(_, factor)| factor.is_numeric() && factor.levels.len() > 1)
    {
        let xs: Vec<f64> = factor.levels.iter().filter_map(|level| level.number).collect();
        for condition in (0..grid.conditions).filter(|&condition| factor.place(condition) == 0) {
            let mut runs = Vec::new();
            for level in 0..xs.len() {
                let seeds = store.seeds(factor.moved(condition, level))?;
                runs.extend(
                    seeds.into_iter().filter(|seed| plan.seeds.contains(seed)).map(|seed| (seed, level)),
                );
            }
            if runs.is_empty() {
                continue;
            }
            runs.sort_unstable();
            let mut all =
                vec![Sums { levels: vec![Sample::default(); xs.len()], ..Sums::default() }; outcomes.len()];
            for runs_of_seed in runs.chunk_by(|one, other| one.0 == other.0) {
                for &(seed, level) in runs_of_seed {
                    let x = xs[level];
                    let Some(run) = store.get((factor.moved(condition, level), seed))? else { continue };
                    let row = columns.row(&run);
                    for (sums, y) in
                        all.iter_mut().zip(&places).filter_map(|(sums, place)| Some((sums, row[(*place)?]?)))
                    {
                        sums.runs.add(x, y);
                        sums.this_seed.add(x, y);
                        sums.levels[level].add(y);
                    }
                }
                for sums in &mut all {
                    std::mem::take(&mut sums.this_seed)
                        .slope()
                        .into_iter()
                        .for_each(|slope| sums.slopes.add(slope));
                }
            }
            for (sums, metric) in all.iter().zip(outcomes) {
                // The runs of a sample's point share the other sampled keys too, so only their mean is one observation.
                let mut means = Regression::default();
                xs.iter()
                    .zip(&sums.levels)
                    .filter_map(|(&x, level)| Some((x, level.mean()?)))
                    .for_each(|(x, y)| means.add(x, y));
                let fit = if factor.is_sampled { &means } else { &sums.runs }.fit(&mut student);
                let by_seed = fit.by_seed(&sums.slopes, factor.is_sampled, &mut student);
                let (key, metric) = (factor.key.clone(), metric.clone());
                trends.extend((fit.n > 0).then_some(Trend {
                    condition,
                    factor: number,
                    key,
                    metric,
                    fit,
                    by_seed,
                }));
            }
        }
    }
    trends.sort_by_key(|trend| outcomes.iter().position(|outcome| *outcome == trend.metric));
    Ok(trends)
}
