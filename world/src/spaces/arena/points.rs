//! Navigation points: one in each block of the map that has playable floor.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3};

use super::graph::Graph;
use crate::maps::Map;

/// The side of a block, and so the usual distance between two points.
const BLOCK_METRES: f32 = 3.0;
/// A cell that is clear of walls beats any that is not, since this is more than a block is wide.
const CLEAR_OF_WALLS_MERIT: f32 = 10.0;
/// Breaks ties towards the middle of the map, which is alike for both sides.
const TIE_BREAK_PER_METRE: f32 = 0.001;

/// Takes from each block the cell nearest to its centre, preferring those that are clear of walls.
///
/// Blocks are counted outwards from the map's middle, so a mirrored map gets mirrored points. Cells that are equally
/// good are all kept, since a block on the middle line is its own mirror image.
pub(super) fn derive(map: &Map, graph: &Graph, playable: &[bool]) -> Vec<Vec3> {
    let middle = Vec2::new(map.columns() as f32, map.rows() as f32) / 2.0;
    let mut best: BTreeMap<(i32, i32), (f32, Vec<Vec3>)> = BTreeMap::new();
    for cell in (0..playable.len()).filter(|&cell| playable[cell]) {
        let centre = map.centre(cell);
        let offset = centre.truncate() - middle;
        let block = (offset / BLOCK_METRES).round();
        let clear_of_walls = f32::from(graph.clearance(cell).min(1));
        let merit = CLEAR_OF_WALLS_MERIT * clear_of_walls
            - offset.distance(block * BLOCK_METRES)
            - offset.length() * TIE_BREAK_PER_METRE;
        let (best_merit, best_centres) =
            best.entry((block.y as i32, block.x as i32)).or_insert((merit, Vec::new()));
        if merit > *best_merit {
            *best_merit = merit;
            best_centres.clear();
        }
        if merit == *best_merit {
            best_centres.push(centre);
        }
    }
    best.into_values().flat_map(|(_, points)| points).collect()
}
