//! Placing the datatypes and literals of restrictions in the hierarchy, so that whoever has the age 7 has some age
//! that is an `xsd:integer`.

use std::collections::{BTreeMap, BTreeSet};

use greenroom_world::Problem;

use super::Axioms;
use crate::ontologies::datatypes;
use crate::ontologies::graph::Term;
use crate::ontologies::limits::Steps;
use crate::ontologies::theory::Class;

impl Axioms<'_> {
    /// Call this after all that can mention a datatype has been read.
    pub(super) fn read_data_ranges(&mut self) -> Result<(), Problem> {
        if self.conditions().is_empty() {
            return Ok(());
        }
        self.read_derived_datatypes()?;
        let built_in: BTreeMap<&str, (Term, Class)> =
            datatypes::in_hierarchy().filter_map(|name| Some((name, self.datatype_in_use(name)?))).collect();
        for (narrow, &(_, child)) in &built_in {
            for (wide, &(_, parent)) in &built_in {
                if child != parent && datatypes::is_within(narrow, wide) {
                    self.theory.add_subclass(child, parent);
                }
            }
        }
        self.place_literals(&built_in)
    }

    /// A datatype that restricts another is within it. Which of its values are left is not worked out.
    fn read_derived_datatypes(&mut self) -> Result<(), Problem> {
        let graph = self.graph;
        for (datatype, base) in graph.pairs("owl:onDatatype") {
            let Some(&class) = self.classes.get(&datatype) else { continue };
            // An unnamed base could be a restriction, and it is too late to read the axioms of its property.
            if graph.iri(base).is_some() {
                let base_class = self.filler(base, 0)?;
                self.theory.add_subclass(class, base_class);
            }
        }
        // An unnamed datatype has been counted already, with the axiom that it is a part of.
        for construct in ["owl:onDatatype", "owl:datatypeComplementOf"] {
            for (datatype, _) in graph.pairs(construct) {
                if graph.iri(datatype).is_some() && self.classes.contains_key(&datatype) {
                    self.note_not_understood(datatype, construct);
                }
            }
        }
        Ok(())
    }

    /// Puts the class of each literal below the datatypes that hold the literal.
    fn place_literals(&mut self, built_in: &BTreeMap<&str, (Term, Class)>) -> Result<(), Problem> {
        let graph = self.graph;
        let mut undecided = BTreeSet::new();
        for (term, class) in self.singletons.clone() {
            let Some(value) = graph.data_value(term) else { continue };
            self.steps.spend(built_in.len() * Steps::TO_STORE)?;
            if let Some((_, own_datatype)) = self.datatype_in_use(&value.datatype) {
                self.theory.add_subclass(class, own_datatype);
            }
            for (name, &(datatype, datatype_class)) in built_in {
                match value.is_in(name) {
                    Some(true) => self.theory.add_subclass(class, datatype_class),
                    Some(false) => {}
                    None => _ = undecided.insert(datatype),
                }
            }
        }
        for datatype in undecided {
            self.note_not_understood(datatype, "a value that may be of this datatype");
        }
        Ok(())
    }

    /// The term and the class of a datatype, by its short name or its IRI, if any axiom uses it.
    fn datatype_in_use(&self, name: &str) -> Option<(Term, Class)> {
        let term = self.graph.standard(name).or_else(|| self.graph.term_of_iri(name))?;
        Some((term, *self.classes.get(&term)?))
    }
}
