//! The moves between neighbouring cells.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use crate::bodies::Body;
use crate::maps::Map;

/// Lengths are whole numbers, so that equal routes tie exactly.
pub(super) const UNITS_PER_METRE: u32 = 408;
/// 577/408 is within two millionths of the square root of 2.
pub(super) const UNITS_PER_DIAGONAL: u32 = 577;
pub(super) const UNREACHABLE: u32 = u32::MAX;

/// Opposite directions differ in their lowest bit.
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
    room: Vec<u8>,
    /// For each cell, a number that it shares with just those joined to it, whichever way.
    pieces: Vec<u32>,
    strides: [isize; 8],
}

impl Graph {
    pub(super) fn new(map: &Map) -> Self {
        let strides = DIRECTIONS.map(|(right, down)| down as isize * map.columns as isize + right as isize);
        let (mut exits, mut entrances) = (vec![0; map.cells.len()], vec![0; map.cells.len()]);
        for cell in (0..map.cells.len()).filter(|&cell| map.cells[cell].walkable) {
            for direction in (0..8).filter(|&direction| can_move(map, cell, DIRECTIONS[direction])) {
                exits[cell] |= 1 << direction;
                entrances[cell.wrapping_add_signed(strides[direction])] |= 1 << (direction ^ 1);
            }
        }
        let mut graph = Self { exits, entrances, room: Vec::new(), pieces: Vec::new(), strides };
        (graph.room, graph.pieces) = (graph.measure_room(map), graph.find_pieces());
        graph
    }

    pub(super) fn has_ledges(&self) -> bool {
        self.exits != self.entrances
    }

    pub(super) fn room(&self, cell: usize) -> u8 {
        self.room[cell]
    }

    /// Each neighbour, with the length of the move to it.
    pub(super) fn neighbours(&self, cell: usize, way: Way) -> impl Iterator<Item = (usize, u32)> {
        let mut open = match way {
            Way::Forward => self.exits[cell],
            Way::Backward => self.entrances[cell],
            Way::Either => self.exits[cell] | self.entrances[cell],
        };
        std::iter::from_fn(move || {
            let direction = open.trailing_zeros() as usize;
            let stride = *self.strides.get(direction)?;
            open &= open - 1;
            Some((
                cell.wrapping_add_signed(stride),
                if direction < 4 { UNITS_PER_METRE } else { UNITS_PER_DIAGONAL },
            ))
        })
    }

    /// The length of the shortest route from `start` to every cell.
    pub(super) fn lengths_from(&self, start: usize, way: Way) -> Vec<u32> {
        let mut lengths = vec![UNREACHABLE; self.exits.len()];
        lengths[start] = 0;
        let mut open = BinaryHeap::from([Reverse((0, start))]);
        while let Some(Reverse((length, cell))) = open.pop() {
            if length > lengths[cell] {
                continue;
            }
            for (next, step) in self.neighbours(cell, way) {
                if length + step < lengths[next] {
                    lengths[next] = length + step;
                    open.push(Reverse((length + step, next)));
                }
            }
        }
        lengths
    }

    /// For each cell, whether a body can walk to it from `start` and back again.
    pub(super) fn region(&self, start: usize) -> Vec<bool> {
        let [mut there, mut back] = [(); 2].map(|()| vec![false; self.exits.len()]);
        self.flood(start, Way::Forward, &mut there);
        self.flood(start, Way::Backward, &mut back);
        there.into_iter().zip(back).map(|(there, back)| there && back).collect()
    }

    /// The region around the roomiest cell of the largest connected piece of floor.
    pub(super) fn largest_region(&self, map: &Map) -> Vec<bool> {
        let mut seen = vec![false; self.exits.len()];
        let floor = (0..self.exits.len()).filter(|&cell| map.cells[cell].walkable);
        let largest = floor.map(|cell| self.flood(cell, Way::Either, &mut seen)).max_by_key(Vec::len);
        match largest.and_then(|cells| cells.into_iter().max_by_key(|&cell| self.room[cell])) {
            Some(roomiest) => self.region(roomiest),
            None => seen,
        }
    }

    /// False for a cell that is walled off from the other, which so takes no search.
    pub(super) fn are_joined(&self, one: usize, other: usize) -> bool {
        self.pieces[one] == self.pieces[other]
    }

    /// A cell of the largest piece of floor.
    pub(super) fn in_largest_piece(&self) -> usize {
        let mut sizes = vec![0_u32; self.pieces.len()];
        self.pieces.iter().for_each(|&piece| sizes[piece as usize] += 1);
        (0..sizes.len()).max_by_key(|&cell| sizes[cell]).unwrap_or(0)
    }

    /// A piece's number is that of its first cell.
    fn find_pieces(&self) -> Vec<u32> {
        let (mut seen, mut pieces) = (vec![false; self.exits.len()], vec![0; self.exits.len()]);
        for start in 0..self.exits.len() {
            self.flood(start, Way::Either, &mut seen)
                .into_iter()
                .for_each(|cell| pieces[cell] = start as u32);
        }
        pieces
    }

    /// Marks and returns the cells not yet seen that can be reached from `start`.
    fn flood(&self, start: usize, way: Way, seen: &mut [bool]) -> Vec<usize> {
        let mut found = Vec::from_iter((!std::mem::replace(&mut seen[start], true)).then_some(start));
        let mut done = 0;
        while let Some(&cell) = found.get(done) {
            let neighbours = self.neighbours(cell, way).map(|(next, _)| next);
            found.extend(neighbours.filter(|&next| !std::mem::replace(&mut seen[next], true)));
            done += 1;
        }
        found
    }

    fn measure_room(&self, map: &Map) -> Vec<u8> {
        let is_level = |cell: usize| {
            self.exits[cell] == u8::MAX
                && self
                    .neighbours(cell, Way::Forward)
                    .all(|(next, _)| map.cells[next].height == map.cells[cell].height)
        };
        let mut room: Vec<u8> =
            (0..self.exits.len()).map(|cell| if is_level(cell) { u8::MAX } else { 0 }).collect();
        let mut open: VecDeque<usize> = (0..room.len()).filter(|&cell| room[cell] == 0).collect();
        while let Some(cell) = open.pop_front() {
            for (next, _) in self.neighbours(cell, Way::Either) {
                if room[next] > room[cell].saturating_add(1) {
                    room[next] = room[cell] + 1;
                    open.push_back(next);
                }
            }
        }
        room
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
