//! Roles as Lu's section 2 has them: a name, inputs, outputs, constraints and sub-roles.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::hierarchy::{Flaw, MAX_LINKS, lineages};
use crate::{ConceptId, Concepts, Constraints, OntologyError, constraints};

const MAX_ROLES: usize = 100_000;
/// The work of putting a role's parts in order grows with the cube of their number.
const MAX_PARTS: usize = 100;

/// A role as a file or a game declares it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct RoleSpec {
    /// The concepts that the role needs before it can work.
    pub inputs: Vec<String>,
    /// The concepts that it supplies.
    pub outputs: Vec<String>,
    /// What else is true of it, for requests to ask about.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub constraints: Constraints,
    /// The roles that it is made of. It supplies all that they do, and needs what they cannot give one another.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<String>,
}

impl RoleSpec {
    /// A role that turns `inputs` into `outputs`.
    pub fn new(inputs: &[&str], outputs: &[&str]) -> Self {
        let owned = |names: &[&str]| names.iter().map(|&name| name.to_owned()).collect();
        Self { inputs: owned(inputs), outputs: owned(outputs), ..Self::default() }
    }
}

/// A role's place in its [`Ontology`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RoleId(pub(crate) usize);

/// A role whose concepts have been looked up, with what it has from its parts.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct RoleDescription {
    /// What the role is called.
    pub name: String,
    /// What it needs.
    pub inputs: Vec<ConceptId>,
    /// What it supplies.
    pub outputs: Vec<ConceptId>,
    /// What else is true of it.
    pub constraints: Constraints,
    /// The roles that it is declared to be made of.
    pub parts: Vec<RoleId>,
}

/// Concepts, and the roles described in terms of them.
#[derive(Debug, Clone, Default)]
pub struct Ontology {
    concepts: Concepts,
    /// Sorted by name.
    roles: Vec<RoleDescription>,
    /// Each role's parts at any depth, and itself, sorted.
    wholes: Vec<Vec<u32>>,
}

impl Ontology {
    /// Checks a file's `[roles]` against its concepts.
    pub fn new(concepts: Concepts, specs: &BTreeMap<String, RoleSpec>) -> Result<Self, OntologyError> {
        check_counts(specs)?;
        let names: Vec<&String> = specs.keys().collect();
        let describe = |(name, spec): (&String, &RoleSpec)| {
            let part = |part: &String| {
                let unknown =
                    |_| OntologyError::UnknownRole { key: format!("roles.{name}.parts"), name: part.clone() };
                names.binary_search(&part).map(RoleId).map_err(unknown)
            };
            constraints::check(&format!("roles.{name}"), &spec.constraints)?;
            Ok(RoleDescription {
                name: name.clone(),
                inputs: concepts.resolve(|| format!("roles.{name}.inputs"), &spec.inputs)?,
                outputs: concepts.resolve(|| format!("roles.{name}.outputs"), &spec.outputs)?,
                constraints: spec.constraints.clone(),
                parts: spec.parts.iter().map(part).collect::<Result<_, _>>()?,
            })
        };
        let roles: Vec<RoleDescription> = specs.iter().map(describe).collect::<Result<_, OntologyError>>()?;
        let parts: Vec<Vec<usize>> =
            roles.iter().map(|role| role.parts.iter().map(|part| part.0).collect()).collect();
        let wholes = lineages(&parts).map_err(|flaw| match flaw {
            Flaw::Cycle(ring) => {
                OntologyError::CycleOfParts(ring.into_iter().map(|place| names[place].clone()).collect())
            }
            Flaw::TooDeep | Flaw::TooManyLinks => {
                OntologyError::invalid("roles", "the parts nest too deep", "make roles of fewer parts")
            }
        })?;
        let mut ontology = Self { concepts, roles, wholes };
        // A whole has more parts than any of its parts, so this order does parts first.
        let mut composite: Vec<usize> = (0..parts.len()).filter(|&role| !parts[role].is_empty()).collect();
        composite.sort_by_key(|&role| ontology.wholes[role].len());
        let mut links = 0;
        let simple = (0..parts.len()).filter(|&role| parts[role].is_empty());
        for role in simple.chain(composite) {
            if !parts[role].is_empty() {
                ontology.compose(role)?;
            }
            links += ontology.links_of(role);
            if links > MAX_LINKS {
                let help =
                    format!("all roles together may take and give {MAX_LINKS} concepts, ancestors included");
                return Err(OntologyError::invalid("roles", "the roles have too many concepts", help));
            }
        }
        Ok(ontology)
    }

    /// How many needs a role has and satisfies. A search for teams keeps them all in memory.
    fn links_of(&self, role: usize) -> usize {
        let RoleDescription { inputs, outputs, .. } = &self.roles[role];
        inputs.len() + outputs.iter().map(|&output| self.concepts.lineage(output).count()).sum::<usize>()
    }

