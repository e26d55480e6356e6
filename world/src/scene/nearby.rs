//! Finds the bodies near a position, with the scene's grid if it has one.

use glam::Vec3;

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
        self.visit_candidates(
            centre,
            radius,
            #[inline(always)]
            |index, position| {
                let offset = self.offset(space, centre, position);
                if offset.length_squared() <= radius * radius {
                    visit(index, offset);
                }
            },
        );
    }

    /// Gives `visit` the index and the position of each body that may be within `radius` of `centre`.
    #[inline]
    pub(crate) fn visit_candidates(&self, centre: Vec3, radius: f32, mut visit: impl FnMut(usize, Vec3)) {
        match &self.grid {
            Some(grid) => grid.visit_candidates(centre, radius, visit),
            None => {
                for (index, body) in self.bodies.iter().enumerate() {
                    visit(index, body.position);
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

    /// [`Space::offset`], without the cost of a call where the space has an extent.
    #[inline]
    pub(crate) fn offset(&self, space: &dyn Space, from: Vec3, to: Vec3) -> Vec3 {
        let direct = to - from;
        match self.extent {
            Some(Extent { wraps: false, .. }) => direct,
            Some(Extent { size, .. }) if direct.truncate().abs().cmple(size).all() => {
                let shortest = |direct: f32, size: f32| {
                    let wrap = if direct.abs() <= size / 2.0 { 0.0 } else { size.copysign(direct) };
                    direct - wrap
                };
                Vec3::new(shortest(direct.x, size.x), shortest(direct.y, size.y), direct.z)
            }
            _ => space.offset(from, to),
        }
    }
}
