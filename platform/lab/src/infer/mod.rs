//! Estimating a player's weights from its behaviour, by simulation-based inference.
//!
//! A player's choices depend on beliefs that no observer has, so there is no likelihood to write down. Instead
//! [`summarise`] reduces each player's rows to summary statistics, and the [`Model`], a small neural network,
//! maps those to weights. `platform/benches/weights.py` fits the network on simulated matches of participants
//! with known weights, and `docs/models.md` describes the method for users.

mod clones;
mod model;
mod novelty;
mod players;
mod sample;
mod summary;

pub use clones::clone_society;
pub use model::{Estimate, Model, Player};
pub use players::summarise;
pub use summary::Summary;
