//! An indicator's time series, and the root transformation that makes them close to linear.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::rc::Rc;

use greenroom_charts::stats::{Fit, Regression, Sample, Student};
use greenroom_config::spreadsheet::Label;

const HIGHEST_ROOT: u32 = 10;
/// A higher root is chosen only if it raises R² by more than this, which rounding cannot.
const MIN_R_SQUARED_GAIN: f64 = 1e-12;

/// A time and a value.
pub(super) type Point = (f64, f64);
/// Points in order of time.
pub(super) type Series = Vec<Point>;
/// A first and a last time.
pub(super) type TimeRange = [f64; 2];

/// Identifies a match. Matches of one name in two files are two matches.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct MatchId {
    pub(super) file_index: usize,
    /// Empty if the file has no column for the match.
    pub(super) name: Label,
    /// The file's name, where that is needed to tell a user which match is meant.
    pub(super) file_name: Option<Rc<str>>,
}

impl Display for MatchId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match &self.file_name {
            None => write!(formatter, "`{}`", self.name),
            Some(file) if self.name.is_empty() => write!(formatter, "in {file}"),
            Some(file) => write!(formatter, "`{}` in {file}", self.name),
        }
    }
}

/// All the values of one indicator.
pub(super) struct Indicator {
    pub(super) name: String,
    /// Each agent's matches, in order of id.
    pub(super) agents: BTreeMap<Label, Vec<(MatchId, Series)>>,
}

/// One agent's values in one match and period. There is at least one point.
#[derive(Clone, Copy)]
pub(super) struct MatchSeries<'a> {
    pub(super) id: &'a MatchId,
    pub(super) points: &'a [Point],
}

impl MatchSeries<'_> {
    pub(super) fn first_time(&self) -> f64 {
        self.points[0].0
    }

    pub(super) fn last_time(&self) -> f64 {
        self.points[self.points.len() - 1].0
    }

    /// Whether there are enough points to fit a line.
    pub(super) fn has_line(&self) -> bool {
        self.points.len() > 1
    }
}

/// One agent's values in one period.
pub(super) struct AgentSeries<'a> {
    pub(super) agent: &'a str,
    /// The matches that have a value in the period, in order of id.
    pub(super) matches: Vec<MatchSeries<'a>>,
    /// The mean at each time, over the matches that have that time.
    pub(super) means: Series,
    pub(super) fits: RootFits,
}

impl<'a> AgentSeries<'a> {
    /// The period starts after the time `after`, and runs up to and including `until`.
    pub(super) fn new(
        agent: &'a str,
        all_matches: &'a [(MatchId, Series)],
        [after, until]: TimeRange,
        student: &mut Student,
    ) -> Self {
        let mut matches = Vec::new();
        for (id, series) in all_matches {
            let start = series.partition_point(|(time, _)| *time <= after);
            let end = series.partition_point(|(time, _)| *time <= until);
            if start < end {
                matches.push(MatchSeries { id, points: &series[start..end] });
            }
        }
        let means = means_of(&matches);
        let fits = RootFits::of(&means, student);
        Self { agent, matches, means, fits }
    }

    /// The fits that the agent would have with only these of its matches.
    pub(super) fn fits_of(&self, subset: &[MatchSeries], student: &mut Student) -> RootFits {
        if subset.len() == self.matches.len() {
            return self.fits.clone();
        }
        RootFits::of(&means_of(subset), student)
    }
}

/// The least-squares line through each root of a series, from the first root on.
#[derive(Clone)]
pub(super) struct RootFits(Vec<Fit>);

impl RootFits {
    fn of(series: &[Point], student: &mut Student) -> Self {
        Self((1..=HIGHEST_ROOT).map(|root| fit(series, root, 0.0, student)).collect())
    }

    pub(super) fn for_root(&self, root: u32) -> Fit {
        self.0[root as usize - 1]
    }
}

fn means_of(matches: &[MatchSeries]) -> Series {
    let mut points = Series::with_capacity(matches.iter().map(|series| series.points.len()).sum());
    for series in matches {
        points.extend_from_slice(series.points);
    }
    points.sort_unstable_by(|one, other| one.0.total_cmp(&other.0).then(one.1.total_cmp(&other.1)));
    // The means overwrite the points, since a second copy of a long series takes much memory.
    let mut mean_count = 0;
    let mut sample = Sample::default();
    for index in 0..points.len() {
        let (time, value) = points[index];
        sample.add(value);
        let is_last_at_its_time = points.get(index + 1).is_none_or(|(next, _)| *next != time);
        if is_last_at_its_time && let Some(mean) = std::mem::take(&mut sample).mean() {
            points[mean_count] = (time, mean);
            mean_count += 1;
        }
    }
    points.truncate(mean_count);
    points
}

/// The `root`-th root of a value. A negative value keeps its sign.
pub(super) fn signed_root(value: f64, root: u32) -> f64 {
    libm::pow(value.abs(), 1.0 / f64::from(root)).copysign(value)
}

/// The least-squares line through a root of the values. Its intercept is its height at the time `origin`.
pub(super) fn fit(points: &[Point], root: u32, origin: f64, student: &mut Student) -> Fit {
    let mut regression = Regression::default();
    for &(time, value) in points {
        regression.add(time - origin, signed_root(value, root));
    }
    regression.fit(student)
}

/// The root with the highest sum of R² over some agents. Their lines can be compared only under one root.
pub(super) fn straightest_root(agents: &[&RootFits]) -> u32 {
    let total_r_squared = |root| agents.iter().filter_map(|fits| fits.for_root(root).r_squared).sum::<f64>();
    let mut best = 1;
    for root in 2..=HIGHEST_ROOT {
        if total_r_squared(root) > total_r_squared(best) + MIN_R_SQUARED_GAIN {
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
