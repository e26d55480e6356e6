//! Lu's cooperative match: sets of roles that meet a need together, with no needless member.
//!
//! Where there are few such plans, all are listed. Otherwise the cheapest is sought by landmarks.

mod cover;
mod landmarks;
mod task;
#[cfg(test)]
pub(crate) mod tests;

use std::collections::BTreeSet;

pub(crate) use landmarks::cheapest;
pub(crate) use task::{Fact, Reach, Step, Task};

/// How many sets of roles the listing of all plans may look at.
const MAX_TRIED: usize = 400;
const MAX_LISTED_ROLES: usize = 64;
/// How many plans to keep besides the best, where they cannot all be listed.
const RUNNERS_UP: usize = 6;

/// The work that a search may still do. It is counted in steps rather than seconds, so that an answer repeats.
pub(crate) struct Budget(usize);

impl Budget {
    pub(crate) fn new(steps: usize) -> Self {
        Self(steps)
    }

    /// False once nothing is left.
    pub(crate) fn spend(&mut self, steps: usize) -> bool {
        self.0 = self.0.saturating_sub(steps);
        self.0 > 0
    }

    /// Lets some work have a share of what is left.
    pub(crate) fn lend<T>(&mut self, share: f64, work: impl FnOnce(&mut Self) -> T) -> T {
        let mut loan = Self((self.0 as f64 * share) as usize);
        self.0 -= loan.0;
        let done = work(&mut loan);
        self.0 += loan.0;
        done
    }
}

pub(crate) struct Plans {
    /// Each lists its steps in an order in which they can run. The cheapest is first.
    pub(crate) plans: Vec<Vec<Step>>,
    /// No plan costs less.
    pub(crate) bound: f64,
}

/// `risks` are other costs, under which to seek a plan as well if not all can be listed.
pub(crate) fn plans(task: &Task, costs: &[f64], risks: Option<&[f64]>, budget: &mut Budget) -> Plans {
    let mut reach = Reach::new(task);
    let by_cost = |plans: &mut Vec<Vec<Step>>| {
        plans.sort_by(|one, other| total(one, costs).total_cmp(&total(other, costs)))
    };
    if let Some(mut plans) = list_all(task, costs, &mut reach) {
        by_cost(&mut plans);
        return Plans { bound: plans.first().map_or(0.0, |plan| total(plan, costs)), plans };
    }
    let share = if risks.is_some() { 0.6 } else { 0.95 };
    let (cheapest, bound) = budget.lend(share, |budget| landmarks::cheapest(task, costs, budget));
    let mut plans = budget.lend(0.1, |budget| runners_up(task, &cheapest, costs, &mut reach, budget));
    plans.insert(0, cheapest);
    plans.extend(risks.map(|risks| budget.lend(0.9, |budget| landmarks::cheapest(task, risks, budget).0)));
    by_cost(&mut plans);
    Plans { plans, bound }
}

fn total(steps: &[Step], costs: &[f64]) -> f64 {
    steps.iter().map(|&step| costs[step]).sum()
}

/// Every plan, unless there are too many to look at.
fn list_all(task: &Task, costs: &[f64], reach: &mut Reach) -> Option<Vec<Vec<Step>>> {
    if task.roles.len() > MAX_LISTED_ROLES {
        return None;
    }
    let steps = |set: u64| (0..task.roles.len()).filter(move |step| set >> step & 1 == 1);
    let (mut found, mut tried, mut open) = (Vec::new(), BTreeSet::new(), vec![0_u64]);
    while let Some(chosen) = open.pop() {
        if reach.succeeds(steps(chosen)) {
            let plan = reach.prune(&steps(chosen).collect::<Vec<_>>(), costs);
            found.extend((plan.len() == chosen.count_ones() as usize).then_some(plan));
            continue;
        }
        let wanted = (0..task.goals).chain(steps(chosen).flat_map(|step| task.needs[step].iter().copied()));
        let lacking: Vec<Fact> = wanted.filter(|&fact| !reach.has[fact]).collect();
        let is_unsupplied = |fact: &&Fact| task.suppliers[**fact].iter().all(|step| chosen >> step & 1 == 0);
        // Where the chosen roles only wait for one another, an outsider may break the ring anywhere.
        let gaps = lacking.iter().find(is_unsupplied).map_or(&lacking[..], std::slice::from_ref);
        let larger =
            gaps.iter().flat_map(|&gap| task.suppliers[gap].iter().rev()).map(|step| chosen | 1 << step);
        open.extend(larger.filter(|&set| set != chosen && tried.insert(set)));
        if tried.len() > MAX_TRIED {
            return None;
        }
    }
    Some(found)
}

/// Good plans that each do without one step of the best, and without any step that could merely take its place.
fn runners_up(
    task: &Task,
    best: &[Step],
    costs: &[f64],
    reach: &mut Reach,
    budget: &mut Budget,
) -> Vec<Vec<Step>> {
    let mut plans: Vec<Vec<Step>> = Vec::new();
    for &dropped in best {
        let mut adjusted = costs.to_vec();
        best.iter().for_each(|&step| adjusted[step] = 0.0);
        reach.succeeds(best.iter().copied().filter(|&step| step != dropped));
        for &step in task.gives[dropped].iter().flat_map(|&fact| &task.suppliers[fact]) {
            if !reach.is_allowed[step] && adjusted[step].is_finite() {
                let mark = reach.mark();
                reach.allow(step);
                adjusted[step] = if reach.is_done() { f64::INFINITY } else { adjusted[step] };
                reach.rewind(mark);
            }
        }
        plans.extend(landmarks::greedy(task, &adjusted, reach).map(|steps| reach.prune(&steps, costs)));
        if !budget.spend(std::mem::take(&mut reach.work)) {
            break;
        }
    }
    plans
        .sort_by(|one, other| total(one, costs).total_cmp(&total(other, costs)).then_with(|| one.cmp(other)));
    plans.dedup();
    plans.truncate(RUNNERS_UP);
    plans
}
