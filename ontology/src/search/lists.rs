//! Helpers for lists of indices, which both planning and set cover use.

/// Added to a cost before dividing by it, since a cost may be 0.
pub(super) const COST_EPSILON: f64 = 1e-9;

/// The sum of the items' costs.
pub(super) fn total_cost(items: &[usize], costs: &[f64]) -> f64 {
    items.iter().map(|&item| costs[item]).sum()
}

/// Transposes a sparse 0-1 matrix: for each of `item_count` items, the indices of the lists that hold it.
pub(super) fn transpose(lists: &[Vec<usize>], item_count: usize) -> Vec<Vec<usize>> {
    let mut holders = vec![Vec::new(); item_count];
    for (index, items) in lists.iter().enumerate() {
        for &item in items {
            holders[item].push(index);
        }
    }
    holders
}
