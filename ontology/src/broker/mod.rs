//! The broker, which turns a request and the providers' adverts into ranked teams.
//!
//! 1. Matchmaking keeps the roles that match the request.
//! 2. For a cooperative request, `search` composes those into plans, and `shapes` adds substitute roles to each slot.
//! 3. `line_ups` assigns providers to the slots.
//! 4. `ranking` scores the line-ups and chooses one, by `exploration` if that is on.
//! 5. Where a provider who offers several roles may have hidden the cheapest team, `conflicts` searches for it.
//!
//! For a planner that staffs several requests together, `prospects` rates every provider for each slot of a team.

mod conflicts;
mod exploration;
mod line_ups;
mod prospects;
mod ranking;
mod shapes;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

pub use self::prospects::Prospect;
use self::ranking::{Pool, describe, round_off};
use self::shapes::Shape;
use crate::concepts::ConceptId;
use crate::matching::{Matching, Need};
use crate::roles::{Ontology, RoleId};
use crate::scoring::{Candidate, Circumstances, Experience, Inquiry, Learning, Luck, Rate, Scorer, Slot};
use crate::search::{self, Budget, Reachability, Task};
use crate::team::{Advert, Provider, Team};

// The later stages have budgets of their own, so that they still run after a search that has spent all of its steps.
/// Finding substitutes gets the search's steps divided by this.
const SUBSTITUTES_STEPS_DIVISOR: usize = 8;
/// Resolving conflicts gets the search's steps divided by this.
const CONFLICTS_STEPS_DIVISOR: usize = 2;
/// Each gets this many steps more, so that a small request is answered in full however low `search_steps` is.
const MIN_STAGE_STEPS: usize = 100_000;

/// Every role has at least this risk, so that of two plans that cannot fail, the smaller is the safer.
const MIN_RISK: f64 = 1e-6;
/// A lower chance of success counts as this one, so that its logarithm is finite.
const MIN_CHANCE: f64 = 1e-9;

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
    /// When and where the team is wanted.
    pub circumstances: Circumstances<'a>,
    /// Whether the request's members share one outcome.
    pub shares_outcome: bool,
    /// How many may stand by in a slot.
    pub alternates: usize,
    /// How many teams to give.
    pub teams: usize,
    /// How many steps the search may take.
    pub search_steps: usize,
    /// How far estimates are moved at random, in their own standard errors, before a team is chosen.
    pub exploration: f64,
}

/// The answer to a request.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Recommendation {
    /// The best few teams, best first. The cheapest and the chosen are always among them.
    pub teams: Vec<Team>,
    /// The index of the team to invite. It is the first, unless the broker explores.
    pub chosen: usize,
    /// The best few shapes of team, best first. A shape has the roles that could fill each of its slots.
    pub shapes: Vec<Vec<Vec<RoleId>>>,
    /// Whether exploration made it choose another team than the one that seems best.
    pub explored: bool,
    /// The concepts that nobody can supply. Empty with no teams means that no role matches, or that there are
    /// too few providers to go round.
    pub missing: Vec<String>,
    /// Whether there is no team because the scorer would have nobody invited.
    pub is_ruled_out: bool,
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
    /// The cost of the cheapest team found.
    pub cost: f64,
    /// Whether no team at all costs less.
    pub proved: bool,
    /// A lower bound on the cost of any team.
    pub bound: f64,
}

/// How well each offered role matches a request. `None` means not at all.
type Degrees = BTreeMap<RoleId, Option<f64>>;

/// The shapes of team that can meet a request.
struct Composition {
    shapes: Vec<Shape>,
    /// A lower bound on the cost of any team.
    bound: f64,
}

