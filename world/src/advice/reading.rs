//! Annotations as an agent gets them.

use std::sync::Arc;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{Act, Emotion, Meaning};
use crate::name::Name;
use crate::stage::Stage;

/// A move brings an agent within this share of a verb's reach, so that it is safely inside it.
const SHARE_OF_REACH: f32 = 0.6;
/// The reach for an act that only asks an agent to be somewhere.
const DEFAULT_REACH_METRES: f32 = 1.0;

/// One kind of advice from one annotation, worked out for one agent, here and now.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Reading {
    /// The annotation's name.
    pub id: Name,
    /// Whether it is on an event, and so comes in this tick alone.
    pub is_passing: bool,
    /// What it says.
    #[serde(flatten)]
    pub advice: Advice,
}

/// The five kinds of annotation.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
#[non_exhaustive]
pub enum Advice {
    /// How a typical agent would feel.
    Emotion {
        /// The feeling.
        emotion: Emotion,
        /// From 0 to 1.
        intensity: f32,
    },
    /// How an agent might react.
    Response {
        /// What to do.
        next: Option<Move>,
        /// What to get across.
        say: Option<Meaning>,
        /// From 0 to 1.
        appeal: f32,
    },
    /// The first step of a puzzle that is still to be done.
    Problem {
        /// Its index among the steps, from 0.
        step: usize,
        /// From the faintest on.
        hints: Arc<[Meaning]>,
        /// What to do, or how to get to where it is done. `None` if that is for other annotations to say.
        next: Option<Move>,
    },
    /// A job.
    Role {
        /// What it is called.
        role: Name,
        /// The duty that is called for now.
        next: Option<Move>,
    },
    /// How a game stands, and what to do. It comes only in answer to asking.
    Game(Counsel),
}

/// Somewhere to be, and perhaps something to do or to face there.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Move {
    /// Where to be.
    pub place: Vec3,
    /// How near is near enough, in metres.
    pub within: f32,
    /// One of the game's verbs to use there, with its target.
    pub deed: Option<Act>,
    /// Whether that must be kept up, rather than done once.
    pub is_sustained: bool,
    /// What to face there.
    pub look: Option<Vec3>,
    /// How good a move it is, from 0 to 1.
    pub appeal: f32,
    /// How dangerous, from 0 to 1.
    pub risk: f32,
}

impl Move {
    /// To be within so many metres of a place.
    pub fn to(place: Vec3, within: f32) -> Self {
        Self { place, within, deed: None, is_sustained: false, look: None, appeal: 1.0, risk: 0.0 }
    }

    /// To do something once, to a target that is at `place`. With a verb that the game lacks, just to be there.
    pub fn act(act: Act, place: Vec3, stage: &Stage) -> Self {
        match stage.rulebook.verb(act.verb) {
            Some(verb) if act.verb != Act::GO => {
                Self { deed: Some(act), ..Self::to(place, SHARE_OF_REACH * verb.reach) }
            }
            _ => Self::to(place, SHARE_OF_REACH * DEFAULT_REACH_METRES),
        }
    }

    /// The same, with how good and how dangerous it is.
    pub fn rated(self, appeal: f32, risk: f32) -> Self {
        Self { appeal, risk, ..self }
    }
}

/// An advisor's answer.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Counsel {
    /// How the game stands for the asker.
    pub standing: Option<Standing>,
    /// What it could do.
    pub moves: Vec<Move>,
    /// The acts that the annotator has still to turn into moves.
    #[serde(skip)]
    pub(crate) suggestions: Vec<Suggestion>,
}

/// An act that an advisor suggests, with its appeal and its risk from 0 to 1.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Suggestion {
    pub(crate) act: Act,
    pub(crate) appeal: f32,
    pub(crate) risk: f32,
}

impl Counsel {
    /// Gathers the parts.
    pub fn new(standing: Option<Standing>, moves: Vec<Move>) -> Self {
        Self { standing, moves, suggestions: Vec::new() }
    }

    /// Adds an act, with its appeal and its risk. The world makes a move of it, as of one that is written down.
    pub fn suggest(&mut self, act: Act, appeal: f32, risk: f32) {
        self.suggestions.push(Suggestion { act, appeal: appeal.clamp(0.0, 1.0), risk: risk.clamp(0.0, 1.0) });
    }
}

/// How a game is going for a player.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    /// Well.
    Ahead,
    /// Neither way.
    Even,
    /// Badly.
    Behind,
}
