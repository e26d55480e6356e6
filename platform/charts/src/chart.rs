//! One chart as SVG that stands alone. Series differ in marker and dash as well as in colour.

use greenroom_config::files::printable;
use maud::{Markup, html};
use serde::Deserialize;
use unicode_width::UnicodeWidthStr;

use crate::numbers::{count, with_interval};
use crate::scale::Scale;
use crate::stats::Estimate;

/// As many as there are colours that all readers can tell apart.
pub const MAX_SERIES: usize = 8;
/// Outlines about 12 units across, centred on the origin.
pub const SHAPES: [&str; 6] = [
    "M0-6.5 6 5H-6Z",
    "M0 6.5 6-5H-6Z",
    "M0-6.5 6.5 0 0 6.5-6.5 0Z",
    "M-4.8-4.8H4.8V4.8H-4.8Z",
    "M-5.5 0a5.5 5.5 0 1 0 11 0a5.5 5.5 0 1 0-11 0Z",
    "M0-6.2 5.4-3.1V3.1L0 6.2-5.4 3.1V-3.1Z",
];
const WIDTH: f64 = 540.0;
const PLOT_HEIGHT: f64 = 250.0;
const RIGHT: f64 = WIDTH - 16.0;
const LINE_HEIGHT: f64 = 20.0;
/// A generous width of one letter, since the reader's fonts cannot be measured.
const LETTER: f64 = 7.2;
const INK: &str = "#1f2328";
const FAINT: &str = "#57606a";
/// Okabe and Ito's palette, with grey for its yellow, which is lost on white.
const COLOURS: [&str; MAX_SERIES] =
    ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999"];
const DASHES: [&str; 4] = ["none", "7 3", "2 3", "8 3 2 3"];
const MARKERS: [usize; 6] = [4, 3, 0, 2, 1, 5];
/// Beyond this, markers and tooltips would bury a chart and bloat its file.
const MAX_MARKED: usize = 400;

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Line,
    Bar,
    Scatter,
}

pub struct Chart {
    pub title: String,
    pub subtitle: String,
    pub x_label: String,
    pub y_label: String,
    /// What the series are levels of.
    pub legend: String,
    pub kind: Kind,
    pub percent: bool,
    pub y: Scale,
    /// Each place along the x axis: its label, and its number if it has one.
    pub along: Vec<(String, Option<f64>)>,
    pub series: Vec<Series>,
}

pub struct Series {
    pub label: String,
    /// Its place among the colours and markers, which it keeps where another series is left out.
    pub style: usize,
    /// One for each place along the x axis.
    pub estimates: Vec<Estimate>,
    /// The intercept and slope of a line to draw through it.
    pub fit: Option<(f64, f64)>,
}

/// Where things go.
struct Frame<'a> {
    chart: &'a Chart,
    left: f64,
    top: f64,
    /// `None` where the places along x are evenly spaced names.
    x: Option<Scale>,
    /// The place of each name, which a sample may repeat.
    slots: Vec<usize>,
    names: Vec<&'a str>,
}

