//! What the scoreboard has shown, which anybody can see and no reporter can get wrong.

use std::collections::VecDeque;

use greenroom_world::bodies::Body;
use greenroom_world::{Percept, Scores, Span, Time};

/// A claim may be noticed this long after its score: as long as a dead body can be found.
pub(super) const NOTICED_WITHIN: Span = Body::LIES_FOR;
const KEPT_CHANGES: usize = 4096;

#[derive(Debug, Default)]
pub(super) struct Scoreboard {
    scores: Scores,
    read_at: Time,
    changes: VecDeque<Change>,
    /// When each of the last few phases began.
    phases: VecDeque<Time>,
}

/// The editor sleeps, so it knows only that a change came after one look and no later than the next.
#[derive(Debug)]
struct Change {
    after: Time,
    by: Time,
    is_explained: bool,
}

impl Scoreboard {
    pub(super) fn read(&mut self, percept: &Percept) {
        let (after, by) = (std::mem::replace(&mut self.read_at, percept.time), percept.time);
        if std::mem::replace(&mut self.scores, percept.scores) != percept.scores {
            self.changes.push_front(Change { after, by, is_explained: false });
            self.changes.truncate(KEPT_CHANGES);
        }
        if let Some(phase) = percept.phase.filter(|phase| self.phases.front() != Some(&phase.since)) {
            self.phases.push_front(phase.since);
            self.phases.truncate(32);
        }
    }

    /// Puts a change down to an event that was noticed `at` some time. False if there was no change then.
    pub(super) fn put_down_to(&mut self, at: Time) -> bool {
        let change = self.changes.iter_mut().find(|change| change.after < at);
        change
            .filter(|change| at - change.by <= NOTICED_WITHIN)
            .map(|change| change.is_explained = true)
            .is_some()
    }

    /// Whether the score may have changed between two times, for a reason that nobody has given.
    pub(super) fn has_mystery(&self, after: Time, by: Time) -> bool {
        let mut recent = self.changes.iter().take_while(|change| change.by > after);
        recent.any(|change| change.after < by && !change.is_explained)
    }

    /// When phases began. The rules may move any object then, with no event.
    pub(super) fn phases(&self) -> impl Iterator<Item = Time> {
        self.phases.iter().copied()
    }
}
