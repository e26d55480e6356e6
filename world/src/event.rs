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
    /// Where it happened.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub place: Option<Vec3>,
    /// Whatever else the game has to say.
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub data: Value,
}

impl Event {
    /// A body died, in any game. The subject is the victim, and the player its killer.
    pub const KILL: Name = Name::fixed("kill");

    /// An event with no place or data.
    pub fn new(time: Time, kind: Name, subject: Name, player: Option<AgentId>) -> Self {
        Self { time, kind, subject, player, place: None, data: Value::Null }
    }
}
