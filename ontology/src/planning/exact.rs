//! Exact search for small problems, by depth-first branch and bound.
//!
//! Each branch adds one task with one team, starting as early as that team can. No goal gains from a later start.
//! Tasks are added in order of their starts, so that a plan is met only once.

use super::model::Model;
use super::problem::Goal;
use super::schedule::{Member, Schedule, Score};

/// The search goes one call deeper for each member and each task, so this bounds the stack.
const MAX_DEPTH: usize = 200;
/// The search is tried if a rough count of the plans is at most this many times the budget. The count is too high, and
/// the bounds spare most of the rest.
const MAX_PLANS_PER_STEP: f64 = 1e4;
/// The steps that it costs to consider one candidate, and to bound one task.
const STEPS_PER_CANDIDATE: u64 = 4;
const STEPS_PER_TASK: u64 = 8;

pub(super) struct Outcome<'a> {
    pub(super) best: Schedule<'a>,
    /// Whether the whole tree was searched, which proves `best` the best.
    pub(super) is_finished: bool,
}

/// Whether the search has a fair chance of finishing within `steps`.
pub(super) fn may_finish(model: &Model, steps: u64) -> bool {
    let mut depth = model.tasks.len();
    let mut plans = 1.0;
    for (index, task) in model.tasks.iter().enumerate().filter(|(_, task)| !task.lacks_candidates()) {
        depth += task.size;
        let mut teams = 1.0;
        for need in &task.needs {
            for chosen in 0..need.count {
                teams *= (need.candidates.len() - chosen) as f64 / (chosen + 1) as f64;
            }
        }
        // The task may be dropped, or be put anywhere among those before it.
        plans *= 1.0 + teams * (index + 1) as f64;
    }
    depth <= MAX_DEPTH && plans <= MAX_PLANS_PER_STEP * steps as f64
}

/// Looks for a schedule that beats `incumbent`, for at most `steps` steps.
pub(super) fn search<'a>(model: &'a Model<'a>, incumbent: Schedule<'a>, steps: u64) -> Outcome<'a> {
    let mut search = Search {
        model,
        schedule: Schedule::new(model),
        best_score: incumbent.score(),
        best: incumbent,
        members: Vec::new(),
        steps_left: steps,
    };
    search.extend_schedule();
    Outcome { best: search.best, is_finished: search.steps_left > 0 }
}

struct Search<'a> {
    model: &'a Model<'a>,
    schedule: Schedule<'a>,
    best: Schedule<'a>,
    best_score: Score,
    /// The members of the schedule's tasks, and then those chosen so far for the task being added.
    members: Vec<Member>,
    steps_left: u64,
}

/// A task whose members are being chosen.
#[derive(Clone, Copy)]
struct PartialTeam {
    task: usize,
    /// The need being filled, how many members it has, and the first of its candidates that may still be chosen.
    need: usize,
    filled: usize,
    next_candidate: usize,
    start: f64,
    expected_value: f64,
    /// An upper bound on the net value of the schedule and of all tasks that could follow, apart from this one.
    value_of_others: f64,
}

