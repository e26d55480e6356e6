//! Which metrics are shares, and which are outcomes of 0 or 1. This is decided once for the whole study, so that all
//! of a metric's conditions get the same kind of interval.
//!
//! Values alone never make a metric a share, since a small count looks like one. A share is one of the platform's,
//! one that the study lists under `shares`, or a formula that interval arithmetic keeps within 0 to 1.

use std::collections::BTreeMap;

use greenroom_charts::stats::Range;
use greenroom_config::Error;
use greenroom_engine::metrics::is_roles_metric;

use super::columns::Columns;
use super::plan::{Formula, Operator, Plan};
use super::store::Store;

/// The platform's metrics that are shares, by their names or how those begin.
const SHARES: [&str; 7] = [
    "accuracy",
    "coverage",
    "exposure",
    "incidents.curve",
    "teams.curve",
    "teams.late_success",
    "teams.success",
];
const NET_COVERAGE: &str = "net";

/// What a metric's name or formula says about it.
#[derive(Clone, Copy)]
enum Meaning {
    Share,
    NetCoverage,
    /// A user's own count or formula, with no known upper bound.
    OwnAmount,
    /// One of the platform's counts or measurements, which has no upper bound.
    PlatformAmount,
    /// One metric minus another, which may be negative in the next run.
    Difference,
}

/// Which kinds of value a metric has had.
#[derive(Clone, Copy, Default)]
struct SeenValues {
    zero: bool,
    one: bool,
    fraction: bool,
    outside_0_to_1: bool,
}

impl SeenValues {
    fn add(&mut self, value: Option<f64>) {
        match value {
            None => {}
            Some(0.0) => self.zero = true,
            Some(1.0) => self.one = true,
            Some(0.0..1.0) => self.fraction = true,
            Some(_) => self.outside_0_to_1 = true,
        }
    }
}

/// The range of each column.
pub(super) fn find(plan: &Plan, store: &Store, columns: &Columns) -> Result<Vec<Range>, Error> {
    let mut seen = vec![SeenValues::default(); columns.names().count()];
    store.each(|run| {
        if plan.seeds.contains(&run.seed) {
            for (seen, value) in seen.iter_mut().zip(columns.row(&run)) {
                seen.add(value);
            }
        }
        Ok(())
    })?;
    let mut classifier = Classifier::new(&plan.derived, &plan.shares, plan.seed_count() > 1);
    Ok(columns.names().zip(seen).map(|(name, seen)| classifier.classify(name, seen)).collect())
}

struct Classifier<'a> {
    derived: &'a [(String, Formula)],
    declared_shares: &'a [String],
    has_several_seeds: bool,
    /// The metrics classified so far. A formula's metrics come before it.
    ranges: BTreeMap<String, Range>,
}

impl<'a> Classifier<'a> {
    fn new(derived: &'a [(String, Formula)], declared_shares: &'a [String], has_several_seeds: bool) -> Self {
        Self { derived, declared_shares, has_several_seeds, ranges: BTreeMap::new() }
    }

    fn classify(&mut self, metric: &str, seen: SeenValues) -> Range {
        let is_binary = self.has_several_seeds && !seen.fraction && !seen.outside_0_to_1;
        let range = match self.meaning(metric) {
            Meaning::Share | Meaning::OwnAmount if is_binary => Range::Binary,
            Meaning::Share if !seen.outside_0_to_1 => Range::Share,
            Meaning::PlatformAmount | Meaning::NetCoverage if is_binary && seen.zero && seen.one => {
                Range::Binary
            }
            Meaning::NetCoverage => Range::AtMostOne,
            _ => Range::Any,
        };
        self.ranges.insert(metric.to_owned(), range);
        range
    }

    fn meaning(&self, metric: &str) -> Meaning {
        let is_under = |name: &str| {
            metric.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        if self.declared_shares.iter().any(|name| is_under(name)) {
            Meaning::Share
        } else if let Some((_, formula)) = self.derived.iter().find(|(name, _)| name == metric) {
            self.meaning_of_formula(formula)
        } else if is_under(NET_COVERAGE) {
            Meaning::NetCoverage
        } else if SHARES.into_iter().any(is_under) {
            Meaning::Share
        } else if is_roles_metric(metric) {
            Meaning::OwnAmount
        } else {
            Meaning::PlatformAmount
        }
    }

    fn meaning_of_formula(&self, formula: &Formula) -> Meaning {
        match formula {
            Formula::Metric(other) => return self.meaning(other),
            // One minus a share is a share.
            Formula::Binary(Operator::Subtract, left, _) if !matches!(**left, Formula::Number(1.0)) => {
                return Meaning::Difference;
            }
            _ => {}
        }
        let (low, high) = formula.bounds(&|metric| match self.ranges.get(metric) {
            Some(Range::Any) | None => (0.0, f64::INFINITY),
            Some(range) => range.bounds(),
        });
        if low >= 0.0 && high <= 1.0 { Meaning::Share } else { Meaning::OwnAmount }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FRACTIONS: &[f64] = &[0.0, 0.1, 0.9];

    fn seen(values: &[f64]) -> SeenValues {
        let mut seen = SeenValues::default();
        for &value in values {
            seen.add(Some(value));
        }
        seen
    }

    /// The range of a formula with these values. `cost` and `rate` are a role's counts, and `rate` is a declared share.
    fn range(formula: &str, values: &[f64]) -> Range {
        let derived = [("derived".to_owned(), Formula::parse(formula).unwrap())];
        let shares = ["rate".to_owned()];
        let mut classifier = Classifier::new(&derived, &shares, true);
        for metric in ["cost", "rate", "coverage.reports"] {
            classifier.classify(metric, seen(FRACTIONS));
        }
        classifier.classify("derived", seen(values))
    }

    #[test]
    fn a_count_is_no_share_for_having_small_values() {
        for formula in
            ["cost", "cost + rate", "2 * rate", "cost / 1000", "1 - cost", "1 / cost", "rate - cost"]
        {
            assert!(range(formula, FRACTIONS) == Range::Any, "{formula}");
        }
    }

    #[test]
    fn true_shares_stay_within_0_to_1_unless_their_values_do_not() {
        for formula in [
            "rate",
            "coverage.reports",
            "1 - coverage.reports",
            "hits / (hits + misses)",
            "(rate + coverage.reports) / 2",
            "abs(rate - coverage.reports) * sqrt(rate)",
            "min(cost, 1)",
        ] {
            assert!(range(formula, FRACTIONS) == Range::Share, "{formula}");
            assert!(range(formula, &[0.5, 1.5]) == Range::Any, "{formula}");
        }
    }

    #[test]
    fn outcomes_of_0_or_1_are_binary() {
        for formula in ["won", "cost > 0", "(a > b) / (a != b)"] {
            assert!(range(formula, &[0.0, 1.0]) == Range::Binary, "{formula}");
            assert!(range(formula, &[0.0, 0.0]) == Range::Binary, "{formula}");
        }
    }
}
