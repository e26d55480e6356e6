//! The first plan: the best of a few priority rules.
//!
//! The rules are earliest deadline first, greatest value for the work first, and a greedy dispatcher that always takes
//! the task which wastes the least time. Only the first is tried whatever the budget.

use super::decoder::{self, Inclusion, Rule, Solution};
use super::model::Model;
use super::schedule::Schedule;
use super::staffing::Staffer;

/// The dispatcher's first try may take one part in this many of the budget.
const BUDGET_DIVISOR: u64 = 2;
/// Each further try of the dispatcher chooses among this many times fewer tasks, and so keeps closer to the deadlines.
const WINDOW_DIVISOR: usize = 4;
/// How much the dispatcher dislikes a second that the members lose on average, beside a second's later start.
const WASTE_WEIGHT: f64 = 2.0;
/// How much the dispatcher likes a second of work. Long tasks that are left to the end lengthen the makespan.
const WORK_WEIGHT: f64 = 0.3;

pub(super) fn construct<'a>(staffer: &mut Staffer<'a>, steps: u64) -> Solution<'a> {
    let model = staffer.model;
    let latest_starts = latest_starts(model);
    let value_order = model.tasks_in_order(|task| -value_for_work(model, task));
    let deadline_order = model.tasks_in_order(|task| latest_starts[task]);
    let mut best = Solution::from_order(staffer, deadline_order.clone());
    let steps_per_pass = staffer.steps.max(1);
    let mut keep_if_better = |solution: Solution<'a>| {
        if solution.schedule.beats(&best.schedule) {
            best = solution;
        }
    };

    if value_order != deadline_order && steps > 2 * steps_per_pass {
        keep_if_better(Solution::from_order(staffer, value_order));
    }
    let has_deadlines = model.problem.tasks.iter().any(|task| task.deadline.is_some());
    let affordable = steps / BUDGET_DIVISOR / steps_per_pass;
    let mut window = affordable.min(deadline_order.len() as u64) as usize;
    while window > 1 {
        keep_if_better(dispatch(staffer, &deadline_order, window));
        if !has_deadlines {
            break;
        }
        window /= WINDOW_DIVISOR;
    }

    // The decoder does a task that others come after, even where the whole chain costs more than it gains.
    if best.schedule.score().net_value < 0.0 {
        for rule in &mut best.rules {
            rule.inclusion = Inclusion::Never;
        }
        best.schedule.truncate(0);
    }
    best
}

/// Each task's latest start, brought forward so that the tasks after it can meet their deadlines too.
fn latest_starts(model: &Model) -> Vec<f64> {
    let mut latest: Vec<f64> = model.tasks.iter().map(|task| task.latest_start).collect();
    for task in model.tasks_in_order(|_| 0.0).into_iter().rev() {
        for &follower in &model.followers[task] {
            latest[task] = latest[task].min(latest[follower] - model.problem.tasks[task].work);
        }
    }
    latest
}

/// A task's value for each second that its members work. A second is added, since the work may take none.
fn value_for_work(model: &Model, task: usize) -> f64 {
    let prepared = &model.tasks[task];
    prepared.best_value / (prepared.size as f64 * model.problem.tasks[task].work + 1.0)
}

/// Builds an order by choosing, again and again, the best of the first `window` tasks that are left of `priority`.
fn dispatch<'a>(staffer: &mut Staffer<'a>, priority: &[usize], window: usize) -> Solution<'a> {
    let model = staffer.model;
    let rules = vec![Rule::default(); model.tasks.len()];
    let mut schedule = Schedule::new(model);
    let mut order = Vec::new();
    let mut waiting = priority.to_vec();
    while !waiting.is_empty() {
        // The first waiting task is after no other that waits, so it is the one to take if none can be staffed.
        let mut chosen = 0;
        let mut least_cost = f64::INFINITY;
        for (index, &task) in waiting.iter().enumerate().take(window) {
            let Some(start) = staffer.staff(&schedule, task, &[]) else {
                // A task that has no hope leaves at once, to make room in the window.
                if index == 0 {
                    break;
                }
                continue;
            };
            let waste: f64 =
                staffer.team.iter().map(|member| start - schedule.providers[member.provider].free_at).sum();
            let mean_waste = waste / staffer.team.len().max(1) as f64;
            let cost = start + WASTE_WEIGHT * mean_waste - WORK_WEIGHT * model.problem.tasks[task].work;
            if cost < least_cost {
                least_cost = cost;
                chosen = index;
            }
        }
        let task = waiting.remove(chosen);
        decoder::append(staffer, &mut schedule, task, &rules[task]);
        order.push(task);
    }
    Solution { order, rules, schedule }
}
