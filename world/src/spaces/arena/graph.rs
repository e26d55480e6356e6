//! The grid as a graph: the moves between neighbouring cells, and the searches that cover a whole map.

use std::collections::VecDeque;

use crate::bodies::Body;
use crate::maps::Map;

/// Lengths are whole numbers, so that equal routes tie exactly.
pub(super) const UNITS_PER_METRE: u32 = 408;
/// 577/408 is within two millionths of the square root of 2.
pub(super) const UNITS_PER_DIAGONAL: u32 = 577;
pub(super) const UNREACHABLE: u32 = u32::MAX;

/// The four straight directions, and then the diagonals. Opposite directions differ in their lowest bit.
const DIRECTIONS: [(i32, i32); 8] = [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, -1), (1, -1), (-1, 1)];

/// Which moves a walk may use.
#[derive(Debug, Clone, Copy)]
pub(super) enum Way {
    Forward,
    Backward,
    /// As if ledges could be climbed too.
    Either,
}

#[derive(Debug)]
pub(super) struct Graph {
    /// For each cell, a bit for each direction in which a body can leave it.
    exits: Vec<u8>,
    /// The same for directions from which a body can arrive.
    entrances: Vec<u8>,
    /// For each cell, how many rings of level floor surround it.
    clearance: Vec<u8>,
    /// For each cell, the number of its connected component, with ledges counted as joins.
    components: Vec<u32>,
    /// For each direction, what a move adds to the index of a cell.
    strides: [isize; 8],
}

impl Graph {
    pub(super) fn new(map: &Map) -> Self {
        let strides = DIRECTIONS.map(|(right, down)| down as isize * map.columns as isize + right as isize);
        let mut exits = vec![0; map.cells.len()];
        let mut entrances = vec![0; map.cells.len()];
        for cell in (0..map.cells.len()).filter(|&cell| map.cells[cell].walkable) {
            for direction in (0..8).filter(|&direction| can_move(map, cell, DIRECTIONS[direction])) {
                exits[cell] |= 1 << direction;
                entrances[cell.wrapping_add_signed(strides[direction])] |= 1 << (direction ^ 1);
            }
        }
        let mut graph = Self { exits, entrances, clearance: Vec::new(), components: Vec::new(), strides };
        graph.clearance = graph.measure_clearance(map);
        graph.components = graph.find_components();
        graph
    }

    pub(super) fn has_ledges(&self) -> bool {
        self.exits != self.entrances
    }

    pub(super) fn clearance(&self, cell: usize) -> u8 {
        self.clearance[cell]
    }

    /// Each neighbour, with the length of the move to it.
    pub(super) fn neighbours(&self, cell: usize, way: Way) -> impl Iterator<Item = (usize, u32)> {
        let mut open = match way {
            Way::Forward => self.exits[cell],
            Way::Backward => self.entrances[cell],
            Way::Either => self.exits[cell] | self.entrances[cell],
        };
        std::iter::from_fn(move || {
            // Takes the lowest bit that is set. With none left, the direction is 8, which has no stride.
            let direction = open.trailing_zeros() as usize;
            let stride = *self.strides.get(direction)?;
            open &= open - 1;
            let length = if direction < 4 { UNITS_PER_METRE } else { UNITS_PER_DIAGONAL };
            Some((cell.wrapping_add_signed(stride), length))
        })
    }

    /// The length of the shortest route from `start` to every cell, by Dijkstra's algorithm.
    ///
    /// Moves have only two lengths, so a plain queue for each stays in order, and no heap is needed.
    pub(super) fn lengths_from(&self, start: usize, way: Way) -> Vec<u32> {
        let mut lengths = vec![UNREACHABLE; self.exits.len()];
        lengths[start] = 0;
        let mut straight = VecDeque::from([(0, start as u32)]);
        let mut diagonal = VecDeque::new();
        let least = |queue: &VecDeque<(u32, u32)>| queue.front().map_or(UNREACHABLE, |&(length, _)| length);
        loop {
            let queue = if least(&straight) <= least(&diagonal) { &mut straight } else { &mut diagonal };
            let Some((length, cell)) = queue.pop_front() else { return lengths };
            if length > lengths[cell as usize] {
                continue;
            }
            for (next, step) in self.neighbours(cell as usize, way) {
                if length + step < lengths[next] {
                    lengths[next] = length + step;
                    let queue = if step == UNITS_PER_METRE { &mut straight } else { &mut diagonal };
                    queue.push_back((length + step, next as u32));
                }
            }
        }
    }

