//! The mediator of Lu, "Team Formation in Agent-Based Computer Games": it matches requests with adverts, invites the
//! best team, and learns from how that team does.
//!
//! A request goes through these messages:
//!
//! 1. Providers send `Advertise` with the roles that they offer, and `Situation` with where they are.
//! 2. A requester sends `Recruit`. To choose the team itself, it first sends `Recommend` and gets a `Shortlist`.
//! 3. The mediator sends `Invite` for each slot, and the provider answers `Accept` or `Sorry`.
//! 4. Once every slot is held, the members and the requester get a `Muster`.
//! 5. Evidence (`Tell`, `Situation`, `Story` or `Event`), deliveries (`Ask` and `Deliver`) or the requester's
//!    `Verdict` or `Cancel` settle the outcome, and the members get `Dismiss`.
//!
//! This file routes the messages. `matchmaker` finds a team for one request and `planning` for several together,
//! from the `pool` of providers that `listings` has. `formation` takes one request through steps 3 to 5.

mod concept_values;
mod config;
mod config_warnings;
mod formation;
mod lessons;
mod listings;
mod matchmaker;
mod planning;
mod pool;
mod program_scorer;
mod scoreboard;
mod scorer_choice;
mod slot;

use std::collections::{BTreeMap, BTreeSet};

use greenroom_ontology::Recommendation;
use greenroom_world::bodies::BodyPlan;
use greenroom_world::games::RequestSpec;
use greenroom_world::{AgentId, Event, Name, Problem, Span, Time};

pub use self::config::{Evidence, MediatorConfig, Silence};
use self::formation::Formation;
pub use self::lessons::Lessons;
use self::listings::{is_in_society, side_of};
use self::matchmaker::{Matchmaker, Selection, Shortage};
use self::pool::Demand;
pub use self::program_scorer::{ProgramScorer, Question, ScoringProgram};
pub use self::scorer_choice::{ScorerChoice, ScorerLoader};
use crate::messages::{
    Accept, Advertise, Answer, Ask, Cancel, Claim, Deliver, Dismiss, Invite, Learned, Muster, Occurrence,
    ProviderRating, Recommend, Recruit, SetOut, Shortlist, Situation, Sorry, Story, TeamLog, TeamOutcome,
    Tell, Tip, Verdict, Watched,
};
use crate::runtime::{Context, Offer, OfferRule, On, Parts, Role, Routes, Setup, Thoughts};

/// The planner takes at most this many requests at a time, oldest first, which bounds the work of one plan.
const MAX_PLANNED_TOGETHER: usize = 32;

/// The `mediator` role.
pub struct Mediator {
    matchmaker: Matchmaker,
    /// The requests that are open, by the number of their team.
    teams: BTreeMap<u64, Formation>,
    /// The last shortlist sent to each requester for each request. It is kept until the requester chooses.
    shortlists: BTreeMap<(AgentId, Name), Recommendation>,
    /// The requests that have come with a deadline that is still ahead, by which repeats are known.
    had_requests: BTreeSet<(Time, AgentId, Name, Option<Name>)>,
}

impl Role for Mediator {
    type Config = MediatorConfig;
    const OFFER_RULES: &'static [OfferRule] = &[
        OfferRule::new(Offer::MEDIATOR)
            .requiring::<Recruit>()
            .searched_by_clients()
            .without_body()
            .sharing_clients()
            .taking_adverts(),
        OfferRule::new(Offer::SITUATIONS).requiring::<Situation>(),
    ];

    fn part_names(key: &str, parts: &Parts) -> Option<Vec<Name>> {
        (key == ScorerChoice::KEY).then(|| parts.scorers.names())
    }

    fn prepare(config: &mut MediatorConfig, setup: &mut Setup) -> Result<(), Problem> {
        config.prepare(setup)
    }

    fn body(_: &MediatorConfig) -> Option<BodyPlan> {
        None
    }

    fn new(config: &MediatorConfig) -> Self {
        Self {
            matchmaker: Matchmaker::new(config),
            teams: BTreeMap::new(),
            shortlists: BTreeMap::new(),
            had_requests: BTreeSet::new(),
        }
    }

    fn routes(routes: &mut Routes<Self>) {
        routes.on::<Advertise>().on::<Situation>().on::<Recommend>().on::<Recruit>().on::<Cancel>();
        routes.on::<Accept>().on::<Sorry>().on::<Deliver>().on::<Verdict>();
        routes.on::<Tell>().on::<Story>().on::<Watched>().on::<Event>();
        routes.sends::<Shortlist>().sends::<Invite>().sends::<Muster>().sends::<Ask>().sends::<Deliver>();
        routes
            .sends::<Dismiss>()
            .sends::<Sorry>()
            .sends::<SetOut>()
            .sends::<Tip>()
            .sends::<TeamLog>()
            .sends::<ProviderRating>()
            .sends::<Learned>();
    }

    fn step(&mut self, cx: &mut Context) {
        self.matchmaker.scoreboard.read(cx.percept());
        // Teams that end go first, so that their members are free for the requests that wait.
        self.advance_teams(cx);
        self.staff_waiting_requests(cx);
        if let Some(cause) = self.matchmaker.scorer.take_fault() {
            return cx.fail(cause);
        }
        match self.teams.values().map(|team| team.next_deadline(cx.time())).min() {
            Some(deadline) => cx.sleep_until(deadline),
            None => cx.sleep(),
        }
    }

    fn explain(&self, cx: &Context) -> Thoughts {
        let waiting = self.teams.values().filter(|team| team.is_waiting()).count();
        let doing = match self.teams.len() {
            0 => "waiting for a request".to_owned(),
            open => format!("open requests: {open}, of which {waiting} still lack a team"),
        };
        Thoughts { ratings: Some(self.matchmaker.ratings(cx).clone()), ..Thoughts::doing(doing) }
    }

    fn finish(&mut self, cx: &mut Context) {
        for rating in self.matchmaker.ratings(cx).iter() {
            cx.record(rating.clone());
        }
        let experience = self.matchmaker.experience(cx).clone();
        cx.record(Learned { format: Learned::FORMAT, source: cx.id(), experience });
        if cx.is_run_over() {
            let needs_statements = self.matchmaker.scorer.needs_statements();
            self.matchmaker.warnings.log(needs_statements, cx);
        }
    }
}

