//! The data of annotations: what an author writes, and the reading that an agent gets of it.
//!
//! Percepts and scenes hold these types. The `annotations` module, above them, works the readings out.

mod annotation;
mod reading;
mod terms;

pub use annotation::{Annotation, Counsellor, Duty, Job, Response, Step};
pub use reading::{Advice, Counsel, Move, Reading, Standing};
pub use terms::{Act, Conditions, Emotion, Meaning};
