//! The hierarchy that follows from some axioms. Files and most names are tested through the command line.

mod thesauri;
mod values;

use std::sync::Arc;

use greenroom_runtime::{Document, Launch};
use greenroom_world::Rng;

use super::*;
use crate::tree::Source;

struct OneFile(String);

impl Loader for OneFile {
    fn read(&self, _: &str, name: &str) -> Result<Document, Problem> {
        Ok(Document::new(name.to_owned(), self.0.clone()))
    }

    fn command(&self, _: &str, _: &[String]) -> Result<Launch, Problem> {
        Err(Problem::new("an ontology starts no command"))
    }
}

fn open(text: String) -> Result<BuiltOntology, Problem> {
    open_with_keys(text, "")
}

fn open_with_keys(text: String, keys: &str) -> Result<BuiltOntology, Problem> {
    let market = Some(format!("ontologies = ['my.ttl']\n{keys}"));
    let source = Source { label: "my.toml".into(), text: market, folder: "".into(), is_trusted: true };
    build(&Node::parse(&Arc::new(source))?, &OneFile(text), &BTreeMap::new(), &BTreeMap::new(), &[])
}

fn with_prefixes(axioms: &str) -> String {
    let prefixes = iri::VOCABULARIES.map(|(prefix, namespace)| format!("@prefix {prefix}: <{namespace}> ."));
    format!("@prefix : <http://example.org/#> . {} {axioms}", prefixes.concat())
}

fn from_axioms(axioms: &str) -> Result<BuiltOntology, Problem> {
    open(with_prefixes(axioms))
}

fn is_below(built: &BuiltOntology, child: &str, parent: &str) -> bool {
    let concepts = built.ontology.concepts();
    concepts.satisfies(concepts.id(child).expect(child), concepts.id(parent).expect(parent))
}

/// Checks claims such as `A < B` (below, and not above), `A = B`, and `A | B` (neither is below the other).
#[track_caller]
fn check(axioms: &str, claims: &str) -> Vec<String> {
    let built = from_axioms(axioms).unwrap();
    for claim in claims.split(", ") {
        let words: Vec<&str> = claim.split(' ').collect();
        let found = match (is_below(&built, words[0], words[2]), is_below(&built, words[2], words[0])) {
            (true, true) => "=",
            (true, false) => "<",
            (false, true) => ">",
            (false, false) => "|",
        };
        assert_eq!(found, words[1], "{claim}");
    }
    built.warnings
}

#[track_caller]
fn check_understood(axioms: &str, claims: &str) {
    assert_eq!(check(axioms, claims), [""; 0]);
}

fn some(property: &str, filler: &str) -> String {
    format!("[ a owl:Restriction ; owl:onProperty {property} ; owl:someValuesFrom {filler} ]")
}

#[test]
fn a_class_that_equals_an_intersection_is_below_each_member_and_above_all_that_is_below_both() {
    let horse = some(":rides", ":Horse");
    let pony = some(":rides", ":Pony");
    check_understood(
        &format!(
            ":MountedScout owl:equivalentClass [ owl:intersectionOf ( :Scout {horse} ) ] .
            :Pony rdfs:subClassOf :Horse . :Ranger rdfs:subClassOf :Scout, {pony} .
            :Knight rdfs:subClassOf {horse} . :Walker rdfs:subClassOf :Scout, {} .
            :Hussar rdfs:subClassOf [ owl:intersectionOf ( :Knight [ owl:intersectionOf ( :Scout :Officer ) ] ) ] .
            :Chief owl:intersectionOf ( :Scout :Officer ) .",
            some(":feeds", ":Horse")
        ),
        "MountedScout < Scout, Ranger < MountedScout, Knight | MountedScout, Walker | MountedScout, \
         Hussar < MountedScout, Hussar < Chief, Chief < Officer, MountedScout | Horse",
    );
}

#[test]
fn a_union_is_above_each_member_and_below_all_that_they_share() {
    check_understood(
        ":Mount owl:equivalentClass [ owl:unionOf ( :Horse [ owl:unionOf ( :Camel :Mule ) ] ) ] .
        :Horse rdfs:subClassOf :Animal, :Fast . :Camel rdfs:subClassOf :Animal . :Mule rdfs:subClassOf :Animal .
        :Beast rdfs:subClassOf [ owl:unionOf ( :Camel :Mule ) ] .
        [ owl:unionOf ( :Cart :Sled ) ] rdfs:subClassOf :Vehicle .",
        "Horse < Mount, Mule < Mount, Mount < Animal, Mount | Fast, Beast < Mount, Beast | Camel, Sled < Vehicle",
    );
}

