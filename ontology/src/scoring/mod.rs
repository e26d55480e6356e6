//! Scorers, which rank candidate teams, and the experience that they draw on.
//!
//! Each provider has two probabilities: its *reliability*, that it answers when asked, and its *quality*, that its
//! work then goes well. [`Experience`] estimates both, and a [`Scorer`] combines them into one number for a team.

mod baselines;
mod bayes;
mod classifier;
mod example;
mod experience;
mod lu;
mod or_slot;

pub use baselines::{FirstFit, Nearest, Oracle, Planner, Random};
pub use bayes::NaiveBayes;
pub use example::Example;
pub use experience::{Estimate, Experience, Factor, Learning, Rating};
pub use lu::Lu;

use crate::team::{Advert, Trip};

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
    /// Its way to the request's place, if both places are known.
    pub trip: Option<Trip>,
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
    /// How many entries the provider's own record has.
    pub trials: f64,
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
    /// When and where the team is wanted.
    pub circumstances: Circumstances<'a>,
}

/// When and where a team is wanted. A market has none of this.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct Circumstances<'a> {
    /// The time of the run, in seconds.
    pub time: f64,
    /// What the request is about.
    pub subject: Option<&'a str>,
    /// Where the team is wanted.
    pub place: Option<[f32; 3]>,
    /// How long the members have to get there, in seconds.
    pub seconds_left: Option<f64>,
    /// Whether the work takes a set time and needs every member, so that the team's chance is the product of theirs.
    pub is_set_work: bool,
    /// Whether the mediator takes other kinds of request too, so that the kind is worth learning from.
    pub has_other_requests: bool,
}

/// How a team did, as its mediator believes.
#[derive(Debug, Clone, serde::Serialize)]
#[non_exhaustive]
pub struct TeamResult<'a> {
    /// The request's name.
    pub request: &'a str,
    /// What it was about.
    pub subject: Option<&'a str>,
    /// Whether the team succeeded.
    pub succeeded: bool,
    /// Everybody who served, those who were replaced last.
    pub members: Vec<MemberResult<'a>>,
}

impl<'a> TeamResult<'a> {
    /// Gathers the parts.
    pub fn new(
        request: &'a str,
        subject: Option<&'a str>,
        succeeded: bool,
        members: Vec<MemberResult<'a>>,
    ) -> Self {
        Self { request, subject, succeeded, members }
    }
}

/// How one member of a team did.
#[derive(Debug, Clone, Copy, serde::Serialize)]
#[non_exhaustive]
pub struct MemberResult<'a> {
    /// Who it is.
    pub name: &'a str,
    /// The role that it played.
    pub role: &'a str,
    /// Whether an alternate took its place.
    pub was_replaced: bool,
    /// Whether its own part went well, if the evidence says.
    pub went_well: Option<bool>,
}

impl<'a> MemberResult<'a> {
    /// Gathers the parts.
    pub fn new(name: &'a str, role: &'a str, was_replaced: bool, went_well: Option<bool>) -> Self {
        Self { name, role, was_replaced, went_well }
    }
}

/// Ranks candidate teams.
pub trait Scorer {
    /// Orders providers before teams are composed: higher is tried first, and then the cheaper.
    fn merit(&self, inquiry: &Inquiry, candidate: &Candidate, _luck: &mut Luck) -> f64 {
        or_slot::gain_from_asking(inquiry, candidate.reliability, candidate.quality)
    }

    /// The merits of all of a request's candidates, for a scorer that would rather be asked once. A candidate whose
    /// merit is minus infinity is never invited.
    fn merits(&self, inquiry: &Inquiry, candidates: &[Candidate], luck: &mut Luck) -> Vec<f64> {
        candidates.iter().map(|candidate| self.merit(inquiry, candidate, luck)).collect()
    }

    /// Whether a mediator is to staff the requests that have a place together, with its planner and by
    /// [`Scorer::chance`]. Otherwise it takes them one at a time, in order of arrival.
    fn plans(&self) -> bool {
        false
    }

    /// For the planner: the probability that a candidate does its part in time, in a team of so many `members`.
    fn chance(&self, inquiry: &Inquiry, candidate: &Candidate, members: usize) -> f64 {
        or_slot::chance_of_part(inquiry, candidate, members)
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

    /// Whether a mediator is to invite the team whose first choices have the greatest mean merit, whatever it costs.
    fn chooses_by_merit(&self) -> bool {
        false
    }

    /// Whether it knows only what providers state, so that a mediator warns where none states anything.
    fn needs_statements(&self) -> bool {
        false
    }

    /// A team ended, for a scorer that learns more than its mediator does. Each member is a role and its provider.
    fn finished(&mut self, _request: &str, _members: &[(&str, &str)], _succeeded: bool) {}

    /// The same in full, with the part that each member had in it. By default it calls [`Scorer::finished`].
    fn learn(&mut self, result: &TeamResult) {
        let serving = result.members.iter().filter(|member| !member.was_replaced);
        let members: Vec<_> = serving.map(|member| (member.role, member.name)).collect();
        self.finished(result.request, &members, result.succeeded);
    }

    /// Takes the fault that has kept it from answering, if there was one. The mediator then fails and is restarted.
    fn take_fault(&self) -> Option<String> {
        None
    }

    /// Gives it the mediator's way to a process or a language model. This crate does not know that type.
    #[doc(hidden)]
    fn connect(&mut self, _asker: &dyn std::any::Any) {}
}
