//! Path following with local avoidance: planning a route to a goal, walking along it, steering round other bodies,
//! and getting unstuck.

use glam::Vec3;
use greenroom_world::bodies::Body;
use greenroom_world::{Sighting, Span, Time};

use crate::context::Context;

/// A goal may move by this share of its distance before the route is planned again.
const MAX_GOAL_DRIFT: f32 = 0.25;
/// A body that is this far from where it last followed its route, as after a respawn, plans a new leg.
const OFF_ROUTE_METRES: f32 = 40.0;
/// After a search has found no route, the next search for the same goal waits this long.
const RETRY_AFTER: Span = Span::seconds(2);
/// A leg that stops short of the goal is done this near its end.
const LEG_DONE_METRES: f32 = 1.0;
/// A waypoint this near has been reached.
const WAYPOINT_REACHED_METRES: f32 = 0.05;
/// A waypoint this near is skipped if the way to the one after it is clear, which rounds off corners.
const CUT_CORNER_METRES: f32 = 1.0;
/// A floor on the length of one tick's move, to avoid dividing by zero.
const MIN_STRIDE_METRES: f32 = 0.01;

/// A body has stalled if it has not come `PROGRESS_METRES` nearer to its next waypoint for this long.
const STALLED_AFTER: Span = Span::millis(600);
const PROGRESS_METRES: f32 = 0.1;
/// A body is stuck if it has stayed within `STUCK_WITHIN_METRES` of one spot for this long.
const STUCK_AFTER: Span = Span::millis(1500);
const STUCK_WITHIN_METRES: f32 = 0.6;
/// A sidestep lasts one of so many lengths, which are evenly spaced from the shortest.
const SIDESTEP_LENGTHS: usize = 4;
const SHORTEST_SIDESTEP_MILLIS: u64 = 200;
const SIDESTEP_SPACING_MILLIS: u64 = 100;

/// A body that has arrived gives way to another that is this near.
const CROWDED_METRES: f32 = 0.9;
/// The way that it backs off is turned by up to this angle, so that it does not stay in the other's path.
const GIVE_WAY_RADIANS: f32 = 1.0;
/// A walking body steers round others that are this near.
const AVOID_WITHIN_METRES: f32 = 1.6;
/// A body this near the line of travel is in the way: two radii, and a margin.
const CLEARANCE_METRES: f32 = 2.2 * Body::RADIUS;
/// How far to steer sideways for each metre forwards. This makes about 35 degrees.
const SWERVE: f32 = 0.7;

/// Steers one body. Call [`go_to`](Navigator::go_to) in every tick in which it should walk.
#[derive(Debug, Default)]
pub struct Navigator {
    /// The goal for which a route was last sought.
    goal: Vec3,
    /// The waypoints still to pass, the next one last.
    route: Vec<Vec3>,
    /// The tick for which the route holds. After a gap in the calls the body may be anywhere.
    route_valid_at: Time,
    /// Where the body last followed its route.
    last_position: Vec3,
    no_route_until: Time,
    progress: Progress,
    sidestep: Option<Sidestep>,
    stuck_detector: StuckDetector,
}

/// The least distance to the next waypoint so far, and when it was reached.
#[derive(Debug, Default)]
struct Progress {
    distance: f32,
    time: Time,
}

impl Progress {
    fn starting_at(time: Time) -> Self {
        Self { distance: f32::INFINITY, time }
    }
}

/// A short move in a random direction, to get free of an obstacle.
#[derive(Debug, Clone, Copy)]
struct Sidestep {
    direction: Vec3,
    until: Time,
}

/// Notices a body that gets nowhere. [`Progress`] would miss that while the goal keeps changing.
#[derive(Debug, Default)]
struct StuckDetector {
    /// The spot that the body has been trying to leave, and since when.
    spot: Vec3,
    since: Time,
    last_checked: Time,
}

impl StuckDetector {
    /// Whether the body is stuck. The count starts again once it is, and after a tick without a check.
    fn check(&mut self, here: Vec3, now: Time) -> bool {
        let has_stayed =
            now - self.last_checked <= Span::TICK && self.spot.distance(here) < STUCK_WITHIN_METRES;
        let is_stuck = has_stayed && now - self.since >= STUCK_AFTER;
        if is_stuck || !has_stayed {
            self.spot = here;
            self.since = now;
        }
        self.last_checked = now;
        is_stuck
    }
}

impl Navigator {
    /// It steers by no body that is further off than this.
    pub const HEEDS_BODIES_WITHIN_METRES: f32 = AVOID_WITHIN_METRES;

