//! Weighted set cover: choose columns of least total cost so that every row is covered by at least one. For planning,
//! a row is a landmark and a column is an action.
//!
//! Three methods share one budget. Lagrangian relaxation gives a lower bound, local search finds good covers, and
//! branch and bound proves that no cheaper cover is left.

mod branching;
mod local_search;
mod relaxation;

use self::relaxation::{NodeStatus, Relaxation};
use super::budget::Budget;
use super::lists::{total_cost, transpose};

/// The relative difference below which two costs count as equal, to allow for rounding.
const TOLERANCE: f64 = 1e-9;
/// The steps charged for setting up each column and each entry of the matrix.
const WORK_PER_ENTRY: usize = 5;

// Each method gets a share of the budget that the methods before it have left.
/// The bound at the root guides both of the other methods.
const ROOT_BOUND_SHARE: f64 = 0.25;
/// A little branching is enough to solve a small problem outright.
const FIRST_BRANCHING_SHARE: f64 = 0.1;
/// On a large problem, local search finds good covers sooner than branching does.
const LOCAL_SEARCH_SHARE: f64 = 0.75;

/// Why a search stopped.
pub(super) enum Stop {
    /// No cover is cheaper than the last that was accepted.
    Proved,
    OutOfBudget,
    /// The caller rejected this cover.
    Rejected(Vec<usize>),
}

pub(super) struct Outcome {
    pub(super) stop: Stop,
    /// A lower bound on the cost of any cover.
    pub(super) bound: f64,
}

/// Called with each cover that beats the best so far. It returns the new cost to beat, or `None` to reject the cover.
type OnCover<'a> = dyn FnMut(&[usize]) -> Option<f64> + 'a;

/// The problem and the cost to beat, which all the methods share.
struct Search<'a> {
    /// The rows that each column covers.
    columns: Vec<Vec<usize>>,
    row_count: usize,
    costs: &'a [f64],
    /// By how much a cover must be cheaper to count. It is almost 1 where costs are whole numbers.
    margin: f64,
    /// The most that a cover may cost to be worth finding: the cost to beat, less the margin.
    target: f64,
    on_cover: &'a mut OnCover<'a>,
}

impl Search<'_> {
    /// Shows the caller a cover, if it is within the target, and lowers the target. A rejection stops the search.
    fn submit(&mut self, cover: &[usize]) -> Result<(), Stop> {
        if total_cost(cover, self.costs) <= self.target {
            let Some(cost_to_beat) = (self.on_cover)(cover) else {
                return Err(Stop::Rejected(cover.to_vec()));
            };
            self.target = cost_to_beat - self.margin;
        }
        Ok(())
    }
}

/// Looks for ever cheaper covers, starting below `cost_to_beat`. `rows` lists the columns that cover each row.
pub(super) fn search<'a>(
    rows: &[Vec<usize>],
    costs: &'a [f64],
    cost_to_beat: f64,
    budget: &mut Budget,
    on_cover: &'a mut OnCover<'a>,
) -> Outcome {
    let has_whole_costs = costs.iter().all(|cost| cost.fract() == 0.0);
    let slack = TOLERANCE * cost_to_beat.max(TOLERANCE);
    // However large the costs are, the margin between whole numbers stays at least a half.
    let margin = if has_whole_costs { 1.0 - slack.min(0.5) } else { slack };
    let columns = transpose(rows, costs.len());
    let entries: usize = rows.iter().map(Vec::len).sum();
    budget.spend(WORK_PER_ENTRY * (costs.len() + entries));

    let target = cost_to_beat - margin;
    let mut search = Search { columns, row_count: rows.len(), costs, margin, target, on_cover };
    let mut root = Relaxation::new(&search, rows);
    let stop = match run_methods(&mut search, &mut root, budget) {
        Ok(()) => Stop::Proved,
        Err(stop) => stop,
    };
    let bound = if has_whole_costs { (root.bound - slack).ceil() } else { root.bound };
    Outcome { stop, bound }
}

/// Runs the methods in turn. `Ok` means that no cover within the target is left.
fn run_methods(search: &mut Search, root: &mut Relaxation, budget: &mut Budget) -> Result<(), Stop> {
    match budget.lend(ROOT_BOUND_SHARE, |budget| root.tighten(search, relaxation::THOROUGH, budget)) {
        Ok(NodeStatus::Pruned) => return Ok(()),
        Ok(NodeStatus::Open) | Err(Stop::OutOfBudget) => {}
        Err(stop) => return Err(stop),
    }
    match budget.lend(FIRST_BRANCHING_SHARE, |budget| branching::explore(search, root.clone(), budget)) {
        Ok(()) => return Ok(()),
        Err(Stop::OutOfBudget) => {}
        Err(stop) => return Err(stop),
    }
    budget.lend(LOCAL_SEARCH_SHARE, |budget| local_search::improve(search, root, budget))?;
    branching::explore(search, root.clone(), budget)
}
