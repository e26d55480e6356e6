//! One slot of a team: the member who holds it, the reply that the mediator is waiting for, and the alternates.

use std::collections::VecDeque;

use glam::Vec3;
use greenroom_world::{AgentId, Name, Time};

use super::listings::is_in_society;
use crate::messages::Member;
use crate::runtime::Context;

pub(super) struct Slot {
    pub(super) holder: Option<Member>,
    /// Whether the holder has died, left, timed out or not turned up. It is cleared when an alternate accepts, or none is left.
    pub(super) needs_replacement: bool,
    /// A slot waits for at most one reply at a time.
    pub(super) pending: Option<PendingReply>,
    /// The providers who have not been invited yet, in order of preference.
    pub(super) uninvited: VecDeque<Member>,
    /// Whether the holder's own work went well, once that is known.
    pub(super) went_well: Option<bool>,
    /// The holder's way to the team's place, if it has said when it will be there.
    pub(super) journey: Option<Journey>,
}

/// A member's progress towards its team's place, by what it has told the mediator.
#[derive(Clone, Copy)]
pub(super) struct Journey {
    /// When it said that it would arrive.
    pub(super) arrives: Time,
    /// When it counts as late.
    pub(super) overdue_at: Time,
    pub(super) arrived_at: Option<Time>,
    /// The nearest that it has been, and when it got that near.
    pub(super) nearest_metres: f32,
    pub(super) progressed_at: Time,
    /// Where it last said that it was, and since when it has been there.
    pub(super) last_move: Option<(Vec3, Time)>,
    /// Whether it has been put down as absent.
    pub(super) is_absent: bool,
}

/// A question that the mediator has sent, and that has been neither answered nor timed out.
#[derive(Clone, Copy)]
pub(super) struct PendingReply {
    pub(super) member: Member,
    pub(super) question: Question,
    pub(super) deadline: Time,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Question {
    /// An `Invite` to a provider who is not yet a member.
    Invitation,
    /// An `Invite` to the holder, as a heartbeat.
    RollCall,
    /// An `Ask` for the outputs of the holder's role.
    Delivery,
}

impl Slot {
    /// An empty slot. `providers` and `roles` are parallel lists, as in a [`greenroom_ontology::Team`].
    pub(super) fn new(providers: &[String], roles: &[String]) -> Self {
        let member = |(name, role): (&String, &String)| Member::new(AgentId::new(name), Name::new(role));
        let uninvited = providers.iter().zip(roles).map(member).collect();
        Self {
            holder: None,
            needs_replacement: false,
            pending: None,
            uninvited,
            went_well: None,
            journey: None,
        }
    }

    pub(super) fn is_held_by(&self, agent: AgentId) -> bool {
        self.holder.is_some_and(|holder| holder.agent == agent)
    }

    /// The reply that this agent owes, if any.
    pub(super) fn pending_from(&self, agent: AgentId) -> Option<PendingReply> {
        self.pending.filter(|pending| pending.member.agent == agent)
    }

    /// Whether somebody should be invited now.
    pub(super) fn needs_invitation(&self) -> bool {
        self.pending.is_none() && (self.holder.is_none() || self.needs_replacement)
    }

    /// Whether the slot's work is still to be done, and it has no holder in the society to do it.
    pub(super) fn is_unstaffed(&self, cx: &Context) -> bool {
        let has_holder = self.holder.is_some_and(|holder| is_in_society(holder.agent, cx));
        self.went_well.is_none() && !has_holder
    }

    /// The agents who are booked for this slot: the holder, and then anybody who is invited to take over.
    pub(super) fn booked_agents(&self) -> impl Iterator<Item = AgentId> {
        let invitation = self.pending.filter(|pending| pending.question == Question::Invitation);
        let invited = invitation.map(|invitation| invitation.member);
        self.holder.into_iter().chain(invited).map(|member| member.agent)
    }
}
