//! Scorers that use no experience, to compare the others with.

use super::or_slot::{self, Chances};
use super::{Candidate, EVEN_CHANCE, Inquiry, Luck, Rate, Scorer, Slot};

/// Takes the cheapest providers, in the order in which they are listed.
#[derive(Debug, Clone, Copy, Default)]
pub struct FirstFit;

impl Scorer for FirstFit {
    fn merit(&self, _: &Inquiry, _: &Candidate, _: &mut Luck) -> f64 {
        0.0
    }

    fn accept(&self, inquiry: &Inquiry, _: &[Slot]) -> f64 {
        inquiry.prior
    }
}

/// Takes providers in a fresh random order for each request.
#[derive(Debug, Clone, Copy, Default)]
pub struct Random;

impl Scorer for Random {
    fn merit(&self, _: &Inquiry, _: &Candidate, luck: &mut Luck) -> f64 {
        luck()
    }

    fn chooses_by_lot(&self) -> bool {
        true
    }

    fn accept(&self, inquiry: &Inquiry, _: &[Slot]) -> f64 {
        inquiry.prior
    }
}

/// Takes the providers with the shortest routes to the request's place.
#[derive(Debug, Clone, Copy, Default)]
pub struct Nearest;

/// A provider whose distance is unknown counts as this far off, so that it comes last.
const UNKNOWN_METRES: f64 = 1e9;

impl Scorer for Nearest {
    fn merit(&self, _: &Inquiry, candidate: &Candidate, _: &mut Luck) -> f64 {
        -candidate.trip.map_or(UNKNOWN_METRES, |trip| trip.metres)
    }

    fn chooses_by_merit(&self) -> bool {
        true
    }

    fn accept(&self, inquiry: &Inquiry, _: &[Slot]) -> f64 {
        inquiry.prior
    }
}

/// Plans requests together as `naive-bayes` does, by travel times alone. It shows what planning is worth without learning.
#[derive(Debug, Clone, Copy, Default)]
pub struct Planner;

impl Scorer for Planner {
    fn merit(&self, inquiry: &Inquiry, candidate: &Candidate, luck: &mut Luck) -> f64 {
        Nearest.merit(inquiry, candidate, luck)
    }

    fn plans(&self) -> bool {
        true
    }

    fn chance(&self, inquiry: &Inquiry, candidate: &Candidate, members: usize) -> f64 {
        or_slot::root(or_slot::in_time(inquiry, candidate), members)
    }

    fn accept(&self, inquiry: &Inquiry, _: &[Slot]) -> f64 {
        inquiry.prior
    }
}

/// Takes providers at their word. Where they disclose their true values, no scorer does better.
///
/// A team's score is the product over its slots of reliability times quality, as the adverts state them.
#[derive(Debug, Clone, Copy, Default)]
pub struct Oracle;

fn stated(candidate: &Candidate) -> Chances {
    Chances {
        reliability: candidate.advert.reliability.unwrap_or(EVEN_CHANCE),
        quality: candidate.advert.quality.unwrap_or(EVEN_CHANCE),
    }
}

/// The candidate with what it states in place of what has been learned.
fn at_its_word<'a>(candidate: &Candidate<'a>) -> Candidate<'a> {
    let stated = stated(candidate);
    Candidate {
        reliability: Rate { estimate: stated.reliability, ..candidate.reliability },
        quality: Rate { estimate: stated.quality, ..candidate.quality },
        ..*candidate
    }
}

impl Scorer for Oracle {
    fn merit(&self, inquiry: &Inquiry, candidate: &Candidate, _: &mut Luck) -> f64 {
        let Candidate { reliability, quality, .. } = at_its_word(candidate);
        or_slot::gain_from_asking(inquiry, reliability, quality)
    }

    fn plans(&self) -> bool {
        true
    }

    fn chance(&self, inquiry: &Inquiry, candidate: &Candidate, members: usize) -> f64 {
        let mut candidate = at_its_word(candidate);
        // A stated quality is the provider's own, and a learned one is that of its teams.
        if inquiry.circumstances.is_set_work {
            candidate.quality.estimate *= or_slot::partners_share(candidate.quality, members);
        }
        or_slot::chance_of_part(inquiry, &candidate, members)
    }

    fn accept(&self, inquiry: &Inquiry, slots: &[Slot]) -> f64 {
        if !inquiry.is_informed {
            return inquiry.prior;
        }
        let of_slots = slots.iter().map(|slot| or_slot::combine(slot, stated));
        of_slots.map(|slot| slot.reliability * slot.quality).product()
    }

    fn needs_statements(&self) -> bool {
        true
    }
}
