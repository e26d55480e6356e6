//! Where agents leave their answers to a step. The clock is woken once, by the last.

use std::sync::{Mutex, MutexGuard, PoisonError};

use tokio::sync::Notify;

use super::Outbox;

/// An agent's answer.
pub(super) struct Turn {
    pub(super) seat: usize,
    pub(super) outbox: Box<Outbox>,
    pub(super) numbers: u64,
}

#[derive(Default)]
pub(super) struct Answers {
    /// How many are awaited, or 0 while that is not known, and those that have come.
    turns: Mutex<(usize, Vec<Turn>)>,
    complete: Notify,
}

impl Answers {
    fn lock(&self) -> MutexGuard<'_, (usize, Vec<Turn>)> {
        self.turns.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn give(&self, turn: Turn) {
        let (awaited, turns) = &mut *self.lock();
        turns.push(turn);
        if turns.len() == *awaited {
            self.complete.notify_one();
        }
    }

    /// Waits for so many, and swaps them into `turns`, which must be empty.
    pub(super) async fn gather(&self, count: usize, turns: &mut Vec<Turn>) {
        let is_complete = {
            let (awaited, given) = &mut *self.lock();
            *awaited = count;
            given.len() == count
        };
        if !is_complete {
            self.complete.notified().await;
        }
        let (awaited, given) = &mut *self.lock();
        *awaited = 0;
        std::mem::swap(given, turns);
    }
}
