//! Lists every plan of a small task, by depth-first backward chaining: a set of actions that lacks a fact is
//! extended by each supplier of that fact in turn.

use std::collections::BTreeSet;

use super::reachability::Reachability;
use super::task::{Action, Fact, Task};

/// How many sets of actions to look at before leaving the task to the search by landmarks.
const MAX_SETS: usize = 400;

/// A set of actions, as a bit mask.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct ActionSet(u64);

impl ActionSet {
    const CAPACITY: usize = u64::BITS as usize;

    fn contains(self, action: Action) -> bool {
        (self.0 >> action) & 1 == 1
    }

    fn with(self, action: Action) -> Self {
        Self(self.0 | (1 << action))
    }

    fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    fn actions(self, task: &Task) -> impl Iterator<Item = Action> {
        (0..task.roles.len()).filter(move |&action| self.contains(action))
    }
}

/// Every plan, or `None` if there are too many sets to look at.
pub(super) fn all_plans(task: &Task, costs: &[f64], reach: &mut Reachability) -> Option<Vec<Vec<Action>>> {
    if task.roles.len() > ActionSet::CAPACITY {
        return None;
    }
    let mut plans = Vec::new();
    let mut seen = BTreeSet::new();
    let mut stack = vec![ActionSet::default()];
    while let Some(chosen) = stack.pop() {
        reach.restart_with(chosen.actions(task));
        if reach.reaches_goal() {
            let actions: Vec<Action> = chosen.actions(task).collect();
            let plan = reach.prune(&actions, costs);
            let is_minimal = plan.len() == chosen.len();
            if is_minimal {
                plans.push(plan);
            }
            continue;
        }
        for fact in facts_to_branch_on(task, chosen, reach) {
            // Suppliers are pushed in reverse, so that the first is popped first.
            for &supplier in task.suppliers[fact].iter().rev() {
                let larger = chosen.with(supplier);
                if larger != chosen && seen.insert(larger) {
                    stack.push(larger);
                }
            }
        }
        if seen.len() > MAX_SETS {
            return None;
        }
    }
    Some(plans)
}

/// One lacking fact that no chosen action gives is enough to branch on. If there is none, the chosen actions wait
/// for one another in a cycle, and a new action may break that at any lacking fact.
fn facts_to_branch_on(task: &Task, chosen: ActionSet, reach: &Reachability) -> Vec<Fact> {
    let needs = chosen.actions(task).flat_map(|action| task.needs[action].iter().copied());
    let mut lacking: Vec<Fact> = task.goals().chain(needs).filter(|&fact| !reach.has[fact]).collect();
    let has_no_chosen_supplier =
        |&fact: &Fact| !task.suppliers[fact].iter().any(|&action| chosen.contains(action));
    if let Some(fact) = lacking.iter().copied().find(has_no_chosen_supplier) {
        lacking.clear();
        lacking.push(fact);
    }
    lacking
}
