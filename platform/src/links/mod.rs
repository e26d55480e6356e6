//! The far ends of remote agents.

mod child;
pub(crate) mod gamebots;
mod process;

use greenroom_agents::runtime::{Offer, Setup};

pub(crate) use child::end_all_processes;
pub(crate) use process::Process;
#[cfg(any(test, fuzzing))]
pub(crate) use process::interpret;

/// Whether a script or a process has a body where its group does not say: not if it stands in for a
/// built-in role that has none.
pub(crate) fn has_body_by_default(setup: &Setup) -> bool {
    ![Offer::EDITOR, Offer::MEDIATOR, Offer::PRESENTER].iter().any(|offer| setup.group_offers.contains(offer))
}
