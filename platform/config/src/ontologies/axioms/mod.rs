//! Reading the axioms of RDFS, OWL and SKOS out of the graph.

mod expressions;
mod properties;

use std::collections::{BTreeMap, BTreeSet};

use greenroom_world::Problem;

use self::properties::Properties;
use super::graph::{Graph, Term};
use super::iri;
use super::limits::Steps;
use super::theory::{BOTTOM, Class, Expression, TOP, Theory};

/// What a predicate says of its subject and its object.
#[derive(Clone, Copy, PartialEq)]
enum Link {
    Below,
    Above,
    Same,
}

/// `skos:closeMatch` and `skos:relatedMatch` are not here, since SKOS gives them no part in the hierarchy.
const LINKS: [(&str, Link); 9] = [
    ("rdfs:subClassOf", Link::Below),
    ("owl:equivalentClass", Link::Same),
    ("skos:broader", Link::Below),
    ("skos:broaderTransitive", Link::Below),
    ("skos:broadMatch", Link::Below),
    ("skos:narrower", Link::Above),
    ("skos:narrowerTransitive", Link::Above),
    ("skos:narrowMatch", Link::Above),
    ("skos:exactMatch", Link::Same),
];
const DECLARATIONS: [&str; 4] = ["owl:Class", "rdfs:Class", "owl:DeprecatedClass", "skos:Concept"];
/// The predicates that define a class, whether it has a name or not.
const DEFINITIONS: [&str; 6] = [
    "owl:intersectionOf",
    "owl:unionOf",
    "owl:disjointUnionOf",
    "owl:complementOf",
    "owl:oneOf",
    "owl:onProperty",
];

pub(super) struct Axioms<'a> {
    graph: &'a Graph,
    steps: &'a mut Steps,
    pub(super) theory: Theory,
    /// The class of each IRI that names a concept.
    pub(super) concepts: BTreeMap<Term, Class>,
    /// The terms that are said to equal another. They give their name to both.
    pub(super) preferred: BTreeSet<Term>,
    /// For each axiom that was not fully understood, what it is about and what is in the way.
    pub(super) not_understood: Vec<String>,
    classes: BTreeMap<Term, Class>,
    /// The class that holds just one individual or literal.
    singletons: BTreeMap<Term, Class>,
    /// For each expression that is not fully understood, the construct that is in the way.
    obstacles: BTreeMap<Class, &'static str>,
    properties: Properties,
}

