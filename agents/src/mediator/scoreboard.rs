//! The recent changes of the score. Anybody can see those, and they show whether an event that scores can have
//! happened.

use std::collections::VecDeque;

use greenroom_world::{Name, Percept, Scores, Side, Time};

/// Older changes are dropped, which bounds the memory of a long run.
const MAX_CHANGES: usize = 4096;

#[derive(Default)]
pub(super) struct Scoreboard {
    scores: Scores,
    read_at: Time,
    /// Newest first.
    changes: VecDeque<ScoreChange>,
}

/// The mediator sleeps, so it knows only that the score changed after one reading and no later than the next.
pub(super) struct ScoreChange {
    after: Time,
    pub(super) no_later_than: Time,
    before: Scores,
    now: Scores,
    /// The subject of the event that somebody has said accounts for the change.
    pub(super) subject: Option<Name>,
}

impl ScoreChange {
    /// Whether the change may be an event that `side` wanted. In a free-for-all any may be.
    pub(super) fn is_gain_for(&self, side: Side) -> bool {
        self.now.of(side) > self.before.of(side) || self.now.best != self.before.best
    }

    /// Whether the change may be an event that `side` did not want.
    pub(super) fn is_loss_for(&self, side: Side) -> bool {
        let has_other_moved = |other: &Side| *other != side && self.now.of(*other) != self.before.of(*other);
        self.now.of(side) < self.before.of(side)
            || self.now.sides().iter().any(has_other_moved)
            || self.now.best != self.before.best
    }
}

impl Scoreboard {
    pub(super) fn read(&mut self, percept: &Percept) {
        if percept.scores != self.scores {
            self.changes.push_front(ScoreChange {
                after: self.read_at,
                no_later_than: percept.time,
                before: self.scores,
                now: percept.scores,
                subject: None,
            });
            self.changes.truncate(MAX_CHANGES);
        }
        self.scores = percept.scores;
        self.read_at = percept.time;
    }

    /// Puts the last change before `noticed_at` down to an event about `subject`, unless another has it already.
    /// Returns the latest time at which that change can have come.
    pub(super) fn explain(&mut self, subject: Name, noticed_at: Time) -> Option<Time> {
        let change = self.changes.iter_mut().find(|change| change.after < noticed_at)?;
        change.subject.get_or_insert(subject);
        Some(change.no_later_than)
    }

    /// The changes that may have come after `start` and no later than `end`.
    pub(super) fn between(&self, start: Time, end: Time) -> impl Iterator<Item = &ScoreChange> {
        let recent = self.changes.iter().take_while(move |change| change.no_later_than > start);
        recent.filter(move |change| change.after < end)
    }
}
