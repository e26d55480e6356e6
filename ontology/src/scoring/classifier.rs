//! A categorical Naive Bayes classifier with two classes, yes and no, and additive (Laplace) smoothing `a`.
//!
//! ```text
//! odds(yes | example) = (yeses + a) / (noes + a) * product over features of P(value | yes) / P(value | no)
//! P(value | class)    = (count(value, class) + a) / (count(feature, class) + a * (values seen + 1))
//! ```

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

/// The count of noes and then of yeses, as `experience.jsonl` has them. Forgetting makes counts fractional.
type Counts = [f64; 2];
/// The counts for each value of one feature.
type Values = IndexMap<String, Counts, FxBuildHasher>;

/// Odds within this range can take one more factor without underflow or overflow.
const SAFE_ODDS: std::ops::Range<f64> = 1e-100..1e100;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Classifier {
    classes: Counts,
    features: IndexMap<String, Feature>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Feature {
    /// The counts of the examples that had this feature at all.
    classes: Counts,
    values: Values,
}

impl Classifier {
    /// Takes one example, after dropping the share `forgetting` of all earlier ones.
    pub(super) fn learn<'a>(
        &mut self,
        features: impl IntoIterator<Item = (&'a str, &'a str)>,
        is_yes: bool,
        forgetting: f64,
    ) {
        if forgetting > 0.0 {
            for count in self.counts_mut().flatten() {
                *count *= 1.0 - forgetting;
            }
        }
        let class = usize::from(is_yes);
        self.classes[class] += 1.0;
        for (name, value) in features {
            let feature = self.features.entry(name.to_owned()).or_default();
            feature.classes[class] += 1.0;
            feature.values.entry(value.to_owned()).or_default()[class] += 1.0;
        }
    }

    /// Makes it ready to classify, with `smoothing` added to every count.
    pub(super) fn fitted(&self, smoothing: f64) -> Fitted<'_> {
        let mut features = Vec::with_capacity(self.features.len());
        for (name, feature) in &self.features {
            // Each feature leaves room for one unseen value. Otherwise the only provider ever tried could not
            // differ from a stranger.
            let categories = feature.values.len() + 1;
            let totals_ratio = smoothed_odds(feature.classes, smoothing * categories as f64);
            features.push(FittedFeature { name, values: &feature.values, totals_ratio });
        }
        Fitted { prior_odds: smoothed_odds(self.classes, smoothing), features, smoothing }
    }

    /// The values that a feature has had, in the order in which they were first seen.
    pub(super) fn values_of(&self, feature: &str) -> impl Iterator<Item = &str> {
        self.features.get(feature).into_iter().flat_map(|feature| feature.values.keys()).map(String::as_str)
    }

    /// The noes and yeses of all examples.
    pub(super) fn classes(&self) -> Counts {
        self.classes
    }

    /// Adds another classifier's counts to its own.
    pub(super) fn absorb(&mut self, other: &Self) {
        add(&mut self.classes, &other.classes);
        for (name, theirs) in &other.features {
            let feature = self.features.entry(name.clone()).or_default();
            add(&mut feature.classes, &theirs.classes);
            for (value, counts) in &theirs.values {
                add(feature.values.entry(value.clone()).or_default(), counts);
            }
        }
    }

    /// Every pair of counts that it holds.
    pub(super) fn counts_mut(&mut self) -> impl Iterator<Item = &mut Counts> {
        let features = self
            .features
            .values_mut()
            .flat_map(|feature| feature.values.values_mut().chain([&mut feature.classes]));
        features.chain([&mut self.classes])
    }
}

/// A classifier with the terms that are the same for every example computed in advance.
pub(super) struct Fitted<'a> {
    prior_odds: f64,
    features: Vec<FittedFeature<'a>>,
    smoothing: f64,
}

struct FittedFeature<'a> {
    name: &'a str,
    values: &'a Values,
    /// The denominator of `P(value | yes)` over that of `P(value | no)`.
    totals_ratio: f64,
}

pub(super) struct Posterior {
    /// The probability of a yes.
    pub(super) probability: f64,
    /// The counts for the value of the example's first feature.
    pub(super) first_counts: Counts,
}

