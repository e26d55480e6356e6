//! Depth-first branch and bound for set cover, which proves that no cheaper cover is left.
//!
//! Each node is bounded by a few rounds of Lagrangian relaxation. It branches on the uncovered row that has the
//! fewest free columns: the one of least reduced cost is either taken or ruled out.

use super::relaxation::{FreeColumn, NodeStatus, QUICK, Relaxation};
use super::{Search, Stop};
use crate::search::budget::Budget;

/// The free columns that could cover one row.
#[derive(Clone, Copy)]
struct RowOptions {
    count: usize,
    /// The one with the least reduced cost. It means nothing if `count` is 0.
    best: FreeColumn,
}

/// Submits ever cheaper covers. `Ok` means that none within the target is left.
pub(super) fn explore(search: &mut Search, root: Relaxation, budget: &mut Budget) -> Result<(), Stop> {
    let mut stack = vec![root];
    while let Some(mut node) = stack.pop() {
        if node.tighten(search, QUICK, budget)? == NodeStatus::Pruned {
            continue;
        }
        let options = options_by_row(search, &node);
        let uncovered: Vec<usize> = (0..search.row_count).filter(|&row| node.is_uncovered[row]).collect();
        let Some(scarcest) = uncovered.iter().map(|&row| options[row]).min_by_key(|options| options.count)
        else {
            search.submit(&node.taken)?;
            continue;
        };
        match scarcest.count {
            // A row cannot be covered, so this node is a dead end.
            0 => continue,
            // Every row that has only one column left forces that column.
            1 => {
                for row in uncovered {
                    if options[row].count == 1 && node.is_uncovered[row] {
                        node.take(search, options[row].best.column);
                    }
                }
            }
            // The branch that takes the column is pushed last, so it is explored first.
            _ => {
                let column = scarcest.best.column;
                node.free.retain(|free| free.column != column);
                stack.push(node.clone());
                node.take(search, column);
            }
        }
        stack.push(node);
    }
    Ok(())
}

fn options_by_row(search: &Search, node: &Relaxation) -> Vec<RowOptions> {
    let none = RowOptions { count: 0, best: FreeColumn { column: 0, reduced_cost: f64::INFINITY } };
    let mut options = vec![none; search.row_count];
    for &free in &node.free {
        for &row in &search.columns[free.column] {
            options[row].count += 1;
            if free.reduced_cost < options[row].best.reduced_cost {
                options[row].best = free;
            }
        }
    }
    options
}
