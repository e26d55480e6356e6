//! One slot of a team: who holds it, who is being waited for, and who may step in.

use std::collections::VecDeque;

use greenroom_world::{AgentId, Name, Time};

use crate::messages::Member;

pub(super) struct Vacancy {
    pub(super) holder: Option<Member>,
    /// Whether the holder has died, left or fallen silent, and no alternate has been found or given up on yet.
    pub(super) wants_relief: bool,
    pub(super) awaited: Option<Awaited>,
    /// Those still to ask, in order.
    pub(super) untried: VecDeque<Member>,
    /// Whether the holder's own work went well, once that is known.
    pub(super) went_well: Option<bool>,
}

/// A question that is open.
#[derive(Clone, Copy)]
pub(super) struct Awaited {
    pub(super) from: Member,
    pub(super) question: Question,
    pub(super) until: Time,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Question {
    Invitation,
    RollCall,
    Delivery,
}

impl Vacancy {
    pub(super) fn new(providers: &[String], roles: &[String]) -> Self {
        let member = |(name, role): (&String, &String)| Member::new(AgentId::new(name), Name::new(role));
        let untried = providers.iter().zip(roles).map(member).collect();
        Self { holder: None, wants_relief: false, awaited: None, untried, went_well: None }
    }

    pub(super) fn is_held_by(&self, agent: AgentId) -> bool {
        self.holder.is_some_and(|holder| holder.agent == agent)
    }

    pub(super) fn awaits(&self, agent: AgentId) -> Option<Question> {
        self.awaited.filter(|awaited| awaited.from.agent == agent).map(|awaited| awaited.question)
    }

    /// Whether somebody should be invited now.
    pub(super) fn is_open(&self) -> bool {
        self.awaited.is_none() && (self.holder.is_none() || self.wants_relief)
    }

    /// The holder, and anybody who is invited to take over.
    pub(super) fn engaged(&self) -> impl Iterator<Item = AgentId> {
        let invited = self
            .awaited
            .filter(|awaited| awaited.question == Question::Invitation)
            .map(|awaited| awaited.from);
        self.holder.into_iter().chain(invited).map(|member| member.agent)
    }
}
