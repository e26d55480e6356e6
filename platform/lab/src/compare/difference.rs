//! Testing whether two agents' lines differ. A pair's root and times come from its own data alone, so that no
//! third agent changes what is found about it.

use greenroom_charts::stats::{Sample, Student, holm};
use serde::Serialize;

use super::series;
use super::series::{AgentSeries, MatchId};

const SIGNIFICANT: f64 = 0.05;
/// Lines that differ by less than this share of the values that they were fitted to differ only by rounding.
const ROUNDING: f64 = 1e-11;

#[derive(Serialize)]
pub(crate) struct Difference {
    pub(super) agents: [String; 2],
    /// The first and last time that all matches of both agents cover, if there are two such times.
    pub(super) tested: Option<[f64; 2]>,
    pub(super) root: u32,
    /// How many matches of each agent have a line over those times.
    pub(super) matches: [usize; 2],
    pub(super) paired: bool,
    pub(super) level: Gap,
    pub(super) slope: Gap,
    pub(super) stronger: Option<String>,
}

/// The first agent's mean less the second's.
#[derive(Clone, Copy, Serialize)]
pub(super) struct Gap {
    difference: Option<f64>,
    /// `None` if there are too few matches, or no scatter between them.
    pub(super) p: Option<f64>,
}

/// One line for each of an agent's matches.
#[derive(Default)]
struct MatchLines<'a> {
    ids: Vec<&'a MatchId>,
    /// Their heights in the middle of the tested times.
    levels: Vec<f64>,
    slopes: Vec<f64>,
    /// The largest of the values that they were fitted to.
    size: f64,
}

impl<'a> MatchLines<'a> {
    fn new(agent: &AgentSeries<'a>, tested: Option<[f64; 2]>, root: u32, student: &mut Student) -> Self {
        let mut lines = Self::default();
        let Some([from, to]) = tested else { return lines };
        for &(id, points) in &agent.matches {
            let start = points.partition_point(|(time, _)| *time < from);
            let end = points.partition_point(|(time, _)| *time <= to);
            let shared = &points[start..end];
            let fit = series::fit(shared, root, f64::midpoint(from, to), student);
            if let Some((level, slope)) = fit.intercept.zip(fit.slope) {
                let largest = shared.iter().map(|(_, value)| value.abs()).fold(0.0, f64::max);
                lines.ids.push(id);
                lines.levels.push(level);
                lines.slopes.push(slope);
                lines.size = lines.size.max(series::rooted(largest, root));
            }
        }
        lines
    }
}

impl Difference {
    /// Matches are independent and the times of one match are not, so each match is one observation.
    pub(super) fn between(one: &AgentSeries, other: &AgentSeries, student: &mut Student) -> Self {
        let root = series::straightest_root(&[one, other]);
        let tested = shared_times(one, other);
        let first = MatchLines::new(one, tested, root, student);
        let second = MatchLines::new(other, tested, root, student);
        let paired = !first.ids.is_empty() && first.ids == second.ids;
        let level_rounding = ROUNDING * first.size.max(second.size);
        let slope_rounding = tested.map_or(0.0, |[from, to]| level_rounding / (to - from));
        Self {
            agents: [one.agent.to_owned(), other.agent.to_owned()],
            tested,
            root,
            matches: [first.ids.len(), second.ids.len()],
            paired,
            level: Gap::between(&first.levels, &second.levels, paired, level_rounding),
            slope: Gap::between(&first.slopes, &second.slopes, paired, slope_rounding),
            stronger: None,
        }
    }

    /// The agent with the higher line, or if neither is higher, the steeper, by these p-values of level and
    /// slope.
    fn winner(&self, p_values: &[Option<f64>]) -> Option<String> {
        let mut gaps = [self.level, self.slope].into_iter().zip(p_values);
        let (gap, _) = gaps.find(|(_, p)| p.is_some_and(|p| p < SIGNIFICANT))?;
        let difference = gap.difference?;
        // A line that is lower by the same amount in every match has no test of its level, but is not the
        // stronger.
        if self.level.p.is_none() && self.level.difference? * difference < 0.0 {
            return None;
        }
        Some(self.agents[usize::from(difference < 0.0)].clone())
    }
}

/// Applies Holm's correction to all tests of one indicator and period, and gives each pair its verdict.
pub(super) fn judge(differences: &mut [Difference]) {
    let family: Vec<Option<f64>> = differences.iter().flat_map(|pair| [pair.level.p, pair.slope.p]).collect();
    for (pair, corrected) in differences.iter_mut().zip(holm(&family).chunks(2)) {
        // Correcting for other pairs may leave a verdict unproven. It must not hand it from the higher line
        // to a lower but steeper one.
        let winner_alone = pair.winner(&holm(&[pair.level.p, pair.slope.p]));
        if pair.winner(corrected) == winner_alone {
            pair.stronger = winner_alone;
        }
        pair.level.p = corrected[0];
        pair.slope.p = corrected[1];
    }
}

/// A line through a short match says nothing of later times, so all matches are cut to the times that they
/// share.
fn shared_times(one: &AgentSeries, other: &AgentSeries) -> Option<[f64; 2]> {
    if one.matches.is_empty() || other.matches.is_empty() {
        return None;
    }
    let mut from = f64::NEG_INFINITY;
    let mut to = f64::INFINITY;
    for (_, points) in one.matches.iter().chain(&other.matches) {
        from = from.max(points.first()?.0);
        to = to.min(points.last()?.0);
    }
    (from < to).then_some([from, to])
}

impl Gap {
    /// A paired t-test or Welch's. Either divides by the scatter, so there is no test if that is only
    /// `rounding`.
    fn between(first: &[f64], second: &[f64], paired: bool, rounding: f64) -> Self {
        let one = sample_of(first);
        let other = sample_of(second);
        let difference = one.mean().zip(other.mean()).map(|(one, other)| one - other);
        let difference = difference.map(|gap| if gap.abs() > rounding { gap } else { 0.0 });
        let mut p = None;
        if paired {
            let differences: Vec<f64> = first.iter().zip(second).map(|(one, other)| one - other).collect();
            if range_of(&differences) > rounding {
                p = sample_of(&differences).test().p;
            }
        } else if range_of(first).max(range_of(second)) > rounding {
            p = one.welch(&other);
        }
        Self { difference, p }
    }
}

fn sample_of(values: &[f64]) -> Sample {
    let mut sample = Sample::default();
    for &value in values {
        sample.add(value);
    }
    sample
}

fn range_of(values: &[f64]) -> f64 {
    let highest = values.iter().copied().reduce(f64::max).unwrap_or(0.0);
    let lowest = values.iter().copied().reduce(f64::min).unwrap_or(0.0);
    highest - lowest
}
