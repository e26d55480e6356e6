//! What an editor wants from its reporters, and the raw notes that they send besides reports.

use glam::Vec3;
use greenroom_world::{AgentId, Name, Span, Time};
use serde::{Deserialize, Serialize};

use super::Whereabouts;

super::kinds!(Brief => "brief", Notes => "notes");

/// From an editor, to a reporter whose status asks for it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Brief {
    /// The kinds of report that it wants, or `None` for the game's own.
    pub kinds: Option<Vec<Name>>,
    /// The players whose every death it wants.
    pub players: Vec<AgentId>,
    /// Whether it wants [`Notes`].
    pub notes: bool,
}

/// From a reporter: what it has seen since its last notes. They claim nothing, and are not scored.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Notes {
    /// The objects, in order of time.
    pub spells: Vec<Spell>,
    /// Where it sees players now.
    pub players: Vec<Vec3>,
}

/// An unbroken time in which an object was in sight, and in one state.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Spell {
    /// The object's id.
    pub object: Name,
    /// The first moment.
    pub since: Time,
    /// The last moment.
    pub through: Time,
    /// How it was last seen, or `None` if what was seen is its home without it.
    #[serde(default)]
    pub whereabouts: Option<Whereabouts>,
}

impl Spell {
    /// A spell of one moment.
    pub fn new(object: Name, time: Time, whereabouts: Option<Whereabouts>) -> Self {
        Self { object, since: time, through: time, whereabouts }
    }

    /// Whether `next` carries on from this spell with no break, and shows the same.
    pub(crate) fn runs_into(&self, next: &Self) -> bool {
        let is_alike = match (self.whereabouts, next.whereabouts) {
            (Some(one), Some(other)) => one.is_like(&other),
            (None, None) => true,
            _ => false,
        };
        self.object == next.object && next.since - self.through <= Span::TICK && is_alike
    }
}
