//! No game at all.

use schemars::JsonSchema;
use serde::Deserialize;

use super::Game;
use crate::field::{Field, Rules};
use crate::rulebook::Rulebook;
use crate::side::Side;

/// No sides, objects, weapons or score: for societies that only move and talk, or that mutators give rules to.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct FreeConfig {}

/// The `free` game.
#[derive(Debug)]
pub struct Free;

impl Rules for Free {
    fn tick(&mut self, _: &mut Field) {}
}

impl Game for Free {
    type Config = FreeConfig;

    fn rulebook(config: &FreeConfig) -> Rulebook {
        Self::rulebook_for(config, &[])
    }

    fn rulebook_for(_: &FreeConfig, sides: &[Side]) -> Rulebook {
        Rulebook { armed: false, ..Rulebook::new("Free Play", sides) }
    }

    fn new(_: &FreeConfig) -> Self {
        Self
    }
}
