//! Fills a team's slots and keeps them filled: invitations, their answers and timeouts, and replacements.

use greenroom_world::games::Judge;
use greenroom_world::{AgentId, Name, Time};

use super::{Decision, Formation, Invitee};
use crate::mediator::matchmaker::Matchmaker;
use crate::mediator::slot::{Journey, PendingReply, Question, Slot};
use crate::messages::{Answer, Invitation, Invite, Member, TeamOutcome};
use crate::runtime::Context;

impl Formation {
    /// Invites a provider to each slot that needs one. Returns a decision if the team cannot go on.
    pub(super) fn fill_slots(&mut self, matchmaker: &mut Matchmaker, cx: &mut Context) -> Option<Decision> {
        self.time_out_replies(matchmaker, cx);
        self.swap_roles(matchmaker, cx);
        for index in 0..self.slots.len() {
            if let Some(decision) = self.fill_slot(index, matchmaker, cx) {
                return Some(decision);
            }
            if self.slots.is_empty() {
                return None;
            }
        }
        // A team that only has to prevent some event may succeed with nobody left in it.
        let is_deserted = self.slots.iter().all(|slot| slot.pending.is_none() && slot.is_unstaffed(cx));
        if is_deserted && self.request.failure.is_none() {
            return Some(Decision::new(TeamOutcome::Failed, "all its members have left"));
        }
        None
    }

    fn time_out_replies(&mut self, matchmaker: &mut Matchmaker, cx: &mut Context) {
        for index in 0..self.slots.len() {
            if let Some(pending) = self.slots[index].pending
                && cx.time() >= pending.deadline
            {
                self.on_answer(pending.member.agent, Answer::Silent, None, matchmaker, cx);
            }
        }
    }

    /// Where a precondition has passed from one member to another, as the bomb does to its escort, they swap roles.
    fn swap_roles(&mut self, matchmaker: &Matchmaker, cx: &Context) {
        let Some(terms) = &mut self.log.terms else { return };
        let listings = &matchmaker.listings;
        for index in 0..self.slots.len() {
            let unfit = terms.members[index];
            if self.slots[index].pending.is_some() || listings.is_fit(&unfit, cx) {
                continue;
            }
            let can_take_over = |other: &usize| {
                let teammate = terms.members[*other];
                self.slots[*other].pending.is_none()
                    && listings.can_play(&Member::new(teammate.agent, unfit.role), cx)
                    && listings.is_fit(&Member::new(unfit.agent, teammate.role), cx)
            };
            let Some(other) = (0..self.slots.len()).find(can_take_over) else { continue };
            let successor = terms.members[other];
            tracing::debug!(team = self.log.team, role = %unfit.role, to = %successor.agent, "passes a role on");
            terms.members.swap(index, other);
            terms.members[index].role = unfit.role;
            terms.members[other].role = successor.role;
            let journeys = [self.slots[other].journey, self.slots[index].journey];
            for (slot_index, journey) in [index, other].into_iter().zip(journeys) {
                let slot = &mut self.slots[slot_index];
                slot.holder = Some(terms.members[slot_index]);
                slot.journey = journey;
                slot.needs_replacement = !listings.can_play(&terms.members[slot_index], cx);
            }
            self.needs_muster = true;
        }
    }

    fn fill_slot(&mut self, index: usize, matchmaker: &mut Matchmaker, cx: &mut Context) -> Option<Decision> {
        let has_formed = self.has_formed();
        // Set work cannot be done without a member, so the search for a stand-in goes on for as long as it is absent.
        let is_missed = |journey: Journey| journey.is_absent && journey.arrived_at.is_none();
        let lacks_member = self.is_set_work() && self.slots[index].journey.is_some_and(is_missed);
        if let Some(holder) = self.slots[index].holder
            && (lacks_member || !matchmaker.listings.is_fit(&holder, cx))
        {
            self.slots[index].needs_replacement = true;
            // The alternates were chosen for where they were then.
            if lacks_member {
                self.slots[index].uninvited.clear();
            }
            self.add_successor(index, holder.role, matchmaker, cx);
        }
        let slot = &mut self.slots[index];
        if slot.holder.is_some() && slot.is_unstaffed(cx) {
            slot.needs_replacement = true;
        }
        if !slot.needs_invitation() {
            return None;
        }
        let first_free = self.first_callable(index, matchmaker, cx);
        let slot = &mut self.slots[index];
        if let Some(member) = first_free.and_then(|position| slot.uninvited.remove(position)) {
            self.invite(index, member, matchmaker, cx);
            return None;
        }

        // Nobody is left to invite.
        if !has_formed && slot.is_unstaffed(cx) {
            if !self.may_wait() {
                return Some(Decision::new(TeamOutcome::Declined, "nobody would fill one of the slots"));
            }
            // The request goes back to waiting, and holds nobody meanwhile.
            self.dismiss(
                self.slots.iter().flat_map(Slot::booked_agents),
                TeamOutcome::Unfinished,
                matchmaker,
                cx,
            );
            self.slots.clear();
            return None;
        }
        if has_formed && self.request.judge == Judge::Deliveries {
            return Some(Decision::new(
                TeamOutcome::Failed,
                "a member did not deliver, and nobody could stand in",
            ));
        }
        // The team goes on: a dead member will respawn, and the others may do without one that has left.
        slot.needs_replacement = false;
        None
    }

