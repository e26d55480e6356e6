//! The state machine of one team, from the first invitation to its dismissal.
//!
//! Messages update the state, and [`Formation::advance`] then does whatever is due. The stages are:
//!
//! 1. `recruiting`: invite a provider to each slot, and an alternate after a refusal, a timeout or a loss.
//! 2. `working`: send `Muster` once every slot is held, and then call the roll or ask for deliveries.
//! 3. `outcome`: decide how the team did, dismiss it, answer the requester, and learn.

mod outcome;
mod recruiting;
mod working;

use std::collections::BTreeMap;

use greenroom_ontology::{Advert, Team};
use greenroom_world::games::RequestSpec;
use greenroom_world::{AgentId, Span, Time};

use super::concept_values::ConceptValues;
use super::matchmaker::{Matchmaker, is_in_society};
use super::slot::{PendingReply, Question, Slot};
use crate::messages::{Dismiss, Member, TeamLog, TeamOutcome};
use crate::runtime::Context;

/// How often to check that the members are still in the society, since no message says that one has left.
const PRESENCE_CHECK_INTERVAL: Span = Span::seconds(1);

pub(super) struct Formation {
    /// The team's row of `teams.jsonl`. Its `terms` are `None` until the team has formed.
    log: TeamLog,
    request: RequestSpec,
    slots: Vec<Slot>,
    /// The advert that each member had when it joined.
    adverts: BTreeMap<AgentId, Advert>,
    values: ConceptValues,
    /// Set once an event or the requester's verdict has settled the outcome.
    decision: Option<Decision>,
    /// When to stop waiting for evidence. It is set when the team forms.
    evidence_deadline: Option<Time>,
    next_roll_call: Option<Time>,
    /// Whether the members have changed since the last `Muster`.
    needs_muster: bool,
    /// Whether `log` has changed since it was last recorded.
    needs_recording: bool,
}

/// An outcome that evidence has settled.
#[derive(Clone, Copy)]
struct Decision {
    outcome: TeamOutcome,
    /// The player whom the deciding event names.
    player: Option<AgentId>,
}

impl Formation {
    /// Starts on the `chosen` team. With none, the first `advance` tells the requester so and ends.
    pub(super) fn new(mut log: TeamLog, chosen: Option<&Team>, cx: &Context) -> Self {
        let mut slots = Vec::new();
        if let Some(team) = chosen {
            for (providers, roles) in team.slots.iter().zip(&team.roles) {
                slots.push(Slot::new(providers, roles));
            }
        }
        log.chosen = chosen.map(|team| team.expression.clone());
        let request = cx.setting().requests.get(&log.recruit.request).cloned().unwrap_or_default();
        Self {
            slots,
            values: ConceptValues::from_request(&cx.setting().ontology, &request.inputs, &log.recruit.given),
            adverts: BTreeMap::new(),
            log,
            request,
            decision: None,
            evidence_deadline: None,
            next_roll_call: None,
            needs_muster: false,
            needs_recording: true,
        }
    }

    pub(super) fn has_member(&self, agent: AgentId) -> bool {
        self.slots.iter().any(|slot| slot.is_held_by(agent))
    }

    /// Whether every slot has been held at once, so that the team has been mustered.
    fn has_formed(&self) -> bool {
        self.log.terms.is_some()
    }

    /// When `advance` must next be called if no message comes first.
    pub(super) fn next_deadline(&self, now: Time) -> Time {
        let reply_deadlines =
            self.slots.iter().filter_map(|slot| slot.pending).map(|pending| pending.deadline);
        let deadlines = reply_deadlines.chain(self.evidence_deadline).chain(self.next_roll_call);
        deadlines.fold(now + PRESENCE_CHECK_INTERVAL, Time::min)
    }

    /// Does whatever is due, and returns whether the team goes on.
    pub(super) fn advance(&mut self, matchmaker: &mut Matchmaker, cx: &mut Context) -> bool {
        if let Some(outcome) = self.run_stages(matchmaker, cx) {
            self.end(outcome, matchmaker, cx);
            return false;
        }
        if self.needs_recording {
            self.needs_recording = false;
            cx.record(self.log.clone());
        }
        true
    }

    /// Returns the outcome as soon as there is one, and skips the later stages.
    fn run_stages(&mut self, matchmaker: &mut Matchmaker, cx: &mut Context) -> Option<TeamOutcome> {
        if let Some(decision) = self.decision {
            return Some(decision.outcome);
        }
        if self.slots.is_empty() {
            return Some(TeamOutcome::NoTeam);
        }
        if self.evidence_deadline.is_some_and(|deadline| cx.time() >= deadline) {
            return Some(self.outcome_without_evidence(matchmaker.config.silence));
        }
        if let Some(outcome) = self.fill_slots(matchmaker, cx) {
            return Some(outcome);
        }
        self.direct_work(matchmaker.config.evidence, cx)
    }

    /// Starts the timeout for a question. It allows for the network's latency there and back.
    fn await_reply(&mut self, slot_index: usize, member: Member, question: Question, cx: &Context) {
        let deadline = cx.time() + self.request.answer_within + cx.latency(member.agent) * 2;
        self.slots[slot_index].pending = Some(PendingReply { member, question, deadline });
        tracing::debug!(
            team = self.log.team,
            member = %member.agent,
            role = %member.role,
            ?question,
            "asks a provider"
        );
    }

    /// Cancels the agents' bookings, and sends `Dismiss` to those who were booked and are still in the society.
    fn dismiss(
        &self,
        agents: impl IntoIterator<Item = AgentId>,
        outcome: TeamOutcome,
        matchmaker: &mut Matchmaker,
        cx: &mut Context,
    ) {
        let mut recipients = Vec::new();
        for agent in agents {
            let was_booked = matchmaker.booked.remove(&agent);
            if was_booked && is_in_society(agent, cx) {
                recipients.push(agent);
            }
        }
        if !recipients.is_empty() {
            cx.send_all(recipients, Dismiss { team: self.log.team, outcome });
        }
    }
}
