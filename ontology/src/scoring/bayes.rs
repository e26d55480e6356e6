//! Naive Bayes on each slot's reliability and quality, learned from invitations and outcomes.
//!
//! A team's odds are the prior odds of its request, times one likelihood ratio for each slot and feature.
//! A feature's ratio compares the odds that the slot delivers (answers, and does well) given that feature
//! with the odds for an average provider of the role.

use std::collections::BTreeMap;

use super::{Luck, Scorer};
use crate::Slot;

/// How many trials the expectation is worth. It keeps every rate strictly between 0 and 1.
const SMOOTHING: f64 = 2.0;

/// The learned scorer.
#[derive(Debug, Clone, Default)]
pub struct NaiveBayes {
    requests: BTreeMap<String, Tally>,
    roles: BTreeMap<String, RoleRecords>,
}

#[derive(Debug, Clone, Default)]
struct RoleRecords {
    pooled: Record,
    providers: BTreeMap<String, Record>,
}

#[derive(Debug, Clone, Copy, Default)]
struct Record {
    answers: Tally,
    outcomes: Tally,
}

#[derive(Debug, Clone, Copy, Default)]
struct Tally {
    good: f64,
    trials: f64,
}

#[derive(Debug, Clone, Copy)]
struct Features {
    reliability: f64,
    quality: f64,
}

impl Scorer for NaiveBayes {
    fn merit(&self, role: &str, provider: &str, _luck: &mut Luck) -> f64 {
        self.log_ratio(&Slot::new(role, &[provider]))
    }

    fn accept(&self, request: &str, slots: &[Slot]) -> f64 {
        let prior = self.requests.get(request).copied().unwrap_or_default().rate(0.5);
        let log_odds = logit(prior) + slots.iter().map(|slot| self.log_ratio(slot)).sum::<f64>();
        1.0 / (1.0 + libm::exp(-log_odds))
    }

    fn invited(&mut self, role: &str, provider: &str, answered: bool) {
        self.update(role, provider, |record| record.answers.add(answered));
    }

    fn finished(&mut self, request: &str, members: &[(&str, &str)], succeeded: bool) {
        self.requests.entry(request.to_owned()).or_default().add(succeeded);
        for (role, provider) in members {
            self.update(role, provider, |record| record.outcomes.add(succeeded));
        }
    }
}

impl NaiveBayes {
    /// A slot of which nothing is known is no evidence, as a missing feature is none.
    fn log_ratio(&self, slot: &Slot) -> f64 {
        let known =
            |records: &&RoleRecords| slot.providers.iter().any(|name| records.providers.contains_key(name));
        let Some(records) = self.roles.get(&slot.role).filter(known) else { return 0.0 };
        let average = records.pooled.features(Features { reliability: 0.5, quality: 0.5 });
        let features = in_turn(
            (slot.providers.iter())
                .map(|name| records.providers.get(name).copied().unwrap_or_default().features(average)),
        );
        let baseline = logit(average.reliability * average.quality);
        let from_reliability = logit(features.reliability * average.quality) - baseline;
        let from_quality = logit(average.reliability * features.quality) - baseline;
        from_reliability + from_quality
    }

    fn update(&mut self, role: &str, provider: &str, change: impl Fn(&mut Record)) {
        let records = self.roles.entry(role.to_owned()).or_default();
        change(&mut records.pooled);
        change(records.providers.entry(provider.to_owned()).or_default());
    }
}

impl Record {
    fn features(self, expected: Features) -> Features {
        Features {
            reliability: self.answers.rate(expected.reliability),
            quality: self.outcomes.rate(expected.quality),
        }
    }
}

impl Tally {
    fn add(&mut self, good: bool) {
        self.good += f64::from(good);
        self.trials += 1.0;
    }

    fn rate(self, expected: f64) -> f64 {
        (self.good + SMOOTHING * expected) / (self.trials + SMOOTHING)
    }
}

/// The features of an OR slot, whose providers are asked in turn until one answers.
fn in_turn(providers: impl Iterator<Item = Features>) -> Features {
    let (mut answered, mut delivered) = (0.0, 0.0);
    for provider in providers {
        let serves = (1.0 - answered) * provider.reliability;
        answered += serves;
        delivered += serves * provider.quality;
    }
    Features { reliability: answered, quality: delivered / answered }
}

fn logit(probability: f64) -> f64 {
    libm::log(probability / (1.0 - probability))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn accept(bayes: &NaiveBayes, providers: &[&str]) -> f64 {
        bayes.accept("raid", &[Slot::new("runner", providers)])
    }

    fn serve(bayes: &mut NaiveBayes, provider: &str, outcomes: &[Option<bool>]) {
        for outcome in outcomes {
            bayes.invited("runner", provider, outcome.is_some());
            if let Some(succeeded) = *outcome {
                bayes.finished("raid", &[("runner", provider)], succeeded);
            }
        }
    }

    #[test]
    fn without_records_every_shape_gets_the_prior() {
        let mut bayes = NaiveBayes::default();
        serve(&mut bayes, "someone-else", &[Some(true), Some(true)]);
        let large = [Slot::new("runner", &["a", "b"]), Slot::new("escort", &["c"])];
        assert!((bayes.accept("raid", &large) - 0.75).abs() < 1e-12);
        assert!((accept(&bayes, &["a"]) - 0.75).abs() < 1e-12);
    }

    #[test]
    fn a_worked_example() {
        let mut bayes = NaiveBayes::default();
        serve(&mut bayes, "ada", &[Some(true), Some(true)]);
        serve(&mut bayes, "bo", &[Some(false), Some(false), None, None]);
        // The prior is 1/2. The average runner has reliability 5/8 and quality 1/2; ada has 13/16 and 3/4.
        let odds = |p: f64| p / (1.0 - p);
        let expected = odds(13.0 / 32.0) * odds(15.0 / 32.0) / odds(5.0 / 16.0).powi(2);
        assert!((odds(accept(&bayes, &["ada"])) - expected).abs() < 1e-12);
    }

    #[test]
    fn each_feature_counts_on_its_own() {
        let mut bayes = NaiveBayes::default();
        serve(&mut bayes, "good", &[Some(true), Some(true)]);
        serve(&mut bayes, "absent", &[Some(true), Some(true), None, None]);
        serve(&mut bayes, "clumsy", &[Some(true), Some(false)]);
        assert!(accept(&bayes, &["good"]) > accept(&bayes, &["absent"]));
        assert!(accept(&bayes, &["good"]) > accept(&bayes, &["clumsy"]));
    }

    #[test]
    fn an_or_slot_is_more_dependable_than_its_members() {
        let mut bayes = NaiveBayes::default();
        serve(&mut bayes, "ada", &[Some(true), None]);
        serve(&mut bayes, "bo", &[Some(true), None]);
        assert!(accept(&bayes, &["ada", "bo"]) > accept(&bayes, &["ada"]));
    }

    #[test]
    fn a_long_one_sided_record_stays_a_probability() {
        let mut bayes = NaiveBayes::default();
        serve(&mut bayes, "never", &[None; 20_000]);
        serve(&mut bayes, "always", &[Some(true); 20_000]);
        assert!((0.0..=1.0).contains(&accept(&bayes, &["never"])));
        assert!((0.0..=1.0).contains(&accept(&bayes, &["always", "never"])));
    }
}
