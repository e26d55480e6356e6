//! The registry and its seams, societies, runs, records, replays and the run's report.
//!
//! This crate knows no scripting language and opens no socket. Each module uses only those before it in this order:
//! [`metrics`], [`outlets`], [`records`], [`summary`], [`society`], [`observers`], [`replay`], [`maps`], [`report`],
//! [`scripting`], [`scenario`], [`registry`], [`loading`], `schema`, [`run`].

pub mod loading;
pub mod maps;
pub mod metrics;
pub mod observers;
pub mod outlets;
pub mod records;
pub mod registry;
pub mod replay;
pub mod report;
pub mod run;
pub mod scenario;
mod schema;
pub mod scripting;
pub mod sides;
pub mod society;
pub mod summary;
