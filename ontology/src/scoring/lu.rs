//! Equations 1 and 3 of Lu's section 5.2, as printed.

use super::{Candidate, Inquiry, Luck, Scorer, Slot};

/// Ranks teams by the mean of their members' reliability and quality, as stated or else as counted.
#[derive(Debug, Clone, Copy, Default)]
pub struct Lu;

/// A provider's P(F | Accept) for each feature.
fn if_accepted(Candidate { advert, reliability, quality, .. }: &Candidate) -> [f64; 2] {
    [advert.reliability.or(reliability.counted), advert.quality.or(quality.counted)]
        .map(|share| share.unwrap_or(0.5))
}

fn if_rejected(candidate: &Candidate) -> [f64; 2] {
    candidate.advert.if_rejected.unwrap_or_else(|| if_accepted(candidate).map(|share| 1.0 - share))
}

/// Equation 3.
fn likelihood(slots: &[Slot], features: fn(&Candidate) -> [f64; 2]) -> f64 {
    let share = |slot: &Slot| slot.iter().flat_map(features).sum::<f64>() / slot.len() as f64;
    slots.iter().map(share).sum::<f64>() / (2 * slots.iter().map(Vec::len).sum::<usize>().max(1)) as f64
}

/// Equation 1.
fn posterior(likelihood: f64, prior: f64, frequency: f64) -> f64 {
    if frequency > 0.0 { likelihood * prior / frequency } else { prior }
}

/// P(CT): as given, or else by total probability.
fn frequency(inquiry: &Inquiry, slots: &[Slot]) -> f64 {
    let total = || {
        inquiry.prior * likelihood(slots, if_accepted)
            + (1.0 - inquiry.prior) * likelihood(slots, if_rejected)
    };
    inquiry.frequency.unwrap_or_else(total)
}

impl Scorer for Lu {
    fn merit(&self, _: &Inquiry, candidate: &Candidate, _: &mut Luck) -> f64 {
        if_accepted(candidate).iter().sum()
    }

    fn accept(&self, inquiry: &Inquiry, slots: &[Slot]) -> f64 {
        posterior(likelihood(slots, if_accepted), inquiry.prior, frequency(inquiry, slots))
    }

    fn explain(&self, inquiry: &Inquiry, slots: &[Slot]) -> String {
        let (likelihood, frequency) = (likelihood(slots, if_accepted), frequency(inquiry, slots));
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
