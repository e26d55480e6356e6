//! The sizes, colours, dashes and markers of charts. Lengths are in the units of the SVG's view box.

use maud::{Markup, html};

/// How many series a chart may have: as many as there are colours that all readers can tell apart.
pub const MAX_SERIES: usize = 8;
/// SVG paths of a triangle, an inverted triangle, a diamond, a square, a circle and a hexagon. Each is about
/// 12 units across, and centred on the origin.
pub const SHAPES: [&str; 6] = [
    "M0-6.5 6 5H-6Z",
    "M0 6.5 6-5H-6Z",
    "M0-6.5 6.5 0 0 6.5-6.5 0Z",
    "M-4.8-4.8H4.8V4.8H-4.8Z",
    "M-5.5 0a5.5 5.5 0 1 0 11 0a5.5 5.5 0 1 0-11 0Z",
    "M0-6.2 5.4-3.1V3.1L0 6.2-5.4 3.1V-3.1Z",
];

pub(super) const WIDTH: f64 = 540.0;
pub(super) const PLOT_HEIGHT: f64 = 250.0;
/// The right edge of the plot.
pub(super) const RIGHT: f64 = WIDTH - 16.0;
pub(super) const LINE_HEIGHT: f64 = 20.0;
/// How far a text's baseline is below its middle.
pub(super) const BASELINE_DROP: f64 = 4.5;

pub(super) const TEXT_COLOUR: &str = "#1f2328";
pub(super) const FAINT_COLOUR: &str = "#57606a";
pub(super) const GRID_COLOUR: &str = "#e3e6e9";
/// Okabe and Ito's palette, with grey for its yellow, which is lost on white.
pub const SERIES_COLOURS: [&str; MAX_SERIES] =
    ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999"];
const DASHES: [&str; 4] = ["none", "7 3", "2 3", "8 3 2 3"];
/// The order in which series take the `SHAPES`, starting with the circle and the square.
const SHAPE_ORDER: [usize; 6] = [4, 3, 0, 2, 1, 5];

/// The `stroke-dasharray` of a series.
pub(super) fn dashes(style: usize) -> &'static str {
    DASHES[style % DASHES.len()]
}

/// The marker of a series, centred on a point.
pub(super) fn marker(style: usize, x: f64, y: f64) -> Markup {
    let shape = SHAPES[SHAPE_ORDER[style % SHAPE_ORDER.len()]];
    html! { path d=(shape) transform={ "translate(" (coord(x)) " " (coord(y)) ") scale(0.7)" } {} }
}

/// A coordinate as it is written in the SVG.
pub(super) fn coord(coordinate: f64) -> String {
    format!("{coordinate:.1}")
}
