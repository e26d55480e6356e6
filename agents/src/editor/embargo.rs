//! The embargo: a queue that delays each story by a fixed time, so that the news gives no side an advantage.

use std::collections::VecDeque;

use greenroom_world::{Span, Time};

use crate::messages::Story;

pub(super) struct Embargo {
    delay: Span,
    /// In order of release.
    queue: VecDeque<HeldStory>,
}

struct HeldStory {
    story: Story,
    release_at: Time,
    /// Whether no version of the story has been published yet.
    is_new: bool,
}

impl Embargo {
    pub(super) fn new(delay: Span) -> Self {
        Self { delay, queue: VecDeque::new() }
    }

    /// Queues a story. A new version of one that is already queued replaces it, and keeps its time of release.
    pub(super) fn hold(&mut self, story: Story, is_new: bool, now: Time) {
        match self.queue.iter_mut().find(|held| held.story.id == story.id) {
            Some(held) => held.story = story,
            None => self.queue.push_back(HeldStory { story, release_at: now + self.delay, is_new }),
        }
    }

    /// Removes up to `limit` stories whose time has come, and returns those to publish. When the run is over,
    /// none has to wait. A story that was withdrawn before its first release is dropped.
    pub(super) fn release(&mut self, now: Time, is_run_over: bool, limit: usize) -> Vec<Story> {
        let due = self.queue.iter().take_while(|held| is_run_over || held.release_at <= now);
        let count = due.take(limit).count();
        self.queue
            .drain(..count)
            .filter(|held| !(held.is_new && held.story.withdrawn))
            .map(|held| held.story)
            .collect()
    }

    /// When the next story is to be released.
    pub(super) fn due(&self) -> Option<Time> {
        self.queue.front().map(|held| held.release_at)
    }
}
