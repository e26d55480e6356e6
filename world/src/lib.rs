//! The shared world: spaces, maps, bodies and games, and the actor that holds them.
//!
//! This crate knows nothing of roles. It takes each body's [`Action`], resolves them together, and
//! publishes a [`Scene`] from which each body's [`Percept`] is derived.
//!
//! # Layers
//!
//! A module imports only modules that come before it in this list, and names them by their own paths.
//!
//! 1. Values: `name`, `time`, `problem`, `rng`, `side`, `event`, `object`, `chat`, `action`, `sound`, `phase`
//!    and `extent`; and `guard`, which catches panics.
//! 2. [`bodies`]: bodies, weapons, pick-ups and physics, as plain data.
//! 3. Geometry: `mark`, `neighbours`, [`maps`] and [`spaces`].
//! 4. What is fixed for a run: `rulebook`, and `sites` and `stage`, which lay a rulebook out in a space.
//! 5. The state at one tick: `advice` (the data of annotations), `percept` and `scene`.
//! 6. `senses`, which derive a percept from a scene, and `field`, through which rules change the scene.
//! 7. What acts on the field: `mechanics` (motion, shooting and pick-ups), [`annotations`] and [`games`].
//! 8. `world`, which runs one tick, and `actor`, which wraps it for actix.
//!
//! For other crates, [`spaces`], [`annotations`] and [`games`] also re-export the lower types that go with them.

mod action;
mod actor;
mod advice;
pub mod annotations;
pub mod bodies;
mod chat;
mod event;
mod extent;
mod field;
pub mod games;
mod guard;
pub mod maps;
mod mark;
mod mechanics;
mod name;
mod neighbours;
mod object;
mod percept;
mod phase;
mod problem;
mod rng;
mod rulebook;
mod scene;
mod scores;
mod senses;
mod side;
mod sites;
mod sound;
pub mod spaces;
mod spawning;
mod stage;
#[cfg(test)]
mod testing;
mod time;
mod world;

pub use action::{Action, Deed};
pub use actor::{Advance, WorldActor};
pub use bodies::Warning;
pub use chat::{Channel, Remark, Utterance};
pub use event::Event;
#[doc(hidden)]
pub use guard::guarded;
pub use name::{AgentId, Name};
pub use object::{Object, ObjectState};
pub use percept::{HeldWeapon, OwnBody, Percept, SeenObject, Sighting, WithData};
pub use phase::Phase;
pub use problem::{Location, Problem};
pub use rng::Rng;
pub use scene::Scene;
pub use scores::{Leader, Scores};
pub use senses::Senses;
pub use side::Side;
pub use sites::{Site, Sites, central_address};
pub use sound::Sound;
pub use stage::Stage;
pub use time::{Span, Time};
pub use world::{Outcome, World};
