//! Finds the bodies near a position, with the scene's grid if it has one.

use glam::{Vec3, Vec3A};

use super::Scene;
use crate::extent::Extent;
use crate::neighbours::Grid;
use crate::spaces::Space;

impl Scene {
    /// Makes the bodies' grid if there is none and it pays.
    pub(crate) fn build_grid(&mut self) {
        if self.grid.is_none() {
            self.grid = Grid::of(self.bodies.iter().map(|body| body.position), self.extent);
        }
    }

    /// Gives `visit` each body within `radius` of `centre`, alive or not: its index, and the offset to it.
    #[inline]
    pub(crate) fn visit_within(
        &self,
        space: &dyn Space,
        centre: Vec3,
        radius: f32,
        mut visit: impl FnMut(usize, Vec3),
    ) {
        let offsets = Offsets::new(self, space, centre);
        self.visit_candidates(
            centre,
            radius,
            #[inline(always)]
            |index, position| {
                let offset = offsets.to(position);
                if offset.length_squared() <= radius * radius {
                    visit(index, offset.into());
                }
            },
        );
    }

    /// Gives `visit` the index and the position of each body that may be within `radius` of `centre`.
    #[inline(always)]
    pub(crate) fn visit_candidates(&self, centre: Vec3, radius: f32, mut visit: impl FnMut(usize, Vec3A)) {
        match &self.grid {
            Some(grid) => grid.visit_candidates(centre, radius, visit),
            None => {
                for (index, body) in self.bodies.iter().enumerate() {
                    visit(index, aligned(body.position));
                }
            }
        }
    }

    /// The index of each living body within `radius`, and the offset to it. The list is usually empty.
    pub(crate) fn living_within(&self, space: &dyn Space, centre: Vec3, radius: f32) -> Vec<(usize, Vec3)> {
        let mut found = Vec::new();
        self.visit_within(space, centre, radius, |index, offset| {
            if self.bodies[index].is_alive() {
                found.push((index, offset));
            }
        });
        found
    }
}

/// [`Space::offset`] from one position, without the cost of a call where the space has an extent.
#[derive(Clone, Copy)]
pub(crate) struct Offsets<'a> {
    space: &'a dyn Space,
    from: Vec3A,
    /// The length after which each axis wraps. It is infinite for one that does not, and negative if only the space knows.
    period: Vec3A,
}

impl<'a> Offsets<'a> {
    #[inline]
    pub(crate) fn new(scene: &Scene, space: &'a dyn Space, from: Vec3) -> Self {
        let period = match scene.extent {
            Some(Extent { wraps: true, size }) => size.extend(f32::INFINITY).into(),
            Some(_) => Vec3A::INFINITY,
            None => Vec3A::NEG_ONE,
        };
        Self { space, from: aligned(from), period }
    }

    #[inline(always)]
    pub(crate) fn to(&self, position: Vec3A) -> Vec3A {
        let direct = position - self.from;
        let lengths = direct.abs();
        if !lengths.cmple(self.period).all() {
            return self.ask_space(position);
        }
        direct - Vec3A::select(lengths.cmple(self.period * 0.5), Vec3A::ZERO, self.period.copysign(direct))
    }

    #[cold]
    fn ask_space(&self, position: Vec3A) -> Vec3A {
        self.space.offset(self.from.into(), position.into()).into()
    }
}

/// The same vector in one SIMD register. `Vec3A::from` may copy it in two pieces and load it back as one, which stalls
/// the processor for longer than the rest of a distance test takes.
#[inline(always)]
pub(crate) fn aligned(vector: Vec3) -> Vec3A {
    Vec3A::new(vector.x, vector.y, vector.z)
}
