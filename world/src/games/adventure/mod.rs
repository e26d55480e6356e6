//! A text adventure, all of it data. `docs/characters.md` describes the file.
//!
//! Everybody in it travels together, so how it stands is one place and the state of each thing.

mod check;
mod play;
mod solve;
mod state;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::Vec3;
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Deserialize;

use self::play::Play;
use crate::advice::{Act, Conditions};
use crate::bodies::Physics;
use crate::field::Rules;
use crate::mark::Mark;
use crate::name::Name;
use crate::object::{Object, ObjectState};
use crate::problem::Problem;
use crate::rulebook::{EventKind, Rulebook, Verb};
use crate::side::Side;
use crate::spaces::{Exit, Places};
use crate::stage::Stage;

/// Places, things, and rules for what happens when something is done to them.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Adventure {
    /// What it is called.
    pub title: String,
    /// What is told at the start.
    #[serde(default)]
    pub intro: String,
    /// What is told once it is solved.
    #[serde(default)]
    pub ending: String,
    /// The place where everybody starts.
    pub start: Name,
    /// The states of things that solve it.
    pub goal: Conditions,
    /// Other words for the verbs of its rules.
    #[serde(default)]
    pub synonyms: BTreeMap<Name, Vec<String>>,
    /// Its places, by id.
    pub places: BTreeMap<Name, Place>,
    /// Its things, by id.
    pub things: BTreeMap<Name, Thing>,
    /// What comes of each act. The first rule that fits is the one that applies.
    #[serde(default)]
    pub rules: Vec<Rule>,
}

/// Somewhere to be.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Place {
    /// What it is called, with no article.
    pub name: String,
    /// Its description.
    pub text: String,
    /// Each direction, with the place that it leads to.
    #[serde(default)]
    pub exits: BTreeMap<Name, Name>,
    /// The directions that are not always open.
    #[serde(default)]
    pub locks: BTreeMap<Name, Lock>,
}

/// What keeps an exit shut.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Lock {
    /// The states in which it is open.
    pub opens: Conditions,
    /// What is told to one who tries it while it is shut.
    pub text: String,
}

/// Something to look at, carry or use.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Thing {
    /// What it is called, with no article. By default, its id.
    pub name: Option<String>,
    /// Its description.
    pub text: String,
    /// Other descriptions, by state.
    #[serde(default)]
    pub texts: BTreeMap<Name, String>,
    /// The place where it starts, or "held".
    pub place: Name,
    /// Its first state. While that is "stowed", it is nowhere to be seen.
    #[serde(default = "home")]
    pub state: Name,
    /// Whether it can be taken.
    #[serde(default)]
    pub portable: bool,
}

/// What comes of a deed.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Rule {
    /// A verb and a thing.
    pub r#do: Act,
    /// The states that things must be in.
    #[serde(default)]
    pub when: Conditions,
    /// The states that it puts things in. "held" puts one in the doer's hands, and "stowed" out of play.
    #[serde(default)]
    pub set: BTreeMap<Name, Name>,
    /// What is told of it.
    pub text: String,
    /// A kind of event that it gives rise to, for annotations and reporters.
    pub event: Option<Name>,
}

/// One exit of one place.
#[derive(Clone, Copy)]
struct Passage {
    /// The id of its object, `PLACE.DIRECTION`. No thing's id can have a dot.
    id: Name,
    from: Name,
    direction: Name,
    to: Name,
}

/// Everything in a place is at one point, so any reach will do.
const REACH_METRES: f32 = 1.0;

const fn home() -> Name {
    ObjectState::HOME
}

/// Where each of an adventure's places is in its space.
struct Positions(FxHashMap<Name, Vec3>);

impl Positions {
    fn new(adventure: &Adventure) -> Self {
        Self(adventure.places.keys().copied().zip((0..).map(Places::position)).collect())
    }

    fn of(&self, place: Name) -> Vec3 {
        self.0.get(&place).copied().unwrap_or(Places::position(0))
    }
}

