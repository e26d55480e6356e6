//! Catalogues of the interchangeable parts that a society file can name, such as scorers and strategies.

use std::any::{Any, TypeId};
use std::collections::BTreeMap;
use std::sync::Arc;

use greenroom_ontology::scoring::Scorer;
use greenroom_world::{Name, Problem};

use crate::inference::Inference;
use crate::offers::OfferRules;
use crate::setting::Setting;

/// Makes a fresh part for each agent and restart.
pub type Maker<T> = Arc<dyn Fn() -> Box<T> + Send + Sync>;

/// Things of one kind that a society file can name.
#[derive(Clone)]
pub struct Catalogue<T> {
    what: &'static str,
    entries: BTreeMap<Name, Entry<T>>,
}

#[derive(Clone)]
struct Entry<T> {
    about: String,
    value: T,
}

impl<T> Catalogue<T> {
    /// An empty catalogue. `what` is the word for an entry in errors.
    pub fn new(what: &'static str) -> Self {
        Self { what, entries: BTreeMap::new() }
    }

    /// Adds an entry, in place of any of the same name.
    pub fn add(&mut self, name: &str, about: &str, entry: T) {
        self.entries.insert(Name::new(name), Entry { about: about.to_owned(), value: entry });
    }

    /// The entry of that name, or a problem that lists the others.
    pub fn get(&self, name: &str) -> Result<&T, Problem> {
        match self.entries.iter().find(|(known, _)| **known == name) {
            Some((_, entry)) => Ok(&entry.value),
            None => Err(Problem::unknown(self.what, name, self.entries.keys())),
        }
    }

    /// The names, in order.
    pub fn names(&self) -> Vec<Name> {
        self.entries.keys().copied().collect()
    }

    /// Each name, description and entry, in order of name.
    pub fn iter(&self) -> impl Iterator<Item = (Name, &str, &T)> {
        self.entries.iter().map(|(name, entry)| (*name, entry.about.as_str(), &entry.value))
    }
}

/// A kind of part that a role defines for itself. Implement it for the trait object, as in `dyn Strategy`.
pub trait Part: 'static {
    /// The word for such a part in errors.
    const WHAT: &'static str;
}

/// Builds an agent's whole inference from the game's own, if the game has one.
type InferenceBuilder = fn(&Setting, Option<Maker<dyn Inference>>) -> Maker<dyn Inference>;

/// The registered parts that roles choose from.
#[non_exhaustive]
pub struct Parts {
    /// The ways of ranking teams.
    pub scorers: Catalogue<Maker<dyn Scorer>>,
    /// How percepts become claims, by the name of the game.
    pub inferences: Catalogue<Maker<dyn Inference>>,
    /// Adds to a game's own inference whatever works in any game. By default it adds nothing.
    pub complete_inference: InferenceBuilder,
    /// What the registered roles have declared about offers.
    pub offer_rules: OfferRules,
    /// A `Catalogue<Maker<P>>` for each kind of [`Part`], under the type id of `P`.
    by_type: BTreeMap<TypeId, Box<dyn Any + Send + Sync>>,
}

impl Parts {
    /// Adds a part of the kind `P`, in place of any of the same name.
    pub fn add<P: Part + ?Sized>(&mut self, name: &str, about: &str, maker: Maker<P>) {
        let mut catalogue = self.catalogue::<P>();
        catalogue.add(name, about, maker);
        self.by_type.insert(TypeId::of::<P>(), Box::new(catalogue));
    }

    /// A copy of the catalogue of parts of the kind `P`.
    pub fn catalogue<P: Part + ?Sized>(&self) -> Catalogue<Maker<P>> {
        let stored = self.by_type.get(&TypeId::of::<P>());
        match stored.and_then(|catalogue| catalogue.downcast_ref::<Catalogue<Maker<P>>>()) {
            Some(catalogue) => catalogue.clone(),
            None => Catalogue::new(P::WHAT),
        }
    }
}

impl Default for Parts {
    fn default() -> Self {
        Self {
            scorers: Catalogue::new("scorer"),
            inferences: Catalogue::new("inference"),
            complete_inference: own_inference_alone,
            offer_rules: OfferRules::default(),
            by_type: BTreeMap::new(),
        }
    }
}

fn own_inference_alone(_: &Setting, own: Option<Maker<dyn Inference>>) -> Maker<dyn Inference> {
    own.unwrap_or_else(|| Arc::new(|| Box::new(Vec::<Box<dyn Inference>>::new())))
}
