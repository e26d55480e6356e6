//! Lagrangian bounds by subgradient steps, and the covers that their prices suggest, after Beasley, "A Lagrangian
//! Heuristic for Set-Covering Problems".

use super::{Ending, Search};
use crate::search::Budget;

/// How hard to try for a bound.
#[derive(Clone, Copy)]
pub(super) struct Effort {
    rounds: usize,
    /// After so many rounds with no better bound, the step is halved.
    patience: usize,
    first_step: f64,
}

pub(super) const THOROUGH: Effort = Effort { rounds: 1_000, patience: 20, first_step: 2.0 };
pub(super) const QUICK: Effort = Effort { rounds: 30, patience: 5, first_step: 1.0 };
const SMALLEST_STEP: f64 = 0.005;
const COVER_EVERY: usize = 10;

/// The problem with some columns taken and some ruled out, and a price for each row.
#[derive(Clone)]
pub(super) struct Relaxation {
    pub(super) taken: Vec<usize>,
    /// The columns that are still free, each with its cost less the prices of its rows.
    pub(super) free: Vec<(usize, f64)>,
    /// Whether each row is still to be covered. The price of any other is 0.
    pub(super) is_open: Vec<bool>,
    prices: Vec<f64>,
    /// No cover that is within the target, has the taken columns, and otherwise only free ones, costs less.
    pub(super) bound: f64,
}

impl Relaxation {
    /// The first prices give each row in turn, the scarcest first, all that its columns have left.
    pub(super) fn new(search: &Search, rows: &[Vec<usize>]) -> Self {
        let (mut left, mut prices) = (search.costs.to_vec(), vec![0.0; rows.len()]);
        let mut order: Vec<usize> = (0..rows.len()).collect();
        order.sort_by_key(|&row| rows[row].len());
        for row in order {
            prices[row] = rows[row].iter().map(|&column| left[column]).reduce(f64::min).unwrap_or(0.0);
            rows[row].iter().for_each(|&column| left[column] -= prices[row]);
        }
        let free =
            left.into_iter().enumerate().filter(|(column, _)| !search.columns[*column].is_empty()).collect();
        Self { taken: Vec::new(), free, is_open: vec![true; rows.len()], bound: prices.iter().sum(), prices }
    }

    pub(super) fn take(&mut self, search: &Search, column: usize) {
        self.taken.push(column);
        search.columns[column].iter().for_each(|&row| (self.is_open[row], self.prices[row]) = (false, 0.0));
    }

    /// Raises the bound, and rules out columns that it shows to be too dear. False once nothing within the
    /// target is left.
    pub(super) fn tighten(
        &mut self,
        search: &mut Search,
        effort: Effort,
        budget: &mut Budget,
    ) -> Result<bool, Ending> {
        let spent = crate::search::total(&self.taken, search.costs);
        self.free.retain(|&(column, _)| search.columns[column].iter().any(|&row| self.is_open[row]));
        let (mut best, mut best_prices) = (f64::MIN, self.prices.clone());
        let (mut step, mut stale, mut slopes) = (effort.first_step, 0, vec![0.0; search.rows]);
        for round in 0..effort.rounds {
            let (bound, work) = self.evaluate(search, spent);
            if bound > best + 1e-9 {
                (best, stale, self.bound) =
                    (bound, 0, self.bound.max(bound.min(search.target + search.margin)));
                best_prices.clone_from(&self.prices);
            } else if stale == effort.patience {
                (step, stale) = (step / 2.0, 0);
            } else {
                stale += 1;
            }
            if best > search.target {
                return Ok(false);
            }
            if round % COVER_EVERY == 0 && (round == 0 || effort.rounds > QUICK.rounds) {
                budget.spend(3 * work);
                let Some(cover) = self.suggest(search) else { return Ok(false) };
                search.offer(&cover)?;
            }
            self.free.retain(|&(column, reduced)| {
                reduced <= search.target - bound && spent + search.costs[column] <= search.target
            });
            let has_budget = budget.spend(work);
            if !has_budget
                || step < SMALLEST_STEP
                || !self.reprice(search, step * (search.target + search.margin - bound), &mut slopes)
            {
                break;
            }
        }
        self.prices = best_prices;
        self.evaluate(search, spent);
        if budget.spend(0) { Ok(best <= search.target) } else { Err(Ending::Exhausted) }
    }

    /// The bound under the present prices, and the work that it took.
    fn evaluate(&mut self, search: &Search, spent: f64) -> (f64, usize) {
        let (mut bound, mut work) = (spent + self.prices.iter().sum::<f64>(), 4 * search.rows);
        for (column, reduced) in &mut self.free {
            let rows = &search.columns[*column];
            *reduced = search.costs[*column] - rows.iter().map(|&row| self.prices[row]).sum::<f64>();
            bound += reduced.min(0.0);
            work += rows.len() / 2 + 4;
        }
        (bound, work)
    }

    /// Raises the prices of rows that the gainful columns miss, and lowers those that they have twice.
    fn reprice(&mut self, search: &Search, length: f64, slopes: &mut [f64]) -> bool {
        slopes.fill(1.0);
        for &(column, _) in self.free.iter().filter(|(_, reduced)| *reduced < 0.0) {
            search.columns[column].iter().for_each(|&row| slopes[row] -= 1.0);
        }
        for (row, slope) in slopes.iter_mut().enumerate() {
            if !self.is_open[row] || (*slope < 0.0 && self.prices[row] == 0.0) {
                *slope = 0.0;
            }
        }
        let norm: f64 = slopes.iter().map(|slope| slope * slope).sum();
        for (price, slope) in self.prices.iter_mut().zip(&*slopes).filter(|_| norm > 0.0) {
            *price = (*price + length * slope / norm).max(0.0);
        }
        norm > 0.0
    }

    /// A cover of columns in order of reduced cost, less those that turn out needless. `None` if there is no cover.
    pub(super) fn suggest(&self, search: &Search) -> Option<Vec<usize>> {
        let mut ranked = self.free.clone();
        ranked.sort_by(|one, other| one.1.total_cmp(&other.1));
        let mut counts: Vec<usize> = self.is_open.iter().map(|&is_open| usize::from(!is_open)).collect();
        let (mut cover, mut open) = (Vec::new(), counts.iter().filter(|&&count| count == 0).count());
        for (column, _) in ranked {
            if open == 0 {
                break;
            }
            let gained = search.columns[column].iter().filter(|&&row| counts[row] == 0).count();
            if gained > 0 {
                search.columns[column].iter().for_each(|&row| counts[row] += 1);
                cover.push(column);
                open -= gained;
            }
        }
        cover.sort_by(|&one, &other| search.costs[other].total_cmp(&search.costs[one]));
        cover.retain(|&column| {
            let is_needed = search.columns[column].iter().any(|&row| counts[row] == 1);
            search.columns[column].iter().filter(|_| !is_needed).for_each(|&row| counts[row] -= 1);
            is_needed
        });
        (open == 0).then(|| [cover, self.taken.clone()].concat())
    }
}
