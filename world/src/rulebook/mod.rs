//! The rulebook: a game as data, which roles read so that they need know no particular game.

mod class;
mod event_kind;
mod fixture;
mod incident_kind;
mod objectives;
mod requests;
mod slots;

use std::collections::BTreeMap;

pub use class::Class;
pub use event_kind::EventKind;
pub use fixture::Fixture;
use greenroom_ontology::{Constraint, RoleSpec};
pub use incident_kind::{Carry, HotSpots, Incident, IncidentKind, Lifetime, Spread};
pub use objectives::{Goal, Objective};
pub use requests::{Crew, Judge, RequestSpec};
pub use slots::fill_slots;

use crate::bodies::{Item, Weapon};
use crate::event::Event;
use crate::name::Name;
use crate::side::Side;
use crate::time::Span;

/// All that participants, mediators, editors and presenters know of a game.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Rulebook {
    /// What commentary calls the game.
    pub title: String,
    /// The sides that play.
    pub sides: Vec<Side>,
    /// The colour of each custom side, as red, green and blue from 0 to 255.
    pub colours: BTreeMap<Side, [u8; 3]>,
    /// Whether every player is against every other, whatever its side.
    pub free_for_all: bool,
    /// Whether a dead player stays so until the rules bring it back.
    pub in_rounds: bool,
    /// The score at which the game ends: a side's, or in a free-for-all a player's points.
    pub score_limit: Option<i64>,
    /// The least time between two mentions of the score, unless the lead changes hands.
    pub score_every: Span,
    /// Whether those who play can shoot.
    pub armed: bool,
    /// The kinds of weapon. Players start with the first.
    pub weapons: Vec<Weapon>,
    /// What the theme calls things, where that is not their name.
    pub names: BTreeMap<String, String>,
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
    /// The kinds of incident that break out, by name.
    pub incidents: BTreeMap<Name, IncidentKind>,
    /// The game's concepts, each with its parents. A society may add to them.
    pub concepts: BTreeMap<String, Vec<String>>,
    /// The roles that a team may need.
    pub roles: BTreeMap<String, RoleSpec>,
    /// The standard requests for teams.
    pub requests: BTreeMap<String, RequestSpec>,
    /// The classes of player. Each is also among the `roles`.
    pub classes: Vec<Class>,
    /// The classes that a group's players get in turn, unless the group offers one.
    pub dealt_classes: Vec<Name>,
    /// The sides, groups or agents that the rules single out, as by a key. A society that lacks one is refused.
    pub players: Vec<Name>,
}

impl Rulebook {
    /// An empty rulebook for these sides.
    pub fn new(title: &str, sides: &[Side]) -> Self {
        let kill = EventKind::new(Event::KILL).minor().deadly().worded(
            &["{player} kills {subject}.", "{subject} falls to the {cause} of {player}."],
            &["{subject} is killed."],
        );
        Self {
            title: title.to_owned(),
            sides: sides.to_vec(),
            armed: true,
            weapons: Weapon::STANDARD.into(),
            events: vec![kill],
            ..Self::default()
        }
    }

    /// The side with this name: one that plays, or red, blue or green.
    pub fn side_named(&self, name: &str) -> Option<Side> {
        Side::named(name).or_else(|| self.sides.iter().copied().find(|side| side.name() == name))
    }

    /// The other sides that play. They start with the next after `side`, so that no side is everybody's first.
    pub fn rivals(&self, side: Side) -> impl Iterator<Item = Side> + Clone {
        let (before, after) = match self.sides.iter().position(|&listed| listed == side) {
            Some(index) => (&self.sides[..index], &self.sides[index + 1..]),
            None => (&[][..], &[][..]),
        };
        after.iter().chain(before).copied()
    }

    /// The other side, if `side` is one of just two that play.
    pub fn opponent(&self, side: Side) -> Option<Side> {
        if self.sides.len() == 2 { self.rivals(side).next() } else { None }
    }

    /// Whether any side that plays is neither red nor blue.
    pub fn has_custom_sides(&self) -> bool {
        self.sides.iter().any(|side| side.is_custom())
    }

    /// Whether two bodies of these sides know each other, and share a channel.
    pub fn are_allies(&self, one: Side, other: Side) -> bool {
        one == other && (one == Side::Green || !self.free_for_all)
    }