impl Search<'_> {
    /// Takes steps from the budget, and returns whether any are left.
    fn spend(&mut self, steps: u64) -> bool {
        self.steps_left = self.steps_left.saturating_sub(steps);
        self.steps_left > 0
    }

    /// Considers the schedule as it is, and then with each task that can come next.
    fn extend_schedule(&mut self) {
        let model = self.model;
        if !self.spend(STEPS_PER_TASK * (model.tasks.len() as u64 + 1)) {
            return;
        }
        let score = self.schedule.score();
        if score.beats(self.best_score, model) {
            self.best = self.schedule.clone();
            self.best_score = score;
        }
        let bound = self.bound();
        if !bound.beats(self.best_score, model) {
            return;
        }
        for task in 0..model.tasks.len() {
            let start = self.schedule.ready_at(task);
            if self.schedule.has(task)
                || start > model.tasks[task].latest_start
                || model.tasks[task].lacks_candidates()
            {
                continue;
            }
            self.extend_team(PartialTeam {
                task,
                need: 0,
                filled: 0,
                next_candidate: 0,
                start,
                expected_value: model.problem.tasks[task].value,
                value_of_others: bound.net_value - self.best_gain(task),
            });
        }
    }

    /// No task that is still to be added can start before this.
    fn earliest_start(&self, task: usize) -> f64 {
        let earliest = self.model.problem.tasks[task].earliest;
        self.schedule.entries.last().map_or(earliest, |last| last.start.max(earliest))
    }

    /// An upper bound on what a task can still add to the net value.
    fn best_gain(&self, task: usize) -> f64 {
        let prepared = &self.model.tasks[task];
        let start = self.earliest_start(task);
        if self.schedule.has(task) || start > prepared.latest_start || prepared.lacks_candidates() {
            return 0.0;
        }
        let work = self.model.problem.tasks[task].work;
        let seconds = start + work + prepared.size as f64 * work;
        (prepared.best_value - self.model.problem.goal.cost_per_second() * seconds).max(0.0)
    }

    /// A score that no extension of the schedule beats. It leaves out the ways home, since a way through another task
    /// may be shorter than the direct one.
    fn bound(&self) -> Score {
        let model = self.model;
        let totals = self.schedule.totals();
        let total_seconds = totals.sum_of_finishes + totals.member_seconds;
        let mut net_value = totals.expected_value - model.problem.goal.cost_per_second() * total_seconds;
        let mut makespan = totals.last_finish;
        for (index, task) in model.problem.tasks.iter().enumerate() {
            let gain = self.best_gain(index);
            net_value += gain;
            // The makespan matters only in a tie on value, and to tie, this task would have to be done.
            if gain > 2.0 * model.value_tolerance {
                makespan = makespan.max(self.earliest_start(index) + task.work);
            }
        }
        Score {
            net_value,
            seconds: if model.problem.goal == Goal::Makespan { makespan } else { total_seconds },
        }
    }

    /// Tries each way of completing a team, and goes on from each.
    fn extend_team(&mut self, team: PartialTeam) {
        let model = self.model;
        let prepared = &model.tasks[team.task];
        let Some(need) = prepared.needs.get(team.need) else { return self.add_task(team.task, team.start) };
        if team.filled == need.count {
            return self.extend_team(PartialTeam {
                need: team.need + 1,
                filled: 0,
                next_candidate: 0,
                ..team
            });
        }
        let distances = model.problem.distances.to(model.problem.tasks[team.task].place);
        let last_useful = need.candidates.len() - (need.count - team.filled);
        for index in team.next_candidate..=last_useful {
            if !self.spend(STEPS_PER_CANDIDATE) {
                return;
            }
            let candidate = need.candidates[index];
            let provider = &self.schedule.providers[candidate.provider];
            let arrival = provider.free_at + provider.seconds_for(distances.from(provider.place));
            let is_in_time = arrival <= prepared.latest_start;
            if !is_in_time || !self.may_join(candidate.provider) {
                continue;
            }
            let larger = PartialTeam {
                filled: team.filled + 1,
                next_candidate: index + 1,
                start: team.start.max(arrival),
                expected_value: team.expected_value * candidate.chance,
                ..team
            };
            self.members.push(Member {
                provider: candidate.provider,
                need: team.need,
                chance: candidate.chance,
            });
            if self.bound_with(&larger).beats(self.best_score, model) {
                self.extend_team(larger);
            }
            self.members.pop();
        }
    }

    /// The members chosen so far for the task being added.
    fn chosen(&self) -> &[Member] {
        &self.members[self.schedule.member_count()..]
    }

    fn may_join(&self, provider: usize) -> bool {
        let clashes = |member: &Member| {
            member.provider == provider || self.model.must_be_apart(member.provider, provider)
        };
        !self.chosen().iter().any(clashes)
    }

    /// A score that no schedule beats which adds this team next.
    fn bound_with(&self, team: &PartialTeam) -> Score {
        let problem = self.model.problem;
        let finish = team.start + problem.tasks[team.task].work;
        let mut seconds = finish;
        for member in self.chosen() {
            seconds += finish - self.schedule.providers[member.provider].free_at;
        }
        let expected_value = team.expected_value.min(self.model.tasks[team.task].best_value);
        let net_value = team.value_of_others + expected_value - problem.goal.cost_per_second() * seconds;
        Score { net_value, seconds: finish }
    }

    /// Adds a task with the chosen members, unless another branch has the same tasks in order of their starts.
    fn add_task(&mut self, task: usize, start: f64) {
        if let Some(last) = self.schedule.entries.last() {
            // Tasks that start together go by index, unless the first takes no time and so may have to come first.
            let last_takes_time = last.start + self.model.problem.tasks[last.task].work > last.start;
            if start < last.start || (start == last.start && task < last.task && last_takes_time) {
                return;
            }
        }
        let length = self.schedule.entries.len();
        self.schedule.push(task, start, &self.members[self.schedule.member_count()..]);
        self.extend_schedule();
        self.schedule.truncate(length);
    }
}
