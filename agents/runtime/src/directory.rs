//! Who is in the society and what they offer. This is public knowledge; where they are is not.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, PoisonError, RwLock};

use dashmap::{DashMap, DashSet};
use greenroom_world::{AgentId, Name, Side, Span};
use rustc_hash::FxBuildHasher;
use serde::Serialize;
use uuid::Uuid;

use crate::network::Reach;
use crate::offers::OfferRules;

/// The namespace of agents' uuids.
const NAMESPACE: Uuid = Uuid::from_u128(0x6772_6565_6e72_5f6f_8f6d_5f61_6765_6e74);

/// What anybody may know of an agent.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Profile {
    /// Its name.
    #[serde(rename = "name")]
    pub id: AgentId,
    /// A version 5 uuid, made from the run's seed and the name.
    pub uuid: Uuid,
    /// Its group in the society file.
    pub group: Name,
    /// Its registered role.
    pub role: Name,
    /// Its side.
    pub side: Side,
    /// Whether it is in the world.
    #[serde(rename = "body")]
    pub has_body: bool,
    /// Whether it has opted out of being named in stories.
    #[serde(rename = "anonymous", skip_serializing_if = "std::ops::Not::not")]
    pub is_anonymous: bool,
    /// What it offers to do: its role, and any finer ones.
    pub offers: Vec<Name>,
    /// The longest that its network holds up a message.
    #[serde(skip)]
    pub latency: Span,
    /// The group that it turns to for an offer, where the society file says.
    #[serde(skip)]
    pub contacts: BTreeMap<Name, Name>,
    /// The groups of editors whose stories an editor takes.
    #[serde(skip)]
    pub sources: Vec<Name>,
}

impl Profile {
    /// An agent that offers its role and nothing else.
    pub fn new(seed: u64, id: AgentId, group: Name, role: Name, side: Side) -> Self {
        Self {
            id,
            uuid: Self::uuid(seed, id),
            group,
            role,
            side,
            has_body: false,
            is_anonymous: false,
            offers: vec![role],
            latency: Span::default(),
            contacts: BTreeMap::new(),
            sources: Vec::new(),
        }
    }

    pub(crate) fn uuid(seed: u64, id: AgentId) -> Uuid {
        Uuid::new_v5(&NAMESPACE, format!("{seed}/{id}").as_bytes())
    }

    /// Whether `self` could be the one that `client` turns to for `offer`. Green serves every side. A green client may
    /// name a group of any side, as the reporters of one side's press do.
    pub fn can_serve(&self, client: &Profile, offer: Name) -> bool {
        let suits_side = self.side == Side::Green || self.side == client.side;
        let is_wanted = match client.contacts.get(&offer) {
            Some(&group) => group == self.group && (suits_side || client.side == Side::Green),
            None => suits_side,
        };
        is_wanted && self.offers.contains(&offer)
    }
}

/// The society's members. It changes only between ticks, so all threads read the same.
#[derive(Debug, Default)]
pub struct Directory {
    profiles: DashMap<AgentId, Arc<Profile>, FxBuildHasher>,
    /// The agents that make each offer, in order of name.
    by_offer: DashMap<Name, Arc<Vec<Arc<Profile>>>, FxBuildHasher>,
    anonymous: DashSet<AgentId>,
    /// How many times an agent has joined, and how many times one has left.
    joined: AtomicUsize,
    left: AtomicUsize,
    offer_rules: OfferRules,
    /// Who can reach whom in this tick, if the network limits that.
    reach: RwLock<Option<Arc<Reach>>>,
}

impl Directory {
    /// An empty directory.
    pub(crate) fn new(offer_rules: &OfferRules) -> Self {
        Self { offer_rules: offer_rules.clone(), ..Self::default() }
    }

    /// A directory of these agents.
    #[doc(hidden)]
    pub fn listing(profiles: impl IntoIterator<Item = Profile>, offer_rules: &OfferRules) -> Self {
        let directory = Self::new(offer_rules);
        for profile in profiles {
            directory.add(&Arc::new(profile));
        }
        directory
    }

    /// An agent's profile, while it is in the society.
    pub fn profile(&self, agent: AgentId) -> Option<Arc<Profile>> {
        self.profiles.get(&agent).map(|profile| profile.clone())
    }

    /// Whether `names` has the agent's name, or that of its group.
    pub fn is_among(&self, agent: AgentId, names: &[Name]) -> bool {
        if names.is_empty() {
            return false;
        }
        names.contains(&agent.name())
            || self.profile(agent).is_some_and(|profile| names.contains(&profile.group))
    }

    /// Everybody, in order of name.
    pub fn everybody(&self) -> Vec<Arc<Profile>> {
        let mut profiles: Vec<_> = self.profiles.iter().map(|profile| profile.clone()).collect();
        profiles.sort_by_key(|profile| profile.id);
        profiles
    }

    /// Those who are not to be named, in order of name. It holds after they have left.
    pub fn anonymous(&self) -> Vec<AgentId> {
        let mut names: Vec<AgentId> = self.anonymous.iter().map(|name| *name).collect();
        names.sort();
        names
    }

    /// How many agents there are.
    pub fn population(&self) -> usize {
        self.joined.load(Ordering::Relaxed) - self.left.load(Ordering::Relaxed)
    }

