//! The probabilities of an OR slot, whose providers are asked in turn until one answers.

use super::{Candidate, Inquiry, Rate, Slot};

/// A member that does not come to set work delays it, and that is taken to leave this share of its chance.
const LEFT_AFTER_NO_SHOW: f64 = 0.85;

/// The two probabilities of a provider, or of a whole slot.
#[derive(Clone, Copy)]
pub(super) struct Chances {
    /// The probability of an answer.
    pub(super) reliability: f64,
    /// The probability that the work goes well, given an answer.
    pub(super) quality: f64,
}

/// Combines the providers of a slot. Provider `i` serves if it answers and no earlier one did:
///
/// ```text
/// serves(i)   = reliability(i) * product over j < i of (1 - reliability(j))
/// reliability = sum of serves(i)
/// quality     = (sum of serves(i) * quality(i)) / reliability
/// ```
pub(super) fn combine(slot: &Slot, chances_of: impl Fn(&Candidate) -> Chances) -> Chances {
    let mut answered = 0.0;
    let mut went_well = 0.0;
    for provider in slot.iter().map(chances_of) {
        let serves = (1.0 - answered) * provider.reliability;
        answered += serves;
        went_well += serves * provider.quality;
    }
    let quality = if answered > 0.0 { went_well / answered } else { 0.0 };
    Chances { reliability: answered, quality }
}

/// How much a slot's chance of good work rises if this provider is asked before alternates who are typical of the
/// role. It changes anything only when it answers, and then its quality replaces theirs:
///
/// ```text
/// gain = reliability * (quality - P(some alternate answers) * usual quality)
/// ```
pub(super) fn gain_from_asking(inquiry: &Inquiry, reliability: Rate, quality: Rate) -> f64 {
    reliability.estimate * (quality.estimate - alternates_do_well(inquiry, reliability, quality))
}

/// The probability that a typical alternate answers and does well.
fn alternates_do_well(inquiry: &Inquiry, reliability: Rate, quality: Rate) -> f64 {
    let mut no_alternate_answers = 1.0;
    for _ in 0..inquiry.alternates {
        no_alternate_answers *= 1.0 - reliability.usual;
    }
    (1.0 - no_alternate_answers) * quality.usual
}

/// The probability that a slot's part is done in time if this provider is asked first, in a team of `n` members:
///
/// ```text
/// does well = reliability * quality + (1 - reliability) * P(some alternate answers) * usual quality
/// in time   = 1 - seconds to arrive / seconds left
/// chance    = does well * in time^(1/n)
/// ```
///
/// `in time` supposes that the matter may be decided at any moment before the deadline. Its root is taken because
/// the members travel at once. Where they share one outcome, each one's quality is the whole team's, so the root is
/// taken of `does well` too.
pub(super) fn chance_of_part(inquiry: &Inquiry, candidate: &Candidate, members: usize) -> f64 {
    if inquiry.circumstances.is_set_work {
        return chance_at_set_work(candidate, members) * root(in_time(inquiry, candidate), members);
    }
    let &Candidate { reliability, quality, .. } = candidate;
    let does_well =
        gain_from_asking(inquiry, reliability, quality) + alternates_do_well(inquiry, reliability, quality);
    let in_time = in_time(inquiry, candidate);
    if inquiry.shares_outcome {
        root(does_well * in_time, members)
    } else {
        does_well * root(in_time, members)
    }
}

/// The probability that a slot's part of set work goes well. The work succeeds only if each member's part does, and a
/// provider's record is of whole teams, so its partners' usual share is divided out:
///
/// ```text
/// own(quality) = quality / usual quality^((n - 1) / n)
/// does well    = reliability * own(quality) + (1 - reliability) * 0.85 * own(usual quality)
/// ```
fn chance_at_set_work(&Candidate { reliability, quality, .. }: &Candidate, members: usize) -> f64 {
    let well = reliability.estimate * quality.estimate
        + (1.0 - reliability.estimate) * LEFT_AFTER_NO_SHOW * quality.usual;
    well / partners_share(quality, members)
}

/// The probability that the parts of all members but one go well, if they are typical of the role.
pub(super) fn partners_share(quality: Rate, members: usize) -> f64 {
    let usual = quality.usual.max(f64::MIN_POSITIVE);
    usual / root(usual, members)
}

/// The `in time` of [`chance_of_part`].
pub(super) fn in_time(inquiry: &Inquiry, candidate: &Candidate) -> f64 {
    match (candidate.trip, inquiry.circumstances.seconds_left) {
        (Some(trip), Some(seconds_left)) if trip.seconds > 0.0 => {
            (1.0 - trip.seconds / seconds_left).max(0.0)
        }
        _ => 1.0,
    }
}

/// One member's share of a probability that is the product of so many members' equal shares.
pub(super) fn root(probability: f64, members: usize) -> f64 {
    match members {
        1 => probability,
        2 => probability.sqrt(),
        _ => libm::pow(probability, 1.0 / members as f64),
    }
}
