//! The providers who could serve one request, each with its trip to the request's place.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;
use greenroom_ontology::{Provider, RoleId, Trip};
use greenroom_world::games::RequestSpec;
use greenroom_world::{AgentId, Name, Side, Span, Time};

use super::listings::{Listing, Listings};
use crate::runtime::Context;

/// A route takes far longer to find than to estimate, so it is found for only this many of each role's nearest.
const ROUTED_PER_ROLE: usize = 6;

/// A request that wants a team.
pub(super) struct Demand<'a> {
    pub(super) request: Name,
    pub(super) spec: &'a RequestSpec,
    pub(super) side: Side,
    pub(super) subject: Option<Name>,
    pub(super) place: Option<Vec3>,
    /// When the work must be done.
    pub(super) deadline: Time,
    pub(super) value: f64,
    /// Whether it can wait for providers to be free.
    pub(super) may_wait: bool,
    /// Providers who have lately turned it down.
    pub(super) passed_over: Vec<AgentId>,
}

impl<'a> Demand<'a> {
    /// A demand with no subject or place, which cannot wait.
    pub(super) fn new(request: Name, spec: &'a RequestSpec, side: Side, now: Time) -> Self {
        let deadline = now + spec.deadline;
        Self {
            request,
            spec,
            side,
            subject: None,
            place: None,
            deadline,
            value: spec.value,
            may_wait: false,
            passed_over: Vec::new(),
        }
    }

    /// Whether a role could be in the team. With `needs` it must supply one of them, or an input of another role.
    fn could_use(&self, role: RoleId, cx: &Context) -> bool {
        let ontology = &cx.setting().ontology;
        let needs = self.spec.needs.keys().filter_map(|name| ontology.concepts().id(name));
        let inputs = ontology.roles().flat_map(|other| &other.inputs).copied();
        self.spec.needs.is_empty() || needs.chain(inputs).any(|concept| ontology.supplies(role, concept))
    }

    /// How long members have to get to the place.
    pub(super) fn time_to_arrive(&self, now: Time) -> Span {
        self.deadline - (now + self.spec.work)
    }
}

/// When and where a booked provider is expected to be free again.
#[derive(Clone, Copy)]
pub(super) struct Release {
    pub(super) time: Time,
    pub(super) place: Vec3,
}

/// The providers for one demand, with an entry for each role of each.
#[derive(Default)]
pub(super) struct Pool<'a> {
    pub(super) providers: Vec<Provider<'a>>,
    /// The agent of each entry.
    pub(super) agents: Vec<AgentId>,
    /// The roles of those who were left out because they are too far off.
    late_roles: BTreeSet<RoleId>,
}

/// A provider who is being considered.
struct Traveller<'a> {
    agent: AgentId,
    listing: &'a Listing,
    /// Where it would set out from, if it has said.
    start: Option<Vec3>,
    /// How long until it could set out.
    busy_seconds: f64,
    /// The length of its way, which is infinite if there is none.
    metres: Option<f32>,
    is_routed: bool,
}

impl<'a> Pool<'a> {
    /// The free providers of the demand's side, and the booked ones that `releases` lists. Where the demand has a
    /// place, they are the `max_per_role` nearest who are near enough, and all whose position is unknown.
    pub(super) fn gather(
        demand: &Demand,
        listings: &'a Listings,
        releases: &BTreeMap<AgentId, Release>,
        max_per_role: usize,
        cx: &Context,
    ) -> Self {
        let mut travellers = Vec::new();
        for (agent, listing) in listings.of_side(demand.side) {
            let release = releases.get(&agent);
            let is_unavailable = listings.booked.contains(&agent) && release.is_none();
            let is_useful = listing.roles.iter().any(|&role| demand.could_use(role, cx));
            if is_unavailable || !is_useful || demand.passed_over.contains(&agent) {
                continue;
            }
            let start = release.map(|release| release.place).or(listing.position);
            let busy_seconds = release.map_or(0.0, |release| (release.time - cx.time()).as_seconds());
            let metres = start.zip(demand.place).map(|(start, place)| cx.space().distance(start, place));
            travellers.push(Traveller { agent, listing, start, busy_seconds, metres, is_routed: false });
        }
        let mut wanted_roles: Vec<Vec<RoleId>> = Vec::new();
        if let Some(place) = demand.place {
            wanted_roles = keep_nearest(&mut travellers, max_per_role, place, listings, cx);
        }

        let seconds_to_arrive = demand.time_to_arrive(cx.time()).as_seconds();
        let mut pool = Self::default();
        for (index, traveller) in travellers.iter().enumerate() {
            let roles = wanted_roles.get(index).unwrap_or(&traveller.listing.roles);
            let trip = traveller.trip();
            let is_beyond_limit =
                traveller.metres.zip(demand.spec.within).is_some_and(|(metres, within)| metres > within);
            if is_beyond_limit || trip.is_some_and(|trip| trip.seconds > seconds_to_arrive) {
                pool.late_roles.extend(roles);
                continue;
            }
            for &role in roles {
                let provider = Provider::new(traveller.agent.as_str(), role, &traveller.listing.advert);
                pool.providers.push(provider.travelling(trip));
                pool.agents.push(traveller.agent);
            }
        }
        pool
    }

