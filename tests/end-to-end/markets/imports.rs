//! Ontologies of several files, and what is said of the parts that are not used.

use serde_json::json;

use super::{PREFIXES, satisfies, write_market};
use crate::desk::Desk;

fn importing(iri: &str) -> String {
    format!(
        "{PREFIXES} <http://example.org/crew> a owl:Ontology ; owl:imports <{iri}> .
        :Ranger rdfs:subClassOf :Scout . :Person a owl:Class ."
    )
}

/// An ontology that imports its importer in turn.
fn base() -> String {
    format!(
        "{PREFIXES} <http://example.org/base#> a owl:Ontology ; owl:versionIRI <http://example.org/base/2> ;
        owl:imports <http://example.org/crew> . :Scout rdfs:subClassOf :Person ."
    )
}

#[test]
fn an_import_is_found_by_its_path_its_iri_or_the_catalog() {
    for (iri, file, is_listed) in [
        ("parts/my%20base.ttl", "owl/parts/my base.ttl", false),
        ("../base.ttl", "base.ttl", false),
        ("http://example.org/base", "owl/people.ttl", false),
        ("http://example.org/base/2", "owl/people.owl", false),
        ("http://example.org/base.ttl", "owl/base.ttl", false),
        ("file:///C:/Users/ada/base.ttl", "owl/base.ttl", false),
        ("http://example.org/base", "elsewhere/people.ttl", true),
    ] {
        let desk = Desk::new();
        desk.write("owl/crew.ttl", importing(iri)).write(file, base()).write("owl/broken.ttl", "base <");
        let files = if is_listed { &["owl/crew.ttl", file][..] } else { &["owl/crew.ttl"] };
        assert!(satisfies(&desk, files, "Ranger", "Person"), "{iri}");
        assert_eq!(desk.attempt("team my.toml").stderr, "");
    }
    let desk = Desk::new();
    let catalog = r#"<catalog xmlns="urn:oasis:names:tc:entity:xmlns:xml:catalog"><group xml:base="">
        <uri id="1" name="http://example.net/any" uri="imports/my%20base.ttl"/></group></catalog>"#;
    desk.write("crew.ttl", importing("http://example.net/any")).write("imports/my base.ttl", base());
    assert!(!satisfies(&desk, &["crew.ttl"], "Ranger", "Person"));
    assert!(satisfies(desk.write("catalog-v001.xml", catalog), &["crew.ttl"], "Ranger", "Person"));
}

#[test]
fn an_import_is_never_guessed() {
    let desk = Desk::new();
    desk.write("crew.ttl", importing("http://example.net/base.ttl")).write("base.ttl", base());
    assert!(!satisfies(&desk, &["crew.ttl"], "Ranger", "Person"));
    desk.write("crew.ttl", importing("http://example.org/base")).write("old.ttl", base());
    desk.refuses("team my.toml", &["`base.ttl` and `old.ttl` both", "add the one that you mean"]);
    assert!(satisfies(&desk, &["crew.ttl", "base.ttl"], "Ranger", "Person"));
}

#[test]
fn an_import_from_outside_the_folder_needs_trust() {
    let desk = Desk::new();
    let outside = Desk::new();
    outside.write("base.ttl", base());
    let folder = outside.path("");
    desk.write("crew.ttl", importing(&format!("../{}/base.ttl", folder.file_name().unwrap().display())));
    write_market(&desk, &["crew.ttl"], "Ranger", "Person");
    desk.refuses("team my.toml", &["`crew.ttl` has an import", "--trust"]);
    desk.run("team my.toml --trust");
}

#[test]
fn an_import_is_an_input_of_the_run_and_its_neighbours_are_not() {
    let desk = Desk::new();
    desk.write("crew.ttl", importing("http://example.org/base")).write("people.ttl", base());
    desk.write("other.ttl", PREFIXES).write("my.toml", "extends = 'sports'\nontologies = ['crew.ttl']");
    desk.run("run my.toml -q --set world.duration=1s --out run");
    let record = desk.read("run/run.json");
    assert!(record.contains("people.ttl") && !record.contains("other.ttl"), "{record}");
}

#[test]
fn every_command_names_a_missing_import_and_counts_the_axioms_that_it_did_not_understand() {
    let desk = Desk::new();
    let axioms = ":Civilian owl:complementOf :Soldier . :Suit owl:oneOf ( :hearts :clubs ) .";
    desk.write("crew.ttl", importing("http://example.invalid/base") + axioms);
    desk.write("society.toml", "extends = 'sports'\nontologies = ['crew.ttl']");
    write_market(&desk, &["crew.ttl"], "Ranger", "Scout");
    for command in
        ["team my.toml", "check my.toml", "check society.toml", "run society.toml --set world.duration=1s"]
    {
        let finished = desk.attempt(command);
        assert_eq!(finished.status, Some(0), "{}", finished.stderr);
        for part in
            ["`crew.ttl` imports `http://example.invalid/base`", "2 axioms that bear on the hierarchy"]
        {
            assert_eq!(finished.stderr.matches(part).count(), 1, "{command}: {}", finished.stderr);
        }
    }
    assert_eq!(desk.json("team my.toml")["warnings"].as_array().unwrap().len(), 2);
}

#[test]
fn each_file_has_its_own_base_and_its_own_blank_nodes() {
    let desk = Desk::new();
    let files = ["fin.ttl", "maps/géo.ttl", "./fin.ttl", "more.ttl"];
    let via_blank = |child: &str, parent: &str| {
        format!("{PREFIXES} <#{child}> rdfs:subClassOf _:x . _:x rdfs:subClassOf <#{parent}> .")
    };
    desk.write("fin.ttl", via_blank("Bank", "Lender")).write("maps/géo.ttl", via_blank("Levee", "Bank"));
    desk.write("more.ttl", format!("{PREFIXES} :Dyke rdfs:subClassOf <maps/géo.ttl#Levee> ."));
    assert!(!satisfies(&desk, &files, "Levee", "Lender"));
    assert!(satisfies(&desk, &files, "Dyke", "maps/géo.ttl#Bank"));
    assert!(!satisfies(&desk, &files, "Levee", "fin.ttl#Bank"));
    assert_eq!(desk.json_of_any("team my.toml")["missing"], json!(["fin.ttl#Bank"]));
}
