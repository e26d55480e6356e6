//! Games: rules that run, and a [`Rulebook`] that roles read so that they need know no game.

mod ctf;
mod field;
mod rulebook;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;

pub use ctf::{Ctf, CtfConfig};
pub use field::Field;
pub use rulebook::{EventKind, Fixture, Goal, Objective, RequestSpec, Rulebook, Verb};

/// A game that a society can name in `world.game`.
pub trait Game: Rules + Sized {
    /// The keys of `[world.rules]`. Its doc comment describes the game in `greenroom list games`.
    type Config: DeserializeOwned + JsonSchema + Default + Send + Sync + 'static;

    /// The game as data.
    fn rulebook(config: &Self::Config) -> Rulebook;

    /// The rules at the start of a run.
    fn new(config: &Self::Config) -> Self;
}

/// The part of a game that runs.
pub trait Rules: 'static {
    /// Runs once a tick, after bodies have shot and moved.
    fn tick(&mut self, field: &mut Field);
}
