//! The individuals that `owl:hasValue` and `owl:oneOf` mention.
//!
//! Each stands in the theory as a singleton, the class that holds just that individual, which description logics
//! call a nominal. What is asserted of the individual becomes a parent of that class: "Paris is in France" puts
//! `{Paris}` below "is in some `{France}`". The reasoner then needs no rules of its own for individuals.

use std::collections::{BTreeMap, BTreeSet};

use greenroom_world::Problem;

use super::Axioms;
use crate::ontologies::graph::Term;
use crate::ontologies::limits::Steps;
use crate::ontologies::theory::{Class, Expression, Quantifier, Restriction};

/// That a property leads from some individual to a value.
struct Assertion {
    property: Term,
    value: Term,
}

impl Axioms<'_> {
    /// The class that holds just this individual or literal. Names that `owl:sameAs` joins share one class.
    pub(super) fn singleton(&mut self, individual: Term, depth: usize) -> Result<Class, Problem> {
        if let Some(&class) = self.singletons.get(&individual) {
            return Ok(class);
        }
        let class = self.theory.add_class();
        let names = self.same_as_any(vec![individual]);
        for &name in &names {
            self.singletons.insert(name, class);
            self.unread_individuals.push(name);
        }
        for name in names {
            for type_term in self.graph.objects(name, "rdf:type") {
                self.add_type(name, type_term, depth + 1)?;
            }
        }
        Ok(class)
    }

    fn add_type(&mut self, individual: Term, type_term: Term, depth: usize) -> Result<(), Problem> {
        let parent = self.class(type_term, depth)?;
        self.theory.add_subclass(self.singletons[&individual], parent);
        self.note_if_unsupported(individual, &[parent]);
        Ok(())
    }

    /// Reads what is asserted of each individual that has been mentioned, and of those that it leads to in turn.
    pub(super) fn read_assertions(&mut self) -> Result<(), Problem> {
        if self.unread_individuals.is_empty() || self.conditions().is_empty() {
            return Ok(());
        }
        let mut assertions = self.relevant_assertions()?;
        while let Some(individual) = self.unread_individuals.pop() {
            for Assertion { property, value } in assertions.remove(&individual).unwrap_or_default() {
                // An asserted literal is stored without its datatype, so it cannot be compared with one in `owl:hasValue`.
                if self.graph.literal(value).is_some() {
                    self.note_not_understood(property, "a literal value of an individual");
                    continue;
                }
                self.steps.spend(Steps::TO_ADD_CLASS)?;
                let filler = self.singleton(value, 0)?;
                let restriction = Restriction { quantifier: Quantifier::AtLeast(1), property, filler };
                let has_value = self.class_of(Expression::Restriction(restriction));
                self.theory.add_subclass(self.singletons[&individual], has_value);
            }
        }
        self.read_implied_types()
    }

    /// Counts the individuals that were first mentioned after [`Self::read_assertions`], if anything relevant is
    /// asserted of them.
    pub(super) fn note_unread_individuals(&mut self) -> Result<(), Problem> {
        if self.unread_individuals.is_empty() {
            return Ok(());
        }
        let assertions = self.relevant_assertions()?;
        for individual in std::mem::take(&mut self.unread_individuals) {
            if assertions.contains_key(&individual) {
                self.note_not_understood(individual, "an individual within a domain or a range");
            }
        }
        Ok(())
    }

    /// Each individual's assertions that can change how it is classified: those whose property, or a superproperty, is
    /// in a condition. A condition is a restriction from which something follows, as on the left of a subclass axiom.
    fn relevant_assertions(&mut self) -> Result<BTreeMap<Term, Vec<Assertion>>, Problem> {
        let restricted: BTreeSet<Term> =
            self.conditions().iter().map(|(_, condition)| condition.property).collect();
        let mut relevant = BTreeSet::new();
        for property in restricted {
            let subproperties = self.properties.implying(Some(property));
            self.steps.spend(subproperties.len())?;
            relevant.extend(subproperties.iter().filter(|sub| !sub.is_inverse).map(|sub| sub.property));
        }
        let mut assertions: BTreeMap<Term, Vec<Assertion>> = BTreeMap::new();
        for property in relevant {
            for (individual, value) in self.pairs_implying(property)? {
                self.steps.spend(Steps::TO_STORE)?;
                assertions.entry(individual).or_default().push(Assertion { property, value });
            }
        }
        Ok(assertions)
    }

    /// Puts each individual in the domain of the properties that it has, and in the range of those that lead to it.
    fn read_implied_types(&mut self) -> Result<(), Problem> {
        let graph = self.graph;
        let mut types = BTreeSet::new();
        for (predicate, is_domain) in [("rdfs:domain", true), ("rdfs:range", false)] {
            for (property, type_term) in graph.pairs(predicate) {
                for (subject, object) in self.pairs_implying(property)? {
                    let individual = if is_domain { subject } else { object };
                    if self.singletons.contains_key(&individual) && types.insert((individual, type_term)) {
                        self.steps.spend(Steps::TO_STORE)?;
                    }
                }
            }
        }
        for (individual, type_term) in types {
            self.add_type(individual, type_term, 0)?;
        }
        Ok(())
    }

    /// The subjects and objects of a property, whether stated by itself, by a subproperty or by an inverse.
    fn pairs_implying(&mut self, property: Term) -> Result<Vec<(Term, Term)>, Problem> {
        let stating = self.properties.implying(Some(property));
        let mut pairs = Vec::new();
        for directed in &stating {
            pairs.extend(self.graph.pairs_of(directed.property).map(|pair| directed.orient(pair)));
        }
        self.steps.spend(stating.len() + pairs.len())?;
        Ok(pairs)
    }
}
