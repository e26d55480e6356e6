//! One sample's mean, with its confidence interval, and tests of the mean.

use serde::Serialize;

use super::binary::{Pairs, wilson};
use super::student::{Student, two_sided_p};
use super::{finite, zero_if_rounding};

/// A sample's size, mean and spread, by Welford's method.
#[derive(Debug, Clone, Copy, Default)]
pub struct Sample {
    pub(super) n: u64,
    pub(super) mean: f64,
    /// The sum of the squared deviations from the mean.
    pub(super) squares: f64,
    /// Sums of whole numbers are exact, so that their mean prints as the user would work it out.
    sum: f64,
    /// The largest magnitude of a value, which says how much rounding to expect.
    pub(super) largest: f64,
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
    /// Any number.
    Any,
}

impl Range {
    /// The least and the most that a value can be.
    pub fn bounds(self) -> (f64, f64) {
        match self {
            Self::Binary | Self::Share => (0.0, 1.0),
            Self::AtMostOne => (f64::NEG_INFINITY, 1.0),
            Self::Any => (f64::NEG_INFINITY, f64::INFINITY),
        }
    }

    /// The least and the most that the difference of two values can be.
    pub fn bounds_of_difference(self) -> (f64, f64) {
        let (low, high) = self.bounds();
        (low - high, high - low)
    }
}

/// A mean with its 95% interval.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct Estimate {
    /// The sample's size.
    pub n: u64,
    /// `None` for an empty sample.
    pub mean: Option<f64>,
    /// The sample's standard deviation.
    pub sd: Option<f64>,
    /// The lower end of the interval.
    pub ci_low: Option<f64>,
    /// The upper end of the interval.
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
    /// Student's t statistic.
    pub t: Option<f64>,
    /// The p-value.
    pub p: Option<f64>,
    /// Cohen's d for paired values: the mean in standard deviations.
    pub effect_size: Option<f64>,
}

impl Sample {
    /// Adds a value.
    pub fn add(&mut self, value: f64) {
        self.n += 1;
        let deviation = value - self.mean;
        self.mean += deviation / self.n as f64;
        self.squares += deviation * (value - self.mean);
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

    /// `None` for an empty sample.
    pub fn mean(&self) -> Option<f64> {
        if self.n == 0 {
            return None;
        }
        // Where all values are the same, the running mean is exactly that value.
        finite(if self.squares == 0.0 { self.mean } else { self.sum / self.n as f64 })
    }

    /// The standard deviation, with Bessel's correction. `None` for fewer than two values.
    pub(super) fn sd(&self) -> Option<f64> {
        let freedom = self.n.checked_sub(1)?;
        let sd = finite((self.squares / freedom as f64).sqrt())?;
        Some(zero_if_rounding(sd, self.largest))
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
        let n = self.n;
        let estimate = Estimate { n, mean: self.mean(), sd: self.sd(), ci_low: None, ci_high: None };
        let (Some(mean), Some(sd)) = (estimate.mean, estimate.sd) else { return estimate };
        let half_width = student.critical(n - 1) * sd / (n as f64).sqrt();
        estimate.with_interval((mean - half_width, mean + half_width))
    }

    /// The one-sample t-test of whether the mean is 0.
    pub fn test(&self) -> Test {
        let (Some(mean), Some(sd)) = (self.mean(), self.sd()) else { return Test::default() };
        let Some(effect_size) = finite(mean / sd) else { return Test::default() };
        let t = effect_size * (self.n as f64).sqrt();
        Test { t: Some(t), p: two_sided_p(t, (self.n - 1) as f64), effect_size: Some(effect_size) }
    }

    /// The p-value of Welch's test that two samples have the same mean.
    pub fn welch(&self, other: &Self) -> Option<f64> {
        // The variance of each sample's mean.
        let first = self.sd()?.powi(2) / self.n as f64;
        let second = other.sd()?.powi(2) / other.n as f64;
        // The Welch-Satterthwaite equation.
        let freedom = (first + second).powi(2)
            / (first * first / (self.n - 1) as f64 + second * second / (other.n - 1) as f64);
        let t = finite((self.mean()? - other.mean()?) / (first + second).sqrt())?;
        two_sided_p(t, freedom)
    }
}
