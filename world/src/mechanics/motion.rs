//! Motion: turning, walking, running, jumping and falling.

use glam::{Vec2, Vec3};

use super::collisions;
use crate::action::Action;
use crate::bodies::{Body, Gait, Physics, Warning};
use crate::field::{BodyState, Field, Wound, wounds};
use crate::name::Name;
use crate::scene::Scene;
use crate::sound::Sound;
use crate::spaces::Space;
use crate::time::{Span, Time};

/// A body takes four ticks to turn right round.
const TURN_RADIANS_PER_TICK: f32 = std::f32::consts::FRAC_PI_4;
const SECONDS_PER_TICK: f32 = 0.1;
/// A walk is at most this share of top speed.
const WALKING_SHARE: f32 = 0.5;
/// Keeps rounding from turning a full-speed walk into a run.
const WALKING_TOLERANCE: f32 = 0.001;
/// A body runs if it moves within about 45 degrees of its facing, of which this is the cosine. Otherwise it strafes.
const RUNNING_COSINE: f32 = 0.7;
/// A body that covers less than this share of its step has run into a wall.
const BLOCKED_SHARE: f32 = 0.5;
/// A body in the air gets onto a ledge that is up to this far above its feet.
const GRAB_METRES: f32 = 0.1;
/// The fastest landing that does no harm, in metres a second. It is that of a fall of a little over three metres.
const SAFE_LANDING_SPEED: f32 = 8.0;
/// The share of full health lost for each metre a second beyond that, so that a fall of eleven metres kills.
const DAMAGE_PER_EXCESS_SPEED: f32 = 0.15;
/// The cause that such harm is recorded with.
const FALL: Name = Name::fixed("fall");

// A body is stuck if it tries to move at more than `TRYING_SHARE` of its top speed for `STUCK_AFTER`,
// and does not get `HEADWAY_METRES` away.
const TRYING_SHARE: f32 = 0.5;
const STUCK_AFTER: Span = Span::seconds(5);
const HEADWAY_METRES: f32 = 0.5;

/// Turns each body towards where it looks, or else where it moves, by at most one tick's turn.
pub(crate) fn turn(scene: &mut Scene, actions: &[&Action]) {
    let Vec2 { x: cosine, y: sine } = Vec2::from_angle(TURN_RADIANS_PER_TICK);
    for (body, action) in scene.bodies.iter_mut().zip(actions) {
        let Some(wanted) = action.look.unwrap_or(action.movement).truncate().try_normalize() else {
            continue;
        };
        let facing = body.facing.truncate();
        let turned = if facing.dot(wanted) >= cosine {
            wanted
        } else {
            let rotation = Vec2::new(cosine, sine.copysign(facing.perp_dot(wanted)));
            rotation.rotate(facing)
        };
        body.facing = turned.extend(0.0);
    }
}

/// Moves all bodies at once, and inflicts the harm from any falls.
pub(crate) fn travel(field: &mut Field, actions: &[&Action]) {
    let Field { scene, body_states, stage, .. } = field;
    let space = stage.space.as_ref();
    let physics = scene.physics;
    let longest_step = |body: &Body| body.top_speed(&physics) * SECONDS_PER_TICK;
    let wanted: Vec<Vec2> =
        scene.bodies.iter().zip(actions).map(|(body, action)| effort(action) * longest_step(body)).collect();
    let steps = if physics.solid { collisions::deflect(scene, &wanted, space) } else { wanted };
    let mut falls = Vec::new();
    for (index, body) in scene.bodies.iter_mut().enumerate() {
        let from = body.position;
        let action = actions[index];
        let state = &mut body_states[index];
        let step =
            if body.is_alive() { steps[index].clamp_length_max(longest_step(body)) } else { Vec2::ZERO };
        if action.jump && body.gait != Gait::Air && body.is_alive() {
            body.gait = Gait::Air;
            body.has_jumped = true;
            state.vertical_speed = physics.jump;
            scene.sounds.push(Sound::by(body.id, Sound::JUMP, from));
        }
        if body.gait != Gait::Air {
            move_on_foot(body, state, step, action, space);
        } else if let Some(landing_speed) = move_in_air(body, state, step, &physics, space) {
            let damage = (landing_speed - SAFE_LANDING_SPEED) * DAMAGE_PER_EXCESS_SPEED;
            if damage > 0.0 && body.is_alive() {
                falls.push(Wound { victim: index, by: None, cause: FALL, damage, from: -Vec3::Z });
            }
        }
        let moved = space.offset(from, body.position);
        body.velocity = moved / SECONDS_PER_TICK;
        warn_if_blocked(body, step, moved.truncate());
        count_if_stuck(body, state, action, scene.time);
    }
    wounds::inflict(field, falls);
}

/// The direction in which a body wants to go. Its length is the share of top speed.
fn effort(action: &Action) -> Vec2 {
    let greatest = if action.walk { WALKING_SHARE } else { 1.0 };
    action.movement.truncate().clamp_length_max(greatest)
}

