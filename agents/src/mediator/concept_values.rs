//! The data flow of a team that is judged by its deliveries: the requester's inputs and each member's outputs are
//! kept by concept, and become the inputs of later members and the answer to the requester.

use greenroom_ontology::{ConceptId, Ontology};
use serde_json::{Map, Value};

/// The values that a team has so far, in the order in which they arrived.
pub(super) struct ConceptValues(Vec<(ConceptId, Value)>);

impl ConceptValues {
    /// Starts from the inputs of a request. An input for which the requester gave no value is null.
    pub(super) fn from_request(ontology: &Ontology, inputs: &[String], given: &Map<String, Value>) -> Self {
        let concepts = ontology.concepts();
        let mut values = Vec::new();
        for concept in inputs.iter().filter_map(|name| concepts.id(name)) {
            let value = concepts.value_for(concept, given).cloned().unwrap_or_default();
            values.push((concept, value));
        }
        Self(values)
    }

    /// Keeps the keys of a delivery that name concepts.
    fn from_delivery(ontology: &Ontology, outputs: &Map<String, Value>) -> Self {
        let mut values = Vec::new();
        for (name, value) in outputs {
            if let Some(concept) = ontology.concepts().id(name) {
                values.push((concept, value.clone()));
            }
        }
        Self(values)
    }

    /// Adds a member's delivery. If it lacks any concept that is `owed`, nothing is added and the result is false.
    pub(super) fn add_delivery(
        &mut self,
        ontology: &Ontology,
        owed: &[ConceptId],
        outputs: &Map<String, Value>,
    ) -> bool {
        let delivered = Self::from_delivery(ontology, outputs);
        let mut accepted = Vec::new();
        for &concept in owed {
            let Some(value) = delivered.get(ontology, concept) else { return false };
            accepted.push((concept, value.clone()));
        }
        self.0.extend(accepted);
        true
    }

    /// The first value whose concept is `needed` or a descendant of it.
    pub(super) fn get(&self, ontology: &Ontology, needed: ConceptId) -> Option<&Value> {
        self.0.iter().find(|(had, _)| ontology.concepts().satisfies(*had, needed)).map(|(_, value)| value)
    }

    /// A table of the named concepts, for a message. Concepts that have no value yet are left out.
    pub(super) fn select<'a>(
        &self,
        ontology: &Ontology,
        names: impl IntoIterator<Item = &'a str>,
    ) -> Map<String, Value> {
        let mut selected = Map::new();
        for name in names {
            if let Some(concept) = ontology.concepts().id(name)
                && let Some(value) = self.get(ontology, concept)
            {
                selected.insert(name.to_owned(), value.clone());
            }
        }
        selected
    }
}
