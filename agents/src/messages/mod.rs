//! The messages that built-in roles exchange. A plug-in may send and take any of them.

mod bulletin;
mod gesture;
mod incidents;
mod notes;
mod orders;
mod services;
mod task;
mod team_log;
mod tips;

pub use bulletin::Bulletin;
pub use gesture::Gesture;
pub use greenroom_runtime::messages::{
    Accept, Advertise, Basis, Cancel, Claim, Dismiss, Invite, Member, Muster, Occurrence, ProviderRating,
    Recruit, Report, Situation, Sorry, Spawned, Story, StoryStatus, SubjectSighting, TeamOutcome, Tell,
    Terms,
};
pub use incidents::{Intent, Pledge, SetOut, SourceTrust, Sweep};
pub use notes::{Brief, Notes, Spell};
pub use orders::{Assign, Assignment, Callout, Directions, Status, Trace, Whereabouts};
pub use services::{Ask, Deliver, Recommend, Shortlist, Verdict};
pub use task::Task;
pub use team_log::{Answer, Invitation, Learned, Reason, TeamLog};
pub use tips::{Tip, Watched};

use crate::runtime::kinds;
