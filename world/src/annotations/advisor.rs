//! The trait for whatever answers a game-playing annotation.

use crate::advice::Counsel;
use crate::percept::Percept;
use crate::stage::Stage;

/// Works out a game-playing annotation. It is told only what the asker senses, so it can give no secret away.
pub trait Advisor: 'static {
    /// The asker is alive, and its body has the skill to advise at. `luck` is drawn from 0 to 1 for each question.
    /// An error ends the run.
    fn advise(&mut self, percept: &Percept, stage: &Stage, luck: f64) -> Result<Counsel, String>;
}
