//! Collisions with the map. Against it a body is an axis-aligned square, so that it slides along walls.

use glam::{Vec2, Vec3};

use super::graph::Graph;
use crate::bodies::Body;
use crate::maps::{Map, cell_coordinate};

/// A straight walk is tried at points this far apart. Sliding deals with any corner clipped in between.
const PROBE_METRES: f32 = 0.25;
/// Keeps a body that stops at a wall from rounding into it.
const SKIN_METRES: f32 = 0.002;
/// Bounds the work for a step that is far longer than any body takes.
const MAX_PARTS: usize = 64;

/// The cells under the four corners of a body at `point`.
fn corners(point: Vec2) -> [(i32, i32); 4] {
    let low = point - Body::RADIUS;
    let high = point + Body::RADIUS;
    let left = cell_coordinate(low.x);
    let right = cell_coordinate(high.x);
    let top = cell_coordinate(low.y);
    let bottom = cell_coordinate(high.y);
    [(left, top), (right, top), (left, bottom), (right, bottom)]
}

/// The lowest and the highest ground under a body at `point`. What cannot be stood on is infinitely high.
fn ground(map: &Map, point: Vec2) -> (f32, f32) {
    let mut lowest = f32::INFINITY;
    let mut highest = 0.0_f32;
    for (column, row) in corners(point) {
        let cell = map.cell(column, row);
        let height = if cell.walkable { cell.height } else { f32::INFINITY };
        lowest = lowest.min(height);
        highest = highest.max(height);
    }
    (lowest, highest)
}

/// The cell that bears a body at `point`, which on the lip of a ledge is not the one under its middle.
pub(super) fn cell_under(map: &Map, point: Vec3) -> Option<usize> {
    let middle = map.index_at(point).filter(|&cell| map.cells[cell].walkable)?;
    let bears =
        |cell: &usize| map.cells[*cell].walkable && (map.cells[*cell].height - point.z).abs() <= Body::STEP;
    let beside = corners(point.truncate()).into_iter().filter_map(|(column, row)| map.index(column, row));
    Some([middle].into_iter().chain(beside).find(bears).unwrap_or(middle))
}

/// Takes a long step in parts, since it could pass right through a wall of one cell into a yard with no way out.
pub(super) fn travel_in_parts(map: &Map, from: Vec3, step: Vec3) -> Vec3 {
    let parts = (step.truncate().abs().max_element().ceil() as usize).clamp(1, MAX_PARTS);
    (0..parts).fold(from, |position, _| travel(map, position, step / parts as f32))
}

/// Moves along one axis, then the other, stopping at whatever is too high. Gives the ground at the end.
pub(super) fn travel(map: &Map, from: Vec3, step: Vec3) -> Vec3 {
    let mut position = from.truncate();
    let mut highest_so_far = from.z;
    // The height of the ground at `position`, if it has been looked up.
    let mut underfoot = None;
    // The longer part goes first, which favours no direction.
    let axes = if step.x.abs() >= step.y.abs() { [0, 1] } else { [1, 0] };
    for axis in axes {
        let mut wanted = position;
        wanted[axis] += step[axis];
        let (_, height) = ground(map, wanted);
        if height <= highest_so_far + Body::STEP {
            position = wanted;
            highest_so_far = highest_so_far.max(height);
            underfoot = Some(height);
            continue;
        }
        // The way is blocked, so the body goes only up to the next border between cells.
        let sign = step[axis].signum();
        let border = (position[axis] * sign + Body::RADIUS).ceil();
        let stop = (border - (Body::RADIUS + SKIN_METRES)) * sign;
        let is_on_the_way = (stop - position[axis]) * sign > 0.0 && (wanted[axis] - stop) * sign > 0.0;
        if is_on_the_way {
            position[axis] = stop;
            underfoot = None;
        }
    }
    // Only a game's rules can put a body in a wall, and there it keeps its height.
    let height = underfoot.unwrap_or_else(|| ground(map, position).1);
    position.extend(if height.is_finite() { height } else { from.z })
}

/// Whether the straight line needs no climb, and passes no drop, of more than a step.
pub(super) fn can_walk(map: &Map, graph: &Graph, from: Vec3, to: Vec3) -> bool {
    let start = from.truncate();
    let length = (to - from).truncate().length();
    if !length.is_finite() {
        return false;
    }
    let direction = (to - from).truncate().normalize_or_zero();
    let mut walked = 0.0;
    let mut height = from.z;
    loop {
        let point = start + direction * walked;
        let Some(cell) = map.index_at(point.extend(0.0)) else { return false };
        let clearance = graph.clearance(cell);
        let (lowest, highest) =
            if clearance > 0 { (map.cells[cell].height, map.cells[cell].height) } else { ground(map, point) };
        if highest > height + Body::STEP || lowest < height - Body::STEP {
            return false;
        }
        if walked >= length {
            return true;
        }
        height = highest;
        // Level floor all round lets the probe skip ahead.
        walked = (walked + (f32::from(clearance) - Body::RADIUS).max(PROBE_METRES)).min(length);
    }
}
