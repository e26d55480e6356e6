//! The cheapest team where providers offer several roles, by branch and bound.
//!
//! The search for plans prices each role at its cheapest provider, and so may count on one provider for two roles.
//! That is a relaxation, whose cost is a lower bound. Where its answer has such a conflict, this search branches on
//! which of the roles, if any, the provider keeps.

use std::collections::BTreeMap;

use super::cost_of;
use crate::matching::Need;
use crate::roles::{Ontology, RoleId};
use crate::search::{self, BoundedPlan, Budget};
use crate::team::Provider;

/// Bounds the time on small problems, whose branches are charged very few steps.
const MAX_BRANCHES: usize = 2_000;
/// The steps charged for each offer when a branch builds its planning task.
const WORK_PER_OFFER: usize = 200;
/// The share of the remaining budget that one branch may use, so that the first leaves some for the others.
const BRANCH_SHARE: f64 = 0.2;

pub(super) struct Resolved {
    /// The cheapest team found, as indices of providers, in an order in which they can run.
    pub(super) leads: Option<Vec<usize>>,
    /// A lower bound on the cost of any team. It is infinite if there is proved to be none.
    pub(super) bound: f64,
}

struct Branch {
    /// The indices of the providers that are not ruled out.
    offers: Vec<usize>,
    /// A lower bound on the cost of any team of those.
    bound: f64,
}

/// The cheapest team of a branch if one provider may fill several slots.
struct Relaxed {
    leads: Vec<usize>,
    bound: f64,
}

pub(super) fn resolve(
    ontology: &Ontology,
    need: &Need,
    providers: &[Provider],
    budget: &mut Budget,
) -> Resolved {
    let mut best = None;
    let mut best_cost = f64::INFINITY;
    // The least bound of any branch that has been closed.
    let mut bound = f64::INFINITY;
    let mut stack = vec![Branch { offers: (0..providers.len()).collect(), bound: 0.0 }];
    let mut branches_seen = 0;
    while let Some(branch) = stack.pop() {
        branches_seen += 1;
        if branch.bound >= best_cost
            || branches_seen > MAX_BRANCHES
            || !budget.spend(WORK_PER_OFFER * branch.offers.len())
        {
            bound = bound.min(branch.bound);
            continue;
        }
        let Some(relaxed) = solve_relaxed(ontology, need, providers, &branch.offers, budget) else {
            continue;
        };
        let Some(conflict) = first_conflict(&relaxed.leads, providers) else {
            bound = bound.min(relaxed.bound);
            let cost: f64 = relaxed.leads.iter().map(|&lead| cost_of(providers[lead].advert)).sum();
            if cost < best_cost {
                best = Some(relaxed.leads);
                best_cost = cost;
            }
            continue;
        };

        // Either the provider plays none of the conflicting roles, or it plays one of them and nothing else.
        let without = |is_ruled_out: &dyn Fn(usize) -> bool| Branch {
            offers: branch.offers.iter().copied().filter(|&offer| !is_ruled_out(offer)).collect(),
            bound: relaxed.bound,
        };
        stack.push(without(&|offer| conflict.contains(&offer)));
        for &kept in &conflict {
            stack.push(without(&|offer| offer != kept && providers[offer].name == providers[kept].name));
        }
    }
    Resolved { leads: best, bound }
}

/// Plans with each role at its cheapest offer. Returns `None` if the offers cannot meet the need.
fn solve_relaxed(
    ontology: &Ontology,
    need: &Need,
    providers: &[Provider],
    offers: &[usize],
    budget: &mut Budget,
) -> Option<Relaxed> {
    let cost = |offer: usize| cost_of(providers[offer].advert);
    let mut cheapest_offers: BTreeMap<RoleId, usize> = BTreeMap::new();
    for &offer in offers {
        let cheapest = cheapest_offers.entry(providers[offer].role).or_insert(offer);
        if cost(offer) < cost(*cheapest) {
            *cheapest = offer;
        }
    }
    let task = search::relevant_task(ontology, need, cheapest_offers.keys().copied().collect()).ok()?;
    let costs: Vec<f64> = task.roles.iter().map(|role| cost(cheapest_offers[role])).collect();
    let BoundedPlan { plan, bound } =
        budget.lend(BRANCH_SHARE, |budget| search::cheapest(&task, &costs, budget));
    let leads = plan.iter().map(|&action| cheapest_offers[&task.roles[action]]).collect();
    Some(Relaxed { leads, bound })
}

/// The offers of the first provider who is among the leads more than once.
fn first_conflict(leads: &[usize], providers: &[Provider]) -> Option<Vec<usize>> {
    for &lead in leads {
        let name = providers[lead].name;
        let same_provider: Vec<usize> =
            leads.iter().copied().filter(|&other| providers[other].name == name).collect();
        if same_provider.len() > 1 {
            return Some(same_provider);
        }
    }
    None
}
