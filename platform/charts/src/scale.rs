//! A numeric axis with round ticks.

const MOST_STEPS: f64 = 6.0;

#[derive(Debug, Clone, Copy)]
pub struct Scale {
    pub(crate) low: f64,
    pub(crate) high: f64,
    step: f64,
}

impl Scale {
    /// The narrowest round range that holds the values.
    pub fn around(values: impl IntoIterator<Item = f64>) -> Self {
        // The ends of the number line would overflow once rounded outwards.
        let values = values.into_iter().map(|value| value.clamp(-1e300, 1e300));
        let ends =
            values.map(|value| (value, value)).reduce(|ends, next| (ends.0.min(next.0), ends.1.max(next.1)));
        let (mut low, mut high) = ends.unwrap_or((0.0, 1.0));
        if high - low <= 1e-9 * high.abs().max(1e-200) {
            (low, high) = if high.abs() < 1e-200 {
                (0.0, 1.0)
            } else {
                (low - low.abs() / 2.0, high + high.abs() / 2.0)
            };
        }
        let Self { step, .. } = Self::exactly(low, high);
        Self { low: (low / step + 1e-9).floor() * step, high: (high / step - 1e-9).ceil() * step, step }
    }

    /// The same, without the part where no value can be.
    pub fn within(self, (least, most): (f64, f64)) -> Self {
        Self { low: self.low.max(least), high: self.high.min(most), ..self }
    }

    pub fn exactly(low: f64, high: f64) -> Self {
        let least = (high - low) / MOST_STEPS;
        let power = 10_f64.powf(least.log10().floor());
        let step = [1.0, 2.0, 5.0].into_iter().map(|digit| digit * power).find(|step| *step >= least);
        Self { low, high, step: step.unwrap_or(10.0 * power) }
    }

    /// How far along a value lies: from 0 to 1 within the range, and never absurdly far outside it.
    pub(crate) fn share(&self, value: f64) -> f64 {
        ((value - self.low) / (self.high - self.low)).clamp(-1e3, 1e3)
    }

    /// Each tick's value, and its label once multiplied by `factor`.
    pub(crate) fn ticks(&self, factor: f64) -> Vec<(f64, String)> {
        let first = (self.low / self.step - 1e-9).ceil();
        let values = (0..=2 * MOST_STEPS as usize).map(|number| (first + number as f64) * self.step + 0.0);
        let decimals = (-(self.step * factor).log10() - 1e-9).ceil().max(0.0) as usize;
        let is_extreme = decimals > 6 || self.low.abs().max(self.high.abs()) * factor >= 1e9;
        let label =
            |shown: f64| if is_extreme { format!("{shown:.2e}") } else { format!("{shown:.decimals$}") };
        values
            .filter(|value| *value <= self.high + self.step * 1e-9)
            .map(|value| (value, label(value * factor)))
            .collect()
    }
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
