//! Finds the bodies near a position, with the scene's grid if it has one.

use glam::Vec3;

use super::Scene;
use crate::extent::Extent;
use crate::neighbours::Grid;
use crate::spaces::Space;

impl Scene {
    /// Makes the bodies' grid if there is none and it pays.
    pub(crate) fn index(&mut self) {
        if self.grid.is_none() {
            self.grid = Grid::of(self.bodies.iter().map(|body| body.position), self.extent);
        }
    }

    /// Gives `visit` each body within `radius` of `centre`, alive or not: its place, and the offset to it.
    #[inline]
    pub(crate) fn around(
        &self,
        space: &dyn Space,
        centre: Vec3,
        radius: f32,
        mut visit: impl FnMut(usize, Vec3),
    ) {
        self.candidates(centre, radius, |place, position| {
            let offset = self.offset(space, centre, position);
            if offset.length_squared() <= radius * radius {
                visit(place, offset);
            }
        });
    }

    /// The same as a list. Whether a body is near enough is too hard to predict for a branch.
    #[inline]
    pub(crate) fn gather(
        &self,
        space: &dyn Space,
        centre: Vec3,
        radius: f32,
        found: &mut Vec<(usize, Vec3)>,
    ) {
        let consider = |place: usize, position: Vec3| {
            let (offset, before) = (self.offset(space, centre, position), found.len());
            found.push((place, offset));
            found.truncate(before + usize::from(offset.length_squared() <= radius * radius));
        };
        self.candidates(centre, radius, consider);
    }

    #[inline]
    fn candidates(&self, centre: Vec3, radius: f32, mut visit: impl FnMut(usize, Vec3)) {
        match &self.grid {
            Some(grid) => grid.candidates(centre, radius, visit),
            None => self.bodies.iter().enumerate().for_each(|(place, body)| visit(place, body.position)),
        }
    }

    /// The living bodies within `radius`. It is seldom that anybody is near.
    pub(crate) fn near(&self, space: &dyn Space, centre: Vec3, radius: f32) -> Vec<(usize, Vec3)> {
        let mut found = Vec::new();
        self.around(space, centre, radius, |place, offset| {
            found.extend(self.bodies[place].is_alive().then_some((place, offset)))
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
                    direct - if direct.abs() <= size / 2.0 { 0.0 } else { size.copysign(direct) }
                };
                Vec3::new(shortest(direct.x, size.x), shortest(direct.y, size.y), direct.z)
            }
            _ => space.offset(from, to),
        }
    }
}
