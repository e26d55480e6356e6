//! Findings in words and rounded numbers, for the page and the terminal alike.

use greenroom_charts::numbers::{count, with_interval};
use greenroom_charts::stats::Range;
use greenroom_world::Problem;

use crate::study::findings::Method;
use crate::study::plan::Plan;
use crate::study::{Findings, Shard};

pub fn size(plan: &Plan) -> String {
    let (conditions, seeds) = (plan.grid.conditions as u64, plan.seed_count());
    format!(
        "{} × {} = {}",
        count(conditions, "condition"),
        count(seeds, "seed"),
        count(conditions * seeds, "run")
    )
}

/// An outcome in one condition, starred if it differs from the baseline.
pub fn cell(findings: &Findings, metric: &str, condition: usize) -> String {
    let estimate = findings.estimates[metric].of(condition);
    let n = estimate.n;
    let compared = findings.compared(metric);
    let comparison = compared.binary_search_by_key(&condition, |comparison| comparison.condition);
    let star = if comparison.is_ok_and(|place| compared[place].is_significant()) { " *" } else { "" };
    let fewer = (1..findings.study.plan.seed_count()).contains(&n).then(|| format!(" (n = {n})"));
    format!("{}{}{star}", with_interval(&estimate), fewer.unwrap_or_default())
}

pub fn legend(findings: &Findings) -> String {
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
pub fn notes(findings: &Findings) -> Vec<String> {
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