impl<'a> Axioms<'a> {
    pub(super) fn read(graph: &'a Graph, steps: &'a mut Steps) -> Result<Self, Problem> {
        let mut axioms = Self {
            graph,
            steps,
            theory: Theory::new(),
            concepts: BTreeMap::new(),
            preferred: BTreeSet::new(),
            not_understood: Vec::new(),
            classes: BTreeMap::new(),
            singletons: BTreeMap::new(),
            obstacles: BTreeMap::new(),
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
        axioms.read_properties()?;
        axioms.note_rules();
        Ok(axioms)
    }

    fn read_declarations(&mut self) -> Result<(), Problem> {
        let graph = self.graph;
        let mut declared: Vec<Term> = DECLARATIONS.iter().flat_map(|class| graph.instances(class)).collect();
        declared.extend(graph.pairs("skos:topConceptOf").map(|(concept, _)| concept));
        declared.extend(graph.pairs("skos:hasTopConcept").map(|(_, concept)| concept));
        for term in declared.into_iter().filter(|&term| graph.iri(term).is_some()) {
            self.concept(term, 0)?;
        }
        Ok(())
    }

    fn read_links(&mut self) -> Result<(), Problem> {
        for (name, link) in LINKS {
            for (predicate, is_inverse) in self.properties.implying(self.graph.standard(name)) {
                for (subject, object) in self.graph.pairs_of(predicate) {
                    if is_inverse {
                        self.link(object, link, subject)?;
                    } else {
                        self.link(subject, link, object)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn link(&mut self, subject: Term, link: Link, object: Term) -> Result<(), Problem> {
        let own = self.concept(subject, 0)?;
        let other = self.concept(object, 0)?;
        if link != Link::Above {
            self.theory.add_subclass(own, other);
        }
        if link != Link::Below {
            self.theory.add_subclass(other, own);
        }
        if link == Link::Same {
            self.preferred.insert(subject);
        }
        let about = if self.graph.iri(subject).is_some() { subject } else { object };
        self.note_obstacle(about, &[own, other]);
        Ok(())
    }

    /// Reads the definitions that are given straight to a named class, with no `owl:equivalentClass`.
    fn read_definitions(&mut self) -> Result<(), Problem> {
        let graph = self.graph;
        for predicate in DEFINITIONS {
            for (subject, object) in
                graph.pairs(predicate).filter(|&(subject, _)| graph.iri(subject).is_some())
            {
                let named = self.concept(subject, 0)?;
                let defined = self.definition(subject, predicate, object, 0)?;
                self.theory.add_subclass(named, defined);
                self.theory.add_subclass(defined, named);
                self.note_obstacle(subject, &[defined]);
            }
        }
        Ok(())
    }

    /// `owl:sameAs` is mostly said of individuals. It counts here where it leads from a concept.
    fn read_identities(&mut self) -> Result<(), Problem> {
        let mut identities: BTreeMap<Term, Vec<(Term, Term)>> = BTreeMap::new();
        for (subject, object) in self.graph.pairs("owl:sameAs") {
            identities.entry(subject).or_default().push((subject, object));
            identities.entry(object).or_default().push((subject, object));
        }
        let mut open: Vec<Term> = self.concepts.keys().copied().collect();
        let mut reached = BTreeSet::new();
        while let Some(term) = open.pop() {
            for (subject, object) in identities.remove(&term).unwrap_or_default() {
                reached.insert((subject, object));
                open.extend([subject, object]);
            }
        }
        reached.into_iter().try_for_each(|(subject, object)| self.link(subject, Link::Same, object))
    }

    /// Disjointness rules out members of a union, and so bears on the hierarchy.
    fn read_disjointness(&mut self) -> Result<(), Problem> {
        let graph = self.graph;
        let mut groups: Vec<Vec<Term>> =
            graph.pairs("owl:disjointWith").map(|pair| vec![pair.0, pair.1]).collect();
        for axiom in graph.instances("owl:AllDisjointClasses") {
            if let Some(head) = graph.object(axiom, "owl:members") {
                groups.extend(self.list(head)?);
            }
        }
        for group in groups {
            let classes: BTreeSet<Class> =
                group.iter().map(|&term| self.class(term, 0)).collect::<Result<_, _>>()?;
            let classes = Vec::from_iter(classes);
            if let Some(&first) = group.first() {
                self.note_obstacle(first, &classes);
            }
            self.theory.add_disjoint(classes);
        }
        Ok(())
    }

    fn note_rules(&mut self) {
        let rules = self.graph.instances("swrl:Imp").len() + self.graph.pairs("log:implies").count();
        self.not_understood.extend(std::iter::repeat_n("a rule".to_owned(), rules));
    }

    /// Counts an axiom as not understood if any of its classes is not.
    fn note_obstacle(&mut self, about: Term, classes: &[Class]) {
        if let Some(obstacle) = self.obstacle_in(classes) {
            self.note(about, obstacle);
        }
    }

    fn obstacle_in(&self, classes: &[Class]) -> Option<&'static str> {
        classes.iter().find_map(|class| self.obstacles.get(class)).copied()
    }

    fn note(&mut self, about: Term, obstacle: &str) {
        self.not_understood.push(match self.graph.iri(about) {
            Some(iri) => format!("`{}` ({obstacle})", iri::as_typed(iri::local_name(iri))),
            None => format!("a class with no name ({obstacle})"),
        });
    }

    /// The class of an expression, which inherits any obstacle in its operands.
    fn express(&mut self, expression: Expression) -> Class {
        let obstacle = match &expression {
            Expression::Intersection(members) | Expression::Union(members) => self.obstacle_in(members),
            Expression::Restriction(restriction) => self.obstacle_in(&[restriction.filler]),
            Expression::Complement(_) => Some("owl:complementOf"),
        };
        let class = self.theory.class_of(expression);
        if let Some(obstacle) = obstacle {
            self.obstacles.entry(class).or_insert(obstacle);
        }
        class
    }
}
