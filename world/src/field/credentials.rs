//! What the society file says of a body's agent, for rules that treat agents differently.

use crate::name::Name;

/// An agent's group, and what it can do.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Credentials {
    /// Its group in the society file.
    pub group: Name,
    /// The roles that it offers.
    pub offers: Vec<Name>,
    /// The concepts that those roles supply, with their ancestors.
    pub capabilities: Vec<Name>,
}

impl Credentials {
    /// Gathers the parts.
    pub fn new(group: Name, offers: Vec<Name>, capabilities: Vec<Name>) -> Self {
        Self { group, offers, capabilities }
    }

    /// Whether the agent can supply a concept.
    pub fn can(&self, concept: Name) -> bool {
        self.capabilities.contains(&concept)
    }
}
