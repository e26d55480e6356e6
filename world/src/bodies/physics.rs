//! The `[world.bodies]` table.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Problem, Span};

/// What every body can do.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Physics {
    /// Top speed, in metres a second.
    pub speed: f32,
    /// How far a body sees and shoots, in metres.
    pub sight: f32,
    /// The width of its view, in degrees.
    pub field_of_view: f32,
    /// How near a stranger must be to be recognised, in metres.
    pub recognition: f32,
    /// How far a shot is heard, in metres.
    pub hearing: f32,
    /// Whether bodies collide, and hide one another.
    pub solid: bool,
    /// The share of full health that a hit takes.
    pub damage: f32,
    /// The time between shots.
    pub reload: Span,
    /// The share of full health regained each second, after four seconds unhurt.
    pub recovery: f32,
    /// The time from death to respawn.
    pub respawn: Span,
}

impl Default for Physics {
    fn default() -> Self {
        Self {
            speed: 4.0,
            sight: 20.0,
            field_of_view: 100.0,
            recognition: 12.0,
            hearing: 15.0,
            solid: true,
            damage: 0.35,
            reload: Span::seconds(1),
            recovery: 0.05,
            respawn: Span::seconds(12),
        }
    }
}

impl Physics {
    /// Refuses values that the simulation cannot honour.
    pub fn check(&self) -> Result<(), Problem> {
        // Any faster, and a body could cross a whole cell between two ticks.
        Problem::unless_within("speed", self.speed, 0.5..=10.0)?;
        Problem::unless_within("sight", self.sight, 0.0..=10_000.0)?;
        Problem::unless_within("field_of_view", self.field_of_view, 0.0..=360.0)?;
        Problem::unless_within("recognition", self.recognition, 0.0..=10_000.0)?;
        Problem::unless_within("hearing", self.hearing, 0.0..=10_000.0)?;
        Problem::unless_within("damage", self.damage, 0.0..=1.0)?;
        Problem::unless_within("recovery", self.recovery, 0.0..=1.0)?;
        // Within one tick, nobody would notice a death, not even the victim.
        Problem::unless_within("respawn", self.respawn, Span::TICK..=Span::seconds(30 * 86_400))
    }

    /// The farthest that a body moves in a tick, in metres.
    pub fn stride(&self) -> f32 {
        self.speed * Span::TICK.as_seconds() as f32
    }
}
