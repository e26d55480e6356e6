//! Planning: who does which task, and when.
//!
//! This is vehicle routing with synchronised visits, also called coalition routing. A task starts when all its members
//! have arrived, and they stay until its work is done. [`plan`] takes a [`Problem`] of plain indexes, metres and
//! seconds. It reads no clock, so one problem, budget and seed give one [`Plan`] on every machine.
//!
//! The planner works in stages, each in a module of its own:
//!
//! 1. `model` prepares the problem, and `shortlist` cuts lists of candidates that are too long for the budget.
//! 2. `construction` orders the tasks by dispatching rules. `decoder` turns an order into a schedule, and `staffing`
//!    chooses the members of each task in turn.
//! 3. `exact` searches a small problem by branch and bound.
//! 4. `annealing` spends the rest of the budget on simulated annealing.
//!
//! ```
//! use greenroom_ontology::planning::{Candidate, Distances, Goal, Need, Problem, Provider, Task, plan};
//!
//! let need = Need { count: 1, candidates: vec![Candidate { provider: 0, chance: 1.0 }] };
//! let problem = Problem {
//!     providers: vec![Provider { place: 0, free_at: 0.0, speed: 2.0, home: Some(0) }],
//!     tasks: vec![Task { place: 1, work: 60.0, needs: vec![need], ..Task::default() }],
//!     distances: Distances::straight(&[[0.0, 0.0], [30.0, 40.0]]),
//!     goal: Goal::Makespan,
//!     apart: Vec::new(),
//! };
//! assert_eq!(plan(&problem, 1_000, 1).makespan, 25.0 + 60.0 + 25.0);
//! ```

mod annealing;
mod answer;
mod check;
mod construction;
mod decoder;
mod distances;
mod exact;
mod matching;
mod model;
mod precedence;
mod problem;
mod random;
mod schedule;
mod selection;
mod shortlist;
mod staffing;
#[cfg(test)]
mod tests;

pub use self::answer::{Assignment, DropReason, Plan};
pub use self::check::check;
pub use self::distances::Distances;
use self::model::Model;
pub use self::precedence::find_circle;
pub use self::problem::{Candidate, Goal, Need, Problem, Provider, Task};
use self::random::Random;
use self::staffing::Staffer;

/// Before an exact search, annealing looks for a good plan to prune by. It has this many steps for each task, and at
/// most an eighth of the budget.
const WARM_UP_STEPS_PER_TASK: u64 = 20_000;

/// The best plan that is found in about `steps` steps.
///
/// A step is one look at one candidate, and takes a few nanoseconds. A first plan is made whatever the budget, at a
/// cost of a few steps for each candidate. The search ends early once its plan is proved the best.
///
/// # Panics
/// If the problem has the index of a provider or a task that it does not have.
pub fn plan(problem: &Problem, steps: u64, seed: u64) -> Plan {
    let model = Model::new(problem, steps);
    let mut staffer = Staffer::new(&model);
    let mut random = Random::new(seed);
    let mut best = construction::construct(&mut staffer, steps);
    let mut exact_best = None;
    if exact::may_finish(&model, steps) {
        // One task's first team is already the best or close to it.
        if problem.tasks.len() > 1 {
            let warm_up = (WARM_UP_STEPS_PER_TASK * problem.tasks.len() as u64).min(steps / 8);
            best = annealing::anneal(&mut staffer, best, warm_up, &mut random);
        }
        let half_of_the_rest = steps.saturating_sub(staffer.steps) / 2;
        let outcome = exact::search(&model, best.schedule.clone(), half_of_the_rest);
        if outcome.is_finished {
            return answer::finish(&mut staffer, outcome.best, model.has_every_useful_candidate);
        }
        staffer.steps += half_of_the_rest;
        exact_best = Some(outcome.best);
    }
    let steps_left = steps.saturating_sub(staffer.steps);
    let annealed = annealing::anneal(&mut staffer, best, steps_left, &mut random).schedule;
    let schedule = match exact_best {
        Some(schedule) if schedule.beats(&annealed) => schedule,
        _ => annealed,
    };
    answer::finish(&mut staffer, schedule, false)
}
