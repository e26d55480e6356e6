//! Formatting numbers for a reader, with no more digits than their confidence intervals justify.

use crate::stats::Estimate;

/// How far from the middle of its interval a mean may be, in half-widths, for `±` to be right as printed.
const SYMMETRY: f64 = 0.005;
/// Numbers of a size outside this range are written in scientific notation.
const PLAIN_SIZES: std::ops::Range<f64> = 1e-5..1e12;
/// The significant digits of an error, and of a number that has no error.
const ERROR_DIGITS: f64 = 2.0;
const PLAIN_DIGITS: f64 = 4.0;
const MAX_DECIMALS: f64 = 9.0;
/// A p-value below this would round to 0.
const SMALLEST_P: f64 = 0.001;

/// A number with its noun, in the plural unless the number is 1.
pub fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A number, rounded at the second significant digit of its `error`, or else to four significant digits.
pub fn rounded(value: f64, error: Option<f64>) -> String {
    let error = error.filter(|error| *error > 0.0 && error.is_finite());
    let size = error.unwrap_or(0.0).max(value.abs());
    if size != 0.0 && !PLAIN_SIZES.contains(&size) {
        return format!("{value:.2e}");
    }
    let text = match error {
        Some(error) => format!("{value:.0$}", decimals_for(error, ERROR_DIGITS)),
        None => {
            let padded = format!("{value:.0$}", decimals_for(size, PLAIN_DIGITS));
            // Parsing and printing again drops the trailing zeros.
            padded.parse().unwrap_or(value).to_string()
        }
    };
    let rounds_to_zero = !text.contains(|digit| ('1'..='9').contains(&digit));
    if rounds_to_zero { text.replace('-', "") } else { text }
}

/// How many decimals show `digits` significant digits of a number of this size.
fn decimals_for(size: f64, digits: f64) -> usize {
    (digits - 1.0 - size.log10().floor()).clamp(0.0, MAX_DECIMALS) as usize
}

/// A value with half its interval, as in `0.62 ± 0.03`.
pub fn give_or_take(value: Option<f64>, high: Option<f64>) -> String {
    match (value, high) {
        (None, _) => "no value".to_owned(),
        (Some(value), None) => rounded(value, None),
        (Some(value), Some(high)) => {
            let half_width = Some(high - value);
            format!("{} ± {}", rounded(value, half_width), rounded(high - value, half_width))
        }
    }
}

/// A mean with its interval: `0.62 ± 0.03`, or `0.17 (0.03 to 0.56)` where one side reaches further.
pub fn with_interval(estimate: &Estimate) -> String {
    if let (Some(mean), Some((low, high))) = (estimate.mean, estimate.interval()) {
        let half_width = (high - low) / 2.0;
        let shown = |value: f64| rounded(value, Some(half_width));
        if (mean - f64::midpoint(low, high)).abs() > SYMMETRY * half_width {
            return format!("{} ({} to {})", shown(mean), shown(low), shown(high));
        }
    }
    give_or_take(estimate.mean, estimate.ci_high)
}

/// A p-value, to three decimals.
pub fn chance(p: f64) -> String {
    if p < SMALLEST_P { format!("< {SMALLEST_P}") } else { format!("{p:.3}") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_has_as_many_digits_as_its_interval_earns() {
        for (value, high, expected) in [
            (0.61234, Some(0.6301), "0.612 ± 0.018"),
            (23012.67, Some(23200.0), "23013 ± 187"),
            (-0.0001, Some(0.5), "0.00 ± 0.50"),
            (3.0, Some(3.0), "3 ± 0"),
            (0.0, None, "0"),
            (2.0 / 3.0, None, "0.6667"),
            (1e300, None, "1.00e300"),
        ] {
            assert_eq!(give_or_take(Some(value), high), expected);
        }
    }
}
