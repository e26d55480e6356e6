//! The hierarchy of concepts that roles take and give.

use std::collections::BTreeMap;

use crate::OntologyError;

/// A concept's place in its [`Concepts`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ConceptId(usize);

/// Concepts, each with any number of parents.
#[derive(Debug, Clone, Default)]
pub struct Concepts {
    /// Sorted, so that an id is a position and a look-up is a binary search.
    names: Vec<String>,
    /// Each concept's ancestors and itself, sorted.
    lineages: Vec<Vec<ConceptId>>,
}

impl Concepts {
    /// Builds the hierarchy from each concept's parents.
    pub fn new(parents_of: &BTreeMap<String, Vec<String>>) -> Result<Self, OntologyError> {
        let mut concepts = Self { names: parents_of.keys().cloned().collect(), lineages: Vec::new() };
        let parents = parents_of
            .iter()
            .map(|(name, parents)| concepts.resolve(&format!("concepts.{name}"), parents))
            .collect::<Result<Vec<_>, _>>()?;
        concepts.lineages = lineages(&parents).map_err(|cycle| {
            OntologyError::Cycle(cycle.into_iter().map(|id| concepts.name(id).to_owned()).collect())
        })?;
        Ok(concepts)
    }

    /// The concept of that name.
    pub fn id(&self, name: &str) -> Option<ConceptId> {
        self.names.binary_search_by(|known| known.as_str().cmp(name)).ok().map(ConceptId)
    }

    /// The name of a concept.
    pub fn name(&self, concept: ConceptId) -> &str {
        &self.names[concept.0]
    }

    /// Every name, in order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(String::as_str)
    }

    /// Having a concept satisfies a need for it or for any of its ancestors.
    pub fn satisfies(&self, had: ConceptId, needed: ConceptId) -> bool {
        self.lineages[had.0].binary_search(&needed).is_ok()
    }

    /// Whether any of `had` satisfies the need.
    pub fn any_satisfies(&self, had: &[ConceptId], needed: ConceptId) -> bool {
        had.iter().any(|&concept| self.satisfies(concept, needed))
    }

    pub(crate) fn resolve(&self, key: &str, names: &[String]) -> Result<Vec<ConceptId>, OntologyError> {
        let unknown =
            |name: &String| OntologyError::UnknownConcept { key: key.to_owned(), name: name.clone() };
        names.iter().map(|name| self.id(name).ok_or_else(|| unknown(name))).collect()
    }
}

/// Walks depth first on a stack of its own, since a hierarchy may be deeper than the call stack.
fn lineages(parents: &[Vec<ConceptId>]) -> Result<Vec<Vec<ConceptId>>, Vec<ConceptId>> {
    let mut lineages = vec![Vec::new(); parents.len()];
    for root in (0..parents.len()).map(ConceptId) {
        let mut trail = vec![root];
        while let Some(&concept) = trail.last() {
            match parents[concept.0].iter().find(|parent| lineages[parent.0].is_empty()) {
                Some(parent) => {
                    let repeat = trail.iter().position(|step| step == parent);
                    trail.push(*parent);
                    if let Some(start) = repeat {
                        return Err(trail.split_off(start));
                    }
                }
                None => {
                    let inherited = parents[concept.0].iter().flat_map(|parent| &lineages[parent.0]);
                    let mut lineage: Vec<ConceptId> = inherited.copied().chain([concept]).collect();
                    lineage.sort_unstable();
                    lineage.dedup();
                    lineages[concept.0] = lineage;
                    trail.pop();
                }
            }
        }
    }
    Ok(lineages)
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    pub(crate) fn words(text: &str) -> Vec<String> {
        text.split_whitespace().map(str::to_owned).collect()
    }

    pub(crate) fn hierarchy(rows: &[(&str, &str)]) -> BTreeMap<String, Vec<String>> {
        rows.iter().map(|(name, parents)| (name.to_string(), words(parents))).collect()
    }

    #[test]
    fn a_concept_satisfies_every_ancestor_and_no_descendant() {
        let rows = [("news", ""), ("flag", ""), ("sighting", "news"), ("flag-sighting", "sighting flag")];
        let concepts = Concepts::new(&hierarchy(&rows)).unwrap();
        let satisfies =
            |had, needed| concepts.satisfies(concepts.id(had).unwrap(), concepts.id(needed).unwrap());
        assert!(
            ["flag-sighting", "sighting", "news", "flag"].iter().all(|need| satisfies("flag-sighting", need))
        );
        assert!(!satisfies("sighting", "flag-sighting"));
        assert!(!satisfies("sighting", "flag"));
    }

    #[test]
    fn a_cycle_is_named_without_the_way_into_it() {
        let error = Concepts::new(&hierarchy(&[("a", "b"), ("b", "c"), ("c", "b")])).unwrap_err();
        assert_eq!(error, OntologyError::Cycle(words("b c b")));
    }

    #[test]
    fn an_undeclared_parent_is_named_with_its_key() {
        let error = Concepts::new(&hierarchy(&[("a", "ghost")])).unwrap_err();
        assert_eq!(error, OntologyError::UnknownConcept { key: "concepts.a".into(), name: "ghost".into() });
    }
}
