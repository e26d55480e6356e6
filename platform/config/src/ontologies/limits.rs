//! The limits that keep any ontology within 4 GB of memory and some seconds of work.

use greenroom_world::Problem;

/// For all of a society's ontologies together, with their imports.
pub(super) const MAX_FILES: usize = 1_000;
pub(super) const MAX_BYTES: usize = 128 << 20;
pub(super) const MAX_TRIPLES: usize = 3_000_000;
pub(super) const MAX_PREFIXES: usize = 10_000;
pub(super) const MAX_CONCEPTS: usize = 500_000;
/// For the IRIs of all triples when written in full, since a long prefix makes a short file large.
pub(super) const MAX_IRI_BYTES: usize = 1 << 30;
/// For class expressions, XML elements and JSON values.
pub(super) const MAX_NESTING: usize = 100;
const MAX_REASONING_STEPS: usize = 100_000_000;

pub(super) fn too_large(what: impl std::fmt::Display) -> Problem {
    Problem::new(what).help("keep only the part of the ontology that you need, as `robot extract` does")
}

/// Counts the work of reasoning. It counts steps and not seconds, so that every machine refuses the same input.
#[derive(Default)]
pub(super) struct Steps(usize);

impl Steps {
    /// What it costs to store a fact, where looking one up costs 1. This bounds memory as well.
    pub(super) const TO_STORE: usize = 5;
    pub(super) const TO_ADD_CLASS: usize = 200;

    pub(super) fn spend(&mut self, steps: usize) -> Result<(), Problem> {
        self.0 += steps;
        if self.0 > MAX_REASONING_STEPS {
            let message = format!("working out the hierarchy takes more than {MAX_REASONING_STEPS} steps");
            return Err(too_large(message).at_key("ontologies"));
        }
        Ok(())
    }
}
