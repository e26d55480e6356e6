//! The triples of all ontology files, as one graph.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use greenroom_world::Problem;

use super::datatypes::DataValue;
use super::iri;
use super::limits::{MAX_BYTES, MAX_IRI_BYTES, MAX_PREFIXES, MAX_TRIPLES, too_large};

/// The index of an IRI, a blank node or a literal in the graph.
pub(super) type Term = usize;

/// What a term stands for.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Value {
    Iri(Rc<str>),
    /// A blank node, by the number of its file and its label. A label has a meaning only within one file.
    Blank(usize, Rc<str>),
    /// The text of a literal, without its datatype or language.
    Literal(Rc<str>),
    /// The literal in an `owl:hasValue`, for which the datatype and the language matter too.
    Data(Rc<DataValue>),
}

#[derive(Default)]
pub(super) struct Graph {
    values: Vec<Value>,
    terms: HashMap<Value, Term>,
    /// The terms of the standard vocabularies, by names such as `owl:Class`.
    standard: HashMap<String, Term>,
    /// Each triple as its predicate, subject and object.
    triples: BTreeSet<[Term; 3]>,
    /// Each prefix with a namespace that some file gives it.
    pub(super) prefixes: BTreeSet<(String, String)>,
    triples_read: usize,
    iri_bytes_read: usize,
    iri_bytes_kept: usize,
}

impl Graph {
    pub(super) fn add(&mut self, subject: Value, predicate: Value, object: Value) -> Result<(), Problem> {
        let triple = [predicate, subject, object].map(|value| self.intern(value));
        self.triples.insert(triple);
        self.triples_read += 1;
        if self.triples_read > MAX_TRIPLES {
            return Err(too_large(format!("the ontologies have more than {MAX_TRIPLES} triples")));
        }
        if self.iri_bytes_read > MAX_IRI_BYTES || self.iri_bytes_kept > MAX_BYTES {
            return Err(too_large("the ontologies' IRIs are too long when they are written in full"));
        }
        Ok(())
    }

    pub(super) fn add_prefix(&mut self, prefix: &str, namespace: &str) -> Result<(), Problem> {
        self.prefixes.insert((prefix.to_owned(), namespace.to_owned()));
        if self.prefixes.len() > MAX_PREFIXES {
            return Err(too_large(format!("the ontologies declare more than {MAX_PREFIXES} prefixes")));
        }
        Ok(())
    }

    fn intern(&mut self, value: Value) -> Term {
        if let Value::Iri(iri) = &value {
            self.iri_bytes_read += iri.len();
        }
        if let Some(&term) = self.terms.get(&value) {
            return term;
        }
        let term = self.values.len();
        if let Value::Iri(iri) = &value {
            self.iri_bytes_kept += iri.len();
            if let Some(name) = iri::short_name(iri) {
                self.standard.insert(name, term);
            }
        }
        self.values.push(value.clone());
        self.terms.insert(value, term);
        term
    }

    /// The term of a name such as `owl:Class`, if the files use it.
    pub(super) fn standard(&self, name: &str) -> Option<Term> {
        self.standard.get(name).copied()
    }

    pub(super) fn iri(&self, term: Term) -> Option<&str> {
        if let Value::Iri(iri) = &self.values[term] { Some(iri) } else { None }
    }

    pub(super) fn literal(&self, term: Term) -> Option<&str> {
        if let Value::Literal(text) = &self.values[term] { Some(text) } else { None }
    }

    pub(super) fn data_value(&self, term: Term) -> Option<&DataValue> {
        if let Value::Data(value) = &self.values[term] { Some(value) } else { None }
    }

    /// The term of an IRI, if the files use it.
    pub(super) fn term_of_iri(&self, iri: &str) -> Option<Term> {
        self.terms.get(&Value::Iri(iri.into())).copied()
    }

    /// The subject and object of each triple that has this predicate.
    pub(super) fn pairs_of(&self, predicate: Term) -> impl Iterator<Item = (Term, Term)> {
        let triples = self.triples.range([predicate, 0, 0]..[predicate + 1, 0, 0]);
        triples.map(|&[_, subject, object]| (subject, object))
    }

    /// Like [`Self::pairs_of`], for a predicate with a short name such as `rdfs:label`.
    pub(super) fn pairs(&self, predicate: &str) -> impl Iterator<Item = (Term, Term)> + use<'_> {
        self.standard(predicate).into_iter().flat_map(|predicate| self.pairs_of(predicate))
    }

    pub(super) fn objects(&self, subject: Term, predicate: &str) -> impl Iterator<Item = Term> + use<'_> {
        let range = move |predicate| self.triples.range([predicate, subject, 0]..[predicate, subject + 1, 0]);
        self.standard(predicate).into_iter().flat_map(range).map(|&[.., object]| object)
    }

    pub(super) fn object(&self, subject: Term, predicate: &str) -> Option<Term> {
        self.objects(subject, predicate).next()
    }

    /// The terms whose `rdf:type` is this standard class.
    pub(super) fn instances(&self, class: &str) -> Vec<Term> {
        let Some(class) = self.standard(class) else { return Vec::new() };
        self.pairs("rdf:type").filter(|&(_, object)| object == class).map(|(subject, _)| subject).collect()
    }

    /// The members of an RDF list as far as it can be followed, and whether it then ends as it should.
    pub(super) fn list(&self, head: Term) -> (Vec<Term>, bool) {
        let mut members = Vec::new();
        let mut seen = BTreeSet::new();
        let mut cell = head;
        while seen.insert(cell)
            && let Some(member) = self.object(cell, "rdf:first")
            && let Some(rest) = self.object(cell, "rdf:rest")
        {
            members.push(member);
            cell = rest;
        }
        (members, Some(cell) == self.standard("rdf:nil"))
    }
}
