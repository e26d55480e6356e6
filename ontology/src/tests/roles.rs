//! What a composite role has from its parts.

use crate::concepts::{ConceptId, Concepts};
use crate::constraints::Constraint::{self, Number, Range};
use crate::error::OntologyError;
use crate::fixtures::{ontology, roles, words};
use crate::roles::Ontology;

#[test]
fn a_whole_supplies_what_its_parts_do_and_needs_what_they_cannot_give_one_another() {
    let ontology = ontology(
        "a; b; c; d; e",
        "all = pair last; pair = second first; first: a -> b; second: b -> c; last: c d -> e",
    );
    let whole = ontology.role(ontology.role_id("all").unwrap());
    let names =
        |concepts: &[ConceptId]| concepts.iter().map(|&id| ontology.concepts().name(id)).collect::<String>();
    assert_eq!([names(&whole.inputs), names(&whole.outputs)], ["ad", "bce"]);
}

#[test]
fn a_part_does_not_wait_for_its_own_output() {
    let ontology = ontology(
        "text; proof; book",
        "press = printer polisher; printer: proof -> book; polisher: text -> text proof",
    );
    let whole = ontology.role(ontology.role_id("press").unwrap());
    let inputs: Vec<&str> = whole.inputs.iter().map(|&id| ontology.concepts().name(id)).collect();
    assert_eq!(inputs, ["text"]);
}

#[test]
fn a_whole_has_what_its_parts_constraints_have_in_common() {
    let whole = |[of_x, of_y]: [Constraint; 2]| {
        let mut roles = roles("x: ->; y: ->; z = x y");
        roles.get_mut("x").unwrap().constraints.insert("range".into(), of_x);
        roles.get_mut("y").unwrap().constraints.insert("range".into(), of_y);
        Ontology::new(Concepts::default(), &roles)
            .map(|ontology| ontology.role(ontology.role_id("z").unwrap()).constraints["range"].to_string())
    };
    assert_eq!(
        whole([Range { min: Some(1.0), max: None }, Range { min: None, max: Some(5.0) }]).unwrap(),
        "1 to 5"
    );
    assert!(whole([Number(1.0), Number(2.0)]).is_err());
}

#[test]
fn a_role_cannot_be_part_of_itself() {
    let error = Ontology::new(Concepts::default(), &roles("x = y; y = x")).unwrap_err();
    assert_eq!(error, OntologyError::CycleOfParts(words("x y x")));
}
