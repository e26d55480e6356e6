//! What a side is trying to do, in shapes that a participant can play without knowing the game.

use serde::{Deserialize, Serialize};

use crate::{Name, Side};

/// One thing that a side is trying to do.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Objective {
    /// Whose objective it is.
    pub side: Side,
    /// What is to be done.
    #[serde(flatten)]
    pub goal: Goal,
    /// The concept that a team member supplies by working on it.
    pub concept: Option<Name>,
    /// The one phase in which it is in force.
    pub phase: Option<Name>,
    /// The one state of its object in which it is in force.
    pub state: Option<Name>,
}

impl Objective {
    /// An objective of `side`.
    pub fn new(side: Side, goal: Goal, concept: Option<Name>) -> Self {
        Self { side, goal, concept, phase: None, state: None }
    }

    /// Limits it to one phase.
    pub fn during(self, phase: Name) -> Self {
        Self { phase: Some(phase), ..self }
    }

    /// Limits it to an object in one state.
    pub fn while_in(self, state: Name) -> Self {
        Self { state: Some(state), ..self }
    }
}

/// The shapes that an objective can take. Objects are given by id.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(tag = "goal", rename_all = "lowercase", deny_unknown_fields)]
#[non_exhaustive]
pub enum Goal {
    /// Touch an object to take it, and bring it to the home of another.
    Carry {
        /// What to carry.
        object: Name,
        /// Where to bring it.
        to: Name,
    },
    /// Keep alive whoever carries the object.
    Escort {
        /// What they carry.
        object: Name,
    },
    /// Keep opponents from an object, and hunt whoever takes it.
    Hold {
        /// What to keep.
        object: Name,
    },
    /// Touch an object whenever it is in a given state.
    Reach {
        /// What to touch.
        object: Name,
        /// When to.
        when: Name,
    },
    /// Stand near an object, to put it in the state that has the side's name and keep it so.
    Control {
        /// What to stand near.
        object: Name,
        /// How near, in metres.
        radius: f32,
    },
    /// Go to an object and keep using a verb on it.
    Use {
        /// The verb.
        verb: Name,
        /// Its target.
        object: Name,
        /// What the user must be carrying.
        holding: Option<Name>,
    },
    /// Find opponents and shoot them.
    Eliminate,
    /// Stay with the rest of one's team.
    Support,
}

impl Goal {
    /// The object that it is about.
    pub fn object(mut self) -> Option<Name> {
        self.object_mut().copied()
    }

    /// What a player must be carrying to complete it.
    pub fn load(self) -> Option<Name> {
        match self {
            Self::Carry { object, .. } => Some(object),
            Self::Use { holding, .. } => holding,
            _ => None,
        }
    }

    /// The same goal, about another object.
    pub(crate) fn about(mut self, other: Name) -> Self {
        self.object_mut().into_iter().for_each(|object| *object = other);
        self
    }

    fn object_mut(&mut self) -> Option<&mut Name> {
        match self {
            Self::Carry { object, .. }
            | Self::Escort { object }
            | Self::Hold { object }
            | Self::Reach { object, .. }
            | Self::Control { object, .. }
            | Self::Use { object, .. } => Some(object),
            Self::Eliminate | Self::Support => None,
        }
    }
}
