//! The errors of building an ontology, and of checking a request or an advert.

/// Why concepts and roles do not make an ontology. Each names the dotted key at fault.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum OntologyError {
    /// A key names a concept that is not declared.
    #[error("no concept named `{name}`")]
    UnknownConcept {
        /// The dotted key at fault.
        key: String,
        /// The name that is not declared.
        name: String,
    },
    /// A role has a part that is not declared.
    #[error("no role named `{name}`")]
    UnknownRole {
        /// The dotted key at fault.
        key: String,
        /// The name that is not declared.
        name: String,
    },
    /// A concept is its own ancestor. The first name comes again at the end.
    #[error("the concepts make a cycle: {}", .0.join(" -> "))]
    Cycle(Vec<String>),
    /// A role is a part of itself. The first name comes again at the end.
    #[error("the roles' parts make a cycle: {}", .0.join(" -> "))]
    CycleOfParts(Vec<String>),
    /// Any other mistake, with its remedy.
    #[error("{message}")]
    Invalid {
        /// The dotted key at fault.
        key: String,
        /// What is wrong.
        message: String,
        /// What would work.
        help: String,
    },
}

impl OntologyError {
    pub(crate) fn invalid(
        key: impl Into<String>,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Self {
        Self::Invalid { key: key.into(), message: message.into(), help: help.into() }
    }
}
