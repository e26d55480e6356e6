//! The life of one team, from the first invitation to its dismissal.

use std::collections::{BTreeMap, BTreeSet};

use greenroom_ontology::{Advert, Team};
use greenroom_world::games::{Judge, RequestSpec};
use greenroom_world::{AgentId, Name, Span, Time};

use super::goods::Goods;
use super::office::{Office, is_there};
use super::vacancy::{Awaited, Question, Vacancy};
use super::{Evidence, MediatorConfig, Silence};
use crate::messages::{
    Answer, Ask, Deliver, Dismiss, Invitation, Invite, Member, Muster, Sorry, TeamLog, TeamOutcome, Terms,
    Verdict,
};
use crate::runtime::Context;

/// Word of an event at the very deadline takes a moment to arrive.
const GRACE: Span = Span::millis(300);
/// How often to look whether the members are still in the society.
const LOOK_EVERY: Span = Span::seconds(1);

pub(super) struct Formation {
    log: TeamLog,
    request: RequestSpec,
    slots: Vec<Vacancy>,
    /// Each member's, when it joined.
    adverts: BTreeMap<AgentId, Advert>,
    goods: Goods,
    /// The outcome, once evidence has settled it, and whom that evidence names.
    verdict: Option<(TeamOutcome, Option<AgentId>)>,
    /// When to stop waiting for evidence.
    closes_at: Option<Time>,
    roll_call_at: Option<Time>,
    /// Whether the members have changed since they were last mustered.
    has_changed: bool,
    has_news: bool,
}

impl Formation {
    pub(super) fn new(mut log: TeamLog, chosen: Option<&Team>, cx: &Context) -> Self {
        log.chosen = chosen.map(|team| team.expression.clone());
        let request = cx.setting().requests.get(&log.recruit.request).cloned().unwrap_or_default();
        let slots = chosen.iter().flat_map(|team| team.slots.iter().zip(&team.roles));
        Self {
            slots: slots.map(|(providers, roles)| Vacancy::new(providers, roles)).collect(),
            goods: Goods::given(&cx.setting().ontology, &request.inputs, &log.recruit.given),
            adverts: BTreeMap::new(),
            log,
            request,
            verdict: None,
            closes_at: None,
            roll_call_at: None,
            has_changed: false,
            has_news: true,
        }
    }

    pub(super) fn has_member(&self, agent: AgentId) -> bool {
        self.slots.iter().any(|slot| slot.is_held_by(agent))
    }

    /// An answer from somebody who was not asked, or is too late, changes nothing; but a member may give up at any time.
    pub(super) fn answered(&mut self, agent: AgentId, answer: Answer, office: &mut Office, cx: &mut Context) {
        let is_concerned = |slot: &Vacancy| slot.awaits(agent).is_some() || slot.is_held_by(agent);
        let Some(place) = self.slots.iter().position(is_concerned) else { return };
        let (slot, is_yes) = (&mut self.slots[place], answer == Answer::Accepted);
        let question = slot.awaits(agent).filter(|&question| !is_yes || question != Question::Delivery);
        let Some(Awaited { from: member, question, .. }) = slot.awaited.take_if(|_| question.is_some())
        else {
            slot.wants_relief |= !is_yes && slot.went_well.is_none();
            return;
        };
        if question == Question::Invitation || !is_yes {
            self.log.invitations.push(Invitation { agent, role: member.role, answer, went_well: None });
            self.has_news = true;
        }
        office.asked(&member, is_yes, cx);
        match (question, is_yes) {
            (Question::Invitation, true) => self.seat(place, member, office, cx),
            // Its yes may have been lost or be on its way, and would keep it from other teams.
            (Question::Invitation, false) if answer == Answer::Silent => {
                self.release([agent], TeamOutcome::Unfinished, office, cx)
            }
            (Question::Invitation, false) => drop(office.booked.remove(&agent)),
            _ => slot.wants_relief |= !is_yes,
        }
    }

