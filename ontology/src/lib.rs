//! Concepts, role descriptions, matchmaking and team scoring, after Lu, "Team Formation in Agent-Based
//! Computer Games".
//!
//! This crate knows nothing of actors or of the world: providers are names, and time does not pass.

mod concepts;
mod constraints;
mod error;
#[cfg(test)]
mod fixtures;
mod hierarchy;
mod matching;
mod relations;
mod roles;
pub mod scoring;
mod search;
mod staffing;
mod team;

pub use concepts::{ConceptId, Concepts, OtherNames};
pub use constraints::{Constraint, Constraints};
pub use error::OntologyError;
pub use matching::{Matching, Need, NeedSpec};
pub use relations::Relation;
pub use roles::{Ontology, RoleDescription, RoleId, RoleSpec};
pub use staffing::{Broker, Cheapest, Recommendation};
pub use team::{Advert, Provider, Team};
