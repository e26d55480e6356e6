//! Scores the line-ups of every shape, makes a shortlist of the best, and chooses the one to invite.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use super::line_ups::{LineUp, Roster, to_slots};
use super::shapes::Shape;
use super::{Broker, Cheapest, Recommendation, exploration};
use crate::roles::RoleId;
use crate::scoring::{Candidate, Inquiry, Luck, Slot};
use crate::team::{self, Provider, Team};

/// A cost within this share of the lower bound counts as proved cheapest, to allow for rounding.
const PROOF_TOLERANCE: f64 = 1e-9;
/// A roster keeps this many providers of a role beyond what a line-up can use, so that there are other leads to try.
const SPARE_PROVIDERS: usize = 2;
/// Scores and costs are rounded to this many digits after the first, a few short of what an `f64` holds.
const KEPT_DIGITS: f64 = 12.0;
/// The numbers that can be scaled for rounding without overflow.
const ROUNDABLE: std::ops::Range<f64> = 1e-290..1e290;

/// The providers who could serve a request, and the shapes of team that were found for it.
pub(super) struct Pool<'a> {
    /// The roles that could take part, sorted.
    pub(super) roles: Vec<RoleId>,
    pub(super) providers: &'a [Provider<'a>],
    /// What is known of each of the `providers`, in the same order.
    pub(super) candidates: &'a [Candidate<'a>],
    pub(super) inquiry: Inquiry<'a>,
    pub(super) shapes: Vec<Shape>,
    /// Whether a slot's substitute roles are as good as its own, as they are where who is nearest matters.
    pub(super) leads_from_any_role: bool,
    /// One more team to rank, as indices of providers: the one that resolving conflicts found.
    pub(super) extra_team: Option<Vec<usize>>,
    /// A lower bound on the cost of any team.
    pub(super) bound: f64,
}

/// A line-up with what it is ranked by.
#[derive(Clone)]
struct Scored {
    line_up: LineUp,
    /// The index of its shape. The extra team has none.
    shape: Option<usize>,
    degree: Option<f64>,
    /// The mean merit of its leads.
    merit: f64,
    accept: f64,
    cost: f64,
}

impl Scored {
    /// The fullest match comes first, then the likeliest to be accepted, and then the cheapest.
    fn best_first(&self, other: &Self) -> Ordering {
        self.fullest_first(other).then(other.accept.total_cmp(&self.accept)).then(self.cheapest_first(other))
    }

    fn fullest_first(&self, other: &Self) -> Ordering {
        other.degree.unwrap_or(1.0).total_cmp(&self.degree.unwrap_or(1.0))
    }

    fn slot_roles(&self, pool: &Pool) -> Vec<Vec<RoleId>> {
        match self.shape {
            Some(index) => pool.shapes[index].slots.clone(),
            None => self.line_up.iter().map(|slot| vec![pool.providers[slot[0]].role]).collect(),
        }
    }

    fn cheapest_first(&self, other: &Self) -> Ordering {
        self.cost.total_cmp(&other.cost)
    }

    fn to_team(&self, candidates: &[Candidate]) -> Team {
        Team { degree: self.degree, ..describe(&to_slots(&self.line_up, candidates), self.accept) }
    }
}

/// Up to `count` of the shapes of the `ranked` line-ups, among those that match the request as fully as any.
fn best_shapes(ranked: &[Scored], count: usize, pool: &Pool) -> Vec<Vec<Vec<RoleId>>> {
    let mut seen = BTreeSet::new();
    let fullest = ranked.iter().take_while(|team| team.degree == ranked[0].degree);
    fullest.filter(|team| seen.insert(team.shape)).take(count).map(|team| team.slot_roles(pool)).collect()
}

