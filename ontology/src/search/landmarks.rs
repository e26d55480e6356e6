//! The cheapest plan, after Haslum, Slaney and Thiébaux, "Minimal Landmarks for Optimal Delete-Free Planning".
//!
//! A landmark is a set of actions of which every plan has at least one. So the cheapest set of actions that hits all
//! known landmarks, which is a weighted set-cover problem, costs no more than the cheapest plan. If that hitting set
//! is not a plan, it shows a new landmark, and the search repeats.
//!
//! The suppliers of each goal are the first landmarks. Where no action needs anything, no others are needed.

use super::budget::Budget;
use super::cover::{self, Stop};
use super::greedy;
use super::lists::{COST_EPSILON, total_cost};
use super::reachability::Reachability;
use super::task::{Action, Task};

/// The steps charged for sorting each action, for each new landmark.
const WORK_PER_SORTED_ACTION: usize = 30;

pub(crate) struct BoundedPlan {
    /// The best plan found.
    pub(crate) plan: Vec<Action>,
    /// A lower bound on the cost of any plan. It equals the cost of `plan` if that is proved cheapest.
    pub(crate) bound: f64,
}

/// An anytime search: it starts from a greedy plan, and improves on that until the budget is spent.
pub(crate) fn cheapest(task: &Task, costs: &[f64], budget: &mut Budget) -> BoundedPlan {
    let mut reach = Reachability::new(task);
    let first = greedy::plan(task, costs, &mut reach).unwrap_or_default();
    let mut best = reach.prune(&first, costs);
    if reach.is_only_plan(&best) {
        return BoundedPlan { bound: total_cost(&best, costs), plan: best };
    }
    let mut bound = 0.0_f64;
    let mut landmarks: Vec<Vec<Action>> = task.suppliers[task.goals()].to_vec();
    loop {
        let cost_to_beat = total_cost(&best, costs);
        let mut accept_if_plan = |hitting_set: &[Action]| {
            reach.restart_with(hitting_set.iter().copied());
            if !reach.reaches_goal() {
                return None;
            }
            best = reach.prune(hitting_set, costs);
            Some(total_cost(&best, costs))
        };
        let outcome = cover::search(&landmarks, costs, cost_to_beat, budget, &mut accept_if_plan);
        bound = bound.max(outcome.bound);
        match outcome.stop {
            Stop::Proved => return BoundedPlan { bound: total_cost(&best, costs), plan: best },
            Stop::OutOfBudget => break,
            Stop::Rejected(hitting_set) => {
                if let Some(plan) = extend_to_plan(hitting_set, &mut landmarks, costs, &mut reach, budget)
                    && total_cost(&plan, costs) < total_cost(&best, costs)
                {
                    best = plan;
                }
                if budget.is_exhausted() {
                    break;
                }
            }
        }
    }
    BoundedPlan { bound: bound.min(total_cost(&best, costs)), plan: best }
}

/// Grows a set of actions into a plan, by finding a landmark that it misses and adding one action of that, again and
/// again. The new landmarks are added to `landmarks`. Returns `None` if the budget runs out first.
fn extend_to_plan(
    mut actions: Vec<Action>,
    landmarks: &mut Vec<Vec<Action>>,
    costs: &[f64],
    reach: &mut Reachability,
    budget: &mut Budget,
) -> Option<Vec<Action>> {
    let mut landmarks_hit = vec![0_usize; costs.len()];
    for &action in landmarks.iter().flatten() {
        landmarks_hit[action] += 1;
    }
    loop {
        reach.restart_with(actions.iter().copied());
        if reach.reaches_goal() {
            return Some(reach.prune(&actions, costs));
        }
        let landmark = new_landmark(&landmarks_hit, costs, reach);
        actions.push(*landmark.first()?);
        for &action in &landmark {
            landmarks_hit[action] += 1;
        }
        landmarks.push(landmark);
        if !budget.spend(reach.take_work() + WORK_PER_SORTED_ACTION * costs.len()) {
            return None;
        }
    }
}

/// Allows as many more actions as can be allowed without reaching the goal. The rest are a minimal landmark.
///
/// Actions that are tried early tend to stay out of the landmark. So those that hit the most known landmarks for
/// their cost go first, and the new landmark overlaps the others as little as it can.
fn new_landmark(landmarks_hit: &[usize], costs: &[f64], reach: &mut Reachability) -> Vec<Action> {
    let hits_per_cost = |action: Action| (landmarks_hit[action] + 1) as f64 / (costs[action] + COST_EPSILON);
    let mut others: Vec<Action> = (0..costs.len()).filter(|&action| !reach.is_allowed[action]).collect();
    others.sort_by(|&one, &other| hits_per_cost(other).total_cmp(&hits_per_cost(one)));
    let mut landmark = Vec::new();
    for action in others {
        let checkpoint = reach.checkpoint();
        reach.allow(action);
        if reach.reaches_goal() {
            reach.rewind(checkpoint);
            landmark.push(action);
        }
    }
    landmark
}