    fn seat(&mut self, place: usize, mut member: Member, office: &mut Office, cx: &mut Context) {
        member.from = self.log.terms.as_ref().map(|_| cx.time());
        self.adverts.insert(member.agent, office.advert(&member));
        let slot = &mut self.slots[place];
        (slot.wants_relief, self.has_changed) = (false, true);
        let Some(old) = slot.holder.replace(member) else { return };
        if let Some(terms) = &mut self.log.terms {
            terms.members[place] = member;
            terms.replaced.push(Member { until: Some(cx.time()), ..old });
        }
        self.release([old.agent], TeamOutcome::Unfinished, office, cx);
    }

    fn release(
        &self,
        agents: impl IntoIterator<Item = AgentId>,
        outcome: TeamOutcome,
        office: &mut Office,
        cx: &mut Context,
    ) {
        let agents: Vec<AgentId> =
            agents.into_iter().filter(|agent| office.booked.remove(agent) && is_there(*agent, cx)).collect();
        if !agents.is_empty() {
            cx.send_all(agents, Dismiss { team: self.log.team, outcome });
        }
    }

    /// Takes word of an event.
    pub(super) fn heard(&mut self, time: Time, kind: Name, subject: Name, player: Option<AgentId>) {
        let outcome = || self.log.terms.as_ref()?.judge(time, kind, subject, player);
        self.verdict = self.verdict.or_else(|| Some((outcome()?, player)));
    }

    pub(super) fn delivered(&mut self, delivery: &Deliver, from: AgentId, cx: &Context) {
        let Some(slot) = self.slots.iter_mut().find(|slot| slot.awaits(from) == Some(Question::Delivery))
        else {
            return;
        };
        let ontology = &cx.setting().ontology;
        let role = slot.awaited.take().and_then(|awaited| ontology.role_id(awaited.from.role.as_str()));
        slot.went_well =
            role.map(|role| self.goods.receive(ontology, &ontology.role(role).outputs, &delivery.outputs));
    }

    pub(super) fn judged(&mut self, verdict: &Verdict, from: AgentId) {
        if from == self.log.requester && self.request.judge == Judge::Requester && self.log.terms.is_some() {
            self.slots.iter_mut().for_each(|slot| {
                slot.went_well = slot.holder.and_then(|holder| verdict.members.get(&holder.agent).copied())
            });
            let all_well = self.slots.iter().all(|slot| slot.went_well != Some(false));
            self.verdict = Some((if all_well { TeamOutcome::Succeeded } else { TeamOutcome::Failed }, None));
        }
    }

    /// When something will next be due if no message comes.
    pub(super) fn next_deadline(&self, now: Time) -> Time {
        let answers = self.slots.iter().filter_map(|slot| slot.awaited).map(|awaited| awaited.until);
        answers.chain(self.closes_at).chain(self.roll_call_at).fold(now + LOOK_EVERY, Time::min)
    }

    /// Does whatever is due. False once the team is over.
    pub(super) fn advance(&mut self, office: &mut Office, cx: &mut Context) -> bool {
        let is_late = self.closes_at.is_some_and(|time| cx.time() >= time);
        let outcome = (self.verdict.map(|(outcome, _)| outcome))
            .or_else(|| self.slots.is_empty().then_some(TeamOutcome::NoTeam))
            .or_else(|| is_late.then(|| self.by_silence(office.config.silence)))
            .or_else(|| self.fill_slots(office, cx))
            .or_else(|| self.put_to_work(office, cx));
        match outcome {
            Some(outcome) => self.end(outcome, office, cx),
            None if std::mem::take(&mut self.has_news) => cx.record(self.log.clone()),
            None => {}
        }
        outcome.is_none()
    }

    fn by_silence(&self, silence: Silence) -> TeamOutcome {
        match (self.request.judge, silence, &self.log.terms) {
            (Judge::Events, Silence::Uneventful, Some(terms)) => terms.by_default(),
            (Judge::Events, Silence::Success, _) => TeamOutcome::Succeeded,
            (Judge::Events, Silence::Failure, _) | (Judge::Deliveries, ..) => TeamOutcome::Failed,
            _ => TeamOutcome::Unknown,
        }
    }

