//! The learned scorer. Each role's classifiers say how likely a provider is to answer and to do well, and the
//! slots of a team are taken to be independent.

use super::{Candidate, Inquiry, Rate, Scorer, Slot};

/// Keeps odds finite where a provider states 0 or 1.
const EDGE: f64 = 1e-12;

/// Ranks teams by the chance that they form and then succeed.
#[derive(Debug, Clone, Copy, Default)]
pub struct NaiveBayes;

impl Scorer for NaiveBayes {
    fn accept(&self, inquiry: &Inquiry, slots: &[Slot]) -> f64 {
        let (forms, succeeds) = chances(inquiry, slots);
        match inquiry {
            Inquiry { is_informed: false, .. } => inquiry.prior,
            Inquiry { shares_outcome: true, .. } => forms * succeeds,
            _ => with_prior(inquiry.prior, forms * succeeds),
        }
    }

    fn explain(&self, inquiry: &Inquiry, slots: &[Slot]) -> String {
        let (forms, succeeds) = chances(inquiry, slots);
        let prior = if inquiry.prior == 0.5 {
            String::new()
        } else {
            format!(", against a prior of {}", inquiry.prior)
        };
        match inquiry.is_informed {
            true => format!("every slot answers: {forms:.4}, and then all goes well: {succeeds:.4}{prior}"),
            false => "the prior, since nothing is known of any provider".to_owned(),
        }
    }

    /// A little short of true Thompson sampling, which over a thousand requests goes on exploring for too long.
    fn exploration(&self) -> f64 {
        0.7
    }
}

/// The chance that every slot is filled, and that the team then succeeds.
fn chances(inquiry: &Inquiry, slots: &[Slot]) -> (f64, f64) {
    let (mut forms, mut all_well, mut log_odds) = (1.0, 1.0, logit(inquiry.prior));
    for slot in slots {
        let (answers, well) =
            in_turn(slot, |candidate| (candidate.reliability.estimate, candidate.quality.estimate));
        (forms, all_well) = (forms * answers, all_well * well);
        // A shared outcome is in every member's record, so each is only evidence about it.
        if inquiry.shares_outcome {
            log_odds += logit(well) - logit(slot[0].quality.usual);
        }
    }
    (forms, if inquiry.shares_outcome { 1.0 / (1.0 + libm::exp(-log_odds)) } else { all_well })
}

/// The chance that somebody in an OR slot answers when they are asked in turn, and that whoever does does well.
pub(super) fn in_turn(slot: &Slot, rates: impl Fn(&Candidate) -> (f64, f64)) -> (f64, f64) {
    let (mut answered, mut delivered) = (0.0, 0.0);
    for (reliability, quality) in slot.iter().map(rates) {
        let serves = (1.0 - answered) * reliability;
        (answered, delivered) = (answered + serves, delivered + serves * quality);
    }
    (answered, if answered > 0.0 { delivered / answered } else { 0.0 })
}

/// What a slot gains by asking this provider, over leaving it to the alternates.
pub(super) fn worth(inquiry: &Inquiry, reliability: Rate, quality: Rate) -> f64 {
    let nobody_else = (0..inquiry.alternates).fold(1.0, |chance, _| chance * (1.0 - reliability.usual));
    reliability.estimate * (quality.estimate - (1.0 - nobody_else) * quality.usual)
}

fn with_prior(prior: f64, chance: f64) -> f64 {
    let (yes, no) = (prior * chance, (1.0 - prior) * (1.0 - chance));
    if yes + no > 0.0 { yes / (yes + no) } else { chance }
}

fn logit(probability: f64) -> f64 {
    let probability = probability.clamp(EDGE, 1.0 - EDGE);
    libm::log(probability / (1.0 - probability))
}
