//! The shared world: spaces, maps, bodies and games, and the actor that holds them.
//!
//! This crate knows nothing of roles. It takes each body's [`Action`], resolves them together, and
//! publishes a [`Scene`] from which each body's [`Percept`] is derived.

mod action;
mod actor;
pub mod annotations;
pub mod bodies;
mod chat;
mod event;
pub mod games;
pub mod maps;
mod name;
mod neighbours;
mod object;
mod percept;
mod problem;
mod rng;
mod scene;
mod side;
pub mod spaces;
mod stage;
#[cfg(test)]
mod testing;
mod time;
mod world;

pub use action::{Action, Deed};
pub use actor::{Advance, WorldActor};
pub use chat::{Channel, Remark, Utterance};
pub use event::Event;
pub use name::{AgentId, Name};
pub use object::{Object, ObjectState};
pub use percept::{HeldWeapon, OwnBody, Percept, SeenObject, Sighting, Sound, Warning};
pub use problem::{Location, Problem};
pub use rng::Rng;
pub use scene::{Phase, Scene};
pub use side::{Leader, Scores, Side};
pub use stage::Stage;
pub use time::{Span, Time};
pub use world::{Outcome, World};
