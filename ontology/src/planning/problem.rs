//! What the planner is asked. Providers, tasks and places are indexes, and times are seconds from now.

use super::distances::Distances;

/// Tasks, and the providers who could do them.
#[derive(Debug, Clone, Default)]
pub struct Problem {
    /// Who can work.
    pub providers: Vec<Provider>,
    /// What there is to do.
    pub tasks: Vec<Task>,
    /// How far it is between the places of the providers and the tasks.
    pub distances: Distances,
    /// What makes one plan better than another.
    pub goal: Goal,
    /// Pairs of providers who may not be members of the same task.
    pub apart: Vec<(usize, usize)>,
}

/// Somebody who travels to tasks and works at them, one at a time.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Provider {
    /// Where the provider sets out from.
    pub place: usize,
    /// When the provider can set out.
    pub free_at: f64,
    /// In metres a second. At 0, the provider can work only where it is.
    pub speed: f64,
    /// Where the provider goes after its last task. It serves no task from which there is no way there.
    pub home: Option<usize>,
}

impl Provider {
    /// How long the provider takes to go so many metres.
    pub fn seconds_for(&self, metres: f64) -> f64 {
        if metres == 0.0 { 0.0 } else { metres / self.speed }
    }

    /// How long the provider takes to go home from a place. Without a home it takes no time.
    pub fn seconds_home(&self, from: usize, distances: &Distances) -> f64 {
        self.home.map_or(0.0, |home| self.seconds_for(distances.get(from, home)))
    }
}

/// Work at a place. By default it has a value of 1, takes no time and needs nobody.
#[derive(Debug, Clone, PartialEq)]
pub struct Task {
    /// Where the work is.
    pub place: usize,
    /// How long the work takes, once all members are there.
    pub work: f64,
    /// The work may not start before this.
    pub earliest: f64,
    /// The work must be finished by this, or not be done at all.
    pub deadline: Option<f64>,
    /// From this time on the task may be lost at any moment, so its value falls evenly to nothing at the `deadline`.
    pub at_risk_from: Option<f64>,
    /// The tasks that must be finished before this one starts. If one of them is dropped, so is this one.
    pub after: Vec<usize>,
    /// What the task is worth if every member does its part. It is not negative.
    pub value: f64,
    /// The members that the task needs. A member supplies only one of these.
    pub needs: Vec<Need>,
}

impl Task {
    /// What the task is worth if it is finished at this time and every member does its part.
    pub fn value_at(&self, finish: f64) -> f64 {
        match (self.at_risk_from, self.deadline) {
            (Some(from), Some(deadline)) if finish > from && deadline > from => {
                self.value * ((deadline - finish) / (deadline - from)).max(0.0)
            }
            _ => self.value,
        }
    }
}

impl Default for Task {
    fn default() -> Self {
        Self {
            place: 0,
            work: 0.0,
            earliest: 0.0,
            deadline: None,
            at_risk_from: None,
            after: Vec::new(),
            value: 1.0,
            needs: Vec::new(),
        }
    }
}

/// One kind of member that a task needs.
#[derive(Debug, Clone, PartialEq)]
pub struct Need {
    /// How many members of this kind.
    pub count: usize,
    /// Who could be one. A provider is listed at most once.
    pub candidates: Vec<Candidate>,
}

/// A provider who could supply a need.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Candidate {
    /// The provider's index.
    pub provider: usize,
    /// The probability, from 0 to 1, that the provider does this part of this task.
    pub chance: f64,
}

/// What makes one plan better than another. A task's *expected value* is its value times the product of its members'
/// chances, and a plan's is the sum over the tasks that it does.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Goal {
    /// The greatest expected value, and then the least makespan.
    #[default]
    Makespan,
    /// The greatest expected value less the cost of time, and then the least time.
    ///
    /// The time is the sum of each task's time of finishing, and of each member's time from its `free_at` until it is
    /// home, or until its last task is finished if it has no home.
    Soonest {
        /// The value that one second costs. It is not negative.
        cost_per_second: f64,
    },
}

impl Goal {
    pub(super) fn cost_per_second(self) -> f64 {
        match self {
            Self::Makespan => 0.0,
            Self::Soonest { cost_per_second } => cost_per_second,
        }
    }
}
