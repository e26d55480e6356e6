//! Directs a team whose slots are all held: the muster that announces it, roll calls, and requests for deliveries.

use std::collections::BTreeSet;

use greenroom_ontology::{ConceptId, Ontology};
use greenroom_world::games::Judge;
use greenroom_world::{AgentId, Span, Time};

use super::{Decision, Formation};
use crate::mediator::config::{Evidence, MediatorConfig};
use crate::mediator::listings::is_in_society;
use crate::mediator::slot::{Question, Slot};
use crate::messages::{Ask, Deliver, Member, Muster, TeamOutcome, Terms, Tip};
use crate::runtime::{Context, Offer};

/// How long to wait past a team's deadline, because word of an event at the last moment takes time to arrive.
const DEFAULT_GRACE: Span = Span::millis(300);

impl Formation {
    /// Does nothing while a slot has no holder. Returns a decision once a team's deliveries are over.
    pub(super) fn direct_work(&mut self, evidence: Evidence, cx: &mut Context) -> Option<Decision> {
        if self.slots.is_empty() {
            return None;
        }
        let members: Vec<Member> = self.slots.iter().map(|slot| slot.holder).collect::<Option<_>>()?;
        if self.needs_muster {
            self.needs_muster = false;
            self.muster(&members, evidence, cx);
        }
        if self.request.judge == Judge::Deliveries {
            return self.ask_for_deliveries(&members, cx);
        }
        if self.next_roll_call.is_some_and(|time| cx.time() >= time) {
            self.call_roll(&members, cx);
        }
        None
    }

    /// Tells the members and the requester who is in the team. The first muster fixes the team's terms.
    fn muster(&mut self, members: &[Member], evidence: Evidence, cx: &mut Context) {
        let mut recipients: BTreeSet<AgentId> = members.iter().map(|member| member.agent).collect();
        recipients.insert(self.log.requester);
        recipients.retain(|&agent| is_in_society(agent, cx));
        let terms = match &self.log.terms {
            Some(terms) => terms.clone(),
            None => self.form(members, &recipients, evidence, cx),
        };
        self.needs_recording = true;
        let team = self.log.team;
        tracing::debug!(team, request = %self.log.recruit.request, members = members.len(), "musters a team");
        cx.send_all(recipients, Muster::new(team, self.log.recruit.clone(), terms));
    }

    /// Fixes the team's terms, and starts its clocks. Evidence may come from any of `informants`, or the editor.
    fn form(
        &mut self,
        members: &[Member],
        informants: &BTreeSet<AgentId>,
        evidence: Evidence,
        cx: &mut Context,
    ) -> Terms {
        let now = cx.time();
        let recruit = &self.log.recruit;
        let mut terms = Terms::new(members.to_vec(), now, &self.request, recruit.subject);
        terms.until = self.deadline(now);
        terms.side = Some(self.log.side);
        if recruit.subject.is_some() {
            terms.spoilers = self.scope.endings(cx.setting());
        }
        if recruit.place.is_some() && members.len() > 1 {
            terms.gather = self.request.gather;
        }

        let delay = match self.request.judge {
            Judge::Events if evidence == Evidence::Press => MediatorConfig::PRESS_GRACE,
            Judge::Requester => self.request.answer_within,
            _ => DEFAULT_GRACE,
        };
        let latency =
            informants.iter().chain(&cx.editor()).map(|&agent| cx.latency(agent)).max().unwrap_or_default();
        self.grace = delay + latency * 2;
        self.evidence_deadline = Some(terms.until + self.grace);
        self.next_roll_call = self.request.roll_call.map(|interval| now + interval);
        self.log.terms = Some(terms.clone());
        // How an incident ended can be seen afterwards, so nobody need watch until then.
        let is_incident =
            self.log.recruit.subject.is_some_and(|subject| cx.setting().stage.sites.get(subject).is_some());
        if !is_incident || !self.is_set_work() {
            self.tip_off_editor(terms.until, evidence, cx);
        }
        terms
    }

