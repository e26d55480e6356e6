//! Placing control points, sites and a hill on a map that names nothing.

use glam::Vec3;

use super::graph::{Graph, UNITS_PER_METRE, Way};
use crate::maps::Map;
use crate::mark::Mark;

// Where the marks should lie, as shares of the route from one base to the other.
/// A side's own control point is near its base, and well away from the other.
const OWN_POINT_SHARES: [f32; 2] = [0.35, 0.8];
/// A site is this far from both bases, which puts it off to one side of the direct route.
const SITE_SHARE: f32 = 0.65;
/// The two sites are at least this far apart, so that one guard cannot hold both.
const SITES_APART_SHARE: f32 = 0.3;

// The weights of a position's faults. A metre away from the wanted distances counts 1.
/// For each metre by which it is nearer to one base than to the other.
const UNEVENNESS_WEIGHT: f32 = 2.0;
/// For each metre by which the second site is too near the first.
const CROWDING_WEIGHT: f32 = 3.0;
/// The second site need only roughly match the first one's distances.
const SECOND_SITE_WEIGHT: f32 = 0.5;

/// A navigation point, with its distance by route from each base.
#[derive(Clone, Copy)]
struct Candidate {
    position: Vec3,
    from_bases: [f32; 2],
}

impl Candidate {
    /// By how many metres its distances from the bases miss the wanted ones.
    fn error(&self, wanted: [f32; 2]) -> f32 {
        (self.from_bases[0] - wanted[0]).abs() + (self.from_bases[1] - wanted[1]).abs()
    }

    fn unevenness(&self) -> f32 {
        UNEVENNESS_WEIGHT * (self.from_bases[0] - self.from_bases[1]).abs()
    }
}

/// The hill and one point lie half way. The other points lie alike for each side, and the sites equally
/// far from both bases and well apart.
pub(super) fn place(map: &Map, graph: &Graph, points: &[Vec3], bases: [usize; 2]) -> Vec<Mark> {
    let lengths = bases.map(|base| graph.lengths_from(base, Way::Forward));
    let from_bases =
        |cell: usize| lengths.each_ref().map(|lengths| lengths[cell] as f32 / UNITS_PER_METRE as f32);
    let candidates: Vec<Candidate> = points
        .iter()
        .filter_map(|&position| Some(Candidate { position, from_bases: from_bases(map.index_at(position)?) }))
        .collect();
    let [bases_apart, _] = from_bases(bases[1]);
    let mut marks = choose(&candidates, bases_apart).unwrap_or_default();
    marks.dedup();
    marks
}

/// Gives each mark the candidate with the least fault, or `None` if there is no candidate.
fn choose(candidates: &[Candidate], bases_apart: f32) -> Option<Vec<Mark>> {
    let best =
        |fault: &dyn Fn(&Candidate) -> f32| candidates.iter().min_by(|a, b| fault(a).total_cmp(&fault(b)));
    let middle = best(&|point| point.error([bases_apart / 2.0; 2]) + point.unevenness())?;
    let red_point = best(&|point| point.error(OWN_POINT_SHARES.map(|share| share * bases_apart)))?;
    let [from_red, from_blue] = red_point.from_bases;
    let blue_point = best(&|point| point.error([from_blue, from_red]))?;
    let first_site = best(&|point| point.error([SITE_SHARE * bases_apart; 2]) + point.unevenness())?;
    let second_site = best(&|point| {
        let too_near =
            (SITES_APART_SHARE * bases_apart - point.position.distance(first_site.position)).max(0.0);
        SECOND_SITE_WEIGHT * point.error(first_site.from_bases)
            + point.unevenness()
            + CROWDING_WEIGHT * too_near
    })?;
    let mark = |kind, point: &Candidate| Mark::new(kind, None, point.position);
    Some(vec![
        mark(Mark::HILL, middle),
        mark(Mark::POINT, red_point),
        mark(Mark::POINT, middle),
        mark(Mark::POINT, blue_point),
        mark(Mark::SITE, first_site),
        mark(Mark::SITE, second_site),
    ])
}
