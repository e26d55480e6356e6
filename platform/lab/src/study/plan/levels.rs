//! The values that a key takes: a list, a range, or its column of a Latin hypercube.

use std::collections::BTreeSet;

use greenroom_config::tree::{Node, Value};
use greenroom_world::{Problem, Rng, Span};

const MAX_LEVELS: f64 = super::MAX_CONDITIONS as f64;
/// Allows for rounding when steps are counted, so that 0.1 fits into 0.3 three times.
const STEP_TOLERANCE: f64 = 1e-9;
/// The significant digits of the values of a range under `[vary]`.
const RANGE_DIGITS: i32 = 12;
/// The digits of a sampled value, beyond those that tell its stratum. They keep it readable, and in its stratum.
const EXTRA_SAMPLE_DIGITS: i32 = 3;

/// One value of a varied key.
#[derive(Debug, Clone)]
pub struct Level {
    pub(crate) value: Node,
    /// The value as tables and figures show it.
    pub label: String,
    /// Where it lies on an axis. A length of time is in seconds.
    pub(crate) number: Option<f64>,
}

impl Level {
    pub(super) fn new(value: Node) -> Self {
        let label = value.text().map_or_else(|| value.to_string(), str::to_owned);
        Self { number: value.number().or(seconds(&value)), label, value }
    }

    /// Whether a value written elsewhere in the study means this one.
    pub(super) fn matches(&self, written: &Node) -> bool {
        let other = Self::new(written.clone());
        other.label == self.label || (other.number.is_some() && other.number == self.number)
    }
}

fn seconds(node: &Node) -> Option<f64> {
    // A bare "0" parses as a length of time, but is more likely a name.
    let text = node.text().filter(|text| text.ends_with(char::is_alphabetic))?;
    text.parse().ok().map(Span::as_seconds)
}

pub(super) fn is_range(node: &Node) -> bool {
    ["from", "to", "step"].iter().any(|key| node.get(key).is_some_and(|bound| bound.entries().is_empty()))
}

/// The values under `[vary]`.
pub(super) fn listed(node: &Node) -> Result<Vec<Level>, Problem> {
    if !is_range(node) {
        return list(node);
    }
    node.check_keys(["from", "to", "step"])?;
    let range = Range::read(node)?;
    let step = match (node.get("step"), range.unit) {
        (Some(step), Unit::Time) => {
            seconds(step).ok_or_else(|| step.wrong_type("a length of time, such as \"30s\""))?
        }
        (Some(step), _) => step.number().ok_or_else(|| step.wrong_type("a number"))?,
        (None, Unit::Whole) => 1.0,
        (None, _) => return Err(Problem::new("this range has no `step`").help("add one, or list the values")),
    };
    let steps = ((range.to - range.from) / step + STEP_TOLERANCE).floor();
    if !(step > 0.0 && step.is_finite() && steps < MAX_LEVELS) {
        let help = format!("give a step above 0 that makes at most {MAX_LEVELS} values");
        return Err(Problem::new(format!("a step of {step} will not do")).help(help).at_key("step"));
    }
    distinct(
        (0..=steps as usize)
            .map(|index| range.level(range.from + step * index as f64, RANGE_DIGITS))
            .collect(),
    )
}

/// The values under `[sample]`: one from each of `size` equal strata, in an order of their own.
pub(super) fn sampled(node: &Node, size: usize, mut rng: Rng) -> Result<Vec<Level>, Problem> {
    let mut strata: Vec<usize> = (0..size).collect();
    // A Fisher-Yates shuffle.
    for last in (1..size).rev() {
        strata.swap(last, rng.below(last + 1));
    }
    let quantiles = strata.into_iter().map(|stratum| (stratum as f64 + rng.unit()) / size as f64);
    if !is_range(node) {
        let choices = list(node)?;
        let choose = |quantile: f64| ((quantile * choices.len() as f64) as usize).min(choices.len() - 1);
        return Ok(quantiles.map(|quantile| choices[choose(quantile)].clone()).collect());
    }
    node.check_keys(["from", "to"])?;
    let range = Range::read(node)?;
    let Range { from, to, unit, .. } = range;
    if matches!(unit, Unit::Whole) && to - from == 1.0 {
        let problem = Problem::new("between whole numbers, this would give only its two ends");
        return Err(
            problem.help(format!("write {{ from = {from:?}, to = {to:?} }}, or list them as [{from}, {to}]"))
        );
    }
    let value_at = |quantile: f64| match unit {
        Unit::Whole => (from + quantile * (to - from + 1.0)).floor().min(to),
        _ => from + quantile * (to - from),
    };
    let digits = EXTRA_SAMPLE_DIGITS + size.ilog10() as i32;
    Ok(quantiles.map(|quantile| range.level(value_at(quantile), digits)).collect())
}

