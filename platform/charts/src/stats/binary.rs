//! Intervals and tests for outcomes that are 0 or 1, for which Student's t is wrong in small samples.

use statrs::function::factorial::ln_binomial;

/// The standard normal distribution's 97.5th percentile.
const Z: f64 = 1.959_963_984_540_054;
/// Enough halvings to reach the precision of an `f64`.
const BISECTIONS: usize = 60;

/// Wilson's 95% score interval for a share of ones.
pub(super) fn wilson(ones: u64, n: u64) -> (f64, f64) {
    let lower_bound = |ones: u64| {
        if ones == 0 {
            return 0.0;
        }
        let zeros = (n - ones) as f64;
        let ones = ones as f64;
        let half_width = Z * (ones * zeros / n as f64 + Z * Z / 4.0).sqrt();
        (ones + Z * Z / 2.0 - half_width) / (n as f64 + Z * Z)
    };
    (lower_bound(ones), 1.0 - lower_bound(n - ones))
}

/// Pairs of outcomes, of which only those that disagree say anything about a difference.
#[derive(Clone, Copy)]
pub(super) struct Pairs {
    pub(super) n: u64,
    /// Pairs with 1 where the baseline has 0.
    pub(super) gains: u64,
    /// Pairs with 0 where the baseline has 1.
    pub(super) losses: u64,
}

impl Pairs {
    /// The p-value of McNemar's exact test: a two-sided binomial test that gains and losses are as likely.
    pub(super) fn mcnemar(self) -> f64 {
        let discordant = self.gains + self.losses;
        let fewer = self.gains.min(self.losses);
        if discordant <= 2 * fewer + 1 {
            return 1.0;
        }
        let mut chance =
            libm::exp(ln_binomial(discordant, fewer) - discordant as f64 * std::f64::consts::LN_2);
        let mut tail = 0.0;
        for count in (0..=fewer).rev() {
            tail += chance;
            chance *= count as f64 / (discordant - count + 1) as f64;
        }
        (2.0 * tail).min(1.0)
    }

    /// Tango's 95% score interval for the difference between the two shares. It is to pairs what Wilson's
    /// is to one share: it stays within -1 to 1, and has width even if no pair disagrees.
    pub(super) fn tango(self) -> (f64, f64) {
        let mirrored = Self { gains: self.losses, losses: self.gains, ..self };
        (self.lower_bound(), -mirrored.lower_bound())
    }

    fn lower_bound(self) -> f64 {
        let mut rejected = -1.0;
        let mut accepted = (self.gains as f64 - self.losses as f64) / self.n as f64;
        for _ in 0..BISECTIONS {
            let middle = f64::midpoint(rejected, accepted);
            if self.score(middle) > Z {
                rejected = middle;
            } else {
                accepted = middle;
            }
        }
        accepted
    }

    /// How many standard errors the observed difference lies above a supposed one.
    fn score(self, difference: f64) -> f64 {
        let n = self.n as f64;
        let gains = self.gains as f64;
        let losses = self.losses as f64;
        // The likeliest chance of a loss, given that difference, is the larger root of a quadratic.
        let a = 2.0 * n;
        let b = (2.0 * n - gains + losses) * difference - gains - losses;
        let c = -losses * difference * (1.0 - difference);
        let loss_chance = ((b * b - 4.0 * a * c).max(0.0).sqrt() - b) / (2.0 * a);
        let variance = n * (2.0 * loss_chance + difference * (1.0 - difference));
        (gains - losses - n * difference) / variance.sqrt()
    }
}
