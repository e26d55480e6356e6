//! One body's point of view, and the test of whether it can see a point: range, field of view and occlusion.

use glam::Vec3;

use crate::bodies::Body;
use crate::scene::Scene;
use crate::stage::Stage;

/// Among more bodies than this, one of them is likelier than a wall to be in the way, so bodies are tested first.
const CROWD: usize = 64;
/// Stands for the cosine of a view that goes all round. With -1, rounding could leave a blind spot behind.
const ALL_ROUND: f32 = -2.0;

/// Another body near the viewer.
#[derive(Clone, Copy)]
pub(super) struct Neighbour {
    /// Its index in the scene.
    pub(super) index: usize,
    /// From the viewer's feet to its own.
    pub(super) offset: Vec3,
    pub(super) distance: f32,
}

/// One body's senses for one tick.
pub(super) struct View<'a> {
    pub(super) scene: &'a Scene,
    pub(super) stage: &'a Stage,
    pub(super) viewer: &'a Body,
    /// The other bodies that are near enough to see or hear, the dead too, nearest first.
    pub(super) neighbours: &'a [Neighbour],
    /// The cosine of half the field of view.
    edge_cosine: f32,
}

impl<'a> View<'a> {
    #[inline]
    pub(super) fn new(
        scene: &'a Scene,
        stage: &'a Stage,
        viewer: &'a Body,
        neighbours: &'a [Neighbour],
    ) -> Self {
        let half_view = scene.physics.field_of_view / 2.0;
        let edge_cosine = if half_view < 180.0 { libm::cosf(half_view.to_radians()) } else { ALL_ROUND };
        Self { scene, stage, viewer, neighbours, edge_cosine }
    }

    #[inline]
    pub(super) fn offset_to(&self, position: Vec3) -> Vec3 {
        self.scene.offset(self.stage.space.as_ref(), self.viewer.position, position)
    }

    /// Whether the point `height` above `offset` is in range and in the field of view, with nothing in between.
    /// `target` is the index of the body that is looked at, which does not hide itself.
    #[inline(always)]
    pub(super) fn sees(&self, offset: Vec3, height: Vec3, target: Option<usize>) -> bool {
        let physics = &self.scene.physics;
        let is_in_range = offset.length_squared() <= physics.sight * physics.sight;
        if !is_in_range || self.is_outside_field_of_view(offset) {
            return false;
        }
        let is_hidden_by_body = || physics.solid && self.is_hidden_by_body(offset, height, target);
        let is_crowded = self.neighbours.len() > CROWD;
        if is_crowded && is_hidden_by_body() {
            return false;
        }
        if !self.stage.space.is_clear(self.viewer.eye(), self.viewer.position + offset + height) {
            return false;
        }
        is_crowded || !is_hidden_by_body()
    }

    #[inline(always)]
    pub(super) fn is_outside_field_of_view(&self, offset: Vec3) -> bool {
        if self.edge_cosine == ALL_ROUND {
            return false;
        }
        let level_distance = offset.truncate().length();
        level_distance > Body::AWARENESS && offset.dot(self.viewer.facing) < self.edge_cosine * level_distance
    }

    /// A body that stands on a thing, or against the viewer, hides nothing. The rule is the same
    /// from either end, which keeps the line of sight symmetric.
    fn is_hidden_by_body(&self, offset: Vec3, height: Vec3, target: Option<usize>) -> bool {
        let ray = offset + height - Body::EYE;
        let is_apart = |gap: Vec3| gap.truncate().length_squared() > 4.0 * Body::RADIUS * Body::RADIUS;
        let hides = |other: &Neighbour| {
            Some(other.index) != target
                && Body::ray_entry(ray, other.offset - Body::EYE).is_some()
                && is_apart(other.offset)
                && is_apart(other.offset - offset)
                && self.scene.bodies[other.index].is_alive()
        };
        let farthest = ray.length() + Body::HEIGHT + Body::RADIUS;
        self.neighbours.iter().take_while(|other| other.distance <= farthest).any(hides)
    }
}
