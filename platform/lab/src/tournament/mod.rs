//! Round-robin tournaments: line-ups play one another in parallel, and a chief editor reports the standings and
//! highlights.
//!
//! The chief editor is plain code and not an actor, since it belongs to no one run. Matches are played on threads,
//! since a tournament is too short to need a study's worker processes.

mod file;
mod page;
mod play;
mod results;

pub use file::{Overrides, Tournament};
pub use play::{PlayOptions, play};
pub use results::{Match, Results};
