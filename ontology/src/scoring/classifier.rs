//! Naive Bayes for a yes or a no, on features whose values are labels.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

/// The weight of the noes, and of the yeses.
type Counts = [f64; 2];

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
    values: IndexMap<String, Counts>,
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

    /// The probability of a yes, with `smoothing` added to every count. A value that it has never seen is no evidence.
    /// Each feature leaves room for one such value, or the only provider ever tried could not differ from a stranger.
    pub(super) fn posterior<'a>(
        &self,
        features: impl IntoIterator<Item = (&'a str, &'a str)>,
        smoothing: f64,
    ) -> f64 {
        let log_ratio = |[no, yes]: Counts, added: f64| libm::log((yes + added) / (no + added));
        let evidence = features.into_iter().filter_map(|(name, value)| {
            let feature = self.features.get(name)?;
            let own = log_ratio(*feature.values.get(value)?, smoothing);
            Some(own - log_ratio(feature.classes, smoothing * (feature.values.len() + 1) as f64))
        });
        1.0 / (1.0 + libm::exp(-log_ratio(self.classes, smoothing) - evidence.sum::<f64>()))
    }

    /// The noes and yeses of all examples.
    pub(super) fn classes(&self) -> Counts {
        self.classes
    }

    /// The noes and yeses of the examples with this value.
    pub(super) fn counts(&self, name: &str, value: &str) -> Option<Counts> {
        self.features.get(name)?.values.get(value).copied()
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
            (classifier.posterior([("who", "ada"), ("arms", "bow")], 1.0) - yes / (yes + no)).abs() < 1e-15
        );
        assert!((classifier.posterior([("who", "new"), ("hat", "red")], 1.0) - 4.0 / 6.0).abs() < 1e-15);
    }

    #[test]
    fn forgetting_lets_new_examples_outweigh_old_ones() {
        let after_a_change = |forgetting| {
            let mut classifier = Classifier::default();
            (0..120).for_each(|turn| classifier.learn([("who", "ada")], turn < 100, forgetting));
            classifier.posterior([("who", "ada")], 1.0)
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
            (classifier.posterior(all("good").take(1_500).chain(all("bad").skip(1_500)), 1.0) - 0.5).abs()
                < 1e-9
        );
    }
}
