//! Preference modelling from game logs: which of several agents builds up more of an indicator, such as gold,
//! over time. The method is that of Machado et al., section 5.1, and `docs/models.md` describes it for users.
//!
//! [`read()`] loads the CSV files, [`Data::findings`] fits lines and tests each pair of agents, and
//! [`write_report`] plots the results.

mod columns;
mod difference;
mod finding;
mod page;
mod pair_test;
mod read;
mod selection;
mod series;
mod table;
#[cfg(test)]
mod tests;
mod units;
mod verdict;

pub use finding::{Finding, Line};
pub use page::write_report;
pub use read::{Data, Wanted, read};
