//! Finding the bodies near a place without a look at every one.

use std::ops::Range;
use std::sync::Arc;

use glam::{Vec2, Vec3};

use crate::Scene;
use crate::bodies::Body;
use crate::spaces::{Extent, Space};

/// With fewer bodies than this, a grid costs more than it saves.
const WORTH_A_GRID: usize = 32;
const BODIES_PER_SQUARE: f32 = 2.0;
/// Rounding must never leave out a square that a query just touches.
const MARGIN: f32 = 1.0 + 1e-4;

/// The places of a scene's bodies, sorted into squares.
#[derive(Debug)]
pub(crate) struct Grid {
    axes: [Axis; 2],
    /// Where each square's bodies start in `places`, row by row, and where the last end.
    starts: Vec<u32>,
    places: Vec<u32>,
}

#[derive(Debug, Clone, Copy)]
struct Axis {
    squares: i64,
    per_metre: f64,
    wraps: bool,
}

impl Axis {
    fn unbounded(self, coordinate: f64) -> i64 {
        (coordinate * self.per_metre).floor() as i64
    }

    /// What is outside a space that does not wrap counts as in the nearest square.
    fn square(self, coordinate: f32) -> usize {
        let square = self.unbounded(coordinate.into());
        (if self.wraps { square.rem_euclid(self.squares) } else { square.clamp(0, self.squares - 1) })
            as usize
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
        match [low, high].map(|square| square.rem_euclid(self.squares) as usize) {
            [low, high] if low <= high => [low..high + 1, 0..0],
            [low, high] => [0..high + 1, low..count],
        }
    }
}

impl Grid {
    fn new(bodies: &[Body], Extent { size, wraps }: Extent) -> Self {
        let side = (size.x * size.y * BODIES_PER_SQUARE / bodies.len() as f32).sqrt();
        let axes = size.to_array().map(|length| {
            let squares = ((length / side) as i64).clamp(1, bodies.len() as i64);
            Axis { squares, per_metre: squares as f64 / f64::from(length), wraps }
        });
        let square = |body: &Body| {
            let Vec2 { x, y } = body.position.truncate();
            axes[1].square(y) * axes[0].squares as usize + axes[0].square(x)
        };
        let squares: Vec<usize> = bodies.iter().map(square).collect();
        let mut starts = vec![0; (axes[0].squares * axes[1].squares) as usize + 1];
        squares.iter().for_each(|&square| starts[square] += 1);
        (1..starts.len()).for_each(|square| starts[square] += starts[square - 1]);
        let mut places = vec![0; bodies.len()];
        for (place, &square) in squares.iter().enumerate().rev() {
            starts[square] -= 1;
            places[starts[square] as usize] = place as u32;
        }
        Self { axes, starts, places }
    }

    /// Gives `visit` every body that may be within `radius`.
    fn candidates(&self, centre: Vec3, radius: f32, visit: &mut impl FnMut(usize)) {
        let (across, down) = (self.axes[0].runs(centre.x, radius), self.axes[1].runs(centre.y, radius));
        for row in down.into_iter().flatten() {
            let starts = &self.starts[row * self.axes[0].squares as usize..];
            for run in &across {
                let places = &self.places[starts[run.start] as usize..starts[run.end] as usize];
                places.iter().for_each(|&place| visit(place as usize));
            }
        }
    }
}

impl Scene {
    /// Makes the grid if there is none and it pays.
    pub(crate) fn index(&mut self, space: &dyn Space) {
        if self.grid.is_none() && self.bodies.len() >= WORTH_A_GRID {
            self.grid = space.extent().map(|extent| Arc::new(Grid::new(&self.bodies, extent)));
        }
    }

    /// Gives `visit` each body within `radius` of `centre`, alive or not: its place, and the offset to it.
    pub(crate) fn around(
        &self,
        space: &dyn Space,
        centre: Vec3,
        radius: f32,
        mut visit: impl FnMut(usize, Vec3),
    ) {
        let mut consider = |place: usize| {
            let offset = self.offset(space, centre, self.bodies[place].position);
            if offset.length_squared() <= radius * radius {
                visit(place, offset);
            }
        };
        match &self.grid {
            Some(grid) => grid.candidates(centre, radius, &mut consider),
            None => (0..self.bodies.len()).for_each(consider),
        }
    }

    /// The same for the living, as a list. It is seldom that anybody is near.
    pub(crate) fn near(&self, space: &dyn Space, centre: Vec3, radius: f32) -> Vec<(usize, Vec3)> {
        let mut found = Vec::new();
        self.around(space, centre, radius, |place, offset| {
            found.extend(self.bodies[place].is_alive().then_some((place, offset)))
        });
        found
    }

    /// [`Space::offset`], without the cost of a call where that is a plain difference.
    pub(crate) fn offset(&self, space: &dyn Space, from: Vec3, to: Vec3) -> Vec3 {
        if self.is_plain { to - from } else { space.offset(from, to) }
    }
}

#[cfg(test)]
mod tests;