    /// Where the press is to say how the team did, tells the editor to watch its subject `until` some time.
    pub(super) fn tip_off_editor(&mut self, until: Time, evidence: Evidence, cx: &mut Context) {
        if evidence == Evidence::Press
            && self.request.judge == Judge::Events
            && let Some(subject) = self.log.recruit.subject
            && let Some(editor) = cx.editor()
            && cx.directory().profile(editor).is_some_and(|profile| profile.offers.contains(&Offer::TIPS))
        {
            self.tipped_until = Some(until);
            cx.send(editor, Tip::new(self.log.team, subject, until));
        }
    }

    /// Asks each member to confirm that it is still at work, and schedules the next roll call.
    fn call_roll(&mut self, members: &[Member], cx: &mut Context) {
        self.next_roll_call = self.request.roll_call.map(|interval| cx.time() + interval);
        for (index, &member) in members.iter().enumerate() {
            if self.slots[index].pending.is_none() && is_in_society(member.agent, cx) {
                self.send_invite(index, member, Question::RollCall, cx);
            }
        }
    }

    /// Returns the decision once no reply is pending. After one bad delivery, no more members are asked.
    fn ask_for_deliveries(&mut self, members: &[Member], cx: &mut Context) -> Option<Decision> {
        let has_failed = self.slots.iter().any(|slot| slot.went_well == Some(false));
        if !has_failed {
            self.ask_ready_members(members, cx);
        }
        if self.slots.iter().any(|slot| slot.pending.is_some()) {
            return None;
        }
        if has_failed {
            return Some(Decision::new(TeamOutcome::Failed, "a delivery lacked an output"));
        }
        Some(Decision::new(TeamOutcome::Succeeded, "every member delivered"))
    }

    /// Sends `Ask` to each member whose inputs have all arrived.
    fn ask_ready_members(&mut self, members: &[Member], cx: &mut Context) {
        let ontology = &cx.setting().ontology;
        let first_unfinished = self.slots.iter().position(|slot| slot.went_well.is_none());
        for (index, &member) in members.iter().enumerate() {
            let slot = &self.slots[index];
            if slot.went_well.is_some() || slot.pending.is_some() {
                continue;
            }
            let needed = inputs_of(&member, ontology);
            let has_inputs = needed.iter().all(|&input| self.values.get(ontology, input).is_some());
            // The first unfinished member is asked anyway, since a partial match may have inputs that never come.
            if has_inputs || Some(index) == first_unfinished {
                self.await_reply(index, member, Question::Delivery, cx);
                let names = needed.iter().map(|&input| ontology.concepts().name(input));
                let inputs = self.values.select(ontology, names);
                cx.send(member.agent, Ask { team: self.log.team, role: member.role, inputs });
            }
        }
    }

    /// Takes a delivery that was asked for. It went well if it has every output of the member's role.
    pub(in crate::mediator) fn on_delivery(&mut self, delivery: &Deliver, from: AgentId, cx: &Context) {
        let was_asked = |slot: &Slot| {
            slot.pending_from(from).is_some_and(|pending| pending.question == Question::Delivery)
        };
        let Some(slot) = self.slots.iter_mut().find(|slot| was_asked(slot)) else { return };
        let Some(pending) = slot.pending.take() else { return };
        let ontology = &cx.setting().ontology;
        slot.went_well = match ontology.role_id(pending.member.role.as_str()) {
            Some(role) => {
                let is_complete =
                    self.values.add_delivery(ontology, &ontology.role(role).outputs, &delivery.outputs);
                tracing::debug!(team = self.log.team, %from, is_complete, "takes a delivery");
                Some(is_complete)
            }
            None => None,
        };
    }
}

/// The concepts that the member's role needs.
fn inputs_of<'a>(member: &Member, ontology: &'a Ontology) -> &'a [ConceptId] {
    match ontology.role_id(member.role.as_str()) {
        Some(role) => &ontology.role(role).inputs,
        None => &[],
    }
}