impl Mediator {
    /// Lets a scorer that is outside the run have its answers recorded. It is asked nothing before the first request.
    fn connect_scorer(&mut self, cx: &mut Context) {
        self.matchmaker.scorer.connect(&cx.asker());
    }

    /// Does what is due for each request. A team's success makes the requests that wait to do the same work needless.
    fn advance_teams(&mut self, cx: &mut Context) {
        let ended: Vec<_> =
            self.teams.extract_if(.., |_, team| !team.advance(&mut self.matchmaker, cx)).collect();
        for (number, team) in ended {
            // A team that has prevented something has done so only for its own time.
            let has_achieved = team.log().terms.as_ref().is_some_and(|terms| terms.success.is_some());
            if !has_achieved || team.log().believed != Some(TeamOutcome::Succeeded) {
                continue;
            }
            for other in self.teams.values_mut() {
                if other.is_waiting() && other.is_same_work_as(team.log()) {
                    other.call_off(TeamOutcome::Needless, format!("team {number} did that work"));
                }
            }
        }
    }

    /// Once any waiting request is due, looks for a team for all of them.
    fn staff_waiting_requests(&mut self, cx: &mut Context) {
        if !self.teams.values().any(|team| team.is_due_for_staffing(cx.time())) {
            return;
        }
        let waiting = self.teams.iter().filter(|(_, team)| team.is_waiting()).map(|(&number, _)| number);
        let (queued, waiting): (Vec<u64>, Vec<u64>) =
            waiting.partition(|number| self.is_queued(&self.teams[number]));
        for number in queued {
            self.staff(number, Selection { shortage: Shortage::Subject, ..Selection::default() }, cx);
        }
        let is_planned =
            |number: &u64| self.matchmaker.scorer.plans() && self.teams[number].log().recruit.place.is_some();
        let (planned, unplanned): (Vec<u64>, Vec<u64>) = waiting.into_iter().partition(is_planned);
        for numbers in planned.chunks(MAX_PLANNED_TOGETHER) {
            // A request that cannot wait its turn gets one more try, with whoever the others have left free.
            for number in self.staff_together(numbers, cx) {
                self.staff_together(&[number], cx);
            }
        }
        for number in unplanned {
            let demand = self.teams[&number].demand(cx);
            let selection = demand.map(|demand| self.matchmaker.select(&demand, cx)).unwrap_or_default();
            self.staff(number, selection, cx);
        }
    }

    /// Plans these requests together. Returns those that the plan puts off and that cannot wait.
    fn staff_together(&mut self, numbers: &[u64], cx: &mut Context) -> Vec<u64> {
        // A request that the society lacks was refused as it came, so each of these has a demand.
        let demands: Vec<Demand> =
            numbers.iter().filter_map(|number| self.teams[number].demand(cx)).collect();
        let releases = self.teams.values().flat_map(|team| team.releases(cx)).collect();
        let selections = self.matchmaker.plan(&demands, &releases, cx);
        let mut put_off = Vec::new();
        for ((&number, demand), selection) in numbers.iter().zip(&demands).zip(selections) {
            if selection.shortage == Shortage::Turn && !demand.may_wait && numbers.len() > 1 {
                put_off.push(number);
            } else {
                self.staff(number, selection, cx);
            }
        }
        put_off
    }

