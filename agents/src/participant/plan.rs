//! A plan: the option that a participant has chosen and is carrying out.

use greenroom_world::bodies::Item;

use super::Task;

/// A task, with the item that it is to collect, or the errand that it serves: one of its side's objectives.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Plan {
    pub(super) task: Task,
    /// An index into the playbook's errands.
    pub(super) errand_index: Option<usize>,
    pub(super) item: Option<Item>,
}

impl Plan {
    /// The plan of a participant that has no option worth taking.
    pub(super) const IDLE: Self = Self { task: Task::Roam, errand_index: None, item: None };
    pub(super) const TAKE_COVER: Self = Self { task: Task::Cover, errand_index: None, item: None };

    pub(super) fn for_errand(task: Task, errand_index: usize) -> Self {
        Self { task, errand_index: Some(errand_index), item: None }
    }

    pub(super) fn collect(item: Item) -> Self {
        Self { task: Task::Collect, errand_index: None, item: Some(item) }
    }
}
