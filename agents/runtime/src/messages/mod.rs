//! The messages that the runtime sends itself, and those that a [`Context`](crate::Context) or a
//! [`Membership`](crate::Membership) sends for a role.

mod news;
mod rating;
mod situation;
mod teams;
mod terms;

use greenroom_ontology::Advert;
use greenroom_world::{Event, Name, Span};
pub use news::{Basis, Claim, Report, Story, StoryStatus};
pub use rating::ProviderRating;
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
    /// How long to wait for my answer to an invitation, if the request's own `answer_within` is shorter.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub answers_within: Option<Span>,
}

impl Advertise {
    /// The most that `answers_within` can ask for. The other members stand by meanwhile, and would soon give up.
    pub const MAX_ANSWER_TIME: Span = Span::seconds(5);

    /// An offer of these roles, with nothing said besides.
    pub fn new(roles: Vec<Name>) -> Self {
        Self { roles, advert: Advert::default(), answers_within: None }
    }

    /// The same offer, with what I say of myself.
    pub fn saying(self, advert: Advert) -> Self {
        Self { advert, ..self }
    }

    /// The same offer, asking for this long to answer each invitation.
    pub fn answering_within(self, time: Span) -> Self {
        Self { answers_within: Some(time), ..self }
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
