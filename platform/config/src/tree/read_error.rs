//! The error type through which serde reports to a [`Reader`](super::Reader). It words serde's errors for users.

use std::fmt::{self, Display};

use greenroom_world::Problem;
use serde::de::{self, Expected, Unexpected};

use super::Node;

/// A [`Problem`] that serde can use as its error.
#[derive(Debug)]
pub struct ReadError(pub(super) Problem);

impl ReadError {
    /// The error for a value of the wrong type.
    pub(super) fn wrong_type(node: &Node, expected: impl Display) -> Self {
        Self(node.wrong_type(expected))
    }

    /// Places the error at `node`, unless a value within `node` has placed it already. Finding a line takes a pass
    /// over the file, so it must not be repeated for each table around the value.
    pub(super) fn at(self, node: &Node) -> Self {
        if self.0.location().is_some() { self } else { Self(self.0.at(node.location())) }
    }

    /// Places the error at a table's entry, and adds the entry's key to the error's dotted key.
    pub(super) fn at_entry(self, key: &str, node: &Node) -> Self {
        let Self(problem) = self.at(node);
        Self(problem.at_key(key))
    }
}

impl Display for ReadError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl std::error::Error for ReadError {}

impl de::Error for ReadError {
    fn custom<T: Display>(message: T) -> Self {
        Self(Problem::new(message))
    }

    fn invalid_type(given: Unexpected, expected: &dyn Expected) -> Self {
        Self(Problem::new(format!("{given} will not do here")).help(format!("give {expected}")))
    }

    fn unknown_variant(given: &str, known: &'static [&'static str]) -> Self {
        Self(Problem::unknown("choice", given, known))
    }

    fn unknown_field(given: &str, known: &'static [&'static str]) -> Self {
        Self(Problem::unknown("key", given, known))
    }

    fn missing_field(key: &'static str) -> Self {
        Self(Problem::new(format!("the key `{key}` is missing")).help(format!("add `{key} = ...`")))
    }
}
