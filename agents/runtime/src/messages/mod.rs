//! The messages that the runtime sends itself, and those that a [`Context`](crate::Context) or a
//! [`Membership`](crate::Membership) sends for a role.

mod news;
mod situation;
mod teams;
mod terms;

use greenroom_ontology::Advert;
use greenroom_world::{Event, Name};
pub use news::{Basis, Claim, Report, Story, StoryStatus};
use serde::{Deserialize, Serialize};
pub use situation::{Situation, SubjectSighting};
pub use teams::{Accept, Cancel, Dismiss, Invite, Muster, Recruit, Sorry, Tell};
pub use terms::{Member, Occurrence, TeamOutcome, Terms};

// Only an agent that offers `truth` is sent events, by the runtime.
kinds!(Event => "event", Spawned => "spawned");
kinds!(resent: Advertise => "advertise");

/// From a newcomer to the agent that [spawned](crate::Context::spawn_agent) it. The runtime sends it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Spawned {
    /// The newcomer's group.
    pub group: Name,
}

/// To a mediator: these are all the roles that I offer now, which may be none. The runtime sends it for each agent
/// as it joins, and repeats the latest to a mediator that may have missed it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Advertise {
    /// Roles of the ontology.
    pub roles: Vec<Name>,
    /// What I say of myself.
    #[serde(default)]
    pub advert: Advert,
}

impl Advertise {
    /// An offer of these roles, with nothing said besides.
    pub fn new(roles: Vec<Name>) -> Self {
        Self { roles, advert: Advert::default() }
    }

    /// The same offer, with what I say of myself.
    pub fn saying(self, advert: Advert) -> Self {
        Self { advert, ..self }
    }
}

/// Gives each type its [`Message::KIND`](crate::Message::KIND). After `resent:`, the types are also
/// [sent again if they are lost](crate::Message::IS_RESENT).
#[doc(hidden)]
#[macro_export]
macro_rules! kinds {
    (resent: $($message:ty => $kind:literal),+ $(,)?) => {
        $(impl $crate::Message for $message {
            const KIND: &'static str = $kind;
            const IS_RESENT: bool = true;
        })+
    };
    ($($message:ty => $kind:literal),+ $(,)?) => {
        $(impl $crate::Message for $message {
            const KIND: &'static str = $kind;
        })+
    };
}
use kinds;
