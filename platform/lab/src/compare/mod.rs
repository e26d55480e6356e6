//! Which of some agents has the stronger preference, from an indicator over time: Machado et al., section
//! 5.1.

mod columns;
mod difference;
mod page;
mod read;
mod series;
mod units;

use greenroom_charts::numbers::chance;
use greenroom_charts::stats::Student;
pub use page::write;
pub use read::{Wanted, read};
use serde::Serialize;

use self::difference::{Difference, Gap};
use self::series::{AgentSeries, Indicator, root_in_words};

/// More markers than this would hide a line in a plot.
const MOST_PLOTTED_POINTS: usize = 40;

/// One indicator in one period.
#[derive(Serialize)]
pub struct Finding {
    indicator: String,
    /// The first and last time in it.
    period: [f64; 2],
    /// The first and last time that any pair of agents was tested on.
    tested: Option<[f64; 2]>,
    /// The root of all the `lines`.
    root: u32,
    pub lines: Vec<Line>,
    differences: Vec<Difference>,
    #[serde(skip)]
    plotted_times: Vec<f64>,
}

/// The line through the root of an agent's mean over its matches.
#[derive(Serialize)]
pub struct Line {
    pub agent: String,
    pub matches: usize,
    pub slope: Option<f64>,
    pub intercept: Option<f64>,
    pub r_squared: Option<f64>,
    /// Its mean at each of the finding's `plotted_times`.
    #[serde(skip)]
    plotted_means: Vec<Option<f64>>,
}

/// A period ends at each of `splits`, which are in order. One with no data is left out.
pub fn findings(indicator: &Indicator, splits: &[f64]) -> Vec<Finding> {
    let ends = [&[f64::NEG_INFINITY], splits, &[f64::INFINITY]].concat();
    let mut student = Student::default();
    ends.windows(2).filter_map(|ends| Finding::of(indicator, [ends[0], ends[1]], &mut student)).collect()
}

impl Finding {
    fn of(indicator: &Indicator, bounds: [f64; 2], student: &mut Student) -> Option<Self> {
        let mut agents = Vec::new();
        for (agent, matches) in &indicator.agents {
            agents.push(AgentSeries::new(agent, matches, bounds, student));
        }
        let period =
            span_of(agents.iter().filter_map(|agent| Some([agent.means.first()?.0, agent.means.last()?.0])))?;
        let mut differences = Vec::new();
        for (index, one) in agents.iter().enumerate() {
            for other in &agents[index + 1..] {
                differences.push(Difference::between(one, other, student));
            }
        }
        difference::judge(&mut differences);
        let root = series::straightest_root(&agents.iter().collect::<Vec<_>>());
        let plotted_times = plotted_times(&agents);
        Some(Self {
            indicator: indicator.name.clone(),
            period,
            tested: span_of(differences.iter().filter_map(|difference| difference.tested)),
            root,
            lines: agents.iter().map(|agent| Line::of(agent, root, &plotted_times)).collect(),
            differences,
            plotted_times,
        })
    }

    pub fn title(&self) -> String {
        let [from, to] = self.period;
        format!("{}, from {from} to {to}", self.indicator)
    }

    pub fn transform(&self) -> String {
        root_in_words(self.root, &self.indicator)
    }

    /// A sentence for each pair of agents.
    pub fn verdicts(&self) -> impl Iterator<Item = String> {
        self.differences.iter().map(|difference| self.verdict(difference))
    }

    fn verdict(&self, difference: &Difference) -> String {
        let Difference { agents: [one, other], level, slope, .. } = difference;
        let no_test = format!("{one} and {other}: no test can be made");
        if difference.matches.iter().any(|&count| count < 2) {
            return format!(
                "{no_test}, as it takes two or more matches of each, with two or more times in common"
            );
        }
        if level.p.is_none() && slope.p.is_none() {
            return format!("{no_test}, as the difference is the same in every match and so has no scatter");
        }
        let p_of = |gap: &Gap| gap.p.map_or("unknown for lack of scatter".to_owned(), chance);
        let mut details = format!("p of level {}, of slope {}", p_of(level), p_of(slope));
        if let Some([from, to]) = difference.tested
            && [from, to] != self.period
        {
            details += &format!("; tested from {from} to {to}");
        }
        if difference.root != self.root {
            details += &format!("; fitted to the {}", root_in_words(difference.root, &self.indicator));
        }
        match &difference.stronger {
            Some(stronger) => {
                let weaker = if stronger == one { other } else { one };
                format!("{stronger} has a stronger preference than {weaker} ({details})")
            }
            None => format!("{one} and {other} cannot be told apart ({details})"),
        }
    }
}

impl Line {
    fn of(agent: &AgentSeries, root: u32, plotted_times: &[f64]) -> Self {
        let fit = agent.fit(root);
        let mean_at = |time: &f64| {
            let index = agent.means.binary_search_by(|(own, _)| own.total_cmp(time)).ok()?;
            Some(agent.means[index].1)
        };
        Self {
            agent: agent.agent.to_owned(),
            matches: agent.matches.len(),
            slope: fit.slope,
            intercept: fit.intercept,
            r_squared: fit.r_squared,
            plotted_means: plotted_times.iter().map(mean_at).collect(),
        }
    }
}

/// The shortest span of time that holds all of these.
fn span_of(spans: impl Iterator<Item = [f64; 2]>) -> Option<[f64; 2]> {
    spans.reduce(|one, other| [one[0].min(other[0]), one[1].max(other[1])])
}

/// Evenly spaced times of each agent, in order.
fn plotted_times(agents: &[AgentSeries]) -> Vec<f64> {
    let mut times = Vec::new();
    for agent in agents {
        let step = agent.means.len().div_ceil(MOST_PLOTTED_POINTS).max(1);
        times.extend(agent.means.iter().step_by(step).map(|(time, _)| *time));
    }
    times.sort_by(f64::total_cmp);
    times.dedup();
    times
}
