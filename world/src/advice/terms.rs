//! The words in which annotations and adventures are written.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::name::Name;
use crate::object::{Object, ObjectState};

/// The words of an act become names, which are never freed, so their length is bounded.
const MAX_ACT_BYTES: usize = 200;

/// What an agent can feel.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Emotion {
    /// At a threat.
    Fear,
    /// At a success.
    Joy,
    /// At a wrong.
    Anger,
    /// At a loss.
    Sorrow,
    /// At something strange or fine.
    Wonder,
}

impl Emotion {
    /// As a file writes it.
    pub const fn name(self) -> Name {
        Name::fixed(match self {
            Self::Fear => "fear",
            Self::Joy => "joy",
            Self::Anger => "anger",
            Self::Sorrow => "sorrow",
            Self::Wonder => "wonder",
        })
    }
}

/// Something to get across, which the agent puts in words of its own.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Meaning {
    /// This thing deserves attention.
    Clue(Name),
    /// This is worth doing.
    Try(Act),
    /// This thing is dangerous.
    Warning(Name),
    /// A subject, a relation and an object. Either end may be the id of a thing.
    Fact([Arc<str>; 3]),
}

/// A verb and its target, written as two words.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
pub struct Act {
    /// One of the game's verbs, or `go` or `watch`.
    pub verb: Name,
    /// An object, a place or a mark.
    pub target: Name,
}

impl Act {
    /// To be at the target. Among linked places it is also the verb for taking an exit.
    pub const GO: Name = Name::fixed("go");
    /// To stand where the annotation is, facing the target.
    pub const WATCH: Name = Name::fixed("watch");
}

impl TryFrom<String> for Act {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match text.split_whitespace().collect::<Vec<_>>()[..] {
            [verb, target] if text.len() <= MAX_ACT_BYTES => {
                Ok(Self { verb: Name::new(verb), target: Name::new(target) })
            }
            _ => Err(format!("`{text}` is not a verb and the id of its target, such as \"push lever\"")),
        }
    }
}

impl From<Act> for String {
    fn from(act: Act) -> Self {
        act.to_string()
    }
}

impl fmt::Display for Act {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}", self.verb, self.target)
    }
}

/// Objects, each with a state, or several joined by `or`. `held` is in anybody's hands.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
pub struct Conditions(BTreeMap<Name, String>);

impl Conditions {
    /// Stands for a state wherever one is named.
    pub const HELD: Name = Name::fixed("held");

    /// Each object with each of its states.
    pub(crate) fn named(&self) -> impl Iterator<Item = (Name, &str)> {
        self.0.iter().flat_map(|(&object, states)| alternatives(states).map(move |state| (object, state)))
    }

    /// Whether any is about this object.
    pub fn names(&self, object: Name) -> bool {
        self.0.contains_key(&object)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// For each condition, whether it holds. `look_up` gives an object's state, and whether it is held.
    pub(crate) fn each_holds(
        &self,
        look_up: impl Fn(Name) -> Option<(Name, bool)>,
    ) -> impl Iterator<Item = bool> {
        self.0.iter().map(move |(&object, states)| {
            let Some((state, is_held)) = look_up(object) else { return false };
            alternatives(states).any(|wanted| state == wanted || (is_held && Self::HELD == wanted))
        })
    }

    pub(crate) fn all_hold_among(&self, objects: &[Object]) -> bool {
        self.each_holds(|id| look_up(objects, id)).all(|holds| holds)
    }

    pub(crate) fn any_holds_among(&self, objects: &[Object]) -> bool {
        self.each_holds(|id| look_up(objects, id)).any(|holds| holds)
    }
}

/// The states in a text such as `held or dropped`.
fn alternatives(states: &str) -> impl Iterator<Item = &str> {
    states.split(" or ").map(str::trim)
}

/// An object's state, and whether it is held.
fn look_up(objects: &[Object], id: Name) -> Option<(Name, bool)> {
    let object = objects.iter().find(|object| object.id == id)?;
    // A carrier that is too far off to recognise has no name.
    let is_held = object.carrier.is_some() || object.state == ObjectState::CARRIED;
    Some((object.state, is_held))
}
