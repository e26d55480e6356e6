//! Subsumption, synonyms, and the errors of a hierarchy.

use crate::error::OntologyError;
use crate::fixtures::{concepts, words};

#[test]
fn a_concept_satisfies_every_ancestor_and_no_descendant_by_any_of_its_names() {
    let concepts =
        concepts("news; flag; sighting: news; flag-sighting: glimpse flag; glimpse = sighting").unwrap();
    let satisfies = |had, needed| concepts.satisfies(concepts.id(had).unwrap(), concepts.id(needed).unwrap());
    assert!(
        ["flag-sighting", "sighting", "glimpse", "news", "flag"]
            .iter()
            .all(|need| satisfies("flag-sighting", need))
    );
    assert!(!satisfies("sighting", "flag-sighting") && !satisfies("sighting", "flag"));
}

#[test]
fn a_cycle_is_named_without_the_way_into_it() {
    assert_eq!(concepts("a: b; b: c; c: b").unwrap_err(), OntologyError::Cycle(words("b c b")));
    assert_eq!(concepts("a: a").unwrap_err(), OntologyError::Cycle(words("a a")));
}

#[test]
fn an_undeclared_parent_is_named_with_its_key() {
    let expected = OntologyError::UnknownConcept { key: "concepts.a".into(), name: "ghost".into() };
    assert_eq!(concepts("a: ghost").unwrap_err(), expected);
}

#[test]
fn a_hierarchy_too_deep_for_memory_is_refused() {
    let chain: String = (0..20_000).map(|number| format!("c{number}: c{};", number + 1)).collect();
    assert!(concepts(&format!("{chain} c20000")).unwrap_err().to_string().contains("too deep"));
}
