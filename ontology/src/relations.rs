//! Lu's five relations between roles (section 2.1), derived from their descriptions.

use serde::Serialize;

use crate::concepts::ConceptId;
use crate::roles::{Ontology, RoleId};

/// How roles stand to one another. Each pair has at most one of the first four, the strongest.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "relation", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Relation<'a> {
    /// Each can stand in for the other.
    Identical {
        /// The two.
        roles: [&'a str; 2],
    },
    /// One is a part of another, or does only some of what that does. The whole can stand in for it.
    Sub {
        /// The part.
        role: &'a str,
        /// The whole.
        of: &'a str,
    },
    /// One gives the same as another, and needs less or is less constrained.
    Substitute {
        /// The one that can stand in.
        role: &'a str,
        /// The one that it can stand in for.
        of: &'a str,
    },
    /// They have a part or an output in common, and neither can stand in for the other.
    PartialSubstitute {
        /// The two.
        roles: [&'a str; 2],
    },
    /// They have nothing in common, and together do what neither can alone: all that a third role does.
    Reciprocal {
        /// The two.
        roles: [&'a str; 2],
        /// The third.
        with: &'a str,
    },
}

impl Ontology {
    /// Every relation between its roles. The time that it takes grows with the cube of their number.
    pub fn relations(&self) -> Vec<Relation<'_>> {
        let count = self.roles().len();
        let mut relations = Vec::new();
        for one in 0..count {
            for other in one + 1..count {
                self.relate(RoleId(one), RoleId(other), &mut relations);
            }
        }
        relations
    }

    /// Adds the relations of one pair of roles.
    fn relate<'a>(&'a self, one: RoleId, other: RoleId, relations: &mut Vec<Relation<'a>>) {
        let roles = [self.role_name(one), self.role_name(other)];
        let one_replaces_other = self.can_replace(one, other);
        let other_replaces_one = self.can_replace(other, one);
        if one_replaces_other && other_replaces_one {
            relations.push(Relation::Identical { roles });
        } else if one_replaces_other {
            relations.push(self.one_way_relation(one, other));
        } else if other_replaces_one {
            relations.push(self.one_way_relation(other, one));
        } else if self.supplies_any_output_of(other, one) || self.supplies_any_output_of(one, other) {
            relations.push(Relation::PartialSubstitute { roles });
        } else {
            for whole in (0..self.roles().len()).map(RoleId) {
                if self.chain_replaces(one, other, whole) || self.chain_replaces(other, one, whole) {
                    relations.push(Relation::Reciprocal { roles, with: self.role_name(whole) });
                }
            }
        }
    }

    /// The relation where `stronger` can replace `weaker`, but not the reverse.
    fn one_way_relation(&self, stronger: RoleId, weaker: RoleId) -> Relation<'_> {
        if self.contains(stronger, weaker) || !self.supplies_every_output_of(weaker, stronger) {
            Relation::Sub { role: self.role_name(weaker), of: self.role_name(stronger) }
        } else {
            Relation::Substitute { role: self.role_name(stronger), of: self.role_name(weaker) }
        }
    }

    fn role_name(&self, role: RoleId) -> &str {
        &self.role(role).name
    }

    fn supplies_every_output_of(&self, supplier: RoleId, other: RoleId) -> bool {
        self.concepts().cover(&self.role(supplier).outputs, &self.role(other).outputs)
    }

    fn supplies_any_output_of(&self, supplier: RoleId, other: RoleId) -> bool {
        self.role(other).outputs.iter().any(|&output| self.supplies(supplier, output))
    }

    /// Whether `role` has `replaced` as a part, or else gives as much, needs no more, and is no more constrained.
    fn can_replace(&self, role: RoleId, replaced: RoleId) -> bool {
        if self.contains(role, replaced) {
            return true;
        }
        let own = self.role(role);
        let other = self.role(replaced);
        let is_no_more_constrained = own.constraints.len() == other.constraints.len()
            && other
                .constraints
                .iter()
                .all(|(name, theirs)| own.constraints.get(name).is_some_and(|ours| ours.includes(theirs)));
        is_no_more_constrained
            && self.supplies_every_output_of(role, replaced)
            && self.concepts().cover(&other.inputs, &own.inputs)
    }

    /// Whether `first` and then `second` do the work of `whole` from its inputs, and neither could do so alone.
    fn chain_replaces(&self, first: RoleId, second: RoleId, whole: RoleId) -> bool {
        let concepts = self.concepts();
        let wanted = self.role(whole);
        let is_supplied = |&output: &ConceptId| self.supplies(first, output) || self.supplies(second, output);
        let can_start = |role: RoleId| concepts.cover(&wanted.inputs, &self.role(role).inputs);
        let is_available_after_first =
            |&input: &ConceptId| concepts.any_satisfies(&wanted.inputs, input) || self.supplies(first, input);
        let suffices_alone = |role: RoleId| can_start(role) && self.supplies_every_output_of(role, whole);
        wanted.outputs.iter().all(is_supplied)
            && can_start(first)
            && self.role(second).inputs.iter().all(is_available_after_first)
            && !suffices_alone(first)
            && !suffices_alone(second)
    }
}

#[cfg(test)]
mod tests {
    use super::Relation::*;
    use super::*;
    use crate::constraints::Constraint;
    use crate::fixtures::{concepts, ontology, roles};

    #[test]
    fn each_of_the_five_relations_is_derived() {
        let concepts = "map; aim; hit; blast; smoke; strike = hit; headshot: hit";
        for (roles, expected) in [
            ("a: aim -> hit; b: aim -> strike", vec![Identical { roles: ["a", "b"] }]),
            ("a: aim -> hit; b: aim -> hit blast", vec![Sub { role: "a", of: "b" }]),
            ("a: aim -> headshot; b: aim -> hit", vec![Sub { role: "b", of: "a" }]),
            ("a: aim map -> hit; b: aim -> hit", vec![Substitute { role: "b", of: "a" }]),
            ("a: -> hit smoke; b: -> headshot blast", vec![PartialSubstitute { roles: ["a", "b"] }]),
            ("a: -> hit; b: -> blast", vec![]),
            (
                "a: aim -> hit; b: map -> aim; c = a b",
                vec![
                    Reciprocal { roles: ["a", "b"], with: "c" },
                    Sub { role: "a", of: "c" },
                    Sub { role: "b", of: "c" },
                ],
            ),
        ] {
            assert_eq!(ontology(concepts, roles).relations(), expected, "{roles}");
        }
    }

    #[test]
    fn wider_constraints_make_a_substitute_of_an_identical_role() {
        let mut roles = roles("a: -> hit; b: -> hit");
        for (role, max) in roles.values_mut().zip([30.0, 50.0]) {
            role.constraints.insert("range".into(), Constraint::Range { min: None, max: Some(max) });
        }
        let ontology = Ontology::new(concepts("hit").unwrap(), &roles).unwrap();
        assert_eq!(ontology.relations(), [Substitute { role: "b", of: "a" }]);
    }
}
