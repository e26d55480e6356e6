//! From a request and adverts to ranked teams.

mod clashes;
mod line_ups;
mod ranking;
mod shapes;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use self::ranking::{Field, describe, tidy};
use self::shapes::Shape;
use crate::scoring::{Candidate, Experience, Inquiry, Learning, Luck, Rate, Scorer, Slot};
use crate::search::{self, Budget, Reach, Task};
use crate::{ConceptId, Matching, Need, Ontology, Provider, RoleId, Team};

/// All that goes into a recommendation besides the request and the adverts.
#[derive(Clone, Copy)]
pub struct Broker<'a> {
    /// The concepts and roles.
    pub ontology: &'a Ontology,
    /// What has been learned.
    pub experience: &'a Experience,
    /// How to read it.
    pub learning: Learning,
    /// What ranks the teams.
    pub scorer: &'a dyn Scorer,
    /// The request's name.
    pub request: &'a str,
    /// Whether the request's members share one outcome.
    pub shares_outcome: bool,
    /// How many may stand by in a slot.
    pub alternates: usize,
    /// How many teams to give.
    pub teams: usize,
    /// How many steps the search may take.
    pub search_steps: usize,
    /// How far estimates are shaken, in their own standard errors, before a team is chosen.
    pub exploration: f64,
}

/// The answer to a request.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Recommendation {
    /// The best few teams, best first. The cheapest and the chosen are always among them.
    pub teams: Vec<Team>,
    /// The place of the team to invite. It is the first, unless the broker explores.
    pub chosen: usize,
    /// The concepts that nobody can supply. Empty with no teams means that no role matches, or that there are
    /// too few providers to go round.
    pub missing: Vec<String>,
    /// Whether there may be a team, although the search found none within its steps.
    pub gave_up: bool,
    /// What is known of the least cost, if there is a team.
    pub cheapest: Option<Cheapest>,
    /// The roles that could take part, in order. Only their providers were [sized up](Broker::size_up).
    pub considered: Vec<RoleId>,
}

/// The least cost of the teams found.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Cheapest {
    /// That cost.
    pub cost: f64,
    /// Whether no team at all costs less.
    pub proved: bool,
    /// A cost that no team is below.
    pub bound: f64,
}

