//! The mediator of Lu, "Team Formation in Agent-Based Computer Games": matches requests with adverts,
//! invites the best team, and learns from how it fares.

mod config;
mod formation;
mod goods;
mod office;
mod slips;
mod vacancy;

use std::collections::BTreeMap;

use greenroom_ontology::Recommendation;
use greenroom_world::bodies::BodyPlan;
use greenroom_world::{AgentId, Event, Name, Problem};

pub use config::{Evidence, Lessons, MediatorConfig, Silence};

use self::formation::Formation;
use self::office::Office;
use crate::messages::{
    Accept, Advertise, Answer, Ask, Claim, Deliver, Dismiss, Invite, Learned, Muster, Recommend, Recruit,
    Shortlist, Sorry, Story, TeamLog, Tell, Verdict,
};
use crate::runtime::{Context, Offer, OfferRule, On, Role, Routes, Setup};

/// The `mediator` role.
pub struct Mediator {
    office: Office,
    teams: BTreeMap<u64, Formation>,
    /// What each requester was last recommended for each request, until it chooses.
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
        Self { office: Office::new(config), teams: BTreeMap::new(), shortlists: BTreeMap::new() }
    }

    fn routes(routes: &mut Routes<Self>) {
        routes.on::<Advertise>().on::<Recommend>().on::<Recruit>().on::<Accept>().on::<Sorry>();
        routes.on::<Tell>().on::<Story>().on::<Event>().on::<Deliver>().on::<Verdict>();
        routes.sends::<Shortlist>().sends::<Invite>().sends::<Muster>().sends::<Ask>().sends::<Deliver>();
        routes.sends::<Dismiss>().sends::<Sorry>().sends::<TeamLog>().sends::<Learned>();
    }

    fn step(&mut self, cx: &mut Context) {
        self.teams.retain(|_, team| team.advance(&mut self.office, cx));
        match self.teams.values().map(|team| team.next_deadline(cx.time())).min() {
            Some(deadline) => cx.sleep_until(deadline),
            None => cx.sleep(),
        }
    }

    fn finish(&mut self, cx: &mut Context) {
        let experience = self.office.experience(cx).clone();
        cx.record(Learned { format: Learned::FORMAT, source: cx.id(), experience });
        if cx.is_run_over() {
            self.office.slips.warn(self.office.scorer.needs_statements(), cx);
        }
    }
}

impl Mediator {
    /// Advances a team at once, so that its bookings are right before the next request is matched.
    fn carry_on(&mut self, number: u64, mut team: Formation, cx: &mut Context) {
        if team.advance(&mut self.office, cx) {
            self.teams.insert(number, team);
        }
    }

    fn answered(&mut self, team: u64, agent: AgentId, answer: Answer, cx: &mut Context) {
        if let Some(team) = self.teams.get_mut(&team) {
            team.answered(agent, answer, &mut self.office, cx);
        }
    }
}

fn pass_on(claim: &Claim, team: &mut Formation, cx: &Context) {
    team.heard(claim.noticed(cx.time()), claim.kind, claim.subject, claim.player);
}

impl On<Advertise> for Mediator {
    fn on(&mut self, advert: &Advertise, from: AgentId, cx: &mut Context) {
        self.office.list(advert, from, cx);
    }
}

impl On<Recommend> for Mediator {
    fn on(&mut self, &Recommend { request }: &Recommend, from: AgentId, cx: &mut Context) {
        let Some(side) = cx.directory().profile(from).map(|profile| profile.side) else { return };
        let found = self.office.recommend(request, side, cx);
        cx.send(from, Shortlist { request, teams: found.teams.clone(), missing: found.missing.clone() });
        self.shortlists.retain(|(requester, _), _| office::is_there(*requester, cx));
        self.shortlists
            .extend(cx.setting().requests.contains_key(&request).then_some(((from, request), found)));
    }
}

impl On<Recruit> for Mediator {
    fn on(&mut self, recruit: &Recruit, from: AgentId, cx: &mut Context) {
        let Some(side) = cx.directory().profile(from).map(|profile| profile.side) else { return };
        let found = match recruit.choice {
            Some(choice) => {
                let shortlist = self.shortlists.remove(&(from, recruit.request)).unwrap_or_default();
                self.office.renew(shortlist, choice, recruit.request, side, cx)
            }
            None => self.office.recommend(recruit.request, side, cx),
        };
        let (number, chosen) = (cx.next_number(), found.teams.get(found.chosen).cloned());
        let recruit = Recruit { place: recruit.place.filter(|place| place.is_finite()), ..recruit.clone() };
        let log = TeamLog {
            proved_cheapest: found.cheapest.is_some_and(|cheapest| cheapest.proved),
            candidates: found.teams,
            missing: found.missing,
            ..TeamLog::new(cx.time(), number, from, side, recruit)
        };
        self.carry_on(number, Formation::new(log, chosen.as_ref(), cx), cx);
    }
}

impl On<Accept> for Mediator {
    fn on(&mut self, accept: &Accept, from: AgentId, cx: &mut Context) {
        self.answered(accept.team, from, Answer::Accepted, cx);
    }
}

impl On<Sorry> for Mediator {
    fn on(&mut self, sorry: &Sorry, from: AgentId, cx: &mut Context) {
        self.answered(sorry.team, from, Answer::Declined, cx);
    }
}

impl On<Deliver> for Mediator {
    fn on(&mut self, delivery: &Deliver, from: AgentId, cx: &mut Context) {
        self.teams.get_mut(&delivery.team).into_iter().for_each(|team| team.delivered(delivery, from, cx));
    }
}

impl On<Verdict> for Mediator {
    fn on(&mut self, verdict: &Verdict, from: AgentId, cx: &mut Context) {
        if let Some(mut team) = self.teams.remove(&verdict.team) {
            team.judged(verdict, from);
            self.carry_on(verdict.team, team, cx);
        }
    }
}

impl On<Tell> for Mediator {
    fn on(&mut self, tell: &Tell, from: AgentId, cx: &mut Context) {
        let team = self.teams.get_mut(&tell.team).filter(|team| team.has_member(from));
        if let (Evidence::Members, Some(team)) = (self.office.config.evidence, team) {
            pass_on(&tell.claim, team, cx);
        }
    }
}

impl On<Story> for Mediator {
    fn on(&mut self, story: &Story, from: AgentId, cx: &mut Context) {
        if self.office.config.evidence == Evidence::Press && !story.withdrawn && cx.editor() == Some(from) {
            self.teams.values_mut().for_each(|team| pass_on(&story.claim, team, cx));
        }
    }
}

impl On<Event> for Mediator {
    /// The runtime sends them in the mediator's own name, which no other agent can.
    fn on(&mut self, event: &Event, from: AgentId, cx: &mut Context) {
        if from == cx.id() {
            self.teams
                .values_mut()
                .for_each(|team| team.heard(event.time, event.kind, event.subject, event.player));
        }
    }
}

#[cfg(test)]
mod tests;
