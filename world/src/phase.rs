//! Phases: the named parts of a game, which every agent reads on the scoreboard.

use serde::Serialize;

use crate::name::Name;
use crate::time::Time;

/// A part of a game, such as one side's turn to attack.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Phase {
    /// What the game calls it.
    pub name: Name,
    /// When it began.
    pub since: Time,
    /// When it will end at the latest, if that is known.
    pub ends: Option<Time>,
}

impl Phase {
    /// A phase as the scoreboard shows it.
    pub fn new(name: Name, since: Time, ends: Option<Time>) -> Self {
        Self { name, since, ends }
    }
}