    /// The index of the first of a slot's uninvited candidates who is free, and has not strayed beyond the request's
    /// `within` since the team formed.
    fn first_callable(&self, index: usize, matchmaker: &Matchmaker, cx: &Context) -> Option<usize> {
        let listings = &matchmaker.listings;
        let has_strayed = |member: &Member| {
            if self.has_formed()
                && let Some(within) = self.request.within
                && let Some(place) = self.log.recruit.place
                && let Some(position) = listings.get(member.agent).and_then(|listing| listing.position)
            {
                return listings.route_metres(position, place, cx).is_none_or(|metres| metres > within);
            }
            false
        };
        self.slots[index]
            .uninvited
            .iter()
            .position(|member| listings.is_free(member, cx) && !has_strayed(member))
    }

    /// Gives a slot that has no free alternate the scorer's best provider of a role. A precondition, such as holding
    /// the bomb, may have passed to somebody who was no candidate when the team was chosen.
    fn add_successor(&mut self, index: usize, role: Name, matchmaker: &Matchmaker, cx: &mut Context) {
        if self.slots[index].pending.is_some() || self.first_callable(index, matchmaker, cx).is_some() {
            return;
        }
        let Some(mut demand) = self.demand(cx) else { return };
        demand.passed_over = self.invitees.keys().copied().collect();
        let roles = if self.is_set_work() { self.roles_for_slot(index, cx) } else { vec![role] };
        self.slots[index].uninvited.extend(matchmaker.best_provider(&roles, &demand, None, cx));
    }

    /// Books a provider, notes how it stands, and invites it.
    fn invite(&mut self, slot_index: usize, member: Member, matchmaker: &mut Matchmaker, cx: &mut Context) {
        matchmaker.listings.booked.insert(member.agent);
        if let Some(listing) = matchmaker.listings.get(member.agent) {
            let ends = listing.position.zip(self.log.recruit.place);
            let metres =
                ends.and_then(|(from, to)| matchmaker.listings.route_metres(from, to, cx)).map(f64::from);
            self.invitees
                .insert(member.agent, Invitee { advert: listing.advert.clone(), metres, refused_at: None });
        }
        self.send_invite(slot_index, member, Question::Invitation, cx);
        // A provider may have asked for more time than the request gives, as a person does.
        if let Some(listing) = matchmaker.listings.get(member.agent)
            && let Some(pending) = &mut self.slots[slot_index].pending
        {
            let as_asked = cx.time() + listing.answers_within + cx.latency(member.agent) * 2;
            pending.deadline = pending.deadline.max(as_asked);
        }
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
        let mut invite = Invite::new(self.log.team, self.log.recruit.request, member.role);
        invite.subject = self.log.recruit.subject;
        invite.place = self.log.recruit.place;
        invite.deadline = Some(self.deadline(cx.time()));
        cx.send(member.agent, invite);
    }

    /// Handles an `Accept`, a `Sorry` or a timeout. An answer from an agent who was not asked, or who is too late,
    /// changes nothing, except that a member may resign with `Sorry` at any time.
    pub(in crate::mediator) fn on_answer(
        &mut self,
        agent: AgentId,
        answer: Answer,
        arrives: Option<Time>,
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
            self.log.invitations.push(Invitation { arrives, ..Invitation::new(agent, member.role, answer) });
            self.needs_recording = true;
        }
        // A promise to come to set work counts once it has been kept or broken.
        let is_promise = accepted && arrives.is_some() && self.is_set_work();
        if !is_promise && let Some(example) = self.example(agent, cx) {
            let learning = matchmaker.config.learning();
            matchmaker.add_experience(cx, |experience| {
                experience.asked(member.role.as_str(), example, accepted, learning)
            });
        }
        if !accepted && let Some(invitee) = self.invitees.get_mut(&agent) {
            invitee.refused_at = Some(cx.time());
        }
        match (question, answer) {
            (Question::Invitation, Answer::Accepted) => self.admit(index, member, arrives, matchmaker, cx),
            // The provider's `Accept` may be lost or late, and its promise would keep it from other teams.
            (Question::Invitation, Answer::Silent) => {
                self.dismiss([agent], TeamOutcome::Unfinished, matchmaker, cx)
            }
            (Question::Invitation, _) => {
                matchmaker.listings.booked.remove(&agent);
            }
            (Question::RollCall | Question::Delivery, Answer::Accepted) => {}
            (Question::RollCall | Question::Delivery, _) => self.slots[index].needs_replacement = true,
        }
    }

    /// Makes a provider the holder of a slot, and dismisses the member whom it replaces.
    fn admit(
        &mut self,
        slot_index: usize,
        mut member: Member,
        arrives: Option<Time>,
        matchmaker: &mut Matchmaker,
        cx: &mut Context,
    ) {
        member.from = if self.has_formed() { Some(cx.time()) } else { None };
        // Nobody can tell whether a member that does not say where it is has turned up.
        let is_traceable =
            matchmaker.listings.get(member.agent).is_some_and(|listing| listing.position.is_some());
        self.slots[slot_index].journey = if is_traceable { self.journey(arrives, cx) } else { None };
        self.needs_muster = true;
        let slot = &mut self.slots[slot_index];
        slot.needs_replacement = false;
        let Some(mut replaced) = slot.holder.replace(member) else { return };

        tracing::debug!(
            team = self.log.team,
            member = %member.agent,
            replaced = %replaced.agent,
            "replaces a member"
        );
        if let Some(terms) = &mut self.log.terms {
            terms.members[slot_index] = member;
            replaced.until = Some(cx.time());
            terms.replaced.push(replaced);
        }
        self.dismiss([replaced.agent], TeamOutcome::Unfinished, matchmaker, cx);
    }
}
