//! What is special to *set work*: a request with a place and a `work` time, for which a member has only to go there
//! and stay for that long. Much more can then be told from the members' movements than in a fight.
//!
//! - A member that does not set out is found to be absent long before it is due.
//! - While a planned team waits for a busy member, its free members are sent ahead.
//! - A planning mediator replaces the member whom the team would wait for longest, if a better one has become free.
//! - Reliability is learned from who turned up, and quality only from work that there was time to finish.
//! - The members are stood down as soon as they say that nothing is left to do, even while the press has yet to say
//!   how it ended.

use greenroom_ontology::RoleId;
use greenroom_world::games::fill_slots;
use greenroom_world::{AgentId, Name, Span, Time};

use super::{Formation, Member};
use crate::mediator::config::{Evidence, MediatorConfig};
use crate::mediator::matchmaker::Matchmaker;
use crate::mediator::pool::Release;
use crate::mediator::slot::Slot;
use crate::messages::{Answer, SetOut, SubjectSighting, TeamOutcome};
use crate::runtime::{Context, Offer};

/// Arrivals and endings are known only to within about this.
const TIMING_SLACK: Span = Span::seconds(2);
/// How often a team that is on its way is looked over for a better member.
const REVIEW_EVERY: Span = Span::seconds(5);

impl Formation {
    pub(super) fn is_set_work(&self) -> bool {
        self.request.is_set_work() && self.log.recruit.place.is_some()
    }

    /// Has providers start on their way while the request waits for their partners, as the plan supposes that they do.
    pub(super) fn send_ahead(&self, providers: Vec<AgentId>, cx: &mut Context) {
        let Some((subject, place)) = self.log.recruit.subject.zip(self.log.recruit.place) else { return };
        for agent in providers {
            if cx.directory().profile(agent).is_some_and(|profile| profile.offers.contains(&Offer::SETS_OUT))
            {
                // The next plan renews this or lets it lapse.
                let until = self.next_try_at + TIMING_SLACK + cx.latency(agent);
                cx.send(agent, SetOut::new(subject, place, until));
            }
        }
    }

    /// Takes a member's word of the subject's state, as far as it says whether there is work to do.
    pub(in crate::mediator) fn on_word_of_work(
        &mut self,
        sighting: &SubjectSighting,
        matchmaker: &mut Matchmaker,
        cx: &mut Context,
    ) {
        let Some(required) = self.scope.required_state() else { return };
        let is_old = sighting.at < self.log.time;
        if !self.is_set_work() || sighting.state == required || is_old || self.stood_down_at.is_some() {
            return;
        }
        let events = &cx.setting().stage.rulebook.events;
        let has_ended = events.iter().any(|kind| kind.is_change(required, sighting.state));
        if !has_ended || !self.has_formed() {
            self.call_off(TeamOutcome::Needless, "its members found nothing to do");
        } else if matchmaker.config.evidence == Evidence::Press && self.decision.is_none() {
            self.stand_down(sighting.at.min(cx.time()), matchmaker, cx);
        }
    }

    /// Frees the members, and has the press look at the place.
    fn stand_down(&mut self, over_at: Time, matchmaker: &mut Matchmaker, cx: &mut Context) {
        tracing::debug!(team = self.log.team, "stands a team down, and waits for the press");
        self.dismiss(self.slots.iter().flat_map(Slot::booked_agents), TeamOutcome::Unknown, matchmaker, cx);
        for slot in &mut self.slots {
            slot.pending = None;
        }
        self.stood_down_at = Some(over_at);
        self.next_roll_call = None;
        if !self.is_cancelled {
            let until = cx.time() + MediatorConfig::PRESS_GRACE_AFTER_WORK;
            self.evidence_deadline = Some(until + self.grace);
            self.tip_off_editor(until, Evidence::Press, cx);
        }
    }

