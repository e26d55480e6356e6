//! Ends a request: dismisses its team, answers the requester, and learns who was to thank or to blame.

use greenroom_ontology::scoring::{Example, MemberResult, TeamResult};
use greenroom_world::games::Judge;
use greenroom_world::{AgentId, Name, Time};

use super::{Decision, Formation};
use crate::mediator::listings::is_in_society;
use crate::mediator::matchmaker::Matchmaker;
use crate::mediator::slot::Slot;
use crate::messages::{Answer, Deliver, Invitation, Member, Sorry, TeamOutcome, Terms};
use crate::runtime::Context;

/// One member's part in an outcome.
struct Credit {
    member: Member,
    was_replaced: bool,
    /// `None` where the evidence says nothing of the member.
    went_well: Option<bool>,
}

impl Formation {
    /// Dismisses the members, answers the requester, learns, and records the team for the last time.
    pub(super) fn end(&mut self, decision: Decision, matchmaker: &mut Matchmaker, cx: &mut Context) {
        let outcome = decision.outcome;
        // Members who were stood down may be booked for another team by now.
        if self.stood_down_at.is_none() {
            self.dismiss(self.slots.iter().flat_map(Slot::booked_agents), outcome, matchmaker, cx);
        }
        self.answer_requester(outcome, cx);
        if self.is_set_work() {
            self.learn_who_came(matchmaker, cx);
        }
        if self.tipped_until.is_some_and(|until| cx.time() < until) {
            self.tip_off_editor(cx.time(), matchmaker.config.evidence, cx);
        }
        if matches!(outcome, TeamOutcome::Succeeded | TeamOutcome::Failed) {
            self.learn(&decision, matchmaker, cx);
        }
        tracing::debug!(team = self.log.team, request = %self.log.recruit.request, ?outcome, because = %decision.because, "a request ends");
        self.log.believed = Some(outcome);
        self.log.because = Some(decision.because);
        cx.record(self.log.clone());
    }

    /// A requester who waits for deliveries gets them or `Sorry`. Any other requester was answered by the `Muster`,
    /// so it gets `Sorry` only if the team never formed.
    fn answer_requester(&mut self, outcome: TeamOutcome, cx: &mut Context) {
        let team = self.log.team;
        // If the requester has left, the answer is still posted, with no recipient.
        let recipient = if is_in_society(self.log.requester, cx) { Some(self.log.requester) } else { None };
        let expects_delivery = self.request.judge == Judge::Deliveries;
        if expects_delivery && outcome == TeamOutcome::Succeeded {
            let outputs = self.values.select(&cx.setting().ontology, self.request.wanted());
            self.log.outputs = outputs.clone();
            cx.send_all(recipient, Deliver { team, outputs });
        } else if expects_delivery || !self.has_formed() {
            cx.send_all(recipient, Sorry::new(team));
        }
    }

    /// Adds the outcome to the experience of each member and of the request. A team that never formed adds nothing.
    fn learn(&mut self, decision: &Decision, matchmaker: &mut Matchmaker, cx: &Context) {
        let Some(terms) = &self.log.terms else { return };
        let succeeded = decision.outcome == TeamOutcome::Succeeded;
        let ended_at = decision.happened_at.or(self.stood_down_at).unwrap_or(cx.time());
        let credits = self.assign_credit(terms, succeeded, &decision.players, ended_at);
        let learning = matchmaker.config.learning();
        let shares_outcome = self.request.judge == Judge::Events;
        let partners = Example::partnership(terms.members.iter().map(|member| member.agent.as_str()));
        for credit in &credits {
            let Member { agent, role, .. } = credit.member;
            let (Some(went_well), Some(mut example)) = (credit.went_well, self.example(agent, cx)) else {
                continue;
            };
            if shares_outcome && !credit.was_replaced {
                example.partners = partners.as_deref();
            }
            matchmaker.add_experience(cx, |experience| {
                experience.served(role.as_str(), example, went_well, learning)
            });
            let is_own = |invitation: &&mut Invitation| {
                invitation.agent == agent && invitation.answer == Answer::Accepted
            };
            if let Some(invitation) = self.log.invitations.iter_mut().rfind(is_own) {
                invitation.went_well = Some(went_well);
            }
        }
        let request = self.log.recruit.request.as_str();
        matchmaker.add_experience(cx, |experience| experience.finished(request, succeeded, learning));
        let result_of = |credit: &Credit| {
            MemberResult::new(
                credit.member.agent.as_str(),
                credit.member.role.as_str(),
                credit.was_replaced,
                credit.went_well,
            )
        };
        let subject = self.log.recruit.subject.map(Name::as_str);
        matchmaker.scorer.learn(&TeamResult::new(
            request,
            subject,
            succeeded,
            credits.iter().map(result_of).collect(),
        ));
    }

    /// Credit assignment. `players` are those whom the deciding event names.
    fn assign_credit(
        &self,
        terms: &Terms,
        succeeded: bool,
        players: &[AgentId],
        ended_at: Time,
    ) -> Vec<Credit> {
        let has_not_arrived = |slot: &Slot| slot.journey.is_some_and(|journey| journey.arrived_at.is_none());
        let was_anybody_missing = self.slots.iter().any(has_not_arrived);
        let mut credits = Vec::new();
        for slot in &self.slots {
            let Some(member) = slot.holder else { continue };
            let was_missing = has_not_arrived(slot) && !players.contains(&member.agent);
            let went_well = if self.request.judge != Judge::Events {
                slot.went_well
            } else if self.is_set_work() {
                // Those who were late or absent are learned from as unreliable, and their work was not put to the test.
                let was_tested = if succeeded { !was_missing } else { self.had_time_to_work(ended_at) };
                was_tested.then_some(succeeded)
            } else if succeeded && was_missing {
                // Others did the work. That counts against the member only if it was not coming.
                slot.journey.is_some_and(|journey| journey.is_absent).then_some(false)
            } else if !succeeded && was_anybody_missing && !has_not_arrived(slot) {
                // The member was there, and the failure is put down to those who were not.
                None
            } else {
                Some(succeeded)
            };
            credits.push(Credit { member, was_replaced: false, went_well });
        }
        // A member who was replaced did well only if the event that made the team succeed names it. One who did not
        // deliver, or did not come to set work, has been learned from as unreliable.
        for &member in &terms.replaced {
            let is_judged = self.request.judge != Judge::Deliveries && !self.is_set_work();
            let went_well = is_judged.then(|| succeeded && players.contains(&member.agent));
            credits.push(Credit { member, was_replaced: true, went_well });
        }
        credits
    }
}