#[test]
fn a_union_is_reasoned_about_by_cases() {
    check_understood(
        ":Mount owl:disjointUnionOf ( :Horse :Camel ) . :Steed rdfs:subClassOf :Mount, :Tame .
        [ owl:intersectionOf ( :Horse :Tame ) ] rdfs:subClassOf :Safe .
        [ owl:intersectionOf ( :Camel :Tame ) ] rdfs:subClassOf :Safe .
        :Humped rdfs:subClassOf :Mount ; owl:disjointWith :Horse .",
        "Steed < Safe, Mount | Safe, Humped < Camel, Steed | Camel",
    );
}

#[test]
fn restrictions_follow_subproperties_transitivity_domains_ranges_and_values() {
    check_understood(
        &format!(
            ":rides rdfs:subPropertyOf :uses ; rdfs:domain :Person ; rdfs:range :Animal . :Person a owl:Class .
            :Rider rdfs:subClassOf {} . :Handler owl:equivalentClass {} .
            :in a owl:TransitiveProperty . :Room rdfs:subClassOf {} . :House rdfs:subClassOf {} .
            :Urban owl:equivalentClass {} . :paris a :Town .
            :Parisian rdfs:subClassOf [ owl:onProperty :in ; owl:hasValue :paris ] .
            :User owl:equivalentClass [ owl:onProperty :uses ; owl:minCardinality 1 ] .",
            some(":rides", "owl:Thing"),
            some(":uses", ":Animal"),
            some(":in", ":House"),
            some(":in", ":Town"),
            some(":in", ":Town"),
        ),
        "Rider < Person, Rider < Handler, Handler | Person, Room < Urban, Parisian < Urban, Handler < User",
    );
}

#[test]
fn the_top_class_is_above_everything_by_either_of_its_names() {
    check_understood(
        ":Scout a owl:Class . :Map a skos:Concept . :Horse rdfs:subClassOf owl:Thing .
        rdfs:Resource rdfs:subClassOf :Anything .",
        "Scout < Thing, Map < rdfs:Resource, owl:Thing = Resource, Scout < Anything, Scout | Horse",
    );
}

#[test]
fn the_classes_of_a_cycle_are_the_same() {
    check_understood(
        ":A rdfs:subClassOf :A, :B . :B skos:broader :C . :C rdfs:subClassOf :A, :Above . :Below rdfs:subClassOf :B .
        :C owl:sameAs :D . :Below rdfs:subClassOf [ rdfs:subClassOf :Far ] .",
        "A = B, A = C, A = D, A < Above, Below < A, Below < Far",
    );
}

#[test]
fn skos_mappings_give_parents_and_synonyms_but_a_close_match_does_not() {
    check_understood(
        ":A skos:broadMatch :B ; skos:narrowMatch :C ; skos:exactMatch :D ; skos:closeMatch :E ; skos:relatedMatch :F .
        :E a skos:Concept . :F a skos:Concept . :B skos:broaderTransitive :G . :C skos:narrowerTransitive :H .
        :kindOf rdfs:subPropertyOf skos:broader . :hasKind owl:inverseOf :kindOf . :I :kindOf :A . :A :hasKind :J .",
        "A < B, C < A, A = D, A | E, A | F, A < G, H < A, I < A, J < A",
    );
}

#[test]
fn axioms_that_are_not_understood_are_counted_and_what_is_plain_in_them_is_used() {
    let warnings = check(
        ":Civilian owl:equivalentClass [ owl:intersectionOf ( :Person [ owl:complementOf :Soldier ] ) ] .
        :Vegan owl:equivalentClass [ owl:onProperty :eats ; owl:allValuesFrom :Plant ] .
        :Cow rdfs:subClassOf [ owl:onProperty :eats ; owl:allValuesFrom :Grass ] . :Grass rdfs:subClassOf :Plant .
        :Typo rdfs:subClassOf 'Person' . :Loop owl:unionOf _:cell . _:cell rdf:first :Cow ; rdf:rest _:cell .",
        "Civilian < Person, Cow < Vegan, Typo | Person, Cow | Loop",
    );
    assert!(warnings[0].starts_with("5 axioms") && warnings[0].contains("`Civilian` (owl:complementOf)"));
}

