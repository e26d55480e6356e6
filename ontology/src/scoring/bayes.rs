//! The Naive Bayes scorer. Each role's classifiers estimate a provider's reliability and quality, `or_slot` combines
//! those into `r(s)` and `q(s)` for each slot `s`, and the slots are taken to be independent.
//!
//! ```text
//! P(forms) = product of r(s)
//! ```
//!
//! Where each member has its own outcome, all must do well, and the odds are then multiplied by the prior's:
//!
//! ```text
//! P(succeeds)  = product of q(s)
//! odds(accept) = odds(prior) * odds(P(forms) * P(succeeds))
//! ```
//!
//! Where the members share one outcome, that outcome is in every member's record, so multiplying qualities would
//! count it once for each member. Instead each slot gives a likelihood ratio against the usual quality of its role:
//!
//! ```text
//! odds(succeeds) = odds(prior) * product of (odds(q(s)) / odds(usual quality))
//! accept         = P(forms) * P(succeeds)
//! ```

use super::or_slot::{self, Chances};
use super::{Candidate, EVEN_CHANCE, Inquiry, Scorer, Slot};

/// Probabilities are kept this far from 0 and 1, so that odds stay finite where a provider states a certainty.
const PROBABILITY_MARGIN: f64 = 1e-12;
/// A little short of true Thompson sampling, at 1, which over a thousand requests goes on exploring for too long.
const DEFAULT_EXPLORATION: f64 = 0.7;

/// Ranks teams by the chance that they form and then succeed.
#[derive(Debug, Clone, Copy, Default)]
pub struct NaiveBayes;

impl Scorer for NaiveBayes {
    fn plans(&self) -> bool {
        true
    }

    fn accept(&self, inquiry: &Inquiry, slots: &[Slot]) -> f64 {
        let TeamChances { forms, succeeds } = team_chances(inquiry, slots);
        if !inquiry.is_informed {
            inquiry.prior
        } else if inquiry.shares_outcome {
            forms * succeeds
        } else {
            multiply_odds(inquiry.prior, forms * succeeds)
        }
    }

    fn explain(&self, inquiry: &Inquiry, slots: &[Slot]) -> String {
        let TeamChances { forms, succeeds } = team_chances(inquiry, slots);
        if !inquiry.is_informed {
            return "the prior, since nothing is known of any provider".to_owned();
        }
        let prior = if inquiry.prior == EVEN_CHANCE {
            String::new()
        } else {
            format!(", against a prior of {}", inquiry.prior)
        };
        format!("every slot answers: {forms:.4}, and then all goes well: {succeeds:.4}{prior}")
    }

    fn exploration(&self) -> f64 {
        DEFAULT_EXPLORATION
    }
}

struct TeamChances {
    /// The probability that every slot is filled.
    forms: f64,
    /// The probability that the team succeeds, given that it forms.
    succeeds: f64,
}

fn team_chances(inquiry: &Inquiry, slots: &[Slot]) -> TeamChances {
    let mut forms = 1.0;
    let mut all_do_well = 1.0;
    let mut log_odds = logit(inquiry.prior);
    for slot in slots {
        let Chances { reliability, quality } = or_slot::combine(slot, estimated);
        forms *= reliability;
        all_do_well *= quality;
        if inquiry.shares_outcome {
            log_odds += logit(quality) - logit(slot[0].quality.usual);
        }
    }
    let succeeds = if inquiry.shares_outcome { logistic(log_odds) } else { all_do_well };
    TeamChances { forms, succeeds }
}

fn estimated(candidate: &Candidate) -> Chances {
    Chances { reliability: candidate.reliability.estimate, quality: candidate.quality.estimate }
}

/// The probability whose odds are the product of the two odds. Between opposite certainties, `chance` wins.
fn multiply_odds(prior: f64, chance: f64) -> f64 {
    let yes = prior * chance;
    let no = (1.0 - prior) * (1.0 - chance);
    if yes + no > 0.0 { yes / (yes + no) } else { chance }
}

fn logit(probability: f64) -> f64 {
    let probability = probability.clamp(PROBABILITY_MARGIN, 1.0 - PROBABILITY_MARGIN);
    libm::log(probability / (1.0 - probability))
}

fn logistic(log_odds: f64) -> f64 {
    1.0 / (1.0 + libm::exp(-log_odds))
}
