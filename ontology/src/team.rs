//! Providers, and the teams that are made of them.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::constraints::Constraints;
use crate::error::OntologyError;
use crate::roles::RoleId;

/// What a provider says of itself, which need not be true.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Advert {
    /// What it costs to have in a team.
    pub cost: f64,
    /// The share of requests that it answers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reliability: Option<f64>,
    /// The share of those that go well.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quality: Option<f64>,
    /// Any other labels, for the naive-bayes scorer to learn the worth of.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub features: BTreeMap<String, String>,
    /// What is true of it now, for the `requires` of roles.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub facts: Constraints,
    /// For the lu scorer: the likelihoods of reliability and of quality where a team is rejected.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub if_rejected: Option<[f64; 2]>,
}

impl Default for Advert {
    fn default() -> Self {
        Self {
            cost: 1.0,
            reliability: None,
            quality: None,
            features: BTreeMap::new(),
            facts: Constraints::new(),
            if_rejected: None,
        }
    }
}

impl Advert {
    /// Large enough for any price, and small enough that a team's costs add up exactly.
    const MAX_COST: f64 = 1e9;

    /// Checks that each number is in its range.
    #[doc(hidden)]
    pub fn check(&self) -> Result<(), OntologyError> {
        check_range("cost", self.cost, Self::MAX_COST)?;
        if let Some(reliability) = self.reliability {
            check_range("reliability", reliability, 1.0)?;
        }
        if let Some(quality) = self.quality {
            check_range("quality", quality, 1.0)?;
        }
        if let Some([reliability, quality]) = self.if_rejected {
            check_range("if_rejected", reliability, 1.0)?;
            check_range("if_rejected", quality, 1.0)?;
        }
        Ok(())
    }
}

fn check_range(key: &str, value: f64, max: f64) -> Result<(), OntologyError> {
    if (0.0..=max).contains(&value) {
        return Ok(());
    }
    Err(OntologyError::invalid(
        key,
        format!("`{value}` is out of range"),
        format!("give a value from 0 to {max}"),
    ))
}

/// Somebody's offer of one role. One name may offer several roles, but fills one slot of a team.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Provider<'a> {
    /// Who offers.
    pub name: &'a str,
    /// What is offered.
    pub role: RoleId,
    /// What it says of itself.
    pub advert: &'a Advert,
    /// Its way to where the team is wanted, if the request has a place and the provider has said where it is.
    pub trip: Option<Trip>,
}

/// A provider's way to the place of a request.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Trip {
    /// Where the provider sets out from.
    pub from: [f32; 3],
    /// The length of the route.
    pub metres: f64,
    /// How long it takes to get there, with any wait until it is free.
    pub seconds: f64,
}

impl Trip {
    /// A trip of this length and duration.
    pub fn new(from: [f32; 3], metres: f64, seconds: f64) -> Self {
        Self { from, metres, seconds }
    }
}

impl<'a> Provider<'a> {
    /// `name` offers `role`.
    pub fn new(name: &'a str, role: RoleId, advert: &'a Advert) -> Self {
        Self { name, role, advert, trip: None }
    }

    /// The same offer, with the provider's way to the request's place.
    pub fn travelling(self, trip: Option<Trip>) -> Self {
        Self { trip, ..self }
    }
}

/// A candidate team: an AND of ORs. Every choice of one provider from each slot is a valid team.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Team {
    /// The team in Lu's notation, such as `AND(a, OR(b, c))`.
    pub expression: String,
    /// The cost of the first provider of each slot.
    #[serde(default)]
    pub cost: f64,
    /// The probability, by the scorer, that the team is the one to accept.
    pub accept: f64,
    /// How much of the request a partial match meets.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub degree: Option<f64>,
    /// Each slot's interchangeable providers, the preferred one first, in an order in which the slots can run.
    pub slots: Vec<Vec<String>>,
    /// The role of each of those providers.
    #[serde(default)]
    pub roles: Vec<Vec<String>>,
}

/// Writes a team in Lu's notation, such as `AND(a, OR(b, c))`.
pub(crate) fn expression(slots: &[Vec<String>]) -> String {
    let terms = slots.iter().map(|slot| join("OR", slot.iter().map(|name| quote_if_needed(name)).collect()));
    join("AND", terms.collect())
}

/// Quotes a name that holds any of the notation's own punctuation.
fn quote_if_needed(name: &str) -> String {
    if name.contains([',', '(', ')', '"']) { format!("{name:?}") } else { name.to_owned() }
}

/// A single term needs no operator.
fn join(operator: &str, terms: Vec<String>) -> String {
    match &terms[..] {
        [only] => only.clone(),
        _ => format!("{operator}({})", terms.join(", ")),
    }
}
