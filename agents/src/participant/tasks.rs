//! What a participant can be doing, and how much it cares for each.

use serde::{Deserialize, Serialize};

use crate::weights::{Model, Weight};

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
    /// The name of each task, in the order of the variants.
    pub const NAMES: [&str; 10] =
        ["attack", "defend", "escort", "chase", "return", "use", "hunt", "collect", "cover", "roam"];
}

/// A participant's weights. Each feature belongs to one task, but for `team`, which goes to all that serves the duty.
#[derive(Debug)]
pub struct Player;

impl Model for Player {
    const WEIGHTS: &'static [Weight] = &[
        Weight::new("attack", 0.7, "For going after the enemy's flag, or a place that is not its side's.")
            .under("aggression"),
        Weight::new("defend", 0.6, "For guarding what is its side's.").under("duty"),
        Weight::new("escort", 0.6, "For staying with its side's carrier, or with its team.").under("loyalty"),
        Weight::new("chase", 0.9, "For hunting the enemy's carrier.").under("aggression"),
        Weight::new("return", 1.0, "For reaching its own dropped flag or bomb.").under("duty"),
        Weight::new("use", 0.9, "For using one of the game's verbs, such as defusing.").under("duty"),
        Weight::new("hunt", 0.7, "For seeking opponents out, in a game where that is an objective.")
            .under("aggression"),
        Weight::new("collect", 0.9, "For fetching the pick-ups that it sees and needs.").under("caution"),
        Weight::new("cover", 0.9, "For hiding when hurt.").under("caution"),
        Weight::new("team", 0.3, "For doing what its team asks of it.").under("loyalty"),
        Weight::new("aggression", 1.0, "For going after the enemy.").under("drive"),
        Weight::new("duty", 1.0, "For looking after what is its side's.").under("drive"),
        Weight::new("loyalty", 1.0, "For working with others.").under("drive"),
        Weight::new("caution", 1.0, "For looking after itself."),
        Weight::new("drive", 1.0, "For all that wins the game."),
    ];
    const PRESETS: &'static [(&'static str, &'static [(&'static str, f32)])] = &[
        ("raider", &[("aggression", 1.5), ("defend", 0.2), ("caution", 0.5)]),
        ("guard", &[("duty", 1.5), ("attack", 0.2)]),
        ("wingman", &[("loyalty", 2.0)]),
        ("survivor", &[("caution", 2.0)]),
    ];
}
