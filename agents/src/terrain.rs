//! Tactical position selection on the static map: detours, vantage points and hiding places.
//!
//! Points far away are found by rejection sampling, and points nearby by testing all that the space offers.

use std::ops::Range;

use glam::Vec3;
use greenroom_world::Rng;
use greenroom_world::bodies::Body;
use greenroom_world::spaces::Space;

/// A detour may be this many times as long as the shortest route.
const MAX_DETOUR_RATIO: f32 = 1.4;
/// The two legs of a detour may differ by this share of the shortest route, for its point to count as halfway.
const HALFWAY_TOLERANCE: f32 = 0.2;
/// How many random points are tried. Far fewer points make a hideout than a detour.
const HALFWAY_SAMPLES: usize = 60;
const HIDEOUT_SAMPLES: usize = 240;
/// A map with a longer route between its ends has too many routes for a hideout to matter.
const MAX_HIDEOUT_ROUTE_METRES: f32 = 250.0;
/// The distance from a hideout to the goal, as a share of the whole route. It is in the first half, but clear
/// of the start.
const HIDEOUT_REMAINING_SHARE: Range<f32> = 0.5..0.85;
/// A hideout must be out of sight from points this far apart along the route.
const SIGHT_CHECK_METRES: f32 = 2.0;
/// This bounds the work on an absurdly long route.
const MAX_PACES: usize = 10_000;
/// The walk to a vantage point may be this many times its greatest distance, so that it is not across a gulf.
const MAX_VANTAGE_WALK_RATIO: f32 = 1.5;
/// A shelter is of use only within a short dash.
const SHELTER_WITHIN_METRES: f32 = 8.0;
/// A shelter must hide a body at this share of the height of its chest, so that low cover counts.
const SHELTERED_SHARE_OF_CHEST: f32 = 0.7;
/// This offset is lower than any object's middle, so that a vantage point sees whatever lies on the ground.
pub(crate) const GROUND: Vec3 = Vec3::new(0.0, 0.0, 0.3);

/// A random point about halfway along some reasonably short route, so that bodies use all of a map's routes.
pub(crate) fn halfway(space: &dyn Space, from: Vec3, to: Vec3, rng: &mut Rng) -> Option<Vec3> {
    let shortest = space.distance(from, to);
    for _ in 0..HALFWAY_SAMPLES {
        let point = space.anywhere(rng);
        let first_leg = space.distance(from, point);
        let second_leg = space.distance(point, to);
        if first_leg + second_leg <= MAX_DETOUR_RATIO * shortest
            && (first_leg - second_leg).abs() <= HALFWAY_TOLERANCE * shortest
        {
            return Some(point);
        }
    }
    None
}

/// Points at most `metres` apart along the route from `from` through `corners`, without its last point.
pub(crate) fn paces(from: Vec3, corners: &[Vec3], metres: f32) -> Vec<Vec3> {
    let mut points = Vec::new();
    let mut start = from;
    for &end in corners {
        let steps = (start.distance(end) / metres).ceil();
        for step in 0..steps as u32 {
            if points.len() == MAX_PACES {
                return points;
            }
            points.push(start.lerp(end, step as f32 / steps));
        }
        start = end;
    }
    points
}

/// A random point near the first half of the route from `from` to `to`, which cannot be seen from that route.
pub(crate) fn hideout(space: &dyn Space, from: Vec3, to: Vec3, rng: &mut Rng) -> Option<Vec3> {
    let shortest = space.distance(from, to);
    let is_short_route = shortest < MAX_HIDEOUT_ROUTE_METRES;
    if !is_short_route {
        return None;
    }
    let corners = space.route(from, to, rng)?;
    let route = paces(from, &corners, SIGHT_CHECK_METRES);
    let is_seen_from_route =
        |point: Vec3| route.iter().any(|&passer_by| space.is_clear(passer_by + Body::EYE, point + Body::EYE));
    for _ in 0..HIDEOUT_SAMPLES {
        let point = space.anywhere(rng);
        let first_leg = space.distance(from, point);
        let second_leg = space.distance(point, to);
        if first_leg + second_leg <= MAX_DETOUR_RATIO * shortest
            && HIDEOUT_REMAINING_SHARE.contains(&(second_leg / shortest))
            && !is_seen_from_route(point)
        {
            return Some(point);
        }
    }
    None
}

/// A random point within a range of `metres` from `watched` that has it in sight, or else `watched` itself.
pub(crate) fn vantage(space: &dyn Space, watched: Vec3, metres: Range<f32>, rng: &mut Rng) -> Vec3 {
    let is_suitable = |point: &Vec3| {
        metres.contains(&point.distance(watched))
            && space.distance(watched, *point) < MAX_VANTAGE_WALK_RATIO * metres.end
            && space.is_clear(*point + Body::EYE, watched + GROUND)
    };
    let points: Vec<Vec3> = space.points_near(watched, metres.end).into_iter().filter(is_suitable).collect();
    rng.pick(&points).copied().unwrap_or(watched)
}

/// The nearest point within a short dash where walls or low cover shield a body from `threat`.
pub(crate) fn shelter(space: &dyn Space, here: Vec3, threat: Vec3) -> Option<Vec3> {
    let is_shelter = |point: &Vec3| {
        space.distance(here, *point) <= SHELTER_WITHIN_METRES
            && point.distance(here) < point.distance(threat)
            && !space.is_clear(threat + Body::EYE, *point + Body::CHEST * SHELTERED_SHARE_OF_CHEST)
    };
    space
        .points_near(here, SHELTER_WITHIN_METRES)
        .into_iter()
        .filter(is_shelter)
        .min_by(|a, b| a.distance(here).total_cmp(&b.distance(here)))
}
