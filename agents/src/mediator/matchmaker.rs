//! Matchmaking, and the state that all of a mediator's teams share: the providers' adverts, who is booked, and what
//! has been learned. The search for teams itself is [`Broker`]'s.

use std::collections::{BTreeMap, BTreeSet};

use greenroom_ontology::scoring::{Experience, Scorer};
use greenroom_ontology::{Advert, Broker, Provider, Recommendation, RoleId, Team};
use greenroom_world::games::Judge;
use greenroom_world::{AgentId, Name, Side};

use super::config::MediatorConfig;
use super::config_warnings::ConfigWarnings;
use crate::messages::{Advertise, Member};
use crate::runtime::Context;

/// How many of the best teams a requester is shown, and a team's record lists.
const SHORTLIST_LENGTH: usize = 5;

pub(super) struct Matchmaker {
    pub(super) config: MediatorConfig,
    pub(super) scorer: Box<dyn Scorer>,
    /// Taken from the config's lessons on first use, because the mediator's name is not known before then.
    experience: Option<Experience>,
    listings: BTreeMap<AgentId, Listing>,
    /// The edition of the directory when the listings of departed agents were last removed.
    directory_edition: usize,
    /// The agents who are invited to a team or in one. Nobody is booked twice.
    pub(super) booked: BTreeSet<AgentId>,
    pub(super) warnings: ConfigWarnings,
}

/// What one provider last advertised.
struct Listing {
    side: Side,
    roles: Vec<RoleId>,
    advert: Advert,
}

impl Matchmaker {
    pub(super) fn new(config: &MediatorConfig) -> Self {
        let make_scorer = config.make_scorer.get();
        Self {
            config: config.clone(),
            scorer: make_scorer(),
            experience: None,
            listings: BTreeMap::new(),
            directory_edition: 0,
            booked: BTreeSet::new(),
            warnings: ConfigWarnings::default(),
        }
    }

    /// Stores a provider's advert, in place of any earlier one. Roles that the ontology lacks are ignored.
    pub(super) fn register(&mut self, Advertise { roles, advert }: &Advertise, from: AgentId, cx: &Context) {
        let Some(side) = side_of(from, cx) else { return };
        if let Err(error) = advert.check() {
            tracing::warn!("{} ignores an advert from {from}: {error}", cx.id());
            return;
        }
        let ontology = &cx.setting().ontology;
        let mut roles: Vec<RoleId> =
            roles.iter().filter_map(|role| ontology.role_id(role.as_str())).collect();
        roles.sort_unstable();
        roles.dedup();
        self.warnings.note_advert(side, advert);
        self.listings.insert(from, Listing { side, roles, advert: advert.clone() });
    }

    /// The member's latest advert.
    pub(super) fn advert(&self, member: &Member) -> Advert {
        self.listings.get(&member.agent).map(|listing| listing.advert.clone()).unwrap_or_default()
    }

    /// Whether a provider is still in the society, still offers the role, and is not booked.
    pub(super) fn is_free(&self, member: &Member, cx: &Context) -> bool {
        let Some(role) = cx.setting().ontology.role_id(member.role.as_str()) else { return false };
        let offers_role =
            self.listings.get(&member.agent).is_some_and(|listing| listing.roles.contains(&role));
        offers_role && !self.booked.contains(&member.agent) && is_in_society(member.agent, cx)
    }

