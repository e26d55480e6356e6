//! What really happened.

use glam::Vec3;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::name::{AgentId, Name};
use crate::time::Time;

/// Something that happened in the world. Observers see events; agents must work them out.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Event {
    /// When it happened.
    pub time: Time,
    /// What happened.
    pub kind: Name,
    /// What it happened to.
    pub subject: Name,
    /// Who did it, if anybody.
    pub player: Option<AgentId>,
    /// Everybody who did it, where there were several. `player` is the first of them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub players: Vec<AgentId>,
    /// Where it happened.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub place: Option<Vec3>,
    /// Whether it is a key event that can be reported for as long as the state that it leaves lasts.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub lasts: bool,
    /// Whatever else the game has to say.
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub data: Value,
}

impl Event {
    /// A body died, in any game. The subject is the victim, and the player its killer.
    pub const KILL: Name = Name::fixed("kill");

    /// An event with no place or data.
    pub fn new(time: Time, kind: Name, subject: Name, player: Option<AgentId>) -> Self {
        Self {
            time,
            kind,
            subject,
            player,
            players: Vec::new(),
            place: None,
            lasts: false,
            data: Value::Null,
        }
    }

    /// Says who did it together.
    pub fn set_players(&mut self, players: Vec<AgentId>) {
        self.player = players.first().copied();
        self.players = if players.len() > 1 { players } else { Vec::new() };
    }

    /// Everybody who did it, whether that is several, one or none.
    pub fn doers(&self) -> &[AgentId] {
        if self.players.is_empty() { self.player.as_slice() } else { &self.players }
    }
}
