//! The bodies around one viewer, and the test of whether any of them is in the way of a line of sight.

use std::array::from_fn;

use glam::{Vec3, Vec3A, Vec4};

use crate::bodies::Body;
use crate::scene::Scene;

/// How many bodies one SIMD instruction tests.
const LANES: usize = 4;
/// The quick test takes a body to be this wide, so that rounding never makes it pass over one that the exact test hits.
const GENEROUS_RADIUS: f32 = 1.1 * Body::RADIUS;

/// Another body near the viewer.
#[derive(Clone, Copy)]
pub(super) struct Neighbour {
    /// Its index in the scene.
    pub(super) index: usize,
    /// From the viewer's feet to its own.
    pub(super) offset: Vec3A,
}

/// The bodies that a viewer may see or hear, or that may hide something from it. The dead are among them.
pub(super) struct Neighbourhood {
    pub(super) bodies: Vec<Neighbour>,
    /// The bodies again, four at a time and nearest first. It is empty unless bodies are solid.
    screens: Vec<Screen>,
    /// The bits of a body's distance in the high half, and its index in `bodies` in the low half. Floats that
    /// are not negative order as their bits do, and integers are quicker to sort.
    sort_keys: Vec<u64>,
    spare: Vec<Neighbour>,
}

/// The level offsets of four bodies, and the least level distance of these and of all that come after them.
struct Screen {
    x: Vec4,
    y: Vec4,
    nearest_squared: f32,
}

impl Neighbourhood {
    pub(super) const fn new() -> Self {
        Self { bodies: Vec::new(), screens: Vec::new(), sort_keys: Vec::new(), spare: Vec::new() }
    }

    pub(super) fn clear(&mut self) {
        self.bodies.clear();
        self.screens.clear();
    }

    /// Adds a body if it is wanted. Pushing and then truncating avoids a branch that the processor could not predict.
    #[inline(always)]
    pub(super) fn add_if(&mut self, is_wanted: bool, neighbour: Neighbour) {
        let length_before = self.bodies.len();
        self.bodies.push(neighbour);
        self.bodies.truncate(length_before + usize::from(is_wanted));
    }

    /// Puts the bodies in order of distance.
    pub(super) fn sort(&mut self) {
        let Self { bodies, sort_keys, spare, .. } = self;
        if bodies.len() < 2 {
            return;
        }
        let pack = |(index, body): (usize, &Neighbour)| {
            (u64::from(body.offset.length().to_bits()) << 32) | index as u64
        };
        sort_keys.clear();
        sort_keys.extend(bodies.iter().enumerate().map(pack));
        sort_keys.sort_unstable();
        spare.clear();
        spare.extend(sort_keys.iter().map(|&key| bodies[key as u32 as usize]));
        std::mem::swap(bodies, spare);
    }

    /// Has the bodies, which must be sorted, hide what is behind them.
    pub(super) fn make_solid(&mut self) {
        let mut nearest = f32::INFINITY;
        for four in self.bodies.chunks(LANES).rev() {
            // A lane that has no body is at the viewer's own feet, and so is never ahead on a ray.
            let [x, y] = [0, 1]
                .map(|axis| Vec4::from(from_fn(|lane| four.get(lane).map_or(0.0, |body| body.offset[axis]))));
            for body in four {
                nearest = nearest.min(body.offset.truncate().length_squared());
            }
            self.screens.push(Screen { x, y, nearest_squared: nearest });
        }
        self.screens.reverse();
    }

    /// Whether a solid body is between the viewer's eye and the point `height` above `offset`.
    ///
    /// The search goes outwards and ends at the first body in the way, so in a crowd it gets no further than the few
    /// that close the view.
    #[inline(always)]
    pub(super) fn hides(&self, offset: Vec3, height: Vec3, scene: &Scene) -> bool {
        !self.screens.is_empty() && self.search(offset, height, scene)
    }

    fn search(&self, offset: Vec3, height: Vec3, scene: &Scene) -> bool {
        let ray = offset + height - Body::EYE;
        let length_squared = ray.truncate().length_squared();
        let widest_miss = Vec4::splat(GENEROUS_RADIUS * length_squared.sqrt());
        let farthest_squared = length_squared + GENEROUS_RADIUS * GENEROUS_RADIUS;
        // A body that stands on a thing, or against the viewer, hides nothing, and so none hides itself. The rule is
        // the same from either end, which keeps the line of sight symmetric.
        let is_apart = |gap: Vec3| gap.truncate().length_squared() > 4.0 * Body::RADIUS * Body::RADIUS;
        let is_in_the_way = |other: &Neighbour| {
            let other_offset = Vec3::from(other.offset);
            is_apart(other_offset)
                && is_apart(other_offset - offset)
                && Body::ray_entry(ray, other_offset - Body::EYE).is_some()
                && scene.bodies[other.index].is_alive()
        };
        for (screen, four) in self.screens.iter().zip(self.bodies.chunks(LANES)) {
            if screen.nearest_squared > farthest_squared {
                break;
            }
            // Both are multiplied by the length of the ray.
            let miss = (screen.y * ray.x - screen.x * ray.y).abs();
            let ahead = screen.x * ray.x + screen.y * ray.y;
            let is_alongside = ahead.cmpgt(Vec4::ZERO) & ahead.cmplt(Vec4::splat(length_squared));
            let mut lanes_near_ray = (miss.cmple(widest_miss) & is_alongside).bitmask();
            while lanes_near_ray != 0 {
                if is_in_the_way(&four[lanes_near_ray.trailing_zeros() as usize]) {
                    return true;
                }
                lanes_near_ray &= lanes_near_ray - 1;
            }
        }
        false
    }
}
