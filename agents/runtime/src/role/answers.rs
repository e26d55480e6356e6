//! The queue in which agents leave their answers to a step. Only the last answer wakes the scheduler, which costs
//! far less than awaiting a reply from each actor.

use std::sync::{Mutex, MutexGuard, PoisonError};

use tokio::sync::Notify;

use crate::outbox::Outbox;

/// One agent's answer to a step.
pub(crate) struct Answer {
    /// The agent's index in the scheduler's list.
    pub(crate) agent_index: usize,
    pub(crate) outbox: Box<Outbox>,
    /// The last number that the agent gave a story or a team.
    pub(crate) last_number: u64,
}

/// The answers of one thread's agents.
#[derive(Default)]
pub(crate) struct AnswerQueue {
    state: Mutex<QueueState>,
    complete: Notify,
}

#[derive(Default)]
struct QueueState {
    /// How many answers the scheduler waits for, or 0 while it is not waiting.
    expected: usize,
    answers: Vec<Answer>,
}

impl AnswerQueue {
    fn lock(&self) -> MutexGuard<'_, QueueState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn push(&self, answer: Answer) {
        let mut state = self.lock();
        state.answers.push(answer);
        if state.answers.len() == state.expected {
            self.complete.notify_one();
        }
    }

    /// Waits for `count` answers, and swaps them into `answers`, which must be empty.
    pub(crate) async fn gather(&self, count: usize, answers: &mut Vec<Answer>) {
        let is_complete = {
            let mut state = self.lock();
            state.expected = count;
            state.answers.len() == count
        };
        if !is_complete {
            self.complete.notified().await;
        }
        let mut state = self.lock();
        state.expected = 0;
        std::mem::swap(&mut state.answers, answers);
    }
}
