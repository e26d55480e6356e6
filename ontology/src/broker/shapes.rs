//! Turns a plan into the shape of an AND-OR team: one slot for each action, with the other roles that could fill it.
//!
//! A slot *owes* the facts that the team needs from it and that no earlier slot is sure to give. Another role is a
//! *substitute* in the slot if it gives all of those, needs only what the earlier slots are sure to give, and makes
//! no other member needless. So any choice of one role for each slot is a valid team.

use crate::concepts::ConceptId;
use crate::matching::Need;
use crate::roles::{Ontology, RoleId};
use crate::search::{Action, Budget, Fact, Reachability, Task};

/// How many substitutes to try in a slot, the cheapest first. Checking each takes a pass over the whole plan.
const MAX_SUBSTITUTES: usize = 12;

pub(super) struct Shape {
    /// For each slot, the plan's own role and then its substitutes.
    pub(super) slots: Vec<Vec<RoleId>>,
    /// How much of the request a partial match meets.
    pub(super) degree: Option<f64>,
}

impl Shape {
    /// The shape for a request that counts its members. Each slot has those of `roles` that supply its concept and
    /// can work from the request's inputs. The error lists the concepts for which there is none.
    pub(super) fn from_members(
        ontology: &Ontology,
        need: &Need,
        roles: &[RoleId],
    ) -> Result<Self, Vec<ConceptId>> {
        let mut slots = Vec::with_capacity(need.members.len());
        let mut missing = Vec::new();
        for &concept in &need.members {
            let can_fill = |&role: &RoleId| {
                ontology.supplies(role, concept)
                    && ontology.concepts().cover(&need.inputs, &ontology.role(role).inputs)
            };
            let slot: Vec<RoleId> = roles.iter().copied().filter(can_fill).collect();
            if slot.is_empty() && !missing.contains(&concept) {
                missing.push(concept);
            }
            slots.push(slot);
        }
        if missing.is_empty() { Ok(Self { slots, degree: None }) } else { Err(missing) }
    }

    /// A lower bound on the cost of a team of this shape. `costs` has the least cost of each of the sorted `roles`.
    pub(super) fn least_cost(&self, roles: &[RoleId], costs: &[f64]) -> f64 {
        let cost_of = |role: &RoleId| roles.binary_search(role).map_or(f64::INFINITY, |index| costs[index]);
        self.slots.iter().map(|slot| slot.iter().map(cost_of).fold(f64::INFINITY, f64::min)).sum()
    }

    pub(super) fn from_plan(
        task: &Task,
        plan: &[Action],
        costs: &[f64],
        reach: &mut Reachability,
        budget: &mut Budget,
    ) -> Self {
        let mut builder = ShapeBuilder::new(task, plan, costs);
        let mut slots = Vec::with_capacity(plan.len());
        for (index, &own) in plan.iter().enumerate() {
            let mut substitutes = builder.possible_substitutes(own);
            substitutes.retain(|&substitute| builder.keeps_plan_minimal(index, substitute, reach, budget));
            builder.settle_slot(own, &substitutes);

            let mut roles = vec![task.roles[own]];
            roles.extend(substitutes.iter().map(|&action| task.roles[action]));
            slots.push(roles);
        }
        Self { slots, degree: None }
    }
}

/// What is known as the slots of one plan are settled, from first to last.
struct ShapeBuilder<'a> {
    task: &'a Task,
    plan: &'a [Action],
    costs: &'a [f64],
    /// Whether each fact is a goal, or is needed by an action of the plan.
    is_wanted: Vec<bool>,
    /// Whether the settled slots give each fact whoever fills them.
    is_guaranteed: Vec<bool>,
    /// Whether a settled slot has a substitute that gives a wanted fact which the slot's own role does not.
    has_surplus: bool,
}

impl<'a> ShapeBuilder<'a> {
    fn new(task: &'a Task, plan: &'a [Action], costs: &'a [f64]) -> Self {
        let mut is_wanted: Vec<bool> = (0..task.fact_count()).map(|fact| task.is_goal(fact)).collect();
        for &fact in plan.iter().flat_map(|&action| &task.needs[action]) {
            is_wanted[fact] = true;
        }
        Self {
            task,
            plan,
            costs,
            is_wanted,
            is_guaranteed: vec![false; task.fact_count()],
            has_surplus: false,
        }
    }

    /// The cheapest few actions that give what the slot of `own` owes, and can run by its turn.
    fn possible_substitutes(&self, own: Action) -> Vec<Action> {
        let task = self.task;
        let is_owed = |&fact: &Fact| self.is_wanted[fact] && !self.is_guaranteed[fact];
        let owed: Vec<Fact> = task.gives[own].iter().copied().filter(is_owed).collect();
        let Some(&first_owed) = owed.first() else { return Vec::new() };
        let can_fill = |&action: &Action| {
            action != own
                && owed.iter().all(|&fact| self.gives(action, fact))
                && task.needs[action].iter().all(|&fact| self.is_guaranteed[fact])
        };
        let mut substitutes: Vec<Action> =
            task.suppliers[first_owed].iter().copied().filter(can_fill).collect();
        // Substitutes with a surplus could, in two slots at once, leave a third slot with nothing to do.
        if self.has_surplus {
            substitutes.retain(|&substitute| !self.gives_surplus(substitute, own));
        }
        substitutes.sort_by(|&one, &other| self.costs[one].total_cmp(&self.costs[other]));
        substitutes.truncate(MAX_SUBSTITUTES);
        substitutes
    }

    /// Whether every action is still needed once `substitute` takes the slot at `index`. When the budget is spent,
    /// only a substitute that needs and gives the same as the slot's own action passes.
    fn keeps_plan_minimal(
        &self,
        index: usize,
        substitute: Action,
        reach: &mut Reachability,
        budget: &mut Budget,
    ) -> bool {
        let task = self.task;
        let own = self.plan[index];
        if task.needs[substitute] == task.needs[own] && task.gives[substitute] == task.gives[own] {
            return true;
        }
        if !budget.spend(reach.take_work()) {
            return false;
        }
        let mut swapped = self.plan.to_vec();
        swapped[index] = substitute;
        reach.prune(&swapped, self.costs).len() == self.plan.len()
    }

    /// Notes what later slots can count on from this one.
    fn settle_slot(&mut self, own: Action, substitutes: &[Action]) {
        self.has_surplus |= substitutes.iter().any(|&substitute| self.gives_surplus(substitute, own));
        for &fact in &self.task.gives[own] {
            if substitutes.iter().all(|&substitute| self.gives(substitute, fact)) {
                self.is_guaranteed[fact] = true;
            }
        }
    }

    fn gives(&self, action: Action, fact: Fact) -> bool {
        self.task.gives[action].binary_search(&fact).is_ok()
    }

    /// Whether `substitute` gives a wanted fact that `own` does not.
    fn gives_surplus(&self, substitute: Action, own: Action) -> bool {
        self.task.gives[substitute].iter().any(|&fact| self.is_wanted[fact] && !self.gives(own, fact))
    }
}
