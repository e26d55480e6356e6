//! Line, bar and scatter charts of means with their confidence intervals, as SVG that stands alone.
//!
//! The SVG is written here because a chart needs tooltips, needs series that differ in marker and dash for readers
//! who cannot tell colours apart, and must not need a font library.

mod axes;
mod legend;
mod series;
mod style;
#[cfg(test)]
mod tests;
mod text;

use greenroom_config::files::printable;
use maud::{Markup, html};
use serde::Deserialize;
pub use style::{MAX_SERIES, SHAPES};

use self::axes::Axes;
pub use self::style::SERIES_COLOURS;
use self::style::{
    BASELINE_DROP, FAINT_COLOUR, GRID_COLOUR, LINE_HEIGHT, PLOT_HEIGHT, RIGHT, TEXT_COLOUR, WIDTH, coord,
};
use self::text::{shorten, text_width, wrap};
use crate::numbers::count;
use crate::scale::Scale;
use crate::stats::Estimate;

/// The room to the left of the plot, besides the width of the y axis's numbers.
const LEFT_MARGIN: f64 = 38.0;
/// The room above the headings, and between the legend and the plot.
const TOP_MARGIN: f64 = 8.0;
const PLOT_GAP: f64 = 12.0;
/// The room for the x axis's title, and how far above the bottom edge its baseline is.
const BOTTOM_MARGIN: f64 = 30.0;
const X_TITLE_RISE: f64 = 10.0;
/// The y axis's title may be a little longer than the axis.
const MAX_Y_TITLE_WIDTH: f64 = PLOT_HEIGHT + 30.0;
/// The room between the y axis's numbers and the plot.
const Y_LABEL_GAP: f64 = 7.0;
/// How far above the middle of an empty plot its note is, to be clear of a grid line.
const NOTE_RISE: f64 = 8.0;
/// Series are clipped this far above and below the plot, so that a marker on its edge is whole.
const CLIP_MARGIN: f64 = 5.0;

/// How a chart shows each mean.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// As a marker, joined to the next by a line.
    Line,
    /// As a bar from 0.
    Bar,
    /// As a marker alone.
    Scatter,
}

/// What a chart shows.
pub struct Chart {
    /// The heading, in bold. It may be empty.
    pub title: String,
    /// A fainter heading below the title. It may be empty.
    pub subtitle: String,
    /// The title of the x axis.
    pub x_label: String,
    /// The title of the y axis.
    pub y_label: String,
    /// The legend's heading: what the series are levels of.
    pub legend: String,
    /// How each mean is shown.
    pub kind: Kind,
    /// Whether the y axis is labelled in percent.
    pub percent: bool,
    /// The scale of the y axis.
    pub y: Scale,
    /// Each position along the x axis: its label, and its number if it has one.
    pub along: Vec<(String, Option<f64>)>,
    /// At most [`MAX_SERIES`] series.
    pub series: Vec<Series>,
}

/// The means that share a colour, a dash and a marker.
pub struct Series {
    /// Its name in the legend.
    pub label: String,
    /// The index of its colour, dash and marker, which it keeps where another series is left out.
    pub style: usize,
    /// One estimate for each position along the x axis.
    pub estimates: Vec<Estimate>,
    /// The intercept and slope of a line to draw through it.
    pub fit: Option<(f64, f64)>,
}

/// A line of text above the plot.
struct Heading {
    text: String,
    is_title: bool,
}