#[test]
fn a_class_that_can_have_no_members_is_named_and_satisfies_only_its_own_ancestors() {
    let warnings = check(
        ":Cat owl:disjointWith :Dog . :Both rdfs:subClassOf :Cat, :Dog . :Fish a owl:Class .",
        "Both | Fish",
    );
    assert!(warnings[0].ends_with("no members: `Both`"), "{warnings:?}");
}

/// With unions and intersections alone, a class is below another just if a truth table says so.
#[test]
fn random_definitions_give_the_hierarchy_of_their_truth_table() {
    const CLASSES: usize = 7;
    for seed in 0..200 {
        let mut rng = Rng::stream(seed, "definitions", "");
        let mut pick = |count: usize| (rng.unit() * count as f64) as usize;
        let mut axioms: String = (0..CLASSES).map(|class| format!(":C{class} a owl:Class . ")).collect();
        // Each row says which classes some individual is in.
        let mut rows: Vec<u32> = (0..1 << CLASSES).collect();
        for _ in 0..5 {
            let [own, one, other] = [(); 3].map(|()| pick(CLASSES));
            let is_union = pick(2) == 0;
            let is_equal = pick(2) == 0;
            let predicate = if is_equal { "owl:equivalentClass" } else { "rdfs:subClassOf" };
            let operator = if is_union { "owl:unionOf" } else { "owl:intersectionOf" };
            axioms.push_str(&format!(":C{own} {predicate} [ {operator} ( :C{one} :C{other} ) ] . "));
            rows.retain(|row| {
                let [own, one, other] = [own, one, other].map(|class| row >> class & 1 == 1);
                let right = if is_union { one || other } else { one && other };
                own == right || right && !is_equal
            });
        }
        let built = from_axioms(&axioms).unwrap();
        for child in 0..CLASSES {
            for parent in 0..CLASSES {
                let follows = rows.iter().all(|row| row >> child & 1 <= row >> parent & 1);
                let found = is_below(&built, &format!("C{child}"), &format!("C{parent}"));
                let is_missed_with_warning = follows && !built.warnings.is_empty();
                assert!(found == follows || is_missed_with_warning, "C{child} below C{parent} in {axioms}");
            }
        }
    }
}

#[test]
fn depth_and_nesting_are_limited() {
    let chain = |links: usize| -> String {
        (0..links).map(|class| format!(":C{class} rdfs:subClassOf :C{} . ", class + 1)).collect()
    };
    let refusal = |axioms: &str| from_axioms(axioms).err().unwrap().to_string();
    check_understood(&chain(1_000), "C0 < C1000");
    assert!(refusal(&chain(1_001)).contains("at most 1000 levels"));
    check_understood(&format!("{} :C5000 rdfs:subClassOf :C0 .", chain(5_000)), "C0 = C2500");

    let nested = |depth: usize| {
        let open = "[ owl:intersectionOf ( :B ".repeat(depth);
        format!(":A rdfs:subClassOf {open} :C {} .", ") ]".repeat(depth))
    };
    check_understood(&nested(100), "A < C");
    assert!(refusal(&nested(5_000)).contains("nests more than 100 deep"));
    assert!(refusal(":A rdfs:subClassOf _:x . _:x owl:complementOf _:x .").contains("contains itself"));
}

#[test]
#[ignore = "reads outside data"]
fn published_ontologies_give_their_hierarchies() {
    let published = |name: &str| {
        let path = format!("{}/../../../shared/data/ontologies/{name}.ttl", env!("CARGO_MANIFEST_DIR"));
        open(crate::files::read_text(path.as_ref()).unwrap())
    };
    let steam = published("steam").unwrap();
    assert!(is_below(&steam, "SurvivalHorror", "Horror") && !is_below(&steam, "Horror", "Survival"));
    assert!(published("scoro").unwrap().warnings[0].contains("http://purl.org/spar/pro"));
    assert!(is_below(&published("GeologicSpecimenMaterialTypes").unwrap(), "Gem", ":mineral"));
    assert!(matches!(published("spsocposition").err().unwrap().location().unwrap().line, Some((5, _))));
}
