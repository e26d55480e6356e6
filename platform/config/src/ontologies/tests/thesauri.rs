//! SKOS and its extensions, as published thesauri use them.

use super::{check_understood, is_below, open_with_keys, with_prefixes};

#[test]
fn the_links_of_iso_25964_are_kinds_of_broader_and_narrower() {
    check_understood(
        ":Pony isothes:broaderGeneric :Horse . :Animal isothes:narrowerGeneric :Horse .
        :Dobbin isothes:broaderInstantial :Pony . :Alps isothes:narrowerPartitive :Eiger .",
        "Pony < Horse, Horse < Animal, Dobbin < Animal, Eiger < Alps",
    );
}

#[test]
fn skos_xl_labels_name_a_concept() {
    check_understood(
        ":c1 skos:broader :c2 ; skosxl:prefLabel :label1 ; skosxl:altLabel [ skosxl:literalForm 'guide' ] .
        :label1 skosxl:literalForm 'tracker'@en . :c2 skosxl:hiddenLabel [ skosxl:literalForm 'scuot' ] .",
        "tracker = c1, guide = c1, tracker < scuot",
    );
}

#[test]
fn an_instance_of_a_subclass_of_skos_concept_is_a_concept() {
    check_understood(
        ":Trade rdfs:subClassOf :Term . :Term rdfs:subClassOf skos:Concept . :Skill owl:equivalentClass :Term .
        :c1 a :Trade ; skos:prefLabel 'tracker' . :cooking a :Skill .",
        "tracker = c1, cooking | c1, c1 | Trade",
    );
}

const MAPPED: &str = "@prefix dbpedia: <http://dbpedia.example/> .
    :Scout a skos:Concept ; skos:broadMatch dbpedia:Scout, dbpedia:Person . :Ranger skos:broader :Scout .
    :c1 skos:prefLabel 'Pilot' ; skos:broadMatch dbpedia:Pilot .";

#[test]
fn a_defined_concept_takes_its_name_from_a_mere_mapping_target() {
    check_understood(MAPPED, "Scout = :Scout, Scout < dbpedia:Scout, Ranger < Person, Pilot = c1");
}

#[test]
fn a_synonym_may_choose_a_mapping_target_but_not_take_its_name() {
    let chosen = open_with_keys(with_prefixes(MAPPED), "synonyms.Scout = 'dbpedia:Scout'").unwrap();
    assert!(is_below(&chosen, "dbpedia:Scout", "Scout") && !is_below(&chosen, "Scout", ":Scout"));
    let refusal = open_with_keys(with_prefixes(MAPPED), "synonyms.Person = 'Ranger'").err().unwrap();
    assert!(refusal.to_string().contains("both a concept and a synonym"), "{refusal}");
}
