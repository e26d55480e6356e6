//! Turning a figure into charts: one panel for each combination of the factors that it neither draws nor fixes.

use greenroom_charts::chart::{Chart, Kind, Series};
use greenroom_charts::scale::Scale;

use crate::study::Findings;
use crate::study::plan::{Dimension, Figure, Grid, METRIC};

pub(super) const MAX_PANELS: usize = 12;

/// A condition, and the index of one of a figure's metrics. It picks out one estimate.
#[derive(Clone, Copy)]
struct Cell {
    condition: usize,
    metric: usize,
}

impl Cell {
    fn with_level(self, grid: &Grid, dimension: Dimension, level: usize) -> Self {
        match dimension {
            Dimension::Factor(factor) => {
                Self { condition: grid.factors[factor].with_level(self.condition, level), ..self }
            }
            Dimension::Metric => Self { metric: level, ..self },
        }
    }
}

pub(super) struct Panels {
    /// At most [`MAX_PANELS`].
    pub(super) charts: Vec<Chart>,
    /// How many there would be without that limit.
    pub(super) total: usize,
}

pub(super) fn panels(findings: &Findings, figure: &Figure) -> Panels {
    let grid = &findings.study.plan.grid;
    // The factors that do not tell panels apart, each at its first level.
    let mut first_levels = Vec::new();
    for (index, factor) in grid.factors.iter().enumerate() {
        let is_fixed = figure.fixed_levels.iter().any(|&(fixed, _)| fixed == index);
        if is_drawn(figure, Dimension::Factor(index)) || is_fixed || factor.is_sampled {
            first_levels.push((index, 0));
        }
    }
    let metric_count = if is_drawn(figure, Dimension::Metric) { 1 } else { figure.y.len() };
    let mut panels = Panels { charts: Vec::new(), total: 0 };
    for condition in
        (0..grid.conditions).filter(|&condition| grid.with_levels(condition, &first_levels) == condition)
    {
        for metric in 0..metric_count {
            panels.total += 1;
            if panels.charts.len() < MAX_PANELS {
                let origin = Cell { condition: grid.with_levels(condition, &figure.fixed_levels), metric };
                panels.charts.push(chart(findings, figure, origin));
            }
        }
    }
    // Panels of the same quantity are compared by eye, so they share a scale.
    if metric_count == 1 {
        let shared = scale(figure, &panels.charts, bounds(findings, figure, &figure.y));
        for chart in &mut panels.charts {
            chart.y = shared;
        }
    }
    panels
}

fn is_drawn(figure: &Figure, dimension: Dimension) -> bool {
    dimension == figure.x || Some(dimension) == figure.series
}

/// The panel whose first series starts at `origin`.
fn chart(findings: &Findings, figure: &Figure, origin: Cell) -> Chart {
    let grid = &findings.study.plan.grid;
    let appearance = &figure.appearance;
    // Bars and a legend label each level with its own unit, so their titles give none.
    let x_label = match figure.x {
        Dimension::Factor(factor) if figure.kind == Kind::Bar => grid.factors[factor].key_in_words(),
        Dimension::Factor(factor) => grid.factors[factor].axis_label(),
        Dimension::Metric => METRIC.to_owned(),
    };
    let legend = match figure.series {
        Some(Dimension::Factor(factor)) => grid.factors[factor].key_in_words(),
        Some(Dimension::Metric) | None => String::new(),
    };
    let is_in_subtitle = |index: usize| {
        let factor = &grid.factors[index];
        !is_drawn(figure, Dimension::Factor(index)) && !factor.is_sampled && factor.levels.len() > 1
    };
    let mut all_series = Vec::new();
    match figure.series {
        None => all_series.push(series(findings, figure, String::new(), 0, origin)),
        Some(dimension) => {
            for (level, (label, _)) in figure.levels(grid, dimension).into_iter().enumerate() {
                all_series.push(series(
                    findings,
                    figure,
                    label,
                    level,
                    origin.with_level(grid, dimension, level),
                ));
            }
        }
    }
    if appearance.difference {
        // The baseline has no difference from itself.
        all_series.retain(|series| series.estimates.iter().any(|estimate| estimate.n > 0));
    }
    let has_several_metrics = figure.y.len() > 1 && is_drawn(figure, Dimension::Metric);
    let quantity = if has_several_metrics { "mean" } else { &figure.y[origin.metric].0 };
    let suffix = if appearance.difference { " minus the baseline" } else { "" };
    let mut chart = Chart {
        title: appearance.title.clone().unwrap_or_default(),
        subtitle: grid.in_words(origin.condition, is_in_subtitle),
        x_label: appearance.x_label.clone().unwrap_or(x_label),
        y_label: appearance.y_label.clone().unwrap_or_else(|| format!("{quantity}{suffix}")),
        legend,
        kind: figure.kind,
        percent: appearance.percent,
        y: Scale::around([]),
        along: figure.levels(grid, figure.x),
        series: all_series,
    };
    let metrics =
        if has_several_metrics { &figure.y[..] } else { std::slice::from_ref(&figure.y[origin.metric]) };
    chart.y = scale(figure, std::slice::from_ref(&chart), bounds(findings, figure, metrics));
    chart
}

/// The estimates along the x axis from `start`, and in a scatter their fitted line.
fn series(findings: &Findings, figure: &Figure, label: String, style: usize, start: Cell) -> Series {
    let grid = &findings.study.plan.grid;
    let metric_name = |cell: Cell| &figure.y[cell.metric].1;
    let estimates_by_metric =
        if figure.appearance.difference { &findings.differences } else { &findings.estimates };
    let mut estimates = Vec::new();
    for level in 0..figure.levels(grid, figure.x).len() {
        let cell = start.with_level(grid, figure.x, level);
        estimates.push(estimates_by_metric[metric_name(cell)].of(cell.condition));
    }
    let mut fit = None;
    if figure.kind == Kind::Scatter && !figure.appearance.difference {
        let trend = findings.trends.iter().find(|trend| {
            Dimension::Factor(trend.factor) == figure.x
                && trend.condition == start.condition
                && trend.metric == *metric_name(start)
        });
        fit = trend.and_then(|trend| trend.fit.intercept.zip(trend.fit.slope));
    }
    Series { label, style, estimates, fit }
}

/// The least and the most that any of these metrics can be.
fn bounds(findings: &Findings, figure: &Figure, metrics: &[(String, String)]) -> (f64, f64) {
    let mut least = f64::INFINITY;
    let mut most = f64::NEG_INFINITY;
    for (_, metric) in metrics {
        let range = findings.ranges[metric];
        let (low, high) =
            if figure.appearance.difference { range.bounds_of_difference() } else { range.bounds() };
        least = least.min(low);
        most = most.max(high);
    }
    (least, most)
}

fn scale(figure: &Figure, charts: &[Chart], bounds: (f64, f64)) -> Scale {
    if let Some((low, high)) = figure.appearance.y_range {
        return Scale::exactly(low, high);
    }
    let mut values = Vec::new();
    for estimate in charts.iter().flat_map(|chart| &chart.series).flat_map(|series| &series.estimates) {
        values.extend(estimate.mean);
        // A sample has few seeds at each point, and such wide intervals would squash the points together.
        if figure.kind != Kind::Scatter {
            values.extend(estimate.ci_low);
            values.extend(estimate.ci_high);
        }
    }
    // A bar's length is its value only if it starts from 0.
    if figure.kind == Kind::Bar {
        values.push(0.0);
    }
    Scale::around(values).within(bounds)
}
