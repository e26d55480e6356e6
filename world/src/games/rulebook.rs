//! A game as data.

use std::collections::BTreeMap;

use greenroom_ontology::RoleSpec;

use super::{Fixture, Objective, RequestSpec};
use crate::bodies::{Item, Weapon};
use crate::{Event, Name, Problem, Side, Span};

/// All that participants, mediators, editors and presenters know of a game.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Rulebook {
    /// What commentary calls the game.
    pub title: String,
    /// The sides that play.
    pub sides: Vec<Side>,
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
    /// The game's concepts, each with its parents. A society may add to them.
    pub concepts: BTreeMap<String, Vec<String>>,
    /// The roles that a team may need.
    pub roles: BTreeMap<String, RoleSpec>,
    /// The standard requests for teams.
    pub requests: BTreeMap<String, RequestSpec>,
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
        let own = |word: &str| self.names.get(word).cloned();
        let by_word = || name.as_str().split('-').map(|word| own(word).unwrap_or_else(|| word.to_owned()));
        own(name.as_str()).unwrap_or_else(|| by_word().collect::<Vec<_>>().join(" "))
    }

    /// The same with its article, which a numbered object or a proper name does without: "the red flag", but "site 2".
    pub fn call_the(&self, name: Name) -> String {
        let called = self.call(name);
        if called.ends_with(|letter: char| letter.is_ascii_digit()) || called.starts_with(char::is_uppercase)
        {
            called
        } else {
            format!("the {called}")
        }
    }

    /// Declares a role for teams, and the concepts that it needs and supplies.
    pub fn add_role(&mut self, name: &str, inputs: &[&str], outputs: &[&str]) {
        for &concept in inputs.iter().chain(outputs) {
            self.concepts.entry(concept.to_owned()).or_default();
        }
        self.roles.insert(name.to_owned(), RoleSpec::new(inputs, outputs));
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
    pub const fn new(name: Name, reach: f32) -> Self {
        Self { name, reach }
    }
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
    /// Whether it always changes the score, so that the scoreboard bears a claim out or refutes it.
    pub scores: bool,
    /// Whether its subject is a player who dies of it, which cannot happen twice in quick succession.
    pub is_death: bool,
    /// How much an audience cares, from 0 to 1.
    pub importance: f32,
    /// Sentences for when the player is known. See [`EventKind::worded`].
    pub named: Vec<String>,
    /// Sentences for when the player is not.
    pub unnamed: Vec<String>,
}

impl EventKind {
    /// A key event with plain wording.
    pub fn new(name: Name) -> Self {
        let named = vec![format!("{{player}}: {name}, {{subject}}.")];
        let unnamed = vec![format!("{{subject}}: {name}.")];
        Self {
            name,
            key: true,
            change: None,
            scores: false,
            is_death: false,
            importance: 0.5,
            named,
            unnamed,
        }
    }

    /// Refuses a blank that is a slip for one of the usual ones. Any other may be a key of a claim's data.
    #[doc(hidden)]
    pub fn check_sentences(&self) -> Result<(), Problem> {
        let usual = ["player", "subject", "opponent", "place", "side", "cause"].map(String::from);
        let sentences = self.named.iter().chain(&self.unnamed);
        let blanks = sentences
            .flat_map(|sentence| sentence.split('{').skip(1))
            .filter_map(|rest| Some(rest.split_once('}')?.0));
        let is_slip = |blank: &&str| {
            !usual.contains(&blank.to_lowercase())
                && usual.iter().any(|known| {
                    strsim::damerau_levenshtein(&blank.to_lowercase(), known) == 1 && blank.len() > 4
                })
        };
        blanks.into_iter().find(is_slip).map_or(Ok(()), |blank| Err(Problem::unknown("blank", blank, &usual)))
    }

    /// Makes it an event that is recorded but not scored.
    pub fn minor(self) -> Self {
        Self { key: false, importance: 0.2, ..self }
    }

    /// Says that it always changes the score, which makes it as important as can be.
    pub fn scoring(self) -> Self {
        Self { scores: true, importance: 1.0, ..self }
    }

    /// Says that its subject is a player who dies of it.
    pub fn deadly(self) -> Self {
        Self { is_death: true, ..self }
    }

    /// Sets how much an audience cares, from 0 to 1.
    pub fn of_importance(self, importance: f32) -> Self {
        Self { importance, ..self }
    }

    /// Whether it is the event for this change of state.
    pub fn is_change(&self, before: Name, after: Name) -> bool {
        let fits = |pattern: Name, state: Name| {
            pattern == state || pattern == "any" || pattern == "side" && Side::named(state.as_str()).is_some()
        };
        before != after && self.change.is_some_and(|(from, to)| fits(from, before) && fits(to, after))
    }

    /// Says that it takes its subject from one state to another. `any` stands for every state, and `side`
    /// for the name of either side.
    pub fn changing(self, from: Name, to: Name) -> Self {
        Self { change: Some((from, to)), ..self }
    }

    /// Sets the sentences. They may hold `{player}`, `{subject}`, `{opponent}` (of a subject that is a
    /// side), `{place}`, and any key of the claim's data. `{Subject}` and the like begin with a capital.
    pub fn worded(self, named: &[&str], unnamed: &[&str]) -> Self {
        let owned = |sentences: &[&str]| sentences.iter().map(|&sentence| sentence.to_owned()).collect();
        Self { named: owned(named), unnamed: owned(unnamed), ..self }
    }
}
