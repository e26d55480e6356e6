//! The figures that a study file asks for, and the default ones. The report draws them.

use greenroom_charts::chart::{Kind, MAX_SERIES};
use greenroom_config::tree::{Node, Reader, Value};
use greenroom_world::Problem;
use serde::Deserialize;

use super::grid::{Choice, Grid};
use super::levels::Level;

/// What stands for the metrics of `y` wherever a varied key can.
pub(crate) const METRIC: &str = "metric";
/// The keys that say what a figure shows.
const CONTENT_KEYS: [&str; 5] = ["x", "y", "series", "where", "kind"];
const APPEARANCE_KEYS: [&str; 6] = ["title", "x_label", "y_label", "y_range", "percent", "difference"];
/// A `y_range` that goes above this, with `percent`, was most likely written in percentages.
const MAX_PERCENT_RANGE_END: f64 = 20.0;
const MAX_BARS: usize = 96;
const MAX_DEFAULT_FIGURES: usize = 6;

/// What an axis, the series or the panels run over.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Dimension {
    Factor(usize),
    Metric,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Appearance {
    pub(crate) title: Option<String>,
    pub(crate) x_label: Option<String>,
    pub(crate) y_label: Option<String>,
    pub(crate) y_range: Option<(f64, f64)>,
    pub(crate) percent: bool,
    pub(crate) difference: bool,
}

pub(crate) struct Figure {
    pub(crate) x: Dimension,
    /// Each metric's label and name.
    pub(crate) y: Vec<(String, String)>,
    pub(crate) series: Option<Dimension>,
    /// The figure's `where`.
    pub(crate) fixed_levels: Choice,
    pub(crate) kind: Kind,
    pub(crate) appearance: Appearance,
}

impl Figure {
    pub(super) fn read(table: &Node, grid: &Grid) -> Result<Self, Problem> {
        table.check_keys(CONTENT_KEYS.into_iter().chain(APPEARANCE_KEYS))?;
        let dimension = |key: &str| {
            let read = |node: &Node| match Reader::new(node).read::<String>()?.as_str() {
                METRIC => Ok(Dimension::Metric),
                name => grid
                    .factor_index(name)
                    .map(Dimension::Factor)
                    .map_err(|problem| problem.at(node.location())),
            };
            table.get(key).map(read).transpose().map_err(|problem| problem.at_key(key))
        };
        let (Some(x), Some(y)) = (dimension("x")?, table.get("y")) else {
            return Err(
                Problem::new("a figure needs `x` and `y`").help("give a varied key as x, and a metric as y")
            );
        };
        let y = read_metrics(y).map_err(|problem| problem.at_key("y"))?;
        let by_metric = (y.len() > 1 && x != Dimension::Metric).then_some(Dimension::Metric);
        let mut figure = Self::new(grid, x, y, dimension("series")?.or(by_metric));
        figure.fixed_levels =
            grid.choice(&table.table("where")).map_err(|problem| problem.at_key("where"))?;
        figure.appearance = Reader::new(&table.filtered(|key| !CONTENT_KEYS.contains(&key))).read()?;
        if let Some(kind) = table.get("kind") {
            figure.kind = Reader::new(kind).read().map_err(|problem| problem.at_key("kind"))?;
        }
        figure.check(grid)?;
        Ok(figure)
    }

    pub(crate) fn metric_names(&self) -> impl Iterator<Item = &String> {
        self.y.iter().map(|(_, name)| name)
    }

    /// What to draw of a study that asks for nothing.
    pub(crate) fn defaults(grid: &Grid, outcomes: &[String]) -> Vec<Self> {
        let factors = || grid.factors.iter().enumerate().filter(|(_, factor)| factor.levels.len() > 1);
        // The x axes are the sampled keys, or else the factor with the most levels, with numeric ones preferred.
        let mut x_factors: Vec<usize> =
            factors().filter(|(_, factor)| factor.is_sampled).map(|(x, _)| x).collect();
        if x_factors.is_empty() {
            x_factors.extend(
                factors()
                    .max_by_key(|(_, factor)| (factor.is_numeric(), factor.levels.len()))
                    .map(|(x, _)| x),
            );
        }
        let figure = |x: usize, metric: &String| {
            let series = factors().find(|(other, factor)| {
                *other != x && !factor.is_sampled && factor.levels.len() <= MAX_SERIES
            });
            let series = series.map(|(series, _)| Dimension::Factor(series));
            Self::new(grid, Dimension::Factor(x), vec![(metric.clone(), metric.clone())], series)
        };
        let figures = outcomes.iter().flat_map(|metric| x_factors.iter().map(move |&x| figure(x, metric)));
        figures
            .filter(|figure| figure.check(grid).is_ok())
            .take(MAX_DEFAULT_FIGURES.max(x_factors.len()))
            .collect()
    }

