//! Rasterising shapes by scan lines: which cells a polygon or a polyline takes.
//!
//! A shape takes each cell whose centre it covers. Where it passes between the centres of two neighbours
//! and covers neither, it takes the nearer one, so no step between free cells can cross it. A shape that is
//! too small for either takes the cell of its middle.
//!
//! A line along the border of two cells is equally near to both. It takes the one to the right or below, unless it
//! is a tile's collision shape, which takes the one towards the middle of its tile.

use std::ops::Range;

use glam::{DVec2, I64Vec2};

use super::limits::Limits;
use crate::problem::Problem;

/// No point may be farther from the origin, so that rows and columns fit in 32 bits.
const FARTHEST_CELLS: f64 = 1e9;
/// Points are rounded to this fraction of a cell, so that a quarter turn leaves an edge on its grid line.
const STEPS_PER_CELL: f64 = 65_536.0;
/// However few corners a shape has, keeping it takes as much memory as this many.
const MIN_OUTLINE_COST: usize = 10;
/// The axes, as indices into a vector.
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
    fn merge_runs(&mut self) {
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
    /// The corners of the bounding box.
    low: DVec2,
    high: DVec2,
    /// A point on the border of two cells counts as in the one that is nearer to this.
    tie_break: DVec2,
}

/// Where an edge meets a scan line, which is the line through the centres of one row or column.
struct Crossing {
    /// The index of the row or column.
    line: i64,
    /// The coordinate along the scan line.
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
        Ok(Self { points, is_line, low, high, tie_break: DVec2::INFINITY })
    }

    /// Makes a part of the outline that lies on the border of two cells take the one that is nearer to `point`.
    pub(super) fn breaking_ties_towards(self, point: DVec2) -> Self {
        Self { tie_break: point, ..self }
    }

    /// The column (for `X`) or row that a coordinate is in.
    fn index_of(&self, coordinate: f64, axis: usize) -> i64 {
        let is_on_border = coordinate == coordinate.floor();
        if is_on_border && self.tie_break[axis] < coordinate {
            return coordinate as i64 - 1;
        }
        coordinate.floor() as i64
    }

    fn cell_at(&self, point: DVec2) -> I64Vec2 {
        I64Vec2::new(self.index_of(point.x, X), self.index_of(point.y, Y))
    }

    /// The columns (for `X`) or rows whose centres lie between two crossings; or, if none does, the one of the middle.
    fn indices_between(&self, enter: &Crossing, leave: &Crossing, axis: usize) -> Range<i64> {
        let covered = first_centre(enter.along)..first_centre(leave.along);
        if !covered.is_empty() {
            return covered;
        }
        let nearest = self.index_of((enter.along + leave.along) / 2.0, axis);
        nearest..nearest + 1
    }

    pub(super) fn middle(&self) -> DVec2 {
        (self.low + self.high) / 2.0
    }

    /// Whether a point is inside, by the even-odd rule, with which Tiled fills polygons. A line contains nothing.
    pub(super) fn contains(&self, point: DVec2) -> bool {
        let is_to_the_right = |&(from, to): &(DVec2, DVec2)| {
            (from.y > point.y) != (to.y > point.y) && point.x < intercept(from, to, Y, point.y)
        };
        !self.is_line && self.edges().filter(is_to_the_right).count() % 2 == 1
    }

    /// The cells that the outline takes. Those outside `window` may be left out.
    pub(super) fn cells(&self, window: Bounds, limits: &Limits) -> Result<Region, Problem> {
        limits.outlines.spend(self.points.len().max(MIN_OUTLINE_COST))?;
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
            region.add(self.cell_at(self.middle()));
        }
        region.merge_runs();
        Ok(region)
    }

    /// The cells of a polygon. Each scan line enters and leaves it by turns.
    fn fill(&self, window: Bounds) -> Region {
        let mut region = Region::default();
        for [enter, leave] in self.crossings(Y, window).as_chunks().0 {
            let columns = self.indices_between(enter, leave, X);
            let start = columns.start.max(window.first.x);
            let last = (columns.end - 1).min(window.last.x);
            if start <= last {
                region.runs.push(Run { row: enter.line as i32, columns: start as i32..last as i32 + 1 });
            }
        }
        // The rows have found the inside. The columns add what is thin enough to lie between two rows.
        for [enter, leave] in self.crossings(X, window).as_chunks().0 {
            let rows = self.indices_between(enter, leave, Y);
            if rows.end - rows.start == 1 {
                region.add(I64Vec2::new(enter.line, rows.start));
            }
        }
        region
    }

    /// The cells of a polyline: those where it crosses a scan line, and those of its corners.
    fn trace(&self, window: Bounds) -> Region {
        let mut region = Region::default();
        for Crossing { line, along } in self.crossings(Y, window) {
            region.add(I64Vec2::new(self.index_of(along, X), line));
        }
        for Crossing { line, along } in self.crossings(X, window) {
            region.add(I64Vec2::new(line, self.index_of(along, Y)));
        }
        for (index, &point) in self.points.iter().enumerate() {
            // A line that ends on the border of a cell, as at a doorway, does not enter that cell.
            let is_end = index == 0 || index + 1 == self.points.len();
            let inward = if is_end { self.inward_direction(index) } else { DVec2::ZERO };
            region.add(self.cell_at(point + inward / STEPS_PER_CELL));
        }
        region
    }

    /// The direction in which a line leaves its first or its last point.
    fn inward_direction(&self, index: usize) -> DVec2 {
        let end = self.points[index];
        let mut others = self.points.iter().filter(|&&point| point != end);
        let next = if index == 0 { others.next() } else { others.next_back() };
        next.map_or(DVec2::ZERO, |&next| (next - end).normalize_or_zero())
    }

    fn edges(&self) -> impl Iterator<Item = (DVec2, DVec2)> {
        let count = self.points.len() - usize::from(self.is_line);
        (0..count).map(|index| (self.points[index], self.points[(index + 1) % self.points.len()]))
    }

    /// Where the edges cross the rows (for `Y`) or the columns, sorted by scan line and then along each.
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
