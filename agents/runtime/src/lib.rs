//! The actor runtime. It runs roles as actix actors, one tick at a time, with the same result on any number of
//! threads. It contains no role, and knows nothing of files, sockets or the command line.
//!
//! - A [`Role`] is plain synchronous code. It reads what its agent knows from a [`Context`], and answers there.
//! - A [`Blueprint`] is a role with its config and its [`Profile`], ready to start.
//! - The [`Clock`] starts an actor for each blueprint. In each tick it delivers the last tick's messages, steps the
//!   agents, advances the world, and gives observers a [`Tick`].
//! - Agents find one another in the [`Directory`] by what they offer. An [`OfferRule`] says how the runtime treats
//!   the agents that make an offer.
//! - A [`Navigator`] walks a body to a goal, and a [`Membership`] answers the team protocol, for any role.
//! - Every question to a process or a language model goes through an [`Asker`], which records the answer.
//! - Scripts and processes act through [`Command`]s, and a [`Rehearsal`] steps one role in a test.

mod blueprint;
mod clock;
mod command;
mod context;
mod directory;
mod inference;
mod lookout;
mod membership;
mod message;
pub mod messages;
mod navigator;
mod network;
mod offers;
mod outbox;
mod outside;
mod parts;
mod population;
mod post;
mod presence;
mod privacy;
mod rehearsal;
mod remote;
mod role;
mod scheduler;
mod setting;
mod setup;
mod team_roles;
mod thoughts;
mod tick;
mod travel;

pub use blueprint::{Blueprint, Cast, SpawnGroup};
pub use clock::{Clock, WorldFailed};
pub use command::{Command, Puppet};
pub use context::Context;
pub use directory::{Directory, Profile};
pub use inference::Inference;
pub use membership::{Membership, Teammate};
pub use message::{AnyMessage, Message};
pub use navigator::Navigator;
pub use network::{Links, Network, Outage};
pub use offers::{FinishOrder, Offer, OfferRule, OfferRules};
pub use outbox::{MAX_CLAIMS_PER_TICK, MAX_MESSAGES_PER_TICK};
pub use outside::{
    Asked, Asker, Exchange, Fault, Keeping, ModelAllowance, ModelLimits, Outside, RecordedAnswer, Usage,
};
pub use parts::{Catalogue, Maker, Part, Parts};
pub use post::{Envelope, Lexicon};
pub use presence::{Churn, Presence};
pub use rehearsal::Rehearsal;
pub use remote::{Cue, Link, Remote, Reply};
pub use role::{On, Role, Routes, Waiting};
pub use setting::Setting;
pub use setup::{Document, Launch, Loader, Prepared, Setup, WithPrepared};
pub use thoughts::{Notion, Thoughts};
pub use tick::{MAX_LISTED_AGENTS, Notice, Refusal, Tick};
#[doc(hidden)]
pub use travel::{route_metres, travel_time};