    /// Moves towards `goal`. True once there is no more to do: the body is `within` so many metres of it
    /// with nothing in between, or it cannot get there, or it is dead.
    pub fn go_to(&mut self, cx: &mut Context, goal: Vec3, within: f32) -> bool {
        let Some(body) = cx.percept().body else { return true };
        let now = cx.time();
        let here = body.position;
        let remaining = cx.space().offset(here, goal).length();
        let has_arrived = remaining <= within && cx.space().is_clear(here + Body::EYE, goal + Body::EYE);
        let crowding = cx.percept().sightings.first().filter(|other| other.distance < CROWDED_METRES);

        let wants_to_move = !has_arrived || crowding.is_some();
        if wants_to_move && self.stuck_detector.check(here, now) {
            self.start_sidestep(cx);
        }
        if let Some(sidestep) = self.sidestep
            && now < sidestep.until
        {
            cx.move_along(sidestep.direction);
            return has_arrived;
        }
        if has_arrived {
            if let Some(other) = crowding {
                give_way(cx, other);
            }
            return true;
        }

        let has_goal_moved = self.goal.distance(goal) > MAX_GOAL_DRIFT * remaining;
        if !has_goal_moved && now < self.no_route_until {
            return true;
        }
        if !self.update_route(cx, here, goal, has_goal_moved) {
            return true;
        }
        self.route_valid_at = now + Span::TICK;
        self.last_position = here;
        self.follow_route(cx, here, body.top_speed);
        false
    }

    /// Plans a route if the last one no longer holds. On a large map that is only one leg of the way. Returns false
    /// if there is no route.
    fn update_route(&mut self, cx: &mut Context, here: Vec3, goal: Vec3, has_goal_moved: bool) -> bool {
        let now = cx.time();
        let is_leg_done =
            matches!(self.route[..], [end] if end != self.goal && end.distance(here) < LEG_DONE_METRES);
        if !has_goal_moved && !is_leg_done && now == self.route_valid_at && !self.route.is_empty() {
            return true;
        }
        let space = cx.space();
        let is_on_course =
            !has_goal_moved && !is_leg_done && self.last_position.distance(here) < OFF_ROUTE_METRES;
        let route = match self.route.first() {
            // A new leg might lead back the way that this one came, so this one is walked to its end.
            Some(&leg_end) if is_on_course => {
                let target = if leg_end == self.goal { goal } else { leg_end };
                space.route(here, target, cx.rng())
            }
            _ => space.leg(here, goal, cx.rng()),
        };
        self.goal = goal;
        let Some(route) = route else {
            self.no_route_until = now + RETRY_AFTER;
            return false;
        };
        self.route = route;
        self.route.reverse();
        self.progress = Progress::starting_at(now);
        true
    }

    /// The direction and length are random, so that two bodies that block each other do not mirror each other.
    fn start_sidestep(&mut self, cx: &mut Context) {
        let direction = Vec3::X.rotate_z(cx.rng().between(0.0, std::f32::consts::TAU));
        let millis =
            SHORTEST_SIDESTEP_MILLIS + SIDESTEP_SPACING_MILLIS * cx.rng().below(SIDESTEP_LENGTHS) as u64;
        self.sidestep = Some(Sidestep { direction, until: cx.time() + Span::millis(millis) });
        self.route.clear();
    }

    fn follow_route(&mut self, cx: &mut Context, here: Vec3, top_speed: f32) {
        let now = cx.time();
        let space = cx.space();
        while let [.., after_next, next] = self.route[..] {
            let distance = space.offset(here, next).truncate().length();
            let is_still_needed = distance > WAYPOINT_REACHED_METRES
                && (distance > CUT_CORNER_METRES || !space.can_walk(here, after_next));
            if is_still_needed {
                break;
            }
            self.route.pop();
            self.progress = Progress::starting_at(now);
        }
        let Some(&next) = self.route.last() else { return };
        let offset = space.offset(here, next).with_z(0.0);
        if offset.length() < self.progress.distance - PROGRESS_METRES {
            self.progress = Progress { distance: offset.length(), time: now };
        } else if now - self.progress.time >= STALLED_AFTER {
            self.start_sidestep(cx);
        }
        // The body slows down for the last stride, so that it does not overshoot the waypoint.
        let stride = (top_speed * Span::TICK.as_seconds() as f32).max(MIN_STRIDE_METRES);
        let pace = (offset.length() / stride).min(1.0);
        cx.move_along(steer_round_bodies(cx, here, offset) * pace);
    }
}

/// Backs away from a body that crowds this one. Otherwise two or three that stand still would block a doorway.
fn give_way(cx: &mut Context, other: &Sighting) {
    let away = (-other.offset).normalize_or(Vec3::X);
    let turn = cx.rng().between(-GIVE_WAY_RADIANS, GIVE_WAY_RADIANS);
    cx.move_along(away.rotate_z(turn));
}

/// The direction of `offset`, bent away from the nearest body that stands in the way.
fn steer_round_bodies(cx: &Context, here: Vec3, offset: Vec3) -> Vec3 {
    let heading = offset.normalize_or_zero();
    let right = heading.cross(Vec3::Z);
    // Sightings are in order of distance.
    let near = cx.percept().sightings.iter().take_while(|sighting| sighting.distance < AVOID_WITHIN_METRES);
    for other in near {
        let to_other = cx.space().offset(here, other.position);
        let metres_ahead = to_other.dot(heading);
        let metres_right = to_other.dot(right);
        let is_ahead = (0.0..offset.length() + Body::RADIUS).contains(&metres_ahead);
        if is_ahead && metres_right.abs() < CLEARANCE_METRES {
            return (heading - right * SWERVE.copysign(metres_right)).normalize_or_zero();
        }
    }
    heading
}
