//! One piece of evidence about an object, in the same form whether it came as a report or in a reporter's notes.

use glam::Vec3;
use greenroom_world::games::EventKind;
use greenroom_world::{AgentId, Name, Side, Span, Time};

use crate::messages::{Claim, Spell};

/// In a rulebook's change of state, this stands for every state.
pub(super) const ANY_STATE: &str = "any";
/// In a rulebook's change of state, this stands for the name of either side.
pub(super) const SIDE_STATE: &str = "side";

/// Notes are sent every two seconds, so a spell that is much longer was not really seen. Only its end counts.
const LONGEST_SPELL: Span = Span::seconds(15);

/// A reporter's word that an object was in some state for some time.
///
/// A spell from its notes gives this directly. A report gives the state that follows its event, for one moment.
#[derive(Debug, Clone)]
pub(super) struct Observation {
    pub(super) reporter: AgentId,
    pub(super) since: Time,
    pub(super) until: Time,
    /// `None` where the object's home was seen without it.
    pub(super) state: Option<Name>,
    pub(super) positions: Option<Positions>,
    pub(super) carrier: Option<AgentId>,
    /// `None` for a spell.
    pub(super) report: Option<Claim>,
    /// How many reports of the same moment its reporter had made before, since an object can change twice in a tick.
    pub(super) sequence: usize,
    /// The time up to which the observation has been counted for or against its reporter's reputation.
    pub(super) checked_until: Option<Time>,
    pub(super) is_refuted: bool,
}

/// Where an object was at the start and at the end of an observation.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Positions {
    pub(super) first: Vec3,
    pub(super) last: Vec3,
}

impl Positions {
    /// For an object that is not known to have moved.
    pub(super) fn at(position: Vec3) -> Self {
        Self { first: position, last: position }
    }
}

impl Observation {
    pub(super) fn from_spell(spell: &Spell, reporter: AgentId, now: Time) -> Self {
        let until = spell.through.min(now);
        let since = if until - spell.since > LONGEST_SPELL { until } else { spell.since.min(until) };
        let seen = spell.whereabouts;
        Self {
            reporter,
            since,
            until,
            state: seen.map(|seen| seen.state),
            positions: seen.map(|seen| Positions::at(seen.position)),
            carrier: seen.and_then(|seen| seen.carrier),
            report: None,
            sequence: 0,
            checked_until: None,
            is_refuted: false,
        }
    }

    pub(super) fn is_spell(&self) -> bool {
        self.report.is_none()
    }

    /// Whether it says only that the object was not at its home.
    pub(super) fn shows_empty_home(&self) -> bool {
        self.state.is_none()
    }

    pub(super) fn first_position(&self) -> Option<Vec3> {
        self.positions.map(|positions| positions.first)
    }

    pub(super) fn last_position(&self) -> Option<Vec3> {
        self.positions.map(|positions| positions.last)
    }

    /// Whether the two have a moment in common.
    pub(super) fn overlaps(&self, other: &Self) -> bool {
        self.since <= other.until && other.since <= self.until
    }
}

/// The state in which a claimed event leaves its subject, if that can be told.
pub(in crate::editor) fn state_after(claim: &Claim, kind: &EventKind) -> Option<Name> {
    let (_, state) = kind.change?;
    if state == ANY_STATE {
        return None;
    }
    if state == SIDE_STATE {
        let side = claim.data.get("side")?.as_str()?;
        return kind.side_named(side).map(Side::name);
    }
    Some(state)
}
