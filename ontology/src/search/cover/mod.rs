//! Weighted set cover: the cheapest columns that between them have every row.

mod branching;
mod local;
mod relaxation;

use self::relaxation::Relaxation;
use super::Budget;
use super::task::transpose;

/// Why a search stopped.
pub(super) enum Ending {
    /// No cover is cheaper than the last that was taken.
    Proved,
    /// Its budget ran out.
    Exhausted,
    /// This cover was not taken.
    Refused(Vec<usize>),
}

/// Is shown each cover that is cheaper than the last. It gives the cost to beat from now on, or refuses.
type Judge<'a> = dyn FnMut(&[usize]) -> Option<f64> + 'a;

/// What all the methods share.
struct Search<'a> {
    /// The rows that each column has.
    columns: Vec<Vec<usize>>,
    rows: usize,
    costs: &'a [f64],
    /// By how much a cover must be cheaper to count: almost 1 where costs are whole numbers.
    margin: f64,
    /// The most that a cover may cost to be worth finding.
    target: f64,
    judge: &'a mut Judge<'a>,
}

impl Search<'_> {
    fn offer(&mut self, cover: &[usize]) -> Result<(), Ending> {
        if super::total(cover, self.costs) <= self.target {
            self.target = (self.judge)(cover).ok_or_else(|| Ending::Refused(cover.to_vec()))? - self.margin;
        }
        Ok(())
    }
}

/// Looks for covers cheaper than `to_beat`. `rows` lists the columns of each. Also gives a cost that no cover is below.
pub(super) fn search<'a>(
    rows: &[Vec<usize>],
    costs: &'a [f64],
    to_beat: f64,
    budget: &mut Budget,
    judge: &'a mut Judge<'a>,
) -> (Ending, f64) {
    let is_whole = costs.iter().all(|cost| cost.fract() == 0.0);
    let slack = 1e-9 * to_beat.max(1e-9);
    let margin = if is_whole { 1.0 - slack.min(0.5) } else { slack };
    let columns = transpose(rows, costs.len());
    budget.spend(5 * (costs.len() + rows.iter().map(Vec::len).sum::<usize>()));
    let mut search = Search { columns, rows: rows.len(), costs, margin, target: to_beat - margin, judge };
    let mut root = Relaxation::new(&search, rows);
    let ending = attack(&mut search, &mut root, budget).err().unwrap_or(Ending::Proved);
    (ending, if is_whole { (root.bound - slack).ceil() } else { root.bound })
}

/// Small problems fall to branching at once. For the others, local search finds what branching can then prove.
fn attack(search: &mut Search, root: &mut Relaxation, budget: &mut Budget) -> Result<(), Ending> {
    let mut is_proved = |share: f64, method: &mut dyn FnMut(&mut Budget) -> Result<bool, Ending>| match budget
        .lend(share, method)
    {
        Err(Ending::Exhausted) => Ok(false),
        ending => ending,
    };
    if is_proved(0.25, &mut |budget| {
        root.tighten(search, relaxation::THOROUGH, budget).map(|is_open| !is_open)
    })? || is_proved(0.1, &mut |budget| branching::explore(search, root.clone(), budget).map(|()| true))?
    {
        return Ok(());
    }
    is_proved(0.75, &mut |budget| local::improve(search, root, budget).map(|()| false))?;
    branching::explore(search, root.clone(), budget)
}
