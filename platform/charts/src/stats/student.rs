//! Student's t distribution: p-values by the regularised incomplete beta function, and critical values by bisection.

use std::collections::BTreeMap;

use statrs::function::beta::checked_beta_reg;

/// The chance that a 95% confidence interval misses.
const SIGNIFICANCE: f64 = 0.05;
/// Critical values lie between these: from 1.96 for a huge sample to 12.71 for one degree of freedom.
const LEAST_CRITICAL: f64 = 1.9;
const MOST_CRITICAL: f64 = 13.0;
/// Enough halvings to reach the precision of an `f64`.
const BISECTIONS: usize = 56;

/// The chance that Student's t with `freedom` degrees of freedom is at least as far from 0 as `t`.
pub(super) fn two_sided_p(t: f64, freedom: f64) -> Option<f64> {
    let square = t * t;
    // The two forms are equal, but each loses precision where its last argument is near 1.
    if square < 1.0 {
        let within = checked_beta_reg(0.5, freedom / 2.0, square / (freedom + square)).ok()?;
        Some(1.0 - within)
    } else {
        checked_beta_reg(freedom / 2.0, 0.5, freedom / (freedom + square)).ok()
    }
}

/// A cache of the critical values of Student's t, since most samples of a study have the same size.
#[derive(Default)]
pub struct Student {
    by_freedom: BTreeMap<u64, f64>,
}

impl Student {
    /// How many standard errors a 95% interval reaches to each side.
    pub(super) fn critical(&mut self, freedom: u64) -> f64 {
        *self.by_freedom.entry(freedom).or_insert_with(|| find_critical(freedom as f64))
    }
}

/// By bisection, since statrs's own inverse is good to fewer digits.
fn find_critical(freedom: f64) -> f64 {
    let mut low = LEAST_CRITICAL;
    let mut high = MOST_CRITICAL;
    for _ in 0..BISECTIONS {
        let middle = f64::midpoint(low, high);
        if two_sided_p(middle, freedom).is_some_and(|p| p > SIGNIFICANCE) {
            low = middle;
        } else {
            high = middle;
        }
    }
    low
}
