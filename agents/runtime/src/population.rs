//! The agents that are waiting to join: those with a later start, those away through churn, and those just spawned.

use std::collections::{BTreeMap, BTreeSet};

use greenroom_world::{AgentId, Name, Rng, Span, Time};

use crate::blueprint::{Blueprint, Cast, SpawnGroup};
use crate::presence::Presence;

/// This cap ends a loop of spawning and retiring, which no `spawn_limit` would.
const MAX_SPAWNS_PER_RUN: usize = 100_000;

/// What is kept of an agent for the whole run, even while churn has it away.
pub(crate) struct AgentRecord {
    pub(crate) blueprint: Blueprint,
    pub(crate) restarts_left: u32,
    /// The last number that the agent gave a story or a team.
    pub(crate) last_number: u64,
    /// The agent that spawned this one.
    pub(crate) parent: Option<AgentId>,
    churn_rng: Rng,
}

impl AgentRecord {
    fn new(blueprint: Blueprint, parent: Option<AgentId>, seed: u64) -> Self {
        let churn_rng = Rng::stream(seed, "churn", blueprint.profile.id.as_str());
        Self { restarts_left: blueprint.max_restarts, blueprint, last_number: 0, parent, churn_rng }
    }

    /// When a stay that begins now will end, if it ends.
    pub(crate) fn draw_departure(&mut self, now: Time) -> Option<Time> {
        let Presence { leave, churn, .. } = self.blueprint.presence;
        let Some(churn) = churn else { return leave };
        let end_of_stay = now + churn.stay.scaled(self.churn_rng.exponential());
        Some(leave.map_or(end_of_stay, |leave| end_of_stay.min(leave)))
    }

    /// When an agent that leaves now will come back, if it does.
    fn draw_return(&mut self, now: Time) -> Option<Time> {
        let Presence { leave, churn, .. } = self.blueprint.presence;
        let back = now + Span::TICK + churn?.away.scaled(self.churn_rng.exponential());
        leave.is_none_or(|leave| back < leave).then_some(back)
    }
}

/// A group that agents can spawn into, with counts of its spawned members.
struct SpawnState {
    definition: SpawnGroup,
    /// How many spawned members have not yet left for good.
    present: usize,
    /// How many have been spawned in all.
    spawned: usize,
    /// The number in the name of the latest.
    last_number: usize,
}

impl SpawnState {
    fn next_pattern(&self) -> &Blueprint {
        &self.definition.patterns[self.spawned % self.definition.patterns.len()]
    }

    fn has_room_at(&self, time: Time) -> bool {
        let Presence { join, leave, .. } = self.next_pattern().presence;
        let is_in_time = join <= time && leave.is_none_or(|leave| time < leave);
        is_in_time && self.present < self.definition.limit
    }

    /// The group's name with its next free number.
    fn next_name(&mut self, reserved: &BTreeSet<AgentId>) -> AgentId {
        loop {
            self.last_number += 1;
            let id = AgentId::new(&format!("{}-{}", self.definition.group, self.last_number));
            if !reserved.contains(&id) {
                return id;
            }
        }
    }
}

/// Everybody who is not in the society now, but will be or could be.
pub(crate) struct Population {
    seed: u64,
    /// The agents that will join, by their time of joining and then by name.
    waiting: BTreeMap<(Time, AgentId), AgentRecord>,
    spawn_groups: BTreeMap<Name, SpawnState>,
    /// The names that the society file gives, which no newcomer may take.
    reserved: BTreeSet<AgentId>,
    spawned: usize,
}

impl Population {
    pub(crate) fn new(cast: &Cast, seed: u64) -> Self {
        let mut waiting = BTreeMap::new();
        for agent in &cast.agents {
            waiting
                .insert((agent.presence.join, agent.profile.id), AgentRecord::new(agent.clone(), None, seed));
        }
        let mut spawn_groups = BTreeMap::new();
        for group in &cast.spawn_groups {
            let state = SpawnState { definition: group.clone(), present: 0, spawned: 0, last_number: 0 };
            spawn_groups.insert(group.group, state);
        }
        let reserved = cast.agents.iter().map(|agent| agent.profile.id).collect();
        Self { seed, waiting, spawn_groups, reserved, spawned: 0 }
    }

    /// Takes the next agent whose time to join has come.
    pub(crate) fn next_arrival(&mut self, now: Time) -> Option<AgentRecord> {
        let first = self.waiting.first_entry()?;
        let (joins_at, _) = *first.key();
        if joins_at <= now { Some(first.remove()) } else { None }
    }

    /// Takes back an agent that has left. One that churns will return, unless it has left `for_good`.
    pub(crate) fn take_back(&mut self, mut record: AgentRecord, now: Time, for_good: bool) {
        if !for_good && let Some(back) = record.draw_return(now) {
            self.waiting.insert((back, record.blueprint.profile.id), record);
            return;
        }
        let was_spawned = record.parent.is_some();
        if was_spawned && let Some(group) = self.spawn_groups.get_mut(&record.blueprint.profile.group) {
            group.present -= 1;
        }
    }

    /// Adds an agent from outside the cast. Returns false if its name is in use.
    pub(crate) fn add_guest(&mut self, agent: Blueprint, time: Time) -> bool {
        let id = agent.profile.id;
        if self.reserved.contains(&id) || self.waiting.keys().any(|(_, other)| *other == id) {
            return false;
        }
        self.waiting.insert((time, id), AgentRecord::new(agent, None, self.seed));
        true
    }

    /// Stops an agent that is waiting from ever joining.
    pub(crate) fn cancel_arrival(&mut self, agent: AgentId) {
        self.waiting.retain(|(_, other), _| *other != agent);
    }

    /// Whether agents may spawn into the group, and so retire its members.
    pub(crate) fn allows_spawning(&self, group: Name) -> bool {
        self.spawn_groups.contains_key(&group)
    }

    /// Adds a newcomer that joins at `time`. Returns false if there is no room.
    pub(crate) fn spawn(&mut self, group: Name, parent: AgentId, time: Time) -> bool {
        let Some(group) = self.spawn_groups.get_mut(&group) else { return false };
        if !group.has_room_at(time) || self.spawned >= MAX_SPAWNS_PER_RUN {
            return false;
        }
        let id = group.next_name(&self.reserved);
        let blueprint = group.next_pattern().renamed(self.seed, id);
        self.waiting.insert((time, id), AgentRecord::new(blueprint, Some(parent), self.seed));
        group.present += 1;
        group.spawned += 1;
        self.spawned += 1;
        true
    }
}
