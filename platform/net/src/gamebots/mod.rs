//! The Gamebots server, through which outside programs play or watch over TCP. It speaks the UT99 dialect of
//! Adobbati et al., "Gamebots: A 3D Virtual World Test-Bed for Multi-Agent Research". `docs/gamebots.md` describes
//! the protocol as it is served.
//!
//! There are two threads. On the network thread, `ports` accepts sockets and runs a `session` for each, which
//! parses lines into a `command`. On the run's thread, `host` admits each client between ticks as an agent with
//! the role `bot`. A session and its bot share a `connection`, which is a pair of bounded queues.
//!
//! In each tick a bot updates its `view` from its percept, writes `async_messages` and a `batch`, answers `queries`,
//! and lets its `controller` turn the client's commands into an action.

mod async_messages;
mod batch;
mod bot;
mod classes;
mod command;
mod connection;
mod controller;
mod host;
mod ids;
mod ports;
mod queries;
mod session;
mod teams;
mod view;
mod viewers;
mod wire;
mod wire_log;

pub use host::{BotOptions, Host, MAX_BOTS, bot_role};
pub use ports::Listeners;

/// Whether a client's line is a command. This is public for the fuzzer.
pub fn is_command(line: &str) -> bool {
    command::parse(line).is_some()
}
