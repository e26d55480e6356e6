//! Matchmaking for one request at a time, and the state that all of a mediator's teams share: its providers, its
//! scorer and what it has learned. The search for teams itself is [`Broker`]'s.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use greenroom_ontology::scoring::{Circumstances, Experience, Scorer};
use greenroom_ontology::{Broker, Need, Provider, Recommendation, Team};
use greenroom_world::games::Judge;
use greenroom_world::{AgentId, Name};

use super::config::MediatorConfig;
use super::config_warnings::ConfigWarnings;
use super::listings::Listings;
use super::pool::{Demand, Pool, Release};
use super::scoreboard::Scoreboard;
use crate::messages::{Member, ProviderRating, Reason};
use crate::runtime::Context;

/// How many of the best teams a requester is shown, and a team's record lists.
const SHORTLIST_LENGTH: usize = 5;
/// A member on its way has shown that it is coming, and a change takes time, so its chance is multiplied by this.
const INCUMBENT_FACTOR: f64 = 1.2;

pub(super) struct Matchmaker {
    pub(super) config: MediatorConfig,
    pub(super) scorer: Box<dyn Scorer>,
    /// Taken from the config's lessons on first use, because the mediator's name is not known before then.
    experience: OnceCell<Experience>,
    /// The ratings that follow from `experience`, once they have been asked for.
    ratings: OnceCell<Arc<[ProviderRating]>>,
    pub(super) listings: Listings,
    pub(super) scoreboard: Scoreboard,
    pub(super) warnings: ConfigWarnings,
}

/// The answer to a demand.
#[derive(Default)]
pub(super) struct Selection {
    /// The teams that were considered.
    pub(super) found: Recommendation,
    /// The team to invite, or else why there is none.
    pub(super) team: Option<Team>,
    pub(super) shortage: Shortage,
    pub(super) reasons: Vec<Reason>,
    /// Where the planned team must wait for a busy member: its other members, who can start on their way.
    pub(super) sent_ahead: Vec<AgentId>,
}

/// Why a demand has no team.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) enum Shortage {
    /// The free providers cannot make one.
    #[default]
    Providers,
    /// Those who could would be too late.
    Time,
    /// Success is too unlikely for the time that it would take.
    Worth,
    /// The plan has its providers do something else first.
    Turn,
    /// The scorer would have nobody invited.
    Scorer,
    /// Earlier requests have the same work on the same subject.
    Subject,
}

impl Selection {
    /// The team that a recommendation has chosen, if it has one.
    pub(super) fn of(found: Recommendation) -> Self {
        Self { team: found.teams.get(found.chosen).cloned(), found, ..Self::default() }
    }
}

impl Matchmaker {
    pub(super) fn new(config: &MediatorConfig) -> Self {
        let make_scorer = config.make_scorer.get();
        Self {
            config: config.clone(),
            scorer: make_scorer(),
            experience: OnceCell::new(),
            ratings: OnceCell::new(),
            listings: Listings::default(),
            scoreboard: Scoreboard::default(),
            warnings: ConfigWarnings::default(),
        }
    }

    pub(super) fn experience(&self, cx: &Context) -> &Experience {
        self.experience.get_or_init(|| self.config.lessons.of(Some(cx.id())))
    }

    pub(super) fn ratings(&self, cx: &Context) -> &Arc<[ProviderRating]> {
        let rate =
            || self.experience(cx).ratings(self.config.learning()).into_iter().map(ProviderRating::from);
        self.ratings.get_or_init(|| rate().collect())
    }

    /// Lets `learn` add to what has been learned.
    pub(super) fn add_experience(&mut self, cx: &Context, learn: impl FnOnce(&mut Experience)) {
        self.ratings.take();
        self.experience(cx);
        if let Some(experience) = self.experience.get_mut() {
            learn(experience);
        }
    }

    /// The broker for one demand.
    pub(super) fn broker<'a, 'run: 'a>(&'a self, demand: &Demand, cx: &Context<'run>) -> Broker<'a> {
        let mut circumstances = Circumstances::default();
        circumstances.time = cx.time().as_seconds();
        circumstances.subject = demand.subject.map(Name::as_str);
        circumstances.place = demand.place.map(|place| place.to_array());
        circumstances.seconds_left = Some(demand.time_to_arrive(cx.time()).as_seconds());
        circumstances.is_set_work = demand.spec.is_set_work() && demand.place.is_some();
        circumstances.has_other_requests = has_several_requests(cx);
        Broker {
            ontology: &cx.setting().ontology,
            experience: self.experience(cx),
            learning: self.config.learning(),
            scorer: self.scorer.as_ref(),
            request: demand.request.as_str(),
            circumstances,
            shares_outcome: demand.spec.judge == Judge::Events,
            alternates: self.config.alternates,
            teams: SHORTLIST_LENGTH,
            search_steps: self.config.search_steps,
            exploration: self.config.exploration.unwrap_or_else(|| self.scorer.exploration()),
        }
    }

    /// The best teams that can be made of the side's free providers. It books nobody.
    pub(super) fn select(&mut self, demand: &Demand, cx: &mut Context) -> Selection {
        let Some(need) = need_of(demand, cx) else { return Selection::default() };
        self.listings.remove_departed(cx);
        let pool = Pool::gather(demand, &self.listings, &BTreeMap::new(), self.config.candidates, cx);
        let broker = self.broker(demand, cx);
        let mut selection = Selection::of(broker.recommend(&need, &pool.providers, &mut || cx.rng().unit()));
        tracing::debug!(
            request = %demand.request,
            side = %demand.side,
            offers = pool.providers.len(),
            candidates = selection.found.teams.len(),
            missing = ?selection.found.missing,
            "matches a request with adverts"
        );
        if let Some(team) = &selection.team {
            let slots = team.slots.iter().zip(&team.roles);
            let leads: Vec<Provider> =
                slots.filter_map(|(names, roles)| pool.find(&names[0], &roles[0], cx)).collect();
            selection.reasons = reasons(&broker, &leads);
        } else if selection.found.is_ruled_out {
            selection.shortage = Shortage::Scorer;
        } else if pool.lacks_only_time(&selection.found.missing, cx) {
            selection.shortage = Shortage::Time;
        }
        self.note_shortage(demand, &selection);
        selection
    }

