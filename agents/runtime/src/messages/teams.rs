//! The protocol by which a mediator forms and runs a team. Its messages are modelled on the performatives of KQML.
//!
//! 1. Providers [`Advertise`](super::Advertise) their roles, and keep the mediator told of their [`Situation`](super::Situation).
//! 2. A requester sends [`Recruit`], and may later [`Cancel`] it.
//! 3. The mediator sends each chosen provider an [`Invite`], which is answered with [`Accept`] or [`Sorry`].
//! 4. [`Muster`] announces the team.
//! 5. Members [`Tell`] the mediator what they see of the outcome.
//! 6. [`Dismiss`] ends the team.

use glam::Vec3;
use greenroom_world::{Name, Time};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Claim, TeamOutcome, Terms};

super::kinds!(
    resent:
    Recruit => "recruit",
    Cancel => "cancel-recruit",
    Invite => "invite",
    Accept => "accept",
    Sorry => "sorry",
    Muster => "muster",
    Tell => "tell",
    Dismiss => "dismiss",
);

/// To a mediator: form a team from my side for one of the society's requests.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Recruit {
    /// The request's name.
    pub request: Name,
    /// What the team is about. What happens to it settles the outcome.
    #[serde(default)]
    pub subject: Option<Name>,
    /// Where the team is wanted.
    #[serde(default)]
    #[schemars(with = "Option<[f32; 3]>")]
    pub place: Option<Vec3>,
    /// When the work must be done, in place of the request's `deadline`. With it, I wait for providers to be free.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<f64>")]
    pub deadline: Option<Time>,
    /// What success is worth, in place of the request's `value`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<f64>,
    /// A team's index, from 0, in the last `Shortlist` that I got for this request. Without it the mediator chooses.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub choice: Option<usize>,
    /// The values of the request's inputs, by concept, for members who are asked to deliver.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub given: Map<String, Value>,
    /// Whether I have sent this before, and had no answer. A mediator that has had it ignores it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_repeat: bool,
}

impl Recruit {
    /// A request with no subject or place.
    pub fn new(request: Name) -> Self {
        Self {
            request,
            subject: None,
            place: None,
            deadline: None,
            value: None,
            choice: None,
            given: Map::new(),
            is_repeat: false,
        }
    }

    /// The same request, about a subject and at a place.
    pub fn about(self, subject: Option<Name>, place: Option<Vec3>) -> Self {
        Self { subject, place, ..self }
    }
}

/// To a mediator: I no longer want the team that I asked for, whether it has formed or not.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Cancel {
    /// The request's name.
    pub request: Name,
    /// Its subject.
    #[serde(default)]
    pub subject: Option<Name>,
}

impl Cancel {
    /// An end to my requests of this name and subject.
    pub fn new(request: Name, subject: Option<Name>) -> Self {
        Self { request, subject }
    }
}

/// From a mediator: will you play this role, or at a roll call, do you still? Answer [`Accept`] or [`Sorry`].
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Invite {
    /// The mediator's number for the team.
    pub team: u64,
    /// The request's name.
    pub request: Name,
    /// The role to play.
    pub role: Name,
    /// What the team is about.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subject: Option<Name>,
    /// Where the team is wanted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub place: Option<Vec3>,
    /// When the work must be done.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deadline: Option<Time>,
}

impl Invite {
    /// An invitation to this role.
    pub fn new(team: u64, request: Name, role: Name) -> Self {
        Self { team, request, role, subject: None, place: None, deadline: None }
    }
}

/// To a mediator: I will.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Accept {
    /// The team of the invitation.
    pub team: u64,
    /// When I expect to be at its place. If I say, I may be replaced for not turning up.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub arrives: Option<Time>,
}

impl Accept {
    /// A yes to this team.
    pub fn new(team: u64) -> Self {
        Self { team, arrives: None }
    }

    /// The same, with my time of arrival.
    pub fn arriving(self, arrives: Option<Time>) -> Self {
        Self { arrives, ..self }
    }
}

/// To a mediator: I will not, or as a member, I cannot go on. From a mediator: no team could be formed for your
/// request, or it did not deliver.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Sorry {
    /// The team in question.
    pub team: u64,
}

impl Sorry {
    /// A no to this team.
    pub fn new(team: u64) -> Self {
        Self { team }
    }
}

/// From a mediator to the members and the requester: the team has formed, has gathered, or has a new member.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Muster {
    /// The mediator's number for the team.
    pub team: u64,
    /// What was asked for.
    pub recruit: Recruit,
    /// Who does what, until when.
    pub terms: Terms,
}

impl Muster {
    /// The team as it now stands.
    pub fn new(team: u64, recruit: Recruit, terms: Terms) -> Self {
        Self { team, recruit, terms }
    }
}

/// From a member to its mediator: this bears on how our team has done.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Tell {
    /// The team.
    pub team: u64,
    /// What the member believes happened.
    pub claim: Claim,
}

impl Tell {
    /// What bears on this team.
    pub fn new(team: u64, claim: Claim) -> Self {
        Self { team, claim }
    }
}

/// From a mediator: the team is over, never came together, or goes on without you.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Dismiss {
    /// The team.
    pub team: u64,
    /// How the mediator believes it went.
    pub outcome: TeamOutcome,
}

impl Dismiss {
    /// An end with this outcome.
    pub fn new(team: u64, outcome: TeamOutcome) -> Self {
        Self { team, outcome }
    }
}
