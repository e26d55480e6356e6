//! Where a body can put its feet. Against the map a body is a square, so that it slides along walls.

use glam::{Vec2, Vec3};

use super::graph::Graph;
use crate::bodies::Body;
use crate::maps::{Map, whole};

/// A straight walk is tried at points this far apart. Sliding deals with any corner clipped in between.
const PROBE_METRES: f32 = 0.25;
/// Keeps a body that stops at a wall from rounding into it.
const SKIN_METRES: f32 = 0.002;

/// The cells under the four corners of a body at `point`.
fn corners(point: Vec2) -> [(i32, i32); 4] {
    let (low, high) = (point - Body::RADIUS, point + Body::RADIUS);
    let (left, right, top, bottom) = (whole(low.x), whole(high.x), whole(low.y), whole(high.y));
    [(left, top), (right, top), (left, bottom), (right, bottom)]
}

/// The lowest and the highest ground under a body at `point`. What cannot be stood on is infinitely high.
fn ground(map: &Map, point: Vec2) -> (f32, f32) {
    corners(point).into_iter().fold((f32::INFINITY, 0.0), |(lowest, highest), (column, row)| {
        let cell = map.cell(column, row);
        let height = if cell.walkable { cell.height } else { f32::INFINITY };
        (lowest.min(height), highest.max(height))
    })
}

/// The cell that bears a body at `point`, which on the lip of a ledge is not the one under its middle.
pub(super) fn cell_under(map: &Map, point: Vec3) -> Option<usize> {
    let middle = map.index_at(point).filter(|&cell| map.cells[cell].walkable)?;
    let bears =
        |cell: &usize| map.cells[*cell].walkable && (map.cells[*cell].height - point.z).abs() <= Body::STEP;
    let beside = corners(point.truncate()).into_iter().filter_map(|(column, row)| map.index(column, row));
    Some([middle].into_iter().chain(beside).find(bears).unwrap_or(middle))
}

/// Moves along one axis, then the other, stopping at whatever is too high. Gives the ground at the end.
pub(super) fn travel(map: &Map, from: Vec3, step: Vec3) -> Vec3 {
    let (mut position, mut top, mut underfoot) = (from.truncate(), from.z, None);
    // The longer part goes first, which favours no direction.
    for axis in if step.x.abs() >= step.y.abs() { [0, 1] } else { [1, 0] } {
        let mut wanted = position;
        wanted[axis] += step[axis];
        let (_, height) = ground(map, wanted);
        if height <= top + Body::STEP {
            (position, top, underfoot) = (wanted, top.max(height), Some(height));
        } else {
            let (sign, clearance) = (step[axis].signum(), Body::RADIUS + SKIN_METRES);
            let edge = ((position[axis] * sign + Body::RADIUS).ceil() - clearance) * sign;
            if (edge - position[axis]) * sign > 0.0 && (wanted[axis] - edge) * sign > 0.0 {
                (position[axis], underfoot) = (edge, None);
            }
        }
    }
    // Only a game's rules can put a body in a wall, and there it keeps its height.
    let height = underfoot.unwrap_or_else(|| ground(map, position).1);
    position.extend(if height.is_finite() { height } else { from.z })
}

/// Whether the straight line needs no climb, and passes no drop, of more than a step.
pub(super) fn can_walk(map: &Map, graph: &Graph, from: Vec3, to: Vec3) -> bool {
    let (start, length) = (from.truncate(), (to - from).truncate().length());
    if !length.is_finite() {
        return false;
    }
    let direction = (to - from).truncate().normalize_or_zero();
    let (mut walked, mut height) = (0.0, from.z);
    loop {
        let point = start + direction * walked;
        let Some(cell) = map.index_at(point.extend(0.0)) else { return false };
        let room = graph.room(cell);
        let (lowest, highest) =
            if room > 0 { (map.cells[cell].height, map.cells[cell].height) } else { ground(map, point) };
        if highest > height + Body::STEP || lowest < height - Body::STEP {
            return false;
        }
        if walked >= length {
            return true;
        }
        height = highest;
        walked = (walked + (f32::from(room) - Body::RADIUS).max(PROBE_METRES)).min(length);
    }
}
