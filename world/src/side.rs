//! Sides and their scores.

use std::cmp::Ordering;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::name::{AgentId, Name};

/// A side. Never a team, which is what a mediator forms.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    /// One of the two sides that play.
    Red,
    /// The other.
    Blue,
    /// The neutral side. It cannot shoot or take anything, but it can be hit.
    Green,
}

impl Side {
    /// The sides that can play and score.
    pub const PLAYING: [Self; 2] = [Self::Red, Self::Blue];

    /// The side's name, as events and files give it.
    pub const fn name(self) -> Name {
        Name::fixed(match self {
            Self::Red => "red",
            Self::Blue => "blue",
            Self::Green => "green",
        })
    }

    /// The side of that name.
    pub fn named(name: &str) -> Option<Self> {
        [Self::Red, Self::Blue, Self::Green].into_iter().find(|side| side.name() == name)
    }

    /// Whom this side plays against. Green has no opponent.
    pub const fn opponent(self) -> Option<Self> {
        match self {
            Self::Red => Some(Self::Blue),
            Self::Blue => Some(Self::Red),
            Self::Green => None,
        }
    }
}

impl fmt::Display for Side {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name().fmt(formatter)
    }
}

/// The scoreboard, which every agent can read.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Scores {
    /// Red's score.
    pub red: i64,
    /// Blue's score.
    pub blue: i64,
    /// In a free-for-all, the one player who has most points.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub best: Option<Leader>,
}

/// A player who is ahead of all others.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Leader {
    /// Who.
    pub player: AgentId,
    /// Its points.
    pub points: i64,
}

impl Scores {
    /// A scoreboard of two sides.
    pub const fn new(red: i64, blue: i64) -> Self {
        Self { red, blue, best: None }
    }

    /// One side's score. Green's is always 0.
    pub const fn of(self, side: Side) -> i64 {
        match side {
            Side::Red => self.red,
            Side::Blue => self.blue,
            Side::Green => 0,
        }
    }

    /// Adds to a playing side's score.
    pub const fn add(&mut self, side: Side, amount: i64) {
        match side {
            Side::Red => self.red = self.red.saturating_add(amount),
            Side::Blue => self.blue = self.blue.saturating_add(amount),
            Side::Green => {}
        }
    }

    /// The side that is ahead.
    pub fn side_ahead(self) -> Option<Side> {
        match self.red.cmp(&self.blue) {
            Ordering::Greater => Some(Side::Red),
            Ordering::Less => Some(Side::Blue),
            Ordering::Equal => None,
        }
    }
}
