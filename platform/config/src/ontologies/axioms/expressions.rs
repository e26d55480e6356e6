//! Reading OWL's class expressions, which RDF spreads over blank nodes and lists.

use greenroom_world::Problem;

use super::links::LINKS;
use super::{Axioms, DEFINITIONS};
use crate::ontologies::graph::Term;
use crate::ontologies::limits::{MAX_NESTING, Steps, too_large};
use crate::ontologies::theory::{BOTTOM, Class, Expression, Quantifier, Restriction, TOP};

/// Which limit a cardinality puts on the number of a property's values.
#[derive(Clone, Copy, PartialEq)]
enum Bound {
    Lower,
    Upper,
    Both,
}

const CARDINALITIES: [(&str, Bound); 6] = [
    ("owl:minCardinality", Bound::Lower),
    ("owl:minQualifiedCardinality", Bound::Lower),
    ("owl:maxCardinality", Bound::Upper),
    ("owl:maxQualifiedCardinality", Bound::Upper),
    ("owl:cardinality", Bound::Both),
    ("owl:qualifiedCardinality", Bound::Both),
];

impl Axioms<'_> {
    /// The class of a term that the files define. If the term is an IRI, it names a concept.
    pub(super) fn concept(&mut self, term: Term, depth: usize) -> Result<Class, Problem> {
        self.defined.insert(term);
        self.mentioned_concept(term, depth)
    }

    /// Like [`Self::concept`], for a term that may be defined elsewhere.
    pub(super) fn mentioned_concept(&mut self, term: Term, depth: usize) -> Result<Class, Problem> {
        let class = self.class(term, depth)?;
        if self.graph.iri(term).is_some() && class != BOTTOM {
            self.theory.is_concept[class] = true;
            self.concepts.insert(term, class);
        }
        Ok(class)
    }

    /// The class that a restriction's values are in. Every value of a data property is an `rdfs:Literal`.
    pub(super) fn filler(&mut self, term: Term, depth: usize) -> Result<Class, Problem> {
        if Some(term) == self.graph.standard("rdfs:Literal") {
            return Ok(TOP);
        }
        self.class(term, depth)
    }

    /// The class that a term stands for. `depth` is the number of expressions around the term.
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
            self.unknown_class("text in place of a class")
        } else {
            self.anonymous_class(term, depth)?
        };
        self.classes.insert(term, class);
        Ok(class)
    }

    fn anonymous_class(&mut self, term: Term, depth: usize) -> Result<Class, Problem> {
        for predicate in DEFINITIONS {
            if let Some(object) = self.graph.object(term, predicate) {
                return self.definition(term, predicate, object, depth);
            }
        }
        // A blank node may simply stand between two concepts.
        if LINKS.iter().any(|(predicate, _)| self.graph.object(term, predicate).is_some()) {
            return Ok(self.theory.add_class());
        }
        let is_datatype = self.graph.object(term, "owl:onDatatype").is_some();
        Ok(self.unknown_class(if is_datatype {
            "owl:withRestrictions"
        } else {
            "an unknown class expression"
        }))
    }

    /// A class of which nothing is known.
    fn unknown_class(&mut self, construct: &'static str) -> Class {
        let class = self.theory.add_class();
        self.unsupported.insert(class, construct);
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
            return Ok(self.class_of(Expression::Complement(other)));
        }
        let Some(terms) = self.list(object)? else { return Ok(self.unknown_class("a broken list")) };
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
            return Ok(self.class_of(Expression::Intersection(members)));
        }
        if predicate == "owl:disjointUnionOf" {
            self.theory.add_disjoint(members.clone());
        }
        let union = self.class_of(Expression::Union(members));
        if predicate == "owl:oneOf" {
            self.unsupported.insert(union, "owl:oneOf");
        }
        Ok(union)
    }

    /// The members of an RDF list, or `None` if the list is broken.
    pub(super) fn list(&mut self, head: Term) -> Result<Option<Vec<Term>>, Problem> {
        let (members, is_whole) = self.graph.list(head);
        self.steps.spend(members.len() * Steps::TO_STORE)?;
        Ok(is_whole.then_some(members))
    }

    fn restriction(&mut self, term: Term, property: Term, depth: usize) -> Result<Class, Problem> {
        let graph = self.graph;
        let restrict =
            |quantifier, filler| Expression::Restriction(Restriction { quantifier, property, filler });
        let class = if let Some(filler) = graph.object(term, "owl:someValuesFrom") {
            let filler = self.filler(filler, depth + 1)?;
            self.class_of(restrict(Quantifier::AtLeast(1), filler))
        } else if let Some(value) = graph.object(term, "owl:hasValue") {
            let filler = self.singleton(value, depth)?;
            self.class_of(restrict(Quantifier::AtLeast(1), filler))
        } else if let Some(filler) = graph.object(term, "owl:allValuesFrom") {
            let filler = self.filler(filler, depth + 1)?;
            let class = self.class_of(restrict(Quantifier::AllBut(0), filler));
            self.unsupported.insert(class, "owl:allValuesFrom");
            class
        } else {
            self.cardinality(term, property, depth)?
        };
        if graph.iri(property).is_none() && class != TOP {
            self.unsupported.insert(class, "owl:inverseOf");
        }
        Ok(class)
    }

    fn cardinality(&mut self, term: Term, property: Term, depth: usize) -> Result<Class, Problem> {
        let graph = self.graph;
        let restrict =
            |quantifier, filler| Expression::Restriction(Restriction { quantifier, property, filler });
        let filler = match graph.object(term, "owl:onClass").or(graph.object(term, "owl:onDataRange")) {
            Some(filler) => self.filler(filler, depth + 1)?,
            None => TOP,
        };
        let mut bounds = Vec::new();
        for (predicate, bound) in CARDINALITIES {
            let text = graph.object(term, predicate).and_then(|number| graph.literal(number));
            let Some(number) = text.and_then(|text| text.trim().parse::<u64>().ok()) else { continue };
            let is_lower_bound = bound != Bound::Upper;
            if is_lower_bound && number == 0 {
                bounds.push(TOP);
            } else if is_lower_bound {
                let class = self.class_of(restrict(Quantifier::AtLeast(number), filler));
                if number > 1 {
                    self.unsupported.insert(class, "a cardinality");
                }
                bounds.push(class);
            }
            if bound != Bound::Lower {
                // "At most two are horses" is kept as "all but two are not horses".
                let others = self.class_of(Expression::Complement(filler));
                let class = self.class_of(restrict(Quantifier::AllBut(number), others));
                self.unsupported.insert(class, "a cardinality");
                bounds.push(class);
            }
        }
        Ok(match bounds[..] {
            [] if graph.object(term, "owl:hasSelf").is_some() => self.unknown_class("owl:hasSelf"),
            [] => self.unknown_class("an unknown restriction"),
            [only] => only,
            _ => self.class_of(Expression::Intersection(bounds)),
        })
    }
}
