//! The part of the team protocol for requesters of services: choosing among teams, and getting a team's outputs.

use std::collections::BTreeMap;

use greenroom_ontology::Team;
use greenroom_world::{AgentId, Name};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

super::kinds!(
    resent:
    Recommend => "recommend",
    Shortlist => "shortlist",
    Ask => "ask",
    Deliver => "deliver",
    Verdict => "verdict",
);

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

/// From a mediator: the best few teams. To have one, give its index as the `choice` of a [`Recruit`](super::Recruit).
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

/// From a mediator to a member: do your part. Answer [`Deliver`], or [`Sorry`](super::Sorry) to let an alternate try.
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
