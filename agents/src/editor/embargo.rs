//! Holding stories back, so that they give no side an edge.

use std::collections::VecDeque;

use greenroom_world::{Span, Time};

use crate::messages::Story;

pub(super) struct Embargo {
    lasts: Span,
    /// In order of release.
    held: VecDeque<Held>,
}

struct Held {
    story: Story,
    until: Time,
    /// Whether no version of it is out yet.
    is_new: bool,
}

impl Embargo {
    pub(super) fn new(lasts: Span) -> Self {
        Self { lasts, held: VecDeque::new() }
    }

    /// A story that is reworded while held keeps its place. One that is withdrawn in time is never heard of.
    pub(super) fn hold(&mut self, story: Story, is_new: bool, now: Time) {
        match self.held.iter_mut().find(|held| held.story.id == story.id) {
            Some(held) => held.story = story,
            None => self.held.push_back(Held { story, until: now + self.lasts, is_new }),
        }
    }

    /// The stories whose time has come, or all of them at the end.
    pub(super) fn release(&mut self, now: Time, is_end: bool, most: usize) -> Vec<Story> {
        let due = self.held.iter().take_while(|held| is_end || held.until <= now).take(most).count();
        self.held
            .drain(..due)
            .filter(|held| !(held.is_new && held.story.withdrawn))
            .map(|held| held.story)
            .collect()
    }

    pub(super) fn due(&self) -> Option<Time> {
        self.held.front().map(|held| held.until)
    }
}
