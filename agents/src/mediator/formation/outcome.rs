//! Decides how a team did, from events, from the requester's verdict or from silence, and then ends the team and
//! learns from it.

use greenroom_world::games::Judge;
use greenroom_world::{AgentId, Name, Time};

use super::{Decision, Formation};
use crate::mediator::config::Silence;
use crate::mediator::matchmaker::{Matchmaker, is_in_society};
use crate::mediator::slot::Slot;
use crate::messages::{Answer, Claim, Deliver, Member, Sorry, TeamOutcome, Terms, Verdict};
use crate::runtime::Context;

impl Formation {
    /// Takes an event as evidence. The first event that settles the team's terms decides the outcome.
    pub(in crate::mediator) fn on_event(
        &mut self,
        time: Time,
        kind: Name,
        subject: Name,
        player: Option<AgentId>,
    ) {
        if self.decision.is_none()
            && let Some(terms) = &self.log.terms
            && let Some(outcome) = terms.judge(time, kind, subject, player)
        {
            tracing::debug!(
                team = self.log.team,
                %kind,
                %subject,
                ?outcome,
                "evidence settles a team's outcome"
            );
            self.decision = Some(Decision { outcome, player });
        }
    }

    /// Takes a member's or an editor's claim as evidence, just as if it were an event.
    pub(in crate::mediator) fn on_claim(&mut self, claim: &Claim, cx: &Context) {
        self.on_event(claim.noticed(cx.time()), claim.kind, claim.subject, claim.player);
    }

    /// Takes the requester's verdict on each member. The team succeeded unless some member did badly.
    pub(in crate::mediator) fn on_verdict(&mut self, verdict: &Verdict, from: AgentId) {
        let may_judge = from == self.log.requester && self.request.judge == Judge::Requester;
        if !may_judge || !self.has_formed() {
            return;
        }
        for slot in &mut self.slots {
            slot.went_well = slot.holder.and_then(|holder| verdict.members.get(&holder.agent).copied());
        }
        let has_failed = self.slots.iter().any(|slot| slot.went_well == Some(false));
        let outcome = if has_failed { TeamOutcome::Failed } else { TeamOutcome::Succeeded };
        tracing::debug!(team = self.log.team, %from, ?outcome, "takes the requester's verdict");
        self.decision = Some(Decision { outcome, player: None });
    }

    /// The outcome of a team whose deadline has passed with nothing to settle it.
    pub(super) fn outcome_without_evidence(&self, silence: Silence) -> TeamOutcome {
        match self.request.judge {
            Judge::Events => match silence {
                Silence::Uneventful => match &self.log.terms {
                    Some(terms) => terms.by_default(),
                    None => TeamOutcome::Unknown,
                },
                Silence::Success => TeamOutcome::Succeeded,
                Silence::Failure => TeamOutcome::Failed,
                Silence::Unknown => TeamOutcome::Unknown,
            },
            Judge::Deliveries => TeamOutcome::Failed,
            _ => TeamOutcome::Unknown,
        }
    }

    /// Dismisses the members, answers the requester, learns, and records the team for the last time.
    pub(super) fn end(&mut self, outcome: TeamOutcome, matchmaker: &mut Matchmaker, cx: &mut Context) {
        self.dismiss(self.slots.iter().flat_map(Slot::booked_agents), outcome, matchmaker, cx);
        self.answer_requester(outcome, cx);
        if outcome != TeamOutcome::Unknown {
            self.learn(outcome == TeamOutcome::Succeeded, matchmaker, cx);
        }
        tracing::debug!(
            team = self.log.team,
            request = %self.log.recruit.request,
            ?outcome,
            "a request ends"
        );
        self.log.believed = Some(outcome);
        cx.record(self.log.clone());
    }

    /// A requester who waits for deliveries gets them or `Sorry`. Any other requester was answered by the `Muster`,
    /// so it gets `Sorry` only if the team never formed.
    fn answer_requester(&self, outcome: TeamOutcome, cx: &mut Context) {
        let team = self.log.team;
        // If the requester has left, the answer is still posted, with no recipient.
        let recipient = if is_in_society(self.log.requester, cx) { Some(self.log.requester) } else { None };
        let expects_delivery = self.request.judge == Judge::Deliveries;
        if expects_delivery && outcome == TeamOutcome::Succeeded {
            let names = self.request.outputs.iter().map(String::as_str);
            let outputs = self.values.select(&cx.setting().ontology, names);
            cx.send_all(recipient, Deliver { team, outputs });
        } else if expects_delivery || !self.has_formed() {
            cx.send_all(recipient, Sorry { team });
        }
    }

    /// Adds the outcome to the experience of each member and of the request. A team that never formed adds nothing.
    fn learn(&mut self, succeeded: bool, matchmaker: &mut Matchmaker, cx: &Context) {
        let Some(terms) = &self.log.terms else { return };
        for (member, went_well) in self.assign_credit(terms, succeeded) {
            matchmaker.learn_quality(&member, &self.adverts[&member.agent], went_well, cx);
            for invitation in &mut self.log.invitations {
                if invitation.agent == member.agent && invitation.answer == Answer::Accepted {
                    invitation.went_well = Some(went_well);
                }
            }
        }
        let request = self.log.recruit.request.as_str();
        let learning = matchmaker.config.learning();
        matchmaker.experience(cx).finished(request, succeeded, learning);
        let members: Vec<_> =
            terms.members.iter().map(|member| (member.role.as_str(), member.agent.as_str())).collect();
        matchmaker.scorer.finished(request, &members, succeeded);
    }

    /// Credit assignment: each member of whom it is known, with whether its work went well.
    fn assign_credit(&self, terms: &Terms, succeeded: bool) -> Vec<(Member, bool)> {
        // Where events judge the team, its members share its outcome.
        let shared_outcome = if self.request.judge == Judge::Events { Some(succeeded) } else { None };
        let mut credit = Vec::new();
        for slot in &self.slots {
            if let Some(holder) = slot.holder
                && let Some(went_well) = slot.went_well.or(shared_outcome)
            {
                credit.push((holder, went_well));
            }
        }
        // A member who was replaced did well only if the event that made the team succeed names it.
        if self.request.judge != Judge::Deliveries {
            let deciding_player = self.decision.and_then(|decision| decision.player);
            for &member in &terms.replaced {
                credit.push((member, succeeded && deciding_player == Some(member.agent)));
            }
        }
        credit
    }
}
