//! A uniform grid for finding what is near a position without looking at everything.
//!
//! The entries are put in order of their squares by a counting sort, so a row of squares is one slice.

use std::ops::Range;
use std::sync::Arc;

use glam::{Vec3, Vec3A};

use crate::extent::Extent;

/// With fewer things than this, a grid costs more than it saves.
const MIN_THINGS: usize = 32;
/// The mean load of a square. Smaller squares add more overhead than they save in distance checks.
const THINGS_PER_SQUARE: f32 = 2.0;
/// Queries are widened by this factor, so that rounding never leaves out a square that they just touch.
const MARGIN: f32 = 1.0 + 1e-4;
/// Room for the results of a typical query, so that their list seldom grows.
const USUAL_CANDIDATES: usize = 16;

/// The things of some list, sorted into squares.
#[derive(Debug)]
pub(crate) struct Grid {
    x: Axis,
    y: Axis,
    /// Where each square's things start in `entries`, row by row, and where the last end.
    starts: Vec<u32>,
    entries: Vec<Entry>,
}

#[derive(Debug, Clone, Copy, Default)]
struct Entry {
    /// It is aligned, so that a query loads it with one instruction.
    position: Vec3A,
    /// The thing's index in the list that the grid was made from.
    index: u32,
}

/// How one axis of the space is divided into squares.
#[derive(Debug, Clone, Copy)]
struct Axis {
    squares: i64,
    squares_per_metre: f64,
    wraps: bool,
}

impl Axis {
    /// The square that a coordinate would be in if the grid had no edges.
    fn unbounded(self, coordinate: f64) -> i64 {
        // This is `floor`, which would be a call on processors without SSE4.
        let scaled = coordinate * self.squares_per_metre;
        let truncated = scaled as i64;
        truncated.saturating_sub(i64::from(truncated as f64 > scaled))
    }

    /// What is outside a space that does not wrap counts as in the nearest square.
    fn square(self, coordinate: f32) -> usize {
        let square = self.unbounded(coordinate.into());
        if self.wraps { self.wrapped(square) } else { self.clamped(square) }
    }

    fn clamped(self, square: i64) -> usize {
        square.clamp(0, self.squares - 1) as usize
    }

    fn wrapped(self, square: i64) -> usize {
        // Most squares are in range already, which spares a division.
        if (0..self.squares).contains(&square) {
            return square as usize;
        }
        square.rem_euclid(self.squares) as usize
    }

    /// The squares within `radius` of `centre`. The second range is empty unless they cross a wrapped edge.
    fn ranges(self, centre: f32, radius: f32) -> [Range<usize>; 2] {
        let reach = f64::from(radius * MARGIN) + f64::from(centre.abs().max(1.0) * (MARGIN - 1.0));
        let low = self.unbounded(f64::from(centre) - reach);
        let high = self.unbounded(f64::from(centre) + reach);
        let count = self.squares as usize;
        if !self.wraps {
            return [self.clamped(low)..self.clamped(high) + 1, 0..0];
        }
        if high.saturating_sub(low) >= self.squares - 1 {
            return [0..count, 0..0];
        }
        let low = self.wrapped(low);
        let high = self.wrapped(high);
        if low <= high { [low..high + 1, 0..0] } else { [0..high + 1, low..count] }
    }
}

impl Grid {
    /// A grid of these positions, or `None` if they are too few or the space has no extent.
    pub(crate) fn of(
        positions: impl ExactSizeIterator<Item = Vec3>,
        extent: Option<Extent>,
    ) -> Option<Arc<Self>> {
        let Extent { size, wraps } = extent?;
        let count = positions.len();
        if count < MIN_THINGS {
            return None;
        }
        let square_metres = (size.x * size.y * THINGS_PER_SQUARE / count as f32).sqrt();
        let axis = |length: f32| {
            let squares = ((length / square_metres) as i64).clamp(1, count as i64);
            Axis { squares, squares_per_metre: squares as f64 / f64::from(length), wraps }
        };
        let x = axis(size.x);
        let y = axis(size.y);
        let square_of = |position: Vec3| y.square(position.y) * x.squares as usize + x.square(position.x);
        let located: Vec<(Vec3, u32)> =
            positions.map(|position| (position, square_of(position) as u32)).collect();

        // The running totals give the end of each square. Filling from the back moves each to its start.
        let mut starts = vec![0; (x.squares * y.squares) as usize + 1];
        for &(_, square) in &located {
            starts[square as usize] += 1;
        }
        for square in 1..starts.len() {
            starts[square] += starts[square - 1];
        }
        let mut entries = vec![Entry::default(); count];
        for (index, &(position, square)) in located.iter().enumerate().rev() {
            starts[square as usize] -= 1;
            entries[starts[square as usize] as usize] =
                Entry { position: position.into(), index: index as u32 };
        }
        Some(Arc::new(Self { x, y, starts, entries }))
    }

    /// Gives `visit` the index and the position of everything that may be within `radius`.
    #[inline]
    pub(crate) fn visit_candidates(&self, centre: Vec3, radius: f32, mut visit: impl FnMut(usize, Vec3A)) {
        let column_ranges = self.x.ranges(centre.x, radius);
        for rows in self.y.ranges(centre.y, radius) {
            for row in rows {
                let starts = &self.starts[row * self.x.squares as usize..];
                for columns in column_ranges.iter().filter(|columns| !columns.is_empty()) {
                    for entry in &self.entries[starts[columns.start] as usize..starts[columns.end] as usize] {
                        visit(entry.index as usize, entry.position);
                    }
                }
            }
        }
    }

    /// Gives `visit`, in their order, all of `things` that may be within `radius` of `centre`.
    /// `grid` must have been made from `things`. Without one, all of them are visited.
    #[inline]
    pub(crate) fn visit_in_order<'a, T>(
        grid: &Option<Arc<Self>>,
        things: &'a [T],
        centre: Vec3,
        radius: f32,
        mut visit: impl FnMut(&'a T),
    ) {
        let Some(grid) = grid else {
            for thing in things {
                visit(thing);
            }
            return;
        };
        let mut indices = Vec::with_capacity(USUAL_CANDIDATES);
        grid.visit_candidates(centre, radius, |index, _| indices.push(index));
        indices.sort_unstable();
        for index in indices {
            visit(&things[index]);
        }
    }
}
