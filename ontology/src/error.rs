/// Why concepts and roles do not make an ontology. Each names the dotted key at fault.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum OntologyError {
    /// A key names a concept that is not declared.
    #[error("no concept named `{name}`")]
    UnknownConcept {
        /// Where.
        key: String,
        /// What it says.
        name: String,
    },
    /// A role has a part that is not declared.
    #[error("no role named `{name}`")]
    UnknownRole {
        /// Where.
        key: String,
        /// What it says.
        name: String,
    },
    /// A concept is its own ancestor. The first name comes again at the end.
    #[error("the concepts make a cycle: {}", .0.join(" -> "))]
    Cycle(Vec<String>),
    /// A role is a part of itself. The first name comes again at the end.
    #[error("the roles' parts make a cycle: {}", .0.join(" -> "))]
    CycleOfParts(Vec<String>),
    /// Something else, with its remedy.
    #[error("{message}")]
    Invalid {
        /// Where.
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
