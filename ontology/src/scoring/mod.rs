//! Scorers, which rank candidate teams, and the experience that they draw on.
//!
//! Each provider has two probabilities: its *reliability*, that it answers when asked, and its *quality*, that its
//! work then goes well. [`Experience`] estimates both, and a [`Scorer`] combines them into one number for a team.

mod baselines;
mod bayes;
mod classifier;
mod experience;
mod lu;
mod or_slot;

pub use baselines::{FirstFit, Oracle, Random};
pub use bayes::NaiveBayes;
pub use experience::{Experience, Learning};
pub use lu::Lu;

use crate::team::Advert;

/// The probability that is assumed where nothing is stated and nothing has been learned.
pub(crate) const EVEN_CHANCE: f64 = 0.5;

/// A seeded source of numbers, uniform from 0 to 1.
pub type Luck<'a> = dyn FnMut() -> f64 + 'a;

/// Interchangeable providers, who are asked in turn. Never empty.
pub type Slot<'a> = Vec<Candidate<'a>>;

/// A provider of one role, with all that is known of it.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Candidate<'a> {
    /// Who it is.
    pub name: &'a str,
    /// The role.
    pub role: &'a str,
    /// What it says of itself.
    pub advert: &'a Advert,
    /// How likely it is to answer.
    pub reliability: Rate,
    /// How likely its work is to go well, if it does.
    pub quality: Rate,
}

/// What is known of a probability.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Rate {
    /// The best guess, from the role's classifier and the provider's own word.
    pub estimate: f64,
    /// The estimate for an unknown provider of this role.
    pub usual: f64,
    /// The unsmoothed share of yeses in the provider's own record, if it has one.
    pub counted: Option<f64>,
    /// How many trials the estimate is worth.
    pub weight: f64,
}

/// What a scorer knows of the request in hand.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Inquiry<'a> {
    /// The request's name.
    pub request: &'a str,
    /// The probability of accepting a team before its members are looked at.
    pub prior: f64,
    /// Whether members share one outcome, as in a game, or each does well or badly by itself.
    pub shares_outcome: bool,
    /// Whether any provider has a record or states a probability.
    pub is_informed: bool,
    /// How many may stand by in a slot.
    pub alternates: usize,
    /// How common a team like this one is, where a market says: Lu's P(CT).
    pub frequency: Option<f64>,
}

/// Ranks candidate teams.
pub trait Scorer {
    /// Orders providers before teams are composed: higher is tried first, and then the cheaper.
    fn merit(&self, inquiry: &Inquiry, candidate: &Candidate, _luck: &mut Luck) -> f64 {
        or_slot::gain_from_asking(inquiry, candidate.reliability, candidate.quality)
    }

    /// The probability that this team is the one to accept. Ties go to the cheaper team.
    fn accept(&self, inquiry: &Inquiry, slots: &[Slot]) -> f64;

    /// How it came to that probability, in a few words.
    fn explain(&self, _inquiry: &Inquiry, _slots: &[Slot]) -> String {
        String::new()
    }

    /// How far a mediator explores unless told otherwise. At 0 it always takes the best team.
    fn exploration(&self) -> f64 {
        0.0
    }

    /// Whether a mediator is to invite a team by merit and lot alone, whatever it costs.
    fn chooses_by_lot(&self) -> bool {
        false
    }

    /// Whether it knows only what providers state, so that a mediator warns where none states anything.
    fn needs_statements(&self) -> bool {
        false
    }

    /// A team ended, for a scorer that learns more than its mediator does. Each member is a role and its provider.
    fn finished(&mut self, _request: &str, _members: &[(&str, &str)], _succeeded: bool) {}
}
