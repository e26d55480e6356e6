//! The scorer of Lu's section 5.2, with its equations as printed. For a candidate team `CT` of `n` providers in all:
//!
//! ```text
//! (1) P(Accept | CT) = P(CT | Accept) * P(Accept) / P(CT)
//! (3) P(CT | Accept) = (sum over slots of the slot's mean of (reliability + quality)) / (2 * n)
//! ```

use super::{Candidate, EVEN_CHANCE, Inquiry, Luck, Scorer, Slot};

/// Ranks teams by the mean of their members' reliability and quality, as stated or else as counted.
#[derive(Debug, Clone, Copy, Default)]
pub struct Lu;

/// A provider's P(F | Accept) for each of Lu's two features F: reliability, and then quality.
fn if_accepted(Candidate { advert, reliability, quality, .. }: &Candidate) -> [f64; 2] {
    [advert.reliability.or(reliability.counted), advert.quality.or(quality.counted)]
        .map(|share| share.unwrap_or(EVEN_CHANCE))
}

/// A provider's P(F | Reject) for the same features: as stated, or else the complement of P(F | Accept).
fn if_rejected(candidate: &Candidate) -> [f64; 2] {
    candidate.advert.if_rejected.unwrap_or_else(|| if_accepted(candidate).map(|share| 1.0 - share))
}

/// Equation 3.
fn likelihood(slots: &[Slot], features: fn(&Candidate) -> [f64; 2]) -> f64 {
    let slot_mean = |slot: &Slot| slot.iter().flat_map(features).sum::<f64>() / slot.len() as f64;
    let providers = slots.iter().map(Vec::len).sum::<usize>().max(1);
    slots.iter().map(slot_mean).sum::<f64>() / (2 * providers) as f64
}

/// Equation 1.
fn posterior(likelihood: f64, prior: f64, frequency: f64) -> f64 {
    if frequency > 0.0 { likelihood * prior / frequency } else { prior }
}

/// P(CT): as given, or else by total probability.
fn frequency(inquiry: &Inquiry, slots: &[Slot]) -> f64 {
    if let Some(given) = inquiry.frequency {
        return given;
    }
    inquiry.prior * likelihood(slots, if_accepted) + (1.0 - inquiry.prior) * likelihood(slots, if_rejected)
}

impl Scorer for Lu {
    fn merit(&self, _: &Inquiry, candidate: &Candidate, _: &mut Luck) -> f64 {
        if_accepted(candidate).iter().sum()
    }

    fn accept(&self, inquiry: &Inquiry, slots: &[Slot]) -> f64 {
        posterior(likelihood(slots, if_accepted), inquiry.prior, frequency(inquiry, slots))
    }

    fn explain(&self, inquiry: &Inquiry, slots: &[Slot]) -> String {
        let likelihood = likelihood(slots, if_accepted);
        let frequency = frequency(inquiry, slots);
        format!("P(team | accept) {likelihood:.4} × P(accept) {} / P(team) {frequency:.4}", inquiry.prior)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The end-to-end tests have the whole of the paper's example.
    #[test]
    fn the_papers_printed_likelihoods_give_its_printed_posteriors() {
        let posteriors = [(0.75, 0.85), (0.5, 0.8), (0.38, 0.75)]
            .map(|(likelihood, frequency)| posterior(likelihood, 0.88, frequency));
        assert_eq!(posteriors.map(|posterior| format!("{posterior:.2}")), ["0.78", "0.55", "0.45"]);
    }
}