    /// Has the slot whose member would arrive last invite a free provider, if the scorer rates that one well higher.
    pub(super) fn review_members(&mut self, matchmaker: &Matchmaker, cx: &mut Context) {
        if !self.is_set_work()
            || !self.has_formed()
            || !matchmaker.scorer.plans()
            || cx.time() < self.review_at
        {
            return;
        }
        self.review_at = cx.time() + REVIEW_EVERY;
        let travelling = self.slots.iter().enumerate().filter_map(|(index, slot)| {
            let journey =
                slot.journey.filter(|journey| journey.arrived_at.is_none() && !journey.is_absent)?;
            Some((journey.arrives, index))
        });
        let Some((_, index)) = travelling.max() else { return };
        if self.slots[index].pending.is_some() {
            return;
        }
        let Some(holder) = self.slots[index].holder else { return };
        let Some(place) = matchmaker.listings.get(holder.agent).and_then(|listing| listing.position) else {
            return;
        };
        let Some(mut demand) = self.demand(cx) else { return };
        demand.passed_over = self.invitees.keys().copied().filter(|&agent| agent != holder.agent).collect();
        let incumbent = (holder.agent, Release { time: cx.time(), place });
        if let Some(best) =
            matchmaker.best_provider(&self.roles_for_slot(index, cx), &demand, Some(incumbent), cx)
            && best.agent != holder.agent
        {
            self.slots[index].uninvited = [best].into();
            self.slots[index].needs_replacement = true;
        }
    }

    /// The roles that could take a slot over, as a doctor can a medic's: those with which the team would still meet
    /// all its `needs`, or where the request has none, those that give what the holder's role does and ask for no more.
    pub(super) fn roles_for_slot(&self, index: usize, cx: &Context) -> Vec<Name> {
        let ontology = &cx.setting().ontology;
        let held_role = |slot: &Slot| ontology.role_id(slot.holder?.role.as_str());
        let Some(held) = held_role(&self.slots[index]) else { return Vec::new() };
        let mut needs = Vec::new();
        for (concept, &count) in &self.request.needs {
            needs.extend(std::iter::repeat_n(ontology.concepts().id(concept), count).flatten());
        }
        let can_stand_in = |role: RoleId| {
            if !ontology.role(role).inputs.iter().all(|input| ontology.role(held).inputs.contains(input)) {
                return false;
            }
            if needs.len() != self.slots.len() {
                return ontology.role(held).outputs.iter().all(|&output| ontology.supplies(role, output));
            }
            let can_fill = |need: usize, slot: usize| {
                let role = if slot == index { Some(role) } else { held_role(&self.slots[slot]) };
                role.is_some_and(|role| ontology.supplies(role, needs[need]))
            };
            fill_slots(needs.len(), self.slots.len(), &can_fill).is_some()
        };
        let fits =
            |name: &&str| ontology.role_id(name).is_some_and(|role| role == held || can_stand_in(role));
        ontology.roles().map(|role| role.name.as_str()).filter(fits).map(Name::new).collect()
    }

    /// Whether the rulebook may give a member a load once the work is done, so that it will not be free then.
    pub(super) fn may_have_to_carry(&self, member: &Member, cx: &Context) -> bool {
        let rulebook = &cx.setting().stage.rulebook;
        let incident = self.request.success.and_then(|success| rulebook.incident_event(success));
        let carry = incident.and_then(|(kind, _)| rulebook.incidents[&kind].carry);
        carry.is_some_and(|carry| cx.setting().capabilities(&[member.role]).contains(&carry.by))
    }

    /// Whether every member had been there for long enough to do the work, at some time.
    pub(super) fn had_time_to_work(&self, time: Time) -> bool {
        let had_time = |slot: &Slot| match slot.journey {
            Some(journey) => journey
                .arrived_at
                .is_some_and(|arrived_at| arrived_at + self.request.work <= time + TIMING_SLACK),
            None => true,
        };
        self.slots.iter().all(had_time)
    }

    /// Adds to each member's record of reliability whether it turned up, where that is known.
    pub(super) fn learn_who_came(&self, matchmaker: &mut Matchmaker, cx: &Context) {
        let learning = matchmaker.config.learning();
        for invitation in &self.log.invitations {
            let has_come = invitation.arrived.is_some();
            if (has_come || invitation.answer == Answer::Absent)
                && let Some(example) = self.example(invitation.agent, cx)
            {
                matchmaker.add_experience(cx, |experience| {
                    experience.asked(invitation.role.as_str(), example, has_come, learning)
                });
            }
        }
    }
}
