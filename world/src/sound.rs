//! Sounds, which bodies and games make and which are heard through walls.

use glam::Vec3;
use serde::Serialize;

use crate::name::{AgentId, Name};

/// A noise.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Sound {
    /// What it sounded like.
    pub kind: Name,
    /// Where it came from.
    pub position: Vec3,
    /// The body that made the sound, which does not hear it.
    #[serde(skip)]
    pub(crate) maker: Option<AgentId>,
}

impl Sound {
    /// A weapon was fired.
    pub const SHOT: Name = Name::fixed("shot");
    /// A projectile burst.
    pub const BLAST: Name = Name::fixed("blast");
    /// A player who is not an ally is running. It is faint.
    pub const STEP: Name = Name::fixed("step");
    /// Somebody jumped. It is faint.
    pub const JUMP: Name = Name::fixed("jump");
    /// An item was taken. It is faint.
    pub const PICK_UP: Name = Name::fixed("pick-up");

    /// A sound from `position`.
    pub fn new(kind: Name, position: Vec3) -> Self {
        Self { kind, position, maker: None }
    }

    pub(crate) fn by(maker: AgentId, kind: Name, position: Vec3) -> Self {
        Self { kind, position, maker: Some(maker) }
    }
}
