//! Choosing places from the static map: ways round, vantage points and hiding places.

use std::ops::Range;

use glam::Vec3;
use greenroom_world::Rng;
use greenroom_world::bodies::Body;
use greenroom_world::spaces::Space;

/// A way round may be this many times as long as the shortest route.
const DETOUR: f32 = 1.4;
const DETOUR_TRIES: usize = 60;
const MAX_PACES: usize = 10_000;
/// A map with a longer way between its ends has too many ways for a hiding place to matter.
const LONGEST_AMBUSH_METRES: f32 = 250.0;
const HIDE_WITHIN_METRES: f32 = 8.0;
/// Lower than any object's middle, so that a vantage point sees whatever lies there.
pub(crate) const GROUND: Vec3 = Vec3::new(0.0, 0.0, 0.3);

/// A random point about half way along some fair route, so that walkers use all of a map's routes.
pub(crate) fn halfway(space: &dyn Space, from: Vec3, to: Vec3, rng: &mut Rng) -> Option<Vec3> {
    let direct = space.distance(from, to);
    (0..DETOUR_TRIES).map(|_| space.anywhere(rng)).find(|&point| {
        let (first, second) = (space.distance(from, point), space.distance(point, to));
        first + second <= DETOUR * direct && (first - second).abs() <= 0.2 * direct
    })
}

/// Points at most `metres` apart along a route, or along the start of one that is absurdly long.
pub(crate) fn paces(from: Vec3, corners: &[Vec3], metres: f32) -> Vec<Vec3> {
    let along = |leg: &[Vec3]| {
        let (start, end, looks) = (leg[0], leg[1], (leg[0].distance(leg[1]) / metres).ceil());
        (0..looks as u32).map(move |look| start.lerp(end, look as f32 / looks))
    };
    [[from].as_slice(), corners].concat().windows(2).flat_map(along).take(MAX_PACES).collect()
}

/// A random point off the first half of the way from `from` to `to` that cannot be seen from that way.
pub(crate) fn hideout(space: &dyn Space, from: Vec3, to: Vec3, rng: &mut Rng) -> Option<Vec3> {
    let direct = Some(space.distance(from, to)).filter(|direct| *direct < LONGEST_AMBUSH_METRES)?;
    let corners = space.route(from, to, rng)?;
    let way = paces(from, &corners, 2.0);
    (0..4 * DETOUR_TRIES).map(|_| space.anywhere(rng)).find(|&point| {
        let (first, second) = (space.distance(from, point), space.distance(point, to));
        first + second <= DETOUR * direct
            && (0.5..0.85).contains(&(second / direct))
            && !way.iter().any(|&passer| space.is_clear(passer + Body::EYE, point + Body::EYE))
    })
}

/// A random point so many `metres` from `place` that has it in sight, or else the place itself.
pub(crate) fn vantage(space: &dyn Space, place: Vec3, metres: Range<f32>, rng: &mut Rng) -> Vec3 {
    let suits = |point: &Vec3| {
        metres.contains(&point.distance(place))
            && space.distance(place, *point) < 1.5 * metres.end
            && space.is_clear(*point + Body::EYE, place + GROUND)
    };
    let points: Vec<Vec3> = space.points_near(place, metres.end).into_iter().filter(suits).collect();
    rng.pick(&points).copied().unwrap_or(place)
}

/// The nearest point within a short dash where walls or low cover shield a body from `threat`.
pub(crate) fn shelter(space: &dyn Space, here: Vec3, threat: Vec3) -> Option<Vec3> {
    let shields = |point: &Vec3| {
        space.distance(here, *point) <= HIDE_WITHIN_METRES
            && point.distance(here) < point.distance(threat)
            && !space.is_clear(threat + Body::EYE, *point + Body::CHEST * 0.7)
    };
    space
        .points_near(here, HIDE_WITHIN_METRES)
        .into_iter()
        .filter(shields)
        .min_by(|a, b| a.distance(here).total_cmp(&b.distance(here)))
}
