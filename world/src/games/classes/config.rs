//! The keys of `[world.mutators.classes]`, and the standard classes that they change or add to.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::bodies::BodyPlan;
use crate::name::Name;
use crate::problem::Problem;
use crate::rulebook::{Class, Goal};

const DEFAULT_REACH_METRES: f32 = 6.0;
const MAX_REACH_METRES: f32 = 100.0;
const MAX_KINDS: usize = 100;

/// Gives each player a class: a fast and frail scout, a slow and tough heavy, a medic, an engineer, or your own.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ClassesConfig {
    /// The classes that each group's players get in turn, unless the group `offers` one. By default, all of them.
    pub deal: Option<Vec<Name>>,
    /// How near an ally must be to be healed, in metres.
    pub reach: f32,
    /// Changes to the standard classes, and classes of your own.
    kinds: BTreeMap<Name, ClassKeys>,
}

impl Default for ClassesConfig {
    fn default() -> Self {
        Self { deal: None, reach: DEFAULT_REACH_METRES, kinds: BTreeMap::new() }
    }
}

/// Changes a class, or adds one that starts with an ordinary body.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct ClassKeys {
    /// The concepts that it supplies to requests, verbs and objectives. By default, its own name.
    supplies: Option<Vec<String>>,
    /// The kinds of goal for which it offers the game's team roles. By default, all of them.
    plays: Option<Vec<String>>,
    /// What its speed is multiplied by.
    pace: Option<f32>,
    /// What the damage that weapons do to it is divided by.
    toughness: Option<f32>,
    /// What the time that it takes to plant or defuse is divided by.
    work_rate: Option<f32>,
    /// The share of full health that it gives an ally in each second.
    heals: Option<f32>,
}

fn standard_classes() -> Vec<Class> {
    let class = |name, concept, plays| Class::ordinary(Name::fixed(name), &[concept], plays);
    vec![
        // A heavy gains most from a medic, so it leads the teams.
        Class {
            pace: 0.8,
            toughness: 1.8,
            ..class("heavy", "toughness", &["carry", "control", "eliminate"])
        },
        Class { heals: 0.15, ..class("medic", "healing", &["escort", "support"]) },
        // A scout outruns any escort, so it is left to raid alone.
        Class { pace: 1.3, toughness: 0.7, ..class("scout", "speed", &["reach"]) },
        Class { work_rate: 2.0, ..class("engineer", "engineering", &["use", "hold"]) },
    ]
}

impl ClassesConfig {
    /// The standard classes as the keys change them, and then the user's own in order of name.
    pub(super) fn classes(&self) -> Vec<Class> {
        let mut classes = standard_classes();
        for (&name, keys) in &self.kinds {
            match classes.iter_mut().find(|class| class.name == name) {
                Some(standard) => keys.apply(standard),
                None => {
                    let mut own = Class::ordinary(name, &[name.as_str()], &Goal::KINDS);
                    keys.apply(&mut own);
                    classes.push(own);
                }
            }
        }
        classes
    }

    pub(super) fn check(&self) -> Result<(), Problem> {
        Problem::check_range("reach", self.reach, 0.0..=MAX_REACH_METRES)?;
        if self.kinds.len() > MAX_KINDS {
            let problem = Problem::new(format!("there are {} classes", self.kinds.len()));
            return Err(problem.help(format!("give at most {MAX_KINDS}")).at_key("kinds"));
        }
        let classes = self.classes();
        for class in &classes {
            check_class(class).map_err(|problem| problem.at_key(class.name.as_str()).at_key("kinds"))?;
        }
        let Some(deal) = &self.deal else { return Ok(()) };
        let names: Vec<Name> = classes.iter().map(|class| class.name).collect();
        match deal.iter().find(|name| !names.contains(name)) {
            Some(name) => Err(Problem::unknown("class", name.as_str(), names).at_key("deal")),
            None => Ok(()),
        }
    }
}

impl ClassKeys {
    fn apply(&self, class: &mut Class) {
        if let Some(supplies) = &self.supplies {
            class.supplies.clone_from(supplies);
        }
        if let Some(plays) = &self.plays {
            class.plays.clone_from(plays);
        }
        class.pace = self.pace.unwrap_or(class.pace);
        class.toughness = self.toughness.unwrap_or(class.toughness);
        class.work_rate = self.work_rate.unwrap_or(class.work_rate);
        class.heals = self.heals.unwrap_or(class.heals);
    }
}

fn check_class(class: &Class) -> Result<(), Problem> {
    BodyPlan::check_pace(class.pace)?;
    Problem::check_range("toughness", class.toughness, 0.1..=10.0)?;
    Problem::check_range("work_rate", class.work_rate, 0.1..=10.0)?;
    Problem::check_range("heals", class.heals, 0.0..=10.0)?;
    if class.supplies.is_empty() {
        let problem = Problem::new("a class must supply some concept");
        return Err(problem.help("name one, or leave the key out").at_key("supplies"));
    }
    match class.plays.iter().find(|goal| !Goal::KINDS.contains(&goal.as_str())) {
        Some(goal) => Err(Problem::unknown("goal", goal, Goal::KINDS).at_key("plays")),
        None => Ok(()),
    }
}
