//! The built-in [`Inference`]s, which turn percepts into claims. This is the only code in the crate that knows a game.

mod bomb;
mod ctf;
mod deaths;
mod domination;
mod incidents;
mod plain;
#[cfg(test)]
mod tests;
mod tracks;

pub use bomb::BombInference;
pub use ctf::CtfInference;
pub use deaths::DeathInference;
pub use domination::DominationInference;
pub use incidents::IncidentInference;
pub(super) use incidents::outbreak_claim;
pub use plain::Plain;

pub use crate::runtime::Inference;
