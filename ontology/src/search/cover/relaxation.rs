//! Lagrangian relaxation of set cover, by subgradient optimisation, after Beasley, "A Lagrangian Heuristic for
//! Set-Covering Problems".
//!
//! Each row has a multiplier, `u(row) >= 0`, in place of the constraint that it be covered. For any multipliers:
//!
//! ```text
//! reduced cost of a column = its cost - sum of u(row) over its rows
//! lower bound              = cost of the taken columns + sum of all u(row) + sum of the negative reduced costs
//! ```
//!
//! Subgradient steps move the multipliers so as to raise that bound. The reduced costs also rule out columns, and
//! guide a greedy heuristic to good covers.

use super::{Search, Stop};
use crate::search::budget::Budget;
use crate::search::lists::total_cost;

/// How hard to try for a bound.
#[derive(Clone, Copy)]
pub(super) struct Effort {
    rounds: usize,
    /// After so many rounds with no better bound, the step size is halved.
    patience: usize,
    first_step_size: f64,
    /// The greedy heuristic runs in the first round, and then once in so many.
    rounds_per_cover: usize,
}

/// For the root, whose multipliers every later node starts from.
pub(super) const THOROUGH: Effort =
    Effort { rounds: 1_000, patience: 20, first_step_size: 2.0, rounds_per_cover: 10 };
/// For a node of branch and bound, whose multipliers are nearly right already. It builds only one cover.
pub(super) const QUICK: Effort =
    Effort { rounds: 30, patience: 5, first_step_size: 1.0, rounds_per_cover: 30 };

/// Below this step size the bound has as good as converged.
const MIN_STEP_SIZE: f64 = 0.005;
/// A smaller rise in the bound is taken for rounding error.
const MIN_IMPROVEMENT: f64 = 1e-9;

/// The steps charged for each row in a round.
const WORK_PER_ROW: usize = 4;
/// The steps charged for each free column in a round, besides one for every two of its rows.
const WORK_PER_COLUMN: usize = 4;
/// Building a greedy cover is charged as this many rounds.
const WORK_ROUNDS_PER_COVER: usize = 3;

/// The problem with some columns taken and some ruled out, and a multiplier for each row.
#[derive(Clone)]
pub(super) struct Relaxation {
    pub(super) taken: Vec<usize>,
    pub(super) free: Vec<FreeColumn>,
    /// Whether each row is still to be covered. The multiplier of any other row is 0.
    pub(super) is_uncovered: Vec<bool>,
    multipliers: Vec<f64>,
    /// A lower bound on any cover that is within the target, has the taken columns, and otherwise only free ones.
    pub(super) bound: f64,
}

/// A column that is not ruled out.
#[derive(Clone, Copy)]
pub(super) struct FreeColumn {
    pub(super) column: usize,
    pub(super) reduced_cost: f64,
}

/// What bounding shows of a node.
#[derive(PartialEq)]
pub(super) enum NodeStatus {
    /// It may still hold a cover within the target.
    Open,
    /// It holds none.
    Pruned,
}

/// The lower bound under one set of multipliers.
struct Evaluation {
    bound: f64,
    /// The steps that computing it took.
    work: usize,
}

impl Relaxation {
    /// Finds the first multipliers by dual ascent: each row in turn, the one with the fewest columns first, gets the
    /// largest that leaves no reduced cost negative.
    pub(super) fn new(search: &Search, rows: &[Vec<usize>]) -> Self {
        let mut reduced_costs = search.costs.to_vec();
        let mut multipliers = vec![0.0; rows.len()];
        let mut order: Vec<usize> = (0..rows.len()).collect();
        order.sort_by_key(|&row| rows[row].len());
        for row in order {
            multipliers[row] =
                rows[row].iter().map(|&column| reduced_costs[column]).reduce(f64::min).unwrap_or(0.0);
            for &column in &rows[row] {
                reduced_costs[column] -= multipliers[row];
            }
        }
        let free = (0..reduced_costs.len())
            .filter(|&column| !search.columns[column].is_empty())
            .map(|column| FreeColumn { column, reduced_cost: reduced_costs[column] })
            .collect();
        let bound = multipliers.iter().sum();
        Self { taken: Vec::new(), free, is_uncovered: vec![true; rows.len()], multipliers, bound }
    }

    pub(super) fn take(&mut self, search: &Search, column: usize) {
        self.taken.push(column);
        for &row in &search.columns[column] {
            self.is_uncovered[row] = false;
            self.multipliers[row] = 0.0;
        }
    }

