//! The role `process`: an agent whose thinking is done by another program, in any language.

mod child;
mod link;
mod modules;

pub use child::end_all_processes;
pub use link::{Process, interpret};
pub use modules::{LoadedModule, ask_for_modules, take_modules};
