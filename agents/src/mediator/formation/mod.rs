//! The state machine of one request, from its arrival to the dismissal of its team.
//!
//! Messages update the state, and [`Formation::advance`] then does whatever is due. The stages are:
//!
//! 1. Waiting, until the mediator gives it a team with [`Formation::staff`].
//! 2. `recruiting`: invite a provider to each slot, and an alternate after a refusal, a timeout or a loss.
//! 3. `working`: send `Muster` once every slot is held, and then call the roll or ask for deliveries. Meanwhile
//!    `travel` follows the members to the place, and `evidence` watches for the outcome. `set_work` adds what holds
//!    only for work that takes a set time.
//! 4. `outcome`: dismiss the team, answer the requester, and learn.

mod evidence;
mod outcome;
mod recruiting;
mod set_work;
mod travel;
mod working;

use std::collections::BTreeMap;

use greenroom_ontology::Advert;
use greenroom_ontology::scoring::Example;
use greenroom_world::games::{Judge, RequestSpec};
use greenroom_world::{AgentId, Name, Span, Time};

use super::concept_values::ConceptValues;
use super::listings::is_in_society;
use super::matchmaker::{Matchmaker, Selection, Shortage, has_several_requests};
use super::pool::Demand;
use super::slot::{PendingReply, Question, Slot};
use crate::messages::{Dismiss, Member, TeamLog, TeamOutcome};
use crate::requests::Scope;
use crate::runtime::Context;

/// How often to check that the members are still in the society, since no message says that one has left.
const PRESENCE_CHECK_INTERVAL: Span = Span::seconds(1);
/// How often a request that is waiting for providers is tried again.
const RETRY_INTERVAL: Span = Span::seconds(2);
/// A provider who turns a waiting request down is not asked again for this long.
const PASSED_OVER_FOR: Span = Span::seconds(10);

pub(super) struct Formation {
    /// The team's row of `teams.jsonl`. Its `terms` are `None` until the team has formed.
    log: TeamLog,
    request: RequestSpec,
    scope: Scope,
    /// Empty while the request waits for a team.
    slots: Vec<Slot>,
    /// While it waits: when to look for a team next, and why the last look found none.
    next_try_at: Time,
    shortage: Shortage,
    /// What was known of each provider when it was invited.
    invitees: BTreeMap<AgentId, Invitee>,
    /// The data known so far: the request's inputs, and what members have delivered.
    values: ConceptValues,
    /// The latest that members have told of the subject: its state, and when it was seen so.
    last_sighting: Option<(Name, Time)>,
    /// Until when the editor has been asked to watch the subject.
    tipped_until: Option<Time>,
    /// When the editor last said that a reporter had the subject in view.
    watched_at: Option<Time>,
    /// When the members saw that set work was over, if they have been freed while the outcome is awaited.
    stood_down_at: Option<Time>,
    /// When the members of set work are next compared with those who are free.
    review_at: Time,
    /// Set once the outcome is settled.
    decision: Option<Decision>,
    /// When to stop waiting for evidence, deliveries or a verdict. It is set when the team forms, and `give_up`
    /// brings it forward.
    evidence_deadline: Option<Time>,
    /// How long word of an event may take to arrive.
    grace: Span,
    /// Why the team was found to have nothing more to do, before its deadline.
    gave_up_because: Option<&'static str>,
    is_cancelled: bool,
    next_roll_call: Option<Time>,
    /// Whether the terms have changed since the last `Muster`.
    needs_muster: bool,
    /// Whether `log` has changed since it was last recorded.
    needs_recording: bool,
}

/// A provider as it was when it was invited. It is learned from as that, whatever it has advertised since.
struct Invitee {
    advert: Advert,
    /// The length of its route to the team's place.
    metres: Option<f64>,
    /// When it turned the invitation down, if it did.
    refused_at: Option<Time>,
}

/// How a request ends, as the mediator believes.
#[derive(Clone)]
struct Decision {
    outcome: TeamOutcome,
    because: String,
    /// The players whom the deciding event names.
    players: Vec<AgentId>,
    /// When that event happened, at the latest.
    happened_at: Option<Time>,
}

impl Decision {
    fn new(outcome: TeamOutcome, because: impl Into<String>) -> Self {
        Self { outcome, because: because.into(), players: Vec::new(), happened_at: None }
    }
}

