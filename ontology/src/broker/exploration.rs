//! Exploration by approximate Thompson sampling. Each estimate is replaced by a random draw from what the provider's
//! record leaves plausible, so that a provider is tried about as often as it may be the best.
//!
//! ```text
//! draw           = estimate + exploration * standard error * z, where z is close to a standard normal
//! standard error = sqrt(estimate * (1 - estimate) / (trials + 3))
//! ```

use crate::scoring::{Candidate, EVEN_CHANCE, Luck, Rate};

/// The variance of a Beta posterior divides by its trials, plus 2 for a uniform prior, plus 1.
const EXTRA_TRIALS: f64 = 3.0;
/// For a uniform `u`, `(u - 1/2) / (u * (1 - u))^(1/4)` is bell-shaped and needs no logarithm. This factor scales it
/// to a standard deviation of 1.
const UNIT_DEVIATION: f64 = 1.596;
/// `u` is kept this far from 0 and 1, where that formula divides by zero.
const UNIFORM_MARGIN: f64 = 1e-9;
/// A draw is kept this far from 0 and 1, so that it is never a certainty.
const DRAW_MARGIN: f64 = 1e-3;

/// The candidate with its reliability, and then its quality, drawn afresh.
pub(super) fn sample<'a>(candidate: &Candidate<'a>, exploration: f64, luck: &mut Luck) -> Candidate<'a> {
    let reliability = sample_rate(candidate.reliability, exploration, luck);
    let quality = sample_rate(candidate.quality, exploration, luck);
    Candidate { reliability, quality, ..*candidate }
}

fn sample_rate(rate: Rate, exploration: f64, luck: &mut Luck) -> Rate {
    let uniform = luck().clamp(UNIFORM_MARGIN, 1.0 - UNIFORM_MARGIN);
    let standard_error = (rate.estimate * (1.0 - rate.estimate) / (rate.weight + EXTRA_TRIALS)).sqrt();
    let fourth_root = (uniform * (1.0 - uniform)).sqrt().sqrt();
    let shift = exploration * standard_error * UNIT_DEVIATION * (uniform - 0.5) / fourth_root;
    let shifted = |value: f64| (value + shift).clamp(DRAW_MARGIN, 1.0 - DRAW_MARGIN);
    // `counted` moves too, because Lu's scorer reads that and not the estimate.
    Rate {
        estimate: shifted(rate.estimate),
        counted: Some(shifted(rate.counted.unwrap_or(EVEN_CHANCE))),
        ..rate
    }
}