impl Chart {
    pub fn draw(&self) -> Markup {
        let y_ticks = self.y.ticks(if self.percent { 100.0 } else { 1.0 });
        let unit = if self.percent { "%" } else { "" };
        let left = 38.0 + y_ticks.iter().map(|(_, label)| width(label) + width(unit)).fold(0.0, f64::max);
        let lines = |text: &str, is_title: bool| {
            wrapped(text, RIGHT - left).into_iter().map(move |line| (line, is_title))
        };
        let mut headings: Vec<_> = lines(&self.title, true).chain(lines(&self.subtitle, false)).collect();
        let means =
            self.series.iter().flat_map(|series| &series.estimates).filter_map(|estimate| estimate.mean);
        let outside = means.filter(|mean| !(self.y.low..=self.y.high).contains(mean)).count();
        headings.extend(
            (outside > 0).then(|| (format!("Off the scale: {}", count(outside as u64, "value")), false)),
        );
        let (legend, legend_bottom) = self.draw_legend(left, 8.0 + LINE_HEIGHT * headings.len() as f64);
        let frame = Frame::new(self, left, legend_bottom + 12.0);
        let (x_axis, axis_bottom) = frame.x_axis();
        let (height, middle) = (axis_bottom + 30.0, frame.top + PLOT_HEIGHT / 2.0);
        let summary = printable(&format!("{} by {}", self.y_label, self.x_label));
        html! {
            svg xmlns="http://www.w3.org/2000/svg" viewBox={ "0 0 " (WIDTH) " " (at(height)) } width=(WIDTH) height=(at(height))
                role="img" aria-label=(summary) font-family="Helvetica, Arial, sans-serif" font-size="13" fill=(INK) {
                rect width="100%" height="100%" fill="#fff" {}
                @for (line, (text, is_title)) in headings.iter().enumerate() {
                    text x=(at(left)) y=(at(20.0 + LINE_HEIGHT * line as f64)) font-weight=[is_title.then_some("bold")]
                        fill=[(!is_title).then_some(FAINT)] { (text) }
                }
                (legend)
                @for (value, label) in y_ticks {
                    path d={ "M" (at(left)) " " (at(frame.y(value))) "H" (RIGHT) } stroke=(if value == 0.0 { FAINT } else { "#e3e6e9" }) {}
                    text x=(at(left - 7.0)) y=(at(frame.y(value) + 4.5)) text-anchor="end" { (label) (unit) }
                }
                (x_axis)
                text x=(at((left + RIGHT) / 2.0)) y=(at(height - 10.0)) text-anchor="middle" { (fitted(&self.x_label, RIGHT - left)) }
                text transform={ "translate(17 " (at(middle)) ") rotate(-90)" } text-anchor="middle" { (fitted(&self.y_label, PLOT_HEIGHT + 30.0)) }
                // An inner viewport clips what is off the scale, and needs no id that might clash in a page.
                @let (top, tall) = (at(frame.top - 5.0), at(PLOT_HEIGHT + 10.0));
                svg y=(top) width=(WIDTH) height=(tall) viewBox={ "0 " (top) " " (WIDTH) " " (tall) } {
                    @for number in 0..self.series.len() { (frame.series(number)) }
                }
                @if self.series.iter().flat_map(|series| &series.estimates).all(|estimate| estimate.mean.is_none()) {
                    text x=(at((left + RIGHT) / 2.0)) y=(at(middle - 8.0)) text-anchor="middle" fill=(FAINT) { "No run has a value" }
                }
            }
        }
    }

    /// Also gives where it ends.
    fn draw_legend(&self, left: f64, top: f64) -> (Markup, f64) {
        if self.series.len() < 2 {
            return (html! {}, top);
        }
        let heading = if self.legend.is_empty() { String::new() } else { fitted(&self.legend, 240.0) + ":" };
        let (mut x, mut y) = (left + width(&heading), top + LINE_HEIGHT / 2.0);
        let mut keys = vec![html! { text x=(at(left)) y=(at(y + 4.5)) fill=(FAINT) { (heading) } }];
        for series in &self.series {
            let label = fitted(&series.label, 260.0);
            if x + 34.0 + width(&label) > RIGHT {
                (x, y) = (left, y + LINE_HEIGHT);
            }
            keys.push(html! {
                g fill=(COLOURS[series.style]) stroke=(COLOURS[series.style]) {
                    @if self.kind == Kind::Bar {
                        rect x=(at(x + 14.0)) y=(at(y - 6.0)) width="14" height="12" {}
                    } @else {
                        path d={ "M" (at(x)) " " (at(y)) "h28" } stroke-width="2" stroke-dasharray=(DASHES[series.style % DASHES.len()]) {}
                        (marker(series.style, x + 14.0, y))
                    }
                }
                text x=(at(x + 33.0)) y=(at(y + 4.5)) { (label) }
            });
            x += 40.0 + width(&label);
        }
        (html! { @for key in keys { (key) } }, y + LINE_HEIGHT / 2.0)
    }
}

