//! A terse way to write ontologies in tests.

use std::collections::BTreeMap;

use crate::{Concepts, Need, NeedSpec, Ontology, OntologyError, RoleSpec};

pub(crate) fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(str::to_owned).collect()
}

/// `child: parent parent; root; synonym = root`
pub(crate) fn concepts(text: &str) -> Result<Concepts, OntologyError> {
    let (mut parents, mut synonyms) = (BTreeMap::new(), BTreeMap::new());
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

/// `role: input input -> output; whole = part part`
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

/// `input input -> output`
pub(crate) fn need(ontology: &Ontology, text: &str) -> Need {
    let (inputs, outputs) = text.split_once("->").unwrap();
    ontology
        .need("request", &NeedSpec { inputs: words(inputs), outputs: words(outputs), ..NeedSpec::default() })
        .unwrap()
}
