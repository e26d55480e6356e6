//! The `classes` mutator. The rules give each class its body, and let medics heal their allies.
//!
//! Healing needs no action, so that a script, a person or a learner is as good a medic as a built-in participant.

mod config;

pub use config::ClassesConfig;

use super::Mutator;
use crate::field::{Field, Rules};
use crate::name::AgentId;
use crate::problem::Problem;
use crate::rulebook::{Class, Rulebook};
use crate::time::Span;

/// The rules of classes.
#[derive(Debug)]
pub struct Classes {
    classes: Vec<Class>,
    reach: f32,
}

impl Mutator for Classes {
    type Config = ClassesConfig;

    fn check(config: &ClassesConfig) -> Result<(), Problem> {
        config.check()
    }

    fn amend(config: &ClassesConfig, rulebook: &mut Rulebook) {
        let classes = config.classes();
        for class in &classes {
            // A role that has the name already keeps its outputs, by which loading finds the clash.
            let role = rulebook.roles.entry(class.name.to_string()).or_default();
            role.outputs.extend(class.supplies.iter().cloned());
            for concept in &class.supplies {
                rulebook.concepts.entry(concept.clone()).or_default();
            }
        }
        let all = || classes.iter().map(|class| class.name).collect();
        rulebook.dealt_classes = config.deal.clone().unwrap_or_else(all);
        rulebook.classes = classes;
    }

    fn new(config: &ClassesConfig) -> Self {
        Self { classes: config.classes(), reach: config.reach }
    }
}

impl Rules for Classes {
    fn tick(&mut self, field: &mut Field) {
        self.equip_newcomers(field);
        for (patient, amount) in self.treatments(field) {
            if let Some(body) = field.body(patient) {
                body.health = (body.health + amount).min(1.0);
            }
        }
    }
}

impl Classes {
    /// Gives each player that offers a class that class's body, once.
    fn equip_newcomers(&self, field: &mut Field) {
        let without_class: Vec<AgentId> =
            field.players().filter(|body| body.class.is_none()).map(|body| body.id).collect();
        for player in without_class {
            let Some(credentials) = field.credentials(player) else { continue };
            if let Some(class) = self.classes.iter().find(|class| credentials.offers.contains(&class.name))
                && let Some(body) = field.body(player)
            {
                body.class = Some(class.name);
                body.pace *= class.pace;
                body.toughness = class.toughness;
                body.work_rate = class.work_rate;
            }
        }
    }

    /// Who is healed by how much in this tick. Each healer treats the worst hurt ally within reach. All choose before
    /// any heals, so that the order of names changes nothing.
    fn treatments(&self, field: &Field) -> Vec<(AgentId, f32)> {
        let rulebook = &field.stage().rulebook;
        let mut treatments = Vec::new();
        for class in self.classes.iter().filter(|class| class.heals > 0.0) {
            for healer in field.players().filter(|body| body.class == Some(class.name)) {
                let worst_hurt = field
                    .players_near(healer.position, self.reach)
                    .map(|(body, _)| body)
                    .filter(|body| body.id != healer.id && rulebook.are_allies(body.side, healer.side))
                    .min_by(|one, other| one.health.total_cmp(&other.health));
                if let Some(patient) = worst_hurt {
                    treatments.push((patient.id, class.heals * Span::TICK.as_seconds() as f32));
                }
            }
        }
        treatments
    }
}

#[cfg(test)]
mod tests;
