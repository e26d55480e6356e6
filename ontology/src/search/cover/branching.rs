//! Branch and bound, which proves that no cheaper cover is left.

use super::relaxation::{QUICK, Relaxation};
use super::{Ending, Search};
use crate::search::Budget;

/// Looks at every cover within the target, depth first, on a stack of its own.
pub(super) fn explore(search: &mut Search, root: Relaxation, budget: &mut Budget) -> Result<(), Ending> {
    let mut open = vec![root];
    while let Some(mut node) = open.pop() {
        if !node.tighten(search, QUICK, budget)? {
            continue;
        }
        // Each open row's number of free columns, and the most promising of them.
        let mut choices = vec![(0, (0, f64::INFINITY)); search.rows];
        for &(column, reduced) in &node.free {
            for &row in &search.columns[column] {
                let (count, best) = choices[row];
                choices[row] = (count + 1, if reduced < best.1 { (column, reduced) } else { best });
            }
        }
        let open_rows: Vec<usize> = (0..search.rows).filter(|&row| node.is_open[row]).collect();
        let Some((count, (column, _))) =
            open_rows.iter().map(|&row| choices[row]).min_by_key(|(count, _)| *count)
        else {
            search.offer(&node.taken)?;
            continue;
        };
        match count {
            0 => continue,
            1 => {
                for row in open_rows {
                    if let ((1, (only, _)), true) = (choices[row], node.is_open[row]) {
                        node.take(search, only);
                    }
                }
            }
            _ => {
                node.free.retain(|&(free, _)| free != column);
                open.push(node.clone());
                node.take(search, column);
            }
        }
        open.push(node);
    }
    Ok(())
}