fn gait_on_foot(effort: Vec2, facing: Vec3) -> Gait {
    let share = effort.length();
    if share == 0.0 {
        Gait::Stand
    } else if share <= WALKING_SHARE + WALKING_TOLERANCE {
        Gait::Walk
    } else if effort.dot(facing.truncate()) > RUNNING_COSINE * share {
        Gait::Run
    } else {
        Gait::Strafe
    }
}

/// Takes a step on the ground. At a ledge, a walker stops and a runner starts to fall.
fn move_on_foot(body: &mut Body, state: &mut BodyState, step: Vec2, action: &Action, space: &dyn Space) {
    body.gait = gait_on_foot(effort(action), body.facing);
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
        body.position = ground.with_z(body.position.z);
        body.gait = Gait::Air;
        state.vertical_speed = 0.0;
    }
}

/// Moves a body under gravity. It steers as it does on the ground. Gives the speed at which it lands, if it does.
fn move_in_air(
    body: &mut Body,
    state: &mut BodyState,
    step: Vec2,
    physics: &Physics,
    space: &dyn Space,
) -> Option<f32> {
    // `travel` lets a body climb a whole step, so starting lower leaves it only the height of a grab.
    let ground = space.travel(body.position - Vec3::Z * (Body::STEP - GRAB_METRES), step.extend(0.0));
    let old_height = body.position.z;
    let old_speed = state.vertical_speed;
    let height = old_height + (old_speed - physics.gravity * SECONDS_PER_TICK / 2.0) * SECONDS_PER_TICK;
    state.vertical_speed -= physics.gravity * SECONDS_PER_TICK;
    body.position = ground.with_z(height.max(ground.z));
    if height <= ground.z {
        body.gait = Gait::Stand;
        // Conservation of energy gives the speed at the ground, wherever in the tick the body meets it.
        let speed_squared = old_speed * old_speed + 2.0 * physics.gravity * (old_height - ground.z);
        return Some(speed_squared.max(0.0).sqrt());
    }
    None
}

/// Warns of a wall if the body fell well short of its step, and has no other warning to explain that.
fn warn_if_blocked(body: &mut Body, step: Vec2, moved: Vec2) {
    if body.knock.is_none() && moved.length_squared() < BLOCKED_SHARE * BLOCKED_SHARE * step.length_squared()
    {
        body.knock = Some(Warning::Wall { direction: (step - moved).normalize_or_zero().extend(0.0) });
    }
}

fn count_if_stuck(body: &mut Body, state: &mut BodyState, action: &Action, now: Time) {
    let is_trying = action.movement.truncate().length_squared() > TRYING_SHARE * TRYING_SHARE;
    let headway_squared = (body.position - state.last_free_position).truncate().length_squared();
    let is_held_up = is_trying && headway_squared < HEADWAY_METRES * HEADWAY_METRES;
    let is_stuck = is_held_up && now - state.last_free_at >= STUCK_AFTER;
    body.times_stuck += u32::from(is_stuck);
    if is_stuck || !is_held_up {
        state.last_free_position = body.position;
        state.last_free_at = now;
    }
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
        let mut warnings = Vec::new();
        for _ in 0..ticks {
            pitch.act(&[("red-1", action.clone())]);
            warnings.extend(pitch.percept("red-1").warnings);
        }
        warnings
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
        pitch.repeat(&[("red-1", walk(Vec3::X)), ("blue-1", walk(-Vec3::X))], 20);
        let red = pitch.body("red-1").position.x;
        let blue = pitch.body("blue-1").position.x;
        assert!((blue - red - 0.48).abs() < 0.01, "{red} {blue}");
        assert!((red + blue - 12.0).abs() < 1e-4);
    }

    #[test]
    fn a_body_at_rest_blocks_and_is_not_pushed() {
        let mut pitch = Pitch::new(HALL, &[("red-1", at(3, 1)), ("green-1", at(5, 1))]);
        pitch.repeat(&[("red-1", walk(Vec3::X))], 20);
        assert_eq!(pitch.body("green-1").position, at(5, 1));
        assert!(pitch.body("red-1").position.x < at(5, 1).x);
    }

    #[test]
    fn pushing_at_a_wall_counts_as_stuck_and_standing_does_not() {
        let mut pitch = Pitch::new(HALL, &[("red-1", at(3, 0)), ("blue-1", at(8, 1))]);
        pitch.repeat(&[("red-1", walk(-Vec3::Y))], 60);
        assert_eq!((pitch.body("red-1").times_stuck, pitch.body("blue-1").times_stuck), (1, 0));
    }

    #[test]
    fn an_action_that_is_not_a_number_does_nothing() {
        let mut pitch = Pitch::new(HALL, &[("red-1", at(3, 1))]);
        pitch.act(&[("red-1", walk(Vec3::NAN))]);
        assert_eq!(pitch.body("red-1").position, at(3, 1));
    }
}
