//! What a mediator has learned: two Naive Bayes classifiers for each role, which estimate a provider's reliability
//! and quality, and the success rate of each request.
//!
//! Experience is gathered in the same way under every scorer, so one scorer can use what was learned under another.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::classifier::{Classifier, Fitted, Posterior};
use super::example::{Example, PARTNERS, PROVIDER, REQUEST};
use super::{Candidate, Circumstances, EVEN_CHANCE, Rate};
use crate::roles::Ontology;
use crate::team::{Advert, Provider};

/// A probability that an advert states weighs as much as this many observed trials.
const STATED_TRIALS: f64 = 10.0;
/// A larger count in a file is taken as corrupt: it is near where adding 1 to an `f64` stops having an effect.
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

/// One estimate of a classifier, feature by feature. Its odds are the prior's times each factor's ratio.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Estimate {
    /// The probability for the role as a whole.
    pub prior: f64,
    /// The features of which the classifier has a record.
    pub factors: Vec<Factor>,
    /// What the provider's advert states, which the result is drawn towards.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stated: Option<f64>,
    /// The result.
    pub probability: f64,
}

/// What one feature does to an [`Estimate`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Factor {
    /// The feature's name.
    pub feature: String,
    /// Its value for this provider.
    pub value: String,
    /// The likelihood ratio. Above 1 it speaks for the provider.
    pub ratio: f64,
}

/// What has been learned of one provider in one role.
pub struct Rating<'a> {
    /// The provider.
    pub provider: &'a str,
    /// The role.
    pub role: &'a str,
    /// Whether it answers.
    pub reliability: Rate,
    /// Whether its work goes well.
    pub quality: Rate,
}

impl Experience {
    /// Rates each provider that has been asked, by its name alone: no advert and no situation counts.
    pub fn ratings(&self, learning: Learning) -> Vec<Rating<'_>> {
        let no_advert = Advert::default();
        let mut ratings = Vec::new();
        for (role, record) in &self.roles {
            let estimators = self.estimators(role, None, [EVEN_CHANCE; 2], learning);
            for provider in record.reliability.values_of(PROVIDER) {
                let example = Example::new(provider, &no_advert);
                let reliability = estimators.reliability.rate(example, None);
                ratings.push(Rating {
                    provider,
                    role,
                    reliability,
                    quality: estimators.quality.rate(example, None),
                });
            }
        }
        ratings
    }

    /// A provider was asked to play a role, and did or did not.
    pub fn asked(&mut self, role: &str, example: Example, answered: bool, learning: Learning) {
        let record = self.roles.entry(role.to_owned()).or_default();
        record.reliability.learn(example.features(), answered, learning.forgetting);
    }

    /// A provider played a role, and it did or did not go well.
    pub fn served(&mut self, role: &str, example: Example, went_well: bool, learning: Learning) {
        let record = self.roles.entry(role.to_owned()).or_default();
        record.quality.learn(example.features(), went_well, learning.forgetting);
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
        for (request, theirs) in &other.requests {
            self.requests.entry(request.clone()).or_default().absorb(theirs);
        }
        for (role, theirs) in &other.roles {
            let record = self.roles.entry(role.clone()).or_default();
            record.reliability.absorb(&theirs.reliability);
            record.quality.absorb(&theirs.quality);
        }
    }

    /// Gives it back if every count is one that learning could have made.
    pub fn if_sound(mut self) -> Option<Self> {
        let of_roles =
            self.roles.values_mut().flat_map(|record| [&mut record.reliability, &mut record.quality]);
        for classifier in of_roles.chain(self.requests.values_mut()) {
            if !classifier.counts_mut().flatten().all(|count| (0.0..=MAX_COUNT).contains(count)) {
                return None;
            }
        }
        Some(self)
    }

    /// The share of a request's teams that succeeded, smoothed towards the prior: the mean of a Beta posterior.
    pub(crate) fn success_rate(&self, request: &str, learning: Learning) -> f64 {
        let [no, yes] = self.requests.get(request).map_or([0.0; 2], Classifier::classes);
        if no + yes == 0.0 {
            return learning.prior;
        }
        let prior_trials = 2.0 * learning.smoothing;
        (yes + prior_trials * learning.prior) / (no + yes + prior_trials)
    }

    /// Estimates each provider's reliability and quality for a request. An unknown provider is taken to be like the
    /// rest of its role. Where the role has no record, it gets the mean of what all the `providers` state.
    pub(crate) fn rate<'a>(
        &self,
        ontology: &'a Ontology,
        providers: &[Provider<'a>],
        request: &'a str,
        circumstances: &Circumstances,
        learning: Learning,
    ) -> Vec<Candidate<'a>> {
        let mean_reliability = mean_stated(providers, |advert| advert.reliability);
        let mean_quality = mean_stated(providers, |advert| advert.quality);
        let mut estimators_by_role = BTreeMap::new();
        let mut candidates = Vec::with_capacity(providers.len());
        for provider in providers {
            let &Provider { name, role, advert, trip } = provider;
            let role_name = ontology.role(role).name.as_str();
            let example = Example::of(provider, request, circumstances);
            let estimators = estimators_by_role.entry(role).or_insert_with(|| {
                self.estimators(role_name, example.request, [mean_reliability, mean_quality], learning)
            });
            candidates.push(Candidate {
                name,
                role: role_name,
                advert,
                trip,
                reliability: estimators.reliability.rate(example, advert.reliability),
                quality: estimators.quality.rate(example, advert.quality),
            });
        }
        candidates
    }

    /// A provider's reliability and then its quality, feature by feature.
    pub(crate) fn explain(&self, role: &str, example: Example, learning: Learning) -> [Estimate; 2] {
        let estimators = self.estimators(role, example.request, [EVEN_CHANCE; 2], learning);
        [
            estimators.reliability.explain(example, example.advert.reliability),
            estimators.quality.explain(example, example.advert.quality),
        ]
    }

    /// The likelihood ratio for a role's work going well in this partnership, if that has a record.
    pub(crate) fn partnership_ratio(&self, role: &str, partners: &str, learning: Learning) -> Option<f64> {
        self.roles.get(role)?.quality.fitted(learning.smoothing).ratio(PARTNERS, partners)
    }

    /// `fallbacks` are the reliability and the quality to assume if the role has no record.
    fn estimators(
        &self,
        role: &str,
        request: Option<&str>,
        fallbacks: [f64; 2],
        learning: Learning,
    ) -> RoleEstimators<'_> {
        let record = self.roles.get(role);
        let [reliability, quality] = fallbacks;
        RoleEstimators {
            reliability: Estimator::new(
                record.map(|record| &record.reliability),
                request,
                reliability,
                learning,
            ),
            quality: Estimator::new(record.map(|record| &record.quality), request, quality, learning),
        }
    }
}

