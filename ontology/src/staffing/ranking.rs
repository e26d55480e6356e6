//! Ranking the line-ups of some shapes, and choosing one.

use std::collections::BTreeSet;

use super::line_ups::{LineUp, Roster, cast};
use super::shapes::Shape;
use super::{Broker, Cheapest, Recommendation};
use crate::scoring::{Candidate, Inquiry, Luck, Rate, Slot};
use crate::{Provider, RoleId, Team, team};

/// What a search has found, and among whom.
pub(super) struct Field<'a> {
    pub(super) roles: Vec<RoleId>,
    pub(super) providers: &'a [Provider<'a>],
    pub(super) candidates: &'a [Candidate<'a>],
    pub(super) inquiry: Inquiry<'a>,
    pub(super) shapes: Vec<Shape>,
    /// A team that is known already, by its members' places among the providers.
    pub(super) known: Option<Vec<usize>>,
    /// No team costs less.
    pub(super) bound: f64,
}

#[derive(Clone)]
struct Ranked {
    line_up: LineUp,
    degree: Option<f64>,
    accept: f64,
    cost: f64,
}

impl Broker<'_> {
    pub(super) fn staff(&self, field: &Field, luck: &mut Luck) -> Recommendation {
        let &Field { ref roles, providers, candidates, ref inquiry, ref shapes, ref known, bound } = field;
        let known: Option<LineUp> =
            known.as_ref().map(|leads| leads.iter().map(|&lead| vec![lead]).collect());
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
            ranked.extend(known.clone().map(|line_up| self.judge(line_up, None, candidates, inquiry)));
            ranked
        };
        let merits = |candidates: &[Candidate], luck: &mut Luck| {
            candidates.iter().map(|one| self.scorer.merit(inquiry, one, luck)).collect()
        };
        let mut ranked = rank(candidates, merits(candidates, luck));
        // Without this, a tie on `accept` would hand a lottery to the cheapest.
        let drawn = self.scorer.chooses_by_lot().then(|| match shapes.len() {
            0 | 1 => ranked.first().cloned(),
            _ => ranked.get((luck() * ranked.len() as f64) as usize).cloned(),
        });
        if providers.windows(2).any(|pair| pair[0].advert.cost != pair[1].advert.cost) {
            ranked.extend(
                rank(candidates, vec![0.0; providers.len()])
                    .into_iter()
                    .min_by(|one, other| one.cost.total_cmp(&other.cost)),
            );
        }
        ranked.sort_by(Ranked::order);
        let Some(cheapest) = ranked.iter().min_by(|one, other| one.cost.total_cmp(&other.cost)).cloned()
        else {
            return Recommendation::default();
        };
        let chosen = match self.exploration > 0.0 && inquiry.is_informed {
            true => {
                let hopeful: Vec<Candidate> =
                    candidates.iter().map(|candidate| self.shaken(candidate, luck)).collect();
                let Ranked { line_up, degree, .. } = rank(&hopeful, merits(&hopeful, luck))
                    .into_iter()
                    .min_by(Ranked::order)
                    .unwrap_or_else(|| cheapest.clone());
                self.judge(line_up, degree, candidates, inquiry)
            }
            false => drawn.flatten().unwrap_or_else(|| ranked[0].clone()),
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
            gave_up: false,
            considered: roles.clone(),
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
pub(super) fn tidy(number: f64) -> f64 {
    match number {
        1e-290..1e290 => {
            let scale = libm::exp10(12.0 - libm::log10(number).floor());
            if scale >= 1.0 { (number * scale).round() / scale } else { number }
        }
        _ => 0.0,
    }
}

pub(super) fn describe(slots: &[Slot], accept: f64) -> Team {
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
