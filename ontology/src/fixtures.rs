//! A terse way to write ontologies in tests.

use std::collections::BTreeMap;

use crate::concepts::Concepts;
use crate::error::OntologyError;
use crate::matching::{Need, NeedSpec};
use crate::roles::{Ontology, RoleSpec};

pub(crate) fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(str::to_owned).collect()
}

/// Parses concepts in the form `child: parent parent; root; synonym = root`.
pub(crate) fn concepts(text: &str) -> Result<Concepts, OntologyError> {
    let mut parents = BTreeMap::new();
    let mut synonyms = BTreeMap::new();
    for entry in text.split(';') {
        if let Some((synonym, meaning)) = entry.split_once('=') {
            synonyms.insert(synonym.trim().to_owned(), meaning.trim().to_owned());
        } else {
            let (name, rest) = entry.split_once(':').unwrap_or((entry, ""));
            parents.insert(name.trim().to_owned(), words(rest));
        }
    }
    Concepts::new(&parents, &synonyms)
}

/// Parses roles in the form `role: input input -> output; whole = part part`.
pub(crate) fn roles(text: &str) -> BTreeMap<String, RoleSpec> {
    let role = |entry: &str| {
        let (name, rest) = entry.split_once([':', '=']).unwrap();
        let spec = match rest.split_once("->") {
            Some((inputs, outputs)) => {
                RoleSpec { inputs: words(inputs), outputs: words(outputs), ..RoleSpec::default() }
            }
            None => RoleSpec { parts: words(rest), ..RoleSpec::default() },
        };
        (name.trim().to_owned(), spec)
    };
    text.split(';').map(role).collect()
}

pub(crate) fn ontology(concept_text: &str, role_text: &str) -> Ontology {
    Ontology::new(concepts(concept_text).unwrap(), &roles(role_text)).unwrap()
}

/// Parses a cooperative request in the form `input input -> output`.
pub(crate) fn need(ontology: &Ontology, text: &str) -> Need {
    let (inputs, outputs) = text.split_once("->").unwrap();
    ontology
        .need("request", &NeedSpec { inputs: words(inputs), outputs: words(outputs), ..NeedSpec::default() })
        .unwrap()
}
