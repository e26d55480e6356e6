//! Local search in which a row weighs more the longer it goes uncovered, after Gao, Yao, Weise and Li, "An
//! Efficient Local Search Heuristic with Row Weighting for the Unicost Set Covering Problem".

use super::relaxation::Relaxation;
use super::{Ending, Search};
use crate::search::Budget;
use crate::search::task::transpose;

/// The search keeps to each row's most promising few columns, and to the most promising overall.
const CORE_PER_ROW: usize = 5;
const CORE_PER_TAKEN: usize = 12;

struct State {
    /// The search's number for each column of the core.
    names: Vec<usize>,
    columns: Vec<Vec<usize>>,
    rows: Vec<Vec<usize>>,
    costs: Vec<f64>,
    chosen: Vec<usize>,
    is_chosen: Vec<bool>,
    cost: f64,
    /// How many chosen columns have each row, and their numbers' sum, which names the one if there is one.
    covers: Vec<(usize, usize)>,
    uncovered: Vec<usize>,
    weights: Vec<f64>,
    /// The weight that would be gained by adding a column, or lost by removing it.
    scores: Vec<f64>,
    changed_at: Vec<usize>,
    work: usize,
}

/// Runs until the budget is spent, or until the root's bound shows that nothing better is left.
pub(super) fn improve(search: &mut Search, root: &Relaxation, budget: &mut Budget) -> Result<(), Ending> {
    let Some(start) = root.suggest(search) else { return Ok(()) };
    let mut state = State::new(search, root, &start);
    let mut luck = 0x9e37_79b9_7f4a_7c15_u64;
    for turn in 1.. {
        if root.bound > search.target || !budget.spend(std::mem::take(&mut state.work)) {
            break;
        }
        luck = luck.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        let added = match state.uncovered.len() {
            0 => None,
            count => state.add_for(state.uncovered[(luck >> 33) as usize % count], turn),
        };
        while state.cost > search.target || state.uncovered.is_empty() {
            if state.uncovered.is_empty() {
                search.offer(&state.chosen.iter().map(|&column| state.names[column]).collect::<Vec<_>>())?;
            }
            if !state.remove_worst(added, turn) {
                break;
            }
        }
        state.weigh_uncovered();
    }
    Ok(())
}

impl State {
    fn new(search: &Search, root: &Relaxation, start: &[usize]) -> Self {
        let mut ranked = root.free.clone();
        ranked.sort_by(|one, other| one.1.total_cmp(&other.1));
        let (mut names, mut seen) = (start.to_vec(), vec![0; search.rows]);
        for (rank, &(column, _)) in ranked.iter().enumerate() {
            let rows = &search.columns[column];
            if rank < CORE_PER_TAKEN * start.len() || rows.iter().any(|&row| seen[row] < CORE_PER_ROW) {
                rows.iter().for_each(|&row| seen[row] += 1);
                names.extend((!start.contains(&column)).then_some(column));
            }
        }
        let columns: Vec<Vec<usize>> = names.iter().map(|&name| search.columns[name].clone()).collect();
        let mut state = Self {
            rows: transpose(&columns, search.rows),
            costs: names.iter().map(|&name| search.costs[name]).collect(),
            chosen: Vec::new(),
            is_chosen: vec![false; names.len()],
            cost: 0.0,
            covers: vec![(0, 0); search.rows],
            uncovered: (0..search.rows).collect(),
            weights: vec![1.0; search.rows],
            scores: columns.iter().map(|rows| rows.len() as f64).collect(),
            changed_at: vec![0; names.len()],
            work: 0,
            names,
            columns,
        };
        (0..start.len()).for_each(|column| state.flip(column, 0));
        state
    }

    /// The column with the most worth for its cost, or the least if `sign` is negative. Ties go to the oldest.
    fn best(&self, columns: impl Iterator<Item = usize>, sign: f64) -> Option<usize> {
        let mut best: Option<(f64, usize)> = None;
        for column in columns {
            let worth = sign * self.scores[column] / (self.costs[column] + 1e-9);
            if best.is_none_or(|(most, other)| {
                worth > most || (worth == most && self.changed_at[column] < self.changed_at[other])
            }) {
                best = Some((worth, column));
            }
        }
        best.map(|(_, column)| column)
    }

    /// Covers a row, if it can by a column that was not just removed.
    fn add_for(&mut self, row: usize, turn: usize) -> Option<usize> {
        let columns = || self.rows[row].iter().copied();
        let rested =
            columns().filter(|&column| self.changed_at[column] == 0 || self.changed_at[column] + 2 < turn);
        let column = self.best(rested, 1.0).or_else(|| self.best(columns(), 1.0))?;
        self.work += 3 * self.rows[row].len();
        self.flip(column, turn);
        Some(column)
    }

    fn remove_worst(&mut self, spared: Option<usize>, turn: usize) -> bool {
        self.work += 3 * self.chosen.len() + 10;
        let worst = self.best(self.chosen.iter().copied().filter(|&column| Some(column) != spared), -1.0);
        worst.map(|column| self.flip(column, turn)).is_some()
    }

    fn flip(&mut self, column: usize, turn: usize) {
        let is_added = !self.is_chosen[column];
        (self.is_chosen[column], self.changed_at[column]) = (is_added, turn);
        let sign = if is_added { 1.0 } else { -1.0 };
        self.cost += sign * self.costs[column];
        let own = self.scores[column];
        for &row in &self.columns[column] {
            let ((count, sum), weight) = (self.covers[row], sign * self.weights[row]);
            self.covers[row] = if is_added { (count + 1, sum + column) } else { (count - 1, sum - column) };
            match if is_added { (count, sum) } else { self.covers[row] } {
                (0, _) => {
                    self.rows[row].iter().for_each(|&other| self.scores[other] -= weight);
                    self.uncovered.extend((!is_added).then_some(row));
                    self.work += self.rows[row].len();
                }
                (1, only) => self.scores[only] -= weight,
                _ => {}
            }
        }
        self.scores[column] = own;
        self.work += 4 * self.columns[column].len() + self.uncovered.len();
        if is_added {
            self.chosen.push(column);
            self.uncovered.retain(|&row| self.covers[row].0 == 0);
        } else {
            self.chosen.retain(|&other| other != column);
        }
    }

    fn weigh_uncovered(&mut self) {
        for &row in &self.uncovered {
            self.weights[row] += 1.0;
            self.rows[row].iter().for_each(|&column| self.scores[column] += 1.0);
            self.work += self.rows[row].len();
        }
        self.work += 10;
    }
}
