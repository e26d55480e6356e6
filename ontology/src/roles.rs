//! Roles as in section 2 of Lu, "Team Formation in Agent-Based Computer Games": a name, inputs, outputs, constraints
//! and sub-roles.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::concepts::{ConceptId, Concepts};
use crate::constraints::{self, Constraint, Constraints};
use crate::error::OntologyError;
use crate::hierarchy::{HierarchyError, MAX_LINKS, lineages};

/// Bounds the memory and time that a file of roles can ask for.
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
    /// Its preconditions: what a provider must say of itself to be given the role, such as `holding = "bomb"`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub requires: Constraints,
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

/// A role's index in its [`Ontology`].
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
    /// What must be true of its provider.
    pub requires: Constraints,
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
    all_parts: Vec<Vec<u32>>,
}

impl Ontology {
    /// Checks a file's `[roles]` against its concepts.
    pub fn new(concepts: Concepts, specs: &BTreeMap<String, RoleSpec>) -> Result<Self, OntologyError> {
        check_counts(specs)?;
        let names: Vec<&String> = specs.keys().collect();
        let mut roles = Vec::with_capacity(specs.len());
        for (name, spec) in specs {
            roles.push(describe(name, spec, &concepts, &names)?);
        }
        let parts: Vec<Vec<usize>> =
            roles.iter().map(|role| role.parts.iter().map(|part| part.0).collect()).collect();
        let all_parts = lineages(&parts).map_err(|error| match error {
            HierarchyError::Cycle(cycle) => {
                OntologyError::CycleOfParts(cycle.into_iter().map(|index| names[index].clone()).collect())
            }
            HierarchyError::TooDeep | HierarchyError::TooManyLinks => {
                OntologyError::invalid("roles", "the parts nest too deep", "make roles of fewer parts")
            }
        })?;
        let mut ontology = Self { concepts, roles, all_parts };
        ontology.compose_all()?;
        Ok(ontology)
    }

    /// Gives each composite role what it has from its parts, and checks that the result is not too large.
    fn compose_all(&mut self) -> Result<(), OntologyError> {
        // A whole has more parts at any depth than each of its parts has, so this order does parts first.
        let mut order: Vec<usize> = (0..self.roles.len()).collect();
        order.sort_by_key(|&role| self.all_parts[role].len());
        let mut links = 0;
        for role in order {
            if !self.roles[role].parts.is_empty() {
                self.roles[role] = self.compose(&self.roles[role])?;
            }
            links += self.links_of(role);
            if links > MAX_LINKS {
                let help =
                    format!("all roles together may take and give {MAX_LINKS} concepts, ancestors included");
                return Err(OntologyError::invalid("roles", "the roles have too many concepts", help));
            }
        }
        Ok(())
    }

    /// How many needs a role has and satisfies. A search for teams keeps them all in memory.
    fn links_of(&self, role: usize) -> usize {
        let RoleDescription { inputs, outputs, .. } = &self.roles[role];
        inputs.len() + outputs.iter().map(|&output| self.concepts.lineage(output).count()).sum::<usize>()
    }

    /// Runs a role's parts in data-flow order. The whole supplies all their outputs, and needs the inputs that no
    /// earlier part supplies.
    fn compose(&self, declared: &RoleDescription) -> Result<RoleDescription, OntologyError> {
        let mut whole = declared.clone();
        let mut waiting: Vec<&RoleDescription> = declared.parts.iter().map(|&part| self.role(part)).collect();
        let mut available = declared.inputs.clone();
        while !waiting.is_empty() {
            let part = waiting.remove(self.next_part(&waiting, &available));
            let lacking = self.lacking_inputs(part, &available);
            whole.inputs.extend(&lacking);
            whole.outputs.extend(&part.outputs);
            available.extend(&lacking);
            available.extend(&part.outputs);
            for (fact, wanted) in &part.requires {
                whole.requires.entry(fact.clone()).or_insert_with(|| wanted.clone());
            }
            inherit_constraints(&mut whole, part, &declared.constraints)?;
        }
        for concepts in [&mut whole.inputs, &mut whole.outputs] {
            concepts.sort_unstable();
            concepts.dedup();
        }
        Ok(whole)
    }

    /// The index of the first part that lacks nothing which another waiting part would supply. Where the parts all
    /// wait for one another, it is 0, and that part takes its inputs from outside.
    fn next_part(&self, waiting: &[&RoleDescription], available: &[ConceptId]) -> usize {
        let waits_for_another = |index: usize| {
            let lacking = self.lacking_inputs(waiting[index], available);
            let mut others = waiting.iter().enumerate().filter(|&(other, _)| other != index);
            others.any(|(_, part)| {
                lacking.iter().any(|&input| self.concepts.any_satisfies(&part.outputs, input))
            })
        };
        (0..waiting.len()).find(|&index| !waits_for_another(index)).unwrap_or(0)
    }

    fn lacking_inputs(&self, role: &RoleDescription, available: &[ConceptId]) -> Vec<ConceptId> {
        role.inputs.iter().copied().filter(|&input| !self.concepts.any_satisfies(available, input)).collect()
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

    /// Whether a provider that states these `facts` meets the role's preconditions.
    pub fn may_play(&self, role: RoleId, facts: &Constraints) -> bool {
        let is_met = |(fact, wanted): (&String, &Constraint)| {
            facts.get(fact).is_some_and(|stated| stated.meets(wanted))
        };
        self.role(role).requires.iter().all(is_met)
    }

    /// Whether `whole` is `part`, or is declared to be made of it at any depth.
    pub(crate) fn contains(&self, whole: RoleId, part: RoleId) -> bool {
        self.all_parts[whole.0].binary_search(&(part.0 as u32)).is_ok()
    }
}

/// Looks up the concepts and parts that a role names. `role_names` is sorted.
fn describe(
    name: &str,
    spec: &RoleSpec,
    concepts: &Concepts,
    role_names: &[&String],
) -> Result<RoleDescription, OntologyError> {
    constraints::check(&format!("roles.{name}.constraints"), &spec.constraints)?;
    constraints::check(&format!("roles.{name}.requires"), &spec.requires)?;
    let inputs = concepts.resolve(|| format!("roles.{name}.inputs"), &spec.inputs)?;
    let outputs = concepts.resolve(|| format!("roles.{name}.outputs"), &spec.outputs)?;
    let mut parts = Vec::new();
    for part in &spec.parts {
        let Ok(index) = role_names.binary_search(&part) else {
            return Err(OntologyError::UnknownRole {
                key: format!("roles.{name}.parts"),
                name: part.clone(),
            });
        };
        parts.push(RoleId(index));
    }
    Ok(RoleDescription {
        name: name.to_owned(),
        inputs,
        outputs,
        constraints: spec.constraints.clone(),
        requires: spec.requires.clone(),
        parts,
    })
}

/// Narrows the whole's constraints to what a part allows. Those that the whole has `declared` itself are kept as
/// they are.
fn inherit_constraints(
    whole: &mut RoleDescription,
    part: &RoleDescription,
    declared: &Constraints,
) -> Result<(), OntologyError> {
    for (name, of_part) in &part.constraints {
        if declared.contains_key(name) {
            continue;
        }
        let so_far = whole.constraints.get(name).unwrap_or(of_part);
        let Some(common) = so_far.intersection(of_part) else {
            return Err(OntologyError::invalid(
                format!("roles.{}.parts", whole.name),
                format!("its parts disagree on `{name}`"),
                "give the role that constraint itself",
            ));
        };
        whole.constraints.insert(name.clone(), common);
    }
    Ok(())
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
