//! The tables of a study's page.

use greenroom_charts::numbers::{chance, give_or_take, rounded, with_interval};
use maud::{Markup, html};

use super::wording;
use crate::study::Findings;
use crate::study::findings::Comparison;
use crate::study::trends::Trend;

const MAX_ROWS: usize = 200;

/// A table of at most [`MAX_ROWS`] rows, with a note if there are more.
fn table(headings: Markup, rows: impl ExactSizeIterator<Item = Markup>, where_to_find_all: &str) -> Markup {
    let count = rows.len();
    html! {
        div.scroll { table {
            thead { tr { (headings) } }
            tbody { @for row in rows.take(MAX_ROWS) { tr { (row) } } }
        } }
        @if count > MAX_ROWS { p.note { "These are the first " (MAX_ROWS) " of " (count) ". " (where_to_find_all) } }
    }
}

fn key_headings(findings: &Findings) -> Markup {
    html! { @for factor in &findings.study.plan.grid.factors { th { (factor.key) } } }
}

fn level_cells(findings: &Findings, condition: usize) -> Markup {
    html! { @for factor in &findings.study.plan.grid.factors { td.level data-label=(factor.key) { (factor.level(condition).label) } } }
}

fn number_headings(headings: &[&str]) -> Markup {
    html! { @for heading in headings { th.number { (heading) } } }
}

pub(super) fn means(findings: &Findings) -> Markup {
    let row = |condition| {
        html! {
            (level_cells(findings, condition))
            @for metric in &findings.outcomes {
                @let cell = wording::cell(findings, metric, condition);
                td.number data-label=(metric) { (cell.trim_end_matches(" *")) span.star { @if cell.ends_with('*') { "*" } } }
            }
        }
    };
    let headings = html! { (key_headings(findings)) @for metric in &findings.outcomes { th.number { (metric) span.star {} } } };
    let rows = (0..findings.study.plan.grid.conditions).map(row);
    html! { div.cards { (table(headings, rows, "All are in summary.csv.")) } }
}

pub(super) fn comparisons(findings: &Findings, metric: &str) -> Markup {
    let row = |comparison: &Comparison| {
        let Comparison { condition, difference, test, p_holm, .. } = comparison;
        html! {
            (level_cells(findings, *condition))
            td.number { (difference.n) }
            td.number.found[comparison.is_significant()] { (with_interval(difference)) }
            @if let (Some(p), Some(p_holm)) = (test.p, p_holm) {
                td.number { @if let Some(effect) = test.effect_size { (format!("{effect:.2}")) } }
                td.number { @if let Some(t) = test.t { (format!("{t:.2}")) } @else { "exact" } }
                td.number { (chance(p)) }
                td.number.found[comparison.is_significant()] { (chance(*p_holm)) }
            } @else {
                td.note colspan="4" { @match (difference.n, difference.sd) {
                    (0 | 1, _) => "no test: it needs two pairs",
                    (_, None) => "no test: the values are too large",
                    _ => "no test: the difference is the same for every seed",
                } }
            }
        }
    };
    let headings = html! { (key_headings(findings)) (number_headings(&["Pairs", "Difference", "Effect size", "t", "p", "Holm's p"])) };
    table(headings, findings.comparisons_of(metric).iter().map(row), "All are in comparisons.csv.")
}

pub(super) fn trends(findings: &Findings) -> Markup {
    let grid = &findings.study.plan.grid;
    let row = |Trend { condition, factor, metric, fit, by_seed, .. }: &Trend| {
        html! {
            td { (metric) }
            td { (grid.factors[*factor].axis_label()) }
            td { (grid.describe(*condition, |other| !grid.moves_with(*factor, other))) }
            td.number { (fit.n) }
            td.number { (give_or_take(fit.slope, by_seed.by_seed_ci_high)) }
            td.number { @if let Some(intercept) = fit.intercept { (rounded(intercept, fit.intercept_se)) } }
            @if let (Some(share), Some(p)) = (fit.r_squared, by_seed.by_seed_p) {
                td.number { (format!("{share:.2}")) }
                td.number { (chance(p)) }
            } @else {
                td.note colspan="2" { @if by_seed.by_seed_se.is_some() { "no test: every seed has this slope" } @else { "no test: too few points or seeds" } }
            }
        }
    };
    let headings = html! { th { "Metric" } th { "On" } th { "Where" } (number_headings(&["n", "Slope", "Intercept", "R²", "p"])) };
    table(headings, findings.trends.iter().map(row), "All are in regressions.csv.")
}

pub(super) fn commands(findings: &Findings) -> Markup {
    let plan = &findings.study.plan;
    let row = |condition| html! { (level_cells(findings, condition)) td { code { (findings.command(condition, *plan.seeds.start())) } } };
    table(
        html! { (key_headings(findings)) th { "Command" } },
        (0..plan.grid.conditions).map(row),
        "--dry-run prints all.",
    )
}

pub(super) fn inputs(findings: &Findings) -> Markup {
    let row = |(file, hash): (&String, &String)| html! { td { (file) } td { code { (hash) } } };
    table(
        html! { th { "File" } th { "Hash" } },
        findings.study.hashes().into_iter().map(row),
        "All are in study.sqlite.",
    )
}
