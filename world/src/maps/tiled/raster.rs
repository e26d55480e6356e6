//! Which cells a shape takes.
//!
//! A shape takes each cell whose centre it covers. Where it passes between the centres of two neighbours
//! and covers neither, it takes the nearer one, so no step between free cells can cross it. A shape that is
//! too small for either takes the cell of its middle.

use std::ops::Range;

use glam::{DVec2, I64Vec2};

use super::limits::Limits;
use crate::problem::Problem;

/// No point may be farther from the origin, so that rows and columns fit in 32 bits.
const FARTHEST_CELLS: f64 = 1e9;
/// Points are rounded to this fraction of a cell, so that a quarter turn leaves an edge on its grid line.
const STEPS_PER_CELL: f64 = 65_536.0;
/// However few corners a shape has, keeping it takes as much memory as this many.
const LEAST_COST: usize = 10;
const X: usize = 0;
const Y: usize = 1;

/// A rectangle of cells. Both corners are in it.
#[derive(Debug, Clone, Copy)]
pub(super) struct Bounds {
    pub(super) first: I64Vec2,
    pub(super) last: I64Vec2,
}

impl Bounds {
    pub(super) const EVERYWHERE: Self = Self { first: I64Vec2::MIN, last: I64Vec2::MAX };

    pub(super) fn of_cell(cell: I64Vec2) -> Self {
        Self { first: cell, last: cell }
    }

    pub(super) fn union(self, other: Self) -> Self {
        Self { first: self.first.min(other.first), last: self.last.max(other.last) }
    }

    pub(super) fn moved(self, shift: I64Vec2) -> Self {
        Self { first: self.first + shift, last: self.last + shift }
    }
}

/// Cells that lie side by side in a row.
#[derive(Debug, Clone)]
pub(super) struct Run {
    pub(super) row: i32,
    pub(super) columns: Range<i32>,
}

/// A set of cells.
#[derive(Debug, Clone, Default)]
pub(super) struct Region {
    pub(super) runs: Vec<Run>,
}

impl Region {
    fn add(&mut self, cell: I64Vec2) {
        self.runs.push(Run { row: cell.y as i32, columns: cell.x as i32..cell.x as i32 + 1 });
    }

    /// Joins runs that touch or overlap, so that no cell is in two.
    fn tidy(&mut self) {
        self.runs.sort_unstable_by_key(|run| (run.row, run.columns.start));
        self.runs.dedup_by(|next, kept| {
            let joins = next.row == kept.row && next.columns.start <= kept.columns.end;
            if joins {
                kept.columns.end = kept.columns.end.max(next.columns.end);
            }
            joins
        });
        self.runs.shrink_to_fit();
    }

    pub(super) fn area(&self) -> usize {
        self.runs.iter().map(|run| run.columns.len()).sum()
    }

    pub(super) fn bounds(&self) -> Option<Bounds> {
        let of_run = |run: &Run| Bounds {
            first: I64Vec2::new(run.columns.start.into(), run.row.into()),
            last: I64Vec2::new((run.columns.end - 1).into(), run.row.into()),
        };
        self.runs.iter().map(of_run).reduce(Bounds::union)
    }
}

pub(super) fn cell_of(point: DVec2) -> I64Vec2 {
    point.floor().as_i64vec2()
}

/// The first row or column whose centre is not before `coordinate`.
fn first_centre(coordinate: f64) -> i64 {
    (coordinate - 0.5).ceil() as i64
}

/// A polygon or an open line, measured in cells.
pub(super) struct Outline {
    points: Vec<DVec2>,
    is_line: bool,
    low: DVec2,
    high: DVec2,
}

/// Where an edge meets the line through the centres of one row or column.
struct Crossing {
    line: i64,
    along: f64,
}

impl Outline {
    /// There must be at least one point.
    pub(super) fn new(mut points: Vec<DVec2>, is_line: bool) -> Result<Self, Problem> {
        let mut low = DVec2::MAX;
        let mut high = DVec2::MIN;
        for point in &mut points {
            if !point.is_finite() || point.abs().max_element() > FARTHEST_CELLS {
                let message = format!("this is outside the map, by more than {FARTHEST_CELLS} cells");
                return Err(Problem::new(message).help("correct its place, size or offset"));
            }
            *point = (*point * STEPS_PER_CELL).round() / STEPS_PER_CELL;
            low = low.min(*point);
            high = high.max(*point);
        }
        Ok(Self { points, is_line, low, high })
    }

    pub(super) fn middle(&self) -> DVec2 {
        (self.low + self.high) / 2.0
    }

    /// By the even-odd rule, with which Tiled fills polygons. A line contains nothing.
    pub(super) fn contains(&self, point: DVec2) -> bool {
        let is_to_the_right = |&(from, to): &(DVec2, DVec2)| {
            (from.y > point.y) != (to.y > point.y) && point.x < intercept(from, to, Y, point.y)
        };
        !self.is_line && self.edges().filter(is_to_the_right).count() % 2 == 1
    }

