//! The actor runtime, the messages, and the built-in roles.
//!
//! This crate knows nothing of files, sockets or the command line. A [`runtime::Role`] is plain synchronous code,
//! and the runtime wraps each one in an actix actor.

mod command;
pub mod editor;
pub mod mediator;
mod membership;
pub mod messages;
mod navigator;
pub mod participant;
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

pub(crate) fn knob(name: &'static str, default: f32) -> f32 {
    static ALL: std::sync::LazyLock<Vec<(String, f32)>> = std::sync::LazyLock::new(|| std::env::vars().filter_map(|(k, v)| Some((k.strip_prefix("K_")?.to_owned(), v.parse().ok()?))).collect());
    ALL.iter().find(|(k, _)| k == name).map_or(default, |(_, v)| *v)
}
