//! Programs in any language: the role `process`, whose thinking one does, and a mediator's scorer.
//!
//! `link` asks a role's program in each step, and `scorer` asks for each request. Both go through `exchange`, which
//! passes lines of JSON to the program that `child` starts and ends. `docs/processes.md` describes a role's lines.

mod answer;
mod child;
mod exchange;
mod link;
mod modules;
mod scorer;

pub use answer::interpret;
pub use child::end_all_processes;
pub use link::Process;
pub use modules::{LoadedModule, ask_for_modules, take_modules};
pub use scorer::ProcessScorers;