    /// Whether two bodies of these sides play against each other.
    pub fn are_foes(&self, one: Side, other: Side) -> bool {
        one != Side::Green && other != Side::Green && !self.are_allies(one, other)
    }

    /// The kinds of pick-up: health, armour and each weapon.
    pub fn item_kinds(&self) -> impl Iterator<Item = Name> {
        [Item::HEALTH, Item::ARMOUR].into_iter().chain(self.weapons.iter().map(|weapon| weapon.name))
    }

    /// What to call an item, an object or a kind of event: `red-flag` is "red flag", or a theme's "red banner".
    pub fn call(&self, name: Name) -> String {
        if let Some(themed) = self.names.get(name.as_str()) {
            return themed.clone();
        }
        let words: Vec<&str> =
            name.as_str().split('-').map(|word| self.names.get(word).map_or(word, String::as_str)).collect();
        words.join(" ")
    }

    /// The same with its article, which a numbered object or a proper name does without: "the red flag", but "site 2".
    pub fn call_the(&self, name: Name) -> String {
        let called = self.call(name);
        let is_numbered = called.ends_with(|letter: char| letter.is_ascii_digit());
        let is_proper_name = called.starts_with(char::is_uppercase);
        if is_numbered || is_proper_name { called } else { format!("the {called}") }
    }

    /// Declares a role for teams, and the concepts that it needs and supplies.
    pub fn add_role(&mut self, name: &str, inputs: &[&str], outputs: &[&str]) {
        for &concept in inputs.iter().chain(outputs) {
            self.concepts.entry(concept.to_owned()).or_default();
        }
        self.roles.insert(name.to_owned(), RoleSpec::new(inputs, outputs));
    }

    /// Gives a role that has been added a precondition: its provider must state a `fact` that meets `wanted`.
    pub fn require(&mut self, role: &str, fact: &str, wanted: Constraint) {
        self.roles.entry(role.to_owned()).or_default().requires.insert(fact.to_owned(), wanted);
    }

    /// The kind of event with this name.
    pub fn event(&self, kind: Name) -> Option<&EventKind> {
        self.events.iter().find(|event| event.name == kind)
    }

    /// The one lasting kind of event that leaves an object in `state`. Whoever finds the object so knows that it
    /// happened, whatever was missed in between. An object may be put back in its `first_state` with no event.
    pub fn only_way_into(&self, state: Name, first_state: Name) -> Option<&EventKind> {
        let mut ways =
            self.events.iter().filter(|event| event.change.is_some_and(|(_, after)| after == state));
        let only = ways.next()?;
        (only.is_lasting() && state != first_state && ways.next().is_none()).then_some(only)
    }

    /// For a kind of event in an incident's life, the kind of incident and the state that the event leaves it in.
    pub fn incident_event(&self, event: Name) -> Option<(Name, Name)> {
        if self.incidents.is_empty() {
            return None;
        }
        if self.incidents.contains_key(&event) {
            return Some((event, event));
        }
        let (kind, state) = self.event(event)?.change?;
        let is_ending =
            self.incidents.contains_key(&kind) && [Incident::RESOLVED, Incident::LOST].contains(&state);
        is_ending.then_some((kind, state))
    }

    /// The kinds of event that are scored.
    pub fn key_events(&self) -> impl Iterator<Item = Name> {
        self.events.iter().filter(|event| event.key).map(|event| event.name)
    }

    /// The class with this name.
    pub fn class(&self, name: Name) -> Option<&Class> {
        self.classes.iter().find(|class| class.name == name)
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
    /// The concept that its user must be able to supply, by a role that it offers.
    pub needs: Option<Name>,
    /// How many of one side must use it on the same target in the same tick.
    pub crew: usize,
}

impl Verb {
    /// A verb that works within `reach` metres.
    pub const fn new(name: Name, reach: f32) -> Self {
        Self { name, reach, needs: None, crew: 1 }
    }

    /// Limits it to agents that offer a role which supplies `concept`.
    pub const fn needing(self, concept: Name) -> Self {
        Self { needs: Some(concept), ..self }
    }

    /// Makes it work only while so many of one side use it together.
    pub const fn with_crew(self, crew: usize) -> Self {
        Self { crew, ..self }
    }
}
