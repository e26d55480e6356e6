//! Physics: the speeds, ranges and noise that all bodies share, as the `[world.bodies]` table sets them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::problem::Problem;
use crate::time::Span;

/// What every body can do. Rules may change any of it during a run.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Physics {
    /// The speed of a run, in metres a second.
    pub speed: f32,
    /// The speed at which a jump leaves the ground, in metres a second.
    pub jump: f32,
    /// The pull of gravity, in metres a second squared.
    pub gravity: f32,
    /// Whether bodies collide, and hide one another.
    pub solid: bool,
    /// How far a body sees and shoots, in metres.
    pub sight: f32,
    /// The width of its view, in degrees.
    pub field_of_view: f32,
    /// How near a stranger must be to be recognised, in metres.
    pub recognition: f32,
    /// How far a shot is heard, in metres. Steps, jumps and pick-ups carry a third as far.
    pub hearing: f32,
    /// How far chat carries, in metres.
    pub earshot: f32,
    /// What the damage of every weapon is multiplied by.
    pub damage: f32,
    /// Whether shots hurt the shooter's own side.
    pub friendly_fire: bool,
    /// The share of full health regained each second, after four seconds unhurt.
    pub recovery: f32,
    /// The time from death to respawn.
    pub respawn: Span,
    /// The time after which a pick-up comes back.
    pub restock: Span,
    /// What the error of aim is multiplied by.
    pub aim_noise: f32,
    /// The error in where a body or a sound seems to be, in metres for each ten metres away.
    pub position_noise: f32,
    /// The chance of taking a stranger for another of its side, at the limit of recognition.
    pub recognition_noise: f32,
}

impl Default for Physics {
    fn default() -> Self {
        Self {
            speed: 4.0,
            jump: 4.8,
            gravity: 9.8,
            solid: true,
            sight: 20.0,
            field_of_view: 100.0,
            recognition: 12.0,
            hearing: 15.0,
            earshot: 10.0,
            damage: 1.0,
            friendly_fire: true,
            recovery: 0.05,
            respawn: Span::seconds(12),
            restock: Span::seconds(30),
            aim_noise: 1.0,
            position_noise: 0.0,
            recognition_noise: 0.0,
        }
    }
}

impl Physics {
    /// The distance at which the error of a position is `position_noise`.
    const NOISE_AT_METRES: f32 = 10.0;

    /// The standard deviation of the error in where something seems to be, when it is so far away.
    pub fn position_error_at(&self, metres: f32) -> f32 {
        self.position_noise * metres / Self::NOISE_AT_METRES
    }

    /// Any faster, and a body could cross a whole cell between two ticks.
    pub(crate) const MAX_SPEED: f32 = 10.0;

    /// Refuses values that the simulation cannot honour.
    pub fn check(&self) -> Result<(), Problem> {
        let numbers = [
            ("speed", self.speed, 0.5..=Self::MAX_SPEED),
            ("jump", self.jump, 0.0..=20.0),
            ("gravity", self.gravity, 0.5..=100.0),
            ("sight", self.sight, 0.0..=10_000.0),
            ("field_of_view", self.field_of_view, 0.0..=360.0),
            ("recognition", self.recognition, 0.0..=10_000.0),
            ("hearing", self.hearing, 0.0..=10_000.0),
            ("earshot", self.earshot, 0.0..=10_000.0),
            ("damage", self.damage, 0.0..=10_000.0),
            ("recovery", self.recovery, 0.0..=1.0),
            ("aim_noise", self.aim_noise, 0.0..=20.0),
            ("position_noise", self.position_noise, 0.0..=10.0),
            ("recognition_noise", self.recognition_noise, 0.0..=1.0),
        ];
        for (key, value, range) in numbers {
            Problem::check_range(key, value, range)?;
        }
        // Within one tick, nobody would notice a death, not even the victim.
        Problem::check_range("respawn", self.respawn, Span::TICK..=Span::LONGEST_RUN)?;
        Problem::check_range("restock", self.restock, Span::TICK..=Span::LONGEST_RUN)
    }
}
