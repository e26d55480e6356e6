//! Scorers that learn nothing, to compare the others with.

use super::{Luck, Scorer};
use crate::Slot;

const NO_OPINION: f64 = 0.5;

/// Takes providers in the order in which they are listed.
#[derive(Debug, Clone, Copy, Default)]
pub struct FirstFit;

impl Scorer for FirstFit {
    fn merit(&self, _role: &str, _provider: &str, _luck: &mut Luck) -> f64 {
        0.0
    }

    fn accept(&self, _request: &str, _slots: &[Slot]) -> f64 {
        NO_OPINION
    }
}

/// Takes providers in a fresh random order for each request.
#[derive(Debug, Clone, Copy, Default)]
pub struct Random;

impl Scorer for Random {
    fn merit(&self, _role: &str, _provider: &str, luck: &mut Luck) -> f64 {
        luck()
    }

    fn accept(&self, _request: &str, _slots: &[Slot]) -> f64 {
        NO_OPINION
    }
}
