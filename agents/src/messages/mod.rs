//! The messages that built-in roles exchange. A plug-in may send and take any of them.

mod gesture;
mod news;
mod notes;
mod orders;
mod team_log;
mod teams;
mod terms;

pub use gesture::Gesture;
pub use news::{Basis, Bulletin, Claim, Report, Story, StoryStatus};
pub use notes::{Brief, Notes, Spell};
pub use orders::{Assign, Assignment, Callout, Directions, Spawned, Status, Trace, Whereabouts};
pub use team_log::{Answer, Invitation, Learned, TeamLog};
pub use teams::{
    Accept, Advertise, Ask, Deliver, Dismiss, Invite, Muster, Recommend, Recruit, Shortlist, Sorry, Tell,
    Verdict,
};
pub use terms::{Member, TeamOutcome, Terms};

pub use crate::participant::Task;

// Only an agent that offers `truth` gets these, from the runtime.
kinds!(greenroom_world::Event => "event");

/// Gives each type its [`Message::KIND`](crate::runtime::Message::KIND).
macro_rules! kinds {
    ($($message:ty => $kind:literal),+ $(,)?) => {
        $(impl $crate::runtime::Message for $message {
            const KIND: &'static str = $kind;
        })+
    };
}
use kinds;
