//! The life of a team, in the manner of KQML: advertise, recommend or recruit, invite, accept or sorry, muster,
//! then tell or ask and deliver, and dismiss.

use std::collections::BTreeMap;

use glam::Vec3;
use greenroom_ontology::{Advert, Team};
use greenroom_world::{AgentId, Name};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Claim, TeamOutcome, Terms};

super::kinds!(
    Advertise => "advertise",
    Recruit => "recruit",
    Invite => "invite",
    Accept => "accept",
    Sorry => "sorry",
    Muster => "muster",
    Tell => "tell",
    Dismiss => "dismiss",
    Recommend => "recommend",
    Shortlist => "shortlist",
    Ask => "ask",
    Deliver => "deliver",
    Verdict => "verdict",
);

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
}

/// To a mediator: which teams could you form for this request? It answers with a [`Shortlist`], and books nobody.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Recommend {
    /// The request's name.
    pub request: Name,
}

impl Recommend {
    /// A question about this request.
    pub fn new(request: Name) -> Self {
        Self { request }
    }
}

/// From a mediator: the best few teams. To have one, give its place as the `choice` of a [`Recruit`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Shortlist {
    /// The request's name.
    pub request: Name,
    /// The teams, best first.
    pub teams: Vec<Team>,
    /// The concepts that no free provider can supply.
    #[serde(default)]
    pub missing: Vec<String>,
}

impl Shortlist {
    /// These teams, with nothing missing.
    pub fn new(request: Name, teams: Vec<Team>) -> Self {
        Self { request, teams, missing: Vec::new() }
    }
}

/// To a mediator: form a team from my side for one of the society's requests.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Recruit {
    /// The request's name.
    pub request: Name,
    /// What the team is about. A `failure` counts only if it happens to this.
    #[serde(default)]
    pub subject: Option<Name>,
    /// Where the team is wanted.
    #[serde(default)]
    pub place: Option<Vec3>,
    /// A team's place, from 0, in the last [`Shortlist`] that I got for this request. Without it the mediator chooses.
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
#[non_exhaustive]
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
#[non_exhaustive]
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

/// From a mediator to the members and the requester: the team has formed, or an alternate has stepped in.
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

/// From a mediator to a member: do your part. Answer [`Deliver`], or [`Sorry`] to let an alternate try.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Ask {
    /// The team.
    pub team: u64,
    /// The role to play.
    pub role: Name,
    /// The value of each of the role's inputs.
    #[serde(default)]
    pub inputs: Map<String, Value>,
}

impl Ask {
    /// A call to play this role.
    pub fn new(team: u64, role: Name, inputs: Map<String, Value>) -> Self {
        Self { team, role, inputs }
    }
}

/// From a member to its mediator, or from the mediator to the requester: here is what was asked for.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Deliver {
    /// The team.
    pub team: u64,
    /// Values by concept. A member's work has gone badly if any output of its role is not there.
    pub outputs: Map<String, Value>,
}

impl Deliver {
    /// These outputs, for this team.
    pub fn new(team: u64, outputs: Map<String, Value>) -> Self {
        Self { team, outputs }
    }
}

/// From the requester to the mediator: I have done with the team. It succeeded if every member did well.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Verdict {
    /// The team.
    pub team: u64,
    /// Whether each member did well.
    pub members: BTreeMap<AgentId, bool>,
}

impl Verdict {
    /// How these members did.
    pub fn new(team: u64, members: BTreeMap<AgentId, bool>) -> Self {
        Self { team, members }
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
