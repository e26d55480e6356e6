//! The mediator of Lu, "Team Formation in Agent-Based Computer Games": it matches requests with adverts, invites the
//! best team, and learns from how that team does.
//!
//! A request goes through these messages:
//!
//! 1. Providers send `Advertise` with the roles that they offer.
//! 2. A requester sends `Recruit`. To choose the team itself, it first sends `Recommend` and gets a `Shortlist`.
//! 3. The mediator sends `Invite` for each slot, and the provider answers `Accept` or `Sorry`.
//! 4. Once every slot is held, the members and the requester get a `Muster`.
//! 5. Evidence (`Tell`, `Story` or `Event`), deliveries (`Ask` and `Deliver`) or the requester's `Verdict` settle the
//!    outcome, and the members get `Dismiss`.
//!
//! This file routes the messages. `matchmaker` finds teams, and `formation` takes one team through steps 3 to 5.

mod concept_values;
mod config;
mod config_warnings;
mod formation;
mod lessons;
mod matchmaker;
mod slot;

use std::collections::BTreeMap;

pub use config::{Evidence, MediatorConfig, Silence};
use greenroom_ontology::Recommendation;
use greenroom_world::bodies::BodyPlan;
use greenroom_world::{AgentId, Event, Name, Problem};
pub use lessons::Lessons;

use self::formation::Formation;
use self::matchmaker::{Matchmaker, is_in_society, side_of};
use crate::messages::{
    Accept, Advertise, Answer, Ask, Deliver, Dismiss, Invite, Learned, Muster, Recommend, Recruit, Shortlist,
    Sorry, Story, TeamLog, Tell, Verdict,
};
use crate::runtime::{Context, Offer, OfferRule, On, Role, Routes, Setup};

/// The `mediator` role.
pub struct Mediator {
    matchmaker: Matchmaker,
    /// The teams that are forming or at work, by number.
    teams: BTreeMap<u64, Formation>,
    /// The last shortlist sent to each requester for each request. It is kept until the requester chooses.
    shortlists: BTreeMap<(AgentId, Name), Recommendation>,
}

impl Role for Mediator {
    type Config = MediatorConfig;
    const OFFER_RULES: &'static [OfferRule] =
        &[OfferRule::new(Offer::MEDIATOR).sharing_clients().taking_adverts()];

    fn prepare(config: &mut MediatorConfig, setup: &mut Setup) -> Result<(), Problem> {
        config.prepare(setup)
    }

    fn body(_: &MediatorConfig) -> Option<BodyPlan> {
        None
    }

    fn new(config: &MediatorConfig) -> Self {
        Self { matchmaker: Matchmaker::new(config), teams: BTreeMap::new(), shortlists: BTreeMap::new() }
    }

    fn routes(routes: &mut Routes<Self>) {
        routes.on::<Advertise>().on::<Recommend>().on::<Recruit>().on::<Accept>().on::<Sorry>();
        routes.on::<Tell>().on::<Story>().on::<Event>().on::<Deliver>().on::<Verdict>();
        routes.sends::<Shortlist>().sends::<Invite>().sends::<Muster>().sends::<Ask>().sends::<Deliver>();
        routes.sends::<Dismiss>().sends::<Sorry>().sends::<TeamLog>().sends::<Learned>();
    }

    fn step(&mut self, cx: &mut Context) {
        self.teams.retain(|_, team| team.advance(&mut self.matchmaker, cx));
        match self.teams.values().map(|team| team.next_deadline(cx.time())).min() {
            Some(deadline) => cx.sleep_until(deadline),
            None => cx.sleep(),
        }
    }

    fn finish(&mut self, cx: &mut Context) {
        let experience = self.matchmaker.experience(cx).clone();
        cx.record(Learned { format: Learned::FORMAT, source: cx.id(), experience });
        if cx.is_run_over() {
            let needs_statements = self.matchmaker.scorer.needs_statements();
            self.matchmaker.warnings.log(needs_statements, cx);
        }
    }
}

impl Mediator {
    /// Advances a team now, so that its bookings are right before the next request is matched, and keeps it unless
    /// it has ended.
    fn advance_and_keep(&mut self, number: u64, mut team: Formation, cx: &mut Context) {
        if team.advance(&mut self.matchmaker, cx) {
            self.teams.insert(number, team);
        }
    }

    fn on_answer(&mut self, number: u64, agent: AgentId, answer: Answer, cx: &mut Context) {
        if let Some(team) = self.teams.get_mut(&number) {
            team.on_answer(agent, answer, &mut self.matchmaker, cx);
        }
    }
}