    /// Raises the bound by subgradient steps. On the way it submits greedy covers, and rules out columns.
    pub(super) fn tighten(
        &mut self,
        search: &mut Search,
        effort: Effort,
        budget: &mut Budget,
    ) -> Result<NodeStatus, Stop> {
        let taken_cost = total_cost(&self.taken, search.costs);
        self.free.retain(|free| search.columns[free.column].iter().any(|&row| self.is_uncovered[row]));
        let mut best_bound = f64::MIN;
        let mut best_multipliers = self.multipliers.clone();
        let mut step_size = effort.first_step_size;
        let mut rounds_without_gain = 0;
        let mut subgradient = vec![0.0; search.row_count];
        for round in 0..effort.rounds {
            let Evaluation { bound, work } = self.evaluate(search, taken_cost);
            if bound > best_bound + MIN_IMPROVEMENT {
                best_bound = bound;
                best_multipliers.clone_from(&self.multipliers);
                rounds_without_gain = 0;
                // Columns were ruled out against the target, so the bound holds only up to the cost to beat.
                self.bound = self.bound.max(bound.min(search.target + search.margin));
            } else if rounds_without_gain == effort.patience {
                step_size /= 2.0;
                rounds_without_gain = 0;
            } else {
                rounds_without_gain += 1;
            }
            if best_bound > search.target {
                return Ok(NodeStatus::Pruned);
            }
            if round % effort.rounds_per_cover == 0 {
                budget.spend(WORK_ROUNDS_PER_COVER * work);
                let Some(cover) = self.greedy_cover(search) else { return Ok(NodeStatus::Pruned) };
                search.submit(&cover)?;
            }
            // Reduced-cost fixing: a column is ruled out if taking it would lift the bound or the cost
            // past the target.
            self.free.retain(|free| {
                free.reduced_cost <= search.target - bound
                    && taken_cost + search.costs[free.column] <= search.target
            });
            if !budget.spend(work) || step_size < MIN_STEP_SIZE {
                break;
            }
            let gap = search.target + search.margin - bound;
            if !self.step_multipliers(search, step_size * gap, &mut subgradient) {
                break;
            }
        }
        self.multipliers = best_multipliers;
        self.evaluate(search, taken_cost);
        if budget.is_exhausted() {
            return Err(Stop::OutOfBudget);
        }
        Ok(if best_bound <= search.target { NodeStatus::Open } else { NodeStatus::Pruned })
    }

    /// Updates the reduced costs for the present multipliers, and computes the bound.
    fn evaluate(&mut self, search: &Search, taken_cost: f64) -> Evaluation {
        let mut bound = taken_cost + self.multipliers.iter().sum::<f64>();
        let mut work = WORK_PER_ROW * search.row_count;
        for free in &mut self.free {
            let rows = &search.columns[free.column];
            free.reduced_cost =
                search.costs[free.column] - rows.iter().map(|&row| self.multipliers[row]).sum::<f64>();
            bound += free.reduced_cost.min(0.0);
            work += rows.len() / 2 + WORK_PER_COLUMN;
        }
        Evaluation { bound, work }
    }

    /// One subgradient step. The relaxed solution takes the columns of negative reduced cost, and the step raises the
    /// multipliers of rows that it misses and lowers those of rows that it covers twice.
    ///
    /// Returns false if the subgradient is zero, so that the bound cannot rise. `subgradient` is scratch space.
    fn step_multipliers(&mut self, search: &Search, scale: f64, subgradient: &mut [f64]) -> bool {
        subgradient.fill(1.0);
        for free in self.free.iter().filter(|free| free.reduced_cost < 0.0) {
            for &row in &search.columns[free.column] {
                subgradient[row] -= 1.0;
            }
        }
        for (row, slope) in subgradient.iter_mut().enumerate() {
            let cannot_fall = *slope < 0.0 && self.multipliers[row] == 0.0;
            if !self.is_uncovered[row] || cannot_fall {
                *slope = 0.0;
            }
        }
        let squared_norm: f64 = subgradient.iter().map(|slope| slope * slope).sum();
        if squared_norm == 0.0 {
            return false;
        }
        for (multiplier, slope) in self.multipliers.iter_mut().zip(&*subgradient) {
            *multiplier = (*multiplier + scale * slope / squared_norm).max(0.0);
        }
        true
    }

    /// The free columns, the least reduced cost first.
    pub(super) fn by_reduced_cost(&self) -> Vec<FreeColumn> {
        let mut ranked = self.free.clone();
        ranked.sort_by(|one, other| one.reduced_cost.total_cmp(&other.reduced_cost));
        ranked
    }

    /// Adds columns in order of reduced cost until every row is covered, and then drops those that are redundant, the
    /// costliest first. Returns `None` if the free columns cannot cover every row.
    pub(super) fn greedy_cover(&self, search: &Search) -> Option<Vec<usize>> {
        let mut times_covered: Vec<usize> =
            self.is_uncovered.iter().map(|&is_uncovered| usize::from(!is_uncovered)).collect();
        let mut rows_left = times_covered.iter().filter(|&&times| times == 0).count();
        let mut cover = Vec::new();
        for FreeColumn { column, .. } in self.by_reduced_cost() {
            if rows_left == 0 {
                break;
            }
            let rows = &search.columns[column];
            let newly_covered = rows.iter().filter(|&&row| times_covered[row] == 0).count();
            if newly_covered > 0 {
                for &row in rows {
                    times_covered[row] += 1;
                }
                cover.push(column);
                rows_left -= newly_covered;
            }
        }
        if rows_left > 0 {
            return None;
        }

        cover.sort_by(|&one, &other| search.costs[other].total_cmp(&search.costs[one]));
        let mut needed = Vec::with_capacity(cover.len() + self.taken.len());
        for column in cover {
            let rows = &search.columns[column];
            if rows.iter().any(|&row| times_covered[row] == 1) {
                needed.push(column);
            } else {
                for &row in rows {
                    times_covered[row] -= 1;
                }
            }
        }
        needed.extend(&self.taken);
        Some(needed)
    }
}
