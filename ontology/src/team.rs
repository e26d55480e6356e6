//! Teams: an AND of ORs.

use serde::{Deserialize, Serialize};

/// One role to fill, with the providers that could fill it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Slot {
    /// The role's name in the ontology.
    pub role: String,
    /// Interchangeable providers, the preferred one first. Never empty.
    pub providers: Vec<String>,
}

impl Slot {
    /// A slot for `role`, to be offered to `providers` in turn.
    pub fn new(role: &str, providers: &[&str]) -> Self {
        Self { role: role.to_owned(), providers: providers.iter().map(|&name| name.to_owned()).collect() }
    }
}

/// A candidate team. Every choice of one provider from each slot is a valid team.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Team {
    /// The team in Lu's notation, such as `AND(a, OR(b, c))`.
    pub expression: String,
    /// The probability, by the scorer, that the team is the one to accept.
    pub accept: f64,
    /// The slots, in an order in which they can run.
    pub slots: Vec<Slot>,
}

impl Team {
    pub(crate) fn new(slots: Vec<Slot>, accept: f64) -> Self {
        let terms: Vec<String> = slots.iter().map(|slot| join("OR", &slot.providers)).collect();
        Self { expression: join("AND", &terms), accept, slots }
    }
}

fn join(operator: &str, terms: &[String]) -> String {
    match terms {
        [only] => only.clone(),
        _ => format!("{operator}({})", terms.join(", ")),
    }
}
