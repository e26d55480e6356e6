//! The kinds of event that a game declares, with the sentence templates that commentary uses for them.

use crate::name::Name;
use crate::problem::Problem;
use crate::side::Side;

/// A shorter blank is too easily one letter away from a usual one by chance.
const MIN_TYPO_BYTES: usize = 5;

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
    /// Whether it stays news for as long as the state that it leaves lasts. That holds only if it has a `change`.
    pub lasts: bool,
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
    /// The sides that the state `side` stands for. The stage sets them.
    pub(crate) sides: &'static [Side],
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
            lasts: true,
            scores: false,
            is_death: false,
            importance: 0.5,
            named,
            unnamed,
            sides: &Side::PLAYING,
        }
    }

    /// Refuses a blank that is a typo for one of the usual ones. Any other may be a key of a claim's data.
    #[doc(hidden)]
    pub fn check_sentences(&self) -> Result<(), Problem> {
        let usual = ["player", "subject", "opponent", "place", "side", "cause"].map(String::from);
        let sentences = self.named.iter().chain(&self.unnamed);
        let blanks = sentences
            .flat_map(|sentence| sentence.split('{').skip(1))
            .filter_map(|rest| Some(rest.split_once('}')?.0));
        for blank in blanks {
            let lower = blank.to_lowercase();
            let is_one_edit_away = |known: &String| strsim::damerau_levenshtein(&lower, known) == 1;
            if !usual.contains(&lower) && blank.len() >= MIN_TYPO_BYTES && usual.iter().any(is_one_edit_away)
            {
                return Err(Problem::unknown("blank", blank, &usual));
            }
        }
        Ok(())
    }

    /// Makes it an event that is recorded but not scored.
    pub fn minor(self) -> Self {
        Self { key: false, importance: 0.2, ..self }
    }

    /// Says that it is news for only a short while, even if the state that it leaves lasts.
    pub fn fleeting(self) -> Self {
        Self { lasts: false, ..self }
    }

    /// Whether it can be reported for as long as the state that it leaves lasts.
    pub fn is_lasting(&self) -> bool {
        self.lasts && self.change.is_some()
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

    /// The side that a state names, if it names one that plays.
    pub fn side_named(&self, state: &str) -> Option<Side> {
        self.sides.iter().copied().find(|side| side.name() == state)
    }

    /// Whether it is the event for this change of state.
    pub fn is_change(&self, before: Name, after: Name) -> bool {
        let fits = |pattern: Name, state: Name| {
            pattern == state
                || pattern == "any"
                || (pattern == "side" && self.side_named(state.as_str()).is_some())
        };
        before != after && self.change.is_some_and(|(from, to)| fits(from, before) && fits(to, after))
    }

    /// Says that it takes its subject from one state to another. `any` stands for every state, and `side`
    /// for the name of any side.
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
