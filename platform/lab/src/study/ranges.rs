//! Which metrics are shares, and which are 0 or 1. It is decided once for the whole study, so that all of a
//! metric's conditions get the same kind of interval.

use greenroom_charts::stats::Range;
use greenroom_config::Error;
use greenroom_engine::metrics::is_roles_metric;

use super::columns::Columns;
use super::plan::{Formula, Plan};
use super::store::Store;

/// The platform's metrics that are shares, by their names or how those begin.
const SHARES: [&str; 6] =
    ["accuracy", "coverage", "exposure", "teams.curve", "teams.late_success", "teams.success"];
const NET_COVERAGE: &str = "net";

/// What a metric's name or formula says about it.
#[derive(Clone, Copy, PartialEq)]
enum Meaning {
    /// A share, or a user's own metric, which is taken for one if its values allow.
    MayBeShare,
    NetCoverage,
    /// One of the platform's counts or measurements, which has no upper bound.
    Amount,
    /// One metric minus another, which may be negative in the next run.
    Difference,
}

/// What a metric's values say about it.
#[derive(Clone, Copy, Default)]
struct Seen {
    zero: bool,
    one: bool,
    fraction: bool,
    beyond: bool,
}

/// The range of each column.
pub(super) fn find(plan: &Plan, store: &Store, columns: &Columns) -> Result<Vec<Range>, Error> {
    let mut seen = vec![Seen::default(); columns.names().count()];
    store.each(|run| {
        if plan.seeds.contains(&run.seed) {
            for (seen, value) in seen.iter_mut().zip(columns.row(&run)) {
                match value {
                    None => {}
                    Some(0.0) => seen.zero = true,
                    Some(1.0) => seen.one = true,
                    Some(0.0..1.0) => seen.fraction = true,
                    Some(_) => seen.beyond = true,
                }
            }
        }
        Ok(())
    })?;
    let has_several_seeds = plan.seed_count() > 1;
    let range = |(name, seen): (&str, Seen)| {
        let is_binary = has_several_seeds && !seen.fraction && !seen.beyond;
        match meaning(plan, name) {
            Meaning::MayBeShare if is_binary => Range::Binary,
            Meaning::MayBeShare if !seen.beyond => Range::Share,
            Meaning::Amount | Meaning::NetCoverage if is_binary && seen.zero && seen.one => Range::Binary,
            Meaning::NetCoverage => Range::AtMostOne,
            _ => Range::Any,
        }
    };
    Ok(columns.names().zip(seen).map(range).collect())
}

fn meaning(plan: &Plan, metric: &str) -> Meaning {
    if let Some((_, formula)) = plan.derived.iter().find(|(name, _)| name == metric) {
        return match formula {
            Formula::Metric(other) => meaning(plan, other),
            // One minus a share is a share.
            Formula::Subtract(terms) if !matches!(terms[0], Formula::Number(1.0)) => Meaning::Difference,
            _ => Meaning::MayBeShare,
        };
    }
    let is_under =
        |name: &str| metric.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
    if is_under(NET_COVERAGE) {
        Meaning::NetCoverage
    } else if SHARES.into_iter().any(is_under) || is_roles_metric(metric) {
        Meaning::MayBeShare
    } else {
        Meaning::Amount
    }
}
