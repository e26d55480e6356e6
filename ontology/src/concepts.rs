//! The subsumption hierarchy of the concepts that roles take and give. Its transitive closure is computed once, so
//! that asking whether one concept is a kind of another is a binary search.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

use indexmap::IndexMap;

use crate::error::OntologyError;
use crate::hierarchy::{HierarchyError, MAX_DEPTH, MAX_LINKS, lineages};

/// A concept's index in its [`Concepts`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ConceptId(pub(crate) usize);

/// Knows names of concepts that are too many to list, such as every spelling of their IRIs.
pub trait OtherNames: Debug + Send + Sync + RefUnwindSafe {
    /// The name of the one concept that `name` means.
    fn own_name(&self, name: &str) -> Option<&str>;
}

/// Concepts, each with any number of parents and of other names.
#[derive(Debug, Clone, Default)]
pub struct Concepts {
    /// Each concept's own name at the concept's index, and then the synonyms.
    names: IndexMap<String, ConceptId>,
    other_names: Option<Arc<dyn OtherNames>>,
    parents: Vec<Vec<usize>>,
    /// Each concept's ancestors and itself, sorted.
    lineages: Vec<Vec<u32>>,
}

impl Concepts {
    /// Builds the hierarchy from each concept's parents, and from the concept that each synonym means.
    pub fn new(
        parents_of: &BTreeMap<String, Vec<String>>,
        synonyms: &BTreeMap<String, String>,
    ) -> Result<Self, OntologyError> {
        let names = parents_of.keys().enumerate().map(|(index, name)| (name.clone(), ConceptId(index)));
        let mut concepts = Self { names: names.collect(), ..Self::default() };
        for (synonym, meaning) in synonyms {
            let key = format!("synonyms.{synonym}");
            if parents_of.contains_key(synonym) || synonyms.contains_key(meaning) {
                let help = "declare one name under [concepts], and make each of the others a synonym of that";
                return Err(OntologyError::invalid(
                    key,
                    "a name cannot be both a concept and a synonym",
                    help,
                ));
            }
            let meant = concepts.resolve(|| key.clone(), std::slice::from_ref(meaning))?;
            concepts.names.insert(synonym.clone(), meant[0]);
        }
        for (name, parents) in parents_of {
            let parents = concepts.resolve(|| format!("concepts.{name}"), parents)?;
            concepts.parents.push(parents.into_iter().map(|parent| parent.0).collect());
        }
        concepts.lineages = lineages(&concepts.parents).map_err(|error| concepts.explain(error))?;
        Ok(concepts)
    }

    /// Puts an error of the hierarchy in terms of concepts.
    fn explain(&self, error: HierarchyError) -> OntologyError {
        match error {
            HierarchyError::Cycle(cycle) => {
                let names = cycle.into_iter().map(|index| self.name(ConceptId(index)).to_owned());
                OntologyError::Cycle(names.collect())
            }
            HierarchyError::TooDeep => {
                let help = format!("a concept may be at most {MAX_DEPTH} levels below another");
                OntologyError::invalid("concepts", "the hierarchy is too deep", help)
            }
            HierarchyError::TooManyLinks => {
                let help = format!("all concepts together may have {MAX_LINKS} ancestors");
                OntologyError::invalid("concepts", "the hierarchy is too large for its depth", help)
            }
        }
    }

    /// Lets the concepts go by these names too.
    pub fn with_other_names(self, other_names: Arc<dyn OtherNames>) -> Self {
        Self { other_names: Some(other_names), ..self }
    }

    /// The concept that a name, a synonym or any other of its names means.
    pub fn id(&self, name: &str) -> Option<ConceptId> {
        if let Some(&concept) = self.names.get(name) {
            return Some(concept);
        }
        let own_name = self.other_names.as_ref()?.own_name(name)?;
        self.names.get(own_name).copied()
    }

    /// The name of a concept.
    pub fn name(&self, concept: ConceptId) -> &str {
        self.names.get_index(concept.0).map_or("", |(name, _)| name)
    }

    /// Every concept, in order of name.
    pub fn all(&self) -> impl ExactSizeIterator<Item = ConceptId> + use<> {
        (0..self.parents.len()).map(ConceptId)
    }

    /// The concepts that it is declared to be a kind of.
    pub fn parents(&self, concept: ConceptId) -> impl Iterator<Item = ConceptId> {
        self.parents[concept.0].iter().copied().map(ConceptId)
    }

    /// Looks a concept up in a table whose keys may be any of its names.
    pub fn value_for<'a, T>(
        &self,
        concept: ConceptId,
        table: impl IntoIterator<Item = (&'a String, T)>,
    ) -> Option<T> {
        table.into_iter().find(|(name, _)| self.id(name) == Some(concept)).map(|(_, value)| value)
    }

    /// Every need that having the concept satisfies: itself and its ancestors.
    pub fn lineage(&self, concept: ConceptId) -> impl Iterator<Item = ConceptId> {
        self.lineages[concept.0].iter().map(|&index| ConceptId(index as usize))
    }

    /// Having a concept satisfies a need for it or for any of its ancestors.
    pub fn satisfies(&self, had: ConceptId, needed: ConceptId) -> bool {
        self.lineages[had.0].binary_search(&(needed.0 as u32)).is_ok()
    }

    /// Whether any of `had` satisfies the need.
    pub fn any_satisfies(&self, had: &[ConceptId], needed: ConceptId) -> bool {
        had.iter().any(|&concept| self.satisfies(concept, needed))
    }

    /// Whether `had` satisfies every need.
    pub fn cover(&self, had: &[ConceptId], needed: &[ConceptId]) -> bool {
        needed.iter().all(|&concept| self.any_satisfies(had, concept))
    }

    /// The concepts with these names, sorted, each once. `key` gives the key of the list, for the error.
    pub(crate) fn resolve(
        &self,
        key: impl Fn() -> String,
        names: &[String],
    ) -> Result<Vec<ConceptId>, OntologyError> {
        let unknown = |name: &String| OntologyError::UnknownConcept { key: key(), name: name.clone() };
        let mut concepts = names
            .iter()
            .map(|name| self.id(name).ok_or_else(|| unknown(name)))
            .collect::<Result<Vec<_>, _>>()?;
        concepts.sort_unstable();
        concepts.dedup();
        Ok(concepts)
    }
}
