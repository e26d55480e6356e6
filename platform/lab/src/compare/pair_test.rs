//! Testing whether two agents' lines differ in level or in slope, by a paired t-test or Welch's.
//!
//! Matches are independent and the times of one match are not, so the line through each match is one
//! observation. The root and the times come from the pair's own matches, so no third agent changes the test.

use greenroom_charts::stats::{Sample, Student, holm};
use serde::Serialize;

use super::selection::Selection;
use super::series::{self, MatchId, MatchSeries, TimeRange};

const SIGNIFICANCE_LEVEL: f64 = 0.05;
/// Lines that differ by less than this share of the values that they were fitted to differ only by rounding.
const RELATIVE_ROUNDING: f64 = 1e-11;

/// The tests of level and slope for one pair of agents.
#[derive(Serialize)]
pub(super) struct PairTest {
    /// The times that all the chosen matches cover, if there are any.
    pub(super) tested: Option<TimeRange>,
    pub(super) root: u32,
    /// How many matches of each agent have a line over those times.
    pub(super) matches: [usize; 2],
    paired: bool,
    pub(super) level: Gap,
    pub(super) slope: Gap,
}

/// The test of one measure of the lines.
#[derive(Clone, Copy, Serialize)]
pub(super) struct Gap {
    /// The first agent's mean less the second's.
    difference: Option<f64>,
    /// `None` if there are too few matches, or no scatter between them.
    pub(super) p: Option<f64>,
}

#[derive(Clone, Copy)]
enum Measure {
    Level,
    Slope,
}

/// The agent that a test finds the stronger.
#[derive(Clone, Copy)]
pub(super) struct Winner {
    /// 0 for the first of the pair, and 1 for the second.
    pub(super) agent_index: usize,
    decided_by: Measure,
}

impl PairTest {
    pub(super) fn of(selection: &Selection, student: &mut Student) -> Self {
        let [first_agent, second_agent] = selection.agents;
        let [first_matches, second_matches] = &selection.matches;
        let first_fits = first_agent.fits_of(first_matches, student);
        let second_fits = second_agent.fits_of(second_matches, student);
        let root = series::straightest_root(&[&first_fits, &second_fits]);
        let tested = selection.shared_times();
        let first = MatchLines::fit(first_matches, tested, root, student);
        let second = MatchLines::fit(second_matches, tested, root, student);
        let paired = !first.ids.is_empty() && first.ids == second.ids;
        let level_rounding = RELATIVE_ROUNDING * first.largest_value.max(second.largest_value);
        let slope_rounding = tested.map_or(0.0, |[from, to]| level_rounding / (to - from));
        Self {
            tested,
            root,
            matches: [first.ids.len(), second.ids.len()],
            paired,
            level: Gap::between(&first.levels, &second.levels, paired, level_rounding),
            slope: Gap::between(&first.slopes, &second.slopes, paired, slope_rounding),
        }
    }

    /// The p-values of level and slope.
    pub(super) fn p_values(&self) -> [Option<f64>; 2] {
        [self.level.p, self.slope.p]
    }

    /// The agent with the higher line, or if neither is higher, the steeper, by these corrected p-values.
    pub(super) fn winner(&self, [level_p, slope_p]: [Option<f64>; 2]) -> Option<Winner> {
        let is_significant = |p: Option<f64>| p.is_some_and(|p| p < SIGNIFICANCE_LEVEL);
        let decided_by = if is_significant(level_p) {
            Measure::Level
        } else if is_significant(slope_p) {
            Measure::Slope
        } else {
            return None;
        };
        let difference = self.gap(decided_by).difference?;
        // A line that is lower by the same amount in every match has no test of its level, but is not the
        // stronger.
        if self.level.p.is_none() && self.level.difference? * difference < 0.0 {
            return None;
        }
        Some(Winner { agent_index: usize::from(difference < 0.0), decided_by })
    }

    /// The winner when Holm's correction covers only this pair's two tests.
    pub(super) fn winner_alone(&self) -> Option<Winner> {
        let corrected = holm(&self.p_values());
        self.winner([corrected[0], corrected[1]])
    }

    /// Whether this test points the other way than another test of the same pair, which found `winner`.
    pub(super) fn contradicts(&self, winner: Winner) -> bool {
        if let Some(own) = self.winner_alone() {
            return own.agent_index != winner.agent_index;
        }
        let difference = self.gap(winner.decided_by).difference.unwrap_or(0.0);
        let winners_lead = if winner.agent_index == 0 { difference } else { -difference };
        winners_lead < 0.0
    }

    fn gap(&self, measure: Measure) -> Gap {
        match measure {
            Measure::Level => self.level,
            Measure::Slope => self.slope,
        }
    }
}

/// The least-squares line through each of an agent's matches.
#[derive(Default)]
struct MatchLines<'a> {
    ids: Vec<&'a MatchId>,
    /// The lines' heights in the middle of the tested times.
    levels: Vec<f64>,
    slopes: Vec<f64>,
    /// The largest magnitude that a line was fitted to, after taking the root.
    largest_value: f64,
}

impl<'a> MatchLines<'a> {
    fn fit(matches: &[MatchSeries<'a>], tested: Option<TimeRange>, root: u32, student: &mut Student) -> Self {
        let mut lines = Self::default();
        let Some([from, to]) = tested else { return lines };
        for &MatchSeries { id, points } in matches {
            let start = points.partition_point(|(time, _)| *time < from);
            let end = points.partition_point(|(time, _)| *time <= to);
            let tested_points = &points[start..end];
            let fit = series::fit(tested_points, root, f64::midpoint(from, to), student);
            let Some((level, slope)) = fit.intercept.zip(fit.slope) else { continue };
            let largest = tested_points.iter().map(|(_, value)| value.abs()).fold(0.0, f64::max);
            lines.ids.push(id);
            lines.levels.push(level);
            lines.slopes.push(slope);
            lines.largest_value = lines.largest_value.max(series::signed_root(largest, root));
        }
        lines
    }
}

impl Gap {
    /// A paired t-test or Welch's. Either divides by the scatter, so there is no test if the scatter is within
    /// `rounding`.
    fn between(first: &[f64], second: &[f64], paired: bool, rounding: f64) -> Self {
        let first_sample = sample_of(first);
        let second_sample = sample_of(second);
        let difference = match (first_sample.mean(), second_sample.mean()) {
            (Some(one), Some(other)) if (one - other).abs() > rounding => Some(one - other),
            (Some(_), Some(_)) => Some(0.0),
            _ => None,
        };
        let mut p = None;
        if paired {
            let differences: Vec<f64> = first.iter().zip(second).map(|(one, other)| one - other).collect();
            if range_of(&differences) > rounding {
                p = sample_of(&differences).test().p;
            }
        } else if range_of(first).max(range_of(second)) > rounding {
            p = first_sample.welch(&second_sample);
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
