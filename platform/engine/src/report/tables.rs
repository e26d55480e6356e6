//! Coverage by kind, the teams and the stories.

use greenroom_agents::runtime::Profile;
use maud::{Markup, html};
use serde::Serialize;

use super::account::{MAX_ROWS, StoryRow, Teams};
use super::{Account, percent};
use crate::metrics::Owner;
use crate::observers::TeamLine;
use crate::records::coverage::Measures;

pub(super) fn coverage(account: &Account) -> Markup {
    let Account { by_reports, by_stories, kinds, .. } = account;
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
        p.note { "An event earns 1 when it is claimed with the right player, and a half without. Net takes off one for each false claim." }
        div.scroll { table {
            thead { tr {
                th { "Kind" } th.number { "Events" }
                @for heading in ["Reports", "Stories"] {
                    th.share { (heading) } th.number { "False" } th.number { "Misnamed" } th.number { "Net" }
                }
            } }
            tbody { @for kind in kinds { (row(kind.as_str(), &by_reports.by_kind[kind], &by_stories.by_kind[kind])) } }
            tfoot { (row("All", &by_reports.all, &by_stories.all)) }
        } }
    }
}

pub(super) fn players(account: &Account) -> Markup {
    let metrics = &account.summary.metrics;
    let value = |metric: &str, agent: &Profile| metrics.of(Owner::Agent, metric, agent.id.as_str());
    let mut players: Vec<&Profile> =
        account.society.agents().filter(|agent| value("kills", agent).is_some()).collect();
    players.sort_by(|a, b| value("points", b).unwrap_or(0.0).total_cmp(&value("points", a).unwrap_or(0.0)));
    html! {
        @if players.is_empty() { p.note { "Nobody played, or too many did to list." } } @else {
            div.scroll { table {
                thead { tr {
                    th { "Player" }
                    @for heading in ["Points", "Kills", "Deaths", "Shots", "Accuracy", "Mean speed"] { th.number { (heading) } }
                } }
                tbody { @for player in players.into_iter().take(MAX_ROWS) { tr {
                    td class=(player.side) { (player.id) }
                    @for metric in ["points", "kills", "deaths", "actions.fire"] {
                        td.number { @if let Some(figure) = value(metric, player) { (figure) } @else { "n/a" } }
                    }
                    td.number { (percent(value("accuracy", player))) }
                    td.number { (value("speed", player).map_or("n/a".to_owned(), |speed| format!("{speed:.1} m/s"))) }
                } } }
            } }
        }
    }
}

pub(super) fn teams(account: &Account) -> Markup {
    let Teams { count, earliest, by_request } = &account.teams;
    html! {
        @if *count == 0 { p.note { "No mediator was asked for a team." } } @else {
            div.scroll { table {
                thead { tr {
                    th { "Side" } th { "Request" }
                    @for heading in ["Asked", "Nobody free", "Declined", "Formed", "Succeeded"] { th.number { (heading) } }
                } }
                tbody { @for ((side, request), outcomes) in by_request { tr {
                    td class=(side) { (side) } td { (request) }
                    td.number { (outcomes.asked) }
                    td.number { (outcomes.nobody_free) }
                    td.number { (outcomes.declined) }
                    td.number { (outcomes.formed) }
                    td.number { (outcomes.succeeded) }
                } } }
            } }
            (listing("request", "teams.jsonl", &["Time", "Request", "Candidates, best first", "Members", "Outcome"], *count, earliest.values().map(team_row)))
        }
    }
}

fn team_row(TeamLine { log, outcome, .. }: &TeamLine) -> Markup {
    html! {
        td { (log.time) }
        td { (log.recruit.request) ", for " span class=(log.side) { (log.requester) } }
        td { @for team in &log.candidates { div { (percent(Some(team.accept))) " " code { (team.expression) } @if log.chosen.as_ref() == Some(&team.expression) { " (chosen)" } } } }
        td { @for member in log.terms.iter().flat_map(|terms| &terms.members) { div { (member.agent) " as " (member.role) } }
            @for member in log.terms.iter().flat_map(|terms| &terms.replaced) { div.note { (member.agent) " was replaced" } } }
        td {
            (word(outcome))
            @if let Some(believed) = log.believed.filter(|believed| believed != outcome) { div.note { "believed " (word(&believed)) } }
        }
    }
}

pub(super) fn stories(account: &Account) -> Markup {
    let rows =
        account.stories.iter().enumerate().map(|(place, StoryRow { entry: claim, status, reporters })| {
            html! {
                td { (claim.time) } td { (claim.kind) } td { (claim.subject) }
                td { @if let Some(player) = claim.player { (player) } @else { span.note { "unknown" } } }
                td {
                    (word(status))
                    @if claim.withdrawn { ", withdrawn" }
                    @if account.by_stories.false_claims.contains(&place) { " " strong.false { "false" } }
                }
                td { (reporters) }
            }
        });
    html! {
        @if account.stories.is_empty() { p.note { "No editor published a story." } } @else {
            (listing("story", "stories.jsonl", &["Time", "Kind", "Subject", "Player", "Status", "Reporters"], account.stories.len(), rows))
        }
    }
}

pub(super) fn metrics(account: &Account) -> Markup {
    let row = |(name, value): (&str, Option<f64>)| html! { td { (name) } td { @if let Some(value) = value { (value) } @else { "n/a" } } };
    listing(
        "metric",
        "run.json",
        &["Metric", "Value"],
        account.summary.metrics.iter().count(),
        account.summary.metrics.iter().map(row),
    )
}

/// A table that stays folded until it is asked for.
fn listing(
    each: &str,
    file: &str,
    headings: &[&str],
    count: usize,
    rows: impl Iterator<Item = Markup>,
) -> Markup {
    html! {
        details {
            summary { "Each " (each) " (" (count) ")" }
            div.scroll { table {
                thead { tr { @for heading in headings { th { (heading) } } } }
                tbody { @for row in rows.take(MAX_ROWS) { tr { (row) } } }
            } }
            @if count > MAX_ROWS { p.note { "These are the first " (MAX_ROWS) ". All are in " code { (file) } "." } }
        }
    }
}

/// A choice, as the records spell it.
fn word(choice: &impl Serialize) -> String {
    serde_json::json!(choice).as_str().unwrap_or_default().replace('-', " ")
}
