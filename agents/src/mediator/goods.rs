//! The values that pass from a requester through a team's members and back.

use greenroom_ontology::{ConceptId, Ontology};
use serde_json::{Map, Value};

#[derive(Default)]
pub(super) struct Goods(Vec<(ConceptId, Value)>);

impl Goods {
    /// What a requester brings. An input that it gives no value is null.
    pub(super) fn given(ontology: &Ontology, inputs: &[String], values: &Map<String, Value>) -> Self {
        let input = |name: &String| {
            let concept = ontology.concepts().id(name)?;
            Some((concept, ontology.concepts().value_for(concept, values).cloned().unwrap_or_default()))
        };
        Self(inputs.iter().filter_map(input).collect())
    }

    /// Takes a delivery in, if it has all that is `owed`.
    pub(super) fn receive(
        &mut self,
        ontology: &Ontology,
        owed: &[ConceptId],
        values: &Map<String, Value>,
    ) -> bool {
        let named = |(name, value): (&String, &Value)| Some((ontology.concepts().id(name)?, value.clone()));
        let delivered = Self(values.iter().filter_map(named).collect());
        let found: Option<Vec<_>> =
            owed.iter().map(|&concept| Some((concept, delivered.get(ontology, concept)?.clone()))).collect();
        found.map(|found| self.0.extend(found)).is_some()
    }

    /// The first value that satisfies a need for the concept.
    pub(super) fn get(&self, ontology: &Ontology, needed: ConceptId) -> Option<&Value> {
        self.0.iter().find(|(had, _)| ontology.concepts().satisfies(*had, needed)).map(|(_, value)| value)
    }

    /// Those of the named concepts that are here, under those names.
    pub(super) fn select<'a>(
        &self,
        ontology: &Ontology,
        names: impl IntoIterator<Item = &'a str>,
    ) -> Map<String, Value> {
        let value =
            |name: &str| Some((name.to_owned(), self.get(ontology, ontology.concepts().id(name)?)?.clone()));
        names.into_iter().filter_map(value).collect()
    }
}
