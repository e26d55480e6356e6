//! Ontologies in each syntax.

use super::{PREFIXES, satisfies, write_market};
use crate::desk::Desk;

const TRIPLE: &str = "<http://example.org/crew#Ranger> <http://www.w3.org/2000/01/rdf-schema#subClassOf> \
    <http://example.org/crew#Scout>";
const RDF_XML: &str = r##"<?xml version="1.0" encoding="ISO-8859-1"?>
<!DOCTYPE rdf:RDF [
  <!-- Jena's entities have single quotes. <!ENTITY crew 'old#'> -->
  <!ENTITY crew '&site;crew#'>
  <!ENTITY site "http://example.org/">
]>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:crew="&crew;" xml:base="&site;crew"
    xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#" xmlns:owl="http://www.w3.org/2002/07/owl#">
  <owl:Class rdf:ID="Ranger">
    <rdfs:label>Search &amp; rescue</rdfs:label>
    <rdfs:subClassOf rdf:resource="&crew;Scout"/>
  </owl:Class>
</rdf:RDF>
"##;
const CONTEXT: &str = r#"{ "crew": "http://example.org/crew#", "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "parent": { "@id": "rdfs:subClassOf", "@type": "@id" } }"#;

fn json_ld(context: &str) -> String {
    format!(r#"{{ "@context": {context}, "@graph": [{{ "@id": "crew:Ranger", "parent": "crew:Scout" }}] }}"#)
}

#[track_caller]
fn refuses(name: &str, text: &str, parts: &[&str]) {
    let desk = Desk::new();
    write_market(desk.write(name, text), &[name], "Ranger", "Scout");
    desk.refuses("team my.toml", parts);
}

#[test]
fn every_rdf_syntax_gives_the_same_hierarchy() {
    let desk = Desk::new();
    desk.write("context.jsonld", format!(r#"{{ "@context": {CONTEXT} }}"#));
    let turtle = format!("{PREFIXES} :Ranger rdfs:subClassOf :Scout .");
    let rule = "{ ?x a :Scout . :Scout rdfs:subClassOf :Ranger } => { ?x a :Person } .";
    for (name, text, prefix) in [
        ("a.ttl", turtle.clone(), ":"),
        ("turtle.owl", turtle.clone(), ":"),
        ("a.nt", format!("{TRIPLE} ."), ""),
        ("a.nq", format!("{TRIPLE} <http://example.org/graph> ."), ""),
        ("a.trig", format!("{PREFIXES} :graph {{ {TRIPLE} }}"), ":"),
        ("a.n3", format!("{turtle} {rule}"), ":"),
        ("a.owl", RDF_XML.to_owned(), "crew:"),
        ("xml.ttl", RDF_XML.to_owned(), "crew:"),
        ("a.jsonld", json_ld(CONTEXT), "crew:"),
        ("b.json", json_ld(r#"["context.jsonld"]"#), "crew:"),
    ] {
        desk.write(name, text);
        assert!(satisfies(&desk, &[name], &format!("{prefix}Ranger"), "Scout"), "{name}");
        assert!(!satisfies(&desk, &[name], "Scout", "Ranger"), "{name}");
    }
    assert!(satisfies(&desk, &["a.owl"], "Search & rescue", "http://example.org/crew#Ranger"));
}

#[test]
fn rdf_xml_is_read_in_the_encoding_that_it_declares() {
    let desk = Desk::new();
    let (before, after) = RDF_XML.split_once("Search &amp; rescue").unwrap();
    desk.write("a.owl", [before.as_bytes(), b"Sp\xe4her".as_slice(), after.as_bytes()].concat());
    assert!(satisfies(&desk, &["a.owl"], "Späher", "Scout"));
}

#[test]
fn a_syntax_that_is_not_read_is_named_with_the_remedy() {
    for (text, syntax) in [
        ("<?xml version='1.0'?>\n<Ontology xmlns='http://www.w3.org/2002/07/owl#'></Ontology>", "OWL/XML"),
        ("# A comment\nPrefix(:=<http://example.org/>)\nOntology()", "functional syntax"),
        ("Prefix: : <http://example.org/>\nClass: Ranger", "Manchester syntax"),
        ("format-version: 1.2\n\n[Term]\nid: X:1", "OBO format"),
        (r#"{ "graphs": [] }"#, "OBO Graphs"),
    ] {
        refuses("a.owl", text, &["a.owl", syntax, "robot convert"]);
    }
    refuses("a.owl", "<!DOCTYPE html>\n<html><body></body></html>", &["a web page"]);
}

#[test]
fn a_damaged_file_is_refused_with_its_place() {
    refuses("a.owl", &RDF_XML.replace("</rdf:RDF>", ""), &["a.owl", "cut short"]);
    refuses("a.owl", &RDF_XML.replace("rdfs:subClassOf", "rfds:subClassOf"), &["a.owl:11", "rfds"]);
    refuses("a.jsonld", "{\n\"@id\": \"a\"\n\"b\": 1 }", &["a.jsonld:3", "not valid JSON-LD"]);
    refuses("a.jsonld", &json_ld(r#""https://context.invalid/""#), &["context.invalid", "save it beside"]);
    refuses("a.ttl", &format!("{PREFIXES}:A a owl:Class\n# Next\n:B a owl:Class ."), &["a.ttl:5"]);
    refuses("a.ttl", "", &["a.ttl", "no concepts"]);
}

#[test]
fn a_file_that_would_outgrow_memory_or_the_stack_is_refused() {
    let entities: String = (1..12)
        .map(|level| format!("<!ENTITY e{level} '{}'>", format!("&e{};", level - 1).repeat(10)))
        .collect();
    refuses("a.owl", &format!("<!DOCTYPE a [<!ENTITY e0 ''>{entities}]><a>&e11;</a>"), &["expand too far"]);
    refuses("a.owl", "<!DOCTYPE a [<!ENTITY e '&e;'>]><a>&e;</a>", &["expand too far"]);
    refuses("a.owl", &"<a b='c'>".repeat(10_000), &["nest more than 100 deep"]);
    refuses("a.jsonld", &r#"{"a":"#.repeat(10_000), &["nests more than 100 deep"]);
    let terms: String = (0..100).map(|term| format!(r#""t{term}": "t{}:x", "#, term + 1)).collect();
    refuses(
        "a.jsonld",
        &json_ld(&format!(r#"{{ {terms} "t100": "http://example.org/" }}"#)),
        &["others in turn"],
    );
    refuses("a.jsonld", r#"{ "@context": "a.jsonld" }"#, &["nests more than 100 deep"]);
}
