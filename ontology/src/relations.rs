//! Lu's five relations between roles (section 2.1), derived from their descriptions.

use serde::Serialize;

use crate::{ConceptId, Ontology, RoleId};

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
        let (all, name) = (|| (0..self.roles().len()).map(RoleId), |role| self.role(role).name.as_str());
        let mut relations = Vec::new();
        for (one, other) in all().flat_map(|one| all().skip(one.0 + 1).map(move |other| (one, other))) {
            let roles = [name(one), name(other)];
            let directed = |able: RoleId, replaced: RoleId| match self.contains(able, replaced)
                || !self.gives_all(replaced, able)
            {
                true => Relation::Sub { role: name(replaced), of: name(able) },
                false => Relation::Substitute { role: name(able), of: name(replaced) },
            };
            match (self.stands_in(one, other), self.stands_in(other, one)) {
                (true, true) => relations.push(Relation::Identical { roles }),
                (true, false) => relations.push(directed(one, other)),
                (false, true) => relations.push(directed(other, one)),
                _ if self.overlap(one, other) => relations.push(Relation::PartialSubstitute { roles }),
                _ => relations.extend(
                    (all()
                        .filter(|&whole| self.make_up(one, other, whole) || self.make_up(other, one, whole)))
                    .map(|whole| Relation::Reciprocal { roles, with: name(whole) }),
                ),
            }
        }
        relations
    }

    fn gives_all(&self, role: RoleId, of: RoleId) -> bool {
        self.concepts().cover(&self.role(role).outputs, &self.role(of).outputs)
    }

    fn stands_in(&self, role: RoleId, of: RoleId) -> bool {
        let (own, other) = (self.role(role), self.role(of));
        let is_as_free = own.constraints.len() == other.constraints.len()
            && (other.constraints.iter())
                .all(|(name, theirs)| own.constraints.get(name).is_some_and(|own| own.includes(theirs)));
        self.contains(role, of)
            || (is_as_free && self.gives_all(role, of) && self.concepts().cover(&other.inputs, &own.inputs))
    }

    fn overlap(&self, one: RoleId, other: RoleId) -> bool {
        let shares = |role: RoleId, with: RoleId| {
            self.role(role).outputs.iter().any(|&output| self.supplies(with, output))
        };
        shares(one, other) || shares(other, one)
    }

    /// Whether `first` and then `second` do the whole's work from its inputs, and both are needed.
    fn make_up(&self, first: RoleId, second: RoleId, whole: RoleId) -> bool {
        let (concepts, wanted) = (self.concepts(), self.role(whole));
        let by_either = |&output: &ConceptId| self.supplies(first, output) || self.supplies(second, output);
        let can_start = |role: RoleId| concepts.cover(&wanted.inputs, &self.role(role).inputs);
        let is_fed =
            |&input: &ConceptId| concepts.any_satisfies(&wanted.inputs, input) || self.supplies(first, input);
        wanted.outputs.iter().all(by_either)
            && can_start(first)
            && self.role(second).inputs.iter().all(is_fed)
            && ![first, second].into_iter().any(|role| can_start(role) && self.gives_all(role, whole))
    }
}

#[cfg(test)]
mod tests {
    use super::Relation::*;
    use super::*;
    use crate::Constraint;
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