    /// The cells that it takes. Those outside `window` may be left out.
    pub(super) fn cells(&self, window: Bounds, limits: &Limits) -> Result<Region, Problem> {
        limits.outlines.spend(self.points.len().max(LEAST_COST))?;
        for (from, to) in self.edges() {
            for axis in [X, Y] {
                let lines = lines_crossed(from, to, axis, window);
                limits.outlines.spend((lines.end - lines.start).max(0) as usize)?;
            }
        }
        let mut region = if self.is_line { self.trace(window) } else { self.fill(window) };
        let is_between_centres =
            [X, Y].into_iter().all(|axis| first_centre(self.low[axis]) == first_centre(self.high[axis]));
        if is_between_centres && region.runs.is_empty() {
            region.add(cell_of(self.middle()));
        }
        region.tidy();
        Ok(region)
    }

    fn fill(&self, window: Bounds) -> Region {
        let mut region = Region::default();
        for [enter, leave] in self.crossings(Y, window).as_chunks().0 {
            let columns = cells_of_chord(enter.along, leave.along);
            let start = columns.start.max(window.first.x);
            let last = (columns.end - 1).min(window.last.x);
            if start <= last {
                region.runs.push(Run { row: enter.line as i32, columns: start as i32..last as i32 + 1 });
            }
        }
        // The rows have found the inside. The columns add what is thin enough to lie between two rows.
        for [enter, leave] in self.crossings(X, window).as_chunks().0 {
            let rows = cells_of_chord(enter.along, leave.along);
            if rows.end - rows.start == 1 {
                region.add(I64Vec2::new(enter.line, rows.start));
            }
        }
        region
    }

    fn trace(&self, window: Bounds) -> Region {
        let mut region = Region::default();
        for Crossing { line, along } in self.crossings(Y, window) {
            region.add(I64Vec2::new(along.floor() as i64, line));
        }
        for Crossing { line, along } in self.crossings(X, window) {
            region.add(I64Vec2::new(line, along.floor() as i64));
        }
        for (index, &point) in self.points.iter().enumerate() {
            // A line that ends on the border of a cell, as at a doorway, does not enter that cell.
            let is_end = index == 0 || index + 1 == self.points.len();
            let inward = if is_end { self.way_in_from(index) } else { DVec2::ZERO };
            region.add(cell_of(point + inward / STEPS_PER_CELL));
        }
        region
    }

    /// The direction in which a line leaves its first or its last point.
    fn way_in_from(&self, index: usize) -> DVec2 {
        let end = self.points[index];
        let mut others = self.points.iter().filter(|&&point| point != end);
        let next = if index == 0 { others.next() } else { others.next_back() };
        next.map_or(DVec2::ZERO, |&next| (next - end).normalize_or_zero())
    }

    fn edges(&self) -> impl Iterator<Item = (DVec2, DVec2)> {
        let count = self.points.len() - usize::from(self.is_line);
        (0..count).map(|index| (self.points[index], self.points[(index + 1) % self.points.len()]))
    }

    /// Sorted line by line, and then along each line.
    fn crossings(&self, axis: usize, window: Bounds) -> Vec<Crossing> {
        let mut crossings = Vec::new();
        for (from, to) in self.edges() {
            for line in lines_crossed(from, to, axis, window) {
                crossings.push(Crossing { line, along: intercept(from, to, axis, line as f64 + 0.5) });
            }
        }
        crossings.sort_unstable_by(|a, b| a.line.cmp(&b.line).then(a.along.total_cmp(&b.along)));
        crossings
    }
}

/// The rows (for `Y`) or columns whose centres an edge passes. Of two edges that meet on a centre, only
/// one counts, so that a polygon is left as often as it is entered.
fn lines_crossed(from: DVec2, to: DVec2, axis: usize, window: Bounds) -> Range<i64> {
    let start = first_centre(from[axis].min(to[axis]));
    let end = first_centre(from[axis].max(to[axis]));
    start.max(window.first[axis])..end.min(window.last[axis].saturating_add(1))
}

/// The other coordinate of the point at which an edge has `value` on `axis`.
fn intercept(from: DVec2, to: DVec2, axis: usize, value: f64) -> f64 {
    let other = 1 - axis;
    from[other] + (value - from[axis]) * (to[other] - from[other]) / (to[axis] - from[axis])
}

/// The cells whose centres lie in a stretch of a row or column; or, if none does, the cell of its middle.
fn cells_of_chord(enter: f64, leave: f64) -> Range<i64> {
    let covered = first_centre(enter)..first_centre(leave);
    if !covered.is_empty() {
        return covered;
    }
    let nearest = ((enter + leave) / 2.0).floor() as i64;
    nearest..nearest + 1
}
