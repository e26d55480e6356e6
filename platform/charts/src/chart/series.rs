//! Drawing one series of a chart: its line, markers or bars, the whiskers of its intervals, and its fitted line.

use greenroom_config::files::printable;
use maud::{Markup, html};

use super::axes::Axes;
use super::style::{BASELINE_DROP, RIGHT, SERIES_COLOURS, TEXT_COLOUR, coord, dashes, marker};
use super::{Kind, Series};
use crate::numbers::with_interval;
use crate::stats::Estimate;

/// A series with more points than this is drawn as dots. Markers and tooltips would hide it and bloat the file.
const MAX_MARKED_POINTS: usize = 400;
/// The share of a category's width that its bars fill.
const BAR_FILL: f64 = 0.8;
const MAX_BAR_WIDTH: f64 = 70.0;
/// Markers at one x are spread over this width, and at most `MAX_MARKER_SPACING` apart.
const MARKER_SPREAD: f64 = 16.0;
const MAX_MARKER_SPACING: f64 = 4.0;
/// How far above the x axis the words for a missing bar start.
const NO_DATA_RISE: f64 = 6.0;

struct Point<'a> {
    x: f64,
    /// What the x axis calls the point.
    label: &'a str,
    estimate: &'a Estimate,
}

/// Draws the chart's series at `index`.
pub(super) fn draw(axes: &Axes, index: usize) -> Markup {
    let chart = axes.chart;
    let series = &chart.series[index];
    let spacing = spacing(axes, series);
    let shift = spacing * (index as f64 - (chart.series.len() - 1) as f64 / 2.0);
    let mut points = Vec::new();
    for (x_index, (estimate, (label, _))) in series.estimates.iter().zip(&chart.along).enumerate() {
        points.push(Point { x: axes.x(x_index) + shift, label, estimate });
    }
    points.sort_by(|first, second| first.x.total_cmp(&second.x));

    let mut line = if chart.kind == Kind::Line { line_path(axes, &points) } else { String::new() };
    if let Some((intercept, slope)) = series.fit {
        line += &fitted_line_path(axes, intercept, slope);
    }
    let colour = SERIES_COLOURS[series.style];
    html! {
        g fill=(colour) stroke=(colour) {
            @if !line.is_empty() {
                path d=(line) fill="none" stroke-width="2" stroke-dasharray=(dashes(series.style)) {}
            }
            @if points.len() <= MAX_MARKED_POINTS {
                @for point in &points { (draw_point(axes, series, point, spacing)) }
            } @else {
                path d=(dots_path(axes, &points)) stroke-width="3" stroke-linecap="round" stroke-opacity="0.5" {}
            }
        }
    }
}

/// How far apart the series stand at one x, so that neither their bars nor their whiskers hide one another.
fn spacing(axes: &Axes, series: &Series) -> f64 {
    let series_count = axes.chart.series.len() as f64;
    let has_whiskers = series.estimates.iter().any(|estimate| estimate.n > 1);
    if axes.chart.kind == Kind::Bar {
        (BAR_FILL * axes.category_width() / series_count).min(MAX_BAR_WIDTH)
    } else if has_whiskers {
        (MARKER_SPREAD / series_count).min(MAX_MARKER_SPACING)
    } else {
        0.0
    }
}

/// The SVG path through the means, with a gap wherever a mean is missing.
fn line_path(axes: &Axes, points: &[Point]) -> String {
    let mut path = String::new();
    let mut command = 'M';
    for point in points {
        if let Some(mean) = point.estimate.mean {
            path += &format!("{command}{} {}", coord(point.x), coord(axes.y(mean)));
            command = 'L';
        } else {
            command = 'M';
        }
    }
    path
}

/// The SVG path of a straight line across the plot. Empty if the x axis has categories.
fn fitted_line_path(axes: &Axes, intercept: f64, slope: f64) -> String {
    let Some(scale) = axes.x_scale else { return String::new() };
    let left_y = axes.y(intercept + slope * scale.low);
    let right_y = axes.y(intercept + slope * scale.high);
    format!("M{} {}L{} {}", coord(axes.left), coord(left_y), coord(RIGHT), coord(right_y))
}

/// An SVG path with a line of no length at each mean, which a round cap turns into a dot.
fn dots_path(axes: &Axes, points: &[Point]) -> String {
    let mut path = String::new();
    for point in points {
        if let Some(mean) = point.estimate.mean {
            path += &format!("M{} {}h0", coord(point.x), coord(axes.y(mean)));
        }
    }
    path
}

/// A bar or a marker, with its whiskers and its tooltip.
fn draw_point(axes: &Axes, series: &Series, point: &Point, bar_width: f64) -> Markup {
    let Point { x, label, estimate } = *point;
    let chart = axes.chart;
    let zero_y = axes.y(0.0_f64.clamp(chart.y.low, chart.y.high));
    let is_bar = chart.kind == Kind::Bar;
    let Some(mean) = estimate.mean else {
        // A bar that is left out would pass for one of 0.
        return html! { @if is_bar && chart.means().next().is_some() { (no_data_label(axes, x)) } };
    };
    let y = axes.y(mean);
    let is_scatter = chart.kind == Kind::Scatter;
    let tooltip = format!("{} {label}: {}", series.label, with_interval(estimate));
    html! {
        g {
            title { (printable(tooltip.trim_start())) }
            @if is_bar {
                rect x=(coord(x - bar_width / 2.0)) y=(coord(y.min(zero_y)))
                    width=(coord(bar_width)) height=(coord((y - zero_y).abs())) stroke="#fff" {}
            }
            @if let Some((low, high)) = estimate.interval() {
                path d=(whisker_path(axes, x, low, high)) fill="none"
                    stroke=[is_bar.then_some(TEXT_COLOUR)] stroke-width="1.2"
                    stroke-opacity=[is_scatter.then_some("0.3")] {}
            }
            @if !is_bar { (marker(series.style, x, y)) }
        }
    }
}

/// Upright words in the place of a bar.
fn no_data_label(axes: &Axes, x: f64) -> Markup {
    let foot = format!("{} {}", coord(x + BASELINE_DROP), coord(axes.y(axes.chart.y.low) - NO_DATA_RISE));
    html! { text transform={ "translate(" (foot) ") rotate(-90)" } stroke="none" font-size="11" { "no data" } }
}

/// The SVG path of an interval: an upright line, with a short cap across each end. An end that is off the scale is an
/// arrowhead at the edge.
fn whisker_path(axes: &Axes, x: f64, low: f64, high: f64) -> String {
    let scale = axes.chart.y;
    if high < scale.low || low > scale.high {
        return String::new();
    }
    let low_end = if low < scale.low { "m-4 -6l4 6l4 -6m-4 6" } else { "m-3 0h6m-3 0" };
    let high_end = if high > scale.high { "m-4 6l4 -6l4 6" } else { "m-3 0h6" };
    let low_y = coord(axes.y(low.max(scale.low)));
    let high_y = coord(axes.y(high.min(scale.high)));
    format!("M{} {low_y}{low_end}V{high_y}{high_end}", coord(x))
}
