//! The Gamebots ports, over real sockets. Most tests play in lock-step, so that they count ticks and not seconds.

mod abuse;
mod client;
mod commands;
mod handshake;
mod lock_step;
mod messages;
mod newsroom;
mod teams;
