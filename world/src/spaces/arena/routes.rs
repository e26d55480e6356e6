//! Shortest routes over the grid: A*, with lower bounds from landmarks and the triangle inequality (ALT).
//!
//! The search is written here because a general one keeps its cells in a hash map, and routes are a large
//! part of what a match costs.

use std::cell::RefCell;
use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;

use super::graph::{Graph, UNITS_PER_DIAGONAL, UNITS_PER_METRE, Way};
use crate::maps::Map;
use crate::mark::Mark;

/// A search for one leg of a long route may stop once it is this much nearer to the goal.
const LEG_UNITS: u32 = 40 * UNITS_PER_METRE;
/// The directions in which landmarks are sought, as steps to the right and down: the corners, the bottom and the top.
const EXTREMES: [(f32, f32); 6] =
    [(1.0, 1.0), (-1.0, 1.0), (1.0, -1.0), (-1.0, -1.0), (0.0, 1.0), (0.0, -1.0)];
/// Breaks ties between extremes towards the middle column, which is alike on both halves of a mirrored map.
const TIE_BREAK_PER_METRE: f32 = 0.01;
/// The top and the bottom have one landmark each, so that is put in the middle column if any floor is there.
const CENTRING_PER_METRE: f32 = 1000.0;
/// In a town, the search overestimates what is left by one part in this many (weighted A*). It then looks at far
/// fewer cells, and a route is at most that share too long.
const TOWN_SLACK_PARTS: u32 = 10;
/// The multiplier of Fibonacci hashing: 2 to the 64th over the golden ratio.
const HASH_MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;

#[derive(Debug)]
pub(super) struct Router<const LANDMARKS: usize = 8> {
    /// Each cell's distance from each landmark, as if ledges could be climbed, so never too long.
    from_landmarks: Vec<[u32; LANDMARKS]>,
    /// Whether routes must be the very shortest.
    is_exact: bool,
}

/// The best route to one cell that a search has found.
#[derive(Debug, Clone, Copy, Default)]
struct Visit {
    /// The number of the search that wrote this. Numbering spares clearing a whole map each time.
    search: u64,
    length: u32,
    previous: u32,
}

/// A cell in the open list.
#[derive(Clone, Copy, PartialEq, Eq)]
struct OpenCell {
    /// The length so far plus the estimate of what is left.
    total: u32,
    left: u32,
    tie_break: u32,
    cell: u32,
    length: u32,
}

impl OpenCell {
    /// The least comes first. One comparison of wide integers is quicker than one for each field.
    #[inline]
    fn priority(&self) -> u128 {
        [self.total, self.left, self.tie_break, self.cell]
            .into_iter()
            .fold(0, |key, part| key << 32 | u128::from(part))
    }
}

impl Ord for OpenCell {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.priority().cmp(&other.priority())
    }
}

impl PartialOrd for OpenCell {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[derive(Default)]
struct SearchBuffer {
    /// The number of the latest search.
    search: u64,
    /// An entry for each cell.
    visits: Vec<Visit>,
}

thread_local! {
    /// Reused between searches, to avoid allocating an entry for every cell each time.
    static BUFFER: RefCell<SearchBuffer> = RefCell::default();
}

impl<const LANDMARKS: usize> Router<LANDMARKS> {
    /// Bases come first, since most routes end at one. The rest lie at the map's extremes.
    pub(super) fn new(map: &Map, graph: &Graph, marks: &[Mark], playable: &[bool]) -> Self {
        let bases = marks
            .iter()
            .filter(|mark| mark.kind == Mark::BASE)
            .filter_map(|mark| map.index_at(mark.position));
        let extremes = EXTREMES.into_iter().filter_map(|direction| farthest_cell(map, playable, direction));
        let mut router =
            Self { from_landmarks: vec![[0; LANDMARKS]; map.cells.len()], is_exact: !map.is_town };
        for (index, landmark) in bases.chain(extremes).take(LANDMARKS).enumerate() {
            router.measure_from(graph, landmark, index);
        }
        router
    }

    /// So many landmarks in the component of floor around `start`, each the farthest cell from those before it.
    pub(super) fn spread(map: &Map, graph: &Graph, start: usize, count: usize) -> Self {
        let mut router = Self { from_landmarks: vec![[0; LANDMARKS]; map.cells.len()], is_exact: true };
        let mut landmark = start;
        for index in 0..count.min(LANDMARKS) {
            router.measure_from(graph, landmark, index);
            let apart = |cell: &usize| router.from_landmarks[*cell][..=index].iter().min().copied();
            let component = (0..map.cells.len()).filter(|&cell| graph.are_joined(start, cell));
            landmark = component.max_by_key(apart).unwrap_or(start);
        }
        router
    }

