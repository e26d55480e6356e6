//! The built-in roles, and the messages that they exchange.
//!
//! Each is a [`runtime::Role`], as a user's role is: plain synchronous code that the runtime wraps in an actix
//! actor. This crate knows nothing of files, sockets or the command line.

mod availability;
pub mod character;
pub mod dispatcher;
pub mod editor;
pub mod language_model;
pub mod mediator;
pub mod messages;
pub mod outsider;
pub mod participant;
mod parts;
pub mod person;
pub mod presenter;
pub mod provider;
pub mod reporter;
pub mod requester;
mod requests;
mod subjects;
mod terrain;
pub mod testkit;
pub mod weights;

pub use greenroom_runtime as runtime;
pub use greenroom_runtime::{Command, Membership, Navigator, Puppet, Teammate};
pub use parts::base_parts;
