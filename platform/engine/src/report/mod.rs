//! `report.html`: one page about one run, with nothing fetched from elsewhere.

mod data;
mod incidents;
mod map;
mod marker;
mod tables;
mod timeline;

use greenroom_agents::runtime::Offer;
use greenroom_charts::page::document;
use greenroom_config::Error;
use greenroom_world::{Side, Span, Time};
use maud::{Markup, html};

use self::data::ReportData;
use crate::records::Folder;
use crate::sides;
use crate::society::Society;
use crate::summary::Summary;

/// How many players of a free-for-all the standings list, and how many of those the headline names.
const MAX_STANDINGS: usize = 8;
const HEADLINE_PLAYERS: usize = 3;

/// The report of a finished run, from the records in its folder.
pub(crate) fn page(folder: &Folder, society: &Society, summary: &Summary) -> Result<String, Error> {
    Ok(layout(&ReportData::read(folder, society, summary)?))
}

fn layout(data: &ReportData) -> String {
    let ReportData { society, summary, .. } = data;
    let title = format!("{}, seed {}", society.name, summary.seed);
    let body = html! {
        (page_header(data, &title))
        @if !data.teams.deliveries.is_empty() { section { h2 { "What was delivered" } (tables::deliveries(data)) } }
        @if !data.kinds.is_empty() || data.scores.len() > 1 {
            section {
                h2 { "Timeline" }
                p.note {
                    "The score, and below it each key event"
                    @if data.has_news { ", with how well the published stories covered it" } "."
                }
                (timeline::draw(data))
                (marker::legend(data))
            }
        }
        @if !data.deeds.is_empty() { section { h2 { "What was done" } (tables::deeds(data)) } }
        @if let Some(drawing) = map::draw(data) {
            section {
                h2 { "Where it happened" }
                @if society.setting.stage.rulebook.incidents.is_empty() {
                    p.note { "Markers are as in the timeline. Raised floor is tinted, low cover is brown and water is blue." }
                } @else {
                    (incidents::legend(data))
                }
                (drawing)
            }
        }
        @if has_armed_players(data) { section { h2 { "Players" } (tables::players(data)) } }
        @if !society.setting.stage.rulebook.incidents.is_empty() {
            section { h2 { "Incidents" } (incidents::tables(data)) }
        }
        @if data.has_news && !data.kinds.is_empty() { section { h2 { "Coverage by kind" } (tables::coverage(data)) } }
        @if has_mediator(data) { section { h2 { "Teams" } (tables::teams(data)) } }
        @if data.has_news { section { h2 { "Stories" } (tables::stories(data)) } }
        section { h2 { "Metrics" } (tables::metrics(data)) }
        footer { "Greenroom " (summary.version) " · digest " code { (summary.digest) } }
    };
    document(&title, &body)
}

fn has_armed_players(data: &ReportData) -> bool {
    let rulebook = &data.society.setting.stage.rulebook;
    rulebook.armed && !rulebook.sides.is_empty()
}

fn has_mediator(data: &ReportData) -> bool {
    data.teams.count > 0 || data.society.agents().any(|agent| agent.offers.contains(&Offer::MEDIATOR))
}

/// The main figures that the society has, each with its label.
fn main_figures(data: &ReportData) -> Vec<(String, &'static str)> {
    let count = |metric: &str| data.summary.metrics.count(metric);
    let mut figures = Vec::new();
    if !data.kinds.is_empty() {
        figures.push((count("events.key").to_string(), "key events"));
    }
    if !data.kinds.is_empty() && data.has_news {
        figures.push((percent(data.by_reports.all.coverage), "covered by reports"));
        figures.push((percent(data.by_stories.all.coverage), "covered by stories"));
        figures.push((data.by_stories.all.r#false.to_string(), "false stories"));
    }
    if has_mediator(data) {
        if data.kinds.is_empty() {
            figures.push((count("teams.requested").to_string(), "requests"));
        }
        figures
            .push((format!("{} of {}", count("teams.succeeded"), count("teams.formed")), "teams succeeded"));
    }
    figures
}

fn page_header(data: &ReportData, title: &str) -> Markup {
    let ReportData { society, summary, .. } = data;
    html! {
        header {
            p.kicker {
                (society.setting.stage.rulebook.title)
                @if let Some(map) = summary.society["world"]["map"].as_str() { " on " (map) }
                " · " (clock(summary)) " · " (title)
            }
            h1 { (headline(society, summary)) }
            @if !society.lineups.is_empty() {
                p.lineups { @for (&side, lineup) in &society.lineups {
                    span style=(data.style_of(side)) { b { (lineup) } " plays " (side) ". " }
                } }
            }
            @if summary.cut_short {
                p.warning { "This run was cut short at " (clock(summary)) " of " (society.setting.duration) "." }
            }
            @for failure in &summary.failures {
                p.warning { (failure) }
            }
            dl.figures { @for (value, label) in main_figures(data) { div { dt { (label) } dd { (value) } } } }
        }
    }
}

/// The result of the game, or the society's name if no side plays.
fn headline(society: &Society, summary: &Summary) -> Markup {
    let rulebook = &society.setting.stage.rulebook;
    let score = |side: Side| summary.metrics.count(&format!("score.{side}"));
    match rulebook.sides[..] {
        [] => html! { (society.name) },
        [_] if !rulebook.incidents.is_empty() => html! {
            (summary.metrics.count("incidents.resolved")) " of " (summary.metrics.count("incidents.total"))
            " incidents resolved"
        },
        _ if rulebook.free_for_all => html! {
            @for (index, (player, points)) in standings(society, summary).iter().take(HEADLINE_PLAYERS).enumerate() {
                @if index > 0 { " · " }
                (player) " " (points)
            }
        },
        [side] => html! { span style=(sides::style(side, rulebook)) { "Score " (score(side)) } },
        _ => sides::scoreline(&sides::with_colours(rulebook), |side| score(side) as i64),
    }
}

/// Each side's score, or in a free-for-all the points of the best few players.
pub fn standings(society: &Society, summary: &Summary) -> Vec<(String, f64)> {
    let rulebook = &society.setting.stage.rulebook;
    let metrics = &summary.metrics;
    if !rulebook.free_for_all {
        let score = |side: &Side| metrics.count(&format!("score.{side}"));
        return rulebook.sides.iter().map(|side| (side.to_string(), score(side))).collect();
    }
    let mut players = Vec::new();
    for (metric, value) in metrics.iter() {
        if let Some(player) = metric.strip_prefix("points.")
            && let Some(points) = value
        {
            players.push((player.to_owned(), points));
        }
    }
    players.sort_by(|(_, first), (_, second)| second.total_cmp(first));
    players.truncate(MAX_STANDINGS);
    players
}

/// The time at which the run ended.
pub fn clock(summary: &Summary) -> Time {
    Time::START + Span::TICK * summary.ticks
}

/// A share as a percentage with one decimal, or `n/a`.
pub fn percent(share: Option<f64>) -> String {
    share.map_or("n/a".to_owned(), |share| format!("{:.1}%", 100.0 * share))
}

/// A number of seconds as a whole number with its unit, or `n/a`.
pub fn seconds(seconds: Option<f64>) -> String {
    seconds.map_or("n/a".to_owned(), |seconds| format!("{seconds:.0} s"))
}
