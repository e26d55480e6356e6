//! An open plane that wraps at its edges.

use glam::{Vec2, Vec3};

use super::Space;
use crate::extent::Extent;
use crate::rng::Rng;

/// A square with nothing on it. What leaves by one edge comes back by the opposite one.
#[derive(Debug, Clone, Copy)]
pub struct Plane {
    side: f32,
}

impl Plane {
    /// A plane of so many metres each way.
    pub fn new(side: f32) -> Self {
        Self { side }
    }

    fn wrap(self, coordinate: f32) -> f32 {
        // Just under zero, the remainder rounds up to the side itself.
        let wrapped = coordinate.rem_euclid(self.side);
        if wrapped < self.side { wrapped } else { 0.0 }
    }

    /// The shortest difference along one axis, given the plain one.
    #[inline]
    fn shortest(self, direct: f32) -> f32 {
        let half = self.side / 2.0;
        if direct.abs() <= half {
            direct
        } else if direct.abs() <= self.side {
            direct - self.side.copysign(direct)
        } else {
            self.wrap(direct + half) - half
        }
    }
}

impl Space for Plane {
    fn offset(&self, from: Vec3, to: Vec3) -> Vec3 {
        Vec3::new(self.shortest(to.x - from.x), self.shortest(to.y - from.y), to.z - from.z)
    }

    fn extent(&self) -> Option<Extent> {
        Some(Extent { size: Vec2::splat(self.side), wraps: true })
    }

    fn travel(&self, from: Vec3, step: Vec3) -> Vec3 {
        Vec2::new(self.wrap(from.x + step.x), self.wrap(from.y + step.y)).extend(0.0)
    }

    fn anywhere(&self, rng: &mut Rng) -> Vec3 {
        self.travel(Vec3::ZERO, Vec3::new(rng.between(0.0, self.side), rng.between(0.0, self.side), 0.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn offsets_and_steps_cross_the_edges() {
        let plane = Plane::new(10.0);
        let corner = Vec3::new(9.5, 0.5, 0.0);
        assert_eq!(plane.offset(corner, Vec3::new(0.5, 8.5, 0.0)), Vec3::new(1.0, -2.0, 0.0));
        assert_eq!(plane.offset(corner, Vec3::new(36.5, 4.5, 0.0)), Vec3::new(-3.0, 4.0, 0.0));
        assert_eq!(plane.travel(corner, Vec3::new(1.0, -1.0, 0.0)), Vec3::new(0.5, 9.5, 0.0));
        assert_eq!(plane.travel(Vec3::ZERO, Vec3::splat(-1e-9)), Vec3::ZERO);
    }
}