    /// Gives a request its selection, and advances it now so that its providers are booked before the next is matched.
    fn staff(&mut self, number: u64, selection: Selection, cx: &mut Context) {
        let Some(team) = self.teams.get_mut(&number) else { return };
        team.staff(selection, cx);
        if !team.advance(&mut self.matchmaker, cx) {
            self.teams.remove(&number);
        }
    }

    /// Whether earlier requests for the same work are open, and as many as the request allows at once.
    fn is_queued(&self, team: &Formation) -> bool {
        let log = team.log();
        let earlier = self.teams.range(..log.team).filter(|(_, other)| other.is_same_work_as(log));
        earlier.count() >= team.at_once()
    }

    /// Passes a member's or an editor's claim to the teams that `concerns` picks, just as if it were an event.
    fn weigh_claim(&mut self, claim: &Claim, concerns: impl Fn(u64) -> bool, cx: &Context) {
        let scoreboard = &mut self.matchmaker.scoreboard;
        scoreboard.read(cx.percept());
        let mut occurrence = Occurrence::of_claim(claim, cx.time()).with_sides(|player| side_of(player, cx));
        let rulebook = &cx.setting().stage.rulebook;
        // An event may be noticed long after it happened, and the score dates it. In a free-for-all the scoreboard
        // shows only the leader, so it may not have changed.
        if rulebook.event(claim.kind).is_some_and(|kind| kind.scores)
            && let Some(scored_by) = scoreboard.explain(claim.subject, occurrence.time)
            && !rulebook.free_for_all
        {
            occurrence.time = occurrence.time.min(scored_by);
        }
        for (&number, team) in &mut self.teams {
            if concerns(number) {
                team.on_word_of_event(occurrence, scoreboard, cx);
            }
        }
    }
}

/// The society's request of this name. A request that it lacks is warned of.
fn spec_of<'run>(request: Name, cx: &Context<'run>) -> Option<&'run RequestSpec> {
    let spec = cx.setting().requests.get(&request);
    if spec.is_none() {
        tracing::warn!("{} was asked for `{request}`, which is not one of the society's requests", cx.id());
    }
    spec
}

/// The request without any number that cannot be used.
fn sanitised(recruit: &Recruit, cx: &Context) -> Recruit {
    let mut recruit = recruit.clone();
    recruit.is_repeat = false;
    recruit.place = recruit.place.filter(|place| place.is_finite());
    recruit.value =
        recruit.value.filter(|value| !value.is_nan()).map(|value| value.clamp(0.0, RequestSpec::MAX_VALUE));
    recruit.deadline = recruit.deadline.map(|deadline| deadline.min(cx.time() + Span::LONGEST_RUN));
    recruit
}

impl On<Advertise> for Mediator {
    fn on(&mut self, advertise: &Advertise, from: AgentId, cx: &mut Context) {
        if let Err(error) = advertise.advert.check() {
            tracing::warn!("{} ignores an advert from {from}: {error}", cx.id());
            return;
        }
        if let Some(side) = side_of(from, cx) {
            self.matchmaker.warnings.note_advert(side, advertise);
        }
        self.matchmaker.listings.register(advertise, from, cx);
    }
}

impl On<Situation> for Mediator {
    fn on(&mut self, situation: &Situation, from: AgentId, cx: &mut Context) {
        self.matchmaker.warnings.note_facts(&situation.facts);
        self.matchmaker.listings.update(situation, from, cx);
        let Some(sighting) = &situation.subject else { return };
        let Some(team) = self.teams.get_mut(&sighting.team).filter(|team| team.has_member(from)) else {
            return;
        };
        team.on_word_of_work(sighting, &mut self.matchmaker, cx);
        if self.matchmaker.config.evidence == Evidence::Members {
            self.matchmaker.scoreboard.read(cx.percept());
            team.on_sighting(sighting, &mut self.matchmaker.scoreboard, cx);
        }
    }
}

impl On<Recommend> for Mediator {
    fn on(&mut self, &Recommend { request }: &Recommend, from: AgentId, cx: &mut Context) {
        self.connect_scorer(cx);
        let Some(side) = side_of(from, cx) else { return };
        let Some(spec) = spec_of(request, cx) else {
            cx.send(from, Shortlist::new(request, Vec::new()));
            return;
        };
        let found = self.matchmaker.select(&Demand::new(request, spec, side, cx.time()), cx).found;
        tracing::debug!(%request, %from, "answers with a shortlist");
        cx.send(from, Shortlist { request, teams: found.teams.clone(), missing: found.missing.clone() });
        // Only the shortlists of present agents are kept, so that the table cannot grow without bound.
        self.shortlists.retain(|(requester, _), _| is_in_society(*requester, cx));
        self.shortlists.insert((from, request), found);
    }
}

