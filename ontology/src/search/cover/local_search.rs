//! Row-weighting local search for set cover, after Gao, Yao, Weise and Li, "An Efficient Local Search Heuristic with
//! Row Weighting for the Unicost Set Covering Problem".
//!
//! Each turn adds the best column for a random uncovered row, and then removes the worst columns until the cost is
//! within the target. A row gains weight in each turn that it stays uncovered, which leads out of local minima.

use super::relaxation::Relaxation;
use super::{Search, Stop};
use crate::search::budget::Budget;
use crate::search::lists::{COST_EPSILON, transpose};

// To keep turns cheap, the search uses only a *core* of the columns: those of least reduced cost.
/// The core has this many for each row, so that every row can be covered in several ways.
const CORE_PER_ROW: usize = 5;
/// It also has the best overall, this many for each column of the first cover.
const CORE_PER_COVER_COLUMN: usize = 12;

/// For so many turns after its removal a column is tabu, so that the search does not just undo its last move.
const TABU_TURNS: usize = 2;

/// The steps charged for weighing a column's score against its cost.
const WORK_PER_COMPARISON: usize = 3;
/// The steps charged for each row of a column that is added or removed.
const WORK_PER_FLIPPED_ROW: usize = 4;
/// The steps charged for the fixed overhead of a turn, and of a removal.
const WORK_OVERHEAD: usize = 10;

/// Submits ever cheaper covers, until the budget is spent or the root's bound shows that nothing better is left.
pub(super) fn improve(search: &mut Search, root: &Relaxation, budget: &mut Budget) -> Result<(), Stop> {
    let Some(first_cover) = root.greedy_cover(search) else { return Ok(()) };
    let mut state = State::new(search, root, &first_cover);
    let mut random = Lcg::new();
    for turn in 1.. {
        if root.bound > search.target || !budget.spend(std::mem::take(&mut state.work)) {
            break;
        }
        let draw = random.draw();
        let mut added = None;
        if !state.uncovered.is_empty() {
            let row = state.uncovered[draw % state.uncovered.len()];
            added = state.add_column_for(row, turn);
        }
        while state.cost > search.target || state.uncovered.is_empty() {
            if state.uncovered.is_empty() {
                let cover: Vec<usize> = state.chosen.iter().map(|&column| state.core[column]).collect();
                search.submit(&cover)?;
            }
            if !state.remove_worst(added, turn) {
                break;
            }
        }
        state.weigh_uncovered_rows();
    }
    Ok(())
}

/// A linear congruential generator with Knuth's MMIX constants. Its seed is fixed, so a search always repeats.
struct Lcg(u64);

impl Lcg {
    fn new() -> Self {
        Self(0x9e37_79b9_7f4a_7c15)
    }

    /// Returns the top 31 bits, since the low bits of such a generator have short periods.
    fn draw(&mut self) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize
    }
}

/// The columns of the core, starting with those of `first_cover`.
fn select_core(search: &Search, root: &Relaxation, first_cover: &[usize]) -> Vec<usize> {
    let mut core = first_cover.to_vec();
    let mut columns_per_row = vec![0; search.row_count];
    for (rank, free) in root.by_reduced_cost().into_iter().enumerate() {
        let rows = &search.columns[free.column];
        let is_among_best = rank < CORE_PER_COVER_COLUMN * first_cover.len();
        if is_among_best || rows.iter().any(|&row| columns_per_row[row] < CORE_PER_ROW) {
            for &row in rows {
                columns_per_row[row] += 1;
            }
            if !first_cover.contains(&free.column) {
                core.push(free.column);
            }
        }
    }
    core
}

/// A set of chosen columns, which need not be a cover. Here a column is an index into `core`.
struct State {
    /// Each column's index in the whole problem.
    core: Vec<usize>,
    /// The rows that each column covers.
    columns: Vec<Vec<usize>>,
    /// The columns that cover each row.
    rows: Vec<Vec<usize>>,
    costs: Vec<f64>,
    chosen: Vec<usize>,
    is_chosen: Vec<bool>,
    /// The cost of the chosen columns.
    cost: f64,
    coverage: Vec<Coverage>,
    uncovered: Vec<usize>,
    /// The weight of each row.
    weights: Vec<f64>,
    /// For each column, the weight of the rows that adding it would cover, or that removing it would uncover.
    scores: Vec<f64>,
    /// The turn in which each column was last added or removed, or 0.
    changed_at: Vec<usize>,
    /// The steps taken since the budget was last charged.
    work: usize,
}

/// The chosen columns that cover one row.
#[derive(Clone, Copy, Default)]
struct Coverage {
    count: usize,
    /// The sum of their indices. When `count` is 1, this is the index of the only one.
    index_sum: usize,
}

