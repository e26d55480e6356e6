//! Streaming statistics, which take one value at a time, so that a study of any size needs the same memory.
//! All intervals are 95% confidence intervals. A statistic that does not exist is `None`, never NaN.

mod binary;
mod regression;
mod sample;
mod student;
#[cfg(test)]
mod tests;

pub use regression::{BySeed, Fit, Regression};
pub use sample::{Estimate, Range, Sample, Test};
pub use student::Student;

/// A standard deviation that is this small beside the values comes only from floating-point rounding.
const ROUNDING: f64 = 1e-13;

/// `None` for an infinity or NaN. Adding 0 turns -0 into 0.
fn finite(value: f64) -> Option<f64> {
    value.is_finite().then_some(value + 0.0)
}

/// The standard deviation, or 0 if it is only the rounding of values as large as `largest`.
fn zero_if_rounding(sd: f64, largest: f64) -> f64 {
    if sd <= ROUNDING * largest { 0.0 } else { sd }
}

/// Holm's step-down correction for multiple comparisons, over those of a family's tests that have a p-value.
pub fn holm(family: &[Option<f64>]) -> Vec<Option<f64>> {
    let mut ranked = Vec::new();
    for (index, p) in family.iter().enumerate() {
        if let Some(p) = *p {
            ranked.push((index, p));
        }
    }
    ranked.sort_by(|(_, first), (_, second)| first.total_cmp(second));
    let mut corrected = vec![None; family.len()];
    let mut highest = 0.0_f64;
    for (rank, &(index, p)) in ranked.iter().enumerate() {
        let tests_left = (ranked.len() - rank) as f64;
        highest = highest.max(p * tests_left).min(1.0);
        corrected[index] = Some(highest);
    }
    corrected
}