impl<'a> Broker<'a> {
    /// Composes teams that meet the need, and ranks them.
    pub fn recommend(&self, need: &Need, providers: &[Provider<'a>], luck: &mut Luck) -> Recommendation {
        let is_eligible = |provider: &Provider| self.ontology.may_play(provider.role, &provider.advert.facts);
        let mut providers: Vec<Provider> = providers.iter().copied().filter(is_eligible).collect();
        let mut degrees = Degrees::new();
        for &Provider { role, .. } in &providers {
            degrees.entry(role).or_insert_with(|| self.ontology.degree(role, need));
        }
        let mut roles: Vec<RoleId> =
            degrees.iter().filter(|(_, degree)| degree.is_some()).map(|(&role, _)| role).collect();

        // A request that counts its members says what shape its team has. Any other cooperative request is a planning
        // task, and the rest are for a single provider.
        let mut task = None;
        let mut counted_shape = None;
        if !need.members.is_empty() {
            match Shape::from_members(self.ontology, need, &roles) {
                Ok(shape) => {
                    roles.retain(|role| shape.slots.iter().any(|slot| slot.contains(role)));
                    counted_shape = Some(shape);
                }
                Err(missing) => return self.no_team(missing),
            }
        } else if need.strategy == Matching::Cooperative {
            let relevant = match search::relevant_task(self.ontology, need, roles) {
                Ok(relevant) => relevant,
                Err(missing) => return self.no_team(missing),
            };
            roles = relevant.roles.clone();
            task = Some(relevant);
        } else if roles.is_empty() {
            let is_unsupplied =
                |&output: &ConceptId| !degrees.keys().any(|&role| self.ontology.supplies(role, output));
            return self.no_team(need.outputs.iter().copied().filter(is_unsupplied).collect());
        }

        providers.retain(|provider| roles.binary_search(&provider.role).is_ok());
        let (inquiry, candidates) = self.size_up(&providers);
        let costs = least_by_role(&roles, &providers, &candidates, |candidate| cost_of(candidate.advert));
        let Composition { shapes, bound } = if let Some(shape) = counted_shape {
            Composition { bound: shape.least_cost(&roles, &costs), shapes: vec![shape] }
        } else if let Some(task) = &task {
            let risks = inquiry.is_informed.then(|| risks_by_role(&roles, &providers, &candidates));
            self.compose(task, &costs, risks.as_deref())
        } else {
            Composition {
                shapes: single_provider_shapes(need, &roles, &degrees),
                bound: costs.iter().copied().fold(f64::INFINITY, f64::min),
            }
        };

        let pool = Pool {
            roles,
            providers: &providers,
            candidates: &candidates,
            inquiry,
            shapes,
            leads_from_any_role: !need.members.is_empty() || self.circumstances.place.is_some(),
            extra_team: None,
            bound,
        };
        let found = self.rank(&pool, luck);
        let is_proved = found.cheapest.is_some_and(|cheapest| cheapest.proved);
        if task.is_some()
            && !is_proved
            && !self.scorer.chooses_by_merit()
            && anybody_offers_several_roles(&providers)
        {
            return self.resolve_conflicts(need, pool, found, luck);
        }
        found
    }

    /// Searches for the cheapest team in which nobody fills two slots, and ranks again with that team included.
    /// If the search finds none, what was `found` before stands.
    fn resolve_conflicts(
        &self,
        need: &Need,
        mut pool: Pool,
        found: Recommendation,
        luck: &mut Luck,
    ) -> Recommendation {
        let mut budget = Budget::new(self.search_steps / CONFLICTS_STEPS_DIVISOR + MIN_STAGE_STEPS);
        let resolved = conflicts::resolve(self.ontology, need, pool.providers, &mut budget);
        if resolved.leads.is_none() {
            let gave_up = found.teams.is_empty() && resolved.bound.is_finite();
            return Recommendation { gave_up, ..found };
        }
        pool.extra_team = resolved.leads;
        pool.bound = pool.bound.max(resolved.bound);
        self.rank(&pool, luck)
    }

    fn no_team(&self, missing: Vec<ConceptId>) -> Recommendation {
        let missing = missing.into_iter().map(|concept| self.ontology.concepts().name(concept).to_owned());
        Recommendation { missing: missing.collect(), ..Recommendation::default() }
    }

    /// What the scorer is told of the request, and of each provider.
    pub fn size_up(&self, providers: &[Provider<'a>]) -> (Inquiry<'a>, Vec<Candidate<'a>>) {
        let candidates =
            self.experience.rate(self.ontology, providers, self.request, &self.circumstances, self.learning);
        let is_known = |rate: Rate| rate.weight > 0.0 || rate.estimate != rate.usual;
        let is_informed =
            candidates.iter().any(|candidate| is_known(candidate.reliability) || is_known(candidate.quality));
        // Where each member has its own outcome, the request's record is already in theirs.
        let prior = if self.shares_outcome {
            self.experience.success_rate(self.request, self.learning)
        } else {
            self.learning.prior
        };
        let Self { request, shares_outcome, alternates, circumstances, .. } = *self;
        let inquiry = Inquiry {
            request,
            prior,
            shares_outcome,
            is_informed,
            alternates,
            frequency: None,
            circumstances,
        };
        (inquiry, candidates)
    }

    /// Searches for plans, and makes a shape of each.
    fn compose(&self, task: &Task, costs: &[f64], risks: Option<&[f64]>) -> Composition {
        let found = search::plans(task, costs, risks, &mut Budget::new(self.search_steps));
        let mut reach = Reachability::new(task);
        let mut budget = Budget::new(self.search_steps / SUBSTITUTES_STEPS_DIVISOR + MIN_STAGE_STEPS);
        let shapes = found
            .plans
            .iter()
            .map(|plan| Shape::from_plan(task, plan, costs, &mut reach, &mut budget))
            .collect();
        Composition { shapes, bound: found.bound }
    }

    /// Scores a team that somebody else has composed. Its `accept` is above 1 if the inquiry's frequency is too low.
    pub fn appraise(&self, inquiry: &Inquiry, slots: &[Slot]) -> Team {
        describe(slots, round_off(self.scorer.accept(inquiry, slots)))
    }
}

/// An advert's cost. Adding 0 turns a negative zero into a positive one, so that the two sort as equal.
fn cost_of(advert: &Advert) -> f64 {
    advert.cost + 0.0
}

/// For each of the sorted `roles`, the least `measure` of any of its providers.
fn least_by_role(
    roles: &[RoleId],
    providers: &[Provider],
    candidates: &[Candidate],
    measure: impl Fn(&Candidate) -> f64,
) -> Vec<f64> {
    let mut least = vec![f64::INFINITY; roles.len()];
    for (provider, candidate) in providers.iter().zip(candidates) {
        if let Ok(index) = roles.binary_search(&provider.role) {
            least[index] = least[index].min(measure(candidate));
        }
    }
    least
}

/// Each role's risk: minus the logarithm of the chance that its best provider answers and does well. Risks add up
/// where chances multiply, so the plan of least total risk is the likeliest to succeed.
fn risks_by_role(roles: &[RoleId], providers: &[Provider], candidates: &[Candidate]) -> Vec<f64> {
    let negated_chance = |candidate: &Candidate| -candidate.reliability.estimate * candidate.quality.estimate;
    let best_chances =
        least_by_role(roles, providers, candidates, negated_chance).into_iter().map(|negated| -negated);
    best_chances.map(|chance| MIN_RISK - libm::log(chance.max(MIN_CHANCE))).collect()
}

fn anybody_offers_several_roles(providers: &[Provider]) -> bool {
    let names: BTreeSet<&str> = providers.iter().map(|provider| provider.name).collect();
    names.len() < providers.len()
}

/// The one-slot shapes for a request that is not cooperative.
fn single_provider_shapes(need: &Need, roles: &[RoleId], degrees: &Degrees) -> Vec<Shape> {
    // These strategies match only roles that do the whole job, so the roles can stand by for one another.
    if matches!(need.strategy, Matching::Io | Matching::Exact) {
        return vec![Shape { slots: vec![roles.to_vec()], degree: None }];
    }
    let mut shapes = Vec::with_capacity(roles.len());
    for &role in roles {
        let degree = if need.strategy == Matching::Partial { degrees[&role] } else { None };
        shapes.push(Shape { slots: vec![vec![role]], degree });
    }
    shapes
}
