//! Scorers that use no experience, to compare the others with.

use super::bayes::{in_turn, worth};
use super::{Candidate, Inquiry, Luck, Rate, Scorer, Slot};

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

/// Takes providers at their word. Where they disclose their true values, no scorer does better.
#[derive(Debug, Clone, Copy, Default)]
pub struct Oracle;

fn stated(candidate: &Candidate) -> (f64, f64) {
    (candidate.advert.reliability.unwrap_or(0.5), candidate.advert.quality.unwrap_or(0.5))
}

impl Scorer for Oracle {
    fn merit(&self, inquiry: &Inquiry, candidate: &Candidate, _: &mut Luck) -> f64 {
        let (reliability, quality) = stated(candidate);
        worth(
            inquiry,
            Rate { estimate: reliability, ..candidate.reliability },
            Rate { estimate: quality, ..candidate.quality },
        )
    }

    fn accept(&self, inquiry: &Inquiry, slots: &[Slot]) -> f64 {
        let delivers = slots.iter().map(|slot| in_turn(slot, stated)).map(|(answers, well)| answers * well);
        if inquiry.is_informed { delivers.product() } else { inquiry.prior }
    }

    fn needs_statements(&self) -> bool {
        true
    }
}
