//! How long a journey is, by the routes of the map, which every agent knows.

use glam::Vec3;
use greenroom_world::spaces::Space;
use greenroom_world::{Rng, Span};

/// The length of the shortest route, or `None` if there is none. A goal inside a wall stands for the navigation
/// point nearest to it.
pub fn route_metres(space: &dyn Space, from: Vec3, to: Vec3) -> Option<f32> {
    // The random stream only chooses among routes of equal length, so the agent's own is left alone.
    let mut rng = Rng::stream(0, "route", "");
    let mut metres = 0.0;
    let mut here = from;
    for corner in space.route(from, place_to_stand(space, to), &mut rng)? {
        metres += space.offset(here, corner).length();
        here = corner;
    }
    Some(metres)
}

/// How long so many metres take at a speed in metres a second, up to the length of the longest run.
pub fn travel_time(metres: f32, speed: f32) -> Span {
    if metres == 0.0 {
        return Span::default();
    }
    let seconds = f64::from(metres / speed).min(Span::LONGEST_RUN.as_seconds());
    Span::seconds(1).scaled(seconds)
}

fn place_to_stand(space: &dyn Space, place: Vec3) -> Vec3 {
    let has_floor = space.map().is_none() || space.travel(place.with_z(f32::MAX), Vec3::ZERO).z < f32::MAX;
    if has_floor {
        return place;
    }
    let nearest =
        space.points().iter().min_by(|one, other| one.distance(place).total_cmp(&other.distance(place)));
    nearest.copied().unwrap_or(place)
}
