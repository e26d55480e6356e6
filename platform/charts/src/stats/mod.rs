//! Statistics that take one value at a time, so that a study of any size is summed up in the same memory.
//! Where a figure does not exist it is `None`, never NaN.

mod binary;
#[cfg(test)]
mod tests;

use serde::Serialize;
use statrs::function::beta::checked_beta_reg;

use self::binary::{Pairs, wilson};

/// Values this close, for their size, differ only by rounding.
const ROUNDING: f64 = 1e-13;

fn finite(value: f64) -> Option<f64> {
    value.is_finite().then_some(value + 0.0)
}

/// A sample's size, mean and spread, by Welford's method.
#[derive(Debug, Clone, Copy, Default)]
pub struct Sample {
    n: u64,
    mean: f64,
    squares: f64,
    /// Sums of whole numbers are exact, so that their mean prints as the user would work it out.
    sum: f64,
    largest: f64,
    /// How many values are above 0, and how many below.
    positive: u64,
    negative: u64,
}

/// The values that a metric can have, which decide its interval and its test.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Range {
    /// 0 or 1, as a win is.
    Binary,
    /// From 0 to 1, as coverage is.
    Share,
    /// Up to 1, as net coverage is, which false claims can take below 0.
    AtMostOne,
    Any,
}

impl Range {
    pub fn bounds(self) -> (f64, f64) {
        match self {
            Self::Binary | Self::Share => (0.0, 1.0),
            Self::AtMostOne => (f64::NEG_INFINITY, 1.0),
            Self::Any => (f64::NEG_INFINITY, f64::INFINITY),
        }
    }

    pub fn bounds_of_difference(self) -> (f64, f64) {
        let (low, high) = self.bounds();
        (low - high, high - low)
    }
}

/// A mean with its 95% interval.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct Estimate {
    pub n: u64,
    pub mean: Option<f64>,
    pub sd: Option<f64>,
    pub ci_low: Option<f64>,
    pub ci_high: Option<f64>,
}

impl Estimate {
    pub(crate) fn interval(&self) -> Option<(f64, f64)> {
        self.ci_low.zip(self.ci_high)
    }

    fn with_interval(self, (low, high): (f64, f64)) -> Self {
        Self { ci_low: finite(low), ci_high: finite(high), ..self }
    }

    /// Cuts off the part of the interval where the true mean cannot be, which loses none of its confidence.
    fn within(self, (least, most): (f64, f64)) -> Self {
        let cut = |value: Option<f64>| value.map(|value| value.clamp(least, most));
        Self { mean: cut(self.mean), ci_low: cut(self.ci_low), ci_high: cut(self.ci_high), ..self }
    }
}

/// A two-sided test of whether a mean is 0. McNemar's has no `t`.
#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct Test {
    pub t: Option<f64>,
    pub p: Option<f64>,
    /// Cohen's d for paired values: the mean in standard deviations.
    pub effect_size: Option<f64>,
}

impl Sample {
    pub fn add(&mut self, value: f64) {
        self.n += 1;
        let before = value - self.mean;
        self.mean += before / self.n as f64;
        self.squares += before * (value - self.mean);
        self.sum += value;
        self.largest = self.largest.max(value.abs());
        self.positive += u64::from(value > 0.0);
        self.negative += u64::from(value < 0.0);
    }

    /// Adds the difference of a pair, whose rounding is that of its terms.
    pub fn add_difference(&mut self, value: f64, baseline: f64) {
        self.add(value - baseline);
        self.largest = self.largest.max(value.abs()).max(baseline.abs());
    }

    pub fn mean(&self) -> Option<f64> {
        let mean = if self.squares == 0.0 { self.mean } else { self.sum / self.n as f64 };
        finite(mean).filter(|_| self.n > 0)
    }

    fn sd(&self) -> Option<f64> {
        let sd = finite((self.squares / self.n.checked_sub(1)? as f64).sqrt())?;
        Some(if sd <= ROUNDING * self.largest { 0.0 } else { sd })
    }