impl State {
    fn new(search: &Search, root: &Relaxation, first_cover: &[usize]) -> Self {
        let core = select_core(search, root, first_cover);
        let columns: Vec<Vec<usize>> = core.iter().map(|&column| search.columns[column].clone()).collect();
        let mut state = Self {
            rows: transpose(&columns, search.row_count),
            costs: core.iter().map(|&column| search.costs[column]).collect(),
            chosen: Vec::new(),
            is_chosen: vec![false; core.len()],
            cost: 0.0,
            coverage: vec![Coverage::default(); search.row_count],
            uncovered: (0..search.row_count).collect(),
            weights: vec![1.0; search.row_count],
            scores: columns.iter().map(|rows| rows.len() as f64).collect(),
            changed_at: vec![0; core.len()],
            work: 0,
            core,
            columns,
        };
        for column in 0..first_cover.len() {
            state.flip(column, 0);
        }
        state
    }

    fn score_per_cost(&self, column: usize) -> f64 {
        self.scores[column] / (self.costs[column] + COST_EPSILON)
    }

    /// The column with the highest `value`. A tie goes to the one that has gone unchanged for longest.
    fn best_by(&self, columns: impl Iterator<Item = usize>, value: impl Fn(usize) -> f64) -> Option<usize> {
        let mut best = None;
        let mut best_value = 0.0;
        for column in columns {
            let value = value(column);
            let is_better = best.is_none_or(|best: usize| {
                value > best_value || (value == best_value && self.changed_at[column] < self.changed_at[best])
            });
            if is_better {
                best = Some(column);
                best_value = value;
            }
        }
        best
    }

    /// Covers a row with the column of highest score for its cost. A tabu column is used only if there is no other.
    fn add_column_for(&mut self, row: usize, turn: usize) -> Option<usize> {
        let columns = || self.rows[row].iter().copied();
        let is_tabu =
            |column: usize| self.changed_at[column] != 0 && turn <= self.changed_at[column] + TABU_TURNS;
        let value = |column| self.score_per_cost(column);
        let best_not_tabu = self.best_by(columns().filter(|&column| !is_tabu(column)), value);
        let column = best_not_tabu.or_else(|| self.best_by(columns(), value))?;
        self.work += WORK_PER_COMPARISON * self.rows[row].len();
        self.flip(column, turn);
        Some(column)
    }

    /// Removes the chosen column of lowest score for its cost, other than `spared`. Returns whether there was one.
    fn remove_worst(&mut self, spared: Option<usize>, turn: usize) -> bool {
        self.work += WORK_PER_COMPARISON * self.chosen.len() + WORK_OVERHEAD;
        let removable = self.chosen.iter().copied().filter(|&column| Some(column) != spared);
        let Some(worst) = self.best_by(removable, |column| -self.score_per_cost(column)) else {
            return false;
        };
        self.flip(worst, turn);
        true
    }

    /// Adds a column that is not chosen, or removes one that is, and updates the scores of the others.
    fn flip(&mut self, column: usize, turn: usize) {
        let is_added = !self.is_chosen[column];
        self.is_chosen[column] = is_added;
        self.changed_at[column] = turn;
        let sign = if is_added { 1.0 } else { -1.0 };
        self.cost += sign * self.costs[column];
        let own_score = self.scores[column];
        for &row in &self.columns[column] {
            let before = self.coverage[row];
            self.coverage[row] = if is_added {
                Coverage { count: before.count + 1, index_sum: before.index_sum + column }
            } else {
                Coverage { count: before.count - 1, index_sum: before.index_sum - column }
            };
            let by_others = if is_added { before } else { self.coverage[row] };
            let signed_weight = sign * self.weights[row];
            if by_others.count == 0 {
                // The row has just been covered or uncovered, which changes the gain from adding any of its columns.
                for &other in &self.rows[row] {
                    self.scores[other] -= signed_weight;
                }
                if !is_added {
                    self.uncovered.push(row);
                }
                self.work += self.rows[row].len();
            } else if by_others.count == 1 {
                // One other column has just stopped, or started, being the row's only cover.
                self.scores[by_others.index_sum] -= signed_weight;
            }
        }
        // Flipping the column back would undo exactly this change, so its own score stays the same.
        self.scores[column] = own_score;
        self.work += WORK_PER_FLIPPED_ROW * self.columns[column].len() + self.uncovered.len();
        if is_added {
            self.chosen.push(column);
            self.uncovered.retain(|&row| self.coverage[row].count == 0);
        } else {
            self.chosen.retain(|&other| other != column);
        }
    }

    fn weigh_uncovered_rows(&mut self) {
        for &row in &self.uncovered {
            self.weights[row] += 1.0;
            for &column in &self.rows[row] {
                self.scores[column] += 1.0;
            }
            self.work += self.rows[row].len();
        }
        self.work += WORK_OVERHEAD;
    }
}
