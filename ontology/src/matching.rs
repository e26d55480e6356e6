//! Matchmaking: what a set of roles can supply between them.

use std::collections::BTreeSet;

use crate::{ConceptId, Ontology, RoleId};

/// What a requester has, and what it wants.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Need {
    /// The concepts that the requester brings.
    pub inputs: Vec<ConceptId>,
    /// The concepts that the team must supply.
    pub outputs: Vec<ConceptId>,
}

/// How far some roles get when each runs as soon as its inputs are there. Nothing is used up.
pub(crate) struct Chain {
    /// The roles that could run, in an order in which they can.
    pub(crate) order: Vec<RoleId>,
    pub(crate) available: Vec<ConceptId>,
}

impl Ontology {
    /// Whether one of the role's outputs satisfies a need for the concept.
    pub fn supplies(&self, role: RoleId, concept: ConceptId) -> bool {
        self.concepts().any_satisfies(&self.role(role).outputs, concept)
    }

    pub(crate) fn chain(&self, roles: &[RoleId], need: &Need) -> Chain {
        let mut chain = Chain { order: Vec::new(), available: need.inputs.clone() };
        let mut waiting = roles.to_vec();
        while let Some(next) = waiting.iter().position(|&role| self.has_all(&chain, &self.role(role).inputs))
        {
            let role = waiting.remove(next);
            chain.available.extend(&self.role(role).outputs);
            chain.order.push(role);
        }
        chain
    }

    pub(crate) fn fulfils(&self, roles: &[RoleId], need: &Need) -> bool {
        self.has_all(&self.chain(roles, need), &need.outputs)
    }

    /// The concepts whose lack stops `roles` from meeting the need: those that nobody supplies or,
    /// where suppliers only wait for one another, the outputs that never come.
    pub(crate) fn missing(&self, roles: &[RoleId], need: &Need) -> Vec<ConceptId> {
        let chain = self.chain(roles, need);
        let lacking = |concept: &ConceptId| !self.concepts().any_satisfies(&chain.available, *concept);
        let unmet: Vec<ConceptId> = need.outputs.iter().copied().filter(lacking).collect();
        let (mut open, mut seen, mut unsupplied) = (unmet.clone(), BTreeSet::new(), BTreeSet::new());
        while let Some(concept) = open.pop() {
            if !seen.insert(concept) {
                continue;
            }
            let mut suppliers = roles.iter().filter(|&&role| self.supplies(role, concept)).peekable();
            if suppliers.peek().is_none() {
                unsupplied.insert(concept);
            }
            open.extend(suppliers.flat_map(|&role| &self.role(role).inputs).copied().filter(lacking));
        }
        if unsupplied.is_empty() { unmet } else { unsupplied.into_iter().collect() }
    }

    fn has_all(&self, chain: &Chain, concepts: &[ConceptId]) -> bool {
        concepts.iter().all(|&concept| self.concepts().any_satisfies(&chain.available, concept))
    }
}
