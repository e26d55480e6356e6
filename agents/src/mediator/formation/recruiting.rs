//! Fills a team's slots and keeps them filled: invitations, their answers and timeouts, and replacements.

use greenroom_world::AgentId;
use greenroom_world::games::Judge;

use super::Formation;
use crate::mediator::matchmaker::Matchmaker;
use crate::mediator::slot::{PendingReply, Question, Slot};
use crate::messages::{Answer, Invitation, Invite, Member, TeamOutcome};
use crate::runtime::Context;

impl Formation {
    /// Invites a provider to each slot that needs one. Returns an outcome if the team cannot go on.
    pub(super) fn fill_slots(
        &mut self,
        matchmaker: &mut Matchmaker,
        cx: &mut Context,
    ) -> Option<TeamOutcome> {
        self.time_out_replies(matchmaker, cx);
        for index in 0..self.slots.len() {
            if let Some(outcome) = self.fill_slot(index, matchmaker, cx) {
                return Some(outcome);
            }
        }
        // A team that only has to prevent some event may succeed with nobody left in it.
        let is_deserted = self.slots.iter().all(|slot| slot.pending.is_none() && slot.is_unstaffed(cx));
        if is_deserted && self.request.failure.is_none() {
            return Some(TeamOutcome::Failed);
        }
        None
    }

    fn time_out_replies(&mut self, matchmaker: &mut Matchmaker, cx: &mut Context) {
        for index in 0..self.slots.len() {
            if let Some(pending) = self.slots[index].pending
                && cx.time() >= pending.deadline
            {
                self.on_answer(pending.member.agent, Answer::Silent, matchmaker, cx);
            }
        }
    }

    fn fill_slot(
        &mut self,
        index: usize,
        matchmaker: &mut Matchmaker,
        cx: &mut Context,
    ) -> Option<TeamOutcome> {
        let has_formed = self.has_formed();
        let slot = &mut self.slots[index];
        if slot.holder.is_some() && slot.is_unstaffed(cx) {
            slot.needs_replacement = true;
        }
        if !slot.needs_invitation() {
            return None;
        }
        let first_free = slot.uninvited.iter().position(|member| matchmaker.is_free(member, cx));
        if let Some(member) = first_free.and_then(|position| slot.uninvited.remove(position)) {
            matchmaker.booked.insert(member.agent);
            self.send_invite(index, member, Question::Invitation, cx);
            return None;
        }

        // Nobody is left to invite.
        if !has_formed && slot.is_unstaffed(cx) {
            return Some(TeamOutcome::Declined);
        }
        if has_formed && self.request.judge == Judge::Deliveries {
            return Some(TeamOutcome::Failed);
        }
        // The team goes on: a dead member will respawn, and the others may do without one that has left.
        slot.needs_replacement = false;
        None
    }

    /// Sends an invitation or a roll call, which are the same message.
    pub(super) fn send_invite(
        &mut self,
        slot_index: usize,
        member: Member,
        question: Question,
        cx: &mut Context,
    ) {
        self.await_reply(slot_index, member, question, cx);
        cx.send(
            member.agent,
            Invite { team: self.log.team, request: self.log.recruit.request, role: member.role },
        );
    }

    /// Handles an `Accept`, a `Sorry` or a timeout. An answer from an agent who was not asked, or who is too late,
    /// changes nothing, except that a member may resign with `Sorry` at any time.
    pub(in crate::mediator) fn on_answer(
        &mut self,
        agent: AgentId,
        answer: Answer,
        matchmaker: &mut Matchmaker,
        cx: &mut Context,
    ) {
        let concerns_agent = |slot: &Slot| slot.pending_from(agent).is_some() || slot.is_held_by(agent);
        let Some(index) = self.slots.iter().position(concerns_agent) else { return };
        tracing::debug!(team = self.log.team, from = %agent, ?answer, "takes a provider's answer");
        let slot = &mut self.slots[index];
        let accepted = answer == Answer::Accepted;
        let Some(PendingReply { member, question, .. }) = slot.pending_from(agent) else {
            if !accepted && slot.went_well.is_none() {
                slot.needs_replacement = true;
            }
            return;
        };
        if accepted && question == Question::Delivery {
            // Only a `Deliver` is a yes to an `Ask`.
            return;
        }
        slot.pending = None;

        if question == Question::Invitation || !accepted {
            self.log.invitations.push(Invitation { agent, role: member.role, answer, went_well: None });
            self.needs_recording = true;
        }
        matchmaker.learn_reliability(&member, accepted, cx);
        match (question, answer) {
            (Question::Invitation, Answer::Accepted) => self.admit(index, member, matchmaker, cx),
            // The provider's `Accept` may be lost or late, and its promise would keep it from other teams.
            (Question::Invitation, Answer::Silent) => {
                self.dismiss([agent], TeamOutcome::Unfinished, matchmaker, cx)
            }
            (Question::Invitation, _) => {
                matchmaker.booked.remove(&agent);
            }
            (Question::RollCall | Question::Delivery, Answer::Accepted) => {}
            (Question::RollCall | Question::Delivery, _) => slot.needs_replacement = true,
        }
    }

    /// Makes a provider the holder of a slot, and dismisses the member whom it replaces.
    fn admit(
        &mut self,
        slot_index: usize,
        mut member: Member,
        matchmaker: &mut Matchmaker,
        cx: &mut Context,
    ) {
        member.from = if self.has_formed() { Some(cx.time()) } else { None };
        self.adverts.insert(member.agent, matchmaker.advert(&member));
        self.needs_muster = true;
        let slot = &mut self.slots[slot_index];
        slot.needs_replacement = false;
        let Some(replaced) = slot.holder.replace(member) else { return };

        tracing::debug!(
            team = self.log.team,
            member = %member.agent,
            replaced = %replaced.agent,
            "replaces a member"
        );
        if let Some(terms) = &mut self.log.terms {
            terms.members[slot_index] = member;
            terms.replaced.push(Member { until: Some(cx.time()), ..replaced });
        }
        self.dismiss([replaced.agent], TeamOutcome::Unfinished, matchmaker, cx);
    }
}
