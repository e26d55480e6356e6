//! What a body feels in a tick: the hits that it gives and takes, and warnings of collisions and shots.

use glam::Vec3;
use serde::Serialize;

use crate::name::{AgentId, Name};
use crate::side::Side;

/// What a body's shot did to another in the last tick.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Strike {
    /// Who was hit. A shooter is told, at any distance.
    pub id: AgentId,
    /// Its side.
    pub side: Side,
    /// Whether the shooter is credited with killing it.
    pub killed: bool,
    /// The share of full health that it took.
    pub damage: f32,
    /// The weapon's name, or what else did it.
    pub cause: Name,
}

/// The harm that a body came to in the last tick.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Hurt {
    /// The share of full health that it took.
    pub damage: f32,
    /// A weapon's name, or what else did it.
    pub cause: Name,
    /// Who did it. A percept says so only if that one is in sight and recognised.
    pub by: Option<AgentId>,
}

/// Something that calls for a quick answer.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
#[non_exhaustive]
pub enum Warning {
    /// A projectile in sight will pass near enough to hurt.
    Incoming {
        /// The direction that it comes from.
        from: Vec3,
        /// How soon.
        seconds: f32,
    },
    /// The body ran into another, or another into it.
    Bump {
        /// The other's side.
        side: Side,
        /// The direction to it.
        direction: Vec3,
    },
    /// The body ran into a wall, or a rise that is too high.
    Wall {
        /// The direction to it.
        direction: Vec3,
    },
    /// The body came to a drop.
    Ledge {
        /// Whether it went over. A walker does not.
        fell: bool,
    },
}
