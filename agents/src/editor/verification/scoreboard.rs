//! The history of the score and of the game's phases. Anybody can see these, so no reporter can get them wrong.

use std::collections::VecDeque;

use greenroom_world::bodies::Body;
use greenroom_world::games::EventKind;
use greenroom_world::{Name, Percept, Scores, Side, Span, Time};

/// An event may be noticed this long after it changed the score: for as long as a dead body can be found.
pub(super) const NOTICED_WITHIN: Span = Body::LIES_FOR;
/// The same for an event whose state lasts, and so can be found later.
const LASTING_NOTICED_WITHIN: Span = Span::LONGEST_RUN;
/// These two limits bound the memory of a long run. Older entries are dropped.
const MAX_SCORE_CHANGES: usize = 4096;
const MAX_PHASE_STARTS: usize = 32;

/// How long after it changed the score an event of this kind may be noticed.
pub(super) fn noticed_within(kind: &EventKind) -> Span {
    if kind.is_lasting() { LASTING_NOTICED_WITHIN } else { NOTICED_WITHIN }
}

#[derive(Debug, Default)]
pub(super) struct Scoreboard {
    scores: Scores,
    read_at: Time,
    /// Newest first.
    changes: VecDeque<ScoreChange>,
    /// When each of the last few phases began, newest first.
    phase_starts: VecDeque<Time>,
}

/// The editor sleeps, so it knows only that the score changed after one reading and no later than the next.
#[derive(Debug)]
struct ScoreChange {
    after: Time,
    no_later_than: Time,
    /// How many sides scored. Each takes an event of its own to explain.
    scorers: usize,
    /// The subjects of the events that have been claimed for it, up to that many.
    explained_by: Vec<Name>,
}

impl ScoreChange {
    fn is_explained(&self) -> bool {
        self.explained_by.len() >= self.scorers
    }
}

impl Scoreboard {
    pub(super) fn read(&mut self, percept: &Percept) {
        if percept.scores != self.scores {
            let has_scored = |side: &&Side| percept.scores.of(**side) != self.scores.of(**side);
            self.changes.push_front(ScoreChange {
                after: self.read_at,
                no_later_than: percept.time,
                scorers: percept.scores.sides().iter().filter(has_scored).count().max(1),
                explained_by: Vec::new(),
            });
            self.changes.truncate(MAX_SCORE_CHANGES);
        }
        self.scores = percept.scores;
        self.read_at = percept.time;

        if let Some(phase) = percept.phase
            && self.phase_starts.front() != Some(&phase.since)
        {
            self.phase_starts.push_front(phase.since);
            self.phase_starts.truncate(MAX_PHASE_STARTS);
        }
    }

    /// Marks the last change of score before `noticed_at` as explained by an event that was noticed then.
    /// Returns false if the score had not changed recently, so that there can have been no such event.
    pub(super) fn explain_change(&mut self, noticed_at: Time, kind: &EventKind, subject: Name) -> bool {
        let Some(change) = self.changes.iter_mut().find(|change| change.after < noticed_at) else {
            return false;
        };
        if noticed_at - change.no_later_than > noticed_within(kind) {
            return false;
        }
        if !change.is_explained() && !change.explained_by.contains(&subject) {
            change.explained_by.push(subject);
        }
        true
    }

    /// Whether the score may have changed between two times, for a reason that nobody has given.
    pub(super) fn has_unexplained_change(&self, start: Time, end: Time) -> bool {
        let mut recent = self.changes.iter().take_while(|change| change.no_later_than > start);
        recent.any(|change| change.after < end && !change.is_explained())
    }

    /// When phases began, newest first. The rules may move any object at such a time, with no event.
    pub(super) fn phase_starts(&self) -> impl Iterator<Item = Time> {
        self.phase_starts.iter().copied()
    }
}
