//! Sides: red, blue, the neutral green, and those that a society names itself.

use std::borrow::Cow;
use std::fmt;
use std::sync::LazyLock;

use dashmap::DashSet;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::name::Name;
use crate::problem::Problem;

const MAX_NAME_BYTES: usize = 30;
/// A side's name is also an object's state, a key of the scoreboard and part of a learner's features. These words
/// already mean something there.
const RESERVED_NAMES: [&str; 15] = [
    "any",
    "best",
    "carried",
    "dropped",
    "each",
    "foe",
    "home",
    "incomplete",
    "none",
    "over",
    "own",
    "side",
    "stowed",
    "tick",
    "time",
];

/// A side. Never a team, which is what a mediator forms.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Side {
    /// One of the two sides that play by default.
    Red,
    /// The other.
    Blue,
    /// A side that a society or a game has named. Make one with [`Side::new`].
    #[non_exhaustive]
    Custom(Name),
    /// The neutral side. It cannot shoot or take anything, but it can be hit.
    Green,
}

impl Side {
    /// The sides that play unless the society names others. A game's own are in its rulebook.
    pub const PLAYING: [Self; 2] = [Self::Red, Self::Blue];
    /// The most sides that can play one game.
    pub const MAX_PLAYING: usize = 32;

    /// The side with this name, which may be a new one.
    pub fn new(name: &str) -> Result<Self, Problem> {
        if let Some(side) = Self::named(name) {
            return Ok(side);
        }
        let is_plain = |letter: char| letter.is_alphanumeric() || "-_".contains(letter);
        if !name.starts_with(char::is_alphabetic)
            || !name.chars().all(is_plain)
            || name.len() > MAX_NAME_BYTES
        {
            let shown = &name[..name.floor_char_boundary(Name::MAX_BYTES)];
            let help =
                format!("use up to {MAX_NAME_BYTES} letters, digits, `-` and `_`, starting with a letter");
            return Err(Problem::new(format!("`{shown}` will not do as a side's name")).help(help));
        }
        if RESERVED_NAMES.contains(&name) {
            let problem =
                Problem::new(format!("`{name}` means something else, so no side can have that name"));
            return Err(problem.help(format!("call it something like `{name}-side`")));
        }
        Ok(Self::Custom(Name::new(name)))
    }

    /// The side's name, as events and files give it.
    pub const fn name(self) -> Name {
        match self {
            Self::Red => Name::fixed("red"),
            Self::Blue => Name::fixed("blue"),
            Self::Green => Name::fixed("green"),
            Self::Custom(name) => name,
        }
    }

    /// Red, blue or green, by name. [`Rulebook::side_named`](crate::games::Rulebook::side_named) knows a game's own too.
    pub fn named(name: &str) -> Option<Self> {
        [Self::Red, Self::Blue, Self::Green].into_iter().find(|side| side.name() == name)
    }

    /// Whether it is none of red, blue and green.
    pub const fn is_custom(self) -> bool {
        matches!(self, Self::Custom(_))
    }

    /// Blue for red, and red for blue. [`Rulebook::rivals`](crate::games::Rulebook::rivals) serves any game.
    pub const fn opponent(self) -> Option<Self> {
        match self {
            Self::Red => Some(Self::Blue),
            Self::Blue => Some(Self::Red),
            Self::Green | Self::Custom(_) => None,
        }
    }

    /// Checks that these sides can play one game.
    pub fn check_playing(sides: &[Self]) -> Result<(), Problem> {
        if sides.len() > Self::MAX_PLAYING {
            let problem = Problem::new(format!("{} sides are too many", sides.len()));
            return Err(problem.help(format!("give at most {}", Self::MAX_PLAYING)));
        }
        if sides.contains(&Self::Green) {
            return Err(Problem::new("green is neutral, and cannot play").help("choose another name"));
        }
        for (index, side) in sides.iter().enumerate() {
            if sides[..index].contains(side) {
                return Err(Problem::new(format!("the side `{side}` comes twice")).help("give each once"));
            }
        }
        Ok(())
    }

    /// A copy of the list that is kept for the life of the process, so that a value which holds it can be `Copy`.
    pub(crate) fn intern(sides: &[Self]) -> &'static [Self] {
        static LISTS: LazyLock<DashSet<&'static [Side]>> = LazyLock::new(DashSet::new);
        if let Some(known) = LISTS.get(sides) {
            return *known;
        }
        let kept: &'static [Self] = sides.to_vec().leak();
        LISTS.insert(kept);
        kept
    }
}

impl fmt::Display for Side {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name().fmt(formatter)
    }
}

impl Serialize for Side {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.name().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Side {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        Self::new(&name).map_err(|problem| de::Error::custom(problem.to_string().replace("\n  help:", ";")))
    }
}

impl JsonSchema for Side {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Side".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string", "examples": ["red", "blue", "green"] })
    }
}
