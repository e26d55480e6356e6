//! The report's timeline: the score over time, above a lane of markers for each kind of key event.

use greenroom_world::{Scores, Side, Span, Time};
use maud::{Markup, html};

use super::{ReportData, clock, marker};
use crate::observers::ScoreLine;

// The layout, in the units of the SVG's view box.
const WIDTH: f32 = 960.0;
const LEFT: f32 = 130.0;
const RIGHT: f32 = WIDTH - 110.0;
const SCORE_TOP: f32 = 12.0;
const SCORE_BOTTOM: f32 = 140.0;
const LANE_HEIGHT: f32 = 26.0;
/// Where the labels on the left end, and where those on the right start.
const LEFT_LABELS: f32 = LEFT - 12.0;
const RIGHT_LABELS: f32 = RIGHT + 8.0;
const LABEL_HEIGHT: f32 = 14.0;
/// The labels of the time axis are this far below it, in a margin of `BOTTOM_MARGIN`.
const TIME_LABEL_DROP: f32 = 14.0;
const BOTTOM_MARGIN: f32 = 24.0;

/// The sides' lines differ in more than colour, and one that lies on another still shows.
const DASHES: [&str; 4] = ["none", "7 2", "3 2", "9 2 2 2"];

/// The seconds between two labels of the time axis. A longer run uses a multiple of an hour.
const ROUND_STEPS: [u64; 10] = [1, 5, 10, 30, 60, 120, 300, 600, 1800, HOUR];
const HOUR: u64 = 3600;
const MAX_STEPS: u64 = 10;

/// The ranges of time and score that the timeline spans.
struct Axes {
    end: Time,
    lowest_score: i64,
    highest_score: i64,
}

impl Axes {
    fn new(data: &ReportData) -> Self {
        let scores = || {
            data.scores.iter().flat_map(|line| line.scores.sides().iter().map(|&side| line.scores.of(side)))
        };
        Self {
            end: clock(data.summary),
            lowest_score: scores().fold(0, i64::min),
            highest_score: scores().fold(1, i64::max),
        }
    }

    fn x(&self, time: Time) -> f32 {
        let length = self.end.as_seconds().max(Span::TICK.as_seconds());
        LEFT + (RIGHT - LEFT) * (time.as_seconds() / length) as f32
    }

    fn y(&self, score: i64) -> f32 {
        let above_lowest = score.abs_diff(self.lowest_score) as f32;
        let range = self.highest_score.abs_diff(self.lowest_score) as f32;
        SCORE_BOTTOM - (SCORE_BOTTOM - SCORE_TOP) * above_lowest / range
    }

    /// The SVG path of a side's score, which moves in steps.
    fn score_path(&self, side: Side, lines: &[ScoreLine]) -> String {
        let mut path = format!("M{LEFT} {:.1}", self.y(0));
        for line in lines {
            path += &format!("H{:.1}V{:.1}", self.x(line.time), self.y(line.scores.of(side)));
        }
        format!("{path}H{RIGHT}")
    }

    /// The height of the label with each side's final score, highest first. Labels that would overlap are moved down.
    fn final_labels(&self, sides: &[Side], scores: Scores) -> Vec<(Side, f32)> {
        let mut labels: Vec<(Side, f32)> =
            sides.iter().map(|&side| (side, self.y(scores.of(side)))).collect();
        labels.sort_by(|(_, one), (_, other)| one.total_cmp(other));
        let mut free_from = SCORE_TOP;
        for (_, y) in &mut labels {
            *y = y.max(free_from);
            free_from = *y + LABEL_HEIGHT;
        }
        labels
    }

    /// The round times to label.
    fn labelled_times(&self) -> impl Iterator<Item = Time> {
        let seconds = self.end.as_seconds() as u64;
        let round_step = ROUND_STEPS.into_iter().find(|step| seconds <= MAX_STEPS * step);
        let step = round_step.unwrap_or(seconds.div_ceil(MAX_STEPS * HOUR) * HOUR);
        (0..=seconds / step).map(move |index| Time::START + Span::seconds(index * step))
    }
}

fn lane_y(index: usize) -> f32 {
    SCORE_BOTTOM + LANE_HEIGHT * (index + 1) as f32
}

pub(super) fn draw(data: &ReportData) -> Markup {
    let axes = Axes::new(data);
    let bottom = lane_y(data.kinds.len()) - LANE_HEIGHT / 2.0;
    html! {
        div.scroll {
            svg.chart viewBox={ "0 0 " (WIDTH) " " (bottom + BOTTOM_MARGIN) }
                role="img" aria-label="The score and the key events over time" {
                @for time in axes.labelled_times() {
                    @let x = axes.x(time);
                    line.grid x1=(x) x2=(x) y1=(SCORE_TOP) y2=(bottom) {}
                    text x=(x) y=(bottom + TIME_LABEL_DROP) text-anchor="middle" { (time) }
                }
                (draw_scores(data, &axes))
                (draw_lanes(data, &axes))
            }
        }
    }
}

fn draw_scores(data: &ReportData, axes: &Axes) -> Markup {
    let final_scores = data.scores.last().map(|line| line.scores).unwrap_or_default();
    let sides = &data.society.setting.stage.rulebook.sides;
    html! {
        @for score in [axes.lowest_score, axes.highest_score] {
            text x=(LEFT_LABELS) y=(axes.y(score)) text-anchor="end" { (score) }
        }
        text x=(LEFT_LABELS) y=((SCORE_TOP + SCORE_BOTTOM) / 2.0) text-anchor="end" { "score" }
        @for (index, &side) in sides.iter().enumerate() {
            path.score style=(data.style_of(side)) stroke-dasharray=(DASHES[index % DASHES.len()])
                d=(axes.score_path(side, &data.scores)) {}
        }
        @for (side, y) in axes.final_labels(sides, final_scores) {
            text.side style=(data.style_of(side)) x=(RIGHT_LABELS) y=(y) {
                @if sides.len() > 1 { (side) " " }
                (final_scores.of(side))
            }
        }
    }
}

fn draw_lanes(data: &ReportData, axes: &Axes) -> Markup {
    html! {
        @for (lane, kind) in data.kinds.iter().enumerate() {
            @let y = lane_y(lane);
            line.grid x1=(LEFT) x2=(RIGHT) y1=(y) y2=(y) {}
            text x=(LEFT_LABELS) y=(y) text-anchor="end" { (kind) }
            @for (index, event) in data.events.iter().enumerate() {
                @if event.kind == *kind { (marker::draw(data, index, axes.x(event.time), y)) }
            }
        }
    }
}
