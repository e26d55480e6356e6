//! The bodies around one viewer, and the test of whether any of them is in the way of a line of sight.

use glam::{Vec3, Vec4};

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
    pub(super) offset: Vec3,
}

/// The bodies that a viewer may see or hear, or that may hide something from it. The dead are among them.
#[derive(Default)]
pub(super) struct Neighbourhood {
    pub(super) bodies: Vec<Neighbour>,
    /// The bodies again, four at a time and nearest first. It is empty unless bodies are solid.
    screens: Vec<Screen>,
    /// The bits of a body's distance in the high half, and its index in `bodies` in the low half. Floats that
    /// are not negative order as their bits do, and integers are quicker to sort.
    sort_keys: Vec<u64>,
    spare: Vec<Neighbour>,
}

/// The level offsets of four bodies, and the distance of the nearest.
struct Screen {
    x: Vec4,
    y: Vec4,
    nearest: f32,
}

impl Neighbourhood {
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
        for four in self.bodies.chunks(LANES) {
            // A lane that is left at the viewer's own feet is never ahead on a ray.
            let mut screen = Screen { x: Vec4::ZERO, y: Vec4::ZERO, nearest: four[0].offset.length() };
            for (lane, body) in four.iter().enumerate() {
                screen.x[lane] = body.offset.x;
                screen.y[lane] = body.offset.y;
            }
            self.screens.push(screen);
        }
    }

    /// Whether a solid body is between the viewer's eye and the point `height` above `offset`. `target` is the index
    /// of the body that is looked at, which does not hide itself.
    ///
    /// The search goes outwards and ends at the first body in the way, so in a crowd it gets no further than the few
    /// that close the view.
    #[inline(always)]
    pub(super) fn hides(&self, offset: Vec3, height: Vec3, target: Option<usize>, scene: &Scene) -> bool {
        !self.screens.is_empty() && self.search(offset, height, target, scene)
    }

    fn search(&self, offset: Vec3, height: Vec3, target: Option<usize>, scene: &Scene) -> bool {
        let ray = offset + height - Body::EYE;
        let farthest = ray.length() + Body::HEIGHT + Body::RADIUS;
        let widest_miss = Vec4::splat(GENEROUS_RADIUS * ray.truncate().length());
        // A body that stands on a thing, or against the viewer, hides nothing. The rule is the same from either end,
        // which keeps the line of sight symmetric.
        let is_apart = |gap: Vec3| gap.truncate().length_squared() > 4.0 * Body::RADIUS * Body::RADIUS;
        let is_in_the_way = |other: &Neighbour| {
            Some(other.index) != target
                && Body::ray_entry(ray, other.offset - Body::EYE).is_some()
                && is_apart(other.offset)
                && is_apart(other.offset - offset)
                && scene.bodies[other.index].is_alive()
        };
        for (screen, four) in self.screens.iter().zip(self.bodies.chunks(LANES)) {
            if screen.nearest > farthest {
                break;
            }
            let miss = (screen.y * ray.x - screen.x * ray.y).abs();
            let ahead = screen.x * ray.x + screen.y * ray.y;
            let mut lanes_near_ray = (miss.cmple(widest_miss) & ahead.cmpgt(Vec4::ZERO)).bitmask();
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
