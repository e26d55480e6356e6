//! Reading OWL's class expressions, which RDF spreads over blank nodes and lists.

use greenroom_world::Problem;

use super::{Axioms, DEFINITIONS};
use crate::ontologies::graph::Term;
use crate::ontologies::limits::{MAX_NESTING, Steps, too_large};
use crate::ontologies::theory::{BOTTOM, Class, Expression, Quantifier, Restriction, TOP};

/// The predicates of cardinality, each with whether it gives a least number and whether it gives a most.
const CARDINALITIES: [(&str, bool, bool); 6] = [
    ("owl:minCardinality", true, false),
    ("owl:minQualifiedCardinality", true, false),
    ("owl:maxCardinality", false, true),
    ("owl:maxQualifiedCardinality", false, true),
    ("owl:cardinality", true, true),
    ("owl:qualifiedCardinality", true, true),
];

impl Axioms<'_> {
    /// The class of a term that has a place in the hierarchy. If the term is an IRI, it names a concept.
    pub(super) fn concept(&mut self, term: Term, depth: usize) -> Result<Class, Problem> {
        let class = self.class(term, depth)?;
        if self.graph.iri(term).is_some() && class != BOTTOM {
            self.theory.is_concept[class] = true;
            self.concepts.insert(term, class);
        }
        Ok(class)
    }

    pub(super) fn class(&mut self, term: Term, depth: usize) -> Result<Class, Problem> {
        if let Some(&class) = self.classes.get(&term) {
            return Ok(class);
        }
        if depth > MAX_NESTING {
            let message =
                format!("a class expression nests more than {MAX_NESTING} deep, or contains itself");
            return Err(too_large(message).at_key("ontologies"));
        }
        let class = if self.graph.iri(term).is_some() {
            self.theory.add_class()
        } else if self.graph.literal(term).is_some() {
            self.unknown("text in place of a class")
        } else {
            self.anonymous(term, depth)?
        };
        self.classes.insert(term, class);
        Ok(class)
    }

    fn anonymous(&mut self, term: Term, depth: usize) -> Result<Class, Problem> {
        for predicate in DEFINITIONS {
            if let Some(object) = self.graph.object(term, predicate) {
                return self.definition(term, predicate, object, depth);
            }
        }
        // A blank node may simply stand between two concepts.
        if super::LINKS.iter().any(|(predicate, _)| self.graph.object(term, predicate).is_some()) {
            return Ok(self.theory.add_class());
        }
        let is_datatype = self.graph.object(term, "owl:onDatatype").is_some();
        Ok(self.unknown(if is_datatype { "owl:withRestrictions" } else { "an unknown class expression" }))
    }

    /// A class of which nothing is known.
    fn unknown(&mut self, obstacle: &'static str) -> Class {
        let class = self.theory.add_class();
        self.obstacles.insert(class, obstacle);
        class
    }

    /// The class that one of the [`DEFINITIONS`] describes.
    pub(super) fn definition(
        &mut self,
        subject: Term,
        predicate: &str,
        object: Term,
        depth: usize,
    ) -> Result<Class, Problem> {
        if predicate == "owl:onProperty" {
            return self.restriction(subject, object, depth);
        }
        if predicate == "owl:complementOf" {
            let other = self.class(object, depth + 1)?;
            return Ok(self.express(Expression::Complement(other)));
        }
        let Some(terms) = self.list(object)? else { return Ok(self.unknown("a broken list")) };
        let mut members = Vec::new();
        for term in terms {
            let member = if predicate == "owl:oneOf" {
                self.singleton(term, depth)?
            } else {
                self.concept(term, depth + 1)?
            };
            members.push(member);
        }
        members.sort_unstable();
        members.dedup();
        if predicate == "owl:intersectionOf" {
            return Ok(self.express(Expression::Intersection(members)));
        }
        if predicate == "owl:disjointUnionOf" {
            self.theory.add_disjoint(members.clone());
        }
        let union = self.express(Expression::Union(members));
        if predicate == "owl:oneOf" {
            self.obstacles.insert(union, "owl:oneOf");
        }
        Ok(union)
    }

    pub(super) fn list(&mut self, head: Term) -> Result<Option<Vec<Term>>, Problem> {
        let (members, is_whole) = self.graph.list(head);
        self.steps.spend(members.len() * Steps::TO_STORE)?;
        Ok(is_whole.then_some(members))
    }

    /// The class that holds just this individual. It is below the individual's own classes.
    fn singleton(&mut self, individual: Term, depth: usize) -> Result<Class, Problem> {
        if let Some(&class) = self.singletons.get(&individual) {
            return Ok(class);
        }
        let class = self.theory.add_class();
        self.singletons.insert(individual, class);
        for kind in self.graph.objects(individual, "rdf:type") {
            let parent = self.class(kind, depth + 1)?;
            self.theory.add_subclass(class, parent);
        }
        Ok(class)
    }

    fn restriction(&mut self, term: Term, property: Term, depth: usize) -> Result<Class, Problem> {
        let graph = self.graph;
        let restrict =
            |quantifier, filler| Expression::Restriction(Restriction { quantifier, property, filler });
        let class = if let Some(filler) = graph.object(term, "owl:someValuesFrom") {
            let filler = self.class(filler, depth + 1)?;
            self.express(restrict(Quantifier::AtLeast(1), filler))
        } else if let Some(value) = graph.object(term, "owl:hasValue") {
            let filler = self.singleton(value, depth)?;
            self.express(restrict(Quantifier::AtLeast(1), filler))
        } else if let Some(filler) = graph.object(term, "owl:allValuesFrom") {
            let filler = self.class(filler, depth + 1)?;
            let class = self.express(restrict(Quantifier::AllBut(0), filler));
            self.obstacles.insert(class, "owl:allValuesFrom");
            class
        } else {
            self.cardinality(term, property, depth)?
        };
        if graph.iri(property).is_none() && class != TOP {
            self.obstacles.insert(class, "owl:inverseOf");
        }
        Ok(class)
    }

    fn cardinality(&mut self, term: Term, property: Term, depth: usize) -> Result<Class, Problem> {
        let graph = self.graph;
        let restrict =
            |quantifier, filler| Expression::Restriction(Restriction { quantifier, property, filler });
        let filler = match graph.object(term, "owl:onClass").or(graph.object(term, "owl:onDataRange")) {
            Some(filler) => self.class(filler, depth + 1)?,
            None => TOP,
        };
        let mut bounds = Vec::new();
        for (predicate, is_least, is_most) in CARDINALITIES {
            let text = graph.object(term, predicate).and_then(|number| graph.literal(number));
            let Some(number) = text.and_then(|text| text.trim().parse::<u64>().ok()) else { continue };
            if is_least && number == 0 {
                bounds.push(TOP);
            } else if is_least {
                let class = self.express(restrict(Quantifier::AtLeast(number), filler));
                if number > 1 {
                    self.obstacles.insert(class, "a cardinality");
                }
                bounds.push(class);
            }
            if is_most {
                let others = self.express(Expression::Complement(filler));
                let class = self.express(restrict(Quantifier::AllBut(number), others));
                self.obstacles.insert(class, "a cardinality");
                bounds.push(class);
            }
        }
        Ok(match bounds[..] {
            [] if graph.object(term, "owl:hasSelf").is_some() => self.unknown("owl:hasSelf"),
            [] => self.unknown("an unknown restriction"),
            [only] => only,
            _ => self.express(Expression::Intersection(bounds)),
        })
    }
}
