//! What a mediator's teams share: the adverts, who is booked, and what has been learned.

use std::collections::{BTreeMap, BTreeSet};

use greenroom_ontology::scoring::{Experience, Scorer};
use greenroom_ontology::{Advert, Broker, Provider, Recommendation, RoleId, Team};
use greenroom_world::games::Judge;
use greenroom_world::{AgentId, Name, Side};

use super::MediatorConfig;
use super::slips::Slips;
use crate::messages::{Advertise, Member};
use crate::runtime::Context;

const TEAMS_LISTED: usize = 5;

pub(super) struct Office {
    pub(super) config: MediatorConfig,
    pub(super) scorer: Box<dyn Scorer>,
    /// Taken from the config's lessons once the mediator knows its own name.
    experience: Option<Experience>,
    listings: BTreeMap<AgentId, Listing>,
    /// The directory's edition when the listings were last checked against it.
    edition: usize,
    /// Those who are invited to a team or in one. Nobody is booked twice.
    pub(super) booked: BTreeSet<AgentId>,
    pub(super) slips: Slips,
}

struct Listing {
    side: Side,
    roles: Vec<RoleId>,
    advert: Advert,
}

impl Office {
    pub(super) fn new(config: &MediatorConfig) -> Self {
        let (listings, booked, slips) = Default::default();
        Self {
            config: config.clone(),
            scorer: config.make_scorer.get()(),
            experience: None,
            listings,
            edition: 0,
            booked,
            slips,
        }
    }

    pub(super) fn list(&mut self, Advertise { roles, advert }: &Advertise, from: AgentId, cx: &Context) {
        let Some(side) = cx.directory().profile(from).map(|profile| profile.side) else { return };
        if let Err(flaw) = advert.check() {
            return tracing::warn!("{} ignores an advert from {from}: {flaw}", cx.id());
        }
        let mut roles: Vec<RoleId> =
            roles.iter().filter_map(|role| cx.setting().ontology.role_id(role.as_str())).collect();
        roles.sort_unstable();
        roles.dedup();
        self.slips.listed(side, advert);
        self.listings.insert(from, Listing { side, roles, advert: advert.clone() });
    }

    /// Whether a provider is still there, still offers the role, and is not booked.
    pub(super) fn is_free(&self, member: &Member, cx: &Context) -> bool {
        let role = cx.setting().ontology.role_id(member.role.as_str());
        let offers = |listing: &Listing| role.is_some_and(|role| listing.roles.contains(&role));
        !self.booked.contains(&member.agent)
            && self.listings.get(&member.agent).is_some_and(offers)
            && is_there(member.agent, cx)
    }

    /// The best teams from the side's providers who are free.
    pub(super) fn recommend(&mut self, request: Name, side: Side, cx: &mut Context) -> Recommendation {
        let (ontology, edition) = (&cx.setting().ontology, cx.directory().edition());
        let spec = cx.setting().requests.get(&request);
        let Some((spec, need)) = spec.and_then(|spec| Some((spec, ontology.need("", &spec.need()).ok()?)))
        else {
            tracing::warn!(
                "{} was asked for `{request}`, which is not one of the society's requests",
                cx.id()
            );
            return Recommendation::default();
        };
        if std::mem::replace(&mut self.edition, edition) != edition {
            self.listings.retain(|&agent, _| is_there(agent, cx));
        }
        let free = self
            .listings
            .iter()
            .filter(|(agent, listing)| listing.side == side && !self.booked.contains(agent));
        let providers: Vec<Provider> = free
            .flat_map(|(agent, listing)| {
                listing.roles.iter().map(|&role| Provider::new(agent.as_str(), role, &listing.advert))
            })
            .collect();
        let broker = Broker {
            ontology,
            experience: self.experience.get_or_insert_with(|| self.config.lessons.of(Some(cx.id()))),
            learning: self.config.learning(),
            scorer: self.scorer.as_ref(),
            request: request.as_str(),
            shares_outcome: spec.judge == Judge::Events,
            alternates: self.config.alternates,
            teams: TEAMS_LISTED,
            search_steps: self.config.search_steps,
            exploration: self.config.exploration.unwrap_or_else(|| self.scorer.exploration()),
        };
        let found = broker.recommend(&need, &providers, &mut || cx.rng().unit());
        self.slips.matched(request, side, &found.missing);
        found
    }

    /// The shortlist with a requester's choice marked. If a slot of that team has been booked out since, it is a
    /// fresh list, with the best team of the same roles marked.
    pub(super) fn renew(
        &mut self,
        mut shortlist: Recommendation,
        choice: usize,
        request: Name,
        side: Side,
        cx: &mut Context,
    ) -> Recommendation {
        let has_somebody = |(names, roles): (&Vec<String>, &Vec<String>)| {
            names
                .iter()
                .zip(roles)
                .any(|(name, role)| self.is_free(&Member::new(AgentId::new(name), Name::new(role)), cx))
        };
        let Some(stale) =
            shortlist.teams.get(choice).filter(|team| !team.slots.iter().zip(&team.roles).all(has_somebody))
        else {
            shortlist.chosen = choice;
            return shortlist;
        };
        let mut fresh = self.recommend(request, side, cx);
        let lead_roles = |team: &Team| team.roles.iter().map(|roles| roles[0].clone()).collect::<Vec<_>>();
        fresh.chosen = fresh
            .teams
            .iter()
            .position(|team| lead_roles(team) == lead_roles(stale))
            .unwrap_or(fresh.teams.len());
        fresh
    }

    pub(super) fn experience(&mut self, cx: &Context) -> &mut Experience {
        self.experience.get_or_insert_with(|| self.config.lessons.of(Some(cx.id())))
    }

    pub(super) fn asked(&mut self, member: &Member, answered: bool, cx: &Context) {
        let (advert, learning) = (self.advert(member), self.config.learning());
        self.experience(cx).asked(member.role.as_str(), member.agent.as_str(), &advert, answered, learning);
    }

    /// `advert` is the one on which the member was taken on, since it may say otherwise by now.
    pub(super) fn served(&mut self, member: &Member, advert: &Advert, went_well: bool, cx: &Context) {
        let learning = self.config.learning();
        self.experience(cx).served(member.role.as_str(), member.agent.as_str(), advert, went_well, learning);
    }

    pub(super) fn advert(&self, member: &Member) -> Advert {
        self.listings.get(&member.agent).map(|listing| listing.advert.clone()).unwrap_or_default()
    }
}

pub(super) fn is_there(agent: AgentId, cx: &Context) -> bool {
    cx.directory().profile(agent).is_some()
}
