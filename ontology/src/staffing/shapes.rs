//! The shapes that a team can have: which roles can fill each slot.

use crate::RoleId;
use crate::search::{Budget, Fact, Reach, Step, Task};

/// How many other roles to try in a slot.
const MAX_STAND_INS: usize = 12;

pub(super) struct Shape {
    /// Each slot's own role, and then those that can take its place whoever fills the other slots.
    pub(super) slots: Vec<Vec<RoleId>>,
    pub(super) degree: Option<f64>,
}

impl Shape {
    /// Each slot owes the facts that it is the first to give and that somebody wants. A role can fill it if it gives
    /// those, needs only what the earlier slots are sure to give, and leaves no other member needless.
    pub(super) fn of(
        task: &Task,
        plan: &[Step],
        costs: &[f64],
        reach: &mut Reach,
        budget: &mut Budget,
    ) -> Self {
        let mut is_wanted: Vec<bool> = (0..task.facts()).map(|fact| fact < task.goals).collect();
        plan.iter().flat_map(|&step| &task.needs[step]).for_each(|&fact| is_wanted[fact] = true);
        let gives = |step: Step, fact: &Fact| task.gives[step].binary_search(fact).is_ok();
        let (mut is_sure, mut slots, mut has_surplus) = (vec![false; task.facts()], Vec::new(), false);
        for (place, &own) in plan.iter().enumerate() {
            let owed: Vec<Fact> =
                task.gives[own].iter().copied().filter(|&fact| is_wanted[fact] && !is_sure[fact]).collect();
            let can_fill = |&step: &Step| {
                step != own
                    && owed.iter().all(|fact| gives(step, fact))
                    && task.needs[step].iter().all(|&fact| is_sure[fact])
            };
            let mut others: Vec<Step> = owed
                .first()
                .iter()
                .flat_map(|&&fact| &task.suppliers[fact])
                .copied()
                .filter(can_fill)
                .collect();
            // Stand-ins that give more than is owed could, in two slots at once, leave a third with nothing to do.
            let gives_more =
                |&other: &Step| task.gives[other].iter().any(|fact| is_wanted[*fact] && !gives(own, fact));
            others.retain(|other| !has_surplus || !gives_more(other));
            others.sort_by(|&one, &other| costs[one].total_cmp(&costs[other]));
            others.truncate(MAX_STAND_INS);
            others.retain(|&other| {
                let is_twin = task.needs[other] == task.needs[own] && task.gives[other] == task.gives[own];
                let swapped = || [&plan[..place], &[other], &plan[place + 1..]].concat();
                is_twin
                    || (budget.spend(std::mem::take(&mut reach.work))
                        && reach.prune(&swapped(), costs).len() == plan.len())
            });
            has_surplus |= others.iter().any(gives_more);
            for fact in task.gives[own].iter().filter(|fact| others.iter().all(|&other| gives(other, fact))) {
                is_sure[*fact] = true;
            }
            slots.push([own].into_iter().chain(others).map(|step| task.roles[step]).collect());
        }
        Self { slots, degree: None }
    }
}
