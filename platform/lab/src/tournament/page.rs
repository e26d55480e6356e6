//! A tournament's `report.html`.

use greenroom_agents::editor::Placing;
use greenroom_charts::page::document;
use maud::{Markup, html};

use super::results::{Match, Results};

/// The most telling come first, since a phone shows only those.
const NUMBER_HEADINGS: [&str; 7] = ["Points", "Won", "Drawn", "Lost", "Played", "Scored", "Conceded"];

pub(super) fn page(results: &Results) -> String {
    let body = html! {
        header {
            p.kicker { "Tournament · " (results.standings.len()) " line-ups · " (results.planned) " matches" }
            h1 { (results.name) }
            @if !results.is_complete() {
                p.warning { "Some matches were not played to the end, and do not count." }
            }
        }
        (standings_section(&results.standings))
        @if !results.highlights.is_empty() {
            section {
                h2 { "Highlights" }
                @for highlight in &results.highlights { p.words { (highlight) } }
            }
        }
        (matches_section(&results.matches))
    };
    document(&results.name, &body)
}

fn standings_section(standings: &[Placing]) -> Markup {
    html! {
        section {
            h2 { "Standings" }
            p.note { "Three points for a win and one for a draw, then the difference in scores." }
            div.scroll { table {
                thead { tr {
                    th { "Line-up" }
                    @for heading in NUMBER_HEADINGS { th.number { (heading) } }
                } }
                tbody { @for placing in standings { tr {
                    th scope="row" { (placing.lineup) }
                    td.number { b { (placing.points) } }
                    @for count in [placing.won, placing.drawn, placing.lost, placing.played] {
                        td.number { (count) }
                    }
                    td.number { (placing.scored) }
                    td.number { (placing.conceded) }
                } } }
            } }
        }
    }
}

fn matches_section(matches: &[Match]) -> Markup {
    html! {
        section {
            h2 { "Matches" }
            p.note { "The line-up that played red comes first." }
            table {
                thead { tr { th { "Match" } th { "Seed" } th { "Result" } } }
                tbody { @for played in matches { tr {
                    th scope="row" { (played.number) }
                    td { (played.seed) }
                    td.words {
                        @if played.score.is_some() {
                            a href={ (played.folder) "/report.html" } { (played.result) }
                        } @else {
                            (played.result)
                        }
                    }
                } } }
            }
        }
    }
}
