//! Finding what is near a place without a look at everything.

use std::ops::Range;
use std::sync::Arc;

use glam::Vec3;

use crate::extent::Extent;

/// With fewer things than this, a grid costs more than it saves.
const WORTH_A_GRID: usize = 32;
const THINGS_PER_SQUARE: f32 = 2.0;
/// Rounding must never leave out a square that a query just touches.
const MARGIN: f32 = 1.0 + 1e-4;

/// The things of some list, sorted into squares.
#[derive(Debug)]
pub(crate) struct Grid {
    axes: [Axis; 2],
    /// Where each square's things start in `entries`, row by row, and where the last end.
    starts: Vec<u32>,
    /// Each thing's position, and its place in the list.
    entries: Vec<(Vec3, u32)>,
}

#[derive(Debug, Clone, Copy)]
struct Axis {
    squares: i64,
    per_metre: f64,
    wraps: bool,
}

impl Axis {
    fn unbounded(self, coordinate: f64) -> i64 {
        // This is `floor`, which would be a call on processors without SSE4.
        let (scaled, whole) = (coordinate * self.per_metre, (coordinate * self.per_metre) as i64);
        whole.saturating_sub(i64::from(whole as f64 > scaled))
    }

    /// What is outside a space that does not wrap counts as in the nearest square.
    fn square(self, coordinate: f32) -> usize {
        let square = self.unbounded(coordinate.into());
        if self.wraps { self.wrapped(square) } else { square.clamp(0, self.squares - 1) as usize }
    }

    fn wrapped(self, square: i64) -> usize {
        (if (0..self.squares).contains(&square) { square } else { square.rem_euclid(self.squares) }) as usize
    }

    /// The squares within `radius` of `centre`: one run, or two where that crosses a wrapped edge.
    fn runs(self, centre: f32, radius: f32) -> [Range<usize>; 2] {
        let reach = f64::from(radius * MARGIN) + f64::from(centre.abs().max(1.0) * (MARGIN - 1.0));
        let [low, high] = [-reach, reach].map(|reach| self.unbounded(f64::from(centre) + reach));
        let count = self.squares as usize;
        if !self.wraps {
            let [low, high] = [low, high].map(|square| square.clamp(0, self.squares - 1) as usize);
            return [low..high + 1, 0..0];
        }
        if high.saturating_sub(low) >= self.squares - 1 {
            return [0..count, 0..0];
        }
        match [low, high].map(|square| self.wrapped(square)) {
            [low, high] if low <= high => [low..high + 1, 0..0],
            [low, high] => [0..high + 1, low..count],
        }
    }
}

impl Grid {
    /// `None` where it would not pay, or the space has no extent.
    pub(crate) fn of(
        positions: impl ExactSizeIterator<Item = Vec3>,
        extent: Option<Extent>,
    ) -> Option<Arc<Self>> {
        let Extent { size, wraps } = extent.filter(|_| positions.len() >= WORTH_A_GRID)?;
        let count = positions.len();
        let side = (size.x * size.y * THINGS_PER_SQUARE / count as f32).sqrt();
        let axes = size.to_array().map(|length| {
            let squares = ((length / side) as i64).clamp(1, count as i64);
            Axis { squares, per_metre: squares as f64 / f64::from(length), wraps }
        });
        let square = |at: Vec3| axes[1].square(at.y) * axes[0].squares as usize + axes[0].square(at.x);
        let placed: Vec<(Vec3, u32)> = positions.map(|at| (at, square(at) as u32)).collect();
        let mut starts = vec![0; (axes[0].squares * axes[1].squares) as usize + 1];
        placed.iter().for_each(|&(_, square)| starts[square as usize] += 1);
        (1..starts.len()).for_each(|square| starts[square] += starts[square - 1]);
        let mut entries = vec![(Vec3::ZERO, 0); count];
        for (place, &(position, square)) in placed.iter().enumerate().rev() {
            starts[square as usize] -= 1;
            entries[starts[square as usize] as usize] = (position, place as u32);
        }
        Some(Arc::new(Self { axes, starts, entries }))
    }

    /// Gives `visit` the place and the position of everything that may be within `radius`.
    #[inline]
    pub(crate) fn candidates(&self, centre: Vec3, radius: f32, mut visit: impl FnMut(usize, Vec3)) {
        let (across, down) = (self.axes[0].runs(centre.x, radius), self.axes[1].runs(centre.y, radius));
        for rows in down {
            for row in rows {
                let starts = &self.starts[row * self.axes[0].squares as usize..];
                for run in across.iter().filter(|run| !run.is_empty()) {
                    let entries = &self.entries[starts[run.start] as usize..starts[run.end] as usize];
                    entries.iter().for_each(|&(position, place)| visit(place as usize, position));
                }
            }
        }
    }

    /// Gives `visit`, in their order, all of `things` that may be within `radius`. The grid, if any, is theirs.
    #[inline]
    pub(crate) fn sift<'a, T>(
        grid: &Option<Arc<Self>>,
        things: &'a [T],
        (centre, radius): (Vec3, f32),
        mut visit: impl FnMut(&'a T),
    ) {
        let Some(grid) = grid else { return things.iter().for_each(visit) };
        let mut places = Vec::with_capacity(16);
        grid.candidates(centre, radius, |place, _| places.push(place));
        places.sort_unstable();
        places.into_iter().for_each(|place| visit(&things[place]));
    }
}
