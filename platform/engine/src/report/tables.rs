//! The report's tables: coverage by kind, players, teams, stories and metrics.

use greenroom_agents::runtime::Profile;
use maud::{Markup, html};
use serde::Serialize;

use super::data::{MAX_ROWS, StoryRow, TeamData};
use super::{ReportData, percent};
use crate::metrics::Owner;
use crate::observers::TeamLine;
use crate::records::coverage::Measures;

pub(super) fn coverage(data: &ReportData) -> Markup {
    let ReportData { by_reports, by_stories, kinds, .. } = data;
    let cells = |measures: &Measures| {
        html! {
            td.share {
                span.bar { span style=(format!("width:{:.1}%", 100.0 * measures.coverage.unwrap_or(0.0))) {} }
                (percent(measures.coverage))
            }
            td.number { (measures.r#false) }
            td.number { (measures.misnamed) }
            td.number { (percent(measures.net)) }
        }
    };
    let row = |name: &str, reports: &Measures, stories: &Measures| {
        html! { tr { th scope="row" { (name) } td.number { (reports.events) } (cells(reports)) (cells(stories)) } }
    };
    html! {
        p.note {
            "An event earns 1 when it is claimed with the right player, and a half without. "
            "Net takes off one for each false claim."
        }
        div.scroll { table {
            thead { tr {
                th { "Kind" } th.number { "Events" }
                @for heading in ["Reports", "Stories"] {
                    th.share { (heading) } th.number { "False" } th.number { "Misnamed" } th.number { "Net" }
                }
            } }
            tbody {
                @for kind in kinds { (row(kind.as_str(), &by_reports.by_kind[kind], &by_stories.by_kind[kind])) }
            }
            tfoot { (row("All", &by_reports.all, &by_stories.all)) }
        } }
    }
}

pub(super) fn players(data: &ReportData) -> Markup {
    let metrics = &data.summary.metrics;
    let value = |metric: &str, agent: &Profile| metrics.of(Owner::Agent, metric, agent.id.as_str());
    let mut players: Vec<&Profile> =
        data.society.agents().filter(|agent| value("kills", agent).is_some()).collect();
    if players.is_empty() {
        return html! { p.note { "Nobody played, or too many did to list." } };
    }
    let points = |player: &Profile| value("points", player).unwrap_or(0.0);
    players.sort_by(|first, second| points(second).total_cmp(&points(first)));
    html! {
        div.scroll { table {
            thead { tr {
                th { "Player" }
                @for heading in ["Points", "Kills", "Deaths", "Shots", "Accuracy", "Mean speed"] {
                    th.number { (heading) }
                }
            } }
            tbody { @for player in players.into_iter().take(MAX_ROWS) { tr {
                td style=(data.style_of(player.side)) { (player.id) }
                @for metric in ["points", "kills", "deaths", "actions.fire"] {
                    td.number { (number_if_any(value(metric, player))) }
                }
                td.number { (percent(value("accuracy", player))) }
                td.number { (value("speed", player).map_or("n/a".to_owned(), |speed| format!("{speed:.1} m/s"))) }
            } } }
        } }
    }
}

pub(super) fn teams(data: &ReportData) -> Markup {
    let TeamData { count, earliest, by_request } = &data.teams;
    if *count == 0 {
        return html! { p.note { "No mediator was asked for a team." } };
    }
    let rulebook = &data.society.setting.stage.rulebook;
    let has_sides = rulebook.incidents.is_empty() || rulebook.sides.len() > 1;
    let request_headings = ["Time", "Request", "Candidates, best first", "Members", "Outcome"];
    html! {
        div.scroll { table {
            thead { tr {
                @if has_sides { th { "Side" } } th { "Request" }
                @for heading in ["Asked", "Nobody free", "Not needed", "Declined", "Formed", "Succeeded"] {
                    th.number { (heading) }
                }
            } }
            tbody { @for ((side, request), outcomes) in by_request { tr {
                @if has_sides { td style=(data.style_of(*side)) { (side) } } td { (request) }
                td.number { (outcomes.asked) }
                td.number { (outcomes.nobody_free) }
                td.number { (outcomes.not_needed) }
                td.number { (outcomes.declined) }
                td.number { (outcomes.formed) }
                td.number { (outcomes.succeeded) }
            } } }
        } }
        (folded_table("request", "teams.jsonl", &request_headings, *count, earliest.values().map(|team| team_row(team, data))))
    }
}

fn team_row(TeamLine { log, outcome, .. }: &TeamLine, data: &ReportData) -> Markup {
    let wrong_belief = log.believed.filter(|believed| believed != outcome);
    html! {
        td { (log.time) }
        td { (log.recruit.request) ", for " span style=(data.style_of(log.side)) { (log.requester) } }
        td {
            @for team in &log.candidates {
                div {
                    (percent(Some(team.accept))) " " code { (team.expression) }
                    @if log.chosen.as_ref() == Some(&team.expression) { " (chosen)" }
                }
            }
        }
        td {
            @if let Some(terms) = &log.terms {
                @for member in &terms.members { div { (member.agent) " as " (member.role) } }
                @for member in &terms.replaced { div.note { (member.agent) " was replaced" } }
            }
        }
        td {
            (variant_name(outcome))
            @if let Some(believed) = wrong_belief { div.note { "believed " (variant_name(&believed)) } }
        }
    }
}

pub(super) fn stories(data: &ReportData) -> Markup {
    if data.stories.is_empty() {
        return html! { p.note { "No editor published a story." } };
    }
    let is_false = |index: usize| data.by_stories.false_claims.contains(&index);
    let rows = data.stories.iter().enumerate().map(|(index, story)| story_row(story, is_false(index)));
    let headings = ["Time", "Kind", "Subject", "Player", "Status", "Reporters"];
    folded_table("story", "stories.jsonl", &headings, data.stories.len(), rows)
}

fn story_row(StoryRow { entry, status, reporters }: &StoryRow, is_false: bool) -> Markup {
    html! {
        td { (entry.time) } td { (entry.kind) } td { (entry.subject) }
        td { @if let Some(player) = entry.player { (player) } @else { span.note { "unknown" } } }
        td {
            (variant_name(status))
            @if entry.withdrawn { ", withdrawn" }
            @if is_false { " " strong.false { "false" } }
        }
        td { (reporters) }
    }
}

pub(super) fn metrics(data: &ReportData) -> Markup {
    let metrics = &data.summary.metrics;
    let rows = metrics.iter().map(|(name, value)| html! { td { (name) } td { (number_if_any(value)) } });
    folded_table("metric", "run.json", &["Metric", "Value"], metrics.iter().count(), rows)
}

fn number_if_any(value: Option<f64>) -> Markup {
    html! { @if let Some(value) = value { (value) } @else { "n/a" } }
}

/// A table that stays folded until it is asked for. It has the first of `count` rows, and `file` has them all.
pub(super) fn folded_table(
    row_noun: &str,
    file: &str,
    headings: &[&str],
    count: usize,
    rows: impl Iterator<Item = Markup>,
) -> Markup {
    html! {
        details {
            summary { "Each " (row_noun) " (" (count) ")" }
            div.scroll { table {
                thead { tr { @for heading in headings { th { (heading) } } } }
                tbody { @for row in rows.take(MAX_ROWS) { tr { (row) } } }
            } }
            @if count > MAX_ROWS {
                p.note { "These are the first " (MAX_ROWS) ". All are in " code { (file) } "." }
            }
        }
    }
}

/// An enum's variant as the records spell it, with spaces for hyphens.
pub(super) fn variant_name(variant: &impl Serialize) -> String {
    serde_json::json!(variant).as_str().unwrap_or_default().replace('-', " ")
}