impl Formation {
    /// A request that is waiting for a team.
    pub(super) fn new(log: TeamLog, cx: &Context) -> Self {
        let request = cx.setting().requests.get(&log.recruit.request).cloned().unwrap_or_default();
        Self {
            scope: Scope::of(&request, log.side, cx.setting()),
            slots: Vec::new(),
            next_try_at: cx.time(),
            shortage: Shortage::default(),
            invitees: BTreeMap::new(),
            values: ConceptValues::from_request(&cx.setting().ontology, &request.inputs, &log.recruit.given),
            log,
            request,
            last_sighting: None,
            tipped_until: None,
            watched_at: None,
            stood_down_at: None,
            review_at: cx.time(),
            decision: None,
            evidence_deadline: None,
            grace: Span::default(),
            gave_up_because: None,
            is_cancelled: false,
            next_roll_call: None,
            needs_muster: false,
            needs_recording: true,
        }
    }

    pub(super) fn log(&self) -> &TeamLog {
        &self.log
    }

    /// Whether the request is open and has no team.
    pub(super) fn is_waiting(&self) -> bool {
        self.slots.is_empty() && self.decision.is_none()
    }

    pub(super) fn is_due_for_staffing(&self, now: Time) -> bool {
        self.is_waiting() && now >= self.next_try_at
    }

