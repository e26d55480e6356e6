//! Roles as Lu's definition 1 has them: a name, inputs and outputs.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{ConceptId, Concepts, Need, OntologyError};

/// A role as a file or a game declares it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct RoleSpec {
    /// The concepts that the role needs before it can work.
    pub inputs: Vec<String>,
    /// The concepts that it supplies.
    pub outputs: Vec<String>,
}

impl RoleSpec {
    /// A role that turns `inputs` into `outputs`.
    pub fn new(inputs: &[&str], outputs: &[&str]) -> Self {
        let owned = |names: &[&str]| names.iter().map(|&name| name.to_owned()).collect();
        Self { inputs: owned(inputs), outputs: owned(outputs) }
    }
}

/// A role's place in its [`Ontology`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RoleId(usize);

/// A role whose concepts have been looked up.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct RoleDescription {
    /// What the role is called.
    pub name: String,
    /// What it needs.
    pub inputs: Vec<ConceptId>,
    /// What it supplies.
    pub outputs: Vec<ConceptId>,
}

/// Concepts, and the roles described in terms of them.
#[derive(Debug, Clone, Default)]
pub struct Ontology {
    concepts: Concepts,
    /// Sorted by name.
    roles: Vec<RoleDescription>,
}

impl Ontology {
    /// Checks and joins the `[concepts]` and `[roles]` tables of a file.
    pub fn new(
        concepts: &BTreeMap<String, Vec<String>>,
        roles: &BTreeMap<String, RoleSpec>,
    ) -> Result<Self, OntologyError> {
        let concepts = Concepts::new(concepts)?;
        let describe = |(name, spec): (&String, &RoleSpec)| {
            Ok(RoleDescription {
                name: name.clone(),
                inputs: concepts.resolve(&format!("roles.{name}.inputs"), &spec.inputs)?,
                outputs: concepts.resolve(&format!("roles.{name}.outputs"), &spec.outputs)?,
            })
        };
        let roles = roles.iter().map(describe).collect::<Result<_, OntologyError>>()?;
        Ok(Self { concepts, roles })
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
    pub fn roles(&self) -> impl Iterator<Item = &RoleDescription> {
        self.roles.iter()
    }

    /// Looks up a request's concepts. `key` is the request's own, for errors.
    pub fn need(&self, key: &str, inputs: &[String], outputs: &[String]) -> Result<Need, OntologyError> {
        Ok(Need {
            inputs: self.concepts.resolve(&format!("{key}.inputs"), inputs)?,
            outputs: self.concepts.resolve(&format!("{key}.outputs"), outputs)?,
        })
    }
}
