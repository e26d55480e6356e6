//! Findings in words and rounded numbers, for the page and the terminal alike.

use greenroom_world::Problem;

use crate::study::findings::Method;
use crate::study::plan::Plan;
use crate::study::stats::{Estimate, Range};
use crate::study::{Findings, Shard};

/// How far from the middle of its interval a mean may be, in half-widths, for `±` to be right as printed.
const SYMMETRY: f64 = 0.005;

pub(crate) fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub(crate) fn size(plan: &Plan) -> String {
    let (conditions, seeds) = (plan.grid.conditions as u64, plan.seed_count());
    format!(
        "{} × {} = {}",
        count(conditions, "condition"),
        count(seeds, "seed"),
        count(conditions * seeds, "run")
    )
}

/// A number to the place of the second digit of its `error`, or else to four digits.
pub(crate) fn rounded(value: f64, error: Option<f64>) -> String {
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
pub(super) fn give_or_take(value: Option<f64>, high: Option<f64>) -> String {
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
pub(super) fn with_interval(estimate: &Estimate) -> String {
    if let (Some(mean), Some((low, high))) = (estimate.mean, estimate.interval()) {
        let reach = (high - low) / 2.0;
        let shown = |value: f64| rounded(value, Some(reach));
        if (mean - f64::midpoint(low, high)).abs() > SYMMETRY * reach {
            return format!("{} ({} to {})", shown(mean), shown(low), shown(high));
        }
    }
    give_or_take(estimate.mean, estimate.ci_high)
}

pub(crate) fn chance(p: f64) -> String {
    if p < 0.001 { "< 0.001".to_owned() } else { format!("{p:.3}") }
}

/// An outcome in one condition, starred if it differs from the baseline.
pub(crate) fn cell(findings: &Findings, metric: &str, condition: usize) -> String {
    let estimate = findings.estimates[metric].of(condition);
    let n = estimate.n;
    let compared = findings.compared(metric);
    let comparison = compared.binary_search_by_key(&condition, |comparison| comparison.condition);
    let star = if comparison.is_ok_and(|place| compared[place].is_significant()) { " *" } else { "" };
    let fewer = (1..findings.study.plan.seed_count()).contains(&n).then(|| format!(" (n = {n})"));
    format!("{}{}{star}", with_interval(&estimate), fewer.unwrap_or_default())
}

pub(crate) fn legend(findings: &Findings) -> String {
    let mut legend = match findings.study.plan.seed_count() {
        1 => "With one seed there is no spread, interval or test.".to_owned(),
        seeds => format!("Means of {seeds} seeds, with their 95% intervals."),
    };
    if findings.ranges.values().any(|range| *range == Range::Binary) && findings.tally.ok > 0 {
        legend += " Outcomes of 0 or 1 have Wilson's interval.";
    }
    let tested = || findings.comparisons.iter().filter(|comparison| comparison.test.p.is_some());
    if let Some(any) = tested().next() {
        let tests = match any.method {
            _ if tested().any(|other| other.method != any.method) => {
                "paired t-test, or McNemar's exact test for outcomes of 0 or 1"
            }
            Method::PairedT => "paired t-test",
            Method::McNemar => "McNemar's exact test",
        };
        legend += &format!(" A star marks a difference from {} ({tests}, Holm's p < 0.05).", any.baseline);
    }
    legend
}

/// What a reader must know before trusting the tables.
pub(crate) fn notes(findings: &Findings) -> Vec<String> {
    let (plan, tally) = (&findings.study.plan, &findings.tally);
    let runs = |number| count(number, "run");
    let shard = plan.brief.shard;
    let mut notes: Vec<String> = [
        (
            u64::from(shard != Shard::WHOLE),
            format!("This is only {shard}. Join the shards with `greenroom merge`."),
        ),
        (
            tally.waiting,
            format!(
                "The study was stopped with {} to go. The same command goes on from here.",
                runs(tally.waiting)
            ),
        ),
        (
            tally.failed,
            format!(
                "The statistics leave out {} that failed: see failures.csv. --retry plays them again.",
                runs(tally.failed)
            ),
        ),
        (
            tally.kept_role_failures,
            format!(
                "The statistics include {} in which a role failed, as `keep_role_failures` asks.",
                runs(tally.kept_role_failures)
            ),
        ),
        (
            tally.irreproducible,
            format!("A process missed its deadline in {}, which may not repeat.", runs(tally.irreproducible)),
        ),
        (
            tally.builds.saturating_sub(1),
            format!("The runs may be from {} builds of the program.", tally.builds),
        ),
        (
            tally.other_seeds,
            format!("The folder also keeps {} of other seeds, not shown here.", runs(tally.other_seeds)),
        ),
    ]
    .into_iter()
    .filter_map(|(number, note)| (number > 0).then_some(note))
    .collect();
    if tally.ok == 0 {
        return notes;
    }
    let mut wanted: Vec<&str> = plan.derived.iter().flat_map(|(_, formula)| formula.metrics()).collect();
    wanted.extend(findings.estimates.keys().map(String::as_str));
    wanted.sort_unstable();
    wanted.dedup();
    notes.extend(wanted.into_iter().filter_map(|metric| remark(findings, metric)));
    notes
}

fn remark(findings: &Findings, metric: &str) -> Option<String> {
    let is_known = |name: &str| findings.metrics.iter().any(|known| known == name);
    if !is_known(metric) {
        let is_difference = metric.match_indices('-').any(|(minus, _)| is_known(&metric[..minus]));
        let hint = match Problem::nearest(metric, &findings.metrics) {
            _ if is_difference => "Put spaces around a minus sign.".to_owned(),
            Some(nearest) => format!("Did you mean `{nearest}`?"),
            None => "The headings of results.csv name those that do.".to_owned(),
        };
        return Some(format!("The metric `{metric}` never appears in any run. {hint}"));
    }
    let estimates = findings.estimates.get(metric)?;
    let mut spreads =
        estimates.iter().filter(|estimate| estimate.n > 1).map(|estimate| estimate.sd).peekable();
    if estimates.iter().all(|estimate| estimate.n == 0) {
        Some(format!("`{metric}` has no value in any run."))
    } else if spreads.peek().is_some() && spreads.all(|sd| sd == Some(0.0)) {
        Some(format!("`{metric}` has no variance: within a condition, it is the same for every seed."))
    } else {
        None
    }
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
