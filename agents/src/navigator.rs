//! Walking to a place: planning a route, following it, and getting round other bodies.

use glam::Vec3;
use greenroom_world::bodies::Body;
use greenroom_world::{Sighting, Span, Time};

use crate::runtime::Context;

/// A goal may move by this share of its distance before the route is planned again.
const DRIFT: f32 = 0.25;
/// From farther off its route than this, as after a respawn, it plans a new leg.
const STRAY_METRES: f32 = 40.0;
const STALLED_AFTER: Span = Span::millis(600);
const PINNED_AFTER: Span = Span::millis(1500);
const PINNED_WITHIN_METRES: f32 = 0.6;
const RETRY_AFTER: Span = Span::seconds(2);
const ELBOW_ROOM_METRES: f32 = 0.9;
const AVOID_WITHIN_METRES: f32 = 1.6;

/// Steers one body. Call [`go_to`](Navigator::go_to) in every tick in which it should walk.
#[derive(Debug, Default)]
pub struct Navigator {
    goal: Vec3,
    /// The points still to pass, the next one last.
    route: Vec<Vec3>,
    /// The tick for which the route holds. After a gap the body may be anywhere.
    expected_at: Time,
    /// The least distance to the next point so far, and when it was reached.
    closest: (f32, Time),
    sidestep: Option<(Vec3, Time)>,
    no_route_until: Time,
    /// Where it last followed its route.
    last_place: Vec3,
    /// Where it has been trying to get away from, since when, and when it last tried.
    anchor: (Vec3, Time, Time),
}

impl Navigator {
    /// Moves towards `goal`. True once there is no more to do: the body is `within` so many metres of it
    /// with nothing in between, or it cannot get there, or it is dead.
    pub fn go_to(&mut self, cx: &mut Context, goal: Vec3, within: f32) -> bool {
        let Some(body) = cx.percept().body else { return true };
        let (now, here, space) = (cx.time(), body.position, cx.space());
        let remaining = space.offset(here, goal).length();
        let has_arrived = remaining <= within && space.is_clear(here + Body::EYE, goal + Body::EYE);
        let crowding = cx.percept().sightings.first().filter(|other| other.distance < ELBOW_ROOM_METRES);
        if (!has_arrived || crowding.is_some()) && self.is_pinned(here, now) {
            self.step_aside(cx);
        }
        if let Some((direction, _)) = self.sidestep.filter(|(_, until)| now < *until) {
            cx.move_along(direction);
            return has_arrived;
        }
        if has_arrived {
            crowding.into_iter().for_each(|other| give_way(cx, other));
            return true;
        }
        let moved = self.goal.distance(goal) > DRIFT * remaining;
        if !moved && now < self.no_route_until {
            return true;
        }
        let is_leg_done = matches!(self.route[..], [end] if end != self.goal && end.distance(here) < 1.0);
        if moved || now != self.expected_at || self.route.is_empty() || is_leg_done {
            // A new leg might lead back the way that this one came, so it is walked to its end.
            let is_on_course = !moved && !is_leg_done && self.last_place.distance(here) < STRAY_METRES;
            let route = match self.route.first().filter(|_| is_on_course) {
                Some(&end) => space.route(here, if end == self.goal { goal } else { end }, cx.rng()),
                None => space.leg(here, goal, cx.rng()),
            };
            let Some(route) = route else {
                (self.goal, self.no_route_until) = (goal, now + RETRY_AFTER);
                return true;
            };
            (self.goal, self.route, self.closest) = (goal, route, (f32::INFINITY, now));
            self.route.reverse();
        }
        (self.expected_at, self.last_place) = (now + Span::TICK, here);
        self.follow(cx, here, body.top_speed);
        false
    }

    /// Whether it has got nowhere for a while. A goal that keeps changing hides that from the route.
    fn is_pinned(&mut self, here: Vec3, now: Time) -> bool {
        let (place, since, last) = self.anchor;
        let stays = now - last <= Span::TICK && place.distance(here) < PINNED_WITHIN_METRES;
        let is_pinned = stays && now - since >= PINNED_AFTER;
        self.anchor = if stays && !is_pinned { (place, since, now) } else { (here, now, now) };
        is_pinned
    }

    /// By chance, so that two bodies that block each other do not go on mirroring each other.
    fn step_aside(&mut self, cx: &mut Context) {
        let direction = Vec3::X.rotate_z(cx.rng().between(0.0, std::f32::consts::TAU));
        self.sidestep = Some((direction, cx.time() + Span::millis(200 + 100 * cx.rng().below(4) as u64)));
        self.route.clear();
    }

    fn follow(&mut self, cx: &mut Context, here: Vec3, top_speed: f32) {
        let (now, space) = (cx.time(), cx.space());
        while let [.., after, next] = self.route[..] {
            let distance = space.offset(here, next).truncate().length();
            if distance > 0.05 && (distance > 1.0 || !space.can_walk(here, after)) {
                break;
            }
            self.route.pop();
            self.closest = (f32::INFINITY, now);
        }
        let Some(offset) = self.route.last().map(|next| space.offset(here, *next).with_z(0.0)) else {
            return;
        };
        if offset.length() < self.closest.0 - 0.1 {
            self.closest = (offset.length(), now);
        } else if now - self.closest.1 >= STALLED_AFTER {
            self.step_aside(cx);
        }
        let pace = (offset.length() / (top_speed * Span::TICK.as_seconds() as f32).max(0.01)).min(1.0);
        cx.move_along(around_bodies(cx, here, offset) * pace);
    }
}

/// A body that stands still steps back from any that crowds it. Otherwise two or three block a doorway.
fn give_way(cx: &mut Context, other: &Sighting) {
    let direction = (-other.offset).normalize_or(Vec3::X).rotate_z(cx.rng().between(-1.0, 1.0));
    cx.move_along(direction);
}

/// The direction of `offset`, bent away from the nearest body that stands in the way.
fn around_bodies(cx: &Context, here: Vec3, offset: Vec3) -> Vec3 {
    let heading = offset.normalize_or_zero();
    let right = heading.cross(Vec3::Z);
    let near = cx.percept().sightings.iter().take_while(|sighting| sighting.distance < AVOID_WITHIN_METRES);
    let in_the_way = |to: &Vec3| {
        (0.0..offset.length() + Body::RADIUS).contains(&to.dot(heading))
            && to.dot(right).abs() < 2.2 * Body::RADIUS
    };
    match near.map(|sighting| cx.space().offset(here, sighting.position)).find(in_the_way) {
        Some(to) => (heading - right * 0.7f32.copysign(to.dot(right))).normalize_or_zero(),
        None => heading,
    }
}
