//! A cache of shortest routes from each cell of the map. Without it, route searches would be most of a step's cost.

use std::collections::HashMap;

use glam::Vec3;
use greenroom_world::maps::Map;
use greenroom_world::{Rng, Stage};

/// The cache is emptied when it holds this many routes.
const MAX_CACHED_ROUTES: usize = 1 << 20;

#[derive(Default)]
pub(super) struct RouteCache {
    /// The map that the routes are on.
    map: Option<Map>,
    /// Keyed by the bits of the `x` and `y` of a cell's centre and of a goal. `None` if there is no route.
    routes: HashMap<[u32; 4], Option<CachedRoute>>,
}

#[derive(Clone, Copy)]
struct CachedRoute {
    first_corner: Vec3,
    /// The route's length from `first_corner` on.
    remaining_metres: f32,
}

/// The direction in which a route starts, and its whole length.
#[derive(Clone, Copy)]
pub(super) struct RouteStart {
    pub(super) direction: Vec3,
    pub(super) metres: f32,
}

impl RouteCache {
    /// Empties the cache, unless this stage has the same map as the last.
    pub(super) fn use_map_of(&mut self, stage: &Stage) {
        if self.map.as_ref() != stage.space.map() {
            *self = Self { map: stage.space.map().cloned(), routes: HashMap::new() };
        }
    }

    /// The shortest route between two points. In a space with no map, that is a straight line.
    pub(super) fn route(&mut self, stage: &Stage, from: Vec3, to: Vec3) -> Option<RouteStart> {
        let route = match stage.space.map() {
            Some(map) => self.route_from_cell(stage, map, from, to)?,
            None => CachedRoute { first_corner: to, remaining_metres: 0.0 },
        };
        let offset = stage.space.offset(from, route.first_corner).with_z(0.0);
        Some(RouteStart {
            direction: offset.normalize_or_zero(),
            metres: offset.length() + route.remaining_metres,
        })
    }

    fn route_from_cell(&mut self, stage: &Stage, map: &Map, from: Vec3, to: Vec3) -> Option<CachedRoute> {
        if self.routes.len() >= MAX_CACHED_ROUTES {
            self.routes.clear();
        }
        let centre = (from.floor() + 0.5).with_z(map.cell(from.x as i32, from.y as i32).height);
        let key = [centre.x, centre.y, to.x, to.y].map(f32::to_bits);
        *self.routes.entry(key).or_insert_with(|| search(stage, centre, to))
    }
}

fn search(stage: &Stage, from: Vec3, to: Vec3) -> Option<CachedRoute> {
    let route = stage.space.route(from, to, &mut Rng::stream(0, "compass", ""))?;
    // A route over a ledge starts with the cell on its brink, which may be the start itself.
    let corners = if route.len() > 1 && route[0] == from { &route[1..] } else { &route[..] };
    Some(CachedRoute {
        first_corner: *corners.first()?,
        remaining_metres: corners.windows(2).map(|leg| leg[0].distance(leg[1])).sum(),
    })
}
