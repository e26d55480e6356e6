//! Mapping a chart's values to coordinates, and drawing its x axis.

use maud::{Markup, html};

use super::style::{FAINT_COLOUR, PLOT_HEIGHT, RIGHT, coord};
use super::text::{shorten, text_width};
use super::{Chart, Kind};
use crate::scale::Scale;

/// The space at each end of a numeric x axis, as a share of the values' range.
const X_MARGIN: f64 = 0.06;
const MAX_CATEGORY_WIDTH: f64 = 170.0;
/// Labels that are closer than this are crowded.
const LABEL_GAP: f64 = 4.0;
/// With more labels than this, only every second or third is drawn, and so on.
const MAX_LABELS: usize = 30;
/// The height that a label slanted at 45 degrees takes, for each unit of its width.
const SLANTED_HEIGHT: f64 = 0.72;
/// How far below the axis the labels' baseline is, and where their row ends.
const LABEL_DROP: f64 = 18.0;
const LABEL_ROW_HEIGHT: f64 = 20.0;

/// Where a chart's plot is, and how its values map to coordinates.
pub(super) struct Axes<'a> {
    pub(super) chart: &'a Chart,
    pub(super) left: f64,
    pub(super) top: f64,
    /// `None` where the x axis has evenly spaced categories.
    pub(super) x_scale: Option<Scale>,
    /// The distinct labels of `chart.along`, if they are categories. A random sample may repeat a label.
    categories: Vec<&'a str>,
    /// The index in `categories` of each of `chart.along`.
    category_indices: Vec<usize>,
}

struct Label {
    x: f64,
    text: String,
}

impl<'a> Axes<'a> {
    pub(super) fn new(chart: &'a Chart, left: f64, top: f64) -> Self {
        let x_scale = numeric_scale(chart);
        let mut categories = Vec::new();
        let mut category_indices = Vec::new();
        if x_scale.is_none() {
            for (label, _) in &chart.along {
                let index =
                    categories.iter().position(|category| category == label).unwrap_or(categories.len());
                if index == categories.len() {
                    categories.push(label.as_str());
                }
                category_indices.push(index);
            }
        }
        Self { chart, left, top, x_scale, categories, category_indices }
    }

    pub(super) fn y(&self, value: f64) -> f64 {
        self.top + PLOT_HEIGHT * (1.0 - self.chart.y.fraction(value))
    }

    /// The x of `chart.along[index]`.
    pub(super) fn x(&self, index: usize) -> f64 {
        let (_, number) = self.chart.along[index];
        match (self.x_scale, number) {
            (Some(scale), Some(number)) => self.number_x(scale, number),
            _ => self.category_x(self.category_indices[index]),
        }
    }

    pub(super) fn category_width(&self) -> f64 {
        (RIGHT - self.left) / self.categories.len() as f64
    }

    fn number_x(&self, scale: Scale, number: f64) -> f64 {
        self.left + (RIGHT - self.left) * scale.fraction(number)
    }

    fn category_x(&self, index: usize) -> f64 {
        self.left + self.category_width() * (index as f64 + 0.5)
    }

    /// A label for each category, or for each number at which there are estimates.
    fn data_labels(&self) -> Vec<Label> {
        let mut labels = Vec::new();
        if self.x_scale.is_some() {
            for (index, (_, number)) in self.chart.along.iter().enumerate() {
                labels.push(Label { x: self.x(index), text: number.unwrap_or_default().to_string() });
            }
        } else {
            for (index, category) in self.categories.iter().enumerate() {
                labels.push(Label { x: self.category_x(index), text: shorten(category, MAX_CATEGORY_WIDTH) });
            }
        }
        labels
    }

    /// Draws the x axis, and gives the y at which its labels end. Crowded numbers give way to round ones, and
    /// crowded categories are slanted.
    pub(super) fn draw_x_axis(&self) -> (Markup, f64) {
        let mut labels = self.data_labels();
        let is_crowded = !labels.windows(2).all(|pair| are_apart(&pair[0], &pair[1]));
        if is_crowded && let Some(scale) = self.x_scale {
            let to_label = |(number, text)| Label { x: self.number_x(scale, number), text };
            labels = scale.ticks(1.0).into_iter().map(to_label).collect();
        }
        let is_slanted = is_crowded && self.x_scale.is_none();
        let widest = labels.iter().map(|label| text_width(&label.text)).fold(0.0, f64::max);
        let extra_height = if is_slanted { SLANTED_HEIGHT * widest } else { 0.0 };
        let stride = labels.len().div_ceil(MAX_LABELS).max(1);
        let y = self.top + PLOT_HEIGHT;
        let axis = html! {
            path d={ "M" (coord(self.left)) " " (coord(y)) "H" (RIGHT) } stroke=(FAINT_COLOUR) {}
            @for label in labels.iter().step_by(stride) {
                path d={ "M" (coord(label.x)) " " (coord(y)) "v4" } stroke=(FAINT_COLOUR) {}
                text transform={
                    "translate(" (coord(label.x)) " " (coord(y + LABEL_DROP)) ")"
                    @if is_slanted { " rotate(-45)" }
                } text-anchor=(if is_slanted { "end" } else { "middle" }) { (label.text) }
            }
        };
        (axis, y + LABEL_ROW_HEIGHT + extra_height)
    }
}

/// The scale of the x axis, unless the chart has bars or some label is not a number.
fn numeric_scale(chart: &Chart) -> Option<Scale> {
    if chart.kind == Kind::Bar {
        return None;
    }
    let numbers = chart.along.iter().map(|(_, number)| *number).collect::<Option<Vec<f64>>>()?;
    let round = Scale::around(numbers.iter().copied());
    let low = numbers.iter().copied().fold(round.high, f64::min);
    let high = numbers.iter().copied().fold(round.low, f64::max);
    let margin = (high - low) * X_MARGIN;
    Some(if margin.is_normal() { Scale::exactly(low - margin, high + margin) } else { round })
}

fn are_apart(first: &Label, second: &Label) -> bool {
    second.x - first.x >= (text_width(&first.text) + text_width(&second.text)) / 2.0 + LABEL_GAP
}
