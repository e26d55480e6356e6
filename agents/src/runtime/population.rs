//! Who joins and leaves, and when: by the clock, by churn, or at another agent's word.

use std::collections::{BTreeMap, BTreeSet};

use greenroom_world::{AgentId, Name, Rng, Span, Time};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Blueprint, Cast, Nursery};

/// Ends a loop of spawning and retiring, which no `spawn_limit` would.
const MAX_SPAWNS_PER_RUN: usize = 100_000;

/// When an agent is in the society.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Presence {
    /// When it first joins.
    pub join: Time,
    /// When it leaves for good.
    pub leave: Option<Time>,
    /// How it comes and goes in between.
    pub churn: Option<Churn>,
}

/// Coming and going at random. Both lengths are the means of exponential distributions.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize, JsonSchema)]
pub struct Churn {
    /// How long an agent stays, on average.
    pub stay: Span,
    /// How long it is then away, on average. It comes back with no memory.
    pub away: Span,
}

/// An agent through all its stays.
pub(super) struct Resident {
    pub(super) blueprint: Blueprint,
    pub(super) restarts_left: u32,
    /// The last number that it gave a story or a team.
    pub(super) numbers: u64,
    /// The agent that spawned it.
    pub(super) parent: Option<AgentId>,
    rng: Rng,
}

impl Resident {
    fn new(blueprint: Blueprint, parent: Option<AgentId>, seed: u64) -> Self {
        let rng = Rng::stream(seed, "churn", blueprint.profile.id.as_str());
        Self { restarts_left: blueprint.max_restarts, blueprint, numbers: 0, parent, rng }
    }

    /// When a stay that begins now will end.
    pub(super) fn departure(&mut self, now: Time) -> Option<Time> {
        let Presence { leave, churn, .. } = self.blueprint.presence;
        churn.map(|churn| now + churn.stay.scaled(self.rng.exponential())).into_iter().chain(leave).min()
    }
}

struct Brood {
    nursery: Nursery,
    present: usize,
    spawned: usize,
    last_number: usize,
}

impl Brood {
    fn next_pattern(&self) -> &Blueprint {
        &self.nursery.patterns[self.spawned % self.nursery.patterns.len()]
    }
}

/// Everybody who is not in the society now, but will be or could be.
pub(super) struct Population {
    seed: u64,
    waiting: BTreeMap<(Time, AgentId), Resident>,
    broods: BTreeMap<Name, Brood>,
    /// The names that the society file gives, which no newcomer may take.
    reserved: BTreeSet<AgentId>,
    spawned: usize,
}

impl Population {
    pub(super) fn new(cast: &Cast, seed: u64) -> Self {
        let resident = |agent: &Blueprint| {
            ((agent.presence.join, agent.profile.id), Resident::new(agent.clone(), None, seed))
        };
        let brood = |nursery: &Nursery| {
            (nursery.group, Brood { nursery: nursery.clone(), present: 0, spawned: 0, last_number: 0 })
        };
        Self {
            seed,
            waiting: cast.agents.iter().map(resident).collect(),
            broods: cast.nurseries.iter().map(brood).collect(),
            reserved: cast.agents.iter().map(|agent| agent.profile.id).collect(),
            spawned: 0,
        }
    }

    /// The next agent whose time to join has come.
    pub(super) fn arrival(&mut self, now: Time) -> Option<Resident> {
        self.waiting.first_entry().filter(|entry| entry.key().0 <= now).map(|entry| entry.remove())
    }

    /// Takes back an agent that has left. One that churns will return, unless it has left `for_good`.
    pub(super) fn departed(&mut self, mut resident: Resident, now: Time, for_good: bool) {
        let Presence { leave, churn, .. } = resident.blueprint.presence;
        let back = churn
            .filter(|_| !for_good)
            .map(|churn| now + Span::TICK + churn.away.scaled(resident.rng.exponential()));
        match back.filter(|&back| leave.is_none_or(|leave| back < leave)) {
            Some(back) => drop(self.waiting.insert((back, resident.blueprint.profile.id), resident)),
            None => {
                let brood = resident.parent.and(self.broods.get_mut(&resident.blueprint.profile.group));
                brood.into_iter().for_each(|brood| brood.present -= 1);
            }
        }
    }

    /// Adds an agent from outside the cast. False if its name is in use.
    pub(super) fn invite(&mut self, agent: Blueprint, time: Time) -> bool {
        let id = agent.profile.id;
        let is_free = !self.reserved.contains(&id) && self.waiting.keys().all(|(_, other)| *other != id);
        self.waiting.extend(is_free.then(|| ((time, id), Resident::new(agent, None, self.seed))));
        is_free
    }

    pub(super) fn uninvite(&mut self, agent: AgentId) {
        self.waiting.retain(|(_, other), _| *other != agent);
    }

    /// Whether agents may spawn into the group, and so retire its members.
    pub(super) fn is_open(&self, group: Name) -> bool {
        self.broods.contains_key(&group)
    }

    /// Adds a newcomer that joins at `time`, under the group's next free number. False if there is no room.
    pub(super) fn spawn(&mut self, group: Name, parent: AgentId, time: Time) -> bool {
        let is_in_time = |brood: &Brood| {
            let Presence { join, leave, .. } = brood.next_pattern().presence;
            join <= time && leave.is_none_or(|leave| time < leave)
        };
        let has_room = |brood: &&mut Brood| {
            is_in_time(brood) && brood.present < brood.nursery.limit && self.spawned < MAX_SPAWNS_PER_RUN
        };
        let Some(brood) = self.broods.get_mut(&group).filter(has_room) else { return false };
        let id = loop {
            brood.last_number += 1;
            let id = AgentId::new(&format!("{group}-{}", brood.last_number));
            if !self.reserved.contains(&id) {
                break id;
            }
        };
        let blueprint = brood.next_pattern().renamed(self.seed, id);
        self.waiting.insert((time, id), Resident::new(blueprint, Some(parent), self.seed));
        (brood.present, brood.spawned, self.spawned) =
            (brood.present + 1, brood.spawned + 1, self.spawned + 1);
        true
    }
}