    /// A number that changes whenever somebody joins or leaves.
    pub fn edition(&self) -> usize {
        self.joined.load(Ordering::Relaxed) + self.left.load(Ordering::Relaxed)
    }

    /// Everybody who makes an offer, in order of name.
    pub fn offering(&self, offer: Name) -> Arc<Vec<Arc<Profile>>> {
        self.by_offer.get(&offer).map(|profiles| profiles.clone()).unwrap_or_default()
    }

    /// Whom `client` turns to for `offer`: one of its own side before a green one, then the first by name.
    ///
    /// If the offer [shares clients](crate::OfferRule::sharing_clients), as a mediator's does, the clients that are
    /// not green are spread over that agent's group. Each gets the nearest where the network gives them places, and
    /// otherwise its uuid decides.
    pub fn contact(&self, client: &Profile, offer: Name) -> Option<AgentId> {
        let offering = self.offering(offer);
        let candidates =
            offering.iter().filter(|profile| profile.id != client.id && profile.can_serve(client, offer));
        let on_own_side = candidates.clone().find(|profile| profile.side == client.side);
        let first = on_own_side.or_else(|| candidates.clone().next())?;
        if client.side == Side::Green || !self.offer_rules.any(&[offer], |rule| rule.shares_clients) {
            return Some(first.id);
        }
        // The peers include `first`, so there is at least one.
        let mut peers =
            candidates.filter(|profile| profile.group == first.group && profile.side == first.side);
        if let Some(reach) = self.reach()
            && let Some(nearest) = reach.nearest_to_home(client.id, peers.clone().map(|peer| peer.id))
        {
            return Some(nearest);
        }
        let (_, uuid_low_bits) = client.uuid.as_u64_pair();
        let index = uuid_low_bits % peers.clone().count() as u64;
        peers.nth(index as usize).map(|profile| profile.id)
    }

    /// An agent's neighbours on the network, in order of name. Roles ask through their own
    /// [`Context`](crate::Context::neighbours), since another's neighbours would show where that one is.
    #[doc(hidden)]
    pub fn neighbours(&self, agent: AgentId) -> Vec<AgentId> {
        match self.reach() {
            Some(reach) => reach.neighbours(agent),
            None => self.everybody().iter().map(|other| other.id).filter(|&other| other != agent).collect(),
        }
    }

    pub(crate) fn reach(&self) -> Option<Arc<Reach>> {
        self.reach.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub(crate) fn set_reach(&self, reach: Option<Arc<Reach>>) {
        *self.reach.write().unwrap_or_else(PoisonError::into_inner) = reach;
    }

    pub(crate) fn add(&self, profile: &Arc<Profile>) {
        let is_new = self.profiles.insert(profile.id, profile.clone()).is_none();
        if is_new {
            self.joined.fetch_add(1, Ordering::Relaxed);
        }
        if profile.is_anonymous {
            self.anonymous.insert(profile.id);
        }
        for &offer in &profile.offers {
            let mut entry = self.by_offer.entry(offer).or_default();
            let profiles = Arc::make_mut(&mut entry);
            if let Err(index) = profiles.binary_search_by_key(&profile.id, |other| other.id) {
                profiles.insert(index, profile.clone());
            }
        }
    }

    pub(crate) fn remove(&self, profile: &Profile) {
        if self.profiles.remove(&profile.id).is_some() {
            self.left.fetch_add(1, Ordering::Relaxed);
        }
        for offer in &profile.offers {
            if let Some(mut profiles) = self.by_offer.get_mut(offer) {
                Arc::make_mut(&mut profiles).retain(|other| other.id != profile.id);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::offers::Offer;

    fn profile(name: &str, role: Name, side: Side) -> Profile {
        Profile::new(1, AgentId::new(name), Name::new(name), role, side)
    }

    #[test]
    fn a_contact_is_the_chosen_group_or_else_ones_own_side_or_else_green() {
        let directory = Directory::default();
        for (name, side) in [("any", Side::Green), ("chosen", Side::Green), ("reds", Side::Red)] {
            directory.add(&Arc::new(profile(name, Offer::MEDIATOR, side)));
        }
        let contact = |client: &Profile| directory.contact(client, Offer::MEDIATOR).unwrap().as_str();
        let mut red = profile("red-1", Offer::PARTICIPANT, Side::Red);
        assert_eq!(contact(&red), "reds");
        assert_eq!(contact(&profile("blue-1", Offer::PARTICIPANT, Side::Blue)), "any");
        red.contacts.insert(Offer::MEDIATOR, Name::fixed("chosen"));
        assert_eq!(contact(&red), "chosen");
        let mut green = profile("neutral", Offer::REPORTER, Side::Green);
        green.contacts.insert(Offer::MEDIATOR, Name::fixed("reds"));
        assert_eq!(contact(&green), "reds");
    }

    #[test]
    fn a_uuid_follows_the_seed_and_the_name() {
        let uuid = |seed, name| {
            Profile::new(seed, AgentId::new(name), Offer::EDITOR, Offer::EDITOR, Side::Green).uuid
        };
        assert_eq!(uuid(1, "a"), uuid(1, "a"));
        assert!(uuid(1, "a") != uuid(2, "a") && uuid(1, "a") != uuid(1, "b"));
        assert_eq!(uuid(1, "a").get_version_num(), 5);
    }
}