impl<'a> Frame<'a> {
    fn new(chart: &'a Chart, left: f64, top: f64) -> Self {
        let numbers: Option<Vec<f64>> = chart.along.iter().map(|(_, number)| *number).collect();
        let x = numbers.filter(|_| chart.kind != Kind::Bar).map(|numbers| {
            let (round, ends) = (Scale::around(numbers.iter().copied()), numbers.iter().copied());
            let (low, high) = (ends.clone().fold(round.high, f64::min), ends.fold(round.low, f64::max));
            let margin = (high - low) * 0.06;
            if margin.is_normal() { Scale::exactly(low - margin, high + margin) } else { round }
        });
        let (mut names, mut slots) = (Vec::new(), Vec::new());
        for (label, _) in chart.along.iter().filter(|_| x.is_none()) {
            slots.push(names.iter().position(|name| name == label).unwrap_or(names.len()));
            names.extend((slots.last() == Some(&names.len())).then_some(label.as_str()));
        }
        Self { chart, left, top, x, slots, names }
    }

    fn y(&self, value: f64) -> f64 {
        self.top + PLOT_HEIGHT * (1.0 - self.chart.y.share(value))
    }

    fn across(&self, share: f64) -> f64 {
        self.left + (RIGHT - self.left) * share
    }

    fn slot_width(&self) -> f64 {
        (RIGHT - self.left) / self.names.len() as f64
    }

    fn x(&self, place: usize) -> f64 {
        match self.x.zip(self.chart.along[place].1) {
            Some((scale, number)) => self.across(scale.share(number)),
            None => self.left + self.slot_width() * (self.slots[place] as f64 + 0.5),
        }
    }

    /// Also gives where its labels end.
    fn x_axis(&self) -> (Markup, f64) {
        let along = &self.chart.along;
        let own: Vec<(f64, String)> = match self.x {
            Some(_) => along
                .iter()
                .enumerate()
                .map(|(place, (_, number))| (self.x(place), number.unwrap_or_default().to_string()))
                .collect(),
            None => (self.names.iter().enumerate())
                .map(|(slot, name)| {
                    (self.left + self.slot_width() * (slot as f64 + 0.5), fitted(name, 170.0))
                })
                .collect(),
        };
        let is_clear = |pair: &[(f64, String)]| {
            (pair[1].0 - pair[0].0) * 2.0 >= width(&pair[0].1) + width(&pair[1].1) + 8.0
        };
        let is_crowded = !own.windows(2).all(is_clear);
        let (ticks, is_slanted) = match self.x {
            Some(scale) if is_crowded => (
                scale
                    .ticks(1.0)
                    .into_iter()
                    .map(|(value, label)| (self.across(scale.share(value)), label))
                    .collect(),
                false,
            ),
            _ => (own, is_crowded),
        };
        let (floor, every) = (self.top + PLOT_HEIGHT, ticks.len().div_ceil(30).max(1));
        let depth = if is_slanted {
            0.72 * ticks.iter().map(|(_, label)| width(label)).fold(0.0, f64::max)
        } else {
            0.0
        };
        let axis = html! {
            path d={ "M" (at(self.left)) " " (at(floor)) "H" (RIGHT) } stroke=(FAINT) {}
            @for (x, label) in ticks.iter().step_by(every) {
                path d={ "M" (at(*x)) " " (at(floor)) "v4" } stroke=(FAINT) {}
                text transform={ "translate(" (at(*x)) " " (at(floor + 18.0)) ")" @if is_slanted { " rotate(-45)" } }
                    text-anchor=(if is_slanted { "end" } else { "middle" }) { (label) }
            }
        };
        (axis, floor + 20.0 + depth)
    }