impl Broker<'_> {
    pub(super) fn rank(&self, pool: &Pool, luck: &mut Luck) -> Recommendation {
        let merits = self.scorer.merits(&pool.inquiry, pool.candidates, luck);
        let is_ruled_out = !merits.is_empty() && merits.iter().all(|&merit| merit == f64::NEG_INFINITY);
        let mut ranked = self.score_line_ups(pool, pool.candidates, merits);
        // The lot is drawn before sorting, or a tie on `accept` would always hand it to the cheapest team.
        let drawn = if self.scorer.chooses_by_lot() { draw_lot(&ranked, pool, luck) } else { None };
        if !self.scorer.chooses_by_merit()
            && let Some(by_cost) = self.cheapest_line_up(pool)
        {
            ranked.push(by_cost);
        }
        ranked.sort_by(|one, other| self.preferred_first(one, other));
        let Some(cheapest) = ranked.iter().min_by(|one, other| one.cheapest_first(other)).cloned() else {
            return Recommendation { is_ruled_out, ..Recommendation::default() };
        };
        let explores = self.exploration > 0.0 && pool.inquiry.is_informed;
        let chosen = if explores {
            self.explore(pool, &cheapest, luck)
        } else {
            drawn.unwrap_or_else(|| ranked[0].clone())
        };
        let explored = explores && chosen.best_first(&ranked[0]).is_gt();

        let shapes = best_shapes(&ranked, self.teams, pool);
        let mut listed = shortlist(ranked, self.teams, [&cheapest, &chosen], pool.providers);
        listed.sort_by(|one, other| self.preferred_first(one, other));
        let proved = cheapest.cost <= pool.bound * (1.0 + PROOF_TOLERANCE);
        let bound = if proved { cheapest.cost } else { pool.bound };
        Recommendation {
            chosen: listed.iter().position(|team| team.line_up == chosen.line_up).unwrap_or(0),
            teams: listed.iter().map(|team| team.to_team(pool.candidates)).collect(),
            shapes,
            explored,
            missing: Vec::new(),
            is_ruled_out: false,
            gave_up: false,
            considered: pool.roles.clone(),
            cheapest: Some(Cheapest { cost: cheapest.cost, proved, bound }),
        }
    }

    /// The order in which the scorer would have the teams invited.
    fn preferred_first(&self, one: &Scored, other: &Scored) -> Ordering {
        if self.scorer.chooses_by_merit() {
            one.fullest_first(other).then(other.merit.total_cmp(&one.merit)).then(one.cheapest_first(other))
        } else {
            one.best_first(other)
        }
    }

    /// Fills every shape with providers in order of `merits`, and scores each line-up by `candidates`.
    fn score_line_ups(&self, pool: &Pool, candidates: &[Candidate], merits: Vec<f64>) -> Vec<Scored> {
        let most_slots = pool.shapes.iter().map(|shape| shape.slots.len()).max().unwrap_or(0);
        let depth = most_slots * (self.alternates + 1) + SPARE_PROVIDERS;
        let roster = Roster::new(pool.providers, merits, depth);
        let mut scored = Vec::new();
        for (index, shape) in pool.shapes.iter().enumerate() {
            for line_up in roster.line_ups(shape, self.alternates, pool.leads_from_any_role) {
                let merit = roster.mean_merit(&line_up);
                scored.push(self.score(line_up, Some(index), merit, candidates, pool));
            }
        }
        if let Some(leads) = &pool.extra_team {
            let line_up = leads.iter().map(|&lead| vec![lead]).collect();
            let merit = roster.mean_merit(&line_up);
            scored.push(self.score(line_up, None, merit, candidates, pool));
        }
        scored
    }

    fn score(
        &self,
        line_up: LineUp,
        shape: Option<usize>,
        merit: f64,
        candidates: &[Candidate],
        pool: &Pool,
    ) -> Scored {
        let mut slots = to_slots(&line_up, candidates);
        self.allow_for_partners(&mut slots);
        let accept = round_off(self.scorer.accept(&pool.inquiry, &slots)).min(1.0);
        let degree = shape.and_then(|index| pool.shapes[index].degree);
        Scored { line_up, shape, degree, merit, accept, cost: cost_of_leads(&slots) }
    }

    /// The cheapest line-up, which ordering by merit may have missed. It is not sought if all providers cost the same.
    fn cheapest_line_up(&self, pool: &Pool) -> Option<Scored> {
        if pool.providers.windows(2).all(|pair| pair[0].advert.cost == pair[1].advert.cost) {
            return None;
        }
        // Among providers of equal merit, a roster puts the cheapest first.
        let equal_merits = vec![0.0; pool.providers.len()];
        self.score_line_ups(pool, pool.candidates, equal_merits).into_iter().min_by(Scored::cheapest_first)
    }

    /// The line-up that is best under sampled estimates, scored again under the real ones.
    fn explore(&self, pool: &Pool, fallback: &Scored, luck: &mut Luck) -> Scored {
        let sampled: Vec<Candidate> = pool
            .candidates
            .iter()
            .map(|candidate| exploration::sample(candidate, self.exploration, luck))
            .collect();
        let merits = self.scorer.merits(&pool.inquiry, &sampled, luck);
        let scored = self.score_line_ups(pool, &sampled, merits);
        let best = scored
            .into_iter()
            .min_by(|one, other| self.preferred_first(one, other))
            .unwrap_or_else(|| fallback.clone());
        self.score(best.line_up, best.shape, best.merit, pool.candidates, pool)
    }
}

