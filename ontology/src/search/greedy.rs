//! A quick plan that need not be the cheapest, by the additive heuristic (h-add).
//!
//! An action's estimate is its own cost plus the estimates of the facts that it needs, and a fact's estimate is the
//! least of its suppliers'. They are computed as in Dijkstra's algorithm. The plan is then read backwards from the
//! goals, taking each fact's best supplier.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::reachability::Reachability;
use super::task::{Action, Fact, Task};

/// The steps charged for setting up each action.
const WORK_PER_ACTION: usize = 10;
/// The steps charged for taking an action from the priority queue.
const WORK_PER_POP: usize = 20;

/// A set of actions that reaches the goal, if there is one without actions of infinite cost. The work is added to
/// that of `reach`.
pub(super) fn plan(task: &Task, costs: &[f64], reach: &mut Reachability) -> Option<Vec<Action>> {
    let best_suppliers = best_suppliers(task, costs, &mut reach.work)?;
    let mut plan = Vec::new();
    let mut is_taken = vec![false; costs.len()];
    let mut wanted: Vec<Fact> = task.goals().collect();
    while let Some(action) = wanted.pop().and_then(|fact| best_suppliers[fact]) {
        if !is_taken[action] {
            is_taken[action] = true;
            plan.push(action);
            wanted.extend(&task.needs[action]);
        }
    }
    Some(plan)
}

/// The supplier with the least estimate, for each fact that is reached no later than the last goal.
fn best_suppliers(task: &Task, costs: &[f64], work: &mut usize) -> Option<Vec<Option<Action>>> {
    let mut unmet_needs: Vec<usize> = task.needs.iter().map(Vec::len).collect();
    let mut estimates = costs.to_vec();
    let mut queue: BinaryHeap<_> = (0..costs.len())
        .filter(|&action| unmet_needs[action] == 0 && costs[action].is_finite())
        .map(|action| queue_entry(costs[action], action))
        .collect();
    let mut best_suppliers = vec![None; task.fact_count()];
    let mut goals_left = task.goal_count;
    *work += WORK_PER_ACTION * costs.len();
    while goals_left > 0 {
        let Reverse((_, action)) = queue.pop()?;
        *work += WORK_PER_POP + task.gives[action].len();
        for &fact in &task.gives[action] {
            if best_suppliers[fact].is_some() {
                continue;
            }
            best_suppliers[fact] = Some(action);
            if task.is_goal(fact) {
                goals_left -= 1;
            }
            for &consumer in &task.consumers[fact] {
                unmet_needs[consumer] -= 1;
                estimates[consumer] += estimates[action];
                if unmet_needs[consumer] == 0 && costs[consumer].is_finite() {
                    queue.push(queue_entry(estimates[consumer], consumer));
                }
            }
        }
    }
    Some(best_suppliers)
}

/// Floats are not `Ord`, but the bits of those that are not negative sort as the numbers do. Adding 0 turns a
/// negative zero into a positive one.
fn queue_entry(estimate: f64, action: Action) -> Reverse<(u64, Action)> {
    let key = (estimate + 0.0).min(f64::MAX).to_bits();
    Reverse((key, action))
}