    /// The mean of a metric, with the interval that suits its range.
    pub fn estimate_in(&self, range: Range, student: &mut Student) -> Estimate {
        let estimate = self.estimate(student);
        if range == Range::Binary && self.n > 0 {
            return estimate.with_interval(wilson(self.positive, self.n));
        }
        estimate.within(range.bounds())
    }

    /// The mean and the test of the paired differences of a metric with this range.
    pub fn compare_in(&self, range: Range, student: &mut Student) -> (Estimate, Test) {
        let estimate = self.estimate(student);
        if range == Range::Binary && self.n > 0 {
            let pairs = Pairs { n: self.n, gains: self.positive, losses: self.negative };
            let test = Test { t: None, p: Some(pairs.mcnemar()), ..self.test() };
            return (estimate.with_interval(pairs.tango()), test);
        }
        (estimate.within(range.bounds_of_difference()), self.test())
    }

    /// The mean, with Student's interval.
    pub(crate) fn estimate(&self, student: &mut Student) -> Estimate {
        let (n, mean, sd) = (self.n, self.mean(), self.sd());
        let reach = sd.map(|sd| student.critical(n - 1) * sd / (n as f64).sqrt());
        let bound = |sign: f64| finite(mean? + sign * reach?);
        Estimate { n, mean, sd, ci_low: bound(-1.0), ci_high: bound(1.0) }
    }

    pub fn test(&self) -> Test {
        let effect_size = self.mean().zip(self.sd()).and_then(|(mean, sd)| finite(mean / sd));
        let t = effect_size.map(|size| size * (self.n as f64).sqrt());
        Test { t, p: t.and_then(|t| two_sided(t, (self.n - 1) as f64)), effect_size }
    }

    /// The p-value of Welch's test that two samples have the same mean.
    pub fn welch(&self, other: &Self) -> Option<f64> {
        let [one, two] = [self.sd()?.powi(2) / self.n as f64, other.sd()?.powi(2) / other.n as f64];
        let freedom =
            (one + two).powi(2) / (one * one / (self.n - 1) as f64 + two * two / (other.n - 1) as f64);
        two_sided(finite((self.mean()? - other.mean()?) / (one + two).sqrt())?, freedom)
    }
}

/// The chance that Student's t with so many degrees of freedom is at least this far from 0.
fn two_sided(t: f64, freedom: f64) -> Option<f64> {
    let square = t * t;
    // Each form keeps its digits where the other's argument is too near 1.
    match square < 1.0 {
        true => {
            checked_beta_reg(0.5, freedom / 2.0, square / (freedom + square)).ok().map(|within| 1.0 - within)
        }
        false => checked_beta_reg(freedom / 2.0, 0.5, freedom / (freedom + square)).ok(),
    }
}

/// The critical values of Student's t at 95%, remembered, since most samples of a study have the same size.
#[derive(Default)]
pub struct Student(std::collections::BTreeMap<u64, f64>);

impl Student {
    /// By bisection, since statrs's own inverse is good to fewer digits.
    fn critical(&mut self, freedom: u64) -> f64 {
        *self.0.entry(freedom).or_insert_with(|| {
            let (mut low, mut high) = (1.9, 13.0);
            for _ in 0..56 {
                let middle = f64::midpoint(low, high);
                *(if two_sided(middle, freedom as f64) > Some(0.05) { &mut low } else { &mut high }) = middle;
            }
            low
        })
    }
}

/// Holm's step-down correction, over those of a family's tests that have a p-value.
pub fn holm(family: &[Option<f64>]) -> Vec<Option<f64>> {
    let mut ranked: Vec<(usize, f64)> =
        family.iter().enumerate().filter_map(|(place, p)| Some((place, (*p)?))).collect();
    ranked.sort_by(|first, second| first.1.total_cmp(&second.1));
    let (mut corrected, mut highest) = (vec![None; family.len()], 0.0_f64);
    for (rank, &(place, p)) in ranked.iter().enumerate() {
        highest = highest.max(p * (ranked.len() - rank) as f64).min(1.0);
        corrected[place] = Some(highest);
    }
    corrected
}

