//! Who is in a team, and what would make it succeed.

use greenroom_world::games::RequestSpec;
use greenroom_world::{AgentId, Name, Time};
use serde::{Deserialize, Serialize};

use super::Claim;

/// One filled slot.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Member {
    /// Who fills it.
    pub agent: AgentId,
    /// The role that it plays.
    pub role: Name,
    /// When it stepped in, if it was not there from the start.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub from: Option<Time>,
    /// When it was replaced, if it was.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub until: Option<Time>,
}

impl Member {
    /// One who is there from the start.
    pub fn new(agent: AgentId, role: Name) -> Self {
        Self { agent, role, from: None, until: None }
    }

    fn served_at(&self, time: Time) -> bool {
        self.from.is_none_or(|from| from < time) && self.until.is_none_or(|until| time <= until)
    }
}

/// A team and what would make it succeed. Members, mediator and observers all judge by this, each on
/// their own evidence.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Terms {
    /// The members, in the order of the slots.
    pub members: Vec<Member>,
    /// Those whom an alternate has replaced.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub replaced: Vec<Member>,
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
        Self { members, replaced: Vec::new(), from: now, until: now + deadline, success, failure, subject }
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
            return None;
        }
        let did_it = |member: &Member| Some(member.agent) == player && member.served_at(time);
        if self.success == Some(kind) && self.members.iter().chain(&self.replaced).any(did_it) {
            return Some(TeamOutcome::Succeeded);
        }
        if self.failure == Some(kind) && self.subject.is_none_or(|own| own == subject) {
            return Some(TeamOutcome::Failed);
        }
        None
    }

    /// The outcome that a claim made at `now` settles, if it settles one.
    pub fn judge_claim(&self, claim: &Claim, now: Time) -> Option<TeamOutcome> {
        self.judge(claim.noticed(now), claim.kind, claim.subject, claim.player)
    }

    /// Whether events settle it, rather than deliveries or the requester.
    pub fn is_judged_by_events(&self) -> bool {
        self.success.is_some() || self.failure.is_some()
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
    /// The mediator never learned how it went. This is only ever a belief.
    Unknown,
}
