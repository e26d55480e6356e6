//! Which of some agents has the stronger preference, from an indicator over time: Machado et al., section 5.1.

mod page;
mod series;

use serde::Serialize;

pub(crate) use page::write;
pub(crate) use series::{Indicator, Wanted, read};

use self::series::Series;
use crate::study::stats::{Regression, Sample, Student, holm};

const HIGHEST_ROOT: u32 = 10;
const SIGNIFICANT: f64 = 0.05;

/// One indicator in one period.
#[derive(Serialize)]
pub(crate) struct Finding {
    pub(crate) indicator: String,
    /// The first and last time in it.
    pub(crate) period: [f64; 2],
    /// The part of it that every match covers, which is what is tested.
    pub(crate) tested: [f64; 2],
    pub(crate) root: u32,
    pub(crate) lines: Vec<Line>,
    pub(crate) differences: Vec<Difference>,
}

/// The line through the root of an agent's mean over its matches.
#[derive(Serialize)]
pub(crate) struct Line {
    pub(crate) agent: String,
    pub(crate) matches: usize,
    pub(crate) slope: Option<f64>,
    pub(crate) intercept: Option<f64>,
    pub(crate) r_squared: Option<f64>,
    #[serde(skip)]
    means: Series,
    /// Each match's own line, as its height in the middle of the period and its slope.
    #[serde(skip)]
    by_match: Vec<(String, [f64; 2])>,
}

#[derive(Serialize)]
pub(crate) struct Difference {
    pub(crate) agents: [String; 2],
    pub(crate) paired: bool,
    pub(crate) level: Gap,
    pub(crate) slope: Gap,
    pub(crate) stronger: Option<String>,
}

/// The first agent's less the second's.
#[derive(Clone, Copy, Serialize)]
pub(crate) struct Gap {
    pub(crate) difference: Option<f64>,
    pub(crate) p: Option<f64>,
}

fn rooted(value: f64, root: u32) -> f64 {
    libm::pow(value.abs(), 1.0 / f64::from(root)).copysign(value)
}

fn regression(series: &Series, root: u32) -> Regression {
    let mut regression = Regression::default();
    series.iter().for_each(|&(time, value)| regression.add(time, rooted(value, root)));
    regression
}

/// A period ends at each of `breaks`. One with no data is left out.
pub(crate) fn findings(indicator: &Indicator, breaks: &[f64]) -> Vec<Finding> {
    let ends: Vec<f64> = [f64::NEG_INFINITY].iter().chain(breaks).chain(&[f64::INFINITY]).copied().collect();
    ends.windows(2).filter_map(|ends| Finding::of(&indicator.between(ends[0], ends[1]))).collect()
}

impl Finding {
    fn of(indicator: &Indicator) -> Option<Self> {
        let (means, mut student) = (indicator.means(), Student::default());
        let times = || means.iter().flatten().map(|(time, _)| *time);
        let period = [times().reduce(f64::min)?, times().reduce(f64::max)?];
        // One root for all, or their lines could not be compared.
        let mut straightness = |root| {
            means
                .iter()
                .filter_map(|series| regression(series, root).fit(&mut student).r_squared)
                .sum::<f64>()
        };
        let better = |best: (u32, f64), next: (u32, f64)| if next.1 > best.1 + 1e-12 { next } else { best };
        let (root, _) = (1..=HIGHEST_ROOT).map(|root| (root, straightness(root))).reduce(better)?;
        // A line through a short match says nothing of later times.
        let spans =
            indicator.agents.values().flat_map(|matches| matches.values()).filter(|series| series.len() > 1);
        let tested = spans
            .fold(period, |[from, to], series| [from.max(series[0].0), to.min(series[series.len() - 1].0)]);
        let middle = f64::midpoint(tested[0], tested[1]);
        let line = |((agent, matches), means): ((&String, &series::Matches), Series)| {
            let own = |(name, series): (&String, &Series)| {
                let shared =
                    series.iter().copied().filter(|(time, _)| (tested[0]..=tested[1]).contains(time));
                let fit = regression(&shared.collect(), root).fit(&mut student);
                Some((name.clone(), [fit.intercept? + fit.slope? * middle, fit.slope?]))
            };
            let by_match: Vec<_> = matches.iter().filter_map(own).collect();
            let fit = regression(&means, root).fit(&mut student);
            Line {
                agent: agent.clone(),
                matches: by_match.len(),
                slope: fit.slope,
                intercept: fit.intercept,
                r_squared: fit.r_squared,
                means,
                by_match,
            }
        };
        let lines: Vec<Line> = indicator.agents.iter().zip(means.clone()).map(line).collect();
        let pairs = lines.iter().enumerate().flat_map(|(place, one)| {
            lines[place + 1..].iter().map(move |other| Difference::between(one, other))
        });
        let mut differences: Vec<Difference> = pairs.collect();
        let family: Vec<Option<f64>> =
            differences.iter().flat_map(|one| [one.level.p, one.slope.p]).collect();
        differences
            .iter_mut()
            .zip(holm(&family).chunks(2))
            .for_each(|(difference, adjusted)| difference.judge(adjusted[0], adjusted[1]));
        Some(Self { indicator: indicator.name.clone(), period, tested, root, lines, differences })
    }

