//! Runs roles as actors, one tick at a time, with the same result on any number of threads.

mod agent;
mod clock;
mod context;
mod directory;
mod guard;
mod parts;
mod post;
mod role;
mod setting;
mod setup;

pub use agent::Blueprint;
pub use clock::{Clock, Incident, Tick, WorldFailed};
pub use context::Context;
pub(crate) use context::{Outbox, Wake};
pub use directory::{Directory, Offer, Profile};
pub use parts::{Catalogue, Maker, Parts};
pub use post::{Envelope, Message};
pub use role::{On, Role, Routes};
pub use setting::Setting;
pub use setup::{Document, Loader, Prepared, Setup};
