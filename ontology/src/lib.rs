//! Concepts, role descriptions, matchmaking and team scoring, after Lu, "Team Formation in Agent-Based
//! Computer Games".
//!
//! This crate knows nothing of actors or of the world: providers are names, and time does not pass.

mod concepts;
mod error;
mod matching;
mod roles;
pub mod scoring;
mod search;
mod staffing;
mod team;

pub use concepts::{ConceptId, Concepts};
pub use error::OntologyError;
pub use matching::Need;
pub use roles::{Ontology, RoleDescription, RoleId, RoleSpec};
pub use staffing::{Provider, Recommendation, recommend};
pub use team::{Slot, Team};
