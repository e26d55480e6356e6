//! A game as data.

use std::collections::BTreeMap;

use greenroom_ontology::RoleSpec;

use super::{Fixture, RequestSpec};
use crate::{Event, Name, Side};

/// All that participants, mediators, editors and presenters know of a game.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Rulebook {
    /// What commentary calls the game.
    pub title: String,
    /// The sides that play.
    pub sides: Vec<Side>,
    /// Whether those who play can shoot.
    pub armed: bool,
    /// The objects, and where each starts.
    pub fixtures: Vec<Fixture>,
    /// What a body can do besides move, look and fire.
    pub verbs: Vec<Verb>,
    /// What each side is trying to do.
    pub objectives: Vec<Objective>,
    /// The objects whose homes are worth watching.
    pub watch: Vec<Name>,
    /// The kinds of event that the rules give rise to.
    pub events: Vec<EventKind>,
    /// The game's concepts, each with its parents. A society may add to them.
    pub concepts: BTreeMap<String, Vec<String>>,
    /// The roles that a team may need.
    pub roles: BTreeMap<String, RoleSpec>,
    /// The standard requests for teams.
    pub requests: BTreeMap<String, RequestSpec>,
}

impl Rulebook {
    /// An empty rulebook for these sides.
    pub fn new(title: &str, sides: &[Side]) -> Self {
        let kill = EventKind::new(Event::KILL)
            .minor()
            .worded(&["{player} kills {subject}."], &["{subject} is killed."]);
        Self {
            title: title.to_owned(),
            sides: sides.to_vec(),
            armed: true,
            events: vec![kill],
            ..Self::default()
        }
    }

    /// The kind of event with this name.
    pub fn event(&self, kind: Name) -> Option<&EventKind> {
        self.events.iter().find(|event| event.name == kind)
    }

    /// The kinds of event that are scored.
    pub fn key_events(&self) -> impl Iterator<Item = Name> {
        self.events.iter().filter(|event| event.key).map(|event| event.name)
    }

    /// The verb with this name.
    pub fn verb(&self, name: Name) -> Option<&Verb> {
        self.verbs.iter().find(|verb| verb.name == name)
    }
}

/// Something that a body can do to another body or to an object.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Verb {
    /// The verb.
    pub name: Name,
    /// How near the target must be, in metres.
    pub reach: f32,
}

impl Verb {
    /// A verb that works within `reach` metres.
    pub fn new(name: Name, reach: f32) -> Self {
        Self { name, reach }
    }
}

/// One thing that a side is trying to do.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Objective {
    /// Whose objective it is.
    pub side: Side,
    /// What is to be done.
    pub goal: Goal,
    /// The concept that a team member supplies by working on it.
    pub concept: Option<Name>,
}

impl Objective {
    /// An objective of `side`.
    pub fn new(side: Side, goal: Goal, concept: Option<Name>) -> Self {
        Self { side, goal, concept }
    }
}

/// The shapes that an objective can take. Objects are given by id.
#[derive(Debug, Clone, Copy, PartialEq)]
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
        state: Name,
    },
}

/// A kind of event: where it can come in its subject's life, and how to word it.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct EventKind {
    /// The kind.
    pub name: Name,
    /// Whether it is scored.
    pub key: bool,
    /// The states of the subject before and after, which give the legal order of events.
    pub change: Option<(Name, Name)>,
    /// Sentences for when the player is known. See [`EventKind::worded`].
    pub named: Vec<String>,
    /// Sentences for when the player is not.
    pub unnamed: Vec<String>,
}

impl EventKind {
    /// A key event with plain wording.
    pub fn new(name: Name) -> Self {
        let named = vec![format!("{{player}}: {name}, {{subject}}.")];
        Self { name, key: true, change: None, named, unnamed: vec![format!("{{subject}}: {name}.")] }
    }

    /// Makes it an event that is recorded but not scored.
    pub fn minor(self) -> Self {
        Self { key: false, ..self }
    }

    /// Says that it takes its subject from one state to another.
    pub fn changing(self, from: Name, to: Name) -> Self {
        Self { change: Some((from, to)), ..self }
    }

    /// Sets the sentences. They may hold `{player}`, `{subject}`, `{opponent}` (of a subject that is a
    /// side) and `{place}`; `{Subject}` and `{Opponent}` begin with a capital.
    pub fn worded(self, named: &[&str], unnamed: &[&str]) -> Self {
        let owned = |sentences: &[&str]| sentences.iter().map(|&sentence| sentence.to_owned()).collect();
        Self { named: owned(named), unnamed: owned(unnamed), ..self }
    }
}