    fn series(&self, number: usize) -> Markup {
        let (chart, series) = (self.chart, &self.chart.series[number]);
        // Series stand side by side, so that their intervals do not hide one another.
        let spacing = if chart.kind == Kind::Bar {
            (0.8 * self.slot_width() / chart.series.len() as f64).min(70.0)
        } else if series.estimates.iter().any(|estimate| estimate.n > 1) {
            (16.0 / chart.series.len() as f64).min(4.0)
        } else {
            0.0
        };
        let shift = spacing * (number as f64 - (chart.series.len() - 1) as f64 / 2.0);
        let places = series.estimates.iter().enumerate();
        let mut points: Vec<_> =
            places.map(|(place, estimate)| (self.x(place) + shift, place, estimate)).collect();
        points.sort_by(|first, second| first.0.total_cmp(&second.0));
        let (mut line, mut pen) = (String::new(), 'M');
        for (x, _, estimate) in points.iter().filter(|_| chart.kind == Kind::Line) {
            line.extend(estimate.mean.map(|mean| format!("{pen}{} {}", at(*x), at(self.y(mean)))));
            pen = if estimate.mean.is_some() { 'L' } else { 'M' };
        }
        line.extend(series.fit.map(|fit| self.fitted_line(fit)));
        html! {
            g fill=(COLOURS[series.style]) stroke=(COLOURS[series.style]) {
                @if !line.is_empty() { path d=(line) fill="none" stroke-width="2" stroke-dasharray=(DASHES[series.style % DASHES.len()]) {} }
                @if points.len() <= MAX_MARKED {
                    @for (x, place, estimate) in points { (self.point(number, x, spacing, place, estimate)) }
                } @else {
                    @let dots = points.iter().filter_map(|(x, _, estimate)| Some(format!("M{} {}h0", at(*x), at(self.y(estimate.mean?)))));
                    path d=(dots.collect::<String>()) stroke-width="3" stroke-linecap="round" stroke-opacity="0.5" {}
                }
            }
        }
    }

    fn fitted_line(&self, (intercept, slope): (f64, f64)) -> String {
        let end = |pen: char, across: f64, x: f64| {
            format!("{pen}{} {}", at(across), at(self.y(intercept + slope * x)))
        };
        self.x
            .map(|scale| [end('M', self.left, scale.low), end('L', RIGHT, scale.high)].concat())
            .unwrap_or_default()
    }

    fn point(&self, number: usize, x: f64, spacing: f64, place: usize, estimate: &Estimate) -> Markup {
        let (chart, Some(mean)) = (self.chart, estimate.mean) else { return html! {} };
        let (y, zero, is_bar) =
            (self.y(mean), self.y(0.0_f64.clamp(chart.y.low, chart.y.high)), chart.kind == Kind::Bar);
        let tip =
            format!("{} {}: {}", chart.series[number].label, chart.along[place].0, with_interval(estimate));
        html! {
            g {
                title { (printable(tip.trim_start())) }
                @if is_bar {
                    rect x=(at(x - spacing / 2.0)) y=(at(y.min(zero))) width=(at(spacing)) height=(at((y - zero).abs())) stroke="#fff" {}
                }
                @if let Some((low, high)) = estimate.interval() {
                    path d={ "M" (at(x)) " " (at(self.y(low))) "m-3 0h6m-3 0" "V" (at(self.y(high))) "m-3 0h6" } fill="none"
                        stroke=[is_bar.then_some(INK)] stroke-width="1.2" stroke-opacity=[(chart.kind == Kind::Scatter).then_some("0.3")] {}
                }
                @if !is_bar { (marker(chart.series[number].style, x, y)) }
            }
        }
    }
}

fn marker(number: usize, x: f64, y: f64) -> Markup {
    html! { path d=(SHAPES[MARKERS[number % MARKERS.len()]]) transform={ "translate(" (at(x)) " " (at(y)) ") scale(0.7)" } {} }
}

fn at(coordinate: f64) -> String {
    format!("{coordinate:.1}")
}

fn width(text: &str) -> f64 {
    LETTER * text.width() as f64
}

/// The text without the control characters that XML forbids, and without its middle if it is too long.
fn fitted(text: &str, room: f64) -> String {
    let (letters, most): (Vec<char>, _) =
        (printable(text).chars().collect(), (room / (0.9 * LETTER)) as usize);
    match letters.len() <= most {
        true => letters.into_iter().collect(),
        false => [&letters[..most / 2], &['…'], &letters[letters.len() - (most - 1) / 2..]]
            .concat()
            .into_iter()
            .collect(),
    }
}

fn wrapped(text: &str, room: f64) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut().filter(|line| width(line) + width(word) < room) {
            Some(line) => line.extend([" ", &fitted(word, room)]),
            None => lines.push(fitted(word, room)),
        }
    }
    lines
}
