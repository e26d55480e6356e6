//! From a figure that was asked for to the charts that show it: one for each level of what it does not run over.

use greenroom_charts::chart::{Chart, Kind, Series};
use greenroom_charts::scale::Scale;

use crate::study::Findings;
use crate::study::plan::{Dimension, Figure, Grid, METRIC};

pub(super) const MAX_PANELS: usize = 12;

/// A condition, and one of a figure's metrics.
#[derive(Clone, Copy)]
struct Spot {
    condition: usize,
    metric: usize,
}

impl Spot {
    fn moved(self, grid: &Grid, dimension: Dimension, place: usize) -> Self {
        match dimension {
            Dimension::Factor(factor) => {
                Self { condition: grid.factors[factor].moved(self.condition, place), ..self }
            }
            Dimension::Metric => Self { metric: place, ..self },
        }
    }
}

/// The first few charts, and how many there would be in all.
pub(super) fn charts(findings: &Findings, figure: &Figure) -> (Vec<Chart>, usize) {
    let grid = &findings.study.plan.grid;
    let is_drawn = |dimension| dimension == figure.x || Some(dimension) == figure.series;
    let is_free = |factor: usize| {
        let is_chosen = figure.only.iter().any(|&(chosen, _)| chosen == factor);
        !is_drawn(Dimension::Factor(factor)) && !is_chosen && !grid.factors[factor].is_sampled
    };
    let held: Vec<_> =
        (0..grid.factors.len()).filter(|&factor| !is_free(factor)).map(|factor| (factor, 0)).collect();
    let conditions = (0..grid.conditions).filter(|&condition| grid.with(condition, &held) == condition);
    let metrics = if is_drawn(Dimension::Metric) { 1 } else { figure.y.len() };
    let corners = conditions.flat_map(|condition| {
        (0..metrics).map(move |metric| Spot { condition: grid.with(condition, &figure.only), metric })
    });
    let subtitle = |corner: Spot| {
        let is_told = |factor: usize| {
            !is_drawn(Dimension::Factor(factor))
                && !grid.factors[factor].is_sampled
                && grid.factors[factor].levels.len() > 1
        };
        grid.describe(corner.condition, is_told)
    };
    let mut charts: Vec<Chart> = corners
        .clone()
        .take(MAX_PANELS)
        .map(|corner| chart(findings, figure, corner, subtitle(corner)))
        .collect();
    // Panels of the same quantity are compared by eye, so they share a scale.
    if metrics == 1 {
        let shared = scale(figure, &charts, bounds(findings, figure, &figure.y));
        charts.iter_mut().for_each(|chart| chart.y = shared);
    }
    (charts, corners.count())
}

fn chart(findings: &Findings, figure: &Figure, corner: Spot, subtitle: String) -> Chart {
    let (grid, looks) = (&findings.study.plan.grid, &figure.looks);
    let name = |dimension| match dimension {
        Dimension::Factor(factor) => grid.factors[factor].measure(),
        Dimension::Metric => METRIC.to_owned(),
    };
    let estimates = if looks.difference { &findings.differences } else { &findings.estimates };
    let along = figure.levels(grid, figure.x);
    let series = |label: String, style: usize, start: Spot| {
        let estimate = |spot: Spot| estimates[&figure.y[spot.metric].1].of(spot.condition);
        let trend = findings.trends.iter().find(|trend| {
            (Dimension::Factor(trend.factor), trend.condition) == (figure.x, start.condition)
                && trend.metric == figure.y[start.metric].1
        });
        Series {
            label,
            style,
            estimates: (0..along.len()).map(|place| estimate(start.moved(grid, figure.x, place))).collect(),
            fit: trend
                .filter(|_| figure.kind == Kind::Scatter && !looks.difference)
                .and_then(|trend| trend.fit.intercept.zip(trend.fit.slope)),
        }
    };
    let all_series = match figure.series {
        None => vec![series(String::new(), 0, corner)],
        Some(dimension) => (figure.levels(grid, dimension).into_iter().enumerate())
            .map(|(place, (label, _))| series(label, place, corner.moved(grid, dimension, place)))
            .collect(),
    };
    let has_several =
        figure.y.len() > 1 && [Some(figure.x), figure.series].contains(&Some(Dimension::Metric));
    let quantity = if has_several { "mean" } else { &figure.y[corner.metric].0 };
    let mut chart = Chart {
        title: looks.title.clone().unwrap_or_default(),
        subtitle,
        x_label: looks.x_label.clone().unwrap_or_else(|| name(figure.x)),
        y_label: looks.y_label.clone().unwrap_or_else(|| {
            format!("{quantity}{}", if looks.difference { " minus the baseline" } else { "" })
        }),
        legend: figure.series.filter(|series| *series != Dimension::Metric).map(name).unwrap_or_default(),
        kind: figure.kind,
        percent: looks.percent,
        y: Scale::around([]),
        along,
        series: all_series
            .into_iter()
            .filter(|series| !looks.difference || series.estimates.iter().any(|estimate| estimate.n > 0))
            .collect(),
    };
    let drawn = if has_several { &figure.y[..] } else { std::slice::from_ref(&figure.y[corner.metric]) };
    chart.y = scale(figure, std::slice::from_ref(&chart), bounds(findings, figure, drawn));
    chart
}

/// The least and the most that any of these metrics can be.
fn bounds(findings: &Findings, figure: &Figure, metrics: &[(String, String)]) -> (f64, f64) {
    let mut least = f64::INFINITY;
    let mut most = f64::NEG_INFINITY;
    for (_, metric) in metrics {
        let range = findings.ranges[metric];
        let (low, high) = if figure.looks.difference { range.bounds_of_difference() } else { range.bounds() };
        least = least.min(low);
        most = most.max(high);
    }
    (least, most)
}

fn scale(figure: &Figure, charts: &[Chart], bounds: (f64, f64)) -> Scale {
    let estimates = charts.iter().flat_map(|chart| &chart.series).flat_map(|series| &series.estimates);
    // A sample has few seeds at each point, and such intervals would squash the points together.
    let shown = if figure.kind == Kind::Scatter { 1 } else { 3 };
    let values = estimates
        .flat_map(|estimate| [estimate.mean, estimate.ci_low, estimate.ci_high].into_iter().take(shown))
        .flatten();
    match figure.looks.y_range {
        Some((low, high)) => Scale::exactly(low, high),
        // A bar's length is its value only if it starts from 0.
        None => Scale::around(values.chain((figure.kind == Kind::Bar).then_some(0.0))).within(bounds),
    }
}
