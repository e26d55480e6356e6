//! Lines of sight over a grid of heights, by the grid traversal of Amanatides and Woo.

use glam::Vec3;

use crate::maps::{Map, cell_coordinate};

/// A line passes through a cell's corner if it crosses a column and a row within this share of its length.
const CORNER_SHARE: f32 = 1e-5;

/// Visits each cell under the line, and checks that the line stays above it.
pub(super) fn is_clear(map: &Map, a: Vec3, b: Vec3) -> bool {
    // Always tracing from the same end makes the answer symmetric, rounding and all.
    let (from, to) = if (a.x, a.y, a.z) <= (b.x, b.y, b.z) { (a, b) } else { (b, a) };
    if map.index_at(from).is_none() || map.index_at(to).is_none() {
        return false;
    }
    let ray = to - from;
    let mut across = Axis::new(from.x, to.x);
    let mut down = Axis::new(from.y, to.y);
    let height = |column: i32, row: i32| map.cells[row as usize * map.columns + column as usize].height;
    // The shares of the line at which it enters and leaves the present cell.
    let mut enters = 0.0;
    loop {
        let leaves = across.next.min(down.next).min(1.0);
        let lowest_share = if ray.z < 0.0 { leaves } else { enters };
        let lowest = from.z + ray.z * lowest_share;
        if lowest < height(across.cell, down.cell) {
            return false;
        }
        if across.cell == across.last && down.cell == down.last {
            return true;
        }
        if (across.next - down.next).abs() < CORNER_SHARE {
            // Lines between the centres of cells often touch a corner. Testing only one of the two cells beside it
            // would let a body see round corners on one half of a mirrored map and not on the other.
            let beside = height(across.following(), down.cell).max(height(across.cell, down.following()));
            if from.z + ray.z * leaves < beside {
                return false;
            }
            across.advance();
            down.advance();
        } else if across.next < down.next {
            across.advance()
        } else {
            down.advance()
        }
        enters = leaves;
    }
}

/// The line's progress through the columns, or through the rows.
struct Axis {
    cell: i32,
    last: i32,
    /// The share of the line at which it enters the next cell. Infinite in the last.
    next: f32,
    /// The share of the line that crossing one cell takes.
    per_cell: f32,
}

impl Axis {
    fn new(from: f32, to: f32) -> Self {
        let cell = cell_coordinate(from);
        let last = cell_coordinate(to);
        let per_cell = 1.0 / (to - from).abs();
        let to_edge = if last > cell { (cell + 1) as f32 - from } else { from - cell as f32 };
        let next = if cell == last { f32::INFINITY } else { (to_edge * per_cell).min(1.0) };
        Self { cell, last, next, per_cell }
    }

    /// The cell that the line enters next.
    fn following(&self) -> i32 {
        self.cell + (self.last - self.cell).signum()
    }

    fn advance(&mut self) {
        self.cell = self.following();
        self.next = if self.cell == self.last { f32::INFINITY } else { self.next + self.per_cell };
    }
}
