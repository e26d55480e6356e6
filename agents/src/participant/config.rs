//! A participant's keys in a society file, and the checks on them.

use std::collections::BTreeSet;
use std::sync::Arc;

use greenroom_ontology::Advert;
use greenroom_world::bodies::{BodyPlan, Skill};
use greenroom_world::games::Rulebook;
use greenroom_world::{Name, Problem, Side, Stage};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Player;
use super::playbook::Playbook;
use super::press::Attitude;
use super::response::ResponseKeys;
use crate::reporter::Inference;
use crate::runtime::{Maker, Prepared};
use crate::weights::Weights;

/// By default a participant notices an incident that it is not called to only at about the width of a street.
const DEFAULT_NOTICES_METRES: f32 = 15.0;
const MAX_NOTICES_METRES: f32 = 10_000.0;

/// Plays any game by its rulebook: attacks, defends, escorts and so on by its weights, or answers incidents.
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
    /// The share of a mediator's invitations that it answers. Among incidents, the share of those that it takes on
    /// to which it really goes.
    pub reliability: f64,
    /// Among incidents, the probability that its part of the work goes well.
    pub quality: f32,
    /// Whether its advert states those two, as the oracle scorer needs.
    pub disclose: bool,
    /// How near it must pass to an incident that it is not called to, to report it, in metres.
    pub notices: f32,
    /// The kind of mark at which it waits between incidents. By default it waits where it is.
    pub station: Option<Name>,
    /// Whether it chats about its plans and its kills.
    pub chats: bool,
    /// What it does about a reporter that it sees.
    pub press: Attitude,
    #[serde(skip)]
    pub(super) plays_incidents: bool,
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
            quality: 1.0,
            disclose: false,
            notices: DEFAULT_NOTICES_METRES,
            station: None,
            plays_incidents: false,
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
    pub(super) fn check(&self, stage: &Stage, side: Side) -> Result<(), Problem> {
        let rulebook = &stage.rulebook;
        check_side(rulebook, side)?;
        self.check_keys_are_used(rulebook)?;
        Problem::check_range("quality", self.quality, 0.0..=1.0)?;
        Problem::check_range("notices", self.notices, 0.0..=MAX_NOTICES_METRES)?;
        let marks: BTreeSet<Name> = stage.space.marks().iter().map(|mark| mark.kind).collect();
        if let Some(station) = self.station
            && !marks.contains(&station)
        {
            return Err(Problem::unknown("kind of mark", station.as_str(), marks).at_key("station"));
        }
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

    /// Refuses a key that is set but that this sort of game would ignore.
    fn check_keys_are_used(&self, rulebook: &Rulebook) -> Result<(), Problem> {
        let usual = Self::default();
        let for_incidents = [
            ("quality", self.quality != usual.quality),
            ("notices", self.notices != usual.notices),
            ("station", self.station.is_some()),
        ];
        let for_objectives = [
            ("skill", self.skill != usual.skill),
            ("weights", json!(self.weights) != json!(usual.weights)),
            ("keeps_even", self.keeps_even.is_some()),
            ("press", self.press != usual.press),
        ];
        let (unused, reason) = if rulebook.incidents.is_empty() {
            (&for_incidents[..], "has no incidents")
        } else {
            (&for_objectives[..], "has no opponents or objectives")
        };
        match unused.iter().find(|(_, is_set)| *is_set) {
            Some((key, _)) => {
                let message = format!("`{key}` would not be used, since {} {reason}", rulebook.title);
                Err(Problem::new(message).help("remove it").at_key(key))
            }
            None => Ok(()),
        }
    }

    pub(super) fn response_keys(&self) -> ResponseKeys {
        ResponseKeys {
            reliability: self.reliability,
            notices: self.notices,
            station: self.station,
            chats: self.chats,
        }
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
