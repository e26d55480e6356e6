//! What a side is trying to do, in shapes that a participant can play without knowing the game.

use serde::{Deserialize, Serialize};

use crate::name::Name;
use crate::phase::Phase;
use crate::side::Side;

/// The most goals that one expands into. It is more than any stage allows, and few enough to fit in memory.
const MAX_EXPANDED_GOALS: usize = 100_000;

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
    /// The concept that a player must be able to supply in order to work on it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub needs: Option<Name>,
    /// How many players must be at it at once, if more than one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub crew: Option<usize>,
}

impl Objective {
    /// An objective of `side`.
    pub fn new(side: Side, goal: Goal, concept: Option<Name>) -> Self {
        Self { side, goal, concept, phase: None, state: None, needs: None, crew: None }
    }

    /// Whether it is in force in this phase, whatever the state of its object.
    pub fn applies_in(&self, phase: Option<Phase>) -> bool {
        self.phase.is_none_or(|name| phase.is_some_and(|phase| phase.name == name))
    }

    /// Limits it to one phase.
    pub fn during(self, phase: Name) -> Self {
        Self { phase: Some(phase), ..self }
    }

    /// Limits it to an object in one state.
    pub fn while_in(self, state: Name) -> Self {
        Self { state: Some(state), ..self }
    }

    /// Limits it to players that offer a role which supplies `concept`.
    pub fn needing(self, concept: Name) -> Self {
        Self { needs: Some(concept), ..self }
    }

    /// Says that it takes so many players at once.
    pub fn with_crew(self, crew: usize) -> Self {
        Self { crew: Some(crew), ..self }
    }

    /// The one state of its object in which there is anything to do, if there is one.
    pub fn working_state(&self) -> Option<Name> {
        match self.goal {
            Goal::Reach { when, .. } => Some(when),
            _ => self.state,
        }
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
    /// The name of each kind of goal, as files write it.
    pub const KINDS: [&'static str; 8] =
        ["carry", "escort", "hold", "reach", "control", "use", "eliminate", "support"];

    /// Which of [`Self::KINDS`] it is.
    pub fn kind(self) -> &'static str {
        match self {
            Self::Carry { .. } => "carry",
            Self::Escort { .. } => "escort",
            Self::Hold { .. } => "hold",
            Self::Reach { .. } => "reach",
            Self::Control { .. } => "control",
            Self::Use { .. } => "use",
            Self::Eliminate => "eliminate",
            Self::Support => "support",
        }
    }

    /// The object that it is about.
    pub fn object(mut self) -> Option<Name> {
        let [object, _] = self.objects_mut();
        object.copied()
    }

    /// What a player must be carrying to complete it.
    pub fn load(self) -> Option<Name> {
        match self {
            Self::Carry { object, .. } => Some(object),
            Self::Use { holding, .. } => holding,
            _ => None,
        }
    }

    /// Expands a goal that names kinds of object into a goal for each combination of single objects.
    /// `ids_meant_by` gives the ids that a name stands for.
    pub(crate) fn expand<E>(
        mut self,
        ids_meant_by: impl Fn(Name) -> Result<Vec<Name>, E>,
    ) -> Result<Vec<Self>, E> {
        let mut goals = vec![self];
        for (index, name) in self.objects_mut().into_iter().enumerate() {
            let Some(name) = name else { continue };
            let ids = ids_meant_by(*name)?;
            goals = goals
                .into_iter()
                .flat_map(|goal| ids.iter().map(move |&id| goal.with_object(index, id)))
                .take(MAX_EXPANDED_GOALS)
                .collect();
        }
        Ok(goals)
    }

    /// The same goal, with `id` for the object at `index` of `objects_mut`.
    fn with_object(mut self, index: usize, id: Name) -> Self {
        if let Some(name) = self.objects_mut()[index].take() {
            *name = id;
        }
        self
    }

    /// Its object, and any other that it names.
    fn objects_mut(&mut self) -> [Option<&mut Name>; 2] {
        match self {
            Self::Carry { object, to } => [Some(object), Some(to)],
            Self::Use { object, holding, .. } => [Some(object), holding.as_mut()],
            Self::Escort { object }
            | Self::Hold { object }
            | Self::Reach { object, .. }
            | Self::Control { object, .. } => [Some(object), None],
            Self::Eliminate | Self::Support => [None, None],
        }
    }
}
