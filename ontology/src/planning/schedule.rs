//! A plan under construction. Tasks are added at its end and taken off again, as on a stack.

use super::model::Model;
use super::problem::{Goal, Provider};

/// A provider's part in a task.
#[derive(Debug, Clone, Copy)]
pub(super) struct Member {
    pub(super) provider: usize,
    /// The index of the need that it supplies.
    pub(super) need: usize,
    pub(super) chance: f64,
}

/// A task in a schedule.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub(super) task: usize,
    pub(super) start: f64,
    /// The index of the task's first member in `Schedule::members`.
    first_member: usize,
    /// The totals of the schedule up to and including this task.
    totals: Totals,
}

/// Sums over a schedule's tasks. They leave out the ways home.
#[derive(Clone, Copy, Default)]
pub(super) struct Totals {
    pub(super) expected_value: f64,
    pub(super) last_finish: f64,
    pub(super) sum_of_finishes: f64,
    /// The time that members spend travelling, waiting and working.
    pub(super) member_seconds: f64,
}

/// How good a schedule is by the problem's goal.
#[derive(Debug, Clone, Copy)]
pub(super) struct Score {
    /// The expected value, less the cost of time if the goal has one. More is better.
    pub(super) net_value: f64,
    /// The makespan or the total time, by the goal. Of two equal net values, the one with less is better.
    pub(super) seconds: f64,
}

impl Score {
    pub(super) fn beats(self, other: Self, model: &Model) -> bool {
        let gain = self.net_value - other.net_value;
        gain > model.value_tolerance || (gain >= -model.value_tolerance && self.seconds < other.seconds)
    }
}

/// What a schedule comes to once its providers have gone home.
pub(super) struct Ending {
    pub(super) makespan: f64,
    /// The sum of each provider's time from setting out until it is home.
    pub(super) member_seconds: f64,
}

#[derive(Clone)]
pub(super) struct Schedule<'a> {
    model: &'a Model<'a>,
    pub(super) entries: Vec<Entry>,
    /// Each provider, with the `place` and `free_at` that it has after its last task so far.
    pub(super) providers: Vec<Provider>,
    /// The members of all entries, in their order.
    members: Vec<Member>,
    /// The place and `free_at` that each of `members` had before, by which its task is taken off again.
    previous: Vec<(usize, f64)>,
    task_counts: Vec<usize>,
    /// The providers who have a task, in the order of their first.
    active: Vec<usize>,
    /// Each task's time of finishing, which is infinite if the task is not in the schedule.
    finishes: Vec<f64>,
}

impl<'a> Schedule<'a> {
    /// A schedule with no tasks.
    pub(super) fn new(model: &'a Model<'a>) -> Self {
        Self {
            model,
            entries: Vec::new(),
            providers: model.problem.providers.clone(),
            members: Vec::new(),
            previous: Vec::new(),
            task_counts: vec![0; model.problem.providers.len()],
            active: Vec::new(),
            finishes: vec![f64::INFINITY; model.tasks.len()],
        }
    }

    pub(super) fn has(&self, task: usize) -> bool {
        self.finishes[task].is_finite()
    }

    /// The earliest start that a task's `earliest` and `after` allow. It is infinite if an earlier task is missing.
    pub(super) fn ready_at(&self, task: usize) -> f64 {
        let task = &self.model.problem.tasks[task];
        task.after.iter().map(|&earlier| self.finishes[earlier]).fold(task.earliest, f64::max)
    }

    /// The members of the entry at `index`.
    pub(super) fn team(&self, index: usize) -> &[Member] {
        let entry = &self.entries[index];
        &self.members[entry.first_member..][..self.model.tasks[entry.task].size]
    }

    /// How many members all the tasks have between them.
    pub(super) fn member_count(&self) -> usize {
        self.members.len()
    }

    pub(super) fn totals(&self) -> Totals {
        self.entries.last().map(|entry| entry.totals).unwrap_or_default()
    }

    /// Adds a task at the end of each member's route.
    pub(super) fn push(&mut self, task: usize, start: f64, team: &[Member]) {
        let details = &self.model.problem.tasks[task];
        let finish = start + details.work;
        let mut totals = self.totals();
        let mut expected_value = details.value_at(finish);
        for member in team {
            let provider = &mut self.providers[member.provider];
            expected_value *= member.chance;
            totals.member_seconds += finish - provider.free_at;
            self.previous.push((provider.place, provider.free_at));
            provider.place = details.place;
            provider.free_at = finish;
            if self.task_counts[member.provider] == 0 {
                self.active.push(member.provider);
            }
            self.task_counts[member.provider] += 1;
        }
        totals.expected_value += expected_value;
        totals.last_finish = totals.last_finish.max(finish);
        totals.sum_of_finishes += finish;
        self.entries.push(Entry { task, start, first_member: self.members.len(), totals });
        self.members.extend_from_slice(team);
        self.finishes[task] = finish;
    }

    /// Takes off all but the first `length` tasks.
    pub(super) fn truncate(&mut self, length: usize) {
        let Some(&Entry { first_member, .. }) = self.entries.get(length) else { return };
        for entry in self.entries.drain(length..) {
            self.finishes[entry.task] = f64::INFINITY;
        }
        let undone = self.members.drain(first_member..).zip(self.previous.drain(first_member..));
        for (member, (place, free_at)) in undone.rev() {
            let provider = &mut self.providers[member.provider];
            provider.place = place;
            provider.free_at = free_at;
            self.task_counts[member.provider] -= 1;
            if self.task_counts[member.provider] == 0 {
                self.active.pop();
            }
        }
    }

    /// What adding a task would add to the net value.
    pub(super) fn gain(&self, task: usize, start: f64, team: &[Member]) -> f64 {
        let problem = self.model.problem;
        let task = &problem.tasks[task];
        let finish = start + task.work;
        let expected_value = team.iter().fold(task.value_at(finish), |value, member| value * member.chance);
        let Goal::Soonest { cost_per_second } = problem.goal else { return expected_value };
        let mut seconds = finish;
        for member in team {
            let provider = &self.providers[member.provider];
            seconds += finish - provider.free_at + provider.seconds_home(task.place, &problem.distances);
            if self.task_counts[member.provider] > 0 {
                seconds -= provider.seconds_home(provider.place, &problem.distances);
            }
        }
        expected_value - cost_per_second * seconds
    }

    pub(super) fn ending(&self) -> Ending {
        let totals = self.totals();
        let mut ending = Ending { makespan: totals.last_finish, member_seconds: totals.member_seconds };
        for &index in &self.active {
            let provider = &self.providers[index];
            let seconds_home = provider.seconds_home(provider.place, &self.model.problem.distances);
            ending.makespan = ending.makespan.max(provider.free_at + seconds_home);
            ending.member_seconds += seconds_home;
        }
        ending
    }

    /// The score, given the schedule's [`ending`](Self::ending).
    pub(super) fn score_at(&self, ending: &Ending) -> Score {
        let totals = self.totals();
        match self.model.problem.goal {
            Goal::Makespan => Score { net_value: totals.expected_value, seconds: ending.makespan },
            Goal::Soonest { cost_per_second } => {
                let seconds = totals.sum_of_finishes + ending.member_seconds;
                Score { net_value: totals.expected_value - cost_per_second * seconds, seconds }
            }
        }
    }

    pub(super) fn score(&self) -> Score {
        self.score_at(&self.ending())
    }

    pub(super) fn beats(&self, other: &Self) -> bool {
        self.score().beats(other.score(), self.model)
    }
}
