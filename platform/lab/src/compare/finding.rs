//! The result for one indicator in one period: a fitted line for each agent, and a test of each pair.

use greenroom_charts::stats::Student;
use serde::Serialize;

use super::difference::{self, Difference};
use super::series::{self, AgentSeries, Indicator, RootFits, TimeRange, root_in_words};

/// More markers than this would hide a line in a plot.
const MAX_PLOTTED_POINTS: usize = 40;

/// What was found about one indicator in one period.
#[derive(Serialize)]
pub struct Finding {
    pub(super) indicator: String,
    /// The first and last time that has a value.
    pub(super) period: TimeRange,
    /// The first and last time that any pair of agents was tested on.
    tested: Option<TimeRange>,
    /// The root that all the `lines` are fitted to.
    pub(super) root: u32,
    /// A line for each agent, in order of name.
    pub lines: Vec<Line>,
    pub(super) differences: Vec<Difference>,
    #[serde(skip)]
    pub(super) plotted_times: Vec<f64>,
}

/// The least-squares line through the root of an agent's mean over its matches.
#[derive(Serialize)]
pub struct Line {
    /// The agent's name.
    pub agent: String,
    /// How many of the agent's matches have two or more times in the period.
    pub matches: usize,
    /// `None` if there are too few times for a line.
    pub slope: Option<f64>,
    /// The line's height at time 0.
    pub intercept: Option<f64>,
    /// The share of the variance that the line explains.
    pub r_squared: Option<f64>,
    /// Whether the agent has any value in the period.
    #[serde(skip)]
    pub has_values: bool,
    /// The agent's mean at each of the finding's `plotted_times`.
    #[serde(skip)]
    pub(super) plotted_means: Vec<Option<f64>>,
}

impl Finding {
    /// A finding for each period that has data. A period ends at each of `splits`, which are in order.
    pub(super) fn for_each_period(indicator: &Indicator, splits: &[f64]) -> Vec<Self> {
        let ends = [&[f64::NEG_INFINITY], splits, &[f64::INFINITY]].concat();
        let mut student = Student::default();
        ends.windows(2)
            .filter_map(|ends| Self::for_period(indicator, [ends[0], ends[1]], &mut student))
            .collect()
    }

    fn for_period(indicator: &Indicator, bounds: TimeRange, student: &mut Student) -> Option<Self> {
        let mut agents = Vec::new();
        for (agent, matches) in &indicator.agents {
            agents.push(AgentSeries::new(agent, matches, bounds, student));
        }
        let times_of = |agent: &AgentSeries| Some([agent.means.first()?.0, agent.means.last()?.0]);
        let period = enclosing_range(agents.iter().filter_map(times_of))?;
        let differences = difference::between_all(&agents, student);
        let fits: Vec<&RootFits> = agents.iter().map(|agent| &agent.fits).collect();
        let root = series::straightest_root(&fits);
        let plotted_times = plotted_times(&agents);
        Some(Self {
            indicator: indicator.name.clone(),
            period,
            tested: enclosing_range(differences.iter().filter_map(|difference| difference.test.tested)),
            root,
            lines: agents.iter().map(|agent| Line::of(agent, root, &plotted_times)).collect(),
            differences,
            plotted_times,
        })
    }

    /// The indicator and the period, as in "gold, from 1 to 200".
    pub fn title(&self) -> String {
        let [from, to] = self.period;
        format!("{}, from {from} to {to}", self.indicator)
    }

    /// What the lines are fitted to, as in "square root of gold".
    pub fn fitted_quantity(&self) -> String {
        root_in_words(self.root, &self.indicator)
    }
}

impl Line {
    fn of(agent: &AgentSeries, root: u32, plotted_times: &[f64]) -> Self {
        let fit = agent.fits.for_root(root);
        let mean_at = |wanted: &f64| {
            let index = agent.means.binary_search_by(|(time, _)| time.total_cmp(wanted)).ok()?;
            Some(agent.means[index].1)
        };
        Self {
            agent: agent.agent.to_owned(),
            matches: agent.matches.iter().filter(|series| series.has_line()).count(),
            slope: fit.slope,
            intercept: fit.intercept,
            r_squared: fit.r_squared,
            has_values: !agent.matches.is_empty(),
            plotted_means: plotted_times.iter().map(mean_at).collect(),
        }
    }
}

/// The shortest range of time that holds all of the `ranges`.
fn enclosing_range(ranges: impl Iterator<Item = TimeRange>) -> Option<TimeRange> {
    ranges.reduce(|one, other| [one[0].min(other[0]), one[1].max(other[1])])
}

/// Evenly spaced times of each agent, in order.
fn plotted_times(agents: &[AgentSeries]) -> Vec<f64> {
    let mut times = Vec::new();
    for agent in agents {
        let step = agent.means.len().div_ceil(MAX_PLOTTED_POINTS).max(1);
        times.extend(agent.means.iter().step_by(step).map(|(time, _)| *time));
    }
    times.sort_by(f64::total_cmp);
    times.dedup();
    times
}
