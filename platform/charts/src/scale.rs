//! A linear axis whose ticks are round numbers: multiples of 1, 2 or 5 times a power of ten.

/// A step is chosen so that the values span at most this many.
const MAX_STEPS: f64 = 6.0;
/// A relative difference this small is taken for floating-point rounding.
const TOLERANCE: f64 = 1e-9;
/// Larger values would overflow once rounded outwards.
const LARGEST_VALUE: f64 = 1e300;
/// Smaller values are taken for 0.
const SMALLEST_VALUE: f64 = 1e-200;
/// How far outside the axis a value may be placed, in lengths of the axis. It keeps coordinates short.
const MAX_OVERSHOOT: f64 = 1e3;
/// Labels use scientific notation if they would need more decimals than this, or are as large as `LARGE_LABEL`.
const MAX_DECIMALS: usize = 6;
const LARGE_LABEL: f64 = 1e9;

/// The range of an axis, and the step between its ticks.
#[derive(Debug, Clone, Copy)]
pub struct Scale {
    pub(crate) low: f64,
    pub(crate) high: f64,
    step: f64,
}

impl Scale {
    /// The narrowest round range that holds the values.
    pub fn around(values: impl IntoIterator<Item = f64>) -> Self {
        let mut values = values.into_iter().map(|value| value.clamp(-LARGEST_VALUE, LARGEST_VALUE));
        let first = values.next().unwrap_or(0.0);
        let mut low = first;
        let mut high = first;
        for value in values {
            low = low.min(value);
            high = high.max(value);
        }
        let are_all_equal = high - low <= TOLERANCE * high.abs().max(SMALLEST_VALUE);
        if are_all_equal && high.abs() < SMALLEST_VALUE {
            low = 0.0;
            high = 1.0;
        } else if are_all_equal {
            low -= low.abs() / 2.0;
            high += high.abs() / 2.0;
        }
        let step = round_step(high - low);
        Self {
            low: (low / step + TOLERANCE).floor() * step,
            high: (high / step - TOLERANCE).ceil() * step,
            step,
        }
    }

    /// This scale, without the part where no value can be.
    pub fn within(self, (least, most): (f64, f64)) -> Self {
        Self { low: self.low.max(least), high: self.high.min(most), ..self }
    }

    /// A scale with these ends, whether or not they are round.
    pub fn exactly(low: f64, high: f64) -> Self {
        Self { low, high, step: round_step(high - low) }
    }

    /// How far along the axis a value lies: from 0 to 1 if it is within the range.
    pub(crate) fn fraction(&self, value: f64) -> f64 {
        ((value - self.low) / (self.high - self.low)).clamp(-MAX_OVERSHOOT, MAX_OVERSHOOT)
    }

    /// Each tick's value, and its label once multiplied by `factor`.
    pub fn ticks(&self, factor: f64) -> Vec<(f64, String)> {
        let decimals = (-(self.step * factor).log10() - TOLERANCE).ceil().max(0.0) as usize;
        let is_scientific =
            decimals > MAX_DECIMALS || self.low.abs().max(self.high.abs()) * factor >= LARGE_LABEL;
        let first = (self.low / self.step - TOLERANCE).ceil();
        let mut ticks = Vec::new();
        // Rounding the ends outwards adds steps, but never doubles their number.
        for index in 0..=2 * MAX_STEPS as usize {
            // Adding 0 turns -0 into 0.
            let value = (first + index as f64) * self.step + 0.0;
            if value <= self.high + self.step * TOLERANCE {
                let shown = value * factor;
                let label =
                    if is_scientific { format!("{shown:.2e}") } else { format!("{shown:.decimals$}") };
                ticks.push((value, label));
            }
        }
        ticks
    }
}

/// The smallest round step that covers `length` in `MAX_STEPS` steps.
fn round_step(length: f64) -> f64 {
    let least = length / MAX_STEPS;
    let power = 10_f64.powf(least.log10().floor());
    let step = [1.0, 2.0, 5.0].into_iter().map(|digit| digit * power).find(|step| *step >= least);
    step.unwrap_or(10.0 * power)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_are_round_and_hold_the_values_however_odd() {
        for (values, factor, expected) in [
            (&[0.31, 0.68][..], 100.0, "30 40 50 60 70"),
            (&[-0.25, 0.3], 1.0, "-0.3 -0.2 -0.1 0.0 0.1 0.2 0.3"),
            (&[4.0], 1.0, "2 3 4 5 6"),
            (&[0.0], 1.0, "0.0 0.2 0.4 0.6 0.8 1.0"),
            (&[], 1.0, "0.0 0.2 0.4 0.6 0.8 1.0"),
            (&[f64::MIN, f64::MAX], 1.0, "-1.00e300 -5.00e299 0.00e0 5.00e299 1.00e300"),
        ] {
            let ticks = Scale::around(values.iter().copied()).ticks(factor);
            assert_eq!(ticks.into_iter().map(|(_, label)| label).collect::<Vec<_>>().join(" "), expected);
        }
    }
}
