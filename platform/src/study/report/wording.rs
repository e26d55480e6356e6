//! Findings in words and rounded numbers, for the page and the terminal alike.

use greenroom_world::Problem;

use crate::study::plan::Plan;
use crate::study::stats::Estimate;
use crate::study::{Findings, Shard};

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

pub(crate) fn chance(p: f64) -> String {
    if p < 0.001 { "< 0.001".to_owned() } else { format!("{p:.3}") }
}

/// An outcome in one condition, starred if it differs from the baseline.
pub(crate) fn cell(findings: &Findings, metric: &str, condition: usize) -> String {
    let Estimate { n, mean, ci_high, .. } = findings.estimates[metric][condition];
    let compared = findings.compared(metric);
    let comparison = compared.binary_search_by_key(&condition, |comparison| comparison.condition);
    let star = if comparison.is_ok_and(|place| compared[place].is_significant()) { " *" } else { "" };
    let fewer = (1..findings.study.plan.seed_count()).contains(&n).then(|| format!(" (n = {n})"));
    format!("{}{}{star}", give_or_take(mean, ci_high), fewer.unwrap_or_default())
}

pub(crate) fn legend(findings: &Findings) -> String {
    let means = match findings.study.plan.seed_count() {
        1 => "With one seed there is no spread, interval or test.".to_owned(),
        seeds => format!("Means of {seeds} seeds, ± half their 95% interval."),
    };
    match findings.comparisons.iter().find(|comparison| comparison.test.p.is_some()) {
        Some(any) => format!(
            "{means} A star marks a difference from {} (paired t-test, Holm's p < 0.05).",
            any.baseline
        ),
        None => means,
    }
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
