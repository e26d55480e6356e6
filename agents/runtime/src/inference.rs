//! The seam through which an agent turns percepts into claims about what has happened.

use greenroom_world::{Percept, Stage};

use crate::messages::Claim;
use crate::thoughts::Notion;

/// Works out what has happened by comparing percepts with memory.
pub trait Inference {
    /// Takes in one tick's percept, which has no body while the observer is dead, and adds any claims.
    fn observe(&mut self, percept: &Percept, stage: &Stage, claims: &mut Vec<Claim>);

    /// The observer was killed, and forgets what it had seen.
    fn forget(&mut self);

    /// Whether it would claim nothing if the last percept stayed as it is, however long for.
    ///
    /// If so, its observer may sleep until the percept changes, and leave out the ticks in between. A living observer
    /// first shows it the unchanged percept once more, with the time of the last tick before the change.
    fn is_idle(&self) -> bool {
        false
    }

    /// What it remembers, for the viewer.
    fn beliefs(&self, _stage: &Stage) -> Vec<Notion> {
        Vec::new()
    }
}

/// Several inferences, each for its own kinds of event.
impl Inference for Vec<Box<dyn Inference>> {
    fn observe(&mut self, percept: &Percept, stage: &Stage, claims: &mut Vec<Claim>) {
        for inference in self {
            inference.observe(percept, stage, claims);
        }
    }

    fn forget(&mut self) {
        for inference in self {
            inference.forget();
        }
    }

    fn is_idle(&self) -> bool {
        self.iter().all(|inference| inference.is_idle())
    }

    fn beliefs(&self, stage: &Stage) -> Vec<Notion> {
        self.iter().flat_map(|inference| inference.beliefs(stage)).collect()
    }
}
