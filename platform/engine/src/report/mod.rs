//! `report.html`: one page about one run, with nothing fetched from elsewhere.

mod account;
mod map;
mod marker;
mod tables;
mod timeline;

use greenroom_charts::page::document;
use greenroom_config::Error;
use greenroom_world::{Span, Time};
use maud::{Markup, html};

use self::account::Account;
use crate::records::Folder;
use crate::society::Society;
use crate::summary::Summary;

const MAX_STANDINGS: usize = 8;

pub(crate) fn page(folder: &Folder, society: &Society, summary: &Summary) -> Result<String, Error> {
    Ok(layout(&Account::read(folder, society, summary)?))
}

fn layout(account: &Account) -> String {
    let Account { society, summary, .. } = account;
    let title = format!("{}, seed {}", society.name, summary.seed);
    let body = html! {
        (masthead(account, &title))
        section {
            h2 { "Timeline" }
            p.note { "The score, and below it each key event, with how well the published stories covered it." }
            (timeline::draw(account))
            (marker::legend(account))
        }
        @if let Some(drawing) = map::draw(account) {
            section {
                h2 { "Where it happened" }
                p.note { "Markers are as in the timeline. Raised floor is tinted, low cover is brown and water is blue." }
                (drawing)
            }
        }
        @if society.setting.stage.rulebook.armed { section { h2 { "Players" } (tables::players(account)) } }
        section { h2 { "Coverage by kind" } (tables::coverage(account)) }
        section { h2 { "Teams" } (tables::teams(account)) }
        section { h2 { "Stories" } (tables::stories(account)) }
        section { h2 { "Metrics" } (tables::metrics(account)) }
        footer { "Greenroom " (summary.version) " · digest " code { (summary.digest) } }
    };
    document(&title, &body)
}

fn masthead(account: &Account, title: &str) -> Markup {
    let Account { society, summary, by_stories, .. } = account;
    let count = |metric: &str| summary.metrics.count(metric);
    let figures = [
        (count("events.key").to_string(), "key events"),
        (percent(account.by_reports.all.coverage), "covered by reports"),
        (percent(by_stories.all.coverage), "covered by stories"),
        (by_stories.all.r#false.to_string(), "false stories"),
        (format!("{} of {}", count("teams.succeeded"), count("teams.formed")), "teams succeeded"),
    ];
    html! {
        header {
            p.kicker {
                (society.setting.stage.rulebook.title)
                @if let Some(map) = summary.society["world"]["map"].as_str() { " on " (map) }
                " · " (clock(summary)) " · " (title)
            }
            h1 { @match society.setting.stage.rulebook.sides[..] {
                [] => (society.name),
                _ if society.setting.stage.rulebook.free_for_all => {
                    @for (place, (player, points)) in standings(society, summary).iter().take(3).enumerate() { @if place > 0 { " · " } (player) " " (points) }
                },
                [side] => span class=(side) { "Score " (count(&format!("score.{side}"))) },
                _ => { span.red { "Red " (count("score.red")) } " – " span.blue { (count("score.blue")) " Blue" } },
            } }
            @if summary.cut_short { p.warning { "This run was cut short at " (clock(summary)) " of " (society.setting.duration) "." } }
            @for failure in &summary.failures {
                p.warning { @if let Some(agent) = failure.agent { (agent) " was retired at tick " (failure.tick) ": " } (failure.cause) }
            }
            dl.figures { @for (value, label) in figures { div { dt { (label) } dd { (value) } } } }
        }
    }
}

/// Each side's score, or in a free-for-all the points of the best few players.
pub fn standings(society: &Society, summary: &Summary) -> Vec<(String, f64)> {
    let (rulebook, metrics) = (&society.setting.stage.rulebook, &summary.metrics);
    if !rulebook.free_for_all {
        return rulebook
            .sides
            .iter()
            .map(|side| (side.to_string(), metrics.count(&format!("score.{side}"))))
            .collect();
    }
    let points =
        metrics.iter().filter_map(|(name, value)| Some((name.strip_prefix("points.")?.to_owned(), value?)));
    let mut players: Vec<(String, f64)> = points.collect();
    players.sort_by(|a, b| b.1.total_cmp(&a.1));
    players.truncate(MAX_STANDINGS);
    players
}

/// The time at which the run ended.
pub fn clock(summary: &Summary) -> Time {
    Time::START + Span::TICK * summary.ticks
}

pub fn percent(share: Option<f64>) -> String {
    share.map_or("n/a".to_owned(), |share| format!("{:.1}%", 100.0 * share))
}
