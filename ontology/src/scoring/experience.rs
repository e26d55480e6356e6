//! What a mediator has learned. It is the same whatever the scorer, so one can use what was learned under another.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::classifier::{Classifier, Fitted};
use super::{Candidate, Rate};
use crate::{Advert, Ontology, Provider};

/// The feature that says who a provider is. No key of a file can have this name by mistake.
const WHO: &str = "@provider";
/// A provider's own word counts as so many trials.
const STATED_TRIALS: f64 = 10.0;
const MAX_COUNT: f64 = 1e15;

/// How experience is gathered and read.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Learning {
    /// The probability of accepting a team of which nothing is known.
    pub prior: f64,
    /// What is added to every count. Above 0.
    pub smoothing: f64,
    /// The share of a role's record that is dropped with each new entry.
    pub forgetting: f64,
}

impl Default for Learning {
    fn default() -> Self {
        Self { prior: 0.5, smoothing: 1.0, forgetting: 0.0 }
    }
}

/// How each request has gone, and for each role who answers and who does well.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Experience {
    requests: BTreeMap<String, Classifier>,
    roles: BTreeMap<String, Record>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Record {
    reliability: Classifier,
    quality: Classifier,
}

fn features<'a>(name: &'a str, advert: &'a Advert) -> impl Iterator<Item = (&'a str, &'a str)> {
    [(WHO, name)]
        .into_iter()
        .chain(advert.features.iter().map(|(name, value)| (name.as_str(), value.as_str())))
}

impl Experience {
    /// A provider was asked to play a role, and did or did not.
    pub fn asked(&mut self, role: &str, name: &str, advert: &Advert, answered: bool, learning: Learning) {
        self.roles.entry(role.to_owned()).or_default().reliability.learn(
            features(name, advert),
            answered,
            learning.forgetting,
        );
    }

    /// A provider played a role, and it did or did not go well.
    pub fn served(&mut self, role: &str, name: &str, advert: &Advert, went_well: bool, learning: Learning) {
        self.roles.entry(role.to_owned()).or_default().quality.learn(
            features(name, advert),
            went_well,
            learning.forgetting,
        );
    }

    /// A team for this request ended.
    pub fn finished(&mut self, request: &str, succeeded: bool, learning: Learning) {
        self.requests.entry(request.to_owned()).or_default().learn([], succeeded, learning.forgetting);
    }

    /// The roles of which it has a record.
    pub fn roles(&self) -> impl Iterator<Item = &str> {
        self.roles.keys().map(String::as_str)
    }

    /// Adds another's counts to its own.
    pub fn absorb(&mut self, other: &Self) {
        other
            .requests
            .iter()
            .for_each(|(name, theirs)| self.requests.entry(name.clone()).or_default().absorb(theirs));
        for (role, theirs) in &other.roles {
            let record = self.roles.entry(role.clone()).or_default();
            record.reliability.absorb(&theirs.reliability);
            record.quality.absorb(&theirs.quality);
        }
    }

    /// Gives it back if every count is one that learning could have made.
    pub fn if_sound(mut self) -> Option<Self> {
        let records =
            self.roles.values_mut().flat_map(|record| [&mut record.reliability, &mut record.quality]);
        let mut counts = records.chain(self.requests.values_mut()).flat_map(Classifier::counts_mut).flatten();
        let is_sound = counts.all(|count| (0.0..=MAX_COUNT).contains(count));
        drop(counts);
        is_sound.then_some(self)
    }

    /// The share of a request's teams that succeeded, smoothed towards the prior.
    pub(crate) fn success_rate(&self, request: &str, learning: Learning) -> f64 {
        let ([no, yes], added) =
            (self.requests.get(request).map_or([0.0; 2], Classifier::classes), 2.0 * learning.smoothing);
        if no + yes == 0.0 { learning.prior } else { (yes + added * learning.prior) / (no + yes + added) }
    }

    /// What is known of each provider. One of which nothing is known is like the rest of its role; and where a
    /// role has no record, like those who speak for themselves.
    pub(crate) fn rate<'a>(
        &self,
        ontology: &'a Ontology,
        providers: &[Provider<'a>],
        learning: Learning,
    ) -> Vec<Candidate<'a>> {
        let mean = |stated: fn(&Advert) -> Option<f64>| {
            let values = providers.iter().filter_map(|provider| stated(provider.advert));
            let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
            if count > 0.0 { sum / count } else { 0.5 }
        };
        let usual = [mean(|advert| advert.reliability), mean(|advert| advert.quality)];
        let mut judges = BTreeMap::new();
        let rate = |&Provider { name, role, advert }: &Provider<'a>| {
            let role_name = ontology.role(role).name.as_str();
            let [reliability, quality] = judges.entry(role).or_insert_with(|| {
                let record = self.roles.get(role_name);
                let judge = |classifier, usual| Judge::new(classifier, usual, learning.smoothing);
                [
                    judge(record.map(|record| &record.reliability), usual[0]),
                    judge(record.map(|record| &record.quality), usual[1]),
                ]
            });
            Candidate {
                name,
                role: role_name,
                advert,
                reliability: reliability.rate(name, advert, advert.reliability),
                quality: quality.rate(name, advert, advert.quality),
            }
        };
        providers.iter().map(rate).collect()
    }
}

/// One classifier of one role, ready to rate many providers.
struct Judge<'a> {
    classifier: Option<Fitted<'a>>,
    usual: f64,
}

impl<'a> Judge<'a> {
    fn new(classifier: Option<&'a Classifier>, usual: f64, smoothing: f64) -> Self {
        let classifier = classifier
            .filter(|classifier| classifier.classes() != [0.0; 2])
            .map(|classifier| classifier.fitted(smoothing));
        Self { usual: classifier.as_ref().map_or(usual, |classifier| classifier.posterior([]).0), classifier }
    }

    fn rate(&self, name: &str, advert: &Advert, stated: Option<f64>) -> Rate {
        let (learned, [no, yes]) = self
            .classifier
            .as_ref()
            .map_or((self.usual, [0.0; 2]), |classifier| classifier.posterior(features(name, advert)));
        let (estimate, weight) = match stated {
            Some(stated) => (
                stated + (learned - stated) * (no + yes) / (no + yes + STATED_TRIALS),
                no + yes + STATED_TRIALS,
            ),
            None => (learned, no + yes),
        };
        Rate { estimate, usual: self.usual, counted: (no + yes > 0.0).then(|| yes / (no + yes)), weight }
    }
}
