//! Assigns providers to the slots of a shape. Each slot gets a *lead*, who is invited first, and then *alternates*.
//!
//! One provider may offer several roles but can fill only one slot, so choosing the leads is bipartite matching,
//! which is done by augmenting paths.

use std::collections::{BTreeMap, BTreeSet};

use super::shapes::Shape;
use crate::roles::RoleId;
use crate::scoring::{Candidate, Slot};
use crate::team::Provider;

/// How many leads to try in a slot besides the best, so that the scorer has more than one line-up to compare.
const OTHER_LEADS: usize = 2;
/// Other leads are tried in only so many slots, which keeps a large team's line-ups few.
const MAX_VARIED_SLOTS: usize = 8;

/// The providers of each slot, the lead first, as indices into the list of all providers.
pub(super) type LineUp = Vec<Vec<usize>>;

/// Each role's providers, in the order in which to try them.
pub(super) struct Roster<'a> {
    providers: &'a [Provider<'a>],
    /// The scorer's merit for each provider.
    merits: Vec<f64>,
    by_role: BTreeMap<RoleId, Vec<usize>>,
}

/// A slot that the search for an augmenting path has reached.
#[derive(Clone, Copy)]
struct PathNode {
    slot: usize,
    /// Why this slot needs a new lead. It is `None` for the empty slot where the search starts.
    claim: Option<Claim>,
}

/// The slot of the path's node at `node` would take `provider` as its lead.
#[derive(Clone, Copy)]
struct Claim {
    node: usize,
    provider: usize,
}

