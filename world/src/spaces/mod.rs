//! Spaces: the fixed geometry of a world, which answers questions of distance, movement, sight and routes.
//!
//! An [`Arena`] is built on a map, a [`Plane`] is open and wraps, and an adventure has linked places.

mod arena;
mod places;
mod plane;

pub use arena::{Arena, Pathfinder, Survey};
use glam::Vec3;
pub use places::Exit;
pub(crate) use places::Places;
pub use plane::Plane;

pub use crate::extent::Extent;
use crate::maps::Map;
pub use crate::mark::Mark;
use crate::rng::Rng;

/// The unchanging geometry of a world. Every agent may know it.
pub trait Space: Send + Sync + 'static {
    /// The shortest vector from one point to another.
    fn offset(&self, from: Vec3, to: Vec3) -> Vec3 {
        to - from
    }

    /// Its size along `x` and `y`, if `offset` is the plain difference or the shortest across wrapped
    /// edges. With it, finding a body's neighbours does not take a look at every other.
    fn extent(&self) -> Option<Extent> {
        None
    }

    /// The ground on which a body ends up when it tries to take `step`.
    fn travel(&self, from: Vec3, step: Vec3) -> Vec3;

    /// Whether nothing fixed lies between two points. The answer is the same from either end.
    fn is_clear(&self, _a: Vec3, _b: Vec3) -> bool {
        true
    }

    /// Whether a body can safely walk straight from one point to another.
    fn can_walk(&self, _from: Vec3, _to: Vec3) -> bool {
        true
    }

    /// The points to walk through in turn, the last being `to`, or `None` if there is no way.
    /// `rng` chooses among routes that are equally short.
    fn route(&self, _from: Vec3, to: Vec3, _rng: &mut Rng) -> Option<Vec<Vec3>> {
        Some(vec![to])
    }

    /// A route, or if that is very long, a start of one that brings `to` well nearer. Ask again at its end.
    fn leg(&self, from: Vec3, to: Vec3, rng: &mut Rng) -> Option<Vec<Vec3>> {
        self.route(from, to, rng)
    }

    /// A quick estimate of a route's length, in metres.
    fn distance(&self, from: Vec3, to: Vec3) -> f32 {
        self.offset(from, to).length()
    }

    /// Whether [`distance`](Self::distance) is so near to the length of a route that it can stand for that in a plan.
    fn is_distance_close(&self) -> bool {
        false
    }

    /// A random place where a body can stand.
    fn anywhere(&self, rng: &mut Rng) -> Vec3;

    /// Navigation points: places spread over the space, each reachable from every other.
    fn points(&self) -> &[Vec3] {
        &[]
    }

    /// Those of them that are within so many metres of a place, in their order.
    fn points_near(&self, place: Vec3, metres: f32) -> Vec<Vec3> {
        self.points().iter().copied().filter(|&point| self.offset(place, point).length() <= metres).collect()
    }

    /// The places that games build on, such as bases.
    fn marks(&self) -> &[Mark] {
        &[]
    }

    /// The ways between its places, if it is made of linked ones.
    fn exits(&self) -> &[Exit] {
        &[]
    }

    /// The grid to draw, if the space has one.
    fn map(&self) -> Option<&Map> {
        None
    }
}
