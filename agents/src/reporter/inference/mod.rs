//! The built-in [`Inference`]s, which turn percepts into claims. This is the only code in the crate that knows a game.

mod bomb;
mod ctf;
mod deaths;
mod domination;
mod plain;
#[cfg(test)]
mod tests;
mod tracks;

pub use bomb::BombInference;
pub use ctf::CtfInference;
pub use deaths::DeathInference;
pub use domination::DominationInference;
pub use plain::Plain;

pub use crate::runtime::Inference;
