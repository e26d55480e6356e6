//! Findings in words and rounded numbers, for the page and the terminal alike.

use greenroom_charts::numbers::{count, with_interval};
use greenroom_charts::stats::Range;
use greenroom_world::Problem;

use crate::study::findings::Method;
use crate::study::plan::Plan;
use crate::study::{Findings, Shard};

/// A study's size, such as `6 conditions × 10 seeds = 60 runs`.
pub fn size(plan: &Plan) -> String {
    let conditions = plan.grid.conditions as u64;
    let seeds = plan.seed_count();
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
    let mut cell = with_interval(&estimate);
    if (1..findings.study.plan.seed_count()).contains(&estimate.n) {
        cell += &format!(" (n = {})", estimate.n);
    }
    let comparisons = findings.comparisons_of(metric);
    let found = comparisons.binary_search_by_key(&condition, |comparison| comparison.condition);
    if found.is_ok_and(|index| comparisons[index].is_significant()) {
        cell += " *";
    }
    cell
}

/// Says what the intervals and the stars in the table of means are.
pub fn legend(findings: &Findings) -> String {
    let mut legend = match findings.study.plan.seed_count() {
        1 => "With one seed there is no spread, interval or test.".to_owned(),
        seeds if !findings.is_whole() => format!("Means of up to {seeds} seeds, with their 95% intervals."),
        seeds => format!("Means of {seeds} seeds, with their 95% intervals."),
    };
    if findings.ranges.values().any(|range| *range == Range::Binary) && findings.run_counts.ok > 0 {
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
    let plan = &findings.study.plan;
    let counts = &findings.run_counts;
    let mut notes = Vec::new();
    if plan.request.shard != Shard::WHOLE {
        notes.push(format!("This is only {}. Join the shards with `greenroom merge`.", plan.request.shard));
    }
    if counts.waiting > 0 && plan.is_budget_spent(findings.spent_tokens) {
        let runs = count(counts.waiting, "run");
        notes.push(format!(
            "The study has spent {} tokens, which is its budget, with {runs} to go. Raise `token_budget` in its \
             file, and the same command goes on from here.",
            findings.spent_tokens
        ));
    } else if counts.waiting > 0 {
        let runs = count(counts.waiting, "run");
        notes.push(format!("The study was stopped with {runs} to go. The same command goes on from here."));
    }
    if counts.failed > 0 {
        let runs = count(counts.failed, "run");
        let is_budget_spent = plan.is_budget_spent(findings.spent_tokens);
        let when = if is_budget_spent { ", once you have raised the spent `token_budget`" } else { "" };
        notes.push(format!(
            "The statistics leave out {runs} that failed: see failures.csv. --retry plays them again{when}."
        ));
    }
    if counts.kept_role_failures > 0 {
        let runs = count(counts.kept_role_failures, "run");
        notes.push(format!(
            "The statistics include {runs} in which a role failed, as `keep_role_failures` asks."
        ));
    }
    if counts.irreproducible > 0 && !plan.keeps_answers() && plan.request.answers.is_none() {
        let runs = count(counts.irreproducible, "run");
        notes.push(format!(
            "A process or a language model answered in {runs}, which may not repeat. To be sure of that, add \"answers\" to `keep`."
        ));
    }
    if counts.builds > 1 {
        notes.push(format!("The runs may be from {} builds of the program.", counts.builds));
    }
    if counts.other_seeds > 0 {
        let runs = count(counts.other_seeds, "run");
        notes.push(format!("The folder also keeps {runs} of other seeds, not shown here."));
    }
    notes.extend(findings.table_notes.iter().cloned());
    if counts.ok == 0 {
        return notes;
    }
    let mut used_metrics: Vec<&str> =
        plan.derived.iter().flat_map(|(_, formula)| formula.metrics()).collect();
    used_metrics.extend(findings.estimates.keys().map(String::as_str));
    used_metrics.extend(plan.shares.iter().map(String::as_str));
    used_metrics.sort_unstable();
    used_metrics.dedup();
    notes.extend(used_metrics.into_iter().filter_map(|metric| metric_note(findings, metric)));
    notes
}

/// A warning about a metric that is unknown, has no value or has no variance.
fn metric_note(findings: &Findings, metric: &str) -> Option<String> {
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
