//! The protocol by which a mediator forms and runs a team. Its messages are modelled on the performatives of KQML.
//!
//! 1. Providers [`Advertise`](super::Advertise) their roles.
//! 2. A requester sends [`Recruit`].
//! 3. The mediator sends each chosen provider an [`Invite`], which is answered with [`Accept`] or [`Sorry`].
//! 4. [`Muster`] announces the team.
//! 5. Members [`Tell`] the mediator what they see of the outcome.
//! 6. [`Dismiss`] ends the team.

use glam::Vec3;
use greenroom_world::Name;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Claim, TeamOutcome, Terms};

super::kinds!(
    Recruit => "recruit",
    Invite => "invite",
    Accept => "accept",
    Sorry => "sorry",
    Muster => "muster",
    Tell => "tell",
    Dismiss => "dismiss",
);

/// To a mediator: form a team from my side for one of the society's requests.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Recruit {
    /// The request's name.
    pub request: Name,
    /// What the team is about. A `failure` counts only if it happens to this.
    #[serde(default)]
    pub subject: Option<Name>,
    /// Where the team is wanted.
    #[serde(default)]
    pub place: Option<Vec3>,
    /// A team's index, from 0, in the last `Shortlist` that I got for this request. Without it the mediator chooses.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub choice: Option<usize>,
    /// The values of the request's inputs, by concept, for members who are asked to deliver.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub given: Map<String, Value>,
}

impl Recruit {
    /// A request with no subject or place.
    pub fn new(request: Name) -> Self {
        Self { request, subject: None, place: None, choice: None, given: Map::new() }
    }
}

/// From a mediator: will you play this role, or at a roll call, do you still? Answer [`Accept`] or [`Sorry`].
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Invite {
    /// The mediator's number for the team.
    pub team: u64,
    /// The request's name.
    pub request: Name,
    /// The role to play.
    pub role: Name,
}

impl Invite {
    /// An invitation to this role.
    pub fn new(team: u64, request: Name, role: Name) -> Self {
        Self { team, request, role }
    }
}

/// To a mediator: I will.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Accept {
    /// The team of the invitation.
    pub team: u64,
}

impl Accept {
    /// A yes to this team.
    pub fn new(team: u64) -> Self {
        Self { team }
    }
}

/// To a mediator: I will not, or as a member, I cannot go on. From a mediator: no team could be formed for your
/// request, or it did not deliver.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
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

/// From a mediator to the members and the requester: the team has formed, or an alternate has stepped in.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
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
