//! Filling a shape with providers: who leads each slot, and who stands by.

use std::collections::{BTreeMap, BTreeSet};

use super::shapes::Shape;
use crate::scoring::Candidate;
use crate::{Provider, RoleId};

/// How many other leads to try in each slot, and in how many slots.
const OTHER_LEADS: usize = 2;
const MAX_VARIED_SLOTS: usize = 8;

/// The providers of each slot, by their place among all providers.
pub(super) type LineUp = Vec<Vec<usize>>;

/// Providers in the order in which to try them.
pub(super) struct Roster<'a> {
    providers: &'a [Provider<'a>],
    merits: Vec<f64>,
    by_role: BTreeMap<RoleId, Vec<usize>>,
}

impl<'a> Roster<'a> {
    /// Only the best `depth` of each role are kept.
    pub(super) fn new(providers: &'a [Provider<'a>], merits: Vec<f64>, depth: usize) -> Self {
        let (mut roster, mut by_role) =
            (Self { providers, merits, by_role: BTreeMap::new() }, BTreeMap::<_, Vec<_>>::new());
        providers
            .iter()
            .enumerate()
            .for_each(|(place, provider)| by_role.entry(provider.role).or_default().push(place));
        by_role.values_mut().for_each(|queue| roster.keep_best(queue, depth));
        roster.by_role = by_role;
        roster
    }

    fn keep_best(&self, queue: &mut Vec<usize>, depth: usize) {
        let cost = |place: usize| self.providers[place].advert.cost;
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

    /// The line-up of the best providers, and those that differ from it by one slot's lead.
    pub(super) fn line_ups(&self, shape: &Shape, alternates: usize) -> Vec<LineUp> {
        let own: Vec<&[usize]> = shape.slots.iter().map(|roles| &self.by_role[&roles[0]][..]).collect();
        let everybody = |roles: &Vec<RoleId>| {
            let mut queue: Vec<usize> = roles.iter().flat_map(|role| &self.by_role[role]).copied().collect();
            self.keep_best(&mut queue, usize::MAX);
            queue
        };
        let queues: Vec<Vec<usize>> = shape.slots.iter().map(everybody).collect();
        let mut found: Vec<Vec<usize>> = self.leads(&own).into_iter().collect();
        for (slot, queue) in queues.iter().enumerate().take(MAX_VARIED_SLOTS) {
            for lead in queue.chunks(1).take(OTHER_LEADS + 1) {
                let is_usual = found.first().is_some_and(|usual| usual[slot] == lead[0]);
                let leads = (!is_usual)
                    .then(|| self.leads(&[&own[..slot], &[lead], &own[slot + 1..]].concat()))
                    .flatten();
                found.extend(leads.filter(|leads| !found.contains(leads)));
            }
        }
        found.iter().map(|leads| self.with_alternates(leads, &queues, alternates)).collect()
    }

    /// A different provider for each slot, from the front of the queues, if there is any way.
    fn leads(&self, queues: &[&[usize]]) -> Option<Vec<usize>> {
        let (mut leads, mut slot_of) = (vec![0; queues.len()], BTreeMap::<&str, usize>::new());
        for slot in 0..queues.len() {
            // Breadth first, for the shortest chain of leads that can each move on to make room.
            let mut chain = vec![(slot, None)];
            let mut next = 0;
            let (mut link, mut taken) = loop {
                let (needy, _) = *chain.get(next)?;
                if let Some(&free) =
                    queues[needy].iter().find(|&&place| !slot_of.contains_key(self.providers[place].name))
                {
                    break (next, free);
                }
                for &place in queues[needy] {
                    let holder = slot_of[self.providers[place].name];
                    chain.extend(
                        chain
                            .iter()
                            .all(|(known, _)| *known != holder)
                            .then_some((holder, Some((next, place)))),
                    );
                }
                next += 1;
            };
            loop {
                let (needy, asked_by) = chain[link];
                leads[needy] = taken;
                slot_of.insert(self.providers[taken].name, needy);
                let Some(earlier) = asked_by else { break };
                (link, taken) = earlier;
            }
        }
        Some(leads)
    }

    /// Deals spare providers to the slots in turn. Nobody is in two slots, so any choice is a valid team.
    fn with_alternates(&self, leads: &[usize], queues: &[Vec<usize>], alternates: usize) -> LineUp {
        let mut taken: BTreeSet<&str> = leads.iter().map(|&lead| self.providers[lead].name).collect();
        let mut slots: LineUp = leads.iter().map(|&lead| vec![lead]).collect();
        let mut spares: Vec<_> = queues.iter().map(|queue| queue.iter()).collect();
        for _ in 0..alternates {
            for (slot, spares) in slots.iter_mut().zip(&mut spares) {
                slot.extend(spares.find(|&&place| taken.insert(self.providers[place].name)));
            }
        }
        slots
    }
}

pub(super) fn cast<'a>(line_up: &LineUp, candidates: &[Candidate<'a>]) -> Vec<Vec<Candidate<'a>>> {
    line_up.iter().map(|slot| slot.iter().map(|&place| candidates[place]).collect()).collect()
}