    fn fill_slots(&mut self, office: &mut Office, cx: &mut Context) -> Option<TeamOutcome> {
        for place in 0..self.slots.len() {
            if let Some(awaited) = self.slots[place].awaited.filter(|awaited| cx.time() >= awaited.until) {
                self.answered(awaited.from.agent, Answer::Silent, office, cx);
            }
        }
        let is_gone = |slot: &Vacancy, cx: &Context| {
            slot.went_well.is_none() && !slot.holder.is_some_and(|holder| is_there(holder.agent, cx))
        };
        for place in 0..self.slots.len() {
            let slot = &mut self.slots[place];
            slot.wants_relief |= slot.holder.is_some() && is_gone(slot, cx);
            if !slot.is_open() {
                continue;
            }
            match slot
                .untried
                .iter()
                .position(|member| office.is_free(member, cx))
                .and_then(|next| slot.untried.remove(next))
            {
                Some(member) => {
                    office.booked.insert(member.agent);
                    self.put(Question::Invitation, place, member, cx);
                }
                None if self.log.terms.is_none() && is_gone(slot, cx) => return Some(TeamOutcome::Declined),
                None if self.log.terms.is_some() && self.request.judge == Judge::Deliveries => {
                    return Some(TeamOutcome::Failed);
                }
                // A dead member will be back, and the others may do without one that has left.
                None => slot.wants_relief = false,
            }
        }
        let is_deserted = self.slots.iter().all(|slot| slot.awaited.is_none() && is_gone(slot, cx));
        (is_deserted && self.request.failure.is_none()).then_some(TeamOutcome::Failed)
    }

    fn put(&mut self, question: Question, place: usize, member: Member, cx: &mut Context) {
        let (team, role, ontology) = (self.log.team, member.role, &cx.setting().ontology);
        let until = cx.time() + self.request.answer_within + cx.latency(member.agent) * 2;
        self.slots[place].awaited = Some(Awaited { from: member, question, until });
        if question != Question::Delivery {
            return cx.send(member.agent, Invite { team, request: self.log.recruit.request, role });
        }
        let inputs = ontology.role_id(role.as_str()).into_iter().flat_map(|role| &ontology.role(role).inputs);
        let inputs = self.goods.select(ontology, inputs.map(|&input| ontology.concepts().name(input)));
        cx.send(member.agent, Ask { team, role, inputs });
    }

    fn put_to_work(&mut self, office: &Office, cx: &mut Context) -> Option<TeamOutcome> {
        let members: Vec<Member> = self.slots.iter().map(|slot| slot.holder).collect::<Option<_>>()?;
        if std::mem::take(&mut self.has_changed) {
            self.muster(&members, office.config.evidence, cx);
        }
        if self.request.judge == Judge::Deliveries {
            return self.ask_for_deliveries(&members, cx);
        }
        if self.roll_call_at.is_some_and(|time| cx.time() >= time) {
            self.roll_call_at = self.request.roll_call.map(|every| cx.time() + every);
            for (place, member) in members.into_iter().enumerate() {
                if self.slots[place].awaited.is_none() && is_there(member.agent, cx) {
                    self.put(Question::RollCall, place, member, cx);
                }
            }
        }
        None
    }

    fn muster(&mut self, members: &[Member], evidence: Evidence, cx: &mut Context) {
        let (now, TeamLog { team, requester, recruit, terms, .. }) = (cx.time(), &mut self.log);
        let terms = terms.get_or_insert_with(|| {
            self.roll_call_at = self.request.roll_call.map(|every| now + every);
            Terms::new(members.to_vec(), now, &self.request, recruit.subject)
        });
        let told: BTreeSet<AgentId> = members
            .iter()
            .map(|member| member.agent)
            .chain([*requester])
            .filter(|&agent| is_there(agent, cx))
            .collect();
        let grace = match self.request.judge {
            Judge::Events if evidence == Evidence::Press => MediatorConfig::PRESS_GRACE,
            Judge::Requester => self.request.answer_within,
            _ => GRACE,
        };
        let latency =
            told.iter().chain(&cx.editor()).map(|&agent| cx.latency(agent)).max().unwrap_or_default();
        self.closes_at = Some(terms.until + grace + latency * 2);
        cx.send_all(told, Muster { team: *team, recruit: recruit.clone(), terms: terms.clone() });
    }

