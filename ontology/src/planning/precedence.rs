//! The order that `after` puts on tasks: topological sorting by Kahn's algorithm, and finding a circle.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::problem::Task;

/// For each task, the tasks that have it in their `after`.
pub(super) fn followers(tasks: &[Task]) -> Vec<Vec<usize>> {
    let mut followers = vec![Vec::new(); tasks.len()];
    for (index, task) in tasks.iter().enumerate() {
        for &earlier in &task.after {
            followers[earlier].push(index);
        }
    }
    followers
}

/// The tasks in an order that respects `after`, and otherwise puts a lower `key` first. A task that is in a circle, or
/// comes after one, is left out.
pub(super) fn sort(tasks: &[Task], followers: &[Vec<usize>], key: impl Fn(usize) -> f64) -> Vec<usize> {
    let mut by_key: Vec<usize> = (0..tasks.len()).collect();
    by_key.sort_by(|&one, &other| key(one).total_cmp(&key(other)));
    let mut rank_of = vec![0; tasks.len()];
    let mut ready_ranks = BinaryHeap::new();
    for (rank, &task) in by_key.iter().enumerate() {
        rank_of[task] = rank;
        if tasks[task].after.is_empty() {
            ready_ranks.push(Reverse(rank));
        }
    }
    let mut waiting_for: Vec<usize> = tasks.iter().map(|task| task.after.len()).collect();
    let mut order = Vec::with_capacity(tasks.len());
    while let Some(Reverse(rank)) = ready_ranks.pop() {
        let task = by_key[rank];
        order.push(task);
        for &follower in &followers[task] {
            waiting_for[follower] -= 1;
            if waiting_for[follower] == 0 {
                ready_ranks.push(Reverse(rank_of[follower]));
            }
        }
    }
    order
}

/// Tasks that wait for one another, if there are any. Each is `after` the next, and the last is `after` the first.
/// The planner drops such tasks.
pub fn find_circle(tasks: &[Task]) -> Option<Vec<usize>> {
    let mut is_stuck = vec![true; tasks.len()];
    for task in sort(tasks, &followers(tasks), |_| 0.0) {
        is_stuck[task] = false;
    }
    // Every stuck task is after another, so a walk among them comes back to a task that it has passed.
    let mut walk = Vec::new();
    let mut position_in_walk = vec![None; tasks.len()];
    let mut task = is_stuck.iter().position(|&is_stuck| is_stuck)?;
    loop {
        if let Some(position) = position_in_walk[task] {
            return Some(walk.split_off(position));
        }
        position_in_walk[task] = Some(walk.len());
        walk.push(task);
        task = *tasks[task].after.iter().find(|&&earlier| is_stuck[earlier])?;
    }
}
