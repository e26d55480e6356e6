//! Sight: the bodies, objects, pick-ups and projectiles that a body sees.

use glam::Vec3;

use super::neighbourhood::Neighbour;
use super::view::View;
use crate::bodies::{Body, Projectile, Warning};
use crate::neighbours::Grid;
use crate::object::ObjectState;
use crate::percept::{OwnBody, Percept, SeenObject, Sighting};
use crate::rulebook::IncidentKind;
use crate::stage::Stage;

/// From the ground to the middle of an object, which low cover can hide.
const OBJECT_MIDDLE: Vec3 = Vec3::new(0.0, 0.0, 0.5);
/// A projectile is a threat if it will pass this near, besides its blast.
const NEAR_MISS_METRES: f32 = 1.0;

impl OwnBody {
    /// Whether the body would see an open incident of any kind at `position`. If it sees none, there is none.
    pub fn could_see_incident(&self, position: Vec3, stage: &Stage) -> bool {
        let physics = &stage.physics;
        let offset = stage.space.offset(self.position, position);
        let metres = offset.length();
        let is_in_range = |kind: &IncidentKind| kind.seen_from.is_none_or(|range| metres <= range);
        if metres > physics.sight || !stage.rulebook.incidents.values().all(is_in_range) {
            return false;
        }
        let is_in_field_of_view = physics.field_of_view >= 360.0
            || offset.truncate().length() <= Body::AWARENESS
            || offset.truncate().angle_to(self.facing.truncate()).abs().to_degrees()
                < physics.field_of_view / 2.0;
        is_in_field_of_view
            && stage.space.is_clear(self.position + Body::EYE, self.position + offset + OBJECT_MIDDLE)
    }
}

impl View<'_> {
    /// Adds the living and the fallen who are in sight within so many metres, and the objects that they and the
    /// viewer carry.
    pub(super) fn see_bodies(&self, within: f32, percept: &mut Percept) {
        let Self { scene, viewer, .. } = self;
        let maybe_carried = scene.carried.as_deref().unwrap_or(&scene.objects);
        let held_by = |agent| maybe_carried.iter().filter(move |object| object.carrier == Some(agent));
        percept.objects.extend(held_by(viewer.id).map(SeenObject::from));
        for &Neighbour { index, offset } in &self.neighbourhood.bodies {
            if offset.length_squared() > within * within {
                continue;
            }
            let offset = Vec3::from(offset);
            let other = &scene.bodies[index];
            if other.is_alive() && self.sees(offset, Body::EYE) {
                let sighting = self.sighting(other, offset, self.position_error(other.id.name(), offset));
                percept.sightings.push(sighting);
                for held in held_by(other.id) {
                    percept.objects.push(SeenObject {
                        carrier: sighting.id,
                        position: sighting.position,
                        ..held.into()
                    });
                }
            } else if scene.is_lying(other) && self.sees(offset, OBJECT_MIDDLE) {
                percept.fallen.push(self.sighting(other, offset, Vec3::ZERO));
            }
        }
        // Noise can change which body seems nearer.
        if scene.physics.position_noise > 0.0 {
            percept.sightings.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        }
    }

    /// How another body looks. `error` is added to its position.
    #[inline(always)]
    fn sighting(&self, other: &Body, offset: Vec3, error: Vec3) -> Sighting {
        let is_ally = self.stage.rulebook.are_allies(self.viewer.side, other.side);
        let Body { side, velocity, facing, weapon, is_firing, deed, .. } = *other;
        Sighting {
            id: if is_ally { Some(other.id) } else { self.recognise(other, offset.length()) },
            side,
            position: other.position + error,
            offset: offset + error,
            velocity,
            facing,
            distance: (offset + error).length(),
            health: is_ally.then_some(other.health),
            weapon,
            is_firing,
            deed,
        }
    }

    /// Adds the objects in sight that nobody carries.
    pub(super) fn see_objects(&self, percept: &mut Percept) {
        // Objects in one spot, such as a flag on its base, share one line-of-sight test.
        let mut last_position = Vec3::NAN;
        let mut is_seen = false;
        let kinds = self.stage.rulebook.incidents.values();
        let farthest = kinds.filter_map(|kind| kind.seen_from).fold(self.scene.physics.sight, f32::max);
        let Self { scene, viewer, .. } = self;
        Grid::visit_in_order(&scene.object_grid, &scene.objects, viewer.position, farthest, |object| {
            let is_too_far = self.offset_to(object.position).length_squared() > farthest * farthest;
            if is_too_far || object.carrier.is_some() || object.state == ObjectState::STOWED {
                return;
            }
            // An incident has the state of its own kind for as long as it is open.
            if object.state == object.kind
                && let Some(kind) = self.stage.rulebook.incidents.get(&object.kind)
            {
                if self.sees_incident(object.position, kind) {
                    percept.objects.push(object.into());
                }
                return;
            }
            if object.position != last_position {
                last_position = object.position;
                is_seen = self.sees(self.offset_to(object.position), OBJECT_MIDDLE);
            }
            if is_seen {
                percept.objects.push(object.into());
            }
        });
    }

    /// An open incident is too large for a body to hide, and its kind says how far off it shows.
    fn sees_incident(&self, position: Vec3, kind: &IncidentKind) -> bool {
        let offset = self.offset_to(position);
        offset.length() <= kind.seen_from.unwrap_or(self.scene.physics.sight)
            && self.field_of_view.contains(offset)
            && (kind.seen_over_walls
                || self
                    .stage
                    .space
                    .is_clear(self.viewer.eye(), self.viewer.position + offset + OBJECT_MIDDLE))
    }

    pub(super) fn see_items(&self, percept: &mut Percept) {
        let Self { scene, stage, viewer, .. } = self;
        Grid::visit_in_order(&stage.item_grid, &scene.items, viewer.position, scene.physics.sight, |item| {
            if self.sees(self.offset_to(item.position), OBJECT_MIDDLE) {
                percept.items.push(*item);
            }
        });
    }

    /// A warning, if the projectile is in sight and its closest approach to the viewer's chest is near enough to hurt.
    pub(super) fn warning_of(&self, shot: &Projectile) -> Option<Warning> {
        let offset = self.offset_to(shot.position);
        let seconds = (Body::CHEST - offset).dot(shot.velocity) / shot.velocity.length_squared();
        let miss_metres = (offset + shot.velocity * seconds).distance(Body::CHEST);
        let is_threat = shot.shooter != self.viewer.id
            && seconds > 0.0
            && miss_metres <= NEAR_MISS_METRES + shot.weapon.blast;
        if !is_threat || !self.sees(offset, Vec3::ZERO) {
            return None;
        }
        Some(Warning::Incoming { from: -shot.velocity.normalize(), seconds })
    }
}
