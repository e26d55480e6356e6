/// What can be wrong with an ontology, or with a request against it.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum OntologyError {
    /// A concept is used but never declared.
    #[error("no concept named `{name}`")]
    UnknownConcept {
        /// The dotted key that uses it, such as `roles.scout.inputs`.
        key: String,
        /// The undeclared name.
        name: String,
    },
    /// Concepts are their own ancestors. The first name is repeated at the end.
    #[error("a concept is its own ancestor: {}", .0.join(" -> "))]
    Cycle(Vec<String>),
}
