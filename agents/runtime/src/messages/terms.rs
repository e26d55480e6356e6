//! Who is in a team, and what would make it succeed.

use greenroom_world::games::RequestSpec;
use greenroom_world::{AgentId, Event, Name, Side, Time};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Claim;

/// One filled slot.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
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
    /// The kind of event that brings success if it happens to the subject, or without one, if it names a member.
    pub success: Option<Name>,
    /// The kind of event that brings failure if it happens to the subject.
    pub failure: Option<Name>,
    /// The request's subject. Without one, a failure of any subject counts.
    pub subject: Option<Name>,
    /// The side that the team is of. What another side does to the subject is no success.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub side: Option<Side>,
    /// The kinds of event that put success out of reach if they happen to the subject.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub spoilers: Vec<Name>,
    /// While the team gathers: how far short of its place the members are to wait for one another, in metres.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gather: Option<f32>,
}

/// An event, or somebody's word of one, as evidence of how a team has done.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Occurrence<'a> {
    /// When it happened, or was first noticed.
    pub time: Time,
    /// The kind of event.
    pub kind: Name,
    /// What it happened to.
    pub subject: Name,
    /// Who is known to have done it.
    pub players: &'a [AgentId],
    /// The side that those players are of.
    pub done_by: Option<Side>,
    /// The side that the subject went over to, if it changed hands.
    pub gained_by: Option<Side>,
}

impl<'a> Occurrence<'a> {
    /// An event whose players' side is not known.
    pub fn new(time: Time, kind: Name, subject: Name, players: &'a [AgentId]) -> Self {
        Self { time, kind, subject, players, done_by: None, gained_by: None }
    }

    /// A true event.
    pub fn of_event(event: &'a Event) -> Self {
        Self {
            gained_by: side_in(&event.data),
            ..Self::new(event.time, event.kind, event.subject, event.doers())
        }
    }

    /// A claim that is made at `now`.
    pub fn of_claim(claim: &'a Claim, now: Time) -> Self {
        let bare = Self::new(claim.noticed(now), claim.kind, claim.subject, claim.player.as_slice());
        Self { gained_by: side_in(&claim.data), ..bare }
    }

    /// Looks up the side of its first player.
    pub fn with_sides(self, side_of: impl Fn(AgentId) -> Option<Side>) -> Self {
        Self { done_by: self.players.first().and_then(|&player| side_of(player)), ..self }
    }
}

fn side_in(data: &Value) -> Option<Side> {
    Side::new(data.get("side")?.as_str()?).ok()
}

impl Terms {
    /// The terms of a team that forms now.
    pub fn new(members: Vec<Member>, now: Time, request: &RequestSpec, subject: Option<Name>) -> Self {
        let RequestSpec { success, failure, deadline, .. } = *request;
        Self {
            members,
            replaced: Vec::new(),
            from: now,
            until: now + deadline,
            success,
            failure,
            subject,
            side: None,
            spoilers: Vec::new(),
            gather: None,
        }
    }

    /// The outcome that an occurrence settles, if it settles one.
    pub fn settled_by(&self, occurrence: &Occurrence) -> Option<TeamOutcome> {
        let Occurrence { time, kind, subject, gained_by, .. } = *occurrence;
        let is_in_time = self.from < time && time <= self.until;
        if !is_in_time || self.subject.is_some_and(|own| own != subject) {
            return None;
        }
        if self.success == Some(kind) {
            match self.is_own_doing(occurrence) {
                Some(true) => return Some(TeamOutcome::Succeeded),
                Some(false) => {}
                None => return None,
            }
        }
        // The team's own side taking the subject back is the same kind of event as losing it.
        let is_regained = gained_by.is_some() && gained_by == self.side;
        let is_failure = self.failure == Some(kind) && !is_regained;
        (is_failure || self.spoilers.contains(&kind)).then_some(TeamOutcome::Failed)
    }

    /// Whether an occurrence is to the team's credit, or `None` if that depends on a side that is not known.
    fn is_own_doing(&self, occurrence: &Occurrence) -> Option<bool> {
        let took_part =
            |member: &Member| occurrence.players.contains(&member.agent) && member.served_at(occurrence.time);
        if self.members.iter().chain(&self.replaced).any(took_part) {
            return Some(true);
        }
        if self.subject.is_none() {
            return Some(false);
        }
        match occurrence.gained_by.or(occurrence.done_by) {
            Some(side) => Some(side == self.side?),
            None if occurrence.players.is_empty() => Some(true),
            None => None,
        }
    }

    /// The outcome that an event settles, if it settles one whatever the side of its player.
    pub fn judge(
        &self,
        time: Time,
        kind: Name,
        subject: Name,
        player: Option<AgentId>,
    ) -> Option<TeamOutcome> {
        self.settled_by(&Occurrence::new(time, kind, subject, player.as_slice()))
    }

    /// The same for a claim that is made at `now`.
    pub fn judge_claim(&self, claim: &Claim, now: Time) -> Option<TeamOutcome> {
        self.settled_by(&Occurrence::of_claim(claim, now))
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
    /// Nobody could get there in time, or success was too unlikely to be worth the members' time.
    NotWorthIt,
    /// Another team was at work on the subject, or the matter was over before the team formed.
    Needless,
    /// The requester called it off.
    Cancelled,
    /// The run or the mediator ended first.
    Unfinished,
    /// The mediator never learned how it went. This is only ever a belief.
    Unknown,
}
