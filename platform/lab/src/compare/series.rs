//! An indicator's values over time, and the roots that straighten them.

use std::collections::BTreeMap;

use greenroom_charts::stats::{Fit, Regression, Sample, Student};
use greenroom_config::spreadsheet::Label;

const HIGHEST_ROOT: u32 = 10;
/// A higher root must be straighter than a lower one by more than rounding.
const LEAST_GAIN: f64 = 1e-12;

/// A time and a value.
pub(super) type Point = (f64, f64);
/// Points in order of time.
pub(super) type Series = Vec<Point>;

#[derive(PartialEq)]
pub(super) struct MatchId {
    pub(super) file: usize,
    pub(super) name: Label,
}

pub struct Indicator {
    pub(super) name: String,
    /// Each agent's matches, in order of file and name.
    pub(super) agents: BTreeMap<Label, Vec<(MatchId, Series)>>,
}

/// One agent's values in one period.
pub(super) struct AgentSeries<'a> {
    pub(super) agent: &'a str,
    /// The matches that have two or more times in the period, which is what a line takes.
    pub(super) matches: Vec<(&'a MatchId, &'a [Point])>,
    /// The mean at each time, over the matches that have that time.
    pub(super) means: Series,
    /// The line through each root of the means, from the first root on.
    fits: Vec<Fit>,
}

impl<'a> AgentSeries<'a> {
    /// The period starts after one time, and runs up to and including the other.
    pub(super) fn new(
        agent: &'a str,
        all_matches: &'a [(MatchId, Series)],
        [after, until]: [f64; 2],
        student: &mut Student,
    ) -> Self {
        let mut matches = Vec::new();
        for (id, series) in all_matches {
            let start = series.partition_point(|(time, _)| *time <= after);
            let end = series.partition_point(|(time, _)| *time <= until);
            matches.push((id, &series[start..end]));
        }
        let means = means_of(&matches);
        matches.retain(|(_, points)| points.len() > 1);
        let fits = (1..=HIGHEST_ROOT).map(|root| fit(&means, root, 0.0, student)).collect();
        Self { agent, matches, means, fits }
    }

    pub(super) fn fit(&self, root: u32) -> Fit {
        self.fits[root as usize - 1]
    }
}

fn means_of(matches: &[(&MatchId, &[Point])]) -> Series {
    let mut points = Series::with_capacity(matches.iter().map(|(_, points)| points.len()).sum());
    for (_, own) in matches {
        points.extend_from_slice(own);
    }
    points.sort_unstable_by(|one, other| one.0.total_cmp(&other.0).then(one.1.total_cmp(&other.1)));
    // The means overwrite the points, since a second copy of a long series takes much memory.
    let mut count = 0;
    let mut sample = Sample::default();
    for index in 0..points.len() {
        let (time, value) = points[index];
        sample.add(value);
        let is_last_at_its_time = points.get(index + 1).is_none_or(|(next, _)| *next != time);
        if is_last_at_its_time && let Some(mean) = std::mem::take(&mut sample).mean() {
            points[count] = (time, mean);
            count += 1;
        }
    }
    points.truncate(count);
    points
}

/// A negative value keeps its sign.
pub(super) fn rooted(value: f64, root: u32) -> f64 {
    libm::pow(value.abs(), 1.0 / f64::from(root)).copysign(value)
}

/// The least-squares line through a root of the values. Its intercept is its height at the time `origin`.
pub(super) fn fit(points: &[Point], root: u32, origin: f64, student: &mut Student) -> Fit {
    let mut regression = Regression::default();
    for &(time, value) in points {
        regression.add(time - origin, rooted(value, root));
    }
    regression.fit(student)
}

/// The root with the highest sum of R² for these agents. They need one root, or their lines could not be
/// compared.
pub(super) fn straightest_root(agents: &[&AgentSeries]) -> u32 {
    let straightness = |root| agents.iter().filter_map(|agent| agent.fit(root).r_squared).sum::<f64>();
    let mut best = 1;
    for root in 2..=HIGHEST_ROOT {
        if straightness(root) > straightness(best) + LEAST_GAIN {
            best = root;
        }
    }
    best
}

/// Names a root of an indicator, as in "square root of gold".
pub(super) fn root_in_words(root: u32, indicator: &str) -> String {
    match root {
        1 => indicator.to_owned(),
        2 => format!("square root of {indicator}"),
        3 => format!("cube root of {indicator}"),
        root => format!("{root}th root of {indicator}"),
    }
}