fn list(node: &Node) -> Result<Vec<Level>, Problem> {
    match &node.value {
        Value::List(items) if !items.is_empty() => distinct(items.iter().cloned().map(Level::new).collect()),
        _ => Err(node.wrong_type(
            "a list of values, or a range such as { from = 1, to = 4 }; a single value goes under [set]",
        )),
    }
}

/// Refuses a value that comes twice.
fn distinct(levels: Vec<Level>) -> Result<Vec<Level>, Problem> {
    let mut seen = BTreeSet::new();
    let identity = |level: &Level| level.number.map_or(level.label.clone(), |number| number.to_string());
    match levels.iter().find(|level| !seen.insert(identity(level))) {
        Some(Level { label, value, .. }) => Err(Problem::new(format!("`{label}` comes twice"))
            .help("give each value once")
            .at(value.location())),
        None => Ok(levels),
    }
}

#[derive(Clone, Copy)]
enum Unit {
    Whole,
    Real,
    Time,
}

#[derive(Clone, Copy)]
struct Range<'a> {
    node: &'a Node,
    from: f64,
    to: f64,
    unit: Unit,
}

impl<'a> Range<'a> {
    fn read(node: &'a Node) -> Result<Self, Problem> {
        let is_whole = |(_, bound): &(String, Node)| matches!(bound.value, Value::Integer(_));
        let bounds = |read: fn(&Node) -> Option<f64>| read(node.get("from")?).zip(read(node.get("to")?));
        let ((from, to), unit) = match (bounds(Node::number), bounds(seconds)) {
            (Some(bounds), _) if node.entries().iter().all(is_whole) => (bounds, Unit::Whole),
            (Some(bounds), _) => (bounds, Unit::Real),
            (_, Some(bounds)) => (bounds, Unit::Time),
            _ => return Err(node.wrong_type("`from` and `to`, both numbers or both lengths of time")),
        };
        if !(from < to && (to - from).is_finite()) {
            return Err(node.wrong_type("a range whose `from` is less than its `to`"));
        }
        Ok(Self { node, from, to, unit })
    }

    /// Rounds to so many digits of the range's width, which spares the user 0.30000000000000004.
    fn level(&self, number: f64, digits: i32) -> Level {
        let decimals = (digits - (self.to - self.from).log10().floor() as i32).max(0) as usize;
        Level::new(self.node.with(match self.unit {
            Unit::Whole => Value::Integer(number as i128),
            Unit::Real => Value::Float(format!("{number:.decimals$}").parse().unwrap_or(number) + 0.0),
            Unit::Time => Value::Text(Span::millis((number * 1e3).round() as u64).to_string()),
        }))
    }
}

#[cfg(test)]
mod tests {
    use greenroom_config::tree::Source;

    use super::*;

    fn node(text: &str) -> Node {
        Node::parse_value(text, &Source::trusted(String::new())).unwrap()
    }

    #[test]
    fn ranges_include_both_ends_and_give_tidy_values() {
        for (range, expected) in [
            ("{ from = 1, to = 4 }", "1 2 3 4"),
            ("{ from = 0, to = 7, step = 3 }", "0 3 6"),
            ("{ from = -0.3, to = 0.3, step = 0.1 }", "-0.3 -0.2 -0.1 0.0 0.1 0.2 0.3"),
            ("{ from = 0, to = 1, step = 0.5 }", "0.0 0.5 1.0"),
            ("{ from = '0s', to = '1m', step = '30s' }", "0s 30s 1m"),
        ] {
            let labels: Vec<String> =
                listed(&node(range)).unwrap().into_iter().map(|level| level.label).collect();
            assert_eq!(labels.join(" "), expected);
        }
    }

    #[test]
    fn a_sample_has_one_value_in_each_stratum_and_keys_are_shuffled_apart() {
        let strata = |range, key, scale: f64| -> Vec<usize> {
            let levels = sampled(&node(range), 20, Rng::stream(1, "sample", key)).unwrap();
            levels.iter().map(|level| (level.number.unwrap() * scale) as usize).collect()
        };
        let mut real = strata("{ from = 0.0, to = 2.0 }", "a", 10.0);
        let mut whole = strata("{ from = 0, to = 19 }", "b", 1.0);
        assert_ne!(real, whole);
        real.sort();
        whole.sort();
        assert_eq!(real, Vec::from_iter(0..20));
        assert_eq!(whole, real);
    }
}