    fn measure_from(&mut self, graph: &Graph, landmark: usize, index: usize) {
        let lengths = graph.lengths_from(landmark, Way::Either);
        for (cell, length) in self.from_landmarks.iter_mut().zip(lengths) {
            cell[index] = length;
        }
    }

    /// A lower bound on the length of a route. It is vast where there is none.
    pub(super) fn metres_at_least(&self, from: usize, to: usize) -> f32 {
        self.units_at_least(from, to) as f32 / UNITS_PER_METRE as f32
    }

    fn units_at_least(&self, from: usize, to: usize) -> u32 {
        let from = &self.from_landmarks[from];
        let to = &self.from_landmarks[to];
        from.iter().zip(to).map(|(from, to)| from.abs_diff(*to)).fold(0, u32::max)
    }

    /// The cells where a shortest route starts, turns and ends. `salt` chooses among equal routes, so
    /// that the order of cells favours no part of the map.
    ///
    /// `stops` marks the cells at which one leg of a long route may end. With it, the search ends at the first
    /// such cell that is a leg nearer to the goal.
    pub(super) fn corners(
        &self,
        map: &Map,
        graph: &Graph,
        start: usize,
        goal: usize,
        stops: Option<&[bool]>,
        salt: u64,
    ) -> Option<Vec<usize>> {
        if !graph.are_joined(start, goal) {
            return None;
        }
        let (goal_column, goal_row) = map.column_and_row(goal);
        let open_cell = |cell: usize, length: u32| {
            let (column, row) = map.column_and_row(cell);
            let in_the_open = octile_units(column.abs_diff(goal_column), row.abs_diff(goal_row));
            let at_least = self.units_at_least(cell, goal).max(in_the_open);
            let left = if self.is_exact { at_least } else { at_least + at_least / TOWN_SLACK_PARTS };
            let tie_break = ((cell as u64 ^ salt).wrapping_mul(HASH_MULTIPLIER) >> 32) as u32;
            OpenCell { total: length + left, left, tie_break, cell: cell as u32, length }
        };
        BUFFER.with_borrow_mut(|SearchBuffer { search, visits }| {
            *search += 1;
            visits.resize(visits.len().max(map.cells.len()), Visit::default());
            visits[start] = Visit { search: *search, length: 0, previous: start as u32 };
            let first = open_cell(start, 0);
            let mut open = BinaryHeap::from([Reverse(first)]);
            while let Some(Reverse(current)) = open.pop() {
                let cell = current.cell as usize;
                let ends_leg =
                    stops.is_some_and(|stops| current.left + LEG_UNITS <= first.total && stops[cell]);
                if cell == goal || ends_leg {
                    return Some(trace_back(visits, start, cell));
                }
                // A shorter route to this cell has been found since it was queued.
                if current.length > visits[cell].length {
                    continue;
                }
                if !self.is_exact {
                    // No route beats this length, so the cell is never opened again.
                    visits[cell].length = 0;
                }
                for (next, step) in graph.neighbours(cell, Way::Forward) {
                    let length = current.length + step;
                    if visits[next].search != *search || length < visits[next].length {
                        visits[next] = Visit { search: *search, length, previous: current.cell };
                        open.push(Reverse(open_cell(next, length)));
                    }
                }
            }
            None
        })
    }
}

/// The octile distance: the length of a route over so many columns and rows with nothing in the way.
#[inline]
fn octile_units(across: u32, down: u32) -> u32 {
    across.min(down) * UNITS_PER_DIAGONAL + across.abs_diff(down) * UNITS_PER_METRE
}

/// The playable cell that lies farthest in a direction.
fn farthest_cell(map: &Map, playable: &[bool], (right, down): (f32, f32)) -> Option<usize> {
    let middle = map.columns as f32 / 2.0;
    let pull_to_middle = if right == 0.0 { CENTRING_PER_METRE } else { TIE_BREAK_PER_METRE };
    let reach = |cell: usize| {
        let centre = map.centre(cell);
        let across = centre.x - middle;
        across * right + centre.y * down - across.abs() * pull_to_middle
    };
    (0..playable.len()).filter(|&cell| playable[cell]).max_by(|&a, &b| reach(a).total_cmp(&reach(b)))
}

/// Follows the route back from `end`, and keeps the cells at which it starts, turns and ends.
fn trace_back(visits: &[Visit], start: usize, end: usize) -> Vec<usize> {
    let mut corners = Vec::new();
    let mut cell = end;
    let mut last_stride = 0;
    while cell != start {
        let previous = visits[cell].previous as usize;
        let stride = cell.wrapping_sub(previous);
        if stride != last_stride {
            corners.push(cell);
        }
        last_stride = stride;
        cell = previous;
    }
    corners.push(start);
    corners.reverse();
    corners
}