impl Adventure {
    /// Looks at a thing.
    pub const EXAMINE: Name = Name::fixed("examine");
    /// Takes a thing, from where it lies or from a companion.
    pub const TAKE: Name = Name::fixed("take");
    /// Puts a thing down.
    pub const DROP: Name = Name::fixed("drop");
    /// Hands a thing to a companion.
    pub const GIVE: Name = Name::fixed("give");
    /// Somebody tried something. The data have the `verb`, the `text` that is told, and whether it `worked`.
    pub const DEED: Name = Name::fixed("deed");
    /// The goal was reached.
    pub const SOLVED: Name = Name::fixed("solved");
    /// The kind of an exit's object.
    pub const EXIT: Name = Name::fixed("exit");

    /// Checks it, and lays it out.
    pub fn stage(&self, physics: Physics) -> Result<Stage, Problem> {
        self.check()?;
        let positions = Positions::new(self);
        let marks = self.places.keys().map(|&place| Mark::new(place, None, positions.of(place))).collect();
        let exits: Vec<Exit> = self
            .passages()
            .map(|Passage { id, from, to, .. }| Exit { id, from: positions.of(from), to: positions.of(to) })
            .collect();
        let mut objects = Vec::new();
        for (&id, thing) in &self.things {
            let place = if thing.place == Conditions::HELD { self.start } else { thing.place };
            objects.push(Object { state: thing.state, ..Object::new(id, id, None, positions.of(place)) });
        }
        objects.extend(exits.iter().map(|exit| Object::new(exit.id, Self::EXIT, None, exit.from)));

        let space = Places { marks, exits, start: positions.of(self.start) };
        let mut stage = Stage::new(Arc::new(space), physics, self.rulebook())?;
        stage.objects = objects;
        Ok(stage)
    }

    fn rulebook(&self) -> Rulebook {
        let mut rulebook = Rulebook::new(&self.title, &[Side::Red]);
        rulebook.armed = false;
        rulebook.verbs = self.verbs().into_iter().map(|verb| Verb::new(verb, REACH_METRES)).collect();
        let event_kinds: BTreeSet<Name> = self.rules.iter().filter_map(|rule| rule.event).collect();
        rulebook.events.extend([EventKind::new(Self::DEED).minor(), EventKind::new(Self::SOLVED).scoring()]);
        rulebook.events.extend(event_kinds.into_iter().map(EventKind::new));
        for (id, thing) in &self.things {
            if let Some(name) = &thing.name {
                rulebook.names.insert(id.to_string(), name.clone());
            }
        }
        for (id, place) in &self.places {
            rulebook.names.insert(id.to_string(), place.name.clone());
        }
        for passage in self.passages() {
            rulebook.names.insert(passage.id.to_string(), passage.direction.to_string());
        }
        rulebook
    }

    /// Its rules at the start of a run.
    pub fn rules(self: &Arc<Self>) -> Box<dyn Rules> {
        Box::new(Play::new(self.clone()))
    }

    /// The place in which a body stands.
    pub fn place_at(&self, position: Vec3) -> Option<&Place> {
        self.places.values().nth(Places::index_at(position))
    }

    fn verbs(&self) -> Vec<Name> {
        let built_in = [Act::GO, Self::EXAMINE, Self::TAKE, Self::DROP, Self::GIVE];
        let mut verbs: Vec<Name> =
            built_in.into_iter().chain(self.rules.iter().map(|rule| rule.r#do.verb)).collect();
        verbs.sort();
        verbs.dedup();
        verbs
    }

    /// Every exit of every place.
    fn passages(&self) -> impl Iterator<Item = Passage> {
        self.places.iter().flat_map(|(&from, place)| {
            place.exits.iter().map(move |(&direction, &to)| Passage {
                id: Name::new(&format!("{from}.{direction}")),
                from,
                direction,
                to,
            })
        })
    }
}