    /// The best teams that can be made of the side's free providers. It books nobody.
    pub(super) fn recommend(&mut self, request: Name, side: Side, cx: &mut Context) -> Recommendation {
        let ontology = &cx.setting().ontology;
        let spec = cx.setting().requests.get(&request);
        let need = spec.and_then(|spec| ontology.need("", &spec.need()).ok());
        let (Some(spec), Some(need)) = (spec, need) else {
            tracing::warn!(
                "{} was asked for `{request}`, which is not one of the society's requests",
                cx.id()
            );
            return Recommendation::default();
        };
        self.remove_departed_providers(cx);

        let mut providers = Vec::new();
        for (agent, listing) in &self.listings {
            if listing.side != side || self.booked.contains(agent) {
                continue;
            }
            for &role in &listing.roles {
                providers.push(Provider::new(agent.as_str(), role, &listing.advert));
            }
        }
        let broker = Broker {
            ontology,
            experience: self.experience.get_or_insert_with(|| self.config.lessons.of(Some(cx.id()))),
            learning: self.config.learning(),
            scorer: self.scorer.as_ref(),
            request: request.as_str(),
            shares_outcome: spec.judge == Judge::Events,
            alternates: self.config.alternates,
            teams: SHORTLIST_LENGTH,
            search_steps: self.config.search_steps,
            exploration: self.config.exploration.unwrap_or_else(|| self.scorer.exploration()),
        };
        let recommendation = broker.recommend(&need, &providers, &mut || cx.rng().unit());
        tracing::debug!(
            %request,
            %side,
            offers = providers.len(),
            candidates = recommendation.teams.len(),
            missing = ?recommendation.missing,
            "matches a request with adverts"
        );
        self.warnings.note_request(request, side, &recommendation.missing);
        recommendation
    }

    fn remove_departed_providers(&mut self, cx: &Context) {
        let edition = cx.directory().edition();
        if edition != self.directory_edition {
            self.directory_edition = edition;
            self.listings.retain(|&agent, _| is_in_society(agent, cx));
        }
    }

    /// Marks the team at index `choice` of a shortlist as chosen.
    ///
    /// A shortlist books nobody, so a slot of that team may have no free provider by now. Then the request is
    /// matched again, and the best team with the same roles is marked. If there is none, `chosen` is out of range.
    pub(super) fn apply_choice(
        &mut self,
        mut shortlist: Recommendation,
        choice: usize,
        request: Name,
        side: Side,
        cx: &mut Context,
    ) -> Recommendation {
        if let Some(team) = shortlist.teams.get(choice)
            && !self.can_fill_every_slot(team, cx)
        {
            let mut fresh = self.recommend(request, side, cx);
            let same_roles = fresh.teams.iter().position(|other| lead_roles(other) == lead_roles(team));
            fresh.chosen = same_roles.unwrap_or(fresh.teams.len());
            return fresh;
        }
        shortlist.chosen = choice;
        shortlist
    }

    fn can_fill_every_slot(&self, team: &Team, cx: &Context) -> bool {
        let is_free = |(name, role): (&String, &String)| {
            self.is_free(&Member::new(AgentId::new(name), Name::new(role)), cx)
        };
        team.slots.iter().zip(&team.roles).all(|(names, roles)| names.iter().zip(roles).any(is_free))
    }

    pub(super) fn experience(&mut self, cx: &Context) -> &mut Experience {
        self.experience.get_or_insert_with(|| self.config.lessons.of(Some(cx.id())))
    }

    /// Learns whether a provider said yes when it was asked.
    pub(super) fn learn_reliability(&mut self, member: &Member, accepted: bool, cx: &Context) {
        let advert = self.advert(member);
        let learning = self.config.learning();
        self.experience(cx).asked(member.role.as_str(), member.agent.as_str(), &advert, accepted, learning);
    }

    /// Learns whether a member's work went well. `advert` is the one that it joined with, since it may have
    /// advertised something else by now.
    pub(super) fn learn_quality(&mut self, member: &Member, advert: &Advert, went_well: bool, cx: &Context) {
        let learning = self.config.learning();
        self.experience(cx).served(member.role.as_str(), member.agent.as_str(), advert, went_well, learning);
    }
}

/// The role of the first provider of each slot.
fn lead_roles(team: &Team) -> Vec<&str> {
    team.roles.iter().map(|roles| roles[0].as_str()).collect()
}

/// False once the agent has left the society.
pub(super) fn is_in_society(agent: AgentId, cx: &Context) -> bool {
    cx.directory().profile(agent).is_some()
}

/// The agent's side, unless it has left the society.
pub(super) fn side_of(agent: AgentId, cx: &Context) -> Option<Side> {
    cx.directory().profile(agent).map(|profile| profile.side)
}
