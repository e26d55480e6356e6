//! Numbers as a reader should see them: rounded to the digits that their intervals earn.

use crate::stats::Estimate;

/// How far from the middle of its interval a mean may be, in half-widths, for `±` to be right as printed.
const SYMMETRY: f64 = 0.005;

pub fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A number to the place of the second digit of its `error`, or else to four digits.
pub fn rounded(value: f64, error: Option<f64>) -> String {
    let error = error.filter(|error| *error > 0.0 && error.is_finite());
    let scale = error.unwrap_or(0.0).max(value.abs());
    if scale != 0.0 && !(1e-5..1e12).contains(&scale) {
        return format!("{value:.2e}");
    }
    let decimals = |size: f64, digits: f64| (digits - 1.0 - size.log10().floor()).clamp(0.0, 9.0) as usize;
    let text = match error {
        Some(error) => format!("{value:.0$}", decimals(error, 2.0)),
        None => format!("{value:.0$}", decimals(scale, 4.0)).parse().unwrap_or(value).to_string(),
    };
    if text.contains(|digit| ('1'..='9').contains(&digit)) { text } else { text.replace('-', "") }
}

/// A value with half its interval, as in `0.62 ± 0.03`.
pub fn give_or_take(value: Option<f64>, high: Option<f64>) -> String {
    match (value, high) {
        (None, _) => "no value".to_owned(),
        (Some(value), None) => rounded(value, None),
        (Some(value), Some(high)) => {
            let reach = Some(high - value);
            format!("{} ± {}", rounded(value, reach), rounded(high - value, reach))
        }
    }
}

/// A mean with its interval: `0.62 ± 0.03`, or `0.17 (0.03 to 0.56)` where one side reaches further.
pub fn with_interval(estimate: &Estimate) -> String {
    if let (Some(mean), Some((low, high))) = (estimate.mean, estimate.interval()) {
        let reach = (high - low) / 2.0;
        let shown = |value: f64| rounded(value, Some(reach));
        if (mean - f64::midpoint(low, high)).abs() > SYMMETRY * reach {
            return format!("{} ({} to {})", shown(mean), shown(low), shown(high));
        }
    }
    give_or_take(estimate.mean, estimate.ci_high)
}

pub fn chance(p: f64) -> String {
    if p < 0.001 { "< 0.001".to_owned() } else { format!("{p:.3}") }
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
