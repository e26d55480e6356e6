//! Navigation points: one in each block of the map that has playable floor.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3};

use super::graph::Graph;
use crate::maps::Map;

const BLOCK_METRES: f32 = 3.0;

/// Blocks are counted outwards from the map's middle, so a mirrored map gets mirrored points.
pub(super) fn derive(map: &Map, graph: &Graph, playable: &[bool]) -> Vec<Vec3> {
    let middle = Vec2::new(map.columns() as f32, map.rows() as f32) / 2.0;
    let mut best: BTreeMap<(i32, i32), (f32, Vec3)> = BTreeMap::new();
    for cell in (0..playable.len()).filter(|&cell| playable[cell]) {
        let centre = map.centre(cell);
        let offset = centre.truncate() - middle;
        let block = (offset / BLOCK_METRES).round();
        let clear_of_walls = f32::from(graph.room(cell).min(1));
        let merit = 10.0 * clear_of_walls - offset.distance(block * BLOCK_METRES) - offset.length() * 0.001;
        let held = best.entry((block.y as i32, block.x as i32)).or_insert((merit, centre));
        if merit > held.0 {
            *held = (merit, centre);
        }
    }
    best.into_values().map(|(_, point)| point).collect()
}
