//! A study's `report.html`, with nothing fetched from elsewhere, and each of its charts as a file.

mod answer;
mod panels;
mod tables;
pub mod wording;

use greenroom_charts::page::document;
use greenroom_config::Error;
use maud::{Markup, html};

use self::panels::{MAX_PANELS, Panels};
use super::Findings;
use super::folder::Folder;
use super::plan::Figure;

/// The name of the report's file.
pub const PAGE: &str = "report.html";

/// One figure as drawn.
struct Drawing {
    /// The name of each panel's file, with its SVG.
    panels: Vec<(String, Markup)>,
    /// How many panels there would be without a limit.
    total_panels: usize,
}

pub(super) fn write(findings: &Findings, folder: &Folder) -> Result<(), Error> {
    let plan = &findings.study.plan;
    let defaults = Figure::defaults(&plan.grid, &findings.outcomes);
    let figures = if plan.figures.is_empty() { &defaults } else { &plan.figures };
    let drawings: Vec<Drawing> =
        figures.iter().enumerate().map(|(index, figure)| draw(findings, figure, index)).collect();
    remove_old_figures(folder);
    for (name, svg) in drawings.iter().flat_map(|drawing| &drawing.panels) {
        folder.write(name, &svg.0)?;
    }
    folder.write(PAGE, &document(&plan.request.name, &body(findings, &drawings)))
}

fn draw(findings: &Findings, figure: &Figure, figure_index: usize) -> Drawing {
    let Panels { charts, total } = panels::panels(findings, figure);
    let mut panels = Vec::new();
    for (index, chart) in charts.iter().enumerate() {
        let panel = if total > 1 { Some(index) } else { None };
        panels.push((file_name(figure_index, panel), chart.draw()));
    }
    Drawing { panels, total_panels: total }
}

/// `figure-1.svg` for a figure of one panel, and otherwise `figure-1a.svg` and so on.
fn file_name(figure: usize, panel: Option<usize>) -> String {
    let number = figure + 1;
    match panel {
        Some(panel) => format!("figure-{number}{}.svg", char::from(b'a' + panel as u8)),
        None => format!("figure-{number}.svg"),
    }
}

/// The figures of an earlier report would pass for this one's.
fn remove_old_figures(folder: &Folder) {
    for figure in 0.. {
        let mut has_removed = folder.remove(&file_name(figure, None));
        for panel in 0..MAX_PANELS {
            has_removed |= folder.remove(&file_name(figure, Some(panel)));
        }
        if !has_removed {
            break;
        }
    }
}

/// Text in which what stands between backticks is set as code.
fn with_code_spans(text: &str) -> Markup {
    html! {
        @for (index, part) in text.split('`').enumerate() {
            @if index % 2 == 1 { code { (part) } } @else { (part) }
        }
    }
}

fn body(findings: &Findings, drawings: &[Drawing]) -> Markup {
    let plan = &findings.study.plan;
    let provenance = &findings.study.provenance;
    html! {
        header {
            p.kicker { "Study " (plan.request.name) " · society " (plan.society) " · " (wording::size(plan)) }
            h1.question { (plan.question.as_ref().unwrap_or(&plan.request.name)) }
            @if !plan.grid.fixed.is_empty() {
                p.note { "In every run: " @for change in &plan.grid.fixed { code { (change.to_flag()) } " " } }
            }
            @for note in wording::notes(findings) { p.warning { (with_code_spans(&note)) } }
            @for (metric, answer) in answer::answers(findings) { p.answer { b { (metric) } ": " (answer) } }
        }
        @if !drawings.is_empty() { (figures(drawings, plan.seed_count())) }
        section { h2 { "Means" } p.note { (wording::legend(findings)) " Every metric is in summary.csv." } (tables::means(findings)) }
        @if let Some(any) = findings.comparisons.first() {
            section {
                h2 { "Against the baseline" }
                p.note {
                    "Each condition minus " (any.baseline) " with the other keys the same, paired by seed. The effect size is the "
                    "mean difference in standard deviations of the differences. Holm's p allows for all the tests in its table. "
                    "Where t is \"exact\", the outcome is 0 or 1, and has McNemar's exact test and Tango's interval."
                }
                @for metric in &findings.outcomes { h3 { (metric) } (tables::comparisons(findings, metric)) }
            }
        }
        @if !findings.trends.is_empty() {
            section {
                h2 { "Trends" }
                p.note { "Straight lines by least squares, with half the slope's 95% interval, which allows for runs that share a seed. These p-values are not corrected." }
                (tables::trends(findings))
            }
        }
        @if !findings.failures.is_empty() {
            section {
                h2 { "Failed runs" }
                p.note { (findings.failures.len()) " of " (findings.run_counts.failed) ". All are in failures.csv." }
                @for run in &findings.failures {
                    pre { b { (findings.command(run.condition, run.seed)) } "\n" (run.cause.as_deref().unwrap_or_default()) }
                }
            }
        }
        section {
            h2 { "How it was made" }
            details { summary { "The study file" } pre { (plan.request.text) } }
            details { summary { "The command that plays one run of each condition" } (tables::commands(findings)) }
            details { summary { "The files that it read" } (tables::inputs(findings)) }
        }
        footer { "Greenroom " (provenance.version) " · seeds " (plan.seeds.start()) " to " (plan.seeds.end()) " · build " code { (provenance.build) } }
    }
}

fn figures(drawings: &[Drawing], seeds: u64) -> Markup {
    html! {
        section {
            h2 { "Figures" }
            @if seeds > 1 { p.note { "Each point or bar is a mean over seeds, and its whiskers are its 95% interval." } }
            div.panels {
                @for Drawing { panels, total_panels } in drawings {
                    @for (name, chart) in panels { figure { (chart) figcaption { (name) } } }
                    @if *total_panels > panels.len() {
                        p.note { "These are the first " (panels.len()) " of " (total_panels) " panels. Choose others with the figure's " code { "where" } "." }
                    }
                }
            }
        }
    }
}
