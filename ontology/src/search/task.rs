//! A request as a delete-free planning task: one in which a fact, once given, is never used up.
//!
//! Roles and concepts are numbered densely, and subsumption is compiled away, so the search needs no ontology.

use std::ops::Range;

use super::lists::transpose;
use crate::concepts::{ConceptId, Concepts};
use crate::matching::Need;
use crate::roles::{Ontology, RoleId};

/// A role's index in a task.
pub(crate) type Action = usize;
/// A concept's index in a task. Only a concept that somebody needs, and the requester does not bring, is a fact.
pub(crate) type Fact = usize;

pub(crate) struct Task {
    /// The role of each action.
    pub(crate) roles: Vec<RoleId>,
    /// The facts that each action needs.
    pub(crate) needs: Vec<Vec<Fact>>,
    /// The facts that each action gives and does not itself need, sorted.
    pub(crate) gives: Vec<Vec<Fact>>,
    /// The actions that give each fact.
    pub(crate) suppliers: Vec<Vec<Action>>,
    /// The actions that need each fact.
    pub(super) consumers: Vec<Vec<Action>>,
    /// The concept of each fact.
    pub(super) concepts: Vec<ConceptId>,
    /// The goals are the first facts.
    pub(super) goal_count: usize,
}

impl Task {
    /// The task with an action for each of `roles`, whether or not it could be of use.
    pub(super) fn new(ontology: &Ontology, need: &Need, roles: Vec<RoleId>) -> Self {
        let hierarchy = ontology.concepts();
        let mut numbering = FactNumbering::new(hierarchy, &need.inputs);
        let goal_count = numbering.number_needs(&need.outputs).len();
        let needs: Vec<Vec<Fact>> =
            roles.iter().map(|&role| numbering.number_needs(&ontology.role(role).inputs)).collect();

        let mut gives = Vec::with_capacity(roles.len());
        for (&role, own_needs) in roles.iter().zip(&needs) {
            let satisfied = ontology.role(role).outputs.iter().flat_map(|&output| hierarchy.lineage(output));
            let facts = satisfied.filter_map(|concept| numbering.fact_of[concept.0]);
            let mut facts: Vec<Fact> = facts.filter(|fact| !own_needs.contains(fact)).collect();
            facts.sort_unstable();
            facts.dedup();
            gives.push(facts);
        }

        let concepts = numbering.concepts;
        let suppliers = transpose(&gives, concepts.len());
        let consumers = transpose(&needs, concepts.len());
        Self { roles, needs, gives, suppliers, consumers, concepts, goal_count }
    }

    pub(crate) fn fact_count(&self) -> usize {
        self.concepts.len()
    }

    pub(super) fn goals(&self) -> Range<Fact> {
        0..self.goal_count
    }

    pub(crate) fn is_goal(&self, fact: Fact) -> bool {
        fact < self.goal_count
    }
}

/// Numbers concepts as facts, in the order in which they are first needed.
struct FactNumbering {
    /// For each concept, whether the requester's inputs satisfy it.
    is_given: Vec<bool>,
    /// For each concept, its fact, if it has one yet.
    fact_of: Vec<Option<Fact>>,
    /// For each fact, its concept.
    concepts: Vec<ConceptId>,
}

impl FactNumbering {
    fn new(hierarchy: &Concepts, inputs: &[ConceptId]) -> Self {
        let concept_count = hierarchy.all().len();
        let mut is_given = vec![false; concept_count];
        for concept in inputs.iter().flat_map(|&input| hierarchy.lineage(input)) {
            is_given[concept.0] = true;
        }
        Self { is_given, fact_of: vec![None; concept_count], concepts: Vec::new() }
    }

    /// The facts for those of the `needed` concepts that the requester does not bring.
    fn number_needs(&mut self, needed: &[ConceptId]) -> Vec<Fact> {
        let mut facts = Vec::new();
        for &concept in needed {
            if self.is_given[concept.0] {
                continue;
            }
            let fact = *self.fact_of[concept.0].get_or_insert_with(|| {
                self.concepts.push(concept);
                self.concepts.len() - 1
            });
            facts.push(fact);
        }
        facts
    }
}
