//! From a request and adverts to ranked teams.

mod line_ups;
mod shapes;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use self::line_ups::{LineUp, Roster, cast};
use self::shapes::Shape;
use crate::scoring::{Candidate, Experience, Inquiry, Learning, Luck, Rate, Scorer, Slot};
use crate::search::{self, Budget, Reach, Task};
use crate::{ConceptId, Matching, Need, Ontology, Provider, RoleId, Team, team};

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
    /// What is known of the least cost, if there is a team.
    pub cheapest: Option<Cheapest>,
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

#[derive(Clone)]
struct Ranked {
    line_up: LineUp,
    degree: Option<f64>,
    accept: f64,
    cost: f64,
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
        self.staff(&shapes, &providers, &candidates, &inquiry, bound, luck)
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

    fn staff(
        &self,
        shapes: &[Shape],
        providers: &[Provider],
        candidates: &[Candidate],
        inquiry: &Inquiry,
        bound: f64,
        luck: &mut Luck,
    ) -> Recommendation {
        let depth =
            shapes.iter().map(|shape| shape.slots.len()).max().unwrap_or(0) * (self.alternates + 1) + 2;
        let rank = |candidates: &[Candidate], merits: Vec<f64>| {
            let roster = Roster::new(providers, merits, depth);
            let of_shape = |shape: &Shape| {
                let degree = shape.degree;
                roster
                    .line_ups(shape, self.alternates)
                    .into_iter()
                    .map(move |line_up| self.judge(line_up, degree, candidates, inquiry))
            };
            let mut ranked: Vec<Ranked> = shapes.iter().flat_map(of_shape).collect();
            ranked.sort_by(Ranked::order);
            ranked
        };
        let merits = |candidates: &[Candidate], luck: &mut Luck| {
            candidates.iter().map(|one| self.scorer.merit(inquiry, one, luck)).collect()
        };
        let mut ranked = rank(candidates, merits(candidates, luck));
        if providers.windows(2).any(|pair| pair[0].advert.cost != pair[1].advert.cost) {
            ranked.extend(
                rank(candidates, vec![0.0; providers.len()])
                    .into_iter()
                    .min_by(|one, other| one.cost.total_cmp(&other.cost)),
            );
            ranked.sort_by(Ranked::order);
        }
        let Some(cheapest) = ranked.iter().min_by(|one, other| one.cost.total_cmp(&other.cost)).cloned()
        else {
            return Recommendation::default();
        };
        let chosen = match self.exploration > 0.0 && inquiry.is_informed {
            true => {
                let hopeful: Vec<Candidate> =
                    candidates.iter().map(|candidate| self.shaken(candidate, luck)).collect();
                let Ranked { line_up, degree, .. } = rank(&hopeful, merits(&hopeful, luck)).swap_remove(0);
                self.judge(line_up, degree, candidates, inquiry)
            }
            false => ranked[0].clone(),
        };
        let best = shortlist(ranked, self.teams, [&cheapest, &chosen], providers);
        let proved = cheapest.cost <= bound * (1.0 + 1e-9);
        Recommendation {
            chosen: best.iter().position(|team| team.line_up == chosen.line_up).unwrap_or(0),
            teams: best
                .iter()
                .map(|team| Team {
                    degree: team.degree,
                    ..describe(&cast(&team.line_up, candidates), team.accept)
                })
                .collect(),
            missing: Vec::new(),
            cheapest: Some(Cheapest {
                cost: cheapest.cost,
                proved,
                bound: if proved { cheapest.cost } else { bound },
            }),
        }
    }

    fn judge(
        &self,
        line_up: LineUp,
        degree: Option<f64>,
        candidates: &[Candidate],
        inquiry: &Inquiry,
    ) -> Ranked {
        let slots = cast(&line_up, candidates);
        Ranked {
            accept: tidy(self.scorer.accept(inquiry, &slots)).min(1.0),
            cost: cost(&slots),
            degree,
            line_up,
        }
    }

    /// A team that somebody else has composed. Its `accept` is above 1 if the inquiry's frequency is too low.
    pub fn appraise(&self, inquiry: &Inquiry, slots: &[Slot]) -> Team {
        describe(slots, tidy(self.scorer.accept(inquiry, slots)))
    }

    /// Thompson sampling: each estimate is drawn afresh from about what its record leaves possible, so that a
    /// provider is tried as often as it may be the best.
    fn shaken<'b>(&self, candidate: &Candidate<'b>, luck: &mut Luck) -> Candidate<'b> {
        let mut shake = |rate: Rate| {
            let (share, error) = (
                luck().clamp(1e-9, 1.0 - 1e-9),
                (rate.estimate * (1.0 - rate.estimate) / (rate.weight + 3.0)).sqrt(),
            );
            // A bell curve with a standard deviation of 1, which needs no logarithm.
            let shift =
                self.exploration * error * 1.596 * (share - 0.5) / (share * (1.0 - share)).sqrt().sqrt();
            let shifted = |value: f64| (value + shift).clamp(1e-3, 1.0 - 1e-3);
            Rate {
                estimate: shifted(rate.estimate),
                counted: Some(shifted(rate.counted.unwrap_or(0.5))),
                ..rate
            }
        };
        Candidate {
            reliability: shake(candidate.reliability),
            quality: shake(candidate.quality),
            ..*candidate
        }
    }
}

impl Ranked {
    fn order(&self, other: &Self) -> std::cmp::Ordering {
        let degree = |team: &Self| team.degree.unwrap_or(1.0);
        degree(other)
            .total_cmp(&degree(self))
            .then(other.accept.total_cmp(&self.accept))
            .then(self.cost.total_cmp(&other.cost))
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

/// The best teams that differ in more than their order, and those that must be there.
fn shortlist(
    ranked: Vec<Ranked>,
    size: usize,
    required: [&Ranked; 2],
    providers: &[Provider],
) -> Vec<Ranked> {
    let members = |team: &Ranked| {
        let sorted =
            |slot: &Vec<usize>| slot.iter().map(|&place| providers[place].name).collect::<BTreeSet<_>>();
        team.line_up.iter().map(sorted).collect::<BTreeSet<_>>()
    };
    let mut seen = BTreeSet::new();
    let mut best: Vec<Ranked> =
        ranked.into_iter().filter(|team| seen.insert(members(team))).take(size).collect();
    for team in required {
        best.extend(best.iter().all(|known| known.line_up != team.line_up).then(|| team.clone()));
    }
    best.sort_by(Ranked::order);
    best
}

fn cost(slots: &[Slot]) -> f64 {
    tidy(slots.iter().map(|slot| slot[0].advert.cost).sum())
}

/// Drops the last few bits, so that numbers which differ only by the order of a sum or product are a tie.
fn tidy(number: f64) -> f64 {
    match number {
        1e-290..1e290 => {
            let scale = libm::exp10(12.0 - libm::log10(number).floor());
            if scale >= 1.0 { (number * scale).round() / scale } else { number }
        }
        _ => 0.0,
    }
}

fn describe(slots: &[Slot], accept: f64) -> Team {
    let words = |word: fn(&Candidate) -> String| {
        slots.iter().map(|slot| slot.iter().map(word).collect()).collect::<Vec<_>>()
    };
    let (names, roles) =
        (words(|candidate| candidate.name.to_owned()), words(|candidate| candidate.role.to_owned()));
    Team {
        expression: team::expression(&names),
        cost: cost(slots),
        accept,
        degree: None,
        slots: names,
        roles,
    }
}
