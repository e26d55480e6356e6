//! Forming a team: advertise, recruit, invite, accept or sorry, muster, tell, dismiss.

use glam::Vec3;
use greenroom_ontology::Team;
use greenroom_world::games::RequestSpec;
use greenroom_world::{AgentId, Name, Side, Time};
use serde::{Deserialize, Serialize};

use super::Claim;

super::kinds!(
    Advertise => "advertise",
    Recruit => "recruit",
    Invite => "invite",
    Accept => "accept",
    Sorry => "sorry",
    Muster => "muster",
    Tell => "tell",
    Dismiss => "dismiss",
    TeamLog => "team-log",
);

/// To a mediator: these are all the roles that I offer. The runtime sends it for each agent.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Advertise {
    /// Roles of the ontology.
    pub roles: Vec<Name>,
}

/// To a mediator: form a team from my side for one of the society's requests.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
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
}

impl Recruit {
    /// A request with no subject or place.
    pub fn new(request: Name) -> Self {
        Self { request, subject: None, place: None }
    }
}

/// From a mediator: will you play this role? Answer [`Accept`] or [`Sorry`].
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

/// To a mediator: I will.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Accept {
    /// The team of the invitation.
    pub team: u64,
}

/// To a mediator: I will not. From a mediator: no team could be formed for your request.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Sorry {
    /// The team in question.
    pub team: u64,
}

/// From a mediator to the members and the requester: the team has formed.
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

/// From a member to its mediator: this bears on how our team has done.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Tell {
    /// The team.
    pub team: u64,
    /// What the member believes happened.
    pub claim: Claim,
}

/// From a mediator: the team is over, or never came together.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Dismiss {
    /// The team.
    pub team: u64,
    /// How the mediator believes it went.
    pub outcome: TeamOutcome,
}

/// One filled slot.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Member {
    /// Who fills it.
    pub agent: AgentId,
    /// The role that it plays.
    pub role: Name,
}

/// A team and what would make it succeed. Members, mediator and observers all judge by this, each on
/// their own evidence.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Terms {
    /// The members, in the order of the slots.
    pub members: Vec<Member>,
    /// When the team formed.
    pub from: Time,
    /// Its deadline.
    pub until: Time,
    /// The kind of event that brings success if it names a member.
    pub success: Option<Name>,
    /// The kind of event that brings failure if it happens to the subject.
    pub failure: Option<Name>,
    /// The request's subject. Without one, a failure of any subject counts.
    pub subject: Option<Name>,
}

impl Terms {
    /// The terms of a team that forms now.
    pub fn new(members: Vec<Member>, now: Time, request: &RequestSpec, subject: Option<Name>) -> Self {
        let RequestSpec { success, failure, deadline, .. } = *request;
        Self { members, from: now, until: now + deadline, success, failure, subject }
    }

    /// The outcome that an event settles, if it settles one.
    pub fn judge(
        &self,
        time: Time,
        kind: Name,
        subject: Name,
        player: Option<AgentId>,
    ) -> Option<TeamOutcome> {
        if time <= self.from || time > self.until {
            None
        } else if self.success == Some(kind) && player.is_some_and(|player| self.role_of(player).is_some()) {
            Some(TeamOutcome::Succeeded)
        } else {
            (self.failure == Some(kind) && self.subject.is_none_or(|own| own == subject))
                .then_some(TeamOutcome::Failed)
        }
    }

    /// The same for a claim made at `now`.
    pub fn judge_claim(&self, claim: &Claim, now: Time) -> Option<TeamOutcome> {
        self.judge(claim.noticed(now), claim.kind, claim.subject, claim.player)
    }

    /// The outcome if the time runs out with nothing settled.
    pub fn by_default(&self) -> TeamOutcome {
        if self.success.is_some() { TeamOutcome::Failed } else { TeamOutcome::Succeeded }
    }

    /// The role that an agent plays, if it is a member.
    pub fn role_of(&self, agent: AgentId) -> Option<Name> {
        self.members.iter().find(|member| member.agent == agent).map(|member| member.role)
    }
}

/// How a request ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum TeamOutcome {
    /// The team did what was asked.
    Succeeded,
    /// It did not.
    Failed,
    /// The free providers could not make a team.
    NoTeam,
    /// Nobody would fill one of the slots.
    Declined,
    /// The run or the mediator ended first.
    Unfinished,
}

/// One invitation, and what came of it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Invitation {
    /// Who was invited.
    pub agent: AgentId,
    /// To which role.
    pub role: Name,
    /// What it said.
    pub answer: Answer,
}

/// The answer to an invitation.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Answer {
    /// Yes.
    Accepted,
    /// No.
    Declined,
    /// Nothing, in time.
    Silent,
}

/// A mediator's account of one request. It [records](crate::runtime::Context::record) it again at each
/// stage, and the last becomes a line of `teams.jsonl`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TeamLog {
    /// When the request came.
    pub time: Time,
    /// The mediator's number for the team.
    pub team: u64,
    /// Who asked.
    pub requester: AgentId,
    /// The side that the team is drawn from.
    pub side: Side,
    /// What was asked for.
    #[serde(flatten)]
    pub recruit: Recruit,
    /// The best few teams, best first.
    #[serde(default)]
    pub candidates: Vec<Team>,
    /// The concepts that no free provider could supply.
    #[serde(default)]
    pub missing: Vec<String>,
    /// The expression of the chosen candidate.
    #[serde(default)]
    pub chosen: Option<String>,
    /// The invitations, in the order in which they were settled.
    #[serde(default)]
    pub invitations: Vec<Invitation>,
    /// The team as it formed.
    #[serde(default)]
    pub terms: Option<Terms>,
    /// How the mediator believes it ended. `None` while it lasts.
    #[serde(default)]
    pub believed: Option<TeamOutcome>,
}

impl TeamLog {
    /// The account of a request that has just come.
    pub fn new(time: Time, team: u64, requester: AgentId, side: Side, recruit: Recruit) -> Self {
        Self {
            time,
            team,
            requester,
            side,
            recruit,
            candidates: Vec::new(),
            missing: Vec::new(),
            chosen: None,
            invitations: Vec::new(),
            terms: None,
            believed: None,
        }
    }
}
