//! The cheapest team where providers offer several roles. The search for plans takes each role at its cheapest
//! provider, and so may count on one provider twice. This branches on which of those roles it keeps.

use std::collections::BTreeMap;

use crate::search::{self, Budget, Task};
use crate::{Need, Ontology, Provider, RoleId};

const MAX_BRANCHES: usize = 2_000;

pub(super) struct Resolved {
    /// The cheapest team found: each member's place among the providers, in an order in which they can run.
    pub(super) leads: Option<Vec<usize>>,
    /// No team costs less. Infinite if there is none.
    pub(super) bound: f64,
}

pub(super) fn resolve(
    ontology: &Ontology,
    need: &Need,
    providers: &[Provider],
    budget: &mut Budget,
) -> Resolved {
    let cost = |place: usize| providers[place].advert.cost + 0.0;
    let (mut best, mut least, mut bound) = (None, f64::INFINITY, f64::INFINITY);
    // Each branch has the offers that are left, and a cost that no team of them is below.
    let (mut open, mut branches) = (vec![(Vec::from_iter(0..providers.len()), 0.0_f64)], 0);
    while let Some((offers, floor)) = open.pop() {
        branches += 1;
        if floor >= least || branches > MAX_BRANCHES || !budget.spend(200 * offers.len()) {
            bound = bound.min(floor);
            continue;
        }
        let mut cheapest: BTreeMap<RoleId, usize> = BTreeMap::new();
        for &place in &offers {
            let known = cheapest.entry(providers[place].role).or_insert(place);
            *known = if cost(place) < cost(*known) { place } else { *known };
        }
        let Ok(task) = Task::new(ontology, need, cheapest.keys().copied().collect()) else { continue };
        let costs: Vec<f64> = task.roles.iter().map(|role| cost(cheapest[role])).collect();
        let (plan, floor) = budget.lend(0.2, |budget| search::cheapest(&task, &costs, budget));
        let leads: Vec<usize> = plan.iter().map(|&step| cheapest[&task.roles[step]]).collect();
        let of = |name: &str| {
            leads.iter().copied().filter(|&lead| providers[lead].name == name).collect::<Vec<_>>()
        };
        let Some(clash) = leads.iter().map(|&lead| of(providers[lead].name)).find(|same| same.len() > 1)
        else {
            let total = leads.iter().map(|&lead| cost(lead)).sum();
            (best, least, bound) = if total < least {
                (Some(leads), total, bound.min(floor))
            } else {
                (best, least, bound.min(floor))
            };
            continue;
        };
        let without = |is_dropped: &dyn Fn(usize) -> bool| {
            (offers.iter().copied().filter(|&place| !is_dropped(place)).collect(), floor)
        };
        open.push(without(&|place| clash.contains(&place)));
        open.extend(
            clash.iter().map(|&kept| {
                without(&|place| place != kept && providers[place].name == providers[kept].name)
            }),
        );
    }
    Resolved { leads: best, bound }
}
