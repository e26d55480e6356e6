//! The role `process`: an agent whose thinking is done by another program, in any language.
//!
//! `link` exchanges a line of JSON with the program in each step, `answer` parses what comes back, and `child`
//! starts and ends the program. `docs/processes.md` describes the lines.

mod answer;
mod child;
mod link;
mod modules;

pub use answer::interpret;
pub use child::end_all_processes;
pub use link::Process;
pub use modules::{LoadedModule, ask_for_modules, take_modules};
