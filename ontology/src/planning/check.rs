//! Validating a plan against its problem, without any of the search's code.

use std::collections::BTreeSet;

use super::answer::{Assignment, Plan};
use super::problem::Problem;

/// Times and values may be out by this much.
const TOLERANCE: f64 = 1e-6;

/// Checks that a plan can be carried out as it says, and that its makespan and expected value are right. The error
/// describes the first fault.
pub fn check(problem: &Problem, plan: &Plan) -> Result<(), String> {
    if plan.tasks.len() != problem.tasks.len() || plan.routes.len() != problem.providers.len() {
        return Err("the plan does not have the problem's tasks and providers".to_owned());
    }
    let left_out = (0..plan.tasks.len()).filter(|&task| plan.tasks[task].is_none());
    if !left_out.eq(plan.dropped.iter().map(|&(task, _)| task)) {
        return Err("the dropped tasks are not those that are left out".to_owned());
    }
    let mut expected_value = 0.0;
    let mut makespan: f64 = 0.0;
    let mut tasks_of = vec![Vec::new(); problem.providers.len()];
    for (task, assignment) in plan.tasks.iter().enumerate() {
        let Some(assignment) = assignment else { continue };
        let in_task = |fault| format!("task {task} {fault}");
        expected_value += check_team(problem, task, assignment).map_err(in_task)?;
        makespan = makespan.max(check_times(problem, plan, task, assignment.start).map_err(in_task)?);
        for &provider in assignment.members.iter().flatten() {
            tasks_of[provider].push(task);
        }
    }
    for (provider, tasks) in tasks_of.iter().enumerate() {
        let home_at = check_route(problem, plan, provider, tasks);
        makespan = makespan.max(home_at.map_err(|fault| format!("provider {provider} {fault}"))?);
    }
    check_equal("makespan", plan.makespan, makespan)?;
    check_equal("expected value", plan.expected_value, expected_value)
}

fn check_equal(what: &str, stated: f64, actual: f64) -> Result<(), String> {
    if (stated - actual).abs() <= TOLERANCE {
        return Ok(());
    }
    Err(format!("the {what} is {actual}, not {stated}"))
}

/// Returns the task's expected value.
fn check_team(problem: &Problem, task: usize, assignment: &Assignment) -> Result<f64, String> {
    let task = &problem.tasks[task];
    if !assignment.members.iter().map(Vec::len).eq(task.needs.iter().map(|need| need.count)) {
        return Err("does not have the numbers of members that it needs".to_owned());
    }
    let mut expected_value = task.value_at(assignment.start + task.work);
    let mut team = BTreeSet::new();
    for (need, members) in task.needs.iter().zip(&assignment.members) {
        for &provider in members {
            let Some(candidate) = need.candidates.iter().find(|candidate| candidate.provider == provider)
            else {
                return Err(format!("has provider {provider}, who is no candidate for that need"));
            };
            if !team.insert(provider) {
                return Err(format!("has provider {provider} twice"));
            }
            expected_value *= candidate.chance;
        }
    }
    for (one, other) in &problem.apart {
        if one != other && team.contains(one) && team.contains(other) {
            return Err(format!("has providers {one} and {other}, who may not serve together"));
        }
    }
    Ok(expected_value)
}

/// Returns when the task is finished.
fn check_times(problem: &Problem, plan: &Plan, task: usize, start: f64) -> Result<f64, String> {
    let task = &problem.tasks[task];
    if !start.is_finite() || start < task.earliest - TOLERANCE {
        return Err(format!("may not start at {start}"));
    }
    if task.deadline.is_some_and(|deadline| start + task.work > deadline + TOLERANCE) {
        return Err("misses its deadline".to_owned());
    }
    for &earlier in &task.after {
        let finish = plan.tasks[earlier].as_ref().map(|done| done.start + problem.tasks[earlier].work);
        if finish.is_none_or(|finish| start < finish - TOLERANCE) {
            return Err(format!("starts before task {earlier} is finished"));
        }
    }
    Ok(start + task.work)
}

/// `tasks` are those that have the provider as a member, in order of index. Returns when the provider is home, or 0 if
/// it has no task.
fn check_route(problem: &Problem, plan: &Plan, provider: usize, tasks: &[usize]) -> Result<f64, String> {
    let route = &plan.routes[provider];
    let mut sorted = route.clone();
    sorted.sort_unstable();
    if sorted != tasks {
        return Err("has a route that differs from its tasks".to_owned());
    }
    if route.is_empty() {
        return Ok(0.0);
    }
    let provider = &problem.providers[provider];
    let mut place = provider.place;
    let mut time = provider.free_at;
    for &index in route {
        let task = &problem.tasks[index];
        let start = plan.tasks[index].as_ref().map_or(f64::NEG_INFINITY, |assignment| assignment.start);
        if time + provider.seconds_for(problem.distances.get(place, task.place)) > start + TOLERANCE {
            return Err(format!("cannot be at task {index} by its start"));
        }
        place = task.place;
        time = start + task.work;
    }
    Ok(time + provider.seconds_home(place, &problem.distances))
}
