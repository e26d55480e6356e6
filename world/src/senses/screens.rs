//! Solid bodies as obstacles to sight, laid out so that four are tested at once.

use std::array::from_fn;

use glam::{Vec3, Vec3A, Vec4};

use crate::bodies::Body;

/// How many bodies one SIMD instruction tests.
const LANES: usize = 4;
/// The quick test takes a body to be this wide, so that rounding never makes it pass over one that the exact test hits.
const GENEROUS_RADIUS: f32 = 1.1 * Body::RADIUS;
/// A body that is within a radius of a ray, and over two from its end, is at least √3 radii short of that end.
const SHORT_OF_END: f32 = 1.7 * Body::RADIUS;

/// Whether two bodies that are `gap` apart are clear of each other.
///
/// A body that stands on a thing, or against the viewer, hides nothing, and so none hides itself. The rule is the same
/// from either end, which keeps the line of sight symmetric.
#[inline(always)]
pub(super) fn is_apart(gap: Vec3A) -> bool {
    gap.truncate().length_squared() > 4.0 * Body::RADIUS * Body::RADIUS
}

/// Bodies that may be in the way of a viewer's lines of sight.
pub(super) struct Screens(Vec<Screen>);

/// The offsets of four bodies, and the least level distance of these and of all that come after them.
struct Screen {
    x: Vec4,
    y: Vec4,
    z: Vec4,
    nearest_squared: f32,
}

impl Screens {
    pub(super) const fn new() -> Self {
        Self(Vec::new())
    }

    pub(super) fn clear(&mut self) {
        self.0.clear();
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Takes the offsets of the bodies. A search is quickest if the nearest come first.
    pub(super) fn fill(&mut self, offsets: &[Vec3A]) {
        let mut nearest = f32::INFINITY;
        for four in offsets.chunks(LANES).rev() {
            // A lane that has no body is at the viewer's own feet, and so is never ahead on a ray.
            let along = |axis| Vec4::from(from_fn(|lane| four.get(lane).map_or(0.0, |offset| offset[axis])));
            for offset in four {
                nearest = nearest.min(offset.truncate().length_squared());
            }
            self.0.push(Screen { x: along(0), y: along(1), z: along(2), nearest_squared: nearest });
        }
        self.0.reverse();
    }

    /// Whether a body is between the viewer's eye and the point `height` above `offset`. The search goes outwards, and
    /// ends at the first body in the way.
    pub(super) fn hide(&self, offset: Vec3, height: Vec3) -> bool {
        let ray = offset + height - Body::EYE;
        let length = ray.truncate().length();
        let reach = length - SHORT_OF_END;
        let farthest_squared = reach * reach + GENEROUS_RADIUS * GENEROUS_RADIUS;
        let widest_miss = Vec4::splat(GENEROUS_RADIUS * length);
        let farthest_ahead = Vec4::splat(reach * length);
        for screen in &self.0 {
            if screen.nearest_squared > farthest_squared {
                break;
            }
            // Both are multiplied by the length of the ray.
            let miss = (screen.y * ray.x - screen.x * ray.y).abs();
            let ahead = screen.x * ray.x + screen.y * ray.y;
            let is_alongside = ahead.cmpgt(Vec4::ZERO) & ahead.cmplt(farthest_ahead);
            let mut lanes_near_ray = (miss.cmple(widest_miss) & is_alongside).bitmask();
            while lanes_near_ray != 0 {
                let lane = lanes_near_ray.trailing_zeros() as usize;
                let other = Vec3::new(screen.x[lane], screen.y[lane], screen.z[lane]);
                if is_apart((other - offset).into()) && Body::ray_entry(ray, other - Body::EYE).is_some() {
                    return true;
                }
                lanes_near_ray &= lanes_near_ray - 1;
            }
        }
        false
    }
}
