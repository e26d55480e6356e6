//! The tasks that participants choose among, and name in their callouts.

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
    /// The name of each task, in the order of the variants.
    pub const NAMES: [&str; 10] =
        ["attack", "defend", "escort", "chase", "return", "use", "hunt", "collect", "cover", "roam"];
}