    pub(crate) fn title(&self) -> String {
        let ([from, to], [first, last]) = (self.period, self.tested);
        let part =
            (self.tested != self.period && first < last).then(|| format!(" (tested from {first} to {last})"));
        format!("{}, from {from} to {to}{}", self.indicator, part.unwrap_or_default())
    }

    pub(crate) fn transform(&self) -> String {
        match self.root {
            1 => self.indicator.clone(),
            2 => format!("square root of {}", self.indicator),
            3 => format!("cube root of {}", self.indicator),
            root => format!("{root}th root of {}", self.indicator),
        }
    }
}

impl Difference {
    /// Matches are what is independent. The times of one are not, so they are not what is counted.
    fn between(one: &Line, other: &Line) -> Self {
        let paired =
            one.by_match.iter().map(|(name, _)| name).eq(other.by_match.iter().map(|(name, _)| name));
        let gap = |part: usize| {
            let ([mut first, mut second, mut pairs], values) = ([Sample::default(); 3], |line: &Line| {
                line.by_match.iter().map(move |(_, own)| own[part]).collect::<Vec<_>>()
            });
            values(one).into_iter().for_each(|value| first.add(value));
            values(other).into_iter().for_each(|value| second.add(value));
            values(one)
                .into_iter()
                .zip(values(other))
                .for_each(|(value, baseline)| pairs.add_difference(value, baseline));
            let difference = first.mean().zip(second.mean()).map(|(first, second)| first - second);
            // With no scatter at all there is no t, and no doubt.
            let size = first.mean().unwrap_or(0.0).abs().max(second.mean().unwrap_or(0.0).abs());
            let certain = difference
                .filter(|_| one.matches.min(other.matches) > 1)
                .map(|gap| f64::from(gap.abs() <= 1e-9 * size));
            Gap { difference, p: if paired { pairs.test().p } else { first.welch(&second) }.or(certain) }
        };
        Self {
            agents: [one.agent.clone(), other.agent.clone()],
            paired,
            level: gap(0),
            slope: gap(1),
            stronger: None,
        }
    }

    /// The higher line is the stronger preference, or if neither is higher, the steeper.
    fn judge(&mut self, level: Option<f64>, slope: Option<f64>) {
        (self.level.p, self.slope.p) = (level, slope);
        let clear = [self.level, self.slope].into_iter().find(|gap| gap.p.is_some_and(|p| p < SIGNIFICANT));
        self.stronger =
            clear.and_then(|gap| gap.difference).map(|gap| self.agents[usize::from(gap < 0.0)].clone());
    }

    pub(crate) fn verdict(&self) -> String {
        let ([one, other], chance) = (&self.agents, crate::study::report::wording::chance);
        let Some((level, slope)) = self.level.p.zip(self.slope.p) else {
            return format!(
                "{one} and {other}: a test takes two or more matches of each, with two or more times in common"
            );
        };
        let tests = format!("(p of level {}, of slope {})", chance(level), chance(slope));
        match &self.stronger {
            Some(stronger) => format!(
                "{stronger} has a stronger preference than {} {tests}",
                if stronger == one { other } else { one }
            ),
            None => format!("{one} and {other} cannot be told apart {tests}"),
        }
    }
}
