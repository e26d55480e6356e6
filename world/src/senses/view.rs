//! One body's point of view, and the test of whether it can see a point: range, field of view and occlusion.

use glam::{Vec3, Vec3A};

use super::neighbourhood::{Neighbour, Neighbourhood};
use super::{Senses, hearing};
use crate::bodies::{Body, Physics};
use crate::scene::{Offsets, Scene, aligned};
use crate::stage::Stage;

/// Among more bodies than this, one of them is likelier than a wall to be in the way, so bodies are tested first.
const CROWD: usize = 24;
/// Stands for the cosine of a view that goes all round. With -1, rounding could leave a blind spot behind.
const ALL_ROUND: f32 = -2.0;

/// The directions in which a body sees.
#[derive(Clone, Copy)]
pub(super) struct FieldOfView {
    facing: Vec3A,
    /// The cosine of half its angle.
    edge_cosine: f32,
}

impl FieldOfView {
    fn of(viewer: &Body, physics: &Physics) -> Self {
        let half_view = physics.field_of_view / 2.0;
        let edge_cosine = if half_view < 180.0 { libm::cosf(half_view.to_radians()) } else { ALL_ROUND };
        Self { facing: viewer.facing.into(), edge_cosine }
    }

    #[inline(always)]
    pub(super) fn contains(self, offset: Vec3) -> bool {
        self.is_within(0.0, aligned(offset))
    }

    /// Whether any part of a body at `offset` may be in it.
    #[inline(always)]
    fn is_touched_by_body(self, offset: Vec3A) -> bool {
        // Moving a point by the radius changes each side of the comparison by that much at most.
        self.is_within(2.0 * Body::RADIUS, offset)
    }

    #[inline(always)]
    fn is_within(self, margin: f32, offset: Vec3A) -> bool {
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
    pub(super) offsets: Offsets<'a>,
    pub(super) field_of_view: FieldOfView,
    pub(super) neighbourhood: &'a Neighbourhood,
}

impl<'a> View<'a> {
    /// The view of a body with nobody around it.
    #[inline]
    pub(super) fn new(scene: &'a Scene, stage: &'a Stage, viewer: &'a Body) -> Self {
        static NOBODY: Neighbourhood = Neighbourhood::new();
        let offsets = Offsets::new(scene, stage.space.as_ref(), viewer.position);
        let field_of_view = FieldOfView::of(viewer, &scene.physics);
        Self { scene, stage, viewer, offsets, field_of_view, neighbourhood: &NOBODY }
    }

    /// Lists the other bodies that bear on what the viewer senses. `viewer_index` is its own index in the scene.
    #[inline(never)]
    pub(super) fn find_neighbours(
        &self,
        viewer_index: usize,
        senses: Senses,
        neighbourhood: &mut Neighbourhood,
    ) {
        let &Self { scene, viewer, offsets, field_of_view, .. } = self;
        let physics = &scene.physics;
        let hearing = if senses.has_sounds { hearing::faint_range(physics) } else { 0.0 };
        // A solid body may hide something even where it is of no interest itself, so the senses do not limit those.
        let reach = if physics.solid {
            physics.sight.max(hearing::faint_range(physics))
        } else {
            physics.sight.min(senses.bodies_within).max(hearing)
        };
        neighbourhood.clear();
        scene.visit_candidates(
            viewer.position,
            reach,
            #[inline(always)]
            |index, position| {
                let offset = offsets.to(position);
                let distance_squared = offset.length_squared();
                let matters =
                    field_of_view.is_touched_by_body(offset) | (distance_squared <= hearing * hearing);
                let is_wanted = matters & (distance_squared <= reach * reach) & (index != viewer_index);
                neighbourhood.add_if(is_wanted, Neighbour { index, offset });
            },
        );
        if physics.solid {
            neighbourhood.make_solid(hearing, scene);
        } else if senses.is_nearest_first {
            neighbourhood.sort();
        }
    }

    #[inline]
    pub(super) fn offset_to(&self, position: Vec3) -> Vec3 {
        self.offsets.to(aligned(position)).into()
    }

    /// Whether the point `height` above `offset` is in range and in the field of view, with nothing in between.
    #[inline(always)]
    pub(super) fn sees(&self, offset: Vec3, height: Vec3) -> bool {
        let sight = self.scene.physics.sight;
        let is_in_range = offset.length_squared() <= sight * sight;
        if !is_in_range || !self.field_of_view.contains(offset) {
            return false;
        }
        let is_hidden_by_body = || self.neighbourhood.hides(offset, height);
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