    fn new(grid: &Grid, x: Dimension, y: Vec<(String, String)>, series: Option<Dimension>) -> Self {
        let mut figure = Self {
            x,
            y,
            series,
            fixed_levels: Vec::new(),
            kind: Kind::Bar,
            appearance: Appearance::default(),
        };
        if is_sampled(grid, x) {
            figure.kind = Kind::Scatter;
        } else if figure.levels(grid, x).iter().all(|(_, number)| number.is_some()) {
            figure.kind = Kind::Line;
        }
        figure
    }

    /// The label of each level along a dimension, and its number if it has one.
    pub(crate) fn levels(&self, grid: &Grid, dimension: Dimension) -> Vec<(String, Option<f64>)> {
        match dimension {
            Dimension::Factor(factor) => {
                let factor = &grid.factors[factor];
                let is_numeric = factor.is_numeric();
                let number = |level: &Level| if is_numeric { level.number } else { None };
                factor.levels.iter().map(|level| (level.label.clone(), number(level))).collect()
            }
            Dimension::Metric => {
                let number = |label: &str| label.parse().ok().filter(|number: &f64| number.is_finite());
                self.y.iter().map(|(label, _)| (label.clone(), number(label))).collect()
            }
        }
    }

    fn check(&self, grid: &Grid) -> Result<(), Problem> {
        let refuse = |key: &str, message: &str, help: &str| Err(Problem::new(message).help(help).at_key(key));
        let series = self.series.map_or(1, |series| self.levels(grid, series).len());
        let is_drawn = |factor| [Some(self.x), self.series].contains(&Some(Dimension::Factor(factor)));
        if self.series == Some(self.x) || self.series.is_some_and(|series| is_sampled(grid, series)) {
            return refuse("series", "this cannot be the series", "choose a key under [vary] that is not x");
        }
        if series > MAX_SERIES {
            let help = format!(
                "a figure has at most {MAX_SERIES}; use this as x, or leave it out to get a panel for each"
            );
            return refuse("series", &format!("this makes {series} series"), &help);
        }
        if grid.factors.iter().any(|factor| factor.is_sampled) && !is_sampled(grid, self.x) {
            return refuse("x", "this would leave out the sampled keys", "give one of them as x");
        }
        if self.kind != Kind::Scatter && is_sampled(grid, self.x) {
            return refuse(
                "kind",
                "the points of a sample differ in every sampled key",
                "leave `kind` out, to get a scatter",
            );
        }
        if self.kind == Kind::Bar && series * self.levels(grid, self.x).len() > MAX_BARS {
            return refuse(
                "x",
                "this makes too many bars",
                &format!("a figure has at most {MAX_BARS}; use kind = \"line\""),
            );
        }
        if self.fixed_levels.iter().any(|&(factor, _)| is_drawn(factor)) {
            return refuse(
                "where",
                "this fixes a key that the figure runs over",
                "name only keys other than x and series",
            );
        }
        match self.appearance.y_range {
            Some((low, high)) if !(low < high && (high - low).is_finite()) => {
                refuse("y_range", "this is no range", "give [LOW, HIGH]")
            }
            Some((_, high)) if self.appearance.percent && high > MAX_PERCENT_RANGE_END => {
                refuse("y_range", "this is in shares, not percentages", "give [0, 1] for 0 to 100%")
            }
            _ => Ok(()),
        }
    }
}

fn is_sampled(grid: &Grid, dimension: Dimension) -> bool {
    matches!(dimension, Dimension::Factor(factor) if grid.factors[factor].is_sampled)
}

fn read_metrics(y: &Node) -> Result<Vec<(String, String)>, Problem> {
    let name = |node: &Node| Reader::new(node).read::<String>();
    let unlabelled = |node: &Node| name(node).map(|name| (name.clone(), name));
    match &y.value {
        Value::Text(_) => Ok(vec![unlabelled(y)?]),
        Value::List(items) if !items.is_empty() => items.iter().map(unlabelled).collect(),
        Value::Table(entries) if !entries.is_empty() => {
            entries.iter().map(|(label, node)| Ok((label.clone(), name(node)?))).collect()
        }
        _ => Err(y.wrong_type("a metric, a list of them, or a table of labels and metrics")),
    }
}
