//! The messages that built-in roles exchange. A plug-in may send and take any of them.

mod news;
mod orders;
mod teams;

pub use news::{Basis, Bulletin, Claim, Report, Standing, Story};
pub use orders::{Assign, Assignment, Callout, Spawned, Status, Trace, Whereabouts};
pub use teams::{
    Accept, Advertise, Answer, Dismiss, Invitation, Invite, Member, Muster, Recruit, Sorry, TeamLog,
    TeamOutcome, Tell, Terms,
};

/// Gives each type its [`Message::KIND`](crate::runtime::Message::KIND).
macro_rules! kinds {
    ($($message:ty => $kind:literal),+ $(,)?) => {
        $(impl $crate::runtime::Message for $message {
            const KIND: &'static str = $kind;
        })+
    };
}
use kinds;
