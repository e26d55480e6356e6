//! Knowledge that is kept in the world: Doyle, "Virtual Intelligence from Artificial Reality: Building Stupid Agents
//! in Smart Environments". An author writes an [`Annotation`], and an agent who is there gets a [`Reading`] of it.

mod advisor;
mod annotator;
mod check;
mod coach;
mod knowledge;
#[cfg(test)]
mod tests;
mod visitor;

pub use advisor::Advisor;
pub use annotator::Annotator;
pub use coach::Coach;

pub use crate::advice::{
    Act, Advice, Annotation, Conditions, Counsel, Counsellor, Duty, Emotion, Job, Meaning, Move, Reading,
    Response, Standing, Step,
};
pub use crate::bodies::Insight;
