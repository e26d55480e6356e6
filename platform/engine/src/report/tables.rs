//! The report's tables: coverage by kind, players, teams and what they delivered, deeds, stories and metrics.

use greenroom_agents::runtime::MAX_LISTED_AGENTS;
use greenroom_world::{AgentId, Side};
use maud::{Markup, html};
use serde::Serialize;
use serde_json::Value;

use super::data::{MAX_ROWS, StoryRow, TeamData};
use super::{ReportData, percent};
use crate::metrics::Owner;
use crate::observers::TeamLine;
use crate::records::coverage::Measures;

pub(super) fn coverage(data: &ReportData) -> Markup {
    let ReportData { by_reports, by_stories, kinds, .. } = data;
    // The shares come first, since a phone shows only those.
    let row = |name: &str, reports: &Measures, stories: &Measures| {
        html! { tr {
            th scope="row" { (name) } td.number { (reports.events) }
            @for measures in [reports, stories] {
                td.share {
                    span.bar { span style=(format!("width:{:.1}%", 100.0 * measures.coverage.unwrap_or(0.0))) {} }
                    (percent(measures.coverage))
                }
            }
            @for measures in [reports, stories] {
                td.number { (measures.r#false) }
                td.number { (measures.misnamed) }
                td.number { (percent(measures.net)) }
            }
        } }
    };
    html! {
        p.note {
            "An event earns 1 when it is claimed with the right player, and a half without. "
            "Net takes off one for each false claim."
        }
        div.scroll { table {
            thead { tr {
                th { "Kind" } th.number { "Events" }
                th.share { "Reports" } th.share { "Stories" }
                @for claims in ["reports", "stories"] {
                    th.number { "False " (claims) } th.number { "Misnamed" } th.number { "Net" }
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
    let value = |metric: &str, agent: &AgentId| metrics.of(Owner::Agent, metric, agent.as_str());
    let mut players: Vec<(&AgentId, &Side)> =
        data.sides.iter().filter(|(agent, _)| value("kills", agent).is_some()).collect();
    if players.is_empty() {
        let why =
            if data.sides.len() > MAX_LISTED_AGENTS { "Too many played to list." } else { "Nobody played." };
        return html! { p.note { (why) } };
    }
    let points = |player: &AgentId| value("points", player).unwrap_or(0.0);
    players.sort_by(|(first, _), (second, _)| points(second).total_cmp(&points(first)));
    html! {
        div.scroll { table {
            thead { tr {
                th { "Player" }
                @for heading in ["Points", "Kills", "Deaths", "Shots", "Accuracy", "Mean speed"] {
                    th.number { (heading) }
                }
            } }
            tbody { @for (player, &side) in players.into_iter().take(MAX_ROWS) { tr {
                td style=(data.style_of(side)) { (player) }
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
    let TeamData { count, earliest, by_request, .. } = &data.teams;
    if *count == 0 {
        return html! { p.note { "No mediator was asked for a team." } };
    }
    let rulebook = &data.society.setting.stage.rulebook;
    let has_sides = rulebook.sides.len() > 1;
    let request_headings = ["Time", "Request", "Candidates, best first", "Members", "Outcome"];
    html! {
        div.scroll { table {
            thead { tr {
                @if has_sides { th { "Side" } } th { "Request" }
                @for heading in ["Asked", "Formed", "Succeeded", "Nobody free", "Not needed", "Declined"] {
                    th.number { (heading) }
                }
            } }
            tbody { @for ((side, request), outcomes) in by_request { tr {
                @if has_sides { td style=(data.style_of(*side)) { (side) } } td { (request) }
                td.number { (outcomes.asked) }
                td.number { (outcomes.formed) }
                td.number { (outcomes.succeeded) }
                td.number { (outcomes.nobody_free) }
                td.number { (outcomes.not_needed) }
                td.number { (outcomes.declined) }
            } } }
        } }
        (folded_table("request", "teams.jsonl", &request_headings, *count, earliest.values().map(|team| team_row(team, data))))
    }
}

/// The outputs of the last team that delivered, for each request.
pub(super) fn deliveries(data: &ReportData) -> Markup {
    html! {
        @for (request, outputs) in &data.teams.deliveries {
            p.note { "By the last team that delivered for " code { (request) } ":" }
            table { tbody { @for (concept, value) in outputs { tr {
                th scope="row" { (concept) } td.words { b { (in_words(value)) } }
            } } } }
        }
    }
}

/// A value without JSON's quotation marks and outer brackets.
fn in_words(value: &Value) -> String {
    let plain = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let parts: Vec<String> = match value {
        Value::Array(items) => items.iter().map(plain).collect(),
        Value::Object(entries) => {
            entries.iter().map(|(key, value)| format!("{key}: {}", plain(value))).collect()
        }
        other => vec![plain(other)],
    };
    parts.join(", ")
}

/// The events that tell of themselves in words.
pub(super) fn deeds(data: &ReportData) -> Markup {
    let rulebook = &data.society.setting.stage.rulebook;
    html! {
        table { tbody { @for deed in &data.deeds { tr {
            td.note { (deed.time) }
            td.words {
                b {
                    @if let Some(player) = deed.player { (player) ": " }
                    (deed.data["verb"].as_str().unwrap_or(deed.kind.as_str())) " " (rulebook.call(deed.subject)) ". "
                }
                (deed.data["text"].as_str().unwrap_or_default())
            }
        } } } }
        @if data.deed_count > MAX_ROWS {
            p.note { "These are the first " (MAX_ROWS) ". All are in " code { "events.jsonl" } "." }
        }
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