impl<'a> Roster<'a> {
    /// Keeps only the best `depth` providers of each role, and none whose merit is minus infinity.
    pub(super) fn new(providers: &'a [Provider<'a>], merits: Vec<f64>, depth: usize) -> Self {
        let mut by_role: BTreeMap<RoleId, Vec<usize>> = BTreeMap::new();
        for (index, provider) in providers.iter().enumerate() {
            let queue = by_role.entry(provider.role).or_default();
            if merits[index] != f64::NEG_INFINITY {
                queue.push(index);
            }
        }
        let roster = Self { providers, merits, by_role: BTreeMap::new() };
        for queue in by_role.values_mut() {
            roster.keep_best(queue, depth);
        }
        Self { by_role, ..roster }
    }

    /// Sorts providers by merit, then by cost, then as listed, and keeps the first `depth`.
    fn keep_best(&self, queue: &mut Vec<usize>, depth: usize) {
        let cost = |index: usize| self.providers[index].advert.cost;
        let order = |&one: &usize, &other: &usize| {
            self.merits[other]
                .total_cmp(&self.merits[one])
                .then_with(|| cost(one).total_cmp(&cost(other)))
                .then(one.cmp(&other))
        };
        if queue.len() > depth {
            queue.select_nth_unstable_by(depth, order);
            queue.truncate(depth);
        }
        queue.sort_unstable_by(order);
    }

    fn name(&self, provider: usize) -> &'a str {
        self.providers[provider].name
    }

    /// The providers of any of these roles, best first.
    fn merged_queue(&self, roles: &[RoleId]) -> Vec<usize> {
        let mut queue: Vec<usize> = roles.iter().flat_map(|role| &self.by_role[role]).copied().collect();
        self.keep_best(&mut queue, usize::MAX);
        queue
    }

    /// The mean merit of a line-up's leads.
    pub(super) fn mean_merit(&self, line_up: &LineUp) -> f64 {
        line_up.iter().map(|slot| self.merits[slot[0]]).sum::<f64>() / line_up.len() as f64
    }

    /// The line-up of the best providers, and those that differ from it by one slot's lead.
    ///
    /// Unless `leads_from_any_role`, leads come from each slot's own role, except in the one slot that is being varied.
    pub(super) fn line_ups(
        &self,
        shape: &Shape,
        alternates: usize,
        leads_from_any_role: bool,
    ) -> Vec<LineUp> {
        let full_queues: Vec<Vec<usize>> = shape.slots.iter().map(|roles| self.merged_queue(roles)).collect();
        let own_queues: Vec<&[usize]> = if leads_from_any_role {
            full_queues.iter().map(Vec::as_slice).collect()
        } else {
            shape.slots.iter().map(|roles| self.by_role[&roles[0]].as_slice()).collect()
        };
        let mut found: Vec<Vec<usize>> = Vec::new();
        if let Some(leads) = self.match_leads(&own_queues) {
            found.push(leads);
        }
        for (slot, queue) in full_queues.iter().enumerate().take(MAX_VARIED_SLOTS) {
            for lead in queue.iter().take(OTHER_LEADS + 1) {
                if found.first().is_some_and(|best| best[slot] == *lead) {
                    continue;
                }
                let mut queues = own_queues.clone();
                queues[slot] = std::slice::from_ref(lead);
                if let Some(leads) = self.match_leads(&queues)
                    && !found.contains(&leads)
                {
                    found.push(leads);
                }
            }
        }
        found.iter().map(|leads| self.with_alternates(leads, &full_queues, alternates)).collect()
    }

    /// A different provider for each slot, preferring the front of each queue. Returns `None` if there is no way.
    fn match_leads(&self, queues: &[&[usize]]) -> Option<Vec<usize>> {
        let mut leads = vec![0; queues.len()];
        let mut slot_of: BTreeMap<&str, usize> = BTreeMap::new();
        for slot in 0..queues.len() {
            let mut nodes = vec![PathNode { slot, claim: None }];
            let mut claim = Some(self.find_augmenting_path(&mut nodes, queues, &slot_of)?);
            // Walk back along the path: each slot takes its new lead, which frees its old one for the slot before.
            while let Some(Claim { node, provider }) = claim {
                leads[nodes[node].slot] = provider;
                slot_of.insert(self.name(provider), nodes[node].slot);
                claim = nodes[node].claim;
            }
        }
        Some(leads)
    }

    /// Searches breadth first for the shortest chain of slots that can each give up their lead to the one before.
    /// Returns the last link, in which a slot takes a provider who leads no slot yet.
    fn find_augmenting_path(
        &self,
        nodes: &mut Vec<PathNode>,
        queues: &[&[usize]],
        slot_of: &BTreeMap<&str, usize>,
    ) -> Option<Claim> {
        let mut node = 0;
        while node < nodes.len() {
            let queue = queues[nodes[node].slot];
            if let Some(&provider) =
                queue.iter().find(|&&provider| !slot_of.contains_key(self.name(provider)))
            {
                return Some(Claim { node, provider });
            }
            for &provider in queue {
                let slot = slot_of[self.name(provider)];
                if nodes.iter().all(|reached| reached.slot != slot) {
                    nodes.push(PathNode { slot, claim: Some(Claim { node, provider }) });
                }
            }
            node += 1;
        }
        None
    }

    /// Deals spare providers to the slots in turn. Nobody is in two slots, so any choice is a valid team.
    fn with_alternates(&self, leads: &[usize], queues: &[Vec<usize>], alternates: usize) -> LineUp {
        let mut taken: BTreeSet<&str> = leads.iter().map(|&lead| self.name(lead)).collect();
        let mut slots: LineUp = leads.iter().map(|&lead| vec![lead]).collect();
        let mut spares: Vec<_> = queues.iter().map(|queue| queue.iter()).collect();
        for _ in 0..alternates {
            for (slot, spares) in slots.iter_mut().zip(&mut spares) {
                if let Some(&spare) = spares.find(|&&spare| !taken.contains(self.name(spare))) {
                    taken.insert(self.name(spare));
                    slot.push(spare);
                }
            }
        }
        slots
    }
}

/// A line-up as a scorer takes it, with each index replaced by its candidate.
pub(super) fn to_slots<'a>(line_up: &LineUp, candidates: &[Candidate<'a>]) -> Vec<Slot<'a>> {
    line_up.iter().map(|slot| slot.iter().map(|&index| candidates[index]).collect()).collect()
}
