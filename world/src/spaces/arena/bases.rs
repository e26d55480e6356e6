//! Placing two bases on a map that names none: connected, far apart, and alike.

use glam::Vec3;

use super::graph::{Graph, UNITS_PER_METRE, Way};
use crate::maps::Map;
use crate::problem::Problem;

/// How many cells are tried as bases. Each costs a search of the whole map.
const CANDIDATES: usize = 24;
/// Candidates keep away from walls as long as one cell in this many does.
const FLOOR_PER_ROOMY_CELL: usize = 8;
/// The floor within this many metres of a base is its yard.
const YARD_METRES: u32 = 10;
/// Bases that were any nearer would leave no game to play.
const LEAST_METRES_APART: usize = 4;
/// Bases go as far apart as they can up to this, and beyond it two thirds as far. The very ends of a
/// large map are dead ends with one way in, between which hardly any attack gets through.
const AMPLE_METRES_APART: usize = 70;
/// A town's bases are this share of its length apart, but no more than so many metres, so that the sides meet.
const TOWN_SHARE_APART: f32 = 0.6;
const TOWN_METRES_APART: f32 = 200.0;

struct Candidate {
    cell: usize,
    /// The route length to each playable cell.
    lengths: Vec<u32>,
    /// Its own index among the playable cells.
    floor_index: usize,
    /// How many cells its yard has.
    yard: usize,
}

impl Candidate {
    fn metres_to(&self, other: &Self) -> usize {
        (self.lengths[other.floor_index] / UNITS_PER_METRE) as usize
    }
}

/// Of candidates spread over the map, takes the pair that is nearest to the right distance apart, once
/// that is discounted for unequal territory and unequal yards.
pub(super) fn place(map: &Map, graph: &Graph, playable: &[bool]) -> Result<[usize; 2], Problem> {
    let floor: Vec<usize> = (0..map.cells.len()).filter(|&cell| playable[cell]).collect();
    let candidates = spread(graph, &floor);
    let mut pairs = Vec::new();
    for (index, a) in candidates.iter().enumerate() {
        pairs.extend(candidates[..index].iter().map(|b| (a, b)));
    }
    let longest = pairs.iter().map(|(a, b)| a.metres_to(b)).max().unwrap_or(0);
    let ideal_metres = longest.min(AMPLE_METRES_APART).max(longest * 2 / 3);
    let best = pairs
        .into_iter()
        .filter(|(a, b)| a.metres_to(b) >= LEAST_METRES_APART)
        .map(|(a, b)| (ratio(a.metres_to(b), ideal_metres).powi(2) * fairness(a, b), [a.cell, b.cell]))
        .max_by(|(one, _), (other, _)| one.total_cmp(other));
    best.map(|(_, cells)| cells).ok_or_else(no_room)
}

/// Takes the navigation points that are nearest to two spots on the longer axis of the town. This needs no search.
pub(super) fn place_in_town(map: &Map, points: &[Vec3]) -> Result<[usize; 2], Problem> {
    let low = points.iter().copied().fold(Vec3::INFINITY, Vec3::min);
    let high = points.iter().copied().fold(Vec3::NEG_INFINITY, Vec3::max);
    let size = high - low;
    let axis = if size.x >= size.y { Vec3::X } else { Vec3::Y };
    let half_way = axis * (size.max_element() * TOWN_SHARE_APART).min(TOWN_METRES_APART) / 2.0;
    let nearest = |spot: Vec3| points.iter().min_by(|a, b| a.distance(spot).total_cmp(&b.distance(spot)));
    let middle = low.midpoint(high);
    if let Some(&first) = nearest(middle - half_way)
        && let Some(&second) = nearest(middle + half_way)
        && first.distance(second) >= LEAST_METRES_APART as f32
        && let (Some(first), Some(second)) = (map.index_at(first), map.index_at(second))
    {
        return Ok([first, second]);
    }
    Err(no_room())
}

fn no_room() -> Problem {
    let help = format!("give it connected floor with two cells at least {LEAST_METRES_APART} apart");
    Problem::new("the map has no room for two bases").help(help)
}

/// Chooses candidates by farthest-point sampling: each is the cell farthest from those before it.
fn spread(graph: &Graph, floor: &[usize]) -> Vec<Candidate> {
    let eligible = roomy_indices(graph, floor);
    let mut to_nearest_candidate = vec![u32::MAX; floor.len()];
    let mut candidates = Vec::new();
    for _ in 0..CANDIDATES.min(eligible.len()) {
        let Some(&floor_index) = eligible.iter().max_by_key(|&&index| to_nearest_candidate[index]) else {
            break;
        };
        let everywhere = graph.lengths_from(floor[floor_index], Way::Forward);
        let lengths: Vec<u32> = floor.iter().map(|&cell| everywhere[cell]).collect();
        for (least, &length) in to_nearest_candidate.iter_mut().zip(&lengths) {
            *least = (*least).min(length);
        }
        let yard = lengths.iter().filter(|&&length| length <= YARD_METRES * UNITS_PER_METRE).count();
        candidates.push(Candidate { cell: floor[floor_index], lengths, floor_index, yard });
    }
    candidates
}

/// The indices in `floor` of the cells with two rings of level floor around them, or if those are too few, one or none.
fn roomy_indices(graph: &Graph, floor: &[usize]) -> Vec<usize> {
    for rings in [2, 1] {
        let indices: Vec<usize> =
            (0..floor.len()).filter(|&index| graph.clearance(floor[index]) >= rings).collect();
        if indices.len() * FLOOR_PER_ROOMY_CELL >= floor.len() {
            return indices;
        }
    }
    (0..floor.len()).collect()
}

/// 1 where both bases are nearer to equally much floor, and have yards of one size.
fn fairness(a: &Candidate, b: &Candidate) -> f64 {
    let nearer = |to: &Candidate, than: &Candidate| {
        to.lengths.iter().zip(&than.lengths).filter(|(a, b)| a < b).count()
    };
    ratio(nearer(a, b), nearer(b, a)) * ratio(a.yard, b.yard)
}

/// The smaller over the larger.
fn ratio(a: usize, b: usize) -> f64 {
    a.min(b) as f64 / a.max(b).max(1) as f64
}
