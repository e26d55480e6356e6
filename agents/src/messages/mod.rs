//! The messages that built-in roles exchange. A plug-in may send and take any of them.

mod bulletin;
mod gesture;
mod notes;
mod orders;
mod services;
mod task;
mod team_log;

pub use bulletin::Bulletin;
pub use gesture::Gesture;
pub use greenroom_runtime::messages::{
    Accept, Advertise, Basis, Claim, Dismiss, Invite, Member, Muster, Recruit, Report, Sorry, Spawned, Story,
    StoryStatus, TeamOutcome, Tell, Terms,
};
pub use notes::{Brief, Notes, Spell};
pub use orders::{Assign, Assignment, Callout, Directions, Status, Trace, Whereabouts};
pub use services::{Ask, Deliver, Recommend, Shortlist, Verdict};
pub use task::Task;
pub use team_log::{Answer, Invitation, Learned, TeamLog};

use crate::runtime::kinds;
