//! The cheapest plan, after Haslum, Slaney and Thiébaux, "Minimal Landmarks for Optimal Delete-Free Planning".
//!
//! A landmark is a set of steps of which every plan has one. So the cheapest way to hit all known landmarks costs
//! no more than the cheapest plan; and a way that is not a plan shows a new landmark. The suppliers of each goal
//! are the first landmarks, which makes plain set cover the case that needs no others.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::cover::{self, Ending};
use super::{Budget, Reach, Step, Task, total};

/// The best plan found, and a cost that no plan is below. They are equal if it is proved cheapest.
pub(crate) fn cheapest(task: &Task, costs: &[f64], budget: &mut Budget) -> (Vec<Step>, f64) {
    let mut reach = Reach::new(task);
    let first = greedy(task, costs, &mut reach).unwrap_or_default();
    let (mut best, mut bound) = (reach.prune(&first, costs), 0.0_f64);
    let mut landmarks: Vec<Vec<Step>> = task.suppliers[..task.goals].to_vec();
    loop {
        let (ending, lower) = cover::search(&landmarks, costs, total(&best, costs), budget, &mut |steps| {
            best = reach.succeeds(steps.iter().copied()).then(|| reach.prune(steps, costs))?;
            Some(total(&best, costs))
        });
        bound = bound.max(lower);
        match ending {
            Ending::Proved => bound = f64::INFINITY,
            Ending::Exhausted => {}
            Ending::Refused(steps) => {
                let plan = complete(steps, &mut landmarks, costs, &mut reach, budget);
                best = plan.filter(|plan| total(plan, costs) < total(&best, costs)).unwrap_or(best);
                if budget.spend(0) {
                    continue;
                }
            }
        }
        let bound = bound.min(total(&best, costs));
        return (best, bound);
    }
}

/// Grows a set into a plan by one step from each new landmark that it misses.
fn complete(
    mut steps: Vec<Step>,
    landmarks: &mut Vec<Vec<Step>>,
    costs: &[f64],
    reach: &mut Reach,
    budget: &mut Budget,
) -> Option<Vec<Step>> {
    let mut hits = vec![0_usize; costs.len()];
    landmarks.iter().flatten().for_each(|&step| hits[step] += 1);
    while !reach.succeeds(steps.iter().copied()) {
        // Steps that are let in first stay out of the landmark, so it overlaps the others as little as it can.
        let appeal = |step: Step| (hits[step] + 1) as f64 / (costs[step] + 1e-9);
        let mut others: Vec<Step> = (0..costs.len()).filter(|&step| !reach.is_allowed[step]).collect();
        others.sort_by(|&one, &other| appeal(other).total_cmp(&appeal(one)));
        let mut landmark = Vec::new();
        for step in others {
            let mark = reach.mark();
            reach.allow(step);
            if reach.is_done() {
                reach.rewind(mark);
                landmark.push(step);
            }
        }
        steps.push(*landmark.first()?);
        landmark.iter().for_each(|&step| hits[step] += 1);
        landmarks.push(landmark);
        if !budget.spend(std::mem::take(&mut reach.work) + 30 * costs.len()) {
            return None;
        }
    }
    Some(reach.prune(&steps, costs))
}

/// Some plan, quickly: each fact comes from the supplier whose own cost and needs' costs add up to least.
/// A step of infinite cost is not used.
pub(super) fn greedy(task: &Task, costs: &[f64], reach: &mut Reach) -> Option<Vec<Step>> {
    // The bits of numbers that are not negative are in the same order as the numbers.
    let entry = |cost: f64, step: Step| Reverse(((cost + 0.0).min(f64::MAX).to_bits(), step));
    let (mut lacking, mut sums): (Vec<usize>, _) =
        (task.needs.iter().map(Vec::len).collect(), costs.to_vec());
    let is_ready = |step: Step, lacking: &[usize]| lacking[step] == 0 && costs[step].is_finite();
    let mut open: BinaryHeap<_> = (0..costs.len())
        .filter(|&step| is_ready(step, &lacking))
        .map(|step| entry(costs[step], step))
        .collect();
    let (mut sources, mut goals_left) = (vec![None; task.facts()], task.goals);
    reach.work += 10 * costs.len();
    while goals_left > 0 {
        let Reverse((_, step)) = open.pop()?;
        reach.work += 20 + task.gives[step].len();
        for &fact in &task.gives[step] {
            if sources[fact].is_some() {
                continue;
            }
            sources[fact] = Some(step);
            goals_left -= usize::from(fact < task.goals);
            for &user in &task.users[fact] {
                (lacking[user], sums[user]) = (lacking[user] - 1, sums[user] + sums[step]);
                open.extend(is_ready(user, &lacking).then(|| entry(sums[user], user)));
            }
        }
    }
    let (mut plan, mut is_taken, mut wanted) =
        (Vec::new(), vec![false; costs.len()], Vec::from_iter(0..task.goals));
    while let Some(step) = wanted.pop().and_then(|fact| sources[fact]) {
        if !std::mem::replace(&mut is_taken[step], true) {
            plan.push(step);
            wanted.extend(&task.needs[step]);
        }
    }
    Some(plan)
}