/// Least squares on one variable. Gentleman's rotations give the residual directly, where a difference of
/// sums of squares would lose it.
#[derive(Debug, Clone, Copy, Default)]
pub struct Regression {
    x: Sample,
    y: Sample,
    slope: f64,
    residual: f64,
}

/// A fitted line. The interval, `t` and `p` are the slope's, for independent observations.
#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct Fit {
    pub n: u64,
    pub slope: Option<f64>,
    pub(crate) slope_se: Option<f64>,
    pub(crate) ci_low: Option<f64>,
    pub(crate) ci_high: Option<f64>,
    pub(crate) t: Option<f64>,
    pub(crate) p: Option<f64>,
    pub intercept: Option<f64>,
    pub intercept_se: Option<f64>,
    pub(crate) residual_sd: Option<f64>,
    pub r_squared: Option<f64>,
}

/// A slope's error, interval and test where the observations share seeds, and so are not independent.
#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct BySeed {
    pub by_seed_se: Option<f64>,
    pub(crate) by_seed_ci_low: Option<f64>,
    pub by_seed_ci_high: Option<f64>,
    pub by_seed_p: Option<f64>,
}

impl Fit {
    /// The error comes from how the seeds' own `slopes` differ. Where the points were drawn by lot too, theirs is added.
    pub fn by_seed(&self, slopes: &Sample, is_sampled: bool, student: &mut Student) -> BySeed {
        let (Some(slope), Some(sd), Some(own)) =
            (self.slope, slopes.sd(), if is_sampled { self.slope_se } else { Some(0.0) })
        else {
            return BySeed::default();
        };
        let freedom = if is_sampled { (slopes.n - 1).min(self.n - 2) } else { slopes.n - 1 };
        let error = own.hypot(sd / (slopes.n as f64).sqrt());
        let reach = student.critical(freedom) * error;
        BySeed {
            by_seed_se: finite(error),
            by_seed_ci_low: finite(slope - reach),
            by_seed_ci_high: finite(slope + reach),
            by_seed_p: finite(slope / error).and_then(|t| two_sided(t, freedom as f64)),
        }
    }
}

impl Regression {
    pub fn add(&mut self, x: f64, y: f64) {
        let (weight, spread_before) = (self.x.n as f64 / (self.x.n + 1) as f64, self.x.squares);
        let across = x - self.x.mean;
        let miss = y - self.y.mean - self.slope * across;
        self.x.add(x);
        self.y.add(y);
        if self.x.squares > 0.0 {
            self.slope += weight * across * miss / self.x.squares;
            self.residual += weight * miss * miss * spread_before / self.x.squares;
        } else {
            self.residual += weight * miss * miss;
        }
    }

    pub fn slope(&self) -> Option<f64> {
        finite(self.slope).filter(|_| self.x.squares > 0.0 && self.x.squares.is_finite())
    }

    pub fn fit(&self, student: &mut Student) -> Fit {
        let (n, spread) = (self.x.n, self.x.squares);
        let Some(slope) = self.slope() else {
            return Fit { n, ..Fit::default() };
        };
        let residual_sd = finite((self.residual / (n - 2) as f64).sqrt());
        let residual_sd = residual_sd.map(|sd| if sd <= ROUNDING * self.y.largest { 0.0 } else { sd });
        let slope_se = residual_sd.and_then(|sd| finite(sd / spread.sqrt()));
        let reach = slope_se.map(|error| student.critical(n - 2) * error);
        let t = slope_se.and_then(|error| finite(slope / error));
        let leverage = 1.0 / n as f64 + self.x.mean * self.x.mean / spread;
        Fit {
            n,
            slope: Some(slope),
            slope_se,
            ci_low: reach.and_then(|reach| finite(slope - reach)),
            ci_high: reach.and_then(|reach| finite(slope + reach)),
            t,
            p: t.and_then(|t| two_sided(t, (n - 2) as f64)),
            intercept: finite(self.y.mean - slope * self.x.mean),
            intercept_se: residual_sd.and_then(|sd| finite(sd * leverage.sqrt())),
            residual_sd,
            r_squared: finite(1.0 - self.residual / self.y.squares).map(|share| share.max(0.0)),
        }
    }
}
