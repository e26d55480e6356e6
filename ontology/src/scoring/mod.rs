//! How a mediator ranks teams.

mod baselines;
mod bayes;

pub use baselines::{FirstFit, Random};
pub use bayes::NaiveBayes;

use crate::Slot;

/// A seeded source of numbers, uniform from 0 to 1.
pub type Luck<'a> = dyn FnMut() -> f64 + 'a;

/// Ranks candidate teams, and may learn from how they fare.
pub trait Scorer {
    /// Orders the providers of a role before teams are composed: higher is tried first.
    fn merit(&self, role: &str, provider: &str, luck: &mut Luck) -> f64;

    /// The probability that this team is the one to accept for the named request.
    /// Ties go to the smaller team, then to the providers of more merit.
    fn accept(&self, request: &str, slots: &[Slot]) -> f64;

    /// A provider was invited to play a role, and did or did not take it.
    fn invited(&mut self, _role: &str, _provider: &str, _answered: bool) {}

    /// A team ended. Each member is a role and its provider.
    fn finished(&mut self, _request: &str, _members: &[(&str, &str)], _succeeded: bool) {}
}