    fn compose(&mut self, role: usize) -> Result<(), OntologyError> {
        let mut whole = self.roles[role].clone();
        let mut waiting: Vec<&RoleDescription> = whole.parts.iter().map(|&part| self.role(part)).collect();
        let mut available = whole.inputs.clone();
        while !waiting.is_empty() {
            let lacks = |part: &RoleDescription| -> Vec<ConceptId> {
                part.inputs
                    .iter()
                    .copied()
                    .filter(|&input| !self.concepts.any_satisfies(&available, input))
                    .collect()
            };
            let comes_later = |input: &ConceptId| {
                waiting.iter().any(|part| self.concepts.any_satisfies(&part.outputs, *input))
            };
            // Where parts wait for one another, the first takes its inputs from outside.
            let part = waiting
                .remove(waiting.iter().position(|part| !lacks(part).iter().any(comes_later)).unwrap_or(0));
            let lacking = lacks(part);
            whole.inputs.extend(&lacking);
            available.extend(lacking.iter().chain(&part.outputs));
            whole.outputs.extend(&part.outputs);
            for (name, theirs) in
                part.constraints.iter().filter(|(name, _)| !self.roles[role].constraints.contains_key(*name))
            {
                let clash = || {
                    let (key, message) =
                        (format!("roles.{}.parts", whole.name), format!("its parts disagree on `{name}`"));
                    OntologyError::invalid(key, message, "give the role that constraint itself")
                };
                let common =
                    whole.constraints.get(name).unwrap_or(theirs).common(theirs).ok_or_else(clash)?;
                whole.constraints.insert(name.clone(), common);
            }
        }
        for concepts in [&mut whole.inputs, &mut whole.outputs] {
            concepts.sort_unstable();
            concepts.dedup();
        }
        self.roles[role] = whole;
        Ok(())
    }

    /// The hierarchy of concepts.
    pub fn concepts(&self) -> &Concepts {
        &self.concepts
    }

    /// The role of that name.
    pub fn role_id(&self, name: &str) -> Option<RoleId> {
        self.roles.binary_search_by(|role| role.name.as_str().cmp(name)).ok().map(RoleId)
    }

    /// The description of a role.
    pub fn role(&self, role: RoleId) -> &RoleDescription {
        &self.roles[role.0]
    }

    /// Every role, in order of name.
    pub fn roles(&self) -> impl ExactSizeIterator<Item = &RoleDescription> {
        self.roles.iter()
    }

    /// Whether one of the role's outputs satisfies a need for the concept.
    pub fn supplies(&self, role: RoleId, concept: ConceptId) -> bool {
        self.concepts.any_satisfies(&self.role(role).outputs, concept)
    }

    /// Whether `whole` is `part`, or is declared to be made of it at any depth.
    pub(crate) fn contains(&self, whole: RoleId, part: RoleId) -> bool {
        self.wholes[whole.0].binary_search(&(part.0 as u32)).is_ok()
    }
}

fn check_counts(specs: &BTreeMap<String, RoleSpec>) -> Result<(), OntologyError> {
    if specs.len() > MAX_ROLES {
        let message = format!("{} roles are too many", specs.len());
        return Err(OntologyError::invalid("roles", message, format!("declare at most {MAX_ROLES}")));
    }
    match specs.iter().find(|(_, spec)| spec.parts.len() > MAX_PARTS) {
        Some((name, _)) => Err(OntologyError::invalid(
            format!("roles.{name}.parts"),
            format!("a role may have at most {MAX_PARTS} parts"),
            "gather some of them into a role of their own",
        )),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::{ontology, roles, words};

    #[test]
    fn a_whole_supplies_what_its_parts_do_and_needs_what_they_cannot_give_one_another() {
        let ontology = ontology(
            "a; b; c; d; e",
            "all = pair last; pair = second first; first: a -> b; second: b -> c; last: c d -> e",
        );
        let whole = ontology.role(ontology.role_id("all").unwrap());
        let names = |concepts: &[ConceptId]| {
            concepts.iter().map(|&id| ontology.concepts().name(id)).collect::<String>()
        };
        assert_eq!([names(&whole.inputs), names(&whole.outputs)], ["ad", "bce"]);
    }

    #[test]
    fn a_whole_has_what_its_parts_constraints_have_in_common() {
        use crate::Constraint::{Number, Range};
        let whole = |constraints: [crate::Constraint; 2]| {
            let mut roles = roles("x: ->; y: ->; z = x y");
            roles
                .values_mut()
                .zip(constraints)
                .for_each(|(role, constraint)| role.constraints = [("range".into(), constraint)].into());
            Ontology::new(Concepts::default(), &roles)
                .map(|ontology| ontology.roles[2].constraints["range"].to_string())
        };
        assert_eq!(
            whole([Range { min: Some(1.0), max: None }, Range { min: None, max: Some(5.0) }]).unwrap(),
            "1 to 5"
        );
        assert!(whole([Number(1.0), Number(2.0)]).is_err());
    }

    #[test]
    fn a_role_cannot_be_part_of_itself() {
        let error = Ontology::new(Concepts::default(), &roles("x = y; y = x")).unwrap_err();
        assert_eq!(error, OntologyError::CycleOfParts(words("x y x")));
    }
}
