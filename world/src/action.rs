//! What a body tries to do in a tick.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::chat::Utterance;
use crate::name::Name;

/// A body's attempt for one tick. The default is to stand still.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Action {
    /// The direction to move in. A length of 1 or more is top speed.
    pub movement: Vec3,
    /// Whether to walk, which is slow and silent, and stops at a ledge.
    pub walk: bool,
    /// Whether to jump. A body in the air cannot.
    pub jump: bool,
    /// The direction to turn towards. Without one, a body faces the way it moves.
    pub look: Option<Vec3>,
    /// The weapon to take in hand, if the body has it.
    pub weapon: Option<Name>,
    /// The point to shoot at. The body must be facing it.
    pub fire: Option<Vec3>,
    /// A verb of the game to use. That takes both hands, so the body does not fire.
    pub deed: Option<Deed>,
    /// A line of chat.
    pub say: Option<Utterance>,
    /// Whether to ask for the annotations at the body's position. After the first request they come in every
    /// tick, except for game-playing annotations, which must be asked for each time.
    pub ask: bool,
}

impl Action {
    /// Whether every number is finite. The world takes no other action.
    pub fn is_finite(&self) -> bool {
        self.movement.is_finite()
            && self.look.is_none_or(Vec3::is_finite)
            && self.fire.is_none_or(Vec3::is_finite)
    }
}

/// The use of a verb on a target.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Deed {
    /// One of the game's verbs.
    pub verb: Name,
    /// The name of an agent or the id of an object.
    pub target: Name,
}
