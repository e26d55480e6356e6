//! The actor runtime, the messages, and the built-in roles.
//!
//! This crate knows nothing of files, sockets or the command line. A [`runtime::Role`] is plain synchronous code,
//! and the runtime wraps each one in an actix actor.

pub mod character;
mod command;
pub mod editor;
pub mod mediator;
mod membership;
pub mod messages;
mod navigator;
pub mod outsider;
pub mod participant;
pub mod person;
pub mod presenter;
pub mod provider;
pub mod reporter;
pub mod requester;
pub mod runtime;
mod subjects;
mod terrain;
pub mod testkit;
pub mod weights;

pub use command::{Command, Puppet};
pub use membership::{Membership, Teammate};
pub use navigator::Navigator;
