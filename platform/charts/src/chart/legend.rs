//! A chart's legend: a key and a label for each series, in rows that wrap.

use maud::{Markup, html};

use super::style::{BASELINE_DROP, FAINT_COLOUR, LINE_HEIGHT, RIGHT, SERIES_COLOURS, coord, dashes, marker};
use super::text::{shorten, text_width};
use super::{Chart, Kind};

const MAX_HEADING_WIDTH: f64 = 240.0;
const MAX_LABEL_WIDTH: f64 = 260.0;
/// A key is a piece of its series' line, with the marker in the middle.
const KEY_WIDTH: f64 = 28.0;
/// From the left edge of an entry to its label.
const LABEL_OFFSET: f64 = 33.0;
/// What an entry needs besides its label: in order to fit in a row, and before the next entry starts.
const WIDTH_TO_FIT: f64 = 34.0;
const WIDTH_TO_NEXT: f64 = 40.0;

/// Draws the legend, which a lone series does without. Also gives the y of its bottom edge.
pub(super) fn draw(chart: &Chart, left: f64, top: f64) -> (Markup, f64) {
    if chart.series.len() < 2 {
        return (html! {}, top);
    }
    let heading =
        if chart.legend.is_empty() { String::new() } else { shorten(&chart.legend, MAX_HEADING_WIDTH) + ":" };
    let mut x = left + text_width(&heading);
    let mut y = top + LINE_HEIGHT / 2.0;
    let mut parts =
        vec![html! { text x=(coord(left)) y=(coord(y + BASELINE_DROP)) fill=(FAINT_COLOUR) { (heading) } }];
    for series in &chart.series {
        let label = shorten(&series.label, MAX_LABEL_WIDTH);
        if x + WIDTH_TO_FIT + text_width(&label) > RIGHT {
            x = left;
            y += LINE_HEIGHT;
        }
        parts.push(draw_key(chart.kind, series.style, x, y));
        parts.push(html! { text x=(coord(x + LABEL_OFFSET)) y=(coord(y + BASELINE_DROP)) { (label) } });
        x += WIDTH_TO_NEXT + text_width(&label);
    }
    (html! { @for part in parts { (part) } }, y + LINE_HEIGHT / 2.0)
}

fn draw_key(kind: Kind, style: usize, x: f64, y: f64) -> Markup {
    let middle = x + KEY_WIDTH / 2.0;
    html! {
        g fill=(SERIES_COLOURS[style]) stroke=(SERIES_COLOURS[style]) {
            @if kind == Kind::Bar {
                rect x=(coord(middle)) y=(coord(y - 6.0)) width="14" height="12" {}
            } @else {
                path d={ "M" (coord(x)) " " (coord(y)) "h" (KEY_WIDTH) }
                    stroke-width="2" stroke-dasharray=(dashes(style)) {}
                (marker(style, middle, y))
            }
        }
    }
}