/// Picks a line-up at random. With only one shape, the providers' random merits have already made the first a
/// random pick.
fn draw_lot(scored: &[Scored], pool: &Pool, luck: &mut Luck) -> Option<Scored> {
    let index = if pool.shapes.len() > 1 { (luck() * scored.len() as f64) as usize } else { 0 };
    scored.get(index).cloned()
}

/// The first `size` teams that differ in more than the order of their members, plus the `required` ones.
fn shortlist(
    ranked: Vec<Scored>,
    size: usize,
    required: [&Scored; 2],
    providers: &[Provider],
) -> Vec<Scored> {
    let names = |slot: &Vec<usize>| slot.iter().map(|&index| providers[index].name).collect::<BTreeSet<_>>();
    let mut seen = BTreeSet::new();
    let mut listed: Vec<Scored> = Vec::new();
    for team in ranked {
        if listed.len() == size {
            break;
        }
        let unordered: BTreeSet<_> = team.line_up.iter().map(names).collect();
        if seen.insert(unordered) {
            listed.push(team);
        }
    }
    for team in required {
        if listed.iter().all(|other| other.line_up != team.line_up) {
            listed.push(team.clone());
        }
    }
    listed
}

fn cost_of_leads(slots: &[Slot]) -> f64 {
    round_off(slots.iter().map(|slot| slot[0].advert.cost).sum())
}

/// Drops the last few digits, so that numbers which differ only by the order of a sum or product are a tie. Anything
/// outside [`ROUNDABLE`], such as a negative number or NaN, becomes 0.
pub(super) fn round_off(number: f64) -> f64 {
    if !ROUNDABLE.contains(&number) {
        return 0.0;
    }
    let scale = libm::exp10(KEPT_DIGITS - libm::log10(number).floor());
    if scale >= 1.0 { (number * scale).round() / scale } else { number }
}

/// The public form of a team, with names in place of candidates.
pub(super) fn describe(slots: &[Slot], accept: f64) -> Team {
    let mut names: Vec<Vec<String>> = Vec::with_capacity(slots.len());
    let mut roles: Vec<Vec<String>> = Vec::with_capacity(slots.len());
    for slot in slots {
        names.push(slot.iter().map(|candidate| candidate.name.to_owned()).collect());
        roles.push(slot.iter().map(|candidate| candidate.role.to_owned()).collect());
    }
    Team {
        expression: team::expression(&names),
        cost: cost_of_leads(slots),
        accept,
        degree: None,
        slots: names,
        roles,
    }
}
