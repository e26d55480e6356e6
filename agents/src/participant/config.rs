//! A participant's keys in a society file, and the checks on them.

use std::sync::Arc;

use greenroom_ontology::Advert;
use greenroom_world::bodies::{BodyPlan, Skill};
use greenroom_world::games::Rulebook;
use greenroom_world::{Problem, Side};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Player;
use super::playbook::Playbook;
use super::press::Attitude;
use crate::reporter::Inference;
use crate::runtime::{Maker, Prepared};
use crate::weights::Weights;

/// Plays any game by its objectives: attacks, defends, escorts, hunts, collects and so on, by its weights.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ParticipantConfig {
    /// How well it aims.
    pub skill: Skill,
    /// Its speed, as a multiple of the world's.
    pub pace: f32,
    /// How much it cares for each feature of a choice.
    pub weights: Weights<Player>,
    /// The lead at which it stops trying to win, so that the match stays even. Its `drive` falls on the way there.
    pub keeps_even: Option<f32>,
    /// The share of a mediator's invitations that it answers.
    pub reliability: f64,
    /// Whether it chats about its plans and its kills.
    pub chats: bool,
    /// What it does about a reporter that it sees.
    pub press: Attitude,
    #[serde(skip)]
    pub(super) advert: Advert,
    #[serde(skip)]
    pub(super) playbook: Prepared<Arc<Playbook>>,
    #[serde(skip)]
    pub(super) inference: Prepared<Maker<dyn Inference>>,
}

impl Default for ParticipantConfig {
    fn default() -> Self {
        Self {
            skill: Skill::default(),
            pace: 1.0,
            weights: Weights::default(),
            keeps_even: None,
            reliability: 1.0,
            chats: true,
            press: Attitude::default(),
            advert: Advert::default(),
            playbook: Prepared::default(),
            inference: Prepared::default(),
        }
    }
}

impl ParticipantConfig {
    /// Checks that the keys are in range, and that the group can play this game on this side.
    pub(super) fn check(&self, rulebook: &Rulebook, side: Side) -> Result<(), Problem> {
        check_side(rulebook, side)?;
        if self.press == Attitude::Attack && !rulebook.armed {
            let problem =
                Problem::new(format!("nobody can `attack` in {}, which has no weapons", rulebook.title));
            return Err(problem.help("choose ignore, shun or court").at_key("press"));
        }
        if let Some(lead) = self.keeps_even {
            Problem::check_range("keeps_even", lead, 1.0..=1e6)?;
        }
        Problem::check_range("reliability", self.reliability, 0.0..=1.0)?;
        BodyPlan::check_pace(self.pace)?;
        Ok(())
    }
}

fn check_side(rulebook: &Rulebook, side: Side) -> Result<(), Problem> {
    if rulebook.sides.contains(&side) {
        return Ok(());
    }
    let choices: Vec<String> = rulebook.sides.iter().map(|side| format!("side = \"{side}\"")).collect();
    let help = if choices.is_empty() {
        "this game has no sides: set the group's `count` to 0, or give it another role".into()
    } else {
        format!("give the group {}", choices.join(" or "))
    };
    let problem = Problem::new(format!("a participant cannot play {} as {side}", rulebook.title));
    Err(problem.help(help).at_key("side"))
}
