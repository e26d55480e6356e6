//! A problem with what every stage of the search needs worked out once.

use super::problem::{Candidate, Need, Problem, Task};
use super::{precedence, shortlist};

/// A task may end this many seconds after its deadline, so that rounding does not make it late.
pub(super) const DEADLINE_TOLERANCE: f64 = 1e-9;
/// Values that differ by less than this share of all that there is to gain count as equal. The sum of a plan's values
/// depends on their order by far less.
const VALUE_TOLERANCE: f64 = 1e-12;

pub(super) struct Model<'a> {
    pub(super) problem: &'a Problem,
    pub(super) tasks: Vec<PreparedTask>,
    /// For each task, the tasks that have it in their `after`.
    pub(super) followers: Vec<Vec<usize>>,
    /// No plan has a greater expected value than this.
    pub(super) best_value: f64,
    /// Two values that differ by no more than this are equal.
    pub(super) value_tolerance: f64,
    /// False if a shortlist has left out a candidate that the best plan might use.
    pub(super) has_every_useful_candidate: bool,
    /// The pairs of providers who may not serve together, both ways round and sorted.
    apart: Vec<(usize, usize)>,
}

pub(super) struct PreparedTask {
    /// The task's needs, with only the candidates that the search is to consider.
    pub(super) needs: Vec<Need>,
    /// How many members the task has.
    pub(super) size: usize,
    /// The latest start that meets the deadline. It is finite, so that an infinite time of arrival is always too late.
    pub(super) latest_start: f64,
    /// The expected value of the task if each member is as good as the best candidate for its need.
    pub(super) best_value: f64,
    /// Whether each need can be filled by itself, and by time alone: no provider is a candidate for two needs or has
    /// to be kept apart from another, and a need's candidates all have one chance.
    pub(super) is_separable: bool,
}

impl<'a> Model<'a> {
    pub(super) fn new(problem: &'a Problem, steps: u64) -> Self {
        let mut apart = Vec::new();
        let mut is_restricted = vec![false; problem.providers.len()];
        for &(one, other) in problem.apart.iter().filter(|(one, other)| one != other) {
            apart.extend([(one, other), (other, one)]);
            is_restricted[one] = true;
            is_restricted[other] = true;
        }
        apart.sort_unstable();

        let shortlists = shortlist::shortlist(problem, &is_restricted, steps);
        let mut tasks = Vec::new();
        // For each provider, the last task that it was seen to be a candidate for.
        let mut last_seen_in = vec![usize::MAX; problem.providers.len()];
        for (index, needs) in shortlists.needs.into_iter().enumerate() {
            let mut is_separable = true;
            for need in &needs {
                for &Candidate { provider, chance } in &need.candidates {
                    let is_shared = last_seen_in[provider] == index;
                    is_separable &=
                        !is_shared && !is_restricted[provider] && chance == need.candidates[0].chance;
                    last_seen_in[provider] = index;
                }
            }
            tasks.push(PreparedTask::new(&problem.tasks[index], needs, is_separable));
        }
        let best_value: f64 = tasks.iter().map(|task| task.best_value).sum();
        Self {
            problem,
            tasks,
            followers: precedence::followers(&problem.tasks),
            best_value,
            value_tolerance: best_value * VALUE_TOLERANCE,
            has_every_useful_candidate: shortlists.has_every_useful_candidate,
            apart,
        }
    }

    /// The tasks in an order that respects `after`, and otherwise puts a lower `key` first.
    pub(super) fn tasks_in_order(&self, key: impl Fn(usize) -> f64) -> Vec<usize> {
        precedence::sort(&self.problem.tasks, &self.followers, key)
    }

    pub(super) fn must_be_apart(&self, one: usize, other: usize) -> bool {
        self.apart.binary_search(&(one, other)).is_ok()
    }
}

impl PreparedTask {
    fn new(task: &Task, needs: Vec<Need>, is_separable: bool) -> Self {
        let mut best_value = task.value;
        for need in &needs {
            let best_chance = need.candidates.iter().map(|candidate| candidate.chance).fold(0.0, f64::max);
            best_value *= libm::pow(best_chance, need.count as f64);
        }
        let latest_start =
            task.deadline.map_or(f64::MAX, |deadline| deadline - task.work + DEADLINE_TOLERANCE);
        Self {
            size: needs.iter().map(|need| need.count).fold(0, usize::saturating_add),
            needs,
            latest_start: latest_start.min(f64::MAX),
            best_value,
            is_separable,
        }
    }

    /// Whether some need has fewer candidates than its count.
    pub(super) fn lacks_candidates(&self) -> bool {
        self.needs.iter().any(|need| need.candidates.len() < need.count)
    }
}
