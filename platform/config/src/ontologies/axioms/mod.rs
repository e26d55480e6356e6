//! Reading the axioms of RDFS, OWL and SKOS out of the graph, into a [`Theory`] for the reasoner.
//!
//! A construct that the reasoner has no full rule for is used as far as is sound, and its axiom is counted as not
//! understood. So a match may be missed, with a warning, but is never false.

mod data_ranges;
mod expressions;
mod individuals;
mod links;
mod properties;

use std::collections::{BTreeMap, BTreeSet};

use greenroom_world::Problem;

use self::properties::Properties;
use super::graph::{Graph, Term};
use super::iri;
use super::limits::Steps;
use super::theory::{BOTTOM, Class, Expression, TOP, Theory};

/// The predicates that define a class, whether it has a name or not.
const DEFINITIONS: [&str; 6] = [
    "owl:intersectionOf",
    "owl:unionOf",
    "owl:disjointUnionOf",
    "owl:complementOf",
    "owl:oneOf",
    "owl:onProperty",
];

/// What has been read so far.
pub(super) struct Axioms<'a> {
    graph: &'a Graph,
    steps: &'a mut Steps,
    pub(super) theory: Theory,
    /// The class of each IRI that names a concept.
    pub(super) concepts: BTreeMap<Term, Class>,
    /// The terms that the files define. Any other concept is only the target of a mapping.
    pub(super) defined: BTreeSet<Term>,
    /// The subjects of equivalences. Where several names mean one concept, output prefers these.
    pub(super) preferred: BTreeSet<Term>,
    /// For each axiom that was not fully understood, its subject and the construct that is not supported.
    pub(super) not_understood: Vec<String>,
    /// The class of each term that has been used as one.
    classes: BTreeMap<Term, Class>,
    /// For each individual or literal, the class that holds it alone.
    singletons: BTreeMap<Term, Class>,
    /// The individuals that have a singleton, and whose assertions have yet to be read.
    unread_individuals: Vec<Term>,
    /// For each term, those that `owl:sameAs` joins it to.
    same_as: BTreeMap<Term, Vec<Term>>,
    /// For each expression that is not fully understood, the construct in it that is not supported.
    unsupported: BTreeMap<Class, &'static str>,
    properties: Properties,
}

impl<'a> Axioms<'a> {
    pub(super) fn read(graph: &'a Graph, steps: &'a mut Steps) -> Result<Self, Problem> {
        let mut axioms = Self {
            graph,
            steps,
            theory: Theory::new(),
            concepts: BTreeMap::new(),
            defined: BTreeSet::new(),
            preferred: BTreeSet::new(),
            not_understood: Vec::new(),
            classes: BTreeMap::new(),
            singletons: BTreeMap::new(),
            unread_individuals: Vec::new(),
            same_as: links::neighbours_by(graph, "owl:sameAs"),
            unsupported: BTreeMap::new(),
            properties: Properties::of(graph),
        };
        for (name, class) in [("owl:Thing", TOP), ("rdfs:Resource", TOP), ("owl:Nothing", BOTTOM)] {
            if let Some(term) = graph.standard(name) {
                axioms.classes.insert(term, class);
            }
        }
        axioms.read_declarations()?;
        axioms.read_links()?;
        axioms.read_definitions()?;
        axioms.read_identities()?;
        axioms.read_disjointness()?;
        axioms.read_assertions()?;
        axioms.read_properties()?;
        axioms.read_data_ranges()?;
        axioms.note_unread_individuals()?;
        axioms.note_rules();
        Ok(axioms)
    }

    /// Reads the definitions that are given straight to a named class, with no `owl:equivalentClass`.
    fn read_definitions(&mut self) -> Result<(), Problem> {
        let graph = self.graph;
        for predicate in DEFINITIONS {
            for (subject, object) in graph.pairs(predicate) {
                if graph.iri(subject).is_none() {
                    continue;
                }
                let named = self.concept(subject, 0)?;
                let defined = self.definition(subject, predicate, object, 0)?;
                self.theory.add_subclass(named, defined);
                self.theory.add_subclass(defined, named);
                self.note_if_unsupported(subject, &[defined]);
            }
        }
        Ok(())
    }

    /// Disjointness rules out members of a union, and so bears on the hierarchy.
    fn read_disjointness(&mut self) -> Result<(), Problem> {
        let graph = self.graph;
        let mut groups: Vec<Vec<Term>> =
            graph.pairs("owl:disjointWith").map(|(one, other)| vec![one, other]).collect();
        for axiom in graph.instances("owl:AllDisjointClasses") {
            if let Some(head) = graph.object(axiom, "owl:members")
                && let Some(members) = self.list(head)?
            {
                groups.push(members);
            }
        }
        for group in groups {
            let classes: BTreeSet<Class> =
                group.iter().map(|&term| self.class(term, 0)).collect::<Result<_, _>>()?;
            let classes = Vec::from_iter(classes);
            if let Some(&first) = group.first() {
                self.note_if_unsupported(first, &classes);
            }
            self.theory.add_disjoint(classes);
        }
        Ok(())
    }

    fn note_rules(&mut self) {
        let rules = self.graph.instances("swrl:Imp").len() + self.graph.pairs("log:implies").count();
        self.not_understood.extend(std::iter::repeat_n("a rule".to_owned(), rules));
    }

    /// Counts an axiom as not understood if any of its classes has a construct that is not supported.
    fn note_if_unsupported(&mut self, about: Term, classes: &[Class]) {
        if let Some(construct) = self.unsupported_in(classes) {
            self.note_not_understood(about, construct);
        }
    }

    fn unsupported_in(&self, classes: &[Class]) -> Option<&'static str> {
        classes.iter().find_map(|class| self.unsupported.get(class)).copied()
    }

    /// Counts an axiom about a term as not understood.
    fn note_not_understood(&mut self, about: Term, construct: &str) {
        self.not_understood.push(match self.graph.iri(about) {
            Some(iri) => format!("`{}` ({construct})", iri::as_typed(iri::local_name(iri))),
            None => format!("a class with no name ({construct})"),
        });
    }

    /// The class of an expression, which is not fully understood if one of its operands is not.
    fn class_of(&mut self, expression: Expression) -> Class {
        let construct = match &expression {
            Expression::Intersection(members) | Expression::Union(members) => self.unsupported_in(members),
            Expression::Restriction(restriction) => self.unsupported_in(&[restriction.filler]),
            Expression::Complement(_) => Some("owl:complementOf"),
        };
        let class = self.theory.class_of(expression);
        if let Some(construct) = construct {
            self.unsupported.entry(class).or_insert(construct);
        }
        class
    }
}
