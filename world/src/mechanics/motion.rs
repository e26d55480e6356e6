//! Turning, moving, jumping, falling and colliding.

use glam::{Vec2, Vec3};

use crate::action::Action;
use crate::bodies::{Body, Gait, Physics, Warning, first_contact};
use crate::field::{Field, Inner, Wound, wounds};
use crate::name::Name;
use crate::scene::Scene;
use crate::sound::Sound;
use crate::spaces::Space;
use crate::time::{Span, Time};

const TURN_RADIANS_PER_TICK: f32 = std::f32::consts::FRAC_PI_4;
const SECONDS_PER_TICK: f32 = 0.1;
const WALKING_SHARE: f32 = 0.5;
/// Bodies that overlap, as after a respawn, ease apart by at most this much a tick.
const EASE_METRES: f32 = 0.1;
/// A body in the air gets onto a ledge that is up to this far above its feet.
const GRAB_METRES: f32 = 0.1;
/// The speed of a fall of a little over three metres.
const SAFE_LANDING: f32 = 8.0;
const DAMAGE_PER_EXCESS_SPEED: f32 = 0.15;
const FALL: Name = Name::fixed("fall");
const STUCK_AFTER: Span = Span::seconds(5);
const HEADWAY_METRES: f32 = 0.5;

pub(crate) fn turn(scene: &mut Scene, actions: &[&Action]) {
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

pub(crate) fn travel(field: &mut Field, actions: &[&Action]) {
    let Field { scene, inner, stage, .. } = field;
    let (space, physics) = (stage.space.as_ref(), scene.physics);
    let stride = |body: &Body| body.top_speed(&physics) * SECONDS_PER_TICK;
    let wanted: Vec<Vec2> =
        scene.bodies.iter().zip(actions).map(|(body, action)| effort(action) * stride(body)).collect();
    let steps = if physics.solid { deflect(scene, &wanted, space) } else { wanted };
    let mut falls = Vec::new();
    for (place, body) in scene.bodies.iter_mut().enumerate() {
        let (from, action, inner) = (body.position, actions[place], &mut inner[place]);
        let step = if body.is_alive() { steps[place].clamp_length_max(stride(body)) } else { Vec2::ZERO };
        if action.jump && body.gait != Gait::Air && body.is_alive() {
            (body.gait, body.has_jumped, inner.rise) = (Gait::Air, true, physics.jump);
            scene.sounds.push(Sound::by(body.id, Sound::JUMP, from));
        }
        if body.gait != Gait::Air {
            go_on_foot(body, inner, step, action, space);
        } else if let Some(speed) = go_by_air(body, inner, step, &physics, space) {
            let damage = (speed - SAFE_LANDING) * DAMAGE_PER_EXCESS_SPEED;
            let fall = Wound { victim: place, by: None, cause: FALL, damage, from: -Vec3::Z };
            falls.extend((damage > 0.0 && body.is_alive()).then_some(fall));
        }
        let moved = space.offset(from, body.position);
        body.velocity = moved / SECONDS_PER_TICK;
        if body.knock.is_none() && moved.truncate().length_squared() < 0.25 * step.length_squared() {
            body.knock =
                Some(Warning::Wall { direction: (step - moved.truncate()).normalize_or_zero().extend(0.0) });
        }
        note_headway(body, inner, action, scene.time);
    }
    wounds::inflict(field, falls);
}

/// The way that a body wants to go, as long as the share of its top speed.
fn effort(action: &Action) -> Vec2 {
    action.movement.truncate().clamp_length_max(if action.walk { WALKING_SHARE } else { 1.0 })
}

fn go_on_foot(body: &mut Body, inner: &mut Inner, step: Vec2, action: &Action, space: &dyn Space) {
    let effort = effort(action);
    body.gait = match effort.length() {
        0.0 => Gait::Stand,
        share if share <= WALKING_SHARE + 0.001 => Gait::Walk,
        share if effort.dot(body.facing.truncate()) > 0.7 * share => Gait::Run,
        _ => Gait::Strafe,
    };
    if step == Vec2::ZERO {
        return;
    }
    let ground = space.travel(body.position, step.extend(0.0));
    if ground.z >= body.position.z - Body::STEP {
        body.position = ground;
        return;
    }
    body.knock = Some(Warning::Ledge { fell: !action.walk });
    if !action.walk {
        (body.position, body.gait, inner.rise) = (ground.with_z(body.position.z), Gait::Air, 0.0);
    }
}

/// A body steers in the air as it does on the ground. Gives the speed at which it lands, if it does.
fn go_by_air(
    body: &mut Body,
    inner: &mut Inner,
    step: Vec2,
    physics: &Physics,
    space: &dyn Space,
) -> Option<f32> {
    let ground = space.travel(body.position - Vec3::Z * (Body::STEP - GRAB_METRES), step.extend(0.0));
    let (before, rise) = (body.position.z, inner.rise);
    let height = before + (rise - physics.gravity * SECONDS_PER_TICK / 2.0) * SECONDS_PER_TICK;
    inner.rise -= physics.gravity * SECONDS_PER_TICK;
    body.position = ground.with_z(height.max(ground.z));
    (height <= ground.z).then(|| {
        body.gait = Gait::Stand;
        (rise * rise + 2.0 * physics.gravity * (before - ground.z)).max(0.0).sqrt()
    })
}

fn note_headway(body: &mut Body, inner: &mut Inner, action: &Action, now: Time) {
    let (since_place, since) = inner.last_free;
    let is_trying = action.movement.truncate().length_squared() > 0.25;
    let headway = (body.position - since_place).truncate().length_squared();
    let is_held = is_trying && headway < HEADWAY_METRES * HEADWAY_METRES;
    let is_stuck = is_held && now - since >= STUCK_AFTER;
    body.times_stuck += u32::from(is_stuck);
    if is_stuck || !is_held {
        inner.last_free = (body.position, now);
    }
}

/// Takes from each step the part that would carry it into another body. Every pair is judged on the
/// wanted steps, so the order of bodies gives nobody right of way.
fn deflect(scene: &mut Scene, wanted: &[Vec2], space: &dyn Space) -> Vec<Vec2> {
    let touching = 2.0 * Body::RADIUS;
    let longest = wanted.iter().map(|step| step.length_squared()).fold(0.0, f32::max).sqrt();
    let near = Vec2::new(touching + 2.0 * longest, Body::HEIGHT).length();
    let (mut steps, mut bumps) = (wanted.to_vec(), Vec::new());
    for (first, body) in scene.living() {
        scene.around(space, body.position, near, |second, offset| {
            if second <= first || offset.z.abs() >= Body::HEIGHT || !scene.bodies[second].is_alive() {
                return;
            }
            let (gap, closing) = (offset.truncate(), wanted[first] - wanted[second]);
            if let Some(share) = first_contact(gap, closing, touching) {
                let normal = (gap - closing * share).normalize_or(Vec2::X);
                let pushes = [wanted[first].dot(normal).max(0.0), (-wanted[second].dot(normal)).max(0.0)];
                let excess = closing.dot(normal) * (1.0 - share) / (pushes[0] + pushes[1]).max(f32::EPSILON);
                steps[first] -= normal * excess * pushes[0];
                steps[second] += normal * excess * pushes[1];
                bumps.extend([(first, second, normal), (second, first, -normal)]);
            }
            let overlap = touching - gap.length();
            if overlap > 0.001 {
                let ease = gap.normalize_or(Vec2::Y) * (overlap / 2.0).min(EASE_METRES);
                steps[first] -= ease;
                steps[second] += ease;
            }
        });
    }
    for (place, other, direction) in bumps {
        let side = scene.bodies[other].side;
        scene.bodies[place].knock = Some(Warning::Bump { side, direction: direction.extend(0.0) });
    }
    steps
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::side::Side;
    use crate::testing::{Pitch, at, walk};

    const HALL: &str = "R..........B\n............\n............";

    #[test]
    fn no_body_is_faster_than_top_speed() {
        let mut pitch = Pitch::new(HALL, &[("red-1", at(1, 1))]);
        pitch.act(&[("red-1", walk(Vec3::X * 100.0))]);
        assert!((pitch.body("red-1").velocity.length() - 4.5).abs() < 1e-4);
    }

    /// Plays `action` in each of so many ticks, and gives every warning.
    fn keep_on(pitch: &mut Pitch, action: &Action, ticks: usize) -> Vec<Warning> {
        let tick = |_| (pitch.act(&[("red-1", action.clone())]), pitch.percept("red-1").warnings).1;
        (0..ticks).flat_map(tick).collect()
    }

    #[test]
    fn each_gait_has_its_speed_and_only_the_quick_ones_are_heard() {
        let cases = [
            (walk(Vec3::X), Gait::Run, 4.5, 1),
            (Action { look: Some(Vec3::X), ..walk(Vec3::Y) }, Gait::Strafe, 4.5, 1),
            (Action { walk: true, ..walk(Vec3::X) }, Gait::Walk, 2.25, 0),
        ];
        for (action, gait, speed, sounds) in cases {
            let mut pitch = Pitch::new(HALL, &[("red-1", at(2, 1)), ("blue-1", at(6, 1))]);
            pitch.act(&[("red-1", action)]);
            assert!((pitch.body("red-1").velocity.length() - speed).abs() < 1e-4);
            assert_eq!((pitch.body("red-1").gait, pitch.percept("blue-1").sounds.len()), (gait, sounds));
        }
    }

    #[test]
    fn a_jump_clears_two_levels_and_under_low_gravity_many() {
        let tops = |level: char, gravity| {
            let map = format!("R..........B\n....{}", level.to_string().repeat(8));
            let mut pitch = Pitch::new(&map, &[("red-1", at(1, 1))]);
            pitch.physics().gravity = gravity;
            keep_on(&mut pitch, &Action { jump: true, ..walk(Vec3::X) }, 30);
            pitch.body("red-1").position.x > 5.0
        };
        assert_eq!([tops('2', 9.8), tops('3', 9.8), tops('6', 3.0)], [true, false, true]);
    }

    #[test]
    fn a_runner_falls_off_a_ledge_and_a_walker_stops_at_it() {
        for (walks, height) in [(false, 0.0), (true, 4.5)] {
            let mut pitch = Pitch::new("R..........B\n999.........", &[("red-1", at(2, 1).with_z(4.5))]);
            let warnings = keep_on(&mut pitch, &Action { walk: walks, ..walk(Vec3::X) }, 6);
            assert_eq!(warnings[0], Warning::Ledge { fell: !walks });
            assert!(pitch.body("red-1").position.z > 3.0, "a fall takes time");
            pitch.wait(10);
            let Body { position, health, .. } = *pitch.body("red-1");
            assert_eq!((position.z, health < 1.0), (height, !walks));
        }
    }

    #[test]
    fn a_death_by_falling_has_no_killer() {
        let mut pitch = Pitch::new("R..........B\n999.........", &[("red-1", at(2, 1).with_z(4.5))]);
        pitch.physics().gravity = 60.0;
        let events: Vec<_> = (0..10).flat_map(|_| pitch.act(&[("red-1", walk(Vec3::X))])).collect();
        assert_eq!(events, ["kill red-1 -"]);
    }

    #[test]
    fn running_into_a_wall_or_a_body_gives_warning() {
        let mut pitch = Pitch::new(HALL, &[("red-1", at(3, 0)), ("green-1", at(5, 0))]);
        assert_eq!(keep_on(&mut pitch, &walk(-Vec3::Y), 2), [Warning::Wall { direction: -Vec3::Y }]);
        let bump = keep_on(&mut pitch, &walk(Vec3::X), 4)[0];
        assert!(matches!(bump, Warning::Bump { side: Side::Green, direction } if direction.x > 0.8));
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