    /// For each cell, whether a body can walk to it from `start` and back again.
    pub(super) fn region(&self, start: usize) -> Vec<bool> {
        let mut there = vec![false; self.exits.len()];
        let mut back = vec![false; self.exits.len()];
        self.flood(start, Way::Forward, &mut there);
        self.flood(start, Way::Backward, &mut back);
        there.into_iter().zip(back).map(|(there, back)| there && back).collect()
    }

    /// The region around the roomiest cell of the largest connected component of floor.
    pub(super) fn largest_region(&self, map: &Map) -> Vec<bool> {
        let mut seen = vec![false; self.exits.len()];
        let floor = (0..self.exits.len()).filter(|&cell| map.cells[cell].walkable);
        let largest = floor.map(|cell| self.flood(cell, Way::Either, &mut seen)).max_by_key(Vec::len);
        match largest.and_then(|cells| cells.into_iter().max_by_key(|&cell| self.clearance[cell])) {
            Some(roomiest) => self.region(roomiest),
            None => seen,
        }
    }

    /// Whether two cells are in one component. If they are not, no search is needed to know that there is no route.
    pub(super) fn are_joined(&self, one: usize, other: usize) -> bool {
        self.components[one] == self.components[other]
    }

    /// A cell of the largest component of floor.
    pub(super) fn cell_in_largest_component(&self) -> usize {
        let mut sizes = vec![0_u32; self.components.len()];
        for &component in &self.components {
            sizes[component as usize] += 1;
        }
        (0..sizes.len()).max_by_key(|&cell| sizes[cell]).unwrap_or(0)
    }

    /// A component's number is that of its first cell.
    fn find_components(&self) -> Vec<u32> {
        let mut seen = vec![false; self.exits.len()];
        let mut components = vec![0; self.exits.len()];
        for start in 0..self.exits.len() {
            for cell in self.flood(start, Way::Either, &mut seen) {
                components[cell] = start as u32;
            }
        }
        components
    }

    /// A flood fill: marks and returns the cells not yet seen that can be reached from `start`.
    fn flood(&self, start: usize, way: Way, seen: &mut [bool]) -> Vec<usize> {
        let mut found = Vec::new();
        if !seen[start] {
            seen[start] = true;
            found.push(start);
        }
        let mut done = 0;
        while let Some(&cell) = found.get(done) {
            for (next, _) in self.neighbours(cell, way) {
                if !seen[next] {
                    seen[next] = true;
                    found.push(next);
                }
            }
            done += 1;
        }
        found
    }

    /// A distance transform, by a breadth-first search from all the cells that touch a wall or a slope.
    fn measure_clearance(&self, map: &Map) -> Vec<u8> {
        let is_level = |cell: usize| {
            self.exits[cell] == u8::MAX
                && self
                    .neighbours(cell, Way::Forward)
                    .all(|(next, _)| map.cells[next].height == map.cells[cell].height)
        };
        let mut clearance: Vec<u8> =
            (0..self.exits.len()).map(|cell| if is_level(cell) { u8::MAX } else { 0 }).collect();
        let mut open: VecDeque<usize> = (0..clearance.len()).filter(|&cell| clearance[cell] == 0).collect();
        while let Some(cell) = open.pop_front() {
            for (next, _) in self.neighbours(cell, Way::Either) {
                if clearance[next] > clearance[cell].saturating_add(1) {
                    clearance[next] = clearance[cell] + 1;
                    open.push_back(next);
                }
            }
        }
        clearance
    }
}

/// A straight move may drop any distance. A diagonal one needs all four cells to be nearly level.
fn can_move(map: &Map, cell: usize, (right, down): (i32, i32)) -> bool {
    let (column, row) = map.column_and_row(cell);
    let crossed = [(0, 0), (right, 0), (0, down), (right, down)].map(|(x, y)| map.cell(column + x, row + y));
    let heights = crossed.map(|cell| cell.height);
    let lowest =
        if right == 0 || down == 0 { heights[0] } else { heights.into_iter().fold(f32::INFINITY, f32::min) };
    crossed.iter().all(|cell| cell.walkable && cell.height <= lowest + Body::STEP)
}
