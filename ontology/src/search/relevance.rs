//! Relevance analysis, which runs before any search. Forward chaining finds the actions that can ever run, and
//! backward chaining from the goals keeps those that could help, or finds out why there is no plan.

use super::reachability::Reachability;
use super::task::{Action, Fact, Task};
use crate::concepts::ConceptId;
use crate::matching::Need;
use crate::roles::{Ontology, RoleId};

/// The task with only those of `roles` that could be in a plan.
///
/// If there is no plan, the error lists what is missing: the outputs that cannot be had, and then the inputs on the
/// way to them that no role supplies.
pub(crate) fn relevant_task(
    ontology: &Ontology,
    need: &Need,
    roles: Vec<RoleId>,
) -> Result<Task, Vec<ConceptId>> {
    let task = Task::new(ontology, need, roles);
    let mut reach = Reachability::new(&task);
    reach.restart_with(0..task.roles.len());
    if !reach.reaches_goal() {
        return Err(missing_concepts(&task, &reach));
    }
    let can_run = |action: Action| reach.unmet_needs[action] == 0;
    let visited = chain_backwards(&task, |_| true, can_run);
    let useful: Vec<RoleId> = (0..task.roles.len())
        .filter(|&action| visited.actions[action])
        .map(|action| task.roles[action])
        .collect();
    if useful.len() == task.roles.len() { Ok(task) } else { Ok(Task::new(ontology, need, useful)) }
}

/// `reach` is how far all the actions get together.
fn missing_concepts(task: &Task, reach: &Reachability) -> Vec<ConceptId> {
    let is_unreached = |fact: Fact| !reach.has[fact];
    let visited = chain_backwards(task, is_unreached, |_| true);
    let is_missing =
        |&fact: &Fact| visited.facts[fact] && (task.is_goal(fact) || task.suppliers[fact].is_empty());
    (0..task.fact_count()).filter(is_missing).map(|fact| task.concepts[fact]).collect()
}

/// Whether backward chaining came to each fact and each action.
struct Visited {
    facts: Vec<bool>,
    actions: Vec<bool>,
}

/// Walks from the goals to their suppliers, to what those need, and so on, through the facts and actions that pass
/// the two filters.
fn chain_backwards(
    task: &Task,
    follows_fact: impl Fn(Fact) -> bool,
    follows_action: impl Fn(Action) -> bool,
) -> Visited {
    let mut visited =
        Visited { facts: vec![false; task.fact_count()], actions: vec![false; task.roles.len()] };
    let mut stack: Vec<Fact> = task.goals().filter(|&goal| follows_fact(goal)).collect();
    for &goal in &stack {
        visited.facts[goal] = true;
    }
    while let Some(fact) = stack.pop() {
        for &action in &task.suppliers[fact] {
            if visited.actions[action] || !follows_action(action) {
                continue;
            }
            visited.actions[action] = true;
            for &needed in &task.needs[action] {
                if !visited.facts[needed] && follows_fact(needed) {
                    visited.facts[needed] = true;
                    stack.push(needed);
                }
            }
        }
    }
    visited
}