impl<'a> Broker<'a> {
    /// Composes teams that meet the need, and ranks them.
    pub fn recommend(&self, need: &Need, providers: &[Provider<'a>], luck: &mut Luck) -> Recommendation {
        let mut degrees: BTreeMap<RoleId, Option<f64>> = BTreeMap::new();
        for &Provider { role, .. } in providers {
            degrees.entry(role).or_insert_with(|| self.ontology.degree(role, need));
        }
        let mut roles: Vec<RoleId> =
            degrees.iter().filter_map(|(&role, degree)| degree.map(|_| role)).collect();
        let task = match (need.strategy == Matching::Cooperative)
            .then(|| Task::new(self.ontology, need, roles.clone()))
        {
            Some(Err(missing)) => return self.lacking(missing),
            Some(Ok(task)) => Some(task),
            None if roles.is_empty() => {
                let is_unsupplied =
                    |output: &ConceptId| !degrees.keys().any(|&role| self.ontology.supplies(role, *output));
                return self.lacking(need.outputs.iter().copied().filter(is_unsupplied).collect());
            }
            None => None,
        };
        task.iter().for_each(|task| roles.clone_from(&task.roles));
        let providers: Vec<Provider> = providers
            .iter()
            .filter(|provider| roles.binary_search(&provider.role).is_ok())
            .copied()
            .collect();
        let (inquiry, candidates) = self.size_up(&providers);
        let least = |measure: &dyn Fn(&Candidate) -> f64| {
            let mut least = vec![f64::INFINITY; roles.len()];
            for (provider, candidate) in providers.iter().zip(&candidates) {
                roles
                    .binary_search(&provider.role)
                    .into_iter()
                    .for_each(|place| least[place] = least[place].min(measure(candidate)));
            }
            least
        };
        let costs = least(&|candidate| candidate.advert.cost + 0.0);
        let (shapes, bound) = match &task {
            Some(task) => {
                let risk = |best: f64| 1e-6 - libm::log((-best).max(1e-9));
                let best = inquiry.is_informed.then(|| {
                    least(&|candidate| -candidate.reliability.estimate * candidate.quality.estimate)
                });
                self.compose(task, &costs, best.map(|best| best.into_iter().map(risk).collect()))
            }
            None => {
                (single_shapes(need, &roles, &degrees), costs.iter().copied().fold(f64::INFINITY, f64::min))
            }
        };
        let mut field = Field {
            roles,
            providers: &providers,
            candidates: &candidates,
            inquiry,
            shapes,
            known: None,
            bound,
        };
        let found = self.staff(&field, luck);
        let offers_several = || {
            providers.iter().map(|provider| provider.name).collect::<BTreeSet<_>>().len() < providers.len()
        };
        if task.is_none() || found.cheapest.is_some_and(|cheapest| cheapest.proved) || !offers_several() {
            return found;
        }
        let resolved = clashes::resolve(
            self.ontology,
            need,
            &providers,
            &mut Budget::new(self.search_steps / 2 + 100_000),
        );
        if resolved.leads.is_none() {
            return Recommendation { gave_up: found.teams.is_empty() && resolved.bound.is_finite(), ..found };
        }
        (field.known, field.bound) = (resolved.leads, bound.max(resolved.bound));
        self.staff(&field, luck)
    }

    fn lacking(&self, missing: Vec<ConceptId>) -> Recommendation {
        let missing = missing.into_iter().map(|concept| self.ontology.concepts().name(concept).to_owned());
        Recommendation { missing: missing.collect(), ..Recommendation::default() }
    }

    /// What the scorer is told of the request, and of each provider.
    pub fn size_up(&self, providers: &[Provider<'a>]) -> (Inquiry<'a>, Vec<Candidate<'a>>) {
        let candidates = self.experience.rate(self.ontology, providers, self.learning);
        let is_known = |rate: Rate| rate.weight > 0.0 || rate.estimate != rate.usual;
        let is_informed =
            candidates.iter().any(|candidate| is_known(candidate.reliability) || is_known(candidate.quality));
        // Where each member has its own outcome, the request's record is already in theirs.
        let prior = if self.shares_outcome {
            self.experience.success_rate(self.request, self.learning)
        } else {
            self.learning.prior
        };
        let Self { request, shares_outcome, alternates, .. } = *self;
        (Inquiry { request, prior, shares_outcome, is_informed, alternates, frequency: None }, candidates)
    }

    fn compose(&self, task: &Task, costs: &[f64], risks: Option<Vec<f64>>) -> (Vec<Shape>, f64) {
        let found = search::plans(task, costs, risks.as_deref(), &mut Budget::new(self.search_steps));
        let (mut reach, mut budget) = (Reach::new(task), Budget::new(self.search_steps / 8 + 100_000));
        (
            found.plans.iter().map(|plan| Shape::of(task, plan, costs, &mut reach, &mut budget)).collect(),
            found.bound,
        )
    }

    /// A team that somebody else has composed. Its `accept` is above 1 if the inquiry's frequency is too low.
    pub fn appraise(&self, inquiry: &Inquiry, slots: &[Slot]) -> Team {
        describe(slots, tidy(self.scorer.accept(inquiry, slots)))
    }
}

/// A team of one for each matching role. Roles that each do the whole job can stand by for one another.
fn single_shapes(need: &Need, roles: &[RoleId], degrees: &BTreeMap<RoleId, Option<f64>>) -> Vec<Shape> {
    match need.strategy {
        Matching::Io | Matching::Exact => vec![Shape { slots: vec![roles.to_vec()], degree: None }],
        strategy => {
            let degree = |role| degrees[role].filter(|_| strategy == Matching::Partial);
            roles.iter().map(|role| Shape { slots: vec![vec![*role]], degree: degree(role) }).collect()
        }
    }
}
