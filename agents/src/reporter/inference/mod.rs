//! From percepts to claims: the only code in this crate that knows a game.

mod ctf;
mod plain;

use greenroom_world::{Percept, Stage};

pub use ctf::CtfInference;
pub use plain::Plain;

use crate::messages::Claim;

/// Works out what has happened by comparing percepts with memory.
pub trait Inference {
    /// Takes in one tick's percept, which has no body while the observer is dead, and adds any claims.
    fn observe(&mut self, percept: &Percept, stage: &Stage, claims: &mut Vec<Claim>);

    /// The observer was killed, and forgets what it had seen.
    fn forget(&mut self);
}

/// A game's own inference, and a plain one for what mutators added.
impl Inference for (Box<dyn Inference>, Plain) {
    fn observe(&mut self, percept: &Percept, stage: &Stage, claims: &mut Vec<Claim>) {
        self.0.observe(percept, stage, claims);
        self.1.observe(percept, stage, claims);
    }

    fn forget(&mut self) {
        self.0.forget();
        self.1.forget();
    }
}
