//! Naive Bayes for a yes or a no, on features whose values are labels.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

/// The weight of the noes, and of the yeses.
type Counts = [f64; 2];
type Values = IndexMap<String, Counts, FxBuildHasher>;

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
    /// Of the examples that had this feature at all.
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
            self.counts_mut().flatten().for_each(|count| *count *= 1.0 - forgetting);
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
        // Each feature leaves room for one unseen value, or the only provider ever tried could not differ from a stranger.
        let features = self.features.iter().map(|(name, feature)| {
            (
                name.as_str(),
                &feature.values,
                ratio(feature.classes, smoothing * (feature.values.len() + 1) as f64),
            )
        });
        Fitted { prior: ratio(self.classes, smoothing), features: features.collect(), smoothing }
    }

    /// The noes and yeses of all examples.
    pub(super) fn classes(&self) -> Counts {
        self.classes
    }

    pub(super) fn absorb(&mut self, other: &Self) {
        let add = |own: &mut Counts, other: &Counts| *own = [own[0] + other[0], own[1] + other[1]];
        add(&mut self.classes, &other.classes);
        for (name, theirs) in &other.features {
            let feature = self.features.entry(name.clone()).or_default();
            add(&mut feature.classes, &theirs.classes);
            theirs
                .values
                .iter()
                .for_each(|(value, counts)| add(feature.values.entry(value.clone()).or_default(), counts));
        }
    }

    pub(super) fn counts_mut(&mut self) -> impl Iterator<Item = &mut Counts> {
        let features = self
            .features
            .values_mut()
            .flat_map(|feature| feature.values.values_mut().chain([&mut feature.classes]));
        features.chain([&mut self.classes])
    }
}

/// A classifier with all that is the same for every example worked out.
pub(super) struct Fitted<'a> {
    prior: f64,
    /// Each with its name, its counts, and the ratio of its totals.
    features: Vec<(&'a str, &'a Values, f64)>,
    smoothing: f64,
}

impl Fitted<'_> {
    /// The probability of a yes, and the counts of the first feature's value. A value never seen is no evidence.
    pub(super) fn posterior<'a>(
        &self,
        features: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> (f64, Counts) {
        // The odds are `odds` times e to the `log_odds`. Logarithms are slow, so one is taken only when it is needed.
        let (mut odds, mut log_odds, mut first) = (self.prior, 0.0, None);
        for (name, value) in features {
            let feature = self.features.iter().find(|(known, ..)| *known == name);
            let found = feature.and_then(|(_, values, totals)| Some((*values.get(value)?, totals)));
            odds *= found.map_or(1.0, |(counts, totals)| ratio(counts, self.smoothing) / totals);
            if !SAFE_ODDS.contains(&odds) {
                (odds, log_odds) = (1.0, log_odds + libm::log(odds));
            }
            first.get_or_insert(found.map(|(counts, _)| counts).unwrap_or_default());
        }
        let against = if log_odds == 0.0 { 1.0 / odds } else { libm::exp(-log_odds - libm::log(odds)) };
        (1.0 / (1.0 + against), first.unwrap_or_default())
    }
}

fn ratio([no, yes]: Counts, added: f64) -> f64 {
    (yes + added) / (no + added)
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
        let (yes, no) = (4.0 / 6.0 * (3.0 / 7.0) * (4.0 / 6.0), 2.0 / 6.0 * (1.0 / 5.0) * (1.0 / 4.0));
        assert!(
            (classifier.fitted(1.0).posterior([("who", "ada"), ("arms", "bow")]).0 - yes / (yes + no)).abs()
                < 1e-15
        );
        assert!(
            (classifier.fitted(1.0).posterior([("who", "new"), ("hat", "red")]).0 - 4.0 / 6.0).abs() < 1e-15
        );
    }

    #[test]
    fn forgetting_lets_new_examples_outweigh_old_ones() {
        let after_a_change = |forgetting| {
            let mut classifier = Classifier::default();
            (0..120).for_each(|turn| classifier.learn([("who", "ada")], turn < 100, forgetting));
            classifier.fitted(1.0).posterior([("who", "ada")]).0
        };
        assert!(after_a_change(0.0) > 0.8 && after_a_change(0.1) < 0.2);
    }

    #[test]
    fn thousands_of_features_do_not_underflow() {
        let (mut classifier, names) =
            (Classifier::default(), Vec::from_iter((0..3_000).map(|number| number.to_string())));
        let all = |value| names.iter().map(move |name| (name.as_str(), value));
        classifier.learn(all("good"), true, 0.0);
        classifier.learn(all("bad"), false, 0.0);
        assert!(
            (classifier.fitted(1.0).posterior(all("good").take(1_500).chain(all("bad").skip(1_500))).0 - 0.5)
                .abs()
                < 1e-9
        );
    }
}
