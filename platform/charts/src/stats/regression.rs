//! Simple linear regression by least squares, one point at a time.

use serde::Serialize;

use super::student::{Student, two_sided_p};
use super::{Sample, finite, zero_if_rounding};

/// Least squares on one variable. Gentleman's rotations give the residual directly, where a difference of
/// sums of squares would lose it.
#[derive(Debug, Clone, Copy, Default)]
pub struct Regression {
    x: Sample,
    y: Sample,
    slope: f64,
    /// The sum of the squared residuals.
    residual: f64,
}

/// A fitted line. The interval, `t` and `p` are the slope's, for independent observations.
#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct Fit {
    /// The number of points.
    pub n: u64,
    /// `None` unless the points differ in x.
    pub slope: Option<f64>,
    pub(crate) slope_se: Option<f64>,
    pub(crate) ci_low: Option<f64>,
    pub(crate) ci_high: Option<f64>,
    pub(crate) t: Option<f64>,
    pub(crate) p: Option<f64>,
    /// The line's value where x is 0.
    pub intercept: Option<f64>,
    /// The intercept's standard error.
    pub intercept_se: Option<f64>,
    pub(crate) residual_sd: Option<f64>,
    /// The share of the variance of y that the line explains.
    pub r_squared: Option<f64>,
}

/// A slope's error, interval and test where the observations share seeds, and so are not independent.
#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct BySeed {
    /// The slope's standard error.
    pub by_seed_se: Option<f64>,
    pub(crate) by_seed_ci_low: Option<f64>,
    /// The upper end of the slope's interval.
    pub by_seed_ci_high: Option<f64>,
    /// The p-value of the test that the slope is 0.
    pub by_seed_p: Option<f64>,
}

impl Fit {
    /// The standard error comes from how the seeds' own `slopes` differ. If the points are a random sample too, the
    /// fit's own standard error is added in quadrature.
    pub fn by_seed(&self, slopes: &Sample, is_sampled: bool, student: &mut Student) -> BySeed {
        let Some(slope) = self.slope else { return BySeed::default() };
        let Some(sd) = slopes.sd() else { return BySeed::default() };
        let mut sampling_error = 0.0_f64;
        let mut freedom = slopes.n - 1;
        if is_sampled {
            let Some(slope_se) = self.slope_se else { return BySeed::default() };
            sampling_error = slope_se;
            freedom = freedom.min(self.n - 2);
        }
        let error = sampling_error.hypot(sd / (slopes.n as f64).sqrt());
        let half_width = student.critical(freedom) * error;
        BySeed {
            by_seed_se: finite(error),
            by_seed_ci_low: finite(slope - half_width),
            by_seed_ci_high: finite(slope + half_width),
            by_seed_p: finite(slope / error).and_then(|t| two_sided_p(t, freedom as f64)),
        }
    }
}

impl Regression {
    /// Adds a point.
    pub fn add(&mut self, x: f64, y: f64) {
        let weight = self.x.n as f64 / (self.x.n + 1) as f64;
        let squares_before = self.x.squares;
        let x_deviation = x - self.x.mean;
        // How far the point is from the line through the earlier points.
        let error = y - self.y.mean - self.slope * x_deviation;
        self.x.add(x);
        self.y.add(y);
        if self.x.squares > 0.0 {
            self.slope += weight * x_deviation * error / self.x.squares;
            self.residual += weight * error * error * squares_before / self.x.squares;
        } else {
            self.residual += weight * error * error;
        }
    }

    /// `None` unless the points differ in x.
    pub fn slope(&self) -> Option<f64> {
        if self.x.squares > 0.0 && self.x.squares.is_finite() { finite(self.slope) } else { None }
    }

    /// The line through the points so far, with its errors.
    pub fn fit(&self, student: &mut Student) -> Fit {
        let n = self.x.n;
        let spread = self.x.squares;
        let Some(slope) = self.slope() else {
            return Fit { n, ..Fit::default() };
        };
        let residual_sd = finite((self.residual / (n - 2) as f64).sqrt());
        let residual_sd = residual_sd.map(|sd| zero_if_rounding(sd, self.y.largest));
        let slope_se = residual_sd.and_then(|sd| finite(sd / spread.sqrt()));
        let half_width = slope_se.map(|error| student.critical(n - 2) * error);
        let t = slope_se.and_then(|error| finite(slope / error));
        let leverage = 1.0 / n as f64 + self.x.mean * self.x.mean / spread;
        Fit {
            n,
            slope: Some(slope),
            slope_se,
            ci_low: half_width.and_then(|half_width| finite(slope - half_width)),
            ci_high: half_width.and_then(|half_width| finite(slope + half_width)),
            t,
            p: t.and_then(|t| two_sided_p(t, (n - 2) as f64)),
            intercept: finite(self.y.mean - slope * self.x.mean),
            intercept_se: residual_sd.and_then(|sd| finite(sd * leverage.sqrt())),
            residual_sd,
            r_squared: finite(1.0 - self.residual / self.y.squares).map(|share| share.max(0.0)),
        }
    }
}
