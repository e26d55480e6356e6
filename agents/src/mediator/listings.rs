//! What a mediator knows of its providers: their adverts, where they last said they were, and who is booked. None of
//! it is read from the scene.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;
use greenroom_ontology::{Advert, Constraints, RoleId};
use greenroom_world::{AgentId, Side, Span};

use crate::messages::{Advertise, Member, Situation};
use crate::runtime::{Context, route_metres};

/// The cache of routes is emptied when it reaches this size.
const MAX_CACHED_ROUTES: usize = 10_000;

/// The bits of the two ends of a route.
type RouteKey = [[u32; 3]; 2];

#[derive(Default)]
pub(super) struct Listings {
    by_agent: BTreeMap<AgentId, Listing>,
    /// The edition of the directory when the listings of departed agents were last removed.
    directory_edition: usize,
    /// The agents who are invited to a team or in one. Nobody is booked twice.
    pub(super) booked: BTreeSet<AgentId>,
    /// A request that waits is tried again and again, mostly with providers who have not moved.
    routes: RefCell<BTreeMap<RouteKey, Option<f32>>>,
}

/// What one provider has said of itself.
pub(super) struct Listing {
    pub(super) side: Side,
    pub(super) roles: Vec<RoleId>,
    /// Its advert, with the facts of its latest situation added.
    pub(super) advert: Advert,
    /// The facts of the advert alone, and of the situation alone.
    advertised_facts: Constraints,
    situation_facts: Constraints,
    pub(super) position: Option<Vec3>,
    /// In metres a second.
    pub(super) speed: f32,
    /// How long it has asked to have for answering an invitation.
    pub(super) answers_within: Span,
}

impl Listing {
    fn join_facts(&mut self) {
        self.advert.facts.clone_from(&self.advertised_facts);
        self.advert.facts.extend(self.situation_facts.clone());
    }
}

impl Listings {
    /// Stores a provider's advert, in place of any earlier one. Roles that the ontology lacks are ignored.
    pub(super) fn register(&mut self, advertise: &Advertise, from: AgentId, cx: &Context) {
        let Some(listing) = self.open(from, cx) else { return };
        let ontology = &cx.setting().ontology;
        listing.roles = advertise.roles.iter().filter_map(|role| ontology.role_id(role.as_str())).collect();
        listing.roles.sort_unstable();
        listing.roles.dedup();
        listing.advert = advertise.advert.clone();
        listing.answers_within = advertise.answers_within.unwrap_or_default().min(Advertise::MAX_ANSWER_TIME);
        listing.advertised_facts = advertise.advert.facts.clone();
        listing.join_facts();
    }

    /// Stores a provider's situation. A position or a speed that no body could have counts as not given.
    pub(super) fn update(&mut self, situation: &Situation, from: AgentId, cx: &Context) {
        let Some(listing) = self.open(from, cx) else { return };
        listing.position = situation.position.filter(|position| position.is_finite());
        let speed = situation.speed.filter(|speed| speed.is_finite() && *speed >= 0.0);
        listing.speed = speed.unwrap_or(cx.setting().stage.physics.speed);
        if listing.situation_facts != situation.facts {
            listing.situation_facts = situation.facts.clone();
            listing.join_facts();
        }
    }

    /// The agent's listing, which is made if it is new. An agent that has left the society has none.
    fn open(&mut self, agent: AgentId, cx: &Context) -> Option<&mut Listing> {
        let side = side_of(agent, cx)?;
        Some(self.by_agent.entry(agent).or_insert_with(|| Listing {
            side,
            roles: Vec::new(),
            advert: Advert::default(),
            advertised_facts: Constraints::new(),
            situation_facts: Constraints::new(),
            position: None,
            answers_within: Span::default(),
            speed: cx.setting().stage.physics.speed,
        }))
    }

    pub(super) fn get(&self, agent: AgentId) -> Option<&Listing> {
        self.by_agent.get(&agent)
    }

    /// The providers of one side, in order of name.
    pub(super) fn of_side(&self, side: Side) -> impl Iterator<Item = (AgentId, &Listing)> {
        self.by_agent
            .iter()
            .filter(move |(_, listing)| listing.side == side)
            .map(|(&agent, listing)| (agent, listing))
    }

    /// Whether a provider meets the preconditions of its role, by what it last said.
    pub(super) fn is_fit(&self, member: &Member, cx: &Context) -> bool {
        let ontology = &cx.setting().ontology;
        match (ontology.role_id(member.role.as_str()), self.get(member.agent)) {
            (Some(role), Some(listing)) => ontology.may_play(role, &listing.advert.facts),
            _ => false,
        }
    }

    /// Whether a provider is still in the society, and still offers the role and is fit for it.
    pub(super) fn can_play(&self, member: &Member, cx: &Context) -> bool {
        let Some(role) = cx.setting().ontology.role_id(member.role.as_str()) else { return false };
        self.get(member.agent).is_some_and(|listing| listing.roles.contains(&role))
            && self.is_fit(member, cx)
            && is_in_society(member.agent, cx)
    }

    /// Whether a provider can play the role, and is not booked.
    pub(super) fn is_free(&self, member: &Member, cx: &Context) -> bool {
        !self.booked.contains(&member.agent) && self.can_play(member, cx)
    }

    /// The length of the shortest route, or `None` if there is none.
    pub(super) fn route_metres(&self, from: Vec3, to: Vec3, cx: &Context) -> Option<f32> {
        if cx.space().is_distance_close() {
            return Some(cx.space().distance(from, to));
        }
        let mut routes = self.routes.borrow_mut();
        if routes.len() >= MAX_CACHED_ROUTES {
            routes.clear();
        }
        let key = [from, to].map(|end| end.to_array().map(f32::to_bits));
        *routes.entry(key).or_insert_with(|| route_metres(cx.space(), from, to))
    }

    pub(super) fn remove_departed(&mut self, cx: &Context) {
        let edition = cx.directory().edition();
        if edition != self.directory_edition {
            self.directory_edition = edition;
            self.by_agent.retain(|&agent, _| is_in_society(agent, cx));
        }
    }
}

/// False once the agent has left the society.
pub(super) fn is_in_society(agent: AgentId, cx: &Context) -> bool {
    cx.directory().profile(agent).is_some()
}

/// The agent's side, unless it has left the society.
pub(super) fn side_of(agent: AgentId, cx: &Context) -> Option<Side> {
    cx.directory().profile(agent).map(|profile| profile.side)
}