    /// Whether providers were left out for being too far off, who could have supplied all the `missing` concepts.
    pub(super) fn lacks_only_time(&self, missing: &[String], cx: &Context) -> bool {
        let ontology = &cx.setting().ontology;
        let mut concepts = missing.iter().filter_map(|name| ontology.concepts().id(name));
        !self.late_roles.is_empty()
            && concepts.all(|concept| self.late_roles.iter().any(|&role| ontology.supplies(role, concept)))
    }

    /// The entry for a provider in a role, both by name.
    pub(super) fn find(&self, name: &str, role: &str, cx: &Context) -> Option<Provider<'a>> {
        let role = cx.setting().ontology.role_id(role)?;
        self.providers.iter().find(|provider| provider.role == role && provider.name == name).copied()
    }
}

impl Traveller<'_> {
    fn trip(&self) -> Option<Trip> {
        let metres = f64::from(self.metres?);
        let travel_seconds = if metres == 0.0 { 0.0 } else { metres / f64::from(self.listing.speed) };
        Some(Trip::new(self.start?.to_array(), metres, self.busy_seconds + travel_seconds))
    }
}

/// Returns, for each traveller, the roles for which it is among the `max_per_role` nearest and meets the
/// preconditions. The very nearest have their estimated distances replaced by the lengths of their routes.
fn keep_nearest(
    travellers: &mut [Traveller],
    max_per_role: usize,
    place: Vec3,
    listings: &Listings,
    cx: &Context,
) -> Vec<Vec<RoleId>> {
    let ontology = &cx.setting().ontology;
    let mut nearest_first: Vec<usize> = (0..travellers.len()).collect();
    nearest_first.sort_by(|&one, &other| {
        travellers[one].metres.unwrap_or(0.0).total_cmp(&travellers[other].metres.unwrap_or(0.0))
    });
    let mut kept_roles = vec![Vec::new(); travellers.len()];
    let mut count_by_role: BTreeMap<RoleId, usize> = BTreeMap::new();
    // An estimate is never too long. The rest are stretched by the worst detour that has been found, so that an
    // estimate does not pass for nearer than a route.
    let mut detour: f32 = 1.0;
    for index in nearest_first {
        let traveller = &mut travellers[index];
        let mut needs_route = false;
        for &role in &traveller.listing.roles {
            let count = count_by_role.entry(role).or_insert(0);
            let is_too_far = traveller.metres.is_some() && *count >= max_per_role;
            if is_too_far || !ontology.may_play(role, &traveller.listing.advert.facts) {
                continue;
            }
            kept_roles[index].push(role);
            if traveller.metres.is_some() {
                needs_route |= *count < ROUTED_PER_ROLE;
                *count += 1;
            }
        }
        if needs_route
            && let Some(start) = traveller.start
            && let Some(estimate) = traveller.metres
        {
            let metres = listings.route_metres(start, place, cx).unwrap_or(f32::INFINITY);
            if metres.is_finite() && estimate >= 1.0 {
                detour = detour.max(metres / estimate);
            }
            traveller.metres = Some(metres);
            traveller.is_routed = true;
        }
    }
    for traveller in travellers.iter_mut().filter(|traveller| !traveller.is_routed) {
        traveller.metres = traveller.metres.map(|estimate| estimate * detour);
    }
    kept_roles
}
