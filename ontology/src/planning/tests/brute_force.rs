//! The best score of a tiny problem, by trying every order of every subset of its tasks with every team. It shares no
//! code with the planner.

use crate::planning::{Goal, Plan, Problem};

/// The net value, and the seconds that break its ties.
pub(super) type Score = (f64, f64);

/// A task that is done.
#[derive(Clone)]
struct Done {
    task: usize,
    finish: f64,
    /// Each member and its chance.
    team: Vec<(usize, f64)>,
}

pub(super) fn best_score(problem: &Problem) -> Score {
    best_after(problem, &mut Vec::new())
}

pub(super) fn is_better(one: Score, other: Score) -> bool {
    one.0 > other.0 + 1e-9 || (one.0 > other.0 - 1e-9 && one.1 < other.1 - 1e-9)
}

pub(super) fn score_of_plan(problem: &Problem, plan: &Plan) -> Score {
    let finish = |task: usize| plan.tasks[task].as_ref().map(|done| done.start + problem.tasks[task].work);
    let finishes: Vec<f64> = (0..problem.tasks.len()).filter_map(finish).collect();
    let last_task = |provider: usize| plan.routes[provider].last().map(|&task| (task, finish(task).unwrap()));
    score(problem, plan.expected_value, &finishes, last_task)
}

fn score(
    problem: &Problem,
    value: f64,
    finishes: &[f64],
    last_task: impl Fn(usize) -> Option<(usize, f64)>,
) -> Score {
    let mut makespan = finishes.iter().copied().fold(0.0, f64::max);
    let mut seconds: f64 = finishes.iter().sum();
    for (index, provider) in problem.providers.iter().enumerate() {
        let Some((task, finish)) = last_task(index) else { continue };
        let back = finish + metres_home(problem, index, task) / provider.speed;
        makespan = makespan.max(back);
        seconds += back - provider.free_at;
    }
    match problem.goal {
        Goal::Makespan => (value, makespan),
        Goal::Soonest { cost_per_second } => (value - cost_per_second * seconds, seconds),
    }
}

fn metres_home(problem: &Problem, provider: usize, task: usize) -> f64 {
    problem.providers[provider]
        .home
        .map_or(0.0, |home| problem.distances.get(problem.tasks[task].place, home))
}

fn last_of(done: &[Done], provider: usize) -> Option<(usize, f64)> {
    let last = done.iter().rfind(|done| done.team.iter().any(|&(member, _)| member == provider))?;
    Some((last.task, last.finish))
}

fn best_after(problem: &Problem, done: &mut Vec<Done>) -> Score {
    let value_of = |done: &Done| {
        problem.tasks[done.task].value_at(done.finish)
            * done.team.iter().map(|(_, chance)| chance).product::<f64>()
    };
    let finishes: Vec<f64> = done.iter().map(|done| done.finish).collect();
    let mut best =
        score(problem, done.iter().map(value_of).sum(), &finishes, |provider| last_of(done, provider));
    for task in 0..problem.tasks.len() {
        if done.iter().any(|done| done.task == task) {
            continue;
        }
        for team in teams(problem, task) {
            let Some(finish) = finish_of(problem, done, task, &team) else { continue };
            done.push(Done { task, finish, team });
            let found = best_after(problem, done);
            done.pop();
            if is_better(found, best) {
                best = found;
            }
        }
    }
    best
}

fn finish_of(problem: &Problem, done: &[Done], index: usize, team: &[(usize, f64)]) -> Option<f64> {
    let task = &problem.tasks[index];
    let mut start = task.earliest;
    for &earlier in &task.after {
        start = start.max(done.iter().find(|done| done.task == earlier)?.finish);
    }
    for &(member, _) in team {
        let provider = &problem.providers[member];
        let (place, free_at) = match last_of(done, member) {
            Some((last, finish)) => (problem.tasks[last].place, finish),
            None => (provider.place, provider.free_at),
        };
        start = start.max(free_at + problem.distances.get(place, task.place) / provider.speed);
    }
    let finish = start + task.work;
    (finish <= task.deadline.unwrap_or(f64::MAX) + 1e-9).then_some(finish)
}

fn teams(problem: &Problem, task: usize) -> Vec<Vec<(usize, f64)>> {
    let mut teams: Vec<Vec<(usize, f64)>> = vec![Vec::new()];
    for need in &problem.tasks[task].needs {
        for seat in 0..need.count {
            let mut larger = Vec::new();
            for team in &teams {
                for candidate in &need.candidates {
                    let new = candidate.provider;
                    let clashes = team.iter().any(|&(old, _)| {
                        old == new
                            || problem.apart.contains(&(old, new))
                            || problem.apart.contains(&(new, old))
                    });
                    let is_in_order = seat == 0 || team[team.len() - 1].0 < new;
                    if !clashes && is_in_order && metres_home(problem, new, task).is_finite() {
                        larger.push([team.as_slice(), &[(new, candidate.chance)]].concat());
                    }
                }
            }
            teams = larger;
        }
    }
    teams
}
