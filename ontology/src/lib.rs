//! Concepts, role descriptions, matchmaking and team scoring, after Lu, "Team Formation in Agent-Based
//! Computer Games".
//!
//! This crate knows nothing of actors or of the world: providers are names or indexes, and it reads no clock.
//!
//! Each of these layers uses only those before it:
//!
//! 1. [`Concepts`] is a subsumption hierarchy, and an [`Ontology`] describes roles by their input and output concepts.
//! 2. A [`Need`] is a checked request, and [`Matching`] says how a single role is compared with it.
//! 3. The `search` module composes roles into plans that meet a need, by landmarks and weighted set cover.
//! 4. [`scoring`] estimates how likely a team is to succeed, by Naive Bayes or another [`scoring::Scorer`].
//! 5. [`Broker::recommend`] is the entry point. It assigns providers to the plans and ranks the resulting [`Team`]s.
//!
//! [`planning`] stands apart from these. It decides who does which task and when, given places, deadlines and the
//! candidates for each task.

mod broker;
mod concepts;
mod constraints;
mod error;
#[cfg(test)]
mod fixtures;
mod hierarchy;
mod matching;
pub mod planning;
mod relations;
mod roles;
pub mod scoring;
mod search;
mod team;
#[cfg(test)]
mod tests;

pub use broker::{Broker, Cheapest, Prospect, Recommendation};
pub use concepts::{ConceptId, Concepts, OtherNames};
pub use constraints::{Constraint, Constraints};
pub use error::OntologyError;
pub use matching::{Matching, Need, NeedSpec};
pub use relations::Relation;
pub use roles::{Ontology, RoleDescription, RoleId, RoleSpec};
pub use team::{Advert, Provider, Team, Trip};
