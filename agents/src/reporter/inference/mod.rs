//! From percepts to claims: the only code in this crate that knows a game.

mod bomb;
mod ctf;
mod deaths;
mod domination;
mod plain;
#[cfg(test)]
mod tests;
mod tracks;

use greenroom_world::{Percept, Stage};

pub use bomb::BombInference;
pub use ctf::CtfInference;
pub use deaths::DeathInference;
pub use domination::DominationInference;
pub use plain::Plain;

use crate::messages::Claim;
use crate::runtime::Notion;

/// Works out what has happened by comparing percepts with memory.
pub trait Inference {
    /// Takes in one tick's percept, which has no body while the observer is dead, and adds any claims.
    fn observe(&mut self, percept: &Percept, stage: &Stage, claims: &mut Vec<Claim>);

    /// The observer was killed, and forgets what it had seen.
    fn forget(&mut self);

    /// What it remembers, for the viewer.
    fn beliefs(&self, _stage: &Stage) -> Vec<Notion> {
        Vec::new()
    }
}

/// Several inferences, each for its own kinds of event.
impl Inference for Vec<Box<dyn Inference>> {
    fn observe(&mut self, percept: &Percept, stage: &Stage, claims: &mut Vec<Claim>) {
        self.iter_mut().for_each(|inference| inference.observe(percept, stage, claims));
    }

    fn forget(&mut self) {
        self.iter_mut().for_each(|inference| inference.forget());
    }

    fn beliefs(&self, stage: &Stage) -> Vec<Notion> {
        self.iter().flat_map(|inference| inference.beliefs(stage)).collect()
    }
}
