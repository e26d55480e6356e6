//! Which way the map's routes lead. A search for each learner in each step would be most of its cost.

use std::collections::HashMap;

use glam::Vec3;
use greenroom_world::maps::Map;
use greenroom_world::{Rng, Stage};

const MAX_REMEMBERED: usize = 1 << 20;

#[derive(Default)]
pub(super) struct Compass {
    map: Option<Map>,
    /// From a cell's middle to a place: the first corner, and the length from there on.
    routes: HashMap<[u32; 4], Option<(Vec3, f32)>>,
}

impl Compass {
    pub(super) fn move_to(&mut self, stage: &Stage) {
        if self.map.as_ref() != stage.space.map() {
            *self = Self { map: stage.space.map().cloned(), routes: HashMap::new() };
        }
    }

    /// The direction in which the route starts, and its length.
    pub(super) fn way(&mut self, stage: &Stage, from: Vec3, to: Vec3) -> Option<(Vec3, f32)> {
        let (corner, rest) = match stage.space.map() {
            None => (to, 0.0),
            Some(map) => {
                if self.routes.len() >= MAX_REMEMBERED {
                    self.routes.clear();
                }
                let middle = (from.floor() + 0.5).with_z(map.cell(from.x as i32, from.y as i32).height);
                let search = || {
                    let route = stage.space.route(middle, to, &mut Rng::stream(0, "compass", ""))?;
                    // A route over a ledge starts with the cell on its brink.
                    let route = &route[usize::from(route.len() > 1 && route[0] == middle)..];
                    Some((*route.first()?, route.windows(2).map(|leg| leg[0].distance(leg[1])).sum()))
                };
                (*self
                    .routes
                    .entry([middle.x, middle.y, to.x, to.y].map(f32::to_bits))
                    .or_insert_with(search))?
            }
        };
        let offset = stage.space.offset(from, corner).with_z(0.0);
        Some((offset.normalize_or_zero(), offset.length() + rest))
    }
}
