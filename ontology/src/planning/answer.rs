//! What the planner answers: the plan, and the reason for each task that it drops.

use super::problem::Need;
use super::schedule::Schedule;
use super::staffing::{Limits, Staffer};

/// Who does which task, and when.
#[derive(Debug, Clone, PartialEq)]
pub struct Plan {
    /// For each task of the problem, how it is done, or `None` if it is dropped.
    pub tasks: Vec<Option<Assignment>>,
    /// For each provider, its tasks in the order in which it does them.
    pub routes: Vec<Vec<usize>>,
    /// When the last task is finished and the last member is home. A provider with no task does not count.
    pub makespan: f64,
    /// The sum, over the tasks that are done, of the value times the product of the members' chances.
    pub expected_value: f64,
    /// Each task that is not done and the reason, in order of index.
    pub dropped: Vec<(usize, DropReason)>,
    /// Whether the search has proved that no plan is better.
    pub is_optimal: bool,
}

/// How one task is done.
#[derive(Debug, Clone, PartialEq)]
pub struct Assignment {
    /// When the work starts: as soon as all members are there, and `earliest` and `after` allow.
    pub start: f64,
    /// For each need of the task, the providers who supply it, in order of index.
    pub members: Vec<Vec<usize>>,
}

/// Why a task is not done.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DropReason {
    /// No team can get there and meet its needs, however long it is given.
    NobodyCan,
    /// No team can finish it by its deadline, at least while doing the other tasks of the plan.
    TooLate,
    /// It would cost more than it gains.
    NotWorthIt,
    /// It comes after the task with this index, which is dropped.
    AfterDropped(usize),
}

/// Turns the search's best schedule into a plan.
pub(super) fn finish<'a>(staffer: &mut Staffer<'a>, mut schedule: Schedule<'a>, is_optimal: bool) -> Plan {
    let model = staffer.model;
    if !is_optimal {
        add_what_still_fits(staffer, &mut schedule);
    }
    let mut tasks = vec![None; model.tasks.len()];
    let mut routes = vec![Vec::new(); model.problem.providers.len()];
    for (index, entry) in schedule.entries.iter().enumerate() {
        let mut members = vec![Vec::new(); model.tasks[entry.task].needs.len()];
        for member in schedule.team(index) {
            members[member.need].push(member.provider);
            routes[member.provider].push(entry.task);
        }
        for providers in &mut members {
            providers.sort_unstable();
        }
        tasks[entry.task] = Some(Assignment { start: entry.start, members });
    }
    let empty = Schedule::new(model);
    let left_out = (0..model.tasks.len()).filter(|&task| !schedule.has(task));
    let dropped =
        left_out.map(|task| (task, reason_for_dropping(staffer, &schedule, &empty, task))).collect();
    let makespan = schedule.ending().makespan;
    Plan { tasks, routes, makespan, expected_value: schedule.totals().expected_value, dropped, is_optimal }
}

/// Adds each dropped task that gains by being done last. A search that is cut short may have left one out.
fn add_what_still_fits(staffer: &mut Staffer, schedule: &mut Schedule) {
    for task in staffer.model.tasks_in_order(|_| 0.0) {
        if !schedule.has(task)
            && let Some(start) = staffer.staff(schedule, task, &[])
            && schedule.gain(task, start, &staffer.team) > staffer.model.value_tolerance
        {
            schedule.push(task, start, &staffer.team);
        }
    }
}

/// `empty` is a schedule with no tasks.
fn reason_for_dropping(
    staffer: &mut Staffer,
    schedule: &Schedule,
    empty: &Schedule,
    task: usize,
) -> DropReason {
    let details = &staffer.model.problem.tasks[task];
    if staffer.staff(schedule, task, &[]).is_some() {
        return DropReason::NotWorthIt;
    }
    let at_any_time = Limits { earliest_start: 0.0, latest_start: f64::MAX, barred: &[] };
    if staffer.staff_within(empty, task, at_any_time).is_none() {
        return DropReason::NobodyCan;
    }
    if let Some(&earlier) = details.after.iter().find(|&&earlier| !schedule.has(earlier)) {
        return DropReason::AfterDropped(earlier);
    }
    let is_hopeless =
        |need: &Need| need.candidates.iter().filter(|one| one.chance > 0.0).count() < need.count;
    if details.needs.iter().any(is_hopeless) {
        return DropReason::NotWorthIt;
    }
    let latest_start = staffer.model.tasks[task].latest_start;
    let in_time = Limits { earliest_start: schedule.ready_at(task), latest_start, barred: &[] };
    let gain_alone =
        staffer.staff_within(empty, task, in_time).map(|start| empty.gain(task, start, &staffer.team));
    if details.deadline.is_none() || gain_alone.is_some_and(|gain| gain <= 0.0) {
        return DropReason::NotWorthIt;
    }
    DropReason::TooLate
}
