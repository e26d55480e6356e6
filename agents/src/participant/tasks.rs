//! What a participant can be doing, and how much it cares for each.

use greenroom_world::Problem;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What a participant is doing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Task {
    /// Fetching what its side must carry and bringing it in, or taking a place.
    Attack,
    /// Standing guard over what its side must hold.
    Defend,
    /// Staying with its side's carrier, or with its team.
    Escort,
    /// Hunting the enemy's carrier.
    Chase,
    /// Running to touch something, such as its own dropped flag.
    Return,
    /// Going to use a verb on something, such as a bomb to defuse.
    Use,
    /// Seeking opponents out to shoot them.
    Hunt,
    /// Fetching health, armour or a weapon.
    Collect,
    /// Hiding from an enemy while hurt.
    Cover,
    /// Wandering, for want of anything that it cares to do.
    Roam,
}

impl Task {
    pub(super) const NAMES: [&str; 10] =
        ["attack", "defend", "escort", "chase", "return", "use", "hunt", "collect", "cover", "roam"];
}

/// The weight of each feature. Each belongs to one task, but for `team`, which goes to whichever is the duty.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Weights {
    /// For going after the enemy's flag, or a place that is not its side's.
    pub attack: f32,
    /// For guarding what is its side's.
    pub defend: f32,
    /// For staying with its side's carrier, or with its team.
    pub escort: f32,
    /// For hunting the enemy's carrier.
    pub chase: f32,
    /// For reaching its own dropped flag or bomb.
    pub r#return: f32,
    /// For using one of the game's verbs, such as defusing.
    pub r#use: f32,
    /// For seeking opponents out, in a game where that is an objective.
    pub hunt: f32,
    /// For fetching the pick-ups that it sees and needs.
    pub collect: f32,
    /// For hiding when hurt.
    pub cover: f32,
    /// For doing what its team asks of it.
    pub team: f32,
}

impl Default for Weights {
    fn default() -> Self {
        Self {
            attack: 0.7,
            defend: 0.6,
            escort: 0.6,
            chase: 0.9,
            r#return: 1.0,
            r#use: 0.9,
            hunt: 0.7,
            collect: 0.9,
            cover: 0.9,
            team: 0.3,
        }
    }
}

impl Weights {
    /// The place of `team` among the features. The others are in the order of [`Task`].
    pub(super) const TEAM: usize = 9;

    pub(super) fn vector(&self) -> [f32; 10] {
        let Self { attack, defend, escort, chase, r#return, r#use, hunt, collect, cover, team } = *self;
        [attack, defend, escort, chase, r#return, r#use, hunt, collect, cover, team]
    }

    pub(super) fn check(&self) -> Result<(), Problem> {
        let names = Task::NAMES[..Self::TEAM].iter().copied().chain(["team"]);
        names
            .zip(self.vector())
            .try_for_each(|(name, weight)| Problem::unless_within(name, weight, 0.0..=100.0))
    }
}
