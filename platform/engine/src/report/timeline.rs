//! The score over time, above a lane for each kind of event.

use greenroom_world::{Side, Span, Time};
use maud::{Markup, html};

use super::{Account, clock, marker};

const WIDTH: f32 = 960.0;
const LEFT: f32 = 130.0;
const RIGHT: f32 = WIDTH - 84.0;
const SCORE_TOP: f32 = 12.0;
const SCORE_BOTTOM: f32 = 140.0;
const LANE_HEIGHT: f32 = 26.0;

pub(super) fn draw(account: &Account) -> Markup {
    let end = clock(account.summary);
    let x = |time: Time| LEFT + (RIGHT - LEFT) * (time.as_seconds() / end.as_seconds().max(0.1)) as f32;
    let all_scores = || account.scores.iter().flat_map(|line| Side::PLAYING.map(|side| line.scores.of(side)));
    let (least, most) = (all_scores().fold(0, i64::min), all_scores().fold(1, i64::max));
    let y = |score: i64| {
        SCORE_BOTTOM - (SCORE_BOTTOM - SCORE_TOP) * score.abs_diff(least) as f32 / most.abs_diff(least) as f32
    };
    let lane = |number: usize| SCORE_BOTTOM + LANE_HEIGHT * (number + 1) as f32;
    let bottom = lane(account.kinds.len()) - LANE_HEIGHT / 2.0;
    let last = account.scores.last().map(|line| line.scores).unwrap_or_default();
    let steps = |side| {
        let moves =
            account.scores.iter().map(|line| format!("H{:.1}V{:.1}", x(line.time), y(line.scores.of(side))));
        format!("M{LEFT} {:.1}{}H{RIGHT}", y(0), moves.collect::<String>())
    };
    // The two labels part where the scores are level or nearly so.
    let label_y = |side: Side| {
        let nudge = if last.side_ahead().unwrap_or(Side::Red) == side { -6.0 } else { 6.0 };
        y(last.of(side)) + if (y(last.red) - y(last.blue)).abs() < 12.0 { nudge } else { 0.0 }
    };
    html! {
        div.scroll {
            svg.chart viewBox={ "0 0 " (WIDTH) " " (bottom + 24.0) } role="img" aria-label="The score and the key events over time" {
                @for time in ticks(end) {
                    line.grid x1=(x(time)) x2=(x(time)) y1=(SCORE_TOP) y2=(bottom) {}
                    text x=(x(time)) y=(bottom + 14.0) text-anchor="middle" { (time) }
                }
                @for score in [least, most] { text x=(LEFT - 12.0) y=(y(score)) text-anchor="end" { (score) } }
                text x=(LEFT - 12.0) y=((SCORE_TOP + SCORE_BOTTOM) / 2.0) text-anchor="end" { "score" }
                @for &side in &account.society.setting.stage.rulebook.sides {
                    path class={ "score " (side) } d=(steps(side)) {}
                    text class=(side) x=(RIGHT + 8.0) y=(label_y(side)) { (side) " " (last.of(side)) }
                }
                @for (number, kind) in account.kinds.iter().enumerate() {
                    line.grid x1=(LEFT) x2=(RIGHT) y1=(lane(number)) y2=(lane(number)) {}
                    text x=(LEFT - 12.0) y=(lane(number)) text-anchor="end" { (kind) }
                    @for (place, event) in account.events.iter().enumerate().filter(|(_, event)| event.kind == *kind) {
                        (marker::draw(account, place, x(event.time), lane(number)))
                    }
                }
            }
        }
    }
}

/// Round times, at most eleven of them.
fn ticks(end: Time) -> impl Iterator<Item = Time> {
    let seconds = end.as_seconds() as u64;
    let round = [1, 5, 10, 30, 60, 120, 300, 600, 1800, 3600].into_iter().find(|step| seconds <= 10 * step);
    let step = round.unwrap_or(seconds.div_ceil(36_000) * 3600);
    (0..=seconds / step).map(move |number| Time::START + Span::seconds(number * step))
}
