//! The built-in observers, which turn a run's scenes, events and messages into its records and metrics.

pub mod behaviour;
mod delivery;
mod history;
mod incidents;
mod news;
mod privacy;
mod recorded;
mod statistics;
mod teams;
mod tracer;

pub(crate) use delivery::Delivery;
pub use history::{History, ScoreLine};
pub use incidents::Incidents;
pub(crate) use incidents::{IncidentLine, IncidentOutcome};
pub use news::News;
pub use privacy::Privacy;
pub(crate) use recorded::Recorded;
pub use statistics::Statistics;
pub(crate) use teams::TeamLine;
pub use teams::Teams;
pub(crate) use tracer::Tracer;