    /// What the request asks for now, unless the society has no such request.
    pub(super) fn demand<'run>(&self, cx: &Context<'run>) -> Option<Demand<'run>> {
        let recruit = &self.log.recruit;
        let spec = cx.setting().requests.get(&recruit.request)?;
        let has_lately_refused =
            |invitee: &Invitee| invitee.refused_at.is_some_and(|time| cx.time() - time < PASSED_OVER_FOR);
        Some(Demand {
            subject: recruit.subject,
            place: recruit.place,
            deadline: self.deadline(cx.time()),
            value: recruit.value.unwrap_or(spec.value),
            may_wait: self.may_wait(),
            passed_over: self
                .invitees
                .iter()
                .filter(|(_, invitee)| has_lately_refused(invitee))
                .map(|(&agent, _)| agent)
                .collect(),
            ..Demand::new(recruit.request, spec, self.log.side, cx.time())
        })
    }

    /// Starts on the selected team. With none, the request waits if it may, and otherwise ends.
    pub(super) fn staff(&mut self, selection: Selection, cx: &mut Context) {
        let Selection { found, team, shortage, reasons, sent_ahead } = selection;
        let now = cx.time();
        self.log.proved_cheapest = found.cheapest.is_some_and(|cheapest| cheapest.proved);
        self.log.candidates = found.teams;
        self.log.missing = found.missing;
        let Some(team) = team else {
            self.shortage = shortage;
            self.next_try_at = now + RETRY_INTERVAL;
            if self.may_wait() {
                self.send_ahead(sent_ahead, cx);
            } else {
                self.decision = Some(self.decision_without_team());
            }
            return;
        };
        tracing::debug!(team = self.log.team, chosen = %team.expression, explored = found.explored, "chooses a team");
        self.slots = team
            .slots
            .iter()
            .zip(&team.roles)
            .map(|(providers, roles)| Slot::new(providers, roles))
            .collect();
        self.log.chosen = Some(team.expression);
        self.log.explored = found.explored;
        self.log.reasons = reasons;
        self.needs_recording = true;
    }

    /// Ends the request at its next `advance`, unless its outcome is settled already.
    pub(super) fn call_off(&mut self, outcome: TeamOutcome, because: impl Into<String>) {
        self.decision.get_or_insert_with(|| Decision::new(outcome, because));
    }

    pub(super) fn has_member(&self, agent: AgentId) -> bool {
        self.slots.iter().any(|slot| slot.is_held_by(agent))
    }

    /// Whether the request is for this side, of this name and about this subject, and events are to judge it.
    pub(super) fn is_same_work_as(&self, other: &TeamLog) -> bool {
        let recruit = &self.log.recruit;
        self.decision.is_none()
            && self.request.judge == Judge::Events
            && recruit.subject.is_some()
            && (self.log.side, recruit.request, recruit.subject)
                == (other.side, other.recruit.request, other.recruit.subject)
    }

    /// How many teams may do the request's work on one subject at a time.
    pub(super) fn at_once(&self) -> usize {
        self.request.at_once
    }

    /// Whether every slot has been held at once, so that the team has been mustered.
    fn has_formed(&self) -> bool {
        self.log.terms.is_some()
    }

    /// A requester that gives its own deadline waits until then for providers to be free.
    fn may_wait(&self) -> bool {
        self.log.recruit.deadline.is_some()
    }

    /// When the work must be done. A request's own `deadline` runs from when its team forms.
    fn deadline(&self, now: Time) -> Time {
        let of_terms = self.log.terms.as_ref().map(|terms| terms.until);
        of_terms.or(self.log.recruit.deadline).unwrap_or(now + self.request.deadline)
    }

    /// When `advance` must next be called if no message comes first.
    pub(super) fn next_deadline(&self, now: Time) -> Time {
        let reply_deadlines =
            self.slots.iter().filter_map(|slot| slot.pending).map(|pending| pending.deadline);
        let deadlines = reply_deadlines.chain(self.evidence_deadline).chain(self.next_roll_call);
        deadlines.fold(now + PRESENCE_CHECK_INTERVAL, Time::min)
    }

    /// Does whatever is due, and returns whether the request stays open.
    pub(super) fn advance(&mut self, matchmaker: &mut Matchmaker, cx: &mut Context) -> bool {
        if let Some(decision) = self.run_stages(matchmaker, cx) {
            self.end(decision, matchmaker, cx);
            return false;
        }
        if self.needs_recording {
            self.needs_recording = false;
            cx.record(self.log.clone());
        }
        true
    }

    /// Returns the decision as soon as there is one, and skips the later stages.
    fn run_stages(&mut self, matchmaker: &mut Matchmaker, cx: &mut Context) -> Option<Decision> {
        if self.decision.is_some() {
            return self.decision.take();
        }
        if self.slots.is_empty() {
            let is_too_late = self.may_wait() && cx.time() + self.request.work >= self.deadline(cx.time());
            return is_too_late.then(|| self.decision_without_team());
        }
        if self.has_formed() && !self.scope.includes(cx.percept().phase) {
            self.give_up("its phase of the game is over", cx.time());
        }
        if self.evidence_deadline.is_some_and(|deadline| cx.time() >= deadline) {
            return Some(self.decision_without_evidence(matchmaker, cx));
        }
        if self.stood_down_at.is_some() {
            return None;
        }
        self.follow_members(matchmaker, cx);
        self.review_members(matchmaker, cx);
        if let Some(decision) = self.fill_slots(matchmaker, cx) {
            return Some(decision);
        }
        self.direct_work(matchmaker.config.evidence, cx)
    }

    fn decision_without_team(&self) -> Decision {
        match self.shortage {
            Shortage::Providers | Shortage::Turn if !self.invitees.is_empty() => {
                Decision::new(TeamOutcome::Declined, "nobody would fill one of the slots")
            }
            Shortage::Providers => {
                Decision::new(TeamOutcome::NoTeam, "the free providers could not make a team")
            }
            Shortage::Turn => {
                Decision::new(TeamOutcome::NoTeam, "the providers were wanted more for other work")
            }
            Shortage::Scorer => Decision::new(TeamOutcome::NoTeam, "the scorer ruled out every candidate"),
            Shortage::Subject => Decision::new(TeamOutcome::Needless, "another team had that work"),
            Shortage::Time if self.request.within.is_some() => Decision::new(
                TeamOutcome::NotWorthIt,
                "no team was near enough for the request's `within` and deadline",
            ),
            Shortage::Time => Decision::new(TeamOutcome::NotWorthIt, "no team could get there in time"),
            Shortage::Worth => Decision::new(
                TeamOutcome::NotWorthIt,
                "success was too unlikely for the time that it would take",
            ),
        }
    }

    /// An invited provider as the classifiers are to learn from it.
    fn example(&self, agent: AgentId, cx: &Context) -> Option<Example<'_>> {
        let invitee = self.invitees.get(&agent)?;
        // The planner knows what distance does to set work, so there is nothing to learn about it.
        let metres = if self.is_set_work() { None } else { invitee.metres };
        Some(Example {
            request: has_several_requests(cx).then(|| self.log.recruit.request.as_str()),
            metres,
            ..Example::new(agent.as_str(), &invitee.advert)
        })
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
            let was_booked = matchmaker.listings.booked.remove(&agent);
            if was_booked && is_in_society(agent, cx) {
                recipients.push(agent);
            }
        }
        if !recipients.is_empty() {
            cx.send_all(recipients, Dismiss::new(self.log.team, outcome));
        }
    }
}
