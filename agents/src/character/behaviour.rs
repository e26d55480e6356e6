//! A behaviour: one option of a character, made of a movement, an expression, or both.

use std::fmt;

use greenroom_world::Name;
use greenroom_world::annotations::{Emotion, Meaning, Move};

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Behaviour {
    pub(super) topic: Topic,
    /// Where to go, and what to do there.
    pub(super) movement: Option<Move>,
    pub(super) expression: Option<Expression>,
}

/// What a behaviour is about. Cooldowns are kept by topic, so that a character does not repeat itself.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Topic {
    pub(super) kind: Kind,
    /// The annotation that suggests the behaviour, or the role that it announces.
    pub(super) source: Option<Name>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    /// Shows an emotion with a gesture.
    Express,
    /// Hides from an enemy.
    Flee,
    Wander,
    /// Reacts as a place or an event suggests.
    Respond,
    /// Takes a puzzle's next step.
    Solve,
    /// Praises a companion's progress in a puzzle.
    Praise,
    /// Takes a puzzle over from a companion who is stuck.
    Offer,
    Hint,
    /// Says whether its side is ahead, even or behind.
    RemarkOnStanding,
    /// Makes a move that a game suggests.
    Play,
    /// Does a duty of a role that it has learned.
    Work,
    AnnounceRole,
}

/// What a character says or shows.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Expression {
    Gesture(Emotion),
    /// An annotation's meaning, in the character's own words.
    Meaning(Meaning),
    /// One of the personality's phrases of this kind.
    Phrase(&'static str),
    /// The announcement of a role that it has learned.
    Role(Name),
}

/// A behaviour with its one feature: the name of a weight, and a value.
pub(super) type Scored = (Behaviour, [(&'static str, f32); 1]);

impl Behaviour {
    pub(super) fn moving(topic: Topic, movement: Move) -> Self {
        Self { topic, movement: Some(movement), expression: None }
    }

    pub(super) fn expressing(topic: Topic, expression: Expression) -> Self {
        Self { topic, movement: None, expression: Some(expression) }
    }

    pub(super) fn scored(self, weight: &'static str, value: f32) -> Scored {
        (self, [(weight, value)])
    }
}

impl Topic {
    /// The topic of a behaviour that needs no annotation.
    pub(super) fn built_in(kind: Kind) -> Self {
        Self { kind, source: None }
    }

    pub(super) fn new(kind: Kind, source: Name) -> Self {
        Self { kind, source: Some(source) }
    }
}

impl fmt::Display for Topic {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.source {
            Some(source) => write!(formatter, "{}: {source}", self.kind.name()),
            None => formatter.write_str(self.kind.name()),
        }
    }
}

impl Kind {
    /// The name in the viewer, and in the metric `chose.NAME`.
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Express => "express",
            Self::Flee => "flee",
            Self::Wander => "wander",
            Self::Respond => "respond",
            Self::Solve => "solve",
            Self::Praise => "praise",
            Self::Offer => "offer",
            Self::Hint => "hint",
            Self::RemarkOnStanding => "standing",
            Self::Play => "play",
            Self::Work => "work",
            Self::AnnounceRole => "role",
        }
    }
}
