//! Requests, and Lu's five ways of matching a role with one (section 2.2).

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::concepts::ConceptId;
use crate::constraints::{self, Constraints};
use crate::error::OntologyError;
use crate::roles::{Ontology, RoleDescription, RoleId};

/// A matchmaking strategy. All but the last look for one provider.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Matching {
    /// It can work from the inputs, and supplies the outputs.
    Io,
    /// It states and meets each constraint.
    Constraint,
    /// It has just these inputs and outputs, by any name, and meets the constraints.
    Exact,
    /// It supplies some of the outputs, and meets enough of the request.
    Partial,
    /// Providers whose outputs feed one another's inputs, none of which goes against a constraint.
    #[default]
    Cooperative,
}

/// What a request asks for, as a file says it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct NeedSpec {
    /// The concepts that the requester brings.
    pub inputs: Vec<String>,
    /// The concepts that the team must supply.
    pub outputs: Vec<String>,
    /// In place of `outputs`: concepts, each with how many members must supply it. A member supplies only one.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub needs: BTreeMap<String, usize>,
    /// What must be true of its members' roles.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub constraints: Constraints,
    /// How roles are matched with it.
    pub strategy: Matching,
    /// The least share of the request that a partial match must meet.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min_degree: Option<f64>,
}

/// What a requester has, and what it wants.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Need {
    /// The concepts that the requester brings.
    pub inputs: Vec<ConceptId>,
    /// The concepts that the team must supply.
    pub outputs: Vec<ConceptId>,
    /// What must be true of its members' roles.
    pub constraints: Constraints,
    /// How roles are matched with it.
    pub strategy: Matching,
    min_degree: f64,
    /// The concept that each member must supply, where the request counts its members. Otherwise it is empty.
    pub(crate) members: Vec<ConceptId>,
}

/// The most members that a request's `needs` may add up to.
const MAX_MEMBERS: usize = 100;

impl Ontology {
    /// Checks a request, and looks up its concepts. `key` is the request's own, for errors.
    pub fn need(&self, key: &str, spec: &NeedSpec) -> Result<Need, OntologyError> {
        let refuse = |field: &str, message: &str, help: &str| {
            Err(OntologyError::invalid(format!("{key}.{field}"), message, help))
        };
        let is_by_constraint = spec.strategy == Matching::Constraint;
        constraints::check(&format!("{key}.constraints"), &spec.constraints)?;
        let members = self.members_needed(key, spec)?;
        if spec.outputs.is_empty() && members.is_empty() && !is_by_constraint {
            return refuse("outputs", "the request asks for nothing", "list the concepts that it wants");
        }
        if spec.constraints.is_empty() && is_by_constraint {
            return refuse(
                "strategy",
                "there are no constraints to match",
                "add `constraints`, or choose another strategy",
            );
        }
        for name in spec.constraints.keys() {
            if !self.roles().any(|role| role.constraints.contains_key(name)) {
                let help = "check its spelling, or give it to a role";
                return refuse(&format!("constraints.{name}"), "no role has this constraint", help);
            }
        }
        if let Some(degree) = spec.min_degree {
            if spec.strategy != Matching::Partial {
                let help = "remove it, or add strategy = \"partial\"";
                return refuse("min_degree", "only a partial match has a degree", help);
            }
            if !(0.0..=1.0).contains(&degree) {
                return refuse(
                    "min_degree",
                    &format!("`{degree}` is out of range"),
                    "give a value from 0 to 1",
                );
            }
        }
        let mut outputs = self.concepts().resolve(|| format!("{key}.outputs"), &spec.outputs)?;
        for concept in &members {
            if !outputs.contains(concept) {
                outputs.push(*concept);
            }
        }
        Ok(Need {
            members,
            inputs: self.concepts().resolve(|| format!("{key}.inputs"), &spec.inputs)?,
            outputs,
            constraints: spec.constraints.clone(),
            strategy: spec.strategy,
            min_degree: spec.min_degree.unwrap_or(0.0),
        })
    }

    /// Spells out a request's `needs` as one concept for each member.
    fn members_needed(&self, key: &str, spec: &NeedSpec) -> Result<Vec<ConceptId>, OntologyError> {
        let key = format!("{key}.needs");
        let mut members = Vec::new();
        for (name, &count) in &spec.needs {
            if !spec.outputs.is_empty() || spec.strategy != Matching::Cooperative {
                let message = "`needs` goes with neither `outputs` nor a `strategy`";
                return Err(OntologyError::invalid(
                    key,
                    message,
                    "list every concept under `needs`, and remove those keys",
                ));
            }
            if count == 0 || count > MAX_MEMBERS - members.len() {
                let help = format!("give 1 or more, and at most {MAX_MEMBERS} in all");
                return Err(OntologyError::invalid(
                    format!("{key}.{name}"),
                    format!("a team cannot have {count} of these"),
                    help,
                ));
            }
            let concept = self.concepts().resolve(|| key.clone(), std::slice::from_ref(name))?[0];
            members.extend(std::iter::repeat_n(concept, count));
        }
        Ok(members)
    }

    /// How well a role matches, from 0 to 1, if it matches at all. Only a partial match is ever less than 1.
    /// For a cooperative match it says only whether the role may take part.
    pub fn degree(&self, role: RoleId, need: &Need) -> Option<f64> {
        let concepts = self.concepts();
        let role = self.role(role);
        let meets_all_constraints = || constraints_met(role, need) == need.constraints.len();
        let are_equivalent =
            |one: &[ConceptId], other: &[ConceptId]| concepts.cover(one, other) && concepts.cover(other, one);
        let is_match = match need.strategy {
            Matching::Io => {
                concepts.cover(&need.inputs, &role.inputs) && concepts.cover(&role.outputs, &need.outputs)
            }
            Matching::Constraint => meets_all_constraints(),
            Matching::Exact => {
                are_equivalent(&need.inputs, &role.inputs)
                    && are_equivalent(&need.outputs, &role.outputs)
                    && meets_all_constraints()
            }
            Matching::Cooperative => !violates_a_constraint(role, need),
            Matching::Partial => return self.partial_degree(role, need),
        };
        is_match.then_some(1.0)
    }

    /// The share that is met of the request's outputs, the role's inputs and the request's constraints, all counted
    /// together. A role that supplies none of the outputs does not match.
    fn partial_degree(&self, role: &RoleDescription, need: &Need) -> Option<f64> {
        let count_satisfied = |had: &[ConceptId], needed: &[ConceptId]| {
            needed.iter().filter(|&&concept| self.concepts().any_satisfies(had, concept)).count()
        };
        let outputs_supplied = count_satisfied(&role.outputs, &need.outputs);
        let inputs_given = count_satisfied(&need.inputs, &role.inputs);
        let met = outputs_supplied + inputs_given + constraints_met(role, need);
        let total = need.outputs.len() + role.inputs.len() + need.constraints.len();
        let degree = met as f64 / total as f64;
        (outputs_supplied > 0 && degree >= need.min_degree).then_some(degree)
    }
}

/// How many of the request's constraints the role both states and meets.
fn constraints_met(role: &RoleDescription, need: &Need) -> usize {
    need.constraints
        .iter()
        .filter(|&(name, wanted)| role.constraints.get(name).is_some_and(|own| own.meets(wanted)))
        .count()
}

/// Whether the role states one of the request's constraints and does not meet it.
fn violates_a_constraint(role: &RoleDescription, need: &Need) -> bool {
    need.constraints
        .iter()
        .any(|(name, wanted)| role.constraints.get(name).is_some_and(|own| !own.meets(wanted)))
}
