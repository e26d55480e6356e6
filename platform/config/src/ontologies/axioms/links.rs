//! Reading the triples that declare a concept, or put one class below, above or level with another.

use std::collections::{BTreeMap, BTreeSet};

use greenroom_world::Problem;

use super::Axioms;
use crate::ontologies::graph::{Graph, Term};

/// Where a predicate puts its subject, compared with its object.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Link {
    Below,
    Above,
    Same,
}

/// `skos:closeMatch` and `skos:relatedMatch` are not here, since SKOS gives them no part in the hierarchy. The
/// properties of ISO 25964 are, since that standard makes them subproperties of `skos:broader` and `skos:narrower`.
pub(super) const LINKS: [(&str, Link); 15] = [
    ("rdfs:subClassOf", Link::Below),
    ("owl:equivalentClass", Link::Same),
    ("skos:broader", Link::Below),
    ("skos:broaderTransitive", Link::Below),
    ("skos:broadMatch", Link::Below),
    ("skos:narrower", Link::Above),
    ("skos:narrowerTransitive", Link::Above),
    ("skos:narrowMatch", Link::Above),
    ("skos:exactMatch", Link::Same),
    ("isothes:broaderGeneric", Link::Below),
    ("isothes:broaderInstantial", Link::Below),
    ("isothes:broaderPartitive", Link::Below),
    ("isothes:narrowerGeneric", Link::Above),
    ("isothes:narrowerInstantial", Link::Above),
    ("isothes:narrowerPartitive", Link::Above),
];
/// The links whose object is usually a term of another vocabulary, which the files mention but do not define.
const MAPPINGS: [&str; 4] = ["skos:broadMatch", "skos:narrowMatch", "skos:exactMatch", "owl:equivalentClass"];
/// The classes whose instances are concepts.
const METACLASSES: [&str; 4] = ["owl:Class", "rdfs:Class", "owl:DeprecatedClass", "skos:Concept"];

impl Axioms<'_> {
    pub(super) fn read_declarations(&mut self) -> Result<(), Problem> {
        let graph = self.graph;
        let mut declared: Vec<Term> = METACLASSES.iter().flat_map(|class| graph.instances(class)).collect();
        declared.extend(graph.pairs("skos:topConceptOf").map(|(concept, _)| concept));
        declared.extend(graph.pairs("skos:hasTopConcept").map(|(_, concept)| concept));
        let metaclasses = metaclasses_with_subclasses(graph);
        for (subject, class) in graph.pairs("rdf:type") {
            if metaclasses.contains(&class) {
                declared.push(subject);
            }
        }
        for term in declared {
            if graph.iri(term).is_some() {
                self.concept(term, 0)?;
            }
        }
        Ok(())
    }

    pub(super) fn read_links(&mut self) -> Result<(), Problem> {
        let graph = self.graph;
        let mappings = MAPPINGS.iter().flat_map(|name| self.properties.implying(graph.standard(name)));
        let mappings: BTreeSet<Term> = mappings.map(|mapping| mapping.property).collect();
        for (name, link) in LINKS {
            for predicate in self.properties.implying(graph.standard(name)) {
                for (subject, object) in graph.pairs_of(predicate.property) {
                    self.defined.insert(subject);
                    if !mappings.contains(&predicate.property) {
                        self.defined.insert(object);
                    }
                    let (subject, object) = predicate.orient((subject, object));
                    self.link(subject, link, object)?;
                }
            }
        }
        Ok(())
    }

    /// `owl:sameAs` is mostly said of individuals. It joins classes only where a chain of it leads to a concept.
    pub(super) fn read_identities(&mut self) -> Result<(), Problem> {
        let same_as_concepts = self.same_as_any(self.concepts.keys().copied().collect());
        for (subject, object) in self.graph.pairs("owl:sameAs") {
            if same_as_concepts.contains(&subject) {
                self.defined.insert(subject);
                self.link(subject, Link::Same, object)?;
            }
        }
        Ok(())
    }

    /// These terms, and all that a chain of `owl:sameAs` joins to one of them.
    pub(super) fn same_as_any(&self, terms: Vec<Term>) -> BTreeSet<Term> {
        reachable(&self.same_as, terms)
    }

    fn link(&mut self, subject: Term, link: Link, object: Term) -> Result<(), Problem> {
        let subject_class = self.mentioned_concept(subject, 0)?;
        let object_class = self.mentioned_concept(object, 0)?;
        if link != Link::Above {
            self.theory.add_subclass(subject_class, object_class);
        }
        if link != Link::Below {
            self.theory.add_subclass(object_class, subject_class);
        }
        if link == Link::Same {
            self.preferred.insert(subject);
        }
        let about = if self.graph.iri(subject).is_some() { subject } else { object };
        self.note_if_unsupported(about, &[subject_class, object_class]);
        Ok(())
    }
}

/// For each term, those that a symmetric predicate joins it to, as either subject or object.
pub(super) fn neighbours_by(graph: &Graph, predicate: &str) -> BTreeMap<Term, Vec<Term>> {
    let mut neighbours: BTreeMap<Term, Vec<Term>> = BTreeMap::new();
    for (subject, object) in graph.pairs(predicate) {
        neighbours.entry(subject).or_default().push(object);
        neighbours.entry(object).or_default().push(subject);
    }
    neighbours
}

/// The [`METACLASSES`] and all below them, such as a thesaurus's own kinds of `skos:Concept`.
fn metaclasses_with_subclasses(graph: &Graph) -> BTreeSet<Term> {
    let mut subclasses = neighbours_by(graph, "owl:equivalentClass");
    for (subclass, class) in graph.pairs("rdfs:subClassOf") {
        subclasses.entry(class).or_default().push(subclass);
    }
    reachable(&subclasses, METACLASSES.iter().filter_map(|name| graph.standard(name)).collect())
}

/// The terms in `to_visit`, and all that a depth-first search reaches from them.
fn reachable(edges: &BTreeMap<Term, Vec<Term>>, mut to_visit: Vec<Term>) -> BTreeSet<Term> {
    let mut reached = BTreeSet::new();
    while let Some(term) = to_visit.pop() {
        if reached.insert(term) {
            to_visit.extend(edges.get(&term).into_iter().flatten());
        }
    }
    reached
}
