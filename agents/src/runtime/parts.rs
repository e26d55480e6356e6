//! The interchangeable parts that roles are built from, by name.

use std::collections::BTreeMap;
use std::sync::Arc;

use greenroom_ontology::scoring::Scorer;
use greenroom_world::{Name, Problem};

use crate::editor::Strategy;
use crate::reporter::Inference;

/// Makes a fresh part for each agent and restart.
pub type Maker<T> = Arc<dyn Fn() -> Box<T> + Send + Sync>;

/// Things of one kind that a society file can name.
pub struct Catalogue<T> {
    what: &'static str,
    entries: BTreeMap<Name, (String, T)>,
}

impl<T> Catalogue<T> {
    /// An empty catalogue. `what` is the word for an entry in errors.
    pub fn new(what: &'static str) -> Self {
        Self { what, entries: BTreeMap::new() }
    }

    /// Adds an entry, in place of any of the same name.
    pub fn add(&mut self, name: &str, about: &str, entry: T) {
        self.entries.insert(Name::new(name), (about.to_owned(), entry));
    }

    /// The entry of that name, or a problem that lists the others.
    pub fn get(&self, name: &str) -> Result<&T, Problem> {
        let entry = self.iter().find(|(known, ..)| *known == name).map(|(.., entry)| entry);
        entry.ok_or_else(|| Problem::unknown(self.what, name, self.entries.keys()))
    }

    /// Each name, description and entry, in order of name.
    pub fn iter(&self) -> impl Iterator<Item = (Name, &str, &T)> {
        self.entries.iter().map(|(name, (about, entry))| (*name, about.as_str(), entry))
    }
}

/// The registered parts that roles choose from.
#[non_exhaustive]
pub struct Parts {
    /// How an editor deploys reporters.
    pub strategies: Catalogue<Maker<dyn Strategy>>,
    /// How a mediator ranks teams.
    pub scorers: Catalogue<Maker<dyn Scorer>>,
    /// How percepts become claims, by the name of the game.
    pub inferences: Catalogue<Maker<dyn Inference>>,
}

impl Default for Parts {
    fn default() -> Self {
        Self {
            strategies: Catalogue::new("strategy"),
            scorers: Catalogue::new("scorer"),
            inferences: Catalogue::new("inference"),
        }
    }
}