impl On<Recruit> for Mediator {
    fn on(&mut self, recruit: &Recruit, from: AgentId, cx: &mut Context) {
        self.connect_scorer(cx);
        let Some(side) = side_of(from, cx) else { return };
        let request = recruit.request;
        while self.had_requests.first().is_some_and(|&(deadline, ..)| deadline < cx.time()) {
            self.had_requests.pop_first();
        }
        let is_new = recruit
            .deadline
            .is_none_or(|deadline| self.had_requests.insert((deadline, from, request, recruit.subject)));
        if recruit.is_repeat && !is_new {
            return;
        }
        self.matchmaker.warnings.note_recruit(recruit);
        let number = cx.next_number();
        tracing::debug!(team = number, %request, %from, subject = recruit.subject.map(Name::as_str), "takes a request for a team");
        let mut team =
            Formation::new(TeamLog::new(cx.time(), number, from, side, sanitised(recruit, cx)), cx);
        if spec_of(request, cx).is_none() {
            team.call_off(TeamOutcome::NoTeam, "the society has no such request");
        }
        let demand = if self.is_queued(&team) { None } else { team.demand(cx) };
        self.teams.insert(number, team);
        if let Some(choice) = recruit.choice
            && let Some(demand) = demand
        {
            let shortlist = self.shortlists.remove(&(from, request)).unwrap_or_default();
            let selection = self.matchmaker.select_from(shortlist, choice, &demand, cx);
            self.staff(number, selection, cx);
        }
    }
}

impl On<Cancel> for Mediator {
    fn on(&mut self, cancel: &Cancel, from: AgentId, cx: &mut Context) {
        for team in self.teams.values_mut() {
            let TeamLog { requester, recruit, .. } = team.log();
            if (*requester, recruit.request, recruit.subject) == (from, cancel.request, cancel.subject) {
                team.on_cancel(cx.time());
            }
        }
    }
}

impl On<Accept> for Mediator {
    fn on(&mut self, accept: &Accept, from: AgentId, cx: &mut Context) {
        if let Some(team) = self.teams.get_mut(&accept.team) {
            team.on_answer(from, Answer::Accepted, accept.arrives, &mut self.matchmaker, cx);
        }
    }
}

impl On<Sorry> for Mediator {
    fn on(&mut self, sorry: &Sorry, from: AgentId, cx: &mut Context) {
        if let Some(team) = self.teams.get_mut(&sorry.team) {
            team.on_answer(from, Answer::Declined, None, &mut self.matchmaker, cx);
        }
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
    fn on(&mut self, verdict: &Verdict, from: AgentId, _: &mut Context) {
        if let Some(team) = self.teams.get_mut(&verdict.team) {
            team.on_verdict(verdict, from);
        }
    }
}

impl On<Tell> for Mediator {
    fn on(&mut self, tell: &Tell, from: AgentId, cx: &mut Context) {
        let is_member = self.teams.get(&tell.team).is_some_and(|team| team.has_member(from));
        if self.matchmaker.config.evidence != Evidence::Members || !is_member {
            return;
        }
        let claim = &tell.claim;
        tracing::debug!(team = tell.team, %from, kind = %claim.kind, subject = %claim.subject, "hears a member's claim");
        self.weigh_claim(claim, |number| number == tell.team, cx);
    }
}

impl On<Story> for Mediator {
    fn on(&mut self, story: &Story, from: AgentId, cx: &mut Context) {
        if self.matchmaker.config.evidence != Evidence::Press || story.withdrawn || cx.editor() != Some(from)
        {
            return;
        }
        let claim = &story.claim;
        tracing::debug!(story = story.id, %from, kind = %claim.kind, subject = %claim.subject, "reads a story");
        self.weigh_claim(claim, |_| true, cx);
    }
}

impl On<Watched> for Mediator {
    fn on(&mut self, watched: &Watched, from: AgentId, cx: &mut Context) {
        if self.matchmaker.config.evidence == Evidence::Press && cx.editor() == Some(from) {
            for team in self.teams.values_mut() {
                team.on_watched(watched.subject, cx.time());
            }
        }
    }
}

impl On<Event> for Mediator {
    fn on(&mut self, event: &Event, from: AgentId, cx: &mut Context) {
        // The runtime sends true events in the mediator's own name, which no other agent can use.
        if from != cx.id() {
            return;
        }
        let occurrence = Occurrence::of_event(event).with_sides(|player| side_of(player, cx));
        for team in self.teams.values_mut() {
            team.on_occurrence(&occurrence, cx);
        }
    }
}

#[cfg(test)]
mod set_work_tests;
#[cfg(test)]
mod situation_tests;
#[cfg(test)]
mod tests;
