//! Constraints: the properties of a role or a request besides its inputs and outputs, such as a range or a weapon.
//! Each is a set of values, and they are compared by intersection and inclusion.

use std::collections::BTreeMap;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::OntologyError;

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

/// The numbers from `min` to `max`, ends included. An open end is `f64::MIN` or `f64::MAX`.
struct Interval {
    min: f64,
    max: f64,
}

impl Constraint {
    /// The constraint as an interval, if it is numeric.
    fn interval(&self) -> Option<Interval> {
        match *self {
            Self::Number(number) => Some(Interval { min: number, max: number }),
            Self::Range { min, max } => {
                Some(Interval { min: min.unwrap_or(f64::MIN), max: max.unwrap_or(f64::MAX) })
            }
            _ => None,
        }
    }

    /// The words that the constraint allows. A flag or a numeric constraint has none.
    fn words(&self) -> &[String] {
        match self {
            Self::Word(word) => std::slice::from_ref(word),
            Self::Words(words) => words,
            _ => &[],
        }
    }

    /// Whether some value suits both constraints.
    pub fn meets(&self, other: &Self) -> bool {
        if let (Some(own), Some(theirs)) = (self.interval(), other.interval()) {
            return own.min <= theirs.max && theirs.min <= own.max;
        }
        self == other || self.words().iter().any(|word| other.words().contains(word))
    }

    /// The values that suit both constraints, if there are any.
    pub(crate) fn intersection(&self, other: &Self) -> Option<Self> {
        if !self.meets(other) {
            return None;
        }
        if other.includes(self) {
            return Some(self.clone());
        }
        if self.includes(other) {
            return Some(other.clone());
        }
        if let (Some(own), Some(theirs)) = (self.interval(), other.interval()) {
            let unless_open = |end: f64| (end.abs() < f64::MAX).then_some(end);
            let min = unless_open(own.min.max(theirs.min));
            let max = unless_open(own.max.min(theirs.max));
            return Some(Self::Range { min, max });
        }
        let shared = self.words().iter().filter(|word| other.words().contains(word));
        Some(Self::Words(shared.cloned().collect()))
    }

    /// Whether every value that suits the other constraint suits this one.
    pub(crate) fn includes(&self, other: &Self) -> bool {
        if let (Some(own), Some(theirs)) = (self.interval(), other.interval()) {
            return own.min <= theirs.min && theirs.max <= own.max;
        }
        self.meets(other) && other.words().iter().all(|word| self.words().contains(word))
    }

    /// Whether no value suits it. An empty interval is one that does not even meet itself.
    fn is_empty(&self) -> bool {
        match self {
            Self::Words(words) => words.is_empty(),
            _ => !self.meets(self),
        }
    }
}

/// Checks that some value meets each constraint. `key` is that of their table, for the error.
pub(crate) fn check(key: &str, constraints: &Constraints) -> Result<(), OntologyError> {
    for (name, constraint) in constraints {
        if constraint.is_empty() {
            return Err(OntologyError::invalid(
                format!("{key}.{name}"),
                "no value meets this constraint",
                "give at least one word, or a `min` that is not above `max`",
            ));
        }
    }
    Ok(())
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
