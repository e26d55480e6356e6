//! A tournament's `report.html`.

use greenroom_charts::page::document;
use maud::html;

use super::Results;

pub(super) fn page(results: &Results) -> String {
    let Results { name, standings, highlights, matches, planned, .. } = results;
    let body = html! {
        header {
            p.kicker { "Tournament · " (standings.len()) " line-ups · " (planned) " matches" }
            h1 { (name) }
            @if !results.is_whole() { p.warning { "Some matches were not played to the end, and do not count." } }
        }
        section {
            h2 { "Standings" }
            p.note { "Three points for a win and one for a draw, then the difference in scores." }
            div.scroll { table {
                thead { tr {
                    th { "Line-up" }
                    @for heading in ["Played", "Won", "Drawn", "Lost", "Scored", "Conceded", "Points"] { th.number { (heading) } }
                } }
                tbody { @for own in standings { tr {
                    th scope="row" { (own.lineup) }
                    @for count in [own.played, own.won, own.drawn, own.lost] { td.number { (count) } }
                    td.number { (own.scored) } td.number { (own.conceded) } td.number { b { (own.points) } }
                } } }
            } }
        }
        @if !highlights.is_empty() {
            section { h2 { "Highlights" } @for highlight in highlights { p.words { (highlight) } } }
        }
        section {
            h2 { "Matches" }
            p.note { "The line-up that played red comes first." }
            table {
                thead { tr { th { "Match" } th { "Seed" } th { "Result" } } }
                tbody { @for played in matches { tr {
                    th scope="row" { (played.number) }
                    td { (played.seed) }
                    td.words { @if played.score.is_some() { a href={ (played.folder) "/report.html" } { (played.result) } } @else { (played.result) } }
                } } }
            }
        }
    };
    document(name, &body)
}
