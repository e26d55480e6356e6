//! Outside bots, in the UT99 dialect of Adobbati et al., "Gamebots: A 3D Virtual World Test-Bed for Multi-Agent
//! Research". `docs/gamebots.md` describes the protocol as it is served.
//!
//! The [`ports`] run a [`session`] for each socket, on a thread of their own. It shares a [`connection`] with a
//! [`bot`], the role that the [`host`] lets in between ticks.

mod atlas;
mod batch;
mod bot;
mod command;
mod connection;
mod host;
mod notices;
mod outlook;
mod pilot;
mod ports;
mod questions;
mod session;
mod viewers;
mod wire;
mod wire_log;

pub use host::{Host, MAX_BOTS, Terms, bot_role};
pub use ports::Listeners;

/// Whether a client's line is a command. It is public for the fuzzer.
pub fn is_command(line: &str) -> bool {
    command::parse(line).is_some()
}