    /// The free provider of any of some `roles` that the scorer rates highest for a demand. An `incumbent`, with where it is, is
    /// rated too, and gives way only to one that is well better.
    pub(super) fn best_provider(
        &self,
        roles: &[Name],
        demand: &Demand,
        incumbent: Option<(AgentId, Release)>,
        cx: &mut Context,
    ) -> Option<Member> {
        // Gathering a pool finds routes, so it is first checked that there is anybody to find.
        let is_eligible = |agent: AgentId, role: Name| {
            !demand.passed_over.contains(&agent) && self.listings.is_free(&Member::new(agent, role), cx)
        };
        self.listings
            .of_side(demand.side)
            .find(|&(agent, _)| roles.iter().any(|&role| is_eligible(agent, role)))?;
        let ontology = &cx.setting().ontology;
        let role_of = |provider: &Provider| Name::new(&ontology.role(provider.role).name);
        let is_incumbent =
            |provider: &Provider| incumbent.is_some_and(|(agent, _)| agent.as_str() == provider.name);
        let releases = BTreeMap::from_iter(incumbent);
        let mut providers =
            Pool::gather(demand, &self.listings, &releases, self.config.candidates, cx).providers;
        providers.retain(|provider| {
            let role = role_of(provider);
            roles.contains(&role)
                && (is_incumbent(provider) || is_eligible(AgentId::new(provider.name), role))
        });
        let (inquiry, candidates) = self.broker(demand, cx).size_up(&providers);
        let merits = if self.scorer.plans() && inquiry.circumstances.is_set_work {
            // The others will be waiting for this one, so all of its delay counts, as it would in a team of one.
            let merit = |(provider, candidate)| {
                let chance = self.scorer.chance(&inquiry, candidate, 1);
                if is_incumbent(provider) { INCUMBENT_FACTOR * chance } else { chance }
            };
            providers.iter().zip(&candidates).map(merit).collect()
        } else {
            self.scorer.merits(&inquiry, &candidates, &mut || cx.rng().unit())
        };
        // Of equals, `min_by` keeps the first.
        let (best, merit) =
            providers.iter().zip(merits).min_by(|(_, one), (_, other)| other.total_cmp(one))?;
        (merit > f64::NEG_INFINITY).then(|| Member::new(AgentId::new(best.name), role_of(best)))
    }

    /// Notes what was missing, for a warning at the end of the run.
    pub(super) fn note_shortage(&mut self, demand: &Demand, selection: &Selection) {
        self.warnings.has_chosen |= selection.team.is_some();
        self.warnings.has_ruled_out_all |= selection.shortage == Shortage::Scorer;
        if selection.shortage == Shortage::Providers {
            self.warnings.note_request(demand.request, demand.side, &selection.found.missing);
        }
    }

    /// Selects the team at index `choice` of a shortlist.
    ///
    /// A shortlist books nobody, so a slot of that team may have no free provider by now. Then the request is
    /// matched again, and the best team with the same roles is selected, if there is one.
    pub(super) fn select_from(
        &mut self,
        mut shortlist: Recommendation,
        choice: usize,
        demand: &Demand,
        cx: &mut Context,
    ) -> Selection {
        if let Some(team) = shortlist.teams.get(choice)
            && !self.can_fill_every_slot(team, cx)
        {
            let mut fresh = self.select(demand, cx).found;
            let same_roles = fresh.teams.iter().position(|other| lead_roles(other) == lead_roles(team));
            fresh.chosen = same_roles.unwrap_or(fresh.teams.len());
            shortlist = fresh;
        } else {
            shortlist.chosen = choice;
        }
        shortlist.explored = false;
        Selection::of(shortlist)
    }

    fn can_fill_every_slot(&self, team: &Team, cx: &Context) -> bool {
        let is_free = |(name, role): (&String, &String)| {
            self.listings.is_free(&Member::new(AgentId::new(name), Name::new(role)), cx)
        };
        team.slots.iter().zip(&team.roles).all(|(names, roles)| names.iter().zip(roles).any(is_free))
    }
}

/// The demand's request, with its concepts looked up. Loading a society has checked that they can be.
fn need_of(demand: &Demand, cx: &Context) -> Option<Need> {
    cx.setting().ontology.need("", &demand.spec.need()).ok()
}

/// With only one kind of request, the kind tells the classifiers nothing.
pub(super) fn has_several_requests(cx: &Context) -> bool {
    cx.setting().requests.len() > 1
}

/// What is known of each of a team's first choices, for the record.
pub(super) fn reasons<'a>(broker: &Broker<'a>, leads: &[Provider<'a>]) -> Vec<Reason> {
    let mut reasons = Vec::new();
    for (lead, [reliability, quality]) in leads.iter().zip(broker.explain(leads)) {
        reasons.push(Reason {
            agent: AgentId::new(lead.name),
            role: Name::new(&broker.ontology.role(lead.role).name),
            metres: lead.trip.map(|trip| trip.metres),
            seconds: lead.trip.map(|trip| trip.seconds),
            chance: None,
            reliability,
            quality,
        });
    }
    reasons
}

/// The role of the first provider of each slot.
fn lead_roles(team: &Team) -> Vec<&str> {
    team.roles.iter().map(|roles| roles[0].as_str()).collect()
}
