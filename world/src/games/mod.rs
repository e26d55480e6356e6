//! Games: rules that run, and a [`Rulebook`] that roles read so that they need know no game.

mod adventure;
mod bomb;
mod classes;
mod ctf;
mod deathmatch;
mod domination;
mod free;
mod incidents;

pub use adventure::{Adventure, Lock, Place, Rule, Thing};
pub use bomb::{Attackers, Bomb, BombConfig};
pub use classes::{Classes, ClassesConfig};
pub use ctf::{Ctf, CtfConfig};
pub use deathmatch::{Deathmatch, DeathmatchConfig};
pub use domination::{Domination, DominationConfig};
pub use free::{Free, FreeConfig};
pub use incidents::{Incidents, IncidentsConfig};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

pub use crate::field::{Credentials, Field, Rules};
use crate::problem::Problem;
pub use crate::rulebook::{
    Carry, Class, Crew, EventKind, Fixture, Goal, HotSpots, Incident, IncidentKind, Judge, Lifetime,
    Objective, RequestSpec, Rulebook, Spread, Verb, fill_slots,
};
use crate::side::Side;

/// A game that a society can name in `world.game`.
pub trait Game: Rules + Sized {
    /// The keys of `[world.rules]`. Its doc comment describes the game in `greenroom list games`.
    type Config: DeserializeOwned + JsonSchema + Default + Send + Sync + 'static;

    /// Refuses keys that make no sense.
    fn check(_config: &Self::Config) -> Result<(), Problem> {
        Ok(())
    }

    /// The game as data.
    fn rulebook(config: &Self::Config) -> Rulebook;

    /// The game as data, for the sides that a society names in `world.sides`. By default it is the usual rulebook,
    /// and a society that names other sides than that one's is refused.
    fn rulebook_for(config: &Self::Config, _sides: &[Side]) -> Rulebook {
        Self::rulebook(config)
    }

    /// The rules at the start of a run.
    fn new(config: &Self::Config) -> Self;
}

/// An addition to any game, which a society turns on with a `[world.mutators.NAME]` table.
pub trait Mutator: Rules + Sized {
    /// The keys of that table. Its doc comment describes the mutator in `greenroom list mutators`.
    type Config: DeserializeOwned + JsonSchema + Send + Sync + 'static;

    /// Refuses keys that make no sense.
    fn check(_config: &Self::Config) -> Result<(), Problem> {
        Ok(())
    }

    /// Adds verbs, objects, kinds of event, team roles or requests to the game.
    fn amend(config: &Self::Config, rulebook: &mut Rulebook);

    /// The mutator's rules at the start of a run. They run after the game's in each tick.
    fn new(config: &Self::Config) -> Self;
}
