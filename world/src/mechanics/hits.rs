//! Ray casting against bodies, for instant shots and for projectiles.

use glam::Vec3;

use crate::bodies::Body;
use crate::name::AgentId;
use crate::scene::Scene;
use crate::spaces::Space;

/// Where a ray enters a body.
#[derive(Debug, Clone, Copy)]
pub(super) struct Hit {
    /// The share of the ray that lies before the body.
    pub(super) share: f32,
    /// The body's index in the scene.
    pub(super) victim: usize,
}

/// The first living body, other than the shooter's, that `ray` meets. Walls are ignored.
pub(super) fn first_hit(
    scene: &Scene,
    space: &dyn Space,
    shooter: AgentId,
    start: Vec3,
    ray: Vec3,
) -> Option<Hit> {
    let reach = ray.length() + Body::HEIGHT + Body::RADIUS;
    scene
        .living_within(space, start, reach)
        .into_iter()
        .filter_map(|(victim, offset)| Some(Hit { share: Body::ray_entry(ray, offset)?, victim }))
        .filter(|hit| scene.bodies[hit.victim].id != shooter)
        .min_by(|a, b| a.share.total_cmp(&b.share))
}
