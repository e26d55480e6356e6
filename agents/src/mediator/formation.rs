//! The life of one team, from the first invitation to its dismissal.

use std::collections::{BTreeSet, VecDeque};

use greenroom_ontology::scoring::Scorer;
use greenroom_world::{AgentId, Name, Span, Time};

use crate::messages::{
    Answer, Claim, Dismiss, Invitation, Invite, Member, Muster, Sorry, TeamLog, TeamOutcome, Terms,
};
use crate::runtime::Context;

const ANSWER_WITHIN: Span = Span::seconds(1);
/// Word of an event at the very deadline takes a moment to arrive.
const GRACE: Span = Span::millis(300);

/// What a mediator's teams share.
pub(super) struct Office {
    pub(super) scorer: Box<dyn Scorer>,
    /// Those who are invited to a team or in one. Nobody is booked twice.
    pub(super) booked: BTreeSet<AgentId>,
}

pub(super) struct Formation {
    log: TeamLog,
    slots: Vec<Vacancy>,
    /// The outcome, once evidence has settled it.
    verdict: Option<TeamOutcome>,
    grace: Span,
}

struct Vacancy {
    role: Name,
    /// Those still to ask, in order.
    untried: VecDeque<AgentId>,
    state: State,
}

#[derive(Clone, Copy)]
enum State {
    Open,
    Invited { agent: AgentId, until: Time },
    Filled(AgentId),
}

impl Formation {
    /// Takes the first of the log's candidates.
    pub(super) fn new(mut log: TeamLog) -> Self {
        let chosen = log.candidates.first();
        log.chosen = chosen.map(|team| team.expression.clone());
        let slots = chosen.iter().flat_map(|team| &team.slots).map(|slot| Vacancy {
            role: Name::new(&slot.role),
            untried: slot.providers.iter().map(|name| AgentId::new(name)).collect(),
            state: State::Open,
        });
        Self { slots: slots.collect(), log, verdict: None, grace: GRACE }
    }

    /// An answer from somebody who was not asked, or is too late, changes nothing.
    pub(super) fn answered(&mut self, agent: AgentId, answer: Answer, office: &mut Office) {
        let asked = |slot: &&mut Vacancy| matches!(slot.state, State::Invited { agent: invited, .. } if invited == agent);
        let Some(slot) = self.slots.iter_mut().find(asked) else { return };
        office.scorer.invited(slot.role.as_str(), agent.as_str(), answer == Answer::Accepted);
        self.log.invitations.push(Invitation { agent, role: slot.role, answer });
        if answer == Answer::Accepted {
            slot.state = State::Filled(agent);
        } else {
            slot.state = State::Open;
            office.booked.remove(&agent);
        }
    }

    pub(super) fn told(&mut self, claim: &Claim, from: AgentId, now: Time) {
        let terms = self.log.terms.as_ref().filter(|terms| terms.role_of(from).is_some());
        self.verdict = self.verdict.or_else(|| terms?.judge_claim(claim, now));
    }

    /// When something will next be due if no message comes.
    pub(super) fn next_deadline(&self) -> Option<Time> {
        let invitations = self.slots.iter().filter_map(|slot| match slot.state {
            State::Invited { until, .. } => Some(until),
            _ => None,
        });
        invitations.chain(self.log.terms.as_ref().map(|terms| terms.until + self.grace)).min()
    }

    /// Does whatever is due. False once the team is over.
    pub(super) fn advance(&mut self, office: &mut Office, cx: &mut Context) -> bool {
        let outcome = match &self.log.terms {
            Some(terms) => {
                self.verdict.or((cx.time() >= terms.until + self.grace).then(|| terms.by_default()))
            }
            None if self.slots.is_empty() => Some(TeamOutcome::NoTeam),
            None => self.fill_slots(office, cx),
        };
        outcome.map(|outcome| self.end(outcome, office, cx)).is_none()
    }

    fn fill_slots(&mut self, office: &mut Office, cx: &mut Context) -> Option<TeamOutcome> {
        let (team, request, now) = (self.log.team, self.log.recruit.request, cx.time());
        for place in 0..self.slots.len() {
            if let State::Invited { agent, until } = self.slots[place].state
                && now >= until
            {
                self.answered(agent, Answer::Silent, office);
            }
            let slot = &mut self.slots[place];
            if let State::Open = slot.state {
                slot.untried.retain(|agent| !office.booked.contains(agent));
                let Some(agent) = slot.untried.pop_front() else { return Some(TeamOutcome::Declined) };
                office.booked.insert(agent);
                slot.state = State::Invited { agent, until: now + ANSWER_WITHIN + cx.latency(agent) * 2 };
                cx.send(agent, Invite { team, request, role: slot.role });
            }
        }
        let member = |slot: &Vacancy| match slot.state {
            State::Filled(agent) => Some(Member { agent, role: slot.role }),
            _ => None,
        };
        if let Some(members) = self.slots.iter().map(member).collect::<Option<Vec<Member>>>() {
            let terms =
                Terms::new(members, now, cx.setting().requests.get(&request)?, self.log.recruit.subject);
            let told: BTreeSet<AgentId> =
                terms.members.iter().map(|member| member.agent).chain([self.log.requester]).collect();
            cx.send_all(told, Muster { team, recruit: self.log.recruit, terms: terms.clone() });
            self.grace = terms
                .members
                .iter()
                .map(|member| cx.latency(member.agent))
                .fold(GRACE, |grace, latency| grace.max(latency * 2));
            self.log.terms = Some(terms);
        }
        cx.record(self.log.clone());
        None
    }

    fn end(&mut self, outcome: TeamOutcome, office: &mut Office, cx: &mut Context) {
        let team = self.log.team;
        let engaged = self.slots.iter().filter_map(|slot| match slot.state {
            State::Invited { agent, .. } | State::Filled(agent) => Some(agent),
            State::Open => None,
        });
        let engaged: Vec<AgentId> = engaged.collect();
        office.booked.retain(|agent| !engaged.contains(agent));
        if !engaged.is_empty() {
            cx.send_all(engaged, Dismiss { team, outcome });
        }
        match &self.log.terms {
            Some(terms) => {
                let members: Vec<_> = terms
                    .members
                    .iter()
                    .map(|member| (member.role.as_str(), member.agent.as_str()))
                    .collect();
                office.scorer.finished(
                    self.log.recruit.request.as_str(),
                    &members,
                    outcome == TeamOutcome::Succeeded,
                );
            }
            None => cx.send(self.log.requester, Sorry { team }),
        }
        tracing::debug!(team, ?outcome, "a request ends");
        self.log.believed = Some(outcome);
        cx.record(self.log.clone());
    }
}
