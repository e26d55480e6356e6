//! The far ends of remote agents.

mod child;
pub(crate) mod gamebots;
mod modules;
mod process;

use std::path::PathBuf;

use greenroom_agents::runtime::{Offer, Setup};

pub(crate) use child::end_all_processes;
pub(crate) use modules::{LoadedModule, ask_for_modules, take_modules};
pub(crate) use process::Process;
#[cfg(any(test, fuzzing))]
pub(crate) use process::interpret;

/// A command that a role starts, as its society gives it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct RoleCommand {
    /// Where it starts.
    pub(crate) folder: PathBuf,
    pub(crate) words: Vec<String>,
    /// The texts among the role's keys, any of which may name a file.
    pub(crate) texts: Vec<String>,
}

/// Whether a script or a process has a body where its group does not say: not if it stands in for a
/// built-in role that has none.
pub(crate) fn has_body_by_default(setup: &Setup) -> bool {
    ![Offer::EDITOR, Offer::MEDIATOR, Offer::PRESENTER].iter().any(|offer| setup.group_offers.contains(offer))
}
