//! Turning, moving and colliding.

use glam::{Vec2, Vec3};

use super::{Body, Inner, first_contact};
use crate::{Action, Scene, Span, Stage};

const TURN_RADIANS_PER_TICK: f32 = std::f32::consts::FRAC_PI_4;
/// Bodies that overlap, as after a respawn, ease apart by at most this much a tick.
const EASE_METRES: f32 = 0.1;
const STUCK_AFTER: Span = Span::seconds(5);
const HEADWAY_METRES: f32 = 0.5;

pub(crate) fn turn(scene: &mut Scene, actions: &[Action]) {
    let widest = Vec2::from_angle(TURN_RADIANS_PER_TICK);
    for (body, action) in scene.bodies.iter_mut().zip(actions) {
        let Some(wanted) = action.look.unwrap_or(action.movement).truncate().try_normalize() else {
            continue;
        };
        let facing = body.facing.truncate();
        let turned = if facing.dot(wanted) >= widest.x {
            wanted
        } else {
            Vec2::new(widest.x, widest.y.copysign(facing.perp_dot(wanted))).rotate(facing)
        };
        body.facing = turned.extend(0.0);
    }
}

pub(crate) fn travel(scene: &mut Scene, inner: &mut [Inner], actions: &[Action], stage: &Stage) {
    let stride = stage.physics.stride();
    let wanted: Vec<Vec2> =
        actions.iter().map(|action| action.movement.truncate().clamp_length_max(1.0) * stride).collect();
    let steps = if stage.physics.solid { deflect(scene, &wanted, stage) } else { wanted.clone() };
    for (place, body) in scene.bodies.iter_mut().enumerate() {
        let from = body.position;
        if body.is_alive() && steps[place] != Vec2::ZERO {
            body.position = stage.space.travel(from, steps[place].clamp_length_max(stride).extend(0.0));
        }
        body.velocity = stage.space.offset(from, body.position) / Span::TICK.as_seconds() as f32;

        let (since_place, since) = inner[place].last_free;
        let trying = wanted[place].length_squared() > 0.25 * stride * stride;
        let held = trying && since_place.distance_squared(body.position) < HEADWAY_METRES * HEADWAY_METRES;
        let stuck = held && scene.time - since >= STUCK_AFTER;
        body.times_stuck += u32::from(stuck);
        if stuck || !held {
            inner[place].last_free = (body.position, scene.time);
        }
    }
}

/// Takes from each step the part that would carry it into another body. Every pair is judged on the
/// wanted steps, so the order of bodies gives nobody right of way.
fn deflect(scene: &Scene, wanted: &[Vec2], stage: &Stage) -> Vec<Vec2> {
    let touching = 2.0 * Body::RADIUS;
    let mut steps = wanted.to_vec();
    for (first, body) in scene.living() {
        let near = touching + 2.0 * stage.physics.stride();
        for (second, offset) in scene.near(stage, body.position, near).filter(|(second, _)| *second > first) {
            if offset.z.abs() >= Body::HEIGHT {
                continue;
            }
            let (gap, closing) = (offset.truncate(), wanted[first] - wanted[second]);
            if let Some(share) = first_contact(gap, closing, touching) {
                let normal = (gap - closing * share).normalize_or(Vec2::X);
                let pushes = [wanted[first].dot(normal).max(0.0), (-wanted[second].dot(normal)).max(0.0)];
                let excess = closing.dot(normal) * (1.0 - share) / (pushes[0] + pushes[1]).max(f32::EPSILON);
                steps[first] -= normal * excess * pushes[0];
                steps[second] += normal * excess * pushes[1];
            }
            let overlap = touching - gap.length();
            if overlap > 0.001 {
                let ease = gap.normalize_or(Vec2::Y) * (overlap / 2.0).min(EASE_METRES);
                steps[first] -= ease;
                steps[second] += ease;
            }
        }
    }
    steps
}

impl Scene {
    /// The living bodies within `radius` of `centre`: each one's place, and the offset to it.
    pub(crate) fn near<'a>(
        &'a self,
        stage: &'a Stage,
        centre: Vec3,
        radius: f32,
    ) -> impl Iterator<Item = (usize, Vec3)> + 'a {
        (self.living().map(move |(place, body)| (place, stage.space.offset(centre, body.position))))
            .filter(move |(_, offset)| offset.length_squared() <= radius * radius)
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{Pitch, at, walk};
    use glam::Vec3;

    const HALL: &str = "R..........B\n............\n............";

    #[test]
    fn no_body_is_faster_than_top_speed() {
        let mut pitch = Pitch::new(HALL, &[("red-1", at(1, 1))]);
        pitch.act(&[("red-1", walk(Vec3::X * 100.0))]);
        assert!((pitch.body("red-1").velocity.length() - 4.5).abs() < 1e-4);
    }

    #[test]
    fn bodies_that_meet_head_on_stop_each_other_alike() {
        let mut pitch = Pitch::new(HALL, &[("red-1", at(3, 1)), ("blue-1", at(8, 1))]);
        (0..20).for_each(|_| drop(pitch.act(&[("red-1", walk(Vec3::X)), ("blue-1", walk(-Vec3::X))])));
        let (red, blue) = (pitch.body("red-1").position.x, pitch.body("blue-1").position.x);
        assert!((blue - red - 0.48).abs() < 0.01, "{red} {blue}");
        assert!((red + blue - 12.0).abs() < 1e-4);
    }

    #[test]
    fn a_body_at_rest_blocks_and_is_not_pushed() {
        let mut pitch = Pitch::new(HALL, &[("red-1", at(3, 1)), ("green-1", at(5, 1))]);
        (0..20).for_each(|_| drop(pitch.act(&[("red-1", walk(Vec3::X))])));
        assert_eq!(pitch.body("green-1").position, at(5, 1));
        assert!(pitch.body("red-1").position.x < at(5, 1).x);
    }

    #[test]
    fn pushing_at_a_wall_counts_as_stuck_and_standing_does_not() {
        let mut pitch = Pitch::new(HALL, &[("red-1", at(3, 0)), ("blue-1", at(8, 1))]);
        (0..60).for_each(|_| drop(pitch.act(&[("red-1", walk(-Vec3::Y))])));
        assert_eq!((pitch.body("red-1").times_stuck, pitch.body("blue-1").times_stuck), (1, 0));
    }

    #[test]
    fn an_action_that_is_not_a_number_does_nothing() {
        let mut pitch = Pitch::new(HALL, &[("red-1", at(3, 1))]);
        pitch.act(&[("red-1", walk(Vec3::NAN))]);
        assert_eq!(pitch.body("red-1").position, at(3, 1));
    }
}
