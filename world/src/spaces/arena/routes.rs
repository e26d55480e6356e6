//! Shortest routes over the grid: A*, guided by the known distances to a few landmarks.
//!
//! The search is written here because a general one keeps its cells in a hash map, and routes are a large
//! part of what a match costs.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::graph::{Graph, UNITS_PER_DIAGONAL, UNITS_PER_METRE, Way};
use crate::maps::Map;
use crate::mark::Mark;

const LEG_UNITS: u32 = 40 * UNITS_PER_METRE;

#[derive(Debug)]
pub(super) struct Router<const LANDMARKS: usize = 8> {
    /// Each cell's distance from each landmark, as if ledges could be climbed, so never too long.
    from_landmarks: Vec<[u32; LANDMARKS]>,
}

#[derive(Debug, Clone, Copy, Default)]
struct Visit {
    search: u64,
    length: u32,
    previous: u32,
}

thread_local! {
    /// The number of the last search and what it wrote. Numbering spares clearing a whole map each time.
    static VISITS: RefCell<(u64, Vec<Visit>)> = RefCell::default();
}

impl<const LANDMARKS: usize> Router<LANDMARKS> {
    /// Bases come first, since most routes end at one. The rest lie at the map's extremes.
    pub(super) fn new(map: &Map, graph: &Graph, marks: &[Mark], playable: &[bool]) -> Self {
        let bases = marks
            .iter()
            .filter(|mark| mark.kind == Mark::BASE)
            .filter_map(|mark| map.index_at(mark.position));
        let middle = map.columns as f32 / 2.0;
        let extremes = [(1.0, 1.0), (-1.0, 1.0), (1.0, -1.0), (-1.0, -1.0), (0.0, 1.0), (0.0, -1.0)].map(
            |(right, down)| {
                let reach = |cell: &usize| {
                    let (across, along) = (map.centre(*cell).x - middle, map.centre(*cell).y);
                    // The last term breaks ties alike on both halves of a mirrored map.
                    across * right + along * down - across.abs() * 0.01
                };
                (0..playable.len())
                    .filter(|&cell| playable[cell])
                    .max_by(|a, b| reach(a).total_cmp(&reach(b)))
            },
        );
        let mut router = Self { from_landmarks: vec![[0; LANDMARKS]; map.cells.len()] };
        for (number, landmark) in bases.chain(extremes.into_iter().flatten()).take(LANDMARKS).enumerate() {
            router.measure_from(graph, landmark, number);
        }
        router
    }

    /// So many landmarks in the piece of floor around `start`, each the farthest cell from those before it.
    pub(super) fn spread(map: &Map, graph: &Graph, start: usize, count: usize) -> Self {
        let mut router = Self { from_landmarks: vec![[0; LANDMARKS]; map.cells.len()] };
        let mut landmark = start;
        for number in 0..count.min(LANDMARKS) {
            router.measure_from(graph, landmark, number);
            let apart = |cell: &usize| router.from_landmarks[*cell][..=number].iter().min().copied();
            let piece = (0..map.cells.len()).filter(|&cell| graph.are_joined(start, cell));
            landmark = piece.max_by_key(apart).unwrap_or(start);
        }
        router
    }

    fn measure_from(&mut self, graph: &Graph, landmark: usize, number: usize) {
        let lengths = graph.lengths_from(landmark, Way::Either);
        self.from_landmarks.iter_mut().zip(lengths).for_each(|(cell, length)| cell[number] = length);
    }

    /// A lower bound on the length of a route. It is vast where there is none.
    pub(super) fn metres_at_least(&self, from: usize, to: usize) -> f32 {
        self.units_at_least(from, to) as f32 / UNITS_PER_METRE as f32
    }

    fn units_at_least(&self, from: usize, to: usize) -> u32 {
        let (from, to) = (&self.from_landmarks[from], &self.from_landmarks[to]);
        from.iter().zip(to).map(|(from, to)| from.abs_diff(*to)).fold(0, u32::max)
    }

    /// The cells where a shortest route starts, turns and ends. `salt` chooses among equal routes, so
    /// that the order of cells favours no part of the map. Given `halts`, it ends at the first of those that is a leg nearer.
    pub(super) fn corners(
        &self,
        map: &Map,
        graph: &Graph,
        [start, goal]: [usize; 2],
        halts: Option<&[bool]>,
        salt: u64,
    ) -> Option<Vec<usize>> {
        if !graph.are_joined(start, goal) {
            return None;
        }
        let (goal_column, goal_row) = map.column_and_row(goal);
        let rank = |cell: usize, length: u32| {
            let (column, row) = map.column_and_row(cell);
            let (across, down) = (column.abs_diff(goal_column), row.abs_diff(goal_row));
            let in_the_open = across.min(down) * UNITS_PER_DIAGONAL + across.abs_diff(down) * UNITS_PER_METRE;
            let left = self.units_at_least(cell, goal).max(in_the_open);
            let lot = ((cell as u64 ^ salt).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32;
            Reverse((length + left, left, lot, cell as u32, length))
        };
        VISITS.with_borrow_mut(|(search, visits)| {
            *search += 1;
            visits.resize(visits.len().max(map.cells.len()), Visit::default());
            visits[start] = Visit { search: *search, length: 0, previous: start as u32 };
            let (mut open, Reverse((whole, ..))) = (BinaryHeap::from([rank(start, 0)]), rank(start, 0));
            while let Some(Reverse((_, left, _, previous, so_far))) = open.pop() {
                let cell = previous as usize;
                if cell == goal || halts.is_some_and(|halts| left + LEG_UNITS <= whole && halts[cell]) {
                    return Some(trace_back(visits, start, cell));
                }
                if so_far > visits[cell].length {
                    continue;
                }
                for (next, step) in graph.neighbours(cell, Way::Forward) {
                    let length = so_far + step;
                    if visits[next].search != *search || length < visits[next].length {
                        visits[next] = Visit { search: *search, length, previous };
                        open.push(rank(next, length));
                    }
                }
            }
            None
        })
    }
}

fn trace_back(visits: &[Visit], start: usize, goal: usize) -> Vec<usize> {
    let (mut corners, mut cell, mut heading) = (Vec::new(), goal, 0);
    while cell != start {
        let previous = visits[cell].previous as usize;
        if std::mem::replace(&mut heading, cell.wrapping_sub(previous)) != heading {
            corners.push(cell);
        }
        cell = previous;
    }
    corners.push(start);
    corners.reverse();
    corners
}