impl Chart {
    /// The chart as an `svg` element.
    pub fn draw(&self) -> Markup {
        let y_ticks = self.y.ticks(if self.percent { 100.0 } else { 1.0 });
        let unit = if self.percent { "%" } else { "" };
        let widest_tick =
            y_ticks.iter().map(|(_, label)| text_width(label) + text_width(unit)).fold(0.0, f64::max);
        let left = LEFT_MARGIN + widest_tick;

        // Each part is laid out below the one before.
        let headings = self.headings(RIGHT - left);
        let (legend, legend_bottom) =
            legend::draw(self, left, TOP_MARGIN + LINE_HEIGHT * headings.len() as f64);
        let axes = Axes::new(self, left, legend_bottom + PLOT_GAP);
        let (x_axis, axis_bottom) = axes.draw_x_axis();
        let height = axis_bottom + BOTTOM_MARGIN;

        let middle_x = (left + RIGHT) / 2.0;
        let middle_y = axes.top + PLOT_HEIGHT / 2.0;
        let description = printable(&format!("{} by {}", self.y_label, self.x_label));
        html! {
            svg xmlns="http://www.w3.org/2000/svg" viewBox={ "0 0 " (WIDTH) " " (coord(height)) }
                width=(WIDTH) height=(coord(height)) role="img" aria-label=(description)
                font-family="Helvetica, Arial, sans-serif" font-size="13" fill=(TEXT_COLOUR) {
                rect width="100%" height="100%" fill="#fff" {}
                (draw_headings(&headings, left))
                (legend)
                (draw_y_axis(&axes, &y_ticks, unit))
                (x_axis)
                text x=(coord(middle_x)) y=(coord(height - X_TITLE_RISE)) text-anchor="middle" {
                    (shorten(&self.x_label, RIGHT - left))
                }
                text transform={ "translate(17 " (coord(middle_y)) ") rotate(-90)" } text-anchor="middle" {
                    (shorten(&self.y_label, MAX_Y_TITLE_WIDTH))
                }
                (draw_all_series(&axes))
                @if self.means().next().is_none() {
                    text x=(coord(middle_x)) y=(coord(middle_y - NOTE_RISE)) text-anchor="middle" fill=(FAINT_COLOUR) {
                        "No run has a value"
                    }
                }
            }
        }
    }

    fn means(&self) -> impl Iterator<Item = f64> {
        self.series.iter().flat_map(|series| &series.estimates).filter_map(|estimate| estimate.mean)
    }

    /// The lines of the title and the subtitle, and a note of any means or intervals that the y axis leaves out.
    fn headings(&self, room: f64) -> Vec<Heading> {
        let mut headings = Vec::new();
        for text in wrap(&self.title, room) {
            headings.push(Heading { text, is_title: true });
        }
        for text in wrap(&self.subtitle, room) {
            headings.push(Heading { text, is_title: false });
        }
        let off_scale = self.means().filter(|mean| !(self.y.low..=self.y.high).contains(mean)).count();
        if off_scale > 0 {
            let text = format!("Off the scale: {}", count(off_scale as u64, "value"));
            headings.push(Heading { text, is_title: false });
        }
        let intervals =
            self.series.iter().flat_map(|series| &series.estimates).filter_map(Estimate::interval);
        let cut = intervals.filter(|&(low, high)| low < self.y.low || high > self.y.high).count();
        if cut > 0 {
            let text = format!("Cut off by the scale: {}", count(cut as u64, "interval"));
            headings.push(Heading { text, is_title: false });
        }
        headings
    }
}

fn draw_headings(headings: &[Heading], left: f64) -> Markup {
    html! {
        @for (index, heading) in headings.iter().enumerate() {
            @let y = coord(LINE_HEIGHT * (index + 1) as f64);
            @if heading.is_title {
                text x=(coord(left)) y=(y) font-weight="bold" { (heading.text) }
            } @else {
                text x=(coord(left)) y=(y) fill=(FAINT_COLOUR) { (heading.text) }
            }
        }
    }
}

/// A grid line and a label for each tick. The line at 0 is darker.
fn draw_y_axis(axes: &Axes, ticks: &[(f64, String)], unit: &str) -> Markup {
    html! {
        @for (value, label) in ticks {
            @let y = axes.y(*value);
            @let colour = if *value == 0.0 { FAINT_COLOUR } else { GRID_COLOUR };
            path d={ "M" (coord(axes.left)) " " (coord(y)) "H" (RIGHT) } stroke=(colour) {}
            text x=(coord(axes.left - Y_LABEL_GAP)) y=(coord(y + BASELINE_DROP)) text-anchor="end" { (label) (unit) }
        }
    }
}

/// An inner viewport clips what is off the scale. Unlike a `clipPath`, it needs no id that might clash in a page.
fn draw_all_series(axes: &Axes) -> Markup {
    let top = coord(axes.top - CLIP_MARGIN);
    let height = coord(PLOT_HEIGHT + 2.0 * CLIP_MARGIN);
    html! {
        svg y=(top) width=(WIDTH) height=(height) viewBox={ "0 " (top) " " (WIDTH) " " (height) } {
            @for index in 0..axes.chart.series.len() { (series::draw(axes, index)) }
        }
    }
}
