//! Placing two bases on a map that names none: connected, far apart, and alike.

use super::graph::{Graph, UNITS_PER_METRE, Way};
use crate::maps::Map;
use crate::problem::Problem;

const CANDIDATES: usize = 24;
/// The floor within this many metres of a base is its yard.
const YARD_METRES: u32 = 10;
const LEAST_METRES_APART: usize = 4;
/// Bases go as far apart as they can up to this, and beyond it two thirds as far. The very ends of a
/// large map are dead ends with one way in, between which hardly any attack gets through.
const AMPLE_METRES_APART: usize = 70;

struct Candidate {
    cell: usize,
    /// The route length to each playable cell.
    lengths: Vec<u32>,
    /// Its own place among the playable cells.
    place: usize,
    yard: usize,
}

/// Of candidates spread over the map, takes the pair that is nearest to the right distance apart, once
/// that is discounted for unequal territory and unequal yards.
pub(super) fn place(map: &Map, graph: &Graph, playable: &[bool]) -> Result<[usize; 2], Problem> {
    let floor: Vec<usize> = (0..map.cells.len()).filter(|&cell| playable[cell]).collect();
    let candidates = spread(graph, &floor);
    let pairs =
        candidates.iter().enumerate().flat_map(|(at, a)| candidates[..at].iter().map(move |b| (a, b)));
    let metres = |(a, b): (&Candidate, &Candidate)| (a.lengths[b.place] / UNITS_PER_METRE) as usize;
    let longest = pairs.clone().map(metres).max().unwrap_or(0);
    let right = longest.min(AMPLE_METRES_APART).max(longest * 2 / 3);
    let best = (pairs.filter(|&pair| metres(pair) >= LEAST_METRES_APART))
        .map(|(a, b)| (ratio(metres((a, b)), right).powi(2) * fairness(a, b), [a.cell, b.cell]))
        .max_by(|a, b| a.0.total_cmp(&b.0));
    best.map(|(_, cells)| cells).ok_or_else(|| {
        let help = format!("give it connected floor with two cells at least {LEAST_METRES_APART} apart");
        Problem::new("the map has no room for two bases").help(help)
    })
}

/// Each candidate is the cell farthest from those before it, among cells with room if there are enough.
fn spread(graph: &Graph, floor: &[usize]) -> Vec<Candidate> {
    let with_room =
        |rings| (0..floor.len()).filter(|&place| graph.room(floor[place]) >= rings).collect::<Vec<_>>();
    let enough = |places: &Vec<usize>| places.len() * 8 >= floor.len();
    let places = [2, 1, 0].into_iter().map(with_room).find(enough).unwrap_or_default();
    let mut from_chosen = vec![u32::MAX; floor.len()];
    let mut candidates = Vec::new();
    for _ in 0..CANDIDATES.min(places.len()) {
        let Some(&place) = places.iter().max_by_key(|&&place| from_chosen[place]) else { break };
        let everywhere = graph.lengths_from(floor[place], Way::Forward);
        let lengths: Vec<u32> = floor.iter().map(|&cell| everywhere[cell]).collect();
        from_chosen.iter_mut().zip(&lengths).for_each(|(least, length)| *least = (*least).min(*length));
        let yard = lengths.iter().filter(|&&length| length <= YARD_METRES * UNITS_PER_METRE).count();
        candidates.push(Candidate { cell: floor[place], lengths, place, yard });
    }
    candidates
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
