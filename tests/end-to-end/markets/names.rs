//! The names by which a concept may be called.

use super::{PREFIXES, satisfies, write_market};
use crate::desk::Desk;

const CREW: &[&str] = &["crew.ttl"];

fn crew() -> Desk {
    let desk = Desk::new();
    let axioms = r#"@prefix crew: <http://example.org/crew#> . @prefix other: <http://example.net/terms#> .
        :Ranger rdfs:subClassOf :Scout . :Pilot rdfs:subClassOf other:Pilot .
        :C017 rdfs:subClassOf :Scout ; rdfs:label "tracker", "Fährtenleser"@de, "Ranger" ; skos:altLabel "guide" .
        :C018 a owl:Class ; rdfs:label "cook" ; skos:altLabel "tracker" . :C019 a owl:Class ; rdfs:label "cook" .
        :Fire%20Scout rdfs:subClassOf :Scout . :%C3%89claireur rdfs:subClassOf :Scout .
        <http://example.org/crew#Spa\u0308her> rdfs:subClassOf :Scout ."#;
    desk.write("crew.ttl", format!("{PREFIXES}{axioms}"));
    desk
}

#[test]
fn a_concept_goes_by_its_iri_its_prefixes_its_labels_and_any_spelling_of_its_name() {
    let desk = crew();
    for name in [
        "crew:Ranger",
        ":Ranger",
        "http://example.org/crew#Ranger",
        "<http://example.org/crew#Ranger>",
        "tracker",
        "guide",
        "Fa\u{308}hrtenleser",
        "Fire Scout",
        "Fire%20Scout",
        "crew:Éclaireur",
        "E\u{301}claireur",
        "Späher",
    ] {
        assert!(satisfies(&desk, CREW, name, "crew:Scout"), "{name}");
    }
    assert!(!satisfies(&desk, CREW, "C017", "Ranger"), "a label must not hide a name");
    assert!(satisfies(&desk, CREW, "crew:Pilot", "other:Pilot"));
    assert!(satisfies(&desk, CREW, "C018", "owl:Thing") && !satisfies(&desk, CREW, "Thing", "C018"));
}

#[test]
fn a_prefix_works_although_it_has_another_meaning_elsewhere() {
    let desk = Desk::new();
    let part = |site: &str, class: &str| {
        format!("{PREFIXES} @prefix x: <http://{site}.example/> . x:{class} rdfs:subClassOf :Scout, x:Unit .")
    };
    desk.write("a.ttl", [part("a", "Ranger"), part("b", "Spy")].concat())
        .write("c.ttl", part("c", "Spotter"));
    for name in ["x:Ranger", "x:Spy", "x:Spotter"] {
        assert!(satisfies(&desk, &["a.ttl", "c.ttl"], name, "Scout"), "{name}");
    }
    write_market(&desk, &["a.ttl", "c.ttl"], "x:Unit", "Scout");
    desk.refuses("team my.toml", &["3 concepts clash", "`http://b.example/Unit`"]);
}

#[test]
fn a_clash_is_called_one_with_its_candidates_and_a_synonym_settles_it() {
    let desk = crew();
    write_market(&desk, CREW, "cook", "Scout");
    desk.refuses("team my.toml", &["my.toml:3", "clash", "`C018`, `C019`"]);
    write_market(&desk, CREW, "trakcer", "Scout");
    desk.refuses("team my.toml", &["did you mean `tracker`, which stands for `C017`"]);
    write_market(&desk, CREW, "Pilot", "other:Pilot");
    desk.refuses("team my.toml", &["my.toml:3", "clash", "`crew:Pilot`, `other:Pilot`"]);
    desk.refuses("team my.toml --set concepts.Pilot=[]", &["concepts.Pilot", "clash"]);
    desk.run("team my.toml --set synonyms.Pilot=crew:Pilot");
    desk.refuses("team my.toml --set synonyms.Pilot=Scout", &["synonyms.Pilot", "already means"]);
}

#[test]
fn a_markets_own_concepts_join_the_ontology_by_any_name() {
    let desk = Desk::new();
    let axioms = ":Chief owl:intersectionOf ( :Scout :C1 ) . :C1 rdfs:label 'officer' .";
    write_market(desk.write("crew.ttl", format!("{PREFIXES}{axioms}")), CREW, "boss", "staff");
    let own = "[concepts]\ncaptain = ['Scout', 'officer']\nstaff = []\n':Chief' = ['staff']\n\
        [synonyms]\nboss = 'skipper'\nskipper = 'captain'";
    desk.write("my.toml", desk.read("my.toml") + own).run("team my.toml");
    let shadowed = desk.attempt("team my.toml --set concepts.officer=[]");
    assert!(
        shadowed.status == Some(1) && shadowed.stderr.contains("whose label it is"),
        "{}",
        shadowed.stderr
    );
    desk.refuses("team my.toml --set synonyms.skipper=boss", &["only to other synonyms"]);
}

#[test]
fn answers_and_given_values_may_be_keyed_by_synonyms() {
    let desk = Desk::new();
    let society = "[world]\ngame = 'free'\nduration = '3s'\n\
        [concepts]\nmap = []\nroute = []\n[synonyms]\nchart = 'map'\nway = 'route'\n\
        [roles.planner]\ninputs = ['map']\noutputs = ['route']\n\
        [requests.trip]\ninputs = ['map']\noutputs = ['route', 'map']\njudge = 'deliveries'\n\
        [agents.mediator]\nrole = 'mediator'\n\
        [agents.ada]\nrole = 'provider'\noffers = ['planner']\nanswers = { way = 'due north' }\n\
        [agents.bo]\nrole = 'requester'\nannounces = true\ngiven = { chart = 'sheet nine' }";
    desk.write("my.toml", society);
    desk.refuses("check my.toml --set agents.ada.answers.route=south", &["names of one concept"]);
    desk.refuses("check my.toml --set agents.ada.answers.chart=south", &["answers.chart", "route"]);
    let printed = desk.run("run my.toml");
    assert!(printed.contains("route: due north") && printed.contains("map: sheet nine"), "{printed}");
}
