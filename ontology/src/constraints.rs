//! What a role or a request says of itself besides its inputs and outputs.

use std::collections::BTreeMap;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::OntologyError;

/// Constraints by name.
pub type Constraints = BTreeMap<String, Constraint>;

/// The values that something can take. A role meets a request's constraint if they have a value in common.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "give a number, true or false, text, a list of texts, or { min = 1, max = 2 }"
)]
#[non_exhaustive]
pub enum Constraint {
    /// Yes or no.
    Flag(bool),
    /// One number.
    Number(f64),
    /// One word.
    Word(String),
    /// Any of several words.
    Words(Vec<String>),
    /// Any number in a range, ends included.
    Range {
        /// The least.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        min: Option<f64>,
        /// The most.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        max: Option<f64>,
    },
}

impl Constraint {
    fn range(&self) -> Option<(f64, f64)> {
        match *self {
            Self::Number(number) => Some((number, number)),
            Self::Range { min, max } => Some((min.unwrap_or(f64::MIN), max.unwrap_or(f64::MAX))),
            _ => None,
        }
    }

    fn words(&self) -> &[String] {
        match self {
            Self::Word(word) => std::slice::from_ref(word),
            Self::Words(words) => words,
            _ => &[],
        }
    }

    /// Whether some value suits both.
    pub fn meets(&self, other: &Self) -> bool {
        match self.range().zip(other.range()) {
            Some((own, other)) => own.0 <= other.1 && other.0 <= own.1,
            None => self == other || self.words().iter().any(|word| other.words().contains(word)),
        }
    }

    /// The values that suit both, if there are any.
    pub(crate) fn common(&self, other: &Self) -> Option<Self> {
        let bound = |value: f64| (value.abs() < f64::MAX).then_some(value);
        self.meets(other).then(|| match self.range().zip(other.range()) {
            _ if other.includes(self) => self.clone(),
            _ if self.includes(other) => other.clone(),
            Some((own, other)) => {
                Self::Range { min: bound(own.0.max(other.0)), max: bound(own.1.min(other.1)) }
            }
            None => Self::Words(
                self.words().iter().filter(|word| other.words().contains(word)).cloned().collect(),
            ),
        })
    }

    /// Whether every value that suits the other suits this.
    pub(crate) fn includes(&self, other: &Self) -> bool {
        match self.range().zip(other.range()) {
            Some((own, other)) => own.0 <= other.0 && other.1 <= own.1,
            None => self.meets(other) && other.words().iter().all(|word| self.words().contains(word)),
        }
    }
}

pub(crate) fn check(key: &str, constraints: &Constraints) -> Result<(), OntologyError> {
    let is_empty = |constraint: &Constraint| match constraint {
        Constraint::Words(words) => words.is_empty(),
        other => !other.meets(other),
    };
    match constraints.iter().find(|(_, constraint)| is_empty(constraint)) {
        Some((name, _)) => Err(OntologyError::invalid(
            format!("{key}.constraints.{name}"),
            "no value meets this constraint",
            "give at least one word, or a `min` that is not above `max`",
        )),
        None => Ok(()),
    }
}

impl fmt::Display for Constraint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Flag(flag) => write!(formatter, "{flag}"),
            Self::Number(number) => write!(formatter, "{number}"),
            Self::Word(_) | Self::Words(_) => formatter.write_str(&self.words().join(" or ")),
            Self::Range { min: Some(min), max: Some(max) } => write!(formatter, "{min} to {max}"),
            Self::Range { min: Some(min), .. } => write!(formatter, "at least {min}"),
            Self::Range { max: Some(max), .. } => write!(formatter, "at most {max}"),
            Self::Range { .. } => formatter.write_str("any number"),
        }
    }
}
