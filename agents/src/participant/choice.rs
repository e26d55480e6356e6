//! Choosing a plan by utility: list the options, give each its features, and take the best weighted sum.
//!
//! An option has two features. One is its appeal, under the name of its task. The other is `team`, which
//! says how far the option serves the participant's team.

use std::cmp::Ordering;

use super::appeal::TaskAppeal;
use super::plan::Plan;
use super::playbook::Errand;
use super::situation::Situation;
use super::{Player, Task, tuning};
use crate::runtime::Thoughts;
use crate::weights::{Choice, Weights};

/// An option's features, each as the name of a weight and a value.
type Features = [(&'static str, f32); 2];

fn option(plan: Plan, appeal: f32, team_value: f32) -> (Plan, Features) {
    (plan, [(Task::NAMES[plan.task as usize], appeal), ("team", team_value)])
}

/// One choice of plan, kept so that the viewer can be shown it as it was made.
pub(super) struct Weighing {
    options: Vec<(Plan, Features)>,
    /// The plan until then, which had a bonus.
    held: Plan,
    /// `None` if no option was worth anything.
    pub(super) choice: Option<Choice<Plan>>,
}

impl Weighing {
    /// The chosen plan with the sum that made it the best, and the worth of every option.
    pub(super) fn explain(&self, weights: &Weights<Player>, describe: impl Fn(Plan) -> String) -> Thoughts {
        let bonus = 1.0 + tuning::INERTIA;
        let mut thoughts = Thoughts::doing(match &self.choice {
            None => format!("{}, since no option is worth anything", describe(Plan::IDLE)),
            Some(choice) if choice.option == self.held => {
                format!("{}, for ({choice}) × {bonus} as its present task", describe(choice.option))
            }
            Some(choice) => format!("{}, for {choice}", describe(choice.option)),
        });
        for (plan, features) in &self.options {
            let factor = if *plan == self.held { bonus } else { 1.0 };
            thoughts.options.push((describe(*plan), factor * weights.worth(features)));
        }
        if self.choice.is_none() {
            thoughts.options.push((describe(Plan::IDLE), 0.0));
        }
        thoughts
    }
}

impl Situation<'_> {
    /// Returns the plan to follow, and how it was weighed against the others, if the weights decided.
    pub(super) fn choose(&self, weights: &Weights<Player>, current: Plan) -> (Plan, Option<Weighing>) {
        if let Some(delivery) = self.delivery(current) {
            return (delivery, None);
        }
        let options = self.options(current);
        let choice = weights.choose(options.iter().copied(), tuning::INERTIA, |plan| *plan == current);
        let plan = choice.as_ref().map_or(Plan::IDLE, |choice| choice.option);
        (plan, Some(Weighing { options, held: current, choice }))
    }

    /// The plan to deliver what the body carries. A carrier always delivers, whatever its weights.
    ///
    /// It takes the nearest destination. Among errands that have none, such as a choice of bomb sites, it takes one at
    /// random and keeps to it, unless a team sends it to another.
    pub(super) fn delivery(&self, current: Plan) -> Option<Plan> {
        let deliveries = self.errands_in_force().filter(|(_, errand)| self.carries_for(errand));
        let count = deliveries.clone().count();
        if count == 0 {
            return None;
        }
        let nearest = deliveries
            .clone()
            .filter_map(|(index, errand)| {
                Some((index, self.distance_to(errand.target?.destination?.position)))
            })
            .min_by(|(_, a), (_, b)| a.partial_cmp(b).unwrap_or(Ordering::Equal));
        let of_team = deliveries.clone().find(|(_, errand)| self.is_delivery_for_team(errand));
        let begun = deliveries.clone().find(|&(index, _)| current.errand_index == Some(index));
        let index = match nearest.map(|(index, _)| index).or(of_team.or(begun).map(|(index, _)| index)) {
            Some(index) => index,
            None => deliveries.map(|(index, _)| index).nth(self.beliefs.tie_breaker() % count)?,
        };
        Some(Plan::for_errand(Task::Attack, index))
    }

    /// Each plan that is open to the participant, with its features: errands, then items, then cover.
    pub(super) fn options(&self, current: Plan) -> Vec<(Plan, Features)> {
        let open_errands: Vec<(usize, TaskAppeal)> = self
            .errands_in_force()
            .filter_map(|(index, errand)| Some((index, self.appeal_of_errand(errand)?)))
            .collect();
        // A raid can wait while the side has something of its own to get back.
        let must_recover =
            open_errands.iter().any(|(_, open)| matches!(open.task, Task::Chase | Task::Return));

        let mut options = Vec::new();
        let mut best_team_value: f32 = 0.0;
        for (index, TaskAppeal { task, appeal }) in open_errands {
            let is_postponed = must_recover && matches!(task, Task::Attack | Task::Escort);
            let team_value = if is_postponed { 0.0 } else { self.team_value(&self.playbook.errands[index]) };
            best_team_value = best_team_value.max(team_value);
            options.push(option(Plan::for_errand(task, index), appeal, team_value));
        }

        // Fighting serves the team as well as any errand does, or an escort would trail its leader past an enemy.
        // Only a healer is of more use trailing.
        for (plan, [_, (_, team_value)]) in &mut options {
            if plan.task == Task::Hunt && !self.playbook.is_healer {
                *team_value = best_team_value;
            }
        }
        // So does staying fit, or a member would fight on where anybody else would hide.
        for item in self.percept.items.iter().chain(&current.item) {
            let is_sought = current.item == Some(*item);
            if let Some(appeal) = self.appeal_of_item(item, is_sought) {
                options.push(option(Plan::collect(*item), appeal, best_team_value));
            }
        }
        if let Some(appeal) = self.appeal_of_cover() {
            options.push(option(Plan::TAKE_COVER, appeal, best_team_value));
        }
        options
    }

    /// The errands that apply now, each with its index in the playbook.
    fn errands_in_force(&self) -> impl Iterator<Item = (usize, &Errand)> + Clone {
        self.playbook.errands.iter().enumerate().filter(|(_, errand)| self.is_in_force(errand))
    }

    /// Whether an errand applies in this phase, and its object may be in the state that the errand needs.
    fn is_in_force(&self, errand: &Errand) -> bool {
        let phase = self.percept.phase;
        if !errand.objective.applies_in(phase) {
            return false;
        }
        let Some(needed_state) = errand.objective.state else { return true };
        if self.is_taken_on_trust(errand) {
            return true;
        }
        let belief = errand.target.and_then(|target| self.beliefs.dated_whereabouts(target.id));
        let Some((object, seen_at)) = belief else { return true };
        // An object that has not been seen since the phase began may be in any state.
        object.state == needed_state || phase.is_some_and(|phase| seen_at < phase.since)
    }
}