impl On<Advertise> for Mediator {
    fn on(&mut self, advert: &Advertise, from: AgentId, cx: &mut Context) {
        self.matchmaker.register(advert, from, cx);
    }
}

impl On<Recommend> for Mediator {
    fn on(&mut self, &Recommend { request }: &Recommend, from: AgentId, cx: &mut Context) {
        let Some(side) = side_of(from, cx) else { return };
        let found = self.matchmaker.recommend(request, side, cx);
        tracing::debug!(%request, %from, "answers with a shortlist");
        cx.send(from, Shortlist { request, teams: found.teams.clone(), missing: found.missing.clone() });

        // Only real requests of present agents are kept, so that the table cannot grow without bound.
        self.shortlists.retain(|(requester, _), _| is_in_society(*requester, cx));
        if cx.setting().requests.contains_key(&request) {
            self.shortlists.insert((from, request), found);
        }
    }
}

impl On<Recruit> for Mediator {
    fn on(&mut self, recruit: &Recruit, from: AgentId, cx: &mut Context) {
        let Some(side) = side_of(from, cx) else { return };
        let request = recruit.request;
        let found = match recruit.choice {
            Some(choice) => {
                let shortlist = self.shortlists.remove(&(from, request)).unwrap_or_default();
                self.matchmaker.apply_choice(shortlist, choice, request, side, cx)
            }
            None => self.matchmaker.recommend(request, side, cx),
        };
        let number = cx.next_number();
        let chosen = found.teams.get(found.chosen).cloned();
        tracing::debug!(
            team = number,
            %request,
            %from,
            chosen = chosen.as_ref().map(|team| team.expression.as_str()),
            "takes a request for a team"
        );
        // The place is passed on to the members, who could not go to one that is infinite or not a number.
        let recruit = Recruit { place: recruit.place.filter(|place| place.is_finite()), ..recruit.clone() };
        let log = TeamLog {
            proved_cheapest: found.cheapest.is_some_and(|cheapest| cheapest.proved),
            candidates: found.teams,
            missing: found.missing,
            ..TeamLog::new(cx.time(), number, from, side, recruit)
        };
        let team = Formation::new(log, chosen.as_ref(), cx);
        self.advance_and_keep(number, team, cx);
    }
}

impl On<Accept> for Mediator {
    fn on(&mut self, accept: &Accept, from: AgentId, cx: &mut Context) {
        self.on_answer(accept.team, from, Answer::Accepted, cx);
    }
}

impl On<Sorry> for Mediator {
    fn on(&mut self, sorry: &Sorry, from: AgentId, cx: &mut Context) {
        self.on_answer(sorry.team, from, Answer::Declined, cx);
    }
}

impl On<Deliver> for Mediator {
    fn on(&mut self, delivery: &Deliver, from: AgentId, cx: &mut Context) {
        if let Some(team) = self.teams.get_mut(&delivery.team) {
            team.on_delivery(delivery, from, cx);
        }
    }
}

impl On<Verdict> for Mediator {
    fn on(&mut self, verdict: &Verdict, from: AgentId, cx: &mut Context) {
        if let Some(mut team) = self.teams.remove(&verdict.team) {
            team.on_verdict(verdict, from);
            self.advance_and_keep(verdict.team, team, cx);
        }
    }
}

impl On<Tell> for Mediator {
    fn on(&mut self, tell: &Tell, from: AgentId, cx: &mut Context) {
        if self.matchmaker.config.evidence == Evidence::Members
            && let Some(team) = self.teams.get_mut(&tell.team)
            && team.has_member(from)
        {
            let claim = &tell.claim;
            tracing::debug!(
                team = tell.team,
                %from,
                kind = %claim.kind,
                subject = %claim.subject,
                "hears a member's claim"
            );
            team.on_claim(claim, cx);
        }
    }
}

impl On<Story> for Mediator {
    fn on(&mut self, story: &Story, from: AgentId, cx: &mut Context) {
        if self.matchmaker.config.evidence != Evidence::Press || story.withdrawn || cx.editor() != Some(from)
        {
            return;
        }
        let claim = &story.claim;
        tracing::debug!(
            story = story.id,
            %from,
            kind = %claim.kind,
            subject = %claim.subject,
            "reads a story"
        );
        for team in self.teams.values_mut() {
            team.on_claim(claim, cx);
        }
    }
}

impl On<Event> for Mediator {
    fn on(&mut self, event: &Event, from: AgentId, cx: &mut Context) {
        // The runtime sends true events in the mediator's own name, which no other agent can use.
        if from != cx.id() {
            return;
        }
        for team in self.teams.values_mut() {
            team.on_event(event.time, event.kind, event.subject, event.player);
        }
    }
}

#[cfg(test)]
mod tests;