    /// Asks each member as soon as its inputs are there. Once one has done badly, it only waits for those at work.
    fn ask_for_deliveries(&mut self, members: &[Member], cx: &mut Context) -> Option<TeamOutcome> {
        let (ontology, has_failed) =
            (&cx.setting().ontology, self.slots.iter().any(|slot| slot.went_well == Some(false)));
        let first_undone = self.slots.iter().position(|slot| slot.went_well.is_none());
        for (place, &member) in members.iter().enumerate().filter(|_| !has_failed) {
            let mut inputs = ontology
                .role_id(member.role.as_str())
                .into_iter()
                .flat_map(|role| &ontology.role(role).inputs);
            // A partial match may have inputs that never come.
            let is_ready =
                Some(place) == first_undone || inputs.all(|&input| self.goods.get(ontology, input).is_some());
            if is_ready && self.slots[place].went_well.is_none() && self.slots[place].awaited.is_none() {
                self.put(Question::Delivery, place, member, cx);
            }
        }
        let outcome = if has_failed { TeamOutcome::Failed } else { TeamOutcome::Succeeded };
        self.slots.iter().all(|slot| slot.awaited.is_none()).then_some(outcome)
    }

    fn end(&mut self, outcome: TeamOutcome, office: &mut Office, cx: &mut Context) {
        let (team, requester) =
            (self.log.team, Some(self.log.requester).filter(|&requester| is_there(requester, cx)));
        self.release(self.slots.iter().flat_map(Vacancy::engaged), outcome, office, cx);
        match (self.request.judge, outcome, &self.log.terms) {
            (Judge::Deliveries, TeamOutcome::Succeeded, _) => {
                let outputs = self
                    .goods
                    .select(&cx.setting().ontology, self.request.outputs.iter().map(String::as_str));
                cx.send_all(requester, Deliver { team, outputs });
            }
            (Judge::Deliveries, ..) | (.., None) => cx.send_all(requester, Sorry { team }),
            _ => {}
        }
        if outcome != TeamOutcome::Unknown {
            self.learn(outcome == TeamOutcome::Succeeded, office, cx);
        }
        tracing::debug!(team, ?outcome, "a request ends");
        self.log.believed = Some(outcome);
        cx.record(self.log.clone());
    }

    /// Where events judge, the members share the team's outcome. One who was replaced did well only if the
    /// success was its own.
    fn learn(&mut self, succeeded: bool, office: &mut Office, cx: &Context) {
        let (Some(terms), judge) = (&self.log.terms, self.request.judge) else { return };
        let hero = self.verdict.and_then(|(_, player)| player).filter(|_| succeeded);
        let present = self.slots.iter().filter_map(|slot| {
            Some((slot.holder?, slot.went_well.or((judge == Judge::Events).then_some(succeeded))?))
        });
        let replaced = terms
            .replaced
            .iter()
            .filter(|_| judge != Judge::Deliveries)
            .map(|member| (*member, Some(member.agent) == hero));
        for (member, went_well) in present.chain(replaced) {
            office.served(&member, &self.adverts[&member.agent], went_well, cx);
            let is_its_yes = |invitation: &&mut Invitation| {
                invitation.agent == member.agent && invitation.answer == Answer::Accepted
            };
            self.log
                .invitations
                .iter_mut()
                .filter(is_its_yes)
                .for_each(|invitation| invitation.went_well = Some(went_well));
        }
        let (request, learning) = (self.log.recruit.request.as_str(), office.config.learning());
        office.experience(cx).finished(request, succeeded, learning);
        let members: Vec<_> =
            terms.members.iter().map(|member| (member.role.as_str(), member.agent.as_str())).collect();
        office.scorer.finished(request, &members, succeeded);
    }
}
