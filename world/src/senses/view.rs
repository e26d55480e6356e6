//! One body's point of view, and the test of whether it can see a point: range, field of view and occlusion.

use glam::Vec3;

use super::neighbourhood::Neighbourhood;
use crate::bodies::{Body, Physics};
use crate::scene::Scene;
use crate::stage::Stage;

/// Among more bodies than this, one of them is likelier than a wall to be in the way, so bodies are tested first.
const CROWD: usize = 24;
/// Stands for the cosine of a view that goes all round. With -1, rounding could leave a blind spot behind.
const ALL_ROUND: f32 = -2.0;

/// The directions in which a body sees.
#[derive(Clone, Copy)]
pub(super) struct FieldOfView {
    facing: Vec3,
    /// The cosine of half its angle.
    edge_cosine: f32,
}

impl FieldOfView {
    pub(super) fn of(viewer: &Body, physics: &Physics) -> Self {
        let half_view = physics.field_of_view / 2.0;
        let edge_cosine = if half_view < 180.0 { libm::cosf(half_view.to_radians()) } else { ALL_ROUND };
        Self { facing: viewer.facing, edge_cosine }
    }

    #[inline(always)]
    pub(super) fn contains(self, offset: Vec3) -> bool {
        self.is_within(0.0, offset)
    }

    /// Whether any part of a body at `offset` may be in it.
    #[inline(always)]
    pub(super) fn is_touched_by_body(self, offset: Vec3) -> bool {
        // Moving a point by the radius changes each side of the comparison by that much at most.
        self.is_within(2.0 * Body::RADIUS, offset)
    }

    #[inline(always)]
    fn is_within(self, margin: f32, offset: Vec3) -> bool {
        if self.edge_cosine == ALL_ROUND {
            return true;
        }
        let level_distance = offset.truncate().length();
        let is_ahead = offset.dot(self.facing) + margin >= self.edge_cosine * level_distance;
        is_ahead | (level_distance <= Body::AWARENESS + margin)
    }
}

/// One body's senses for one tick.
pub(super) struct View<'a> {
    pub(super) scene: &'a Scene,
    pub(super) stage: &'a Stage,
    pub(super) viewer: &'a Body,
    pub(super) field_of_view: FieldOfView,
    pub(super) neighbourhood: &'a Neighbourhood,
}

impl View<'_> {
    #[inline]
    pub(super) fn offset_to(&self, position: Vec3) -> Vec3 {
        self.scene.offset(self.stage.space.as_ref(), self.viewer.position, position)
    }

    /// Whether the point `height` above `offset` is in range and in the field of view, with nothing in between.
    /// `target` is the index of the body that is looked at, which does not hide itself.
    #[inline(always)]
    pub(super) fn sees(&self, offset: Vec3, height: Vec3, target: Option<usize>) -> bool {
        let sight = self.scene.physics.sight;
        let is_in_range = offset.length_squared() <= sight * sight;
        if !is_in_range || !self.field_of_view.contains(offset) {
            return false;
        }
        let is_hidden_by_body = || self.neighbourhood.hides(offset, height, target, self.scene);
        let is_crowded = self.neighbourhood.bodies.len() > CROWD;
        if is_crowded && is_hidden_by_body() {
            return false;
        }
        if !self.stage.space.is_clear(self.viewer.eye(), self.viewer.position + offset + height) {
            return false;
        }
        is_crowded || !is_hidden_by_body()
    }
}
