//! A study's `report.html`, with nothing fetched from elsewhere, and each of its charts as a file.

mod panels;
mod tables;
pub mod wording;

use greenroom_charts::page::document;
use greenroom_config::Error;
use maud::{Markup, html};

use self::panels::MAX_PANELS;
use super::Findings;
use super::folder::Folder;
use super::plan::Figure;

pub const PAGE: &str = "report.html";

/// One figure as drawn: each panel with the name of its file, and how many panels there would be in all.
type Drawing = (Vec<(String, Markup)>, usize);

fn file_name(figure: usize, panel: Option<usize>) -> String {
    let letter = panel.map(|panel| char::from(b'a' + panel as u8));
    format!("figure-{}{}.svg", figure + 1, String::from_iter(letter))
}

pub fn write(findings: &Findings, folder: &Folder) -> Result<(), Error> {
    let plan = &findings.study.plan;
    let defaults = Figure::defaults(&plan.grid, &findings.outcomes);
    let figures = if plan.figures.is_empty() { &defaults } else { &plan.figures };
    let draw = |(number, figure): (usize, &Figure)| {
        let (charts, wanted) = panels::charts(findings, figure);
        let name = |panel| file_name(number, (wanted > 1).then_some(panel));
        (charts.iter().enumerate().map(|(panel, chart)| (name(panel), chart.draw())).collect(), wanted)
    };
    let drawings: Vec<Drawing> = figures.iter().enumerate().map(draw).collect();

    // The figures of an earlier report would pass for this one's.
    for figure in 0.. {
        let panels = (0..MAX_PANELS).map(Some).chain([None]);
        if panels.filter(|&panel| folder.remove(&file_name(figure, panel))).count() == 0 {
            break;
        }
    }
    for (name, chart) in drawings.iter().flat_map(|(panels, _)| panels) {
        folder.write(name, &chart.0)?;
    }
    folder.write(PAGE, &document(&plan.brief.name, &body(findings, &drawings)))
}

fn body(findings: &Findings, drawings: &[Drawing]) -> Markup {
    let (plan, provenance) = (&findings.study.plan, &findings.study.provenance);
    html! {
        header {
            p.kicker { "Study " (plan.brief.name) " · society " (plan.society) " · " (wording::size(plan)) }
            h1.question { (plan.question.as_ref().unwrap_or(&plan.brief.name)) }
            @if !plan.grid.fixed.is_empty() {
                p.note { "In every run: " @for change in &plan.grid.fixed { code { (change.to_flag()) } " " } }
            }
            @for note in wording::notes(findings) { p.warning { @for (place, part) in note.split('`').enumerate() { @if place % 2 == 1 { code { (part) } } @else { (part) } } } }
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
                p.note { (findings.failures.len()) " of " (findings.tally.failed) ". All are in failures.csv." }
                @for run in &findings.failures {
                    pre { b { (findings.command(run.condition, run.seed)) } "\n" (run.cause.as_deref().unwrap_or_default()) }
                }
            }
        }
        section {
            h2 { "How it was made" }
            details { summary { "The study file" } pre { (plan.brief.text) } }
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
                @for (panels, wanted) in drawings {
                    @for (name, chart) in panels { figure { (chart) figcaption { (name) } } }
                    @if *wanted > panels.len() {
                        p.note { "These are the first " (panels.len()) " of " (wanted) " panels. Choose others with the figure's " code { "where" } "." }
                    }
                }
            }
        }
    }
}
