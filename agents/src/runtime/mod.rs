//! Runs roles as actors, one tick at a time, with the same result on any number of threads.

mod agent;
mod answers;
mod blueprint;
mod clock;
mod company;
mod context;
mod directory;
mod guard;
mod network;
mod outbox;
mod parts;
mod population;
mod post;
mod privacy;
mod remote;
mod role;
mod setting;
mod setup;
mod thoughts;
mod tick;

pub use blueprint::{Blueprint, Cast, Nursery};
pub use clock::{Clock, WorldFailed};
pub use context::Context;
pub use directory::{Directory, Offer, Profile};
#[doc(hidden)]
pub use guard::guarded;
pub use network::Network;
pub use outbox::{MAX_CLAIMS_PER_TICK, MAX_LISTED_AGENTS, MAX_MESSAGES_PER_TICK};
pub(crate) use outbox::{Outbox, Wake};
pub use parts::{Catalogue, Maker, Parts};
pub use population::{Churn, Presence};
pub use post::{AnyMessage, Envelope, Lexicon, Message};
pub use remote::{Cue, Fault, Link, Remote, Reply};
pub use role::{On, Role, Routes, Waiting};
pub use setting::Setting;
pub use setup::{Document, Launch, Loader, Prepared, Setup};
pub use thoughts::{Notion, Thoughts};
pub use tick::{Incident, Refusal, Tick};
