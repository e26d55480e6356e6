//! Requests, and Lu's five ways of matching a role with one (section 2.2).

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{ConceptId, Constraints, Ontology, OntologyError, RoleId, constraints};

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
}

impl Ontology {
    /// Checks a request, and looks up its concepts. `key` is the request's own, for errors.
    pub fn need(&self, key: &str, spec: &NeedSpec) -> Result<Need, OntologyError> {
        let refuse = |field: &str, message: &str, help: &str| {
            Err(OntologyError::invalid(format!("{key}.{field}"), message, help))
        };
        let is_by_constraint = spec.strategy == Matching::Constraint;
        constraints::check(key, &spec.constraints)?;
        if spec.outputs.is_empty() && !is_by_constraint {
            return refuse("outputs", "the request asks for nothing", "list the concepts that it wants");
        }
        if spec.constraints.is_empty() && is_by_constraint {
            return refuse(
                "strategy",
                "there are no constraints to match",
                "add `constraints`, or choose another strategy",
            );
        }
        if let Some(name) = spec
            .constraints
            .keys()
            .find(|name| !self.roles().any(|role| role.constraints.contains_key(*name)))
        {
            return refuse(
                &format!("constraints.{name}"),
                "no role has this constraint",
                "check its spelling, or give it to a role",
            );
        }
        match spec.min_degree {
            Some(_) if spec.strategy != Matching::Partial => refuse(
                "min_degree",
                "only a partial match has a degree",
                "remove it, or add strategy = \"partial\"",
            ),
            Some(degree) if !(0.0..=1.0).contains(&degree) => {
                refuse("min_degree", &format!("`{degree}` is out of range"), "give a value from 0 to 1")
            }
            min_degree => Ok(Need {
                inputs: self.concepts().resolve(|| format!("{key}.inputs"), &spec.inputs)?,
                outputs: self.concepts().resolve(|| format!("{key}.outputs"), &spec.outputs)?,
                constraints: spec.constraints.clone(),
                strategy: spec.strategy,
                min_degree: min_degree.unwrap_or(0.0),
            }),
        }
    }

    /// How well a role matches, from 0 to 1, if it matches at all. Only a partial match is ever less than 1.
    /// For a cooperative match it says only whether the role may take part.
    pub fn degree(&self, role: RoleId, need: &Need) -> Option<f64> {
        let (concepts, role) = (self.concepts(), self.role(role));
        let verdicts = || {
            need.constraints
                .iter()
                .map(|(name, wanted)| role.constraints.get(name).map(|own| own.meets(wanted)))
        };
        let meets_all = || verdicts().all(|verdict| verdict == Some(true));
        let is_same =
            |one: &[ConceptId], other: &[ConceptId]| concepts.cover(one, other) && concepts.cover(other, one);
        let is_match = match need.strategy {
            Matching::Io => {
                concepts.cover(&need.inputs, &role.inputs) && concepts.cover(&role.outputs, &need.outputs)
            }
            Matching::Constraint => meets_all(),
            Matching::Exact => {
                is_same(&need.inputs, &role.inputs) && is_same(&need.outputs, &role.outputs) && meets_all()
            }
            Matching::Cooperative => verdicts().all(|verdict| verdict != Some(false)),
            Matching::Partial => {
                let count = |had: &[ConceptId], needed: &[ConceptId]| {
                    needed.iter().filter(|&&need| concepts.any_satisfies(had, need)).count()
                };
                let supplied = count(&role.outputs, &need.outputs);
                let met = supplied
                    + count(&need.inputs, &role.inputs)
                    + verdicts().filter(|verdict| *verdict == Some(true)).count();
                let degree =
                    met as f64 / (need.outputs.len() + role.inputs.len() + need.constraints.len()) as f64;
                return (supplied > 0 && degree >= need.min_degree).then_some(degree);
            }
        };
        is_match.then_some(1.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Constraint;
    use crate::fixtures::{concepts, roles, words};

    #[test]
    fn each_strategy_matches_its_own_roles() {
        let mut roles = roles(
            "plain: map -> seen; renamed: chart -> glimpse; finer: -> flag-seen; short: map -> seen; needy: map radio -> seen; idle: -> radio",
        );
        for (name, range) in [("renamed", 50.0), ("finer", 60.0), ("short", 10.0), ("idle", 40.0)] {
            roles.get_mut(name).unwrap().constraints.insert("range".into(), Constraint::Number(range));
        }
        let concepts = concepts("map; radio; seen; flag-seen: seen; chart = map; glimpse = seen").unwrap();
        let ontology = Ontology::new(concepts, &roles).unwrap();
        for (strategy, min_degree, expected) in [
            (Matching::Io, None, "finer plain renamed short"),
            (Matching::Constraint, None, "finer idle renamed"),
            (Matching::Exact, None, "renamed"),
            (Matching::Partial, None, "finer needy=0.50 plain=0.67 renamed short=0.67"),
            (Matching::Partial, Some(0.6), "finer plain=0.67 renamed short=0.67"),
            (Matching::Cooperative, None, "finer idle needy plain renamed"),
        ] {
            let constraints = [("range".into(), Constraint::Range { min: Some(30.0), max: None })].into();
            let spec =
                NeedSpec { inputs: words("map"), outputs: words("seen"), constraints, strategy, min_degree };
            let need = ontology.need("request", &spec).unwrap();
            let matched = roles.keys().filter_map(|name| {
                let degree = ontology.degree(ontology.role_id(name)?, &need)?;
                Some(format!("{name}={degree:.2}").replace("=1.00", ""))
            });
            assert_eq!(matched.collect::<Vec<_>>().join(" "), expected, "{strategy:?}");
        }
    }
}
