//! Deriving one body's percept from the scene.

use glam::Vec3;

use super::Body;
use crate::{AgentId, OwnBody, Percept, Scene, SeenObject, Sighting, Stage};

/// From the ground to the middle of an object, which low cover can hide.
const OBJECT_MIDDLE: Vec3 = Vec3::new(0.0, 0.0, 0.5);

impl Body {
    /// Within this many metres a body notices things whichever way it faces.
    pub const AWARENESS: f32 = 2.0;
}

/// One body's eyes for one tick.
struct View<'a> {
    scene: &'a Scene,
    stage: &'a Stage,
    viewer: &'a Body,
    /// The cosine of half the field of view.
    edge: f32,
}

impl Scene {
    /// Fills `percept` with what the agent senses, reusing its buffers.
    pub fn perceive(&self, agent: AgentId, stage: &Stage, percept: &mut Percept) {
        (percept.time, percept.scores, percept.body) = (self.time, self.scores, None);
        percept.sightings.clear();
        percept.objects.clear();
        percept.sounds.clear();
        let Some(viewer) = self.body(agent).filter(|body| body.is_alive()) else { return };
        let Body { side, position, velocity, facing, health, points, hit_from, .. } = *viewer;
        percept.body =
            Some(OwnBody { id: agent, side, position, velocity, facing, health, points, hit_from });

        // Rounding must not leave a blind spot right behind a body that sees all round.
        let half_view = stage.physics.field_of_view / 2.0;
        let edge = if half_view < 180.0 { libm::cosf(half_view.to_radians()) } else { -2.0 };
        let view = View { scene: self, stage, viewer, edge };
        view.look(percept);
        let heard = |from: Vec3| {
            from != position && stage.space.offset(position, from).length() <= stage.physics.hearing
        };
        percept.sounds.extend(self.sounds.iter().filter(|sound| heard(sound.position)));
    }
}

impl View<'_> {
    fn look(&self, percept: &mut Percept) {
        let Self { scene, stage, viewer, .. } = self;
        let held_by = |agent| scene.objects.iter().filter(move |object| object.carrier == Some(agent));
        percept.objects.extend(held_by(viewer.id).map(SeenObject::from));

        for (place, offset) in scene.near(stage, viewer.position, stage.physics.sight) {
            let other = &scene.bodies[place];
            if std::ptr::eq(other, *viewer) || !self.sees(offset, Body::EYE, Some(place)) {
                continue;
            }
            let distance = offset.length();
            let id = (other.side == viewer.side || distance <= stage.physics.recognition).then_some(other.id);
            let Body { side, position, velocity, deed, .. } = *other;
            let health = (side == viewer.side).then_some(other.health);
            percept.sightings.push(Sighting { id, side, position, offset, velocity, distance, health, deed });
            percept
                .objects
                .extend(held_by(other.id).map(|object| SeenObject { carrier: id, ..object.into() }));
        }
        percept.sightings.sort_by(|a, b| a.distance.total_cmp(&b.distance));

        // A flag on its base is one look, not two.
        let mut last_look = (Vec3::NAN, false);
        for object in scene.objects.iter().filter(|object| object.carrier.is_none()) {
            if object.position != last_look.0 {
                let offset = stage.space.offset(viewer.position, object.position);
                let in_range = offset.length_squared() <= stage.physics.sight * stage.physics.sight;
                last_look = (object.position, in_range && self.sees(offset, OBJECT_MIDDLE, None));
            }
            percept.objects.extend(last_look.1.then(|| SeenObject::from(object)));
        }
    }

    /// Whether the point `height` above `offset` is in the field of view, with nothing in between.
    fn sees(&self, offset: Vec3, height: Vec3, target: Option<usize>) -> bool {
        let Self { scene, stage, viewer, edge } = self;
        let level_distance = offset.truncate().length();
        if level_distance > Body::AWARENESS && offset.dot(viewer.facing) < edge * level_distance {
            return false;
        }
        let ray = offset + height - Body::EYE;
        // A body that stands on a thing, or against the viewer, hides nothing. The rule is the same
        // from either end, which keeps the line of sight symmetric.
        let apart = |between: Vec3| between.truncate().length_squared() > 4.0 * Body::RADIUS * Body::RADIUS;
        let hides = |(place, between): (usize, Vec3)| {
            Some(place) != target
                && Body::met_by(ray, between - Body::EYE).is_some()
                && apart(between)
                && apart(between - offset)
        };
        stage.space.is_clear(viewer.eye(), viewer.position + offset + height)
            && !(stage.physics.solid && scene.near(stage, viewer.position, offset.length()).any(hides))
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use crate::testing::{Pitch, at};
    use crate::{AgentId, Name};

    const FIELD: &str = "\
        R............................B\n\
        ..............................\n\
        .....#........................\n\
        .....o........................";

    fn seen_by_red(bodies: &[(&str, Vec3)]) -> Vec<Option<&'static str>> {
        let percept = Pitch::new(FIELD, bodies).percept("red-1");
        percept.sightings.iter().map(|sighting| sighting.id.map(AgentId::as_str)).collect()
    }

    #[test]
    fn sight_has_a_range_and_recognition_a_shorter_one() {
        assert_eq!(seen_by_red(&[("red-1", at(0, 1)), ("blue-1", at(15, 1))]), [Some("blue-1")]);
        assert_eq!(seen_by_red(&[("red-1", at(0, 1)), ("blue-1", at(16, 1))]), [None]);
        assert_eq!(seen_by_red(&[("red-1", at(0, 1)), ("red-2", at(25, 1))]), [Some("red-2")]);
        assert_eq!(seen_by_red(&[("red-1", at(0, 1)), ("red-2", at(26, 1))]), []);
    }

    #[test]
    fn what_is_behind_is_unseen_unless_it_is_very_close() {
        assert_eq!(seen_by_red(&[("red-1", at(9, 1)), ("blue-1", at(6, 1))]), []);
        assert_eq!(seen_by_red(&[("red-1", at(9, 1)), ("blue-1", at(8, 1))]), [Some("blue-1")]);
    }

    #[test]
    fn walls_and_bodies_block_sight_but_low_cover_does_not() {
        assert_eq!(seen_by_red(&[("red-1", at(2, 2)), ("blue-1", at(8, 2))]), []);
        assert_eq!(seen_by_red(&[("red-1", at(2, 3)), ("blue-1", at(8, 3))]), [Some("blue-1")]);
        let in_line = [("red-1", at(2, 1)), ("green-1", at(5, 1)), ("blue-1", at(8, 1))];
        assert_eq!(seen_by_red(&in_line), [Some("green-1")]);
    }

    #[test]
    fn a_carried_flag_does_not_give_away_a_distant_carrier() {
        let mut pitch = Pitch::new(FIELD, &[("green-1", at(0, 1)), ("red-1", at(29, 0))]);
        pitch.act(&[]);
        pitch.world.body_mut("red-1").position = at(20, 1);
        pitch.act(&[]);
        let carrier_for = |viewer| pitch.percept(viewer).object(Name::fixed("blue-flag")).unwrap().carrier;
        assert_eq!((carrier_for("green-1"), carrier_for("red-1")), (None, Some(AgentId::new("red-1"))));
    }

    #[test]
    fn the_dead_sense_nothing_and_are_not_seen() {
        let mut pitch = Pitch::new(FIELD, &[("red-1", at(1, 1)), ("blue-1", at(2, 1))]);
        pitch.world.body_mut("blue-1").health = 0.0;
        assert!(pitch.percept("red-1").sightings.is_empty());
        assert_eq!(pitch.percept("blue-1"), crate::Percept::default());
    }
}