impl Fitted<'_> {
    /// The likelihood ratio `P(value | yes) / P(value | no)`, unless the value was never seen.
    pub(super) fn ratio(&self, name: &str, value: &str) -> Option<f64> {
        let feature = self.features.iter().find(|feature| feature.name == name)?;
        let &counts = feature.values.get(value)?;
        Some(smoothed_odds(counts, self.smoothing) / feature.totals_ratio)
    }

    /// Classifies an example, given as names and values. A feature or value that was never seen is no evidence.
    pub(super) fn posterior<'a>(&self, example: impl IntoIterator<Item = (&'a str, &'a str)>) -> Posterior {
        // The true odds are `odds * exp(log_scale)`. Logarithms are slow, so one is taken only when it is needed.
        let mut odds = self.prior_odds;
        let mut log_scale = 0.0;
        let mut first_counts = Counts::default();
        for (index, (name, value)) in example.into_iter().enumerate() {
            if let Some(feature) = self.features.iter().find(|feature| feature.name == name)
                && let Some(&counts) = feature.values.get(value)
            {
                odds *= smoothed_odds(counts, self.smoothing) / feature.totals_ratio;
                if index == 0 {
                    first_counts = counts;
                }
            }
            if !SAFE_ODDS.contains(&odds) {
                log_scale += libm::log(odds);
                odds = 1.0;
            }
        }
        let odds_against =
            if log_scale == 0.0 { 1.0 / odds } else { libm::exp(-log_scale - libm::log(odds)) };
        Posterior { probability: 1.0 / (1.0 + odds_against), first_counts }
    }
}

fn smoothed_odds([no, yes]: Counts, smoothing: f64) -> f64 {
    (yes + smoothing) / (no + smoothing)
}

fn add([no, yes]: &mut Counts, [other_no, other_yes]: &Counts) {
    *no += other_no;
    *yes += other_yes;
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The Python tests compare what a run has learned with scikit-learn's `CategoricalNB`.
    #[test]
    fn a_worked_example() {
        let mut classifier = Classifier::default();
        for (who, arms, is_yes) in
            [("ada", "bow", true), ("ada", "bow", true), ("bo", "bow", true), ("cy", "axe", false)]
        {
            classifier.learn([("who", who), ("arms", arms)], is_yes, 0.0);
        }
        let fitted = classifier.fitted(1.0);

        // Each is P(class) * P(ada | class) * P(bow | class).
        let yes = 4.0 / 6.0 * (3.0 / 7.0) * (4.0 / 6.0);
        let no = 2.0 / 6.0 * (1.0 / 5.0) * (1.0 / 4.0);
        let known = fitted.posterior([("who", "ada"), ("arms", "bow")]).probability;
        assert!((known - yes / (yes + no)).abs() < 1e-15);

        let unseen = fitted.posterior([("who", "new"), ("hat", "red")]).probability;
        assert!((unseen - 4.0 / 6.0).abs() < 1e-15);
    }

    #[test]
    fn the_manuals_example() {
        let mut classifier = Classifier::default();
        let record = [
            ("ada", "near", true, 4),
            ("bo", "near", true, 1),
            ("bo", "far", true, 2),
            ("bo", "far", false, 3),
        ];
        for (provider, distance, is_yes, count) in record {
            for _ in 0..count {
                classifier.learn([("provider", provider), ("distance", distance)], is_yes, 0.0);
            }
        }
        for (provider, distance, odds) in [("ada", "far", 2.7), ("bo", "near", 4.32)] {
            let posterior =
                classifier.fitted(1.0).posterior([("provider", provider), ("distance", distance)]);
            assert!((posterior.probability - odds / (1.0 + odds)).abs() < 1e-12);
        }
    }

    #[test]
    fn forgetting_lets_new_examples_outweigh_old_ones() {
        let after_a_change = |forgetting| {
            let mut classifier = Classifier::default();
            for turn in 0..120 {
                classifier.learn([("who", "ada")], turn < 100, forgetting);
            }
            classifier.fitted(1.0).posterior([("who", "ada")]).probability
        };
        assert!(after_a_change(0.0) > 0.8 && after_a_change(0.1) < 0.2);
    }

    #[test]
    fn thousands_of_features_do_not_underflow() {
        let mut classifier = Classifier::default();
        let names: Vec<String> = (0..3_000).map(|number| number.to_string()).collect();
        let all = |value| names.iter().map(move |name| (name.as_str(), value));
        classifier.learn(all("good"), true, 0.0);
        classifier.learn(all("bad"), false, 0.0);
        let half_and_half = all("good").take(1_500).chain(all("bad").skip(1_500));
        let probability = classifier.fitted(1.0).posterior(half_and_half).probability;
        assert!((probability - 0.5).abs() < 1e-9);
    }
}