/// The mean of a probability over the adverts that state it.
fn mean_stated(providers: &[Provider], stated: fn(&Advert) -> Option<f64>) -> f64 {
    let mut sum = 0.0;
    let mut count = 0.0;
    for value in providers.iter().filter_map(|provider| stated(provider.advert)) {
        sum += value;
        count += 1.0;
    }
    if count > 0.0 { sum / count } else { EVEN_CHANCE }
}

struct RoleEstimators<'a> {
    reliability: Estimator<'a>,
    quality: Estimator<'a>,
}

/// One classifier of one role, fitted once to rate many providers.
struct Estimator<'a> {
    /// `None` if it has seen no example.
    classifier: Option<Fitted<'a>>,
    /// The estimate for an unknown provider, for this kind of request.
    usual: f64,
}

impl<'a> Estimator<'a> {
    fn new(
        classifier: Option<&'a Classifier>,
        request: Option<&str>,
        fallback: f64,
        learning: Learning,
    ) -> Self {
        match classifier {
            Some(classifier) if classifier.classes() != [0.0; 2] => {
                let fitted = classifier.fitted(learning.smoothing);
                let usual = fitted.posterior(request.map(|request| (REQUEST, request))).probability;
                Self { classifier: Some(fitted), usual }
            }
            _ => Self { classifier: None, usual: fallback },
        }
    }

    /// The estimate is the mean of what was learned and what is `stated`, each weighted by its number of trials.
    fn rate(&self, example: Example, stated: Option<f64>) -> Rate {
        let posterior = match &self.classifier {
            Some(classifier) => classifier.posterior(example.features()),
            None => Posterior { probability: self.usual, first_counts: [0.0; 2] },
        };
        let learned = posterior.probability;
        let [no, yes] = posterior.first_counts;
        let trials = no + yes;
        let counted = if trials > 0.0 { Some(yes / trials) } else { None };
        let Some(stated) = stated else {
            return Rate { estimate: learned, usual: self.usual, counted, trials, weight: trials };
        };
        let weight = trials + STATED_TRIALS;
        let estimate = stated + (learned - stated) * trials / weight;
        Rate { estimate, usual: self.usual, counted, trials, weight }
    }

    fn explain(&self, example: Example, stated: Option<f64>) -> Estimate {
        let probability = self.rate(example, stated).estimate;
        let Some(classifier) = &self.classifier else {
            return Estimate { prior: self.usual, factors: Vec::new(), stated, probability };
        };
        let mut factors = Vec::new();
        for (feature, value) in example.features() {
            if let Some(ratio) = classifier.ratio(feature, value) {
                factors.push(Factor { feature: feature.to_owned(), value: value.to_owned(), ratio });
            }
        }
        Estimate { prior: classifier.posterior([]).probability, factors, stated, probability }
    }
}
