//! Experiments on top of runs: studies, tournaments, markets, inference, comparison, weighing, the learning environment, and
//! adventures at a prompt.
//!
//! This crate parses no arguments and prints no result. The command line does both.

pub mod compare;
pub mod environment;
pub mod infer;
pub mod market;
pub mod play;
pub mod study;
pub mod tables;
pub mod tournament;
pub mod weigh;
