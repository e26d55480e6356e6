//! Turning an order of tasks into a schedule, by staffing each in turn (a serial schedule generation scheme).
//!
//! The order alone cannot give every plan, since each task takes the team that suits it best. A task's [`Rule`] lets the
//! search overrule that choice.

use super::problem::Goal;
use super::schedule::Schedule;
use super::staffing::Staffer;

/// Whether a task is put in the schedule, given that it can be staffed.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Inclusion {
    /// If it adds to the net value, or another task comes after it.
    #[default]
    IfWorthwhile,
    Always,
    Never,
}

/// How the decoder treats one task.
#[derive(Clone, Default)]
pub(super) struct Rule {
    pub(super) inclusion: Inclusion,
    /// Providers who are kept for other tasks.
    pub(super) barred: Vec<usize>,
}

/// An order of tasks and their rules, with the schedule that they decode to.
#[derive(Clone)]
pub(super) struct Solution<'a> {
    /// It respects `after`.
    pub(super) order: Vec<usize>,
    /// By task.
    pub(super) rules: Vec<Rule>,
    pub(super) schedule: Schedule<'a>,
}

impl<'a> Solution<'a> {
    /// Decodes an order with the default rules.
    pub(super) fn from_order(staffer: &mut Staffer<'a>, order: Vec<usize>) -> Self {
        let rules = vec![Rule::default(); staffer.model.tasks.len()];
        let mut schedule = Schedule::new(staffer.model);
        for &task in &order {
            append(staffer, &mut schedule, task, &rules[task]);
        }
        Self { order, rules, schedule }
    }
}

/// Adds a task at the end of a schedule, if it can be staffed and its rule allows.
pub(super) fn append(staffer: &mut Staffer, schedule: &mut Schedule, task: usize, rule: &Rule) {
    if rule.inclusion == Inclusion::Never {
        return;
    }
    let Some(start) = staffer.staff(schedule, task, &rule.barred) else { return };
    let model = staffer.model;
    let is_worthwhile = || match model.problem.goal {
        Goal::Makespan => model.tasks[task].best_value > 0.0,
        Goal::Soonest { .. } => schedule.gain(task, start, &staffer.team) > 0.0,
    };
    if rule.inclusion == Inclusion::Always || !model.followers[task].is_empty() || is_worthwhile() {
        schedule.push(task, start, &staffer.team);
    }
}
