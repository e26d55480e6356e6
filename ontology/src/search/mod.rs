//! Service composition, which is Lu's cooperative match: finding sets of roles that meet a need together.
//!
//! This is delete-free planning. Each role is an *action* that needs some *facts* (concepts) and gives others, and a
//! *plan* is a set of actions that reaches the goal facts and has no needless action.
//!
//! Where there are few plans, `enumeration` lists them all. Otherwise `landmarks` reduces the search for the cheapest
//! to a series of weighted set-cover problems, which `cover` solves, and `greedy` finds a few runners-up.

mod budget;
mod cover;
mod enumeration;
mod greedy;
mod landmarks;
mod lists;
mod reachability;
mod relevance;
mod task;
#[cfg(test)]
pub(crate) mod tests;

pub(crate) use budget::Budget;
pub(crate) use landmarks::{BoundedPlan, cheapest};
pub(crate) use reachability::Reachability;
pub(crate) use relevance::relevant_task;
pub(crate) use task::{Action, Fact, Task};

use self::lists::total_cost;

/// How many plans to keep besides the best, where they cannot all be listed.
const MAX_RUNNERS_UP: usize = 6;

// Each search gets a share of the budget that the searches before it have left.
/// The cheapest plan gets nearly all, since only it comes with a proof.
const CHEAPEST_SHARE: f64 = 0.95;
/// It gets less where the safest plan must be sought too.
const CHEAPEST_SHARE_BEFORE_SAFEST: f64 = 0.6;
/// Runners-up are found greedily, which takes little.
const RUNNERS_UP_SHARE: f64 = 0.1;
/// The safest plan is sought last, so it may have most of the rest.
const SAFEST_SHARE: f64 = 0.9;

pub(crate) struct Plans {
    /// Each plan lists its actions in an order in which they can run. The cheapest plan is first, and the safest may
    /// repeat another.
    pub(crate) plans: Vec<Vec<Action>>,
    /// A lower bound on the cost of any plan.
    pub(crate) bound: f64,
}

/// All plans if they are few, or else the cheapest and some runners-up. `risks` is a second set of costs: if it is
/// given, the safest plan, which is the cheapest by those, is included too.
pub(crate) fn plans(task: &Task, costs: &[f64], risks: Option<&[f64]>, budget: &mut Budget) -> Plans {
    let mut reach = Reachability::new(task);
    let by_cost =
        |one: &Vec<Action>, other: &Vec<Action>| total_cost(one, costs).total_cmp(&total_cost(other, costs));
    if let Some(mut plans) = enumeration::all_plans(task, costs, &mut reach) {
        plans.sort_by(by_cost);
        let bound = plans.first().map_or(0.0, |plan| total_cost(plan, costs));
        return Plans { plans, bound };
    }

    let share = if risks.is_some() { CHEAPEST_SHARE_BEFORE_SAFEST } else { CHEAPEST_SHARE };
    let BoundedPlan { plan: best, bound } = budget.lend(share, |budget| cheapest(task, costs, budget));
    let mut plans =
        budget.lend(RUNNERS_UP_SHARE, |budget| runners_up(task, &best, costs, &mut reach, budget));
    plans.insert(0, best);
    if let Some(risks) = risks {
        let safest = budget.lend(SAFEST_SHARE, |budget| cheapest(task, risks, budget));
        plans.push(safest.plan);
    }
    plans.sort_by(by_cost);
    Plans { plans, bound }
}

/// Good plans that each do without one action of the `best` plan.
fn runners_up(
    task: &Task,
    best: &[Action],
    costs: &[f64],
    reach: &mut Reachability,
    budget: &mut Budget,
) -> Vec<Vec<Action>> {
    let mut plans: Vec<Vec<Action>> = Vec::new();
    if reach.is_only_plan(best) {
        return plans;
    }
    for &dropped in best {
        let adjusted_costs = costs_without(dropped, task, best, costs, reach);
        if let Some(actions) = greedy::plan(task, &adjusted_costs, reach) {
            plans.push(reach.prune(&actions, costs));
        }
        if !budget.spend(reach.take_work()) {
            break;
        }
    }
    plans.sort_by(|one, other| {
        total_cost(one, costs).total_cmp(&total_cost(other, costs)).then_with(|| one.cmp(other))
    });
    plans.dedup();
    plans.truncate(MAX_RUNNERS_UP);
    plans
}

/// Costs under which the rest of the `best` plan is free, and `dropped` is forbidden. So is any action that could
/// simply take its place, since that would be an alternate in the same team rather than a different team.
fn costs_without(
    dropped: Action,
    task: &Task,
    best: &[Action],
    costs: &[f64],
    reach: &mut Reachability,
) -> Vec<f64> {
    let mut adjusted = costs.to_vec();
    for &action in best {
        adjusted[action] = 0.0;
    }
    reach.restart_with(best.iter().copied().filter(|&action| action != dropped));
    // `dropped` is itself among these suppliers, so the loop forbids it too.
    for &fact in &task.gives[dropped] {
        for &action in &task.suppliers[fact] {
            if reach.is_allowed[action] || !adjusted[action].is_finite() {
                continue;
            }
            let checkpoint = reach.checkpoint();
            reach.allow(action);
            if reach.reaches_goal() {
                adjusted[action] = f64::INFINITY;
            }
            reach.rewind(checkpoint);
        }
    }
    adjusted
}
