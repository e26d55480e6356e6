//! A grid of land on which polygons and wide lines are painted. A shape takes each cell whose centre it covers.

use std::ops::Range;

use glam::{DVec2, Vec3};

/// The steps to a cell's four straight neighbours.
pub(super) const STRAIGHT: [(i32, i32); 4] = [(1, 0), (-1, 0), (0, 1), (0, -1)];

/// A line is traced in steps of half a cell, so that the cells that it touches have no gap.
const TRACE_METRES: f64 = 0.5;

/// What a square metre of a town is.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::maps) enum Land {
    Open,
    Building,
    Water,
}

pub(in crate::maps) struct Canvas {
    columns: usize,
    rows: usize,
    cells: Vec<Land>,
}

impl Canvas {
    pub(in crate::maps) fn new(columns: usize, rows: usize, land: Land) -> Self {
        Self { columns, rows, cells: vec![land; columns * rows] }
    }

    pub(in crate::maps) fn columns(&self) -> usize {
        self.columns
    }

    pub(in crate::maps) fn size(&self) -> DVec2 {
        DVec2::new(self.columns as f64, self.rows as f64)
    }

    pub(in crate::maps) fn cells(&self) -> &[Land] {
        &self.cells
    }

    pub(in crate::maps) fn set(&mut self, cell: usize, land: Land) {
        self.cells[cell] = land;
    }

    fn index(&self, column: i64, row: i64) -> Option<usize> {
        let is_inside = (0..self.columns as i64).contains(&column) && (0..self.rows as i64).contains(&row);
        is_inside.then(|| row as usize * self.columns + column as usize)
    }

    pub(in crate::maps) fn cell_at(&self, point: DVec2) -> Option<usize> {
        self.index(point.x.floor() as i64, point.y.floor() as i64)
    }

    /// The cell so many columns to the right and rows down, unless that is outside.
    pub(super) fn beside(&self, cell: usize, (right, down): (i32, i32)) -> Option<usize> {
        let column = (cell % self.columns) as i64;
        let row = (cell / self.columns) as i64;
        self.index(column + i64::from(right), row + i64::from(down))
    }

    pub(super) fn land_beside(&self, cell: usize, step: (i32, i32)) -> Option<Land> {
        self.beside(cell, step).map(|cell| self.cells[cell])
    }

    pub(super) fn is_open_beside(&self, cell: usize, step: (i32, i32)) -> bool {
        self.land_beside(cell, step) == Some(Land::Open)
    }

    /// Whether a cell and its eight neighbours are open.
    pub(super) fn is_clear_all_round(&self, cell: usize) -> bool {
        (-1..=1).all(|down| (-1..=1).all(|right| self.is_open_beside(cell, (right, down))))
    }

    pub(super) fn centre(&self, cell: usize) -> Vec3 {
        Vec3::new((cell % self.columns) as f32 + 0.5, (cell / self.columns) as f32 + 0.5, 0.0)
    }

    /// The nearest cell that suits, within so many metres of a point on the canvas.
    pub(super) fn nearest(&self, point: DVec2, metres: i32, suits: impl Fn(usize) -> bool) -> Option<usize> {
        let start = self.cell_at(point)?;
        let mut best = None;
        let mut least_square = metres * metres + 1;
        // Searches square rings outwards, until a ring is farther off than the best cell so far.
        for ring in 0..=metres {
            if ring * ring >= least_square {
                break;
            }
            for along in -ring..=ring {
                let square = ring * ring + along * along;
                for step in [(along, -ring), (along, ring), (-ring, along), (ring, along)] {
                    if square < least_square
                        && let Some(cell) = self.beside(start, step)
                        && suits(cell)
                    {
                        best = Some(cell);
                        least_square = square;
                    }
                }
            }
        }
        best
    }

    /// A flood fill: the unseen cells that are joined to `start`, which it marks as seen.
    pub(in crate::maps) fn take_region(&self, start: usize, unseen: &mut [bool]) -> Vec<usize> {
        let mut region = Vec::new();
        if std::mem::take(&mut unseen[start]) {
            region.push(start);
        }
        let mut done = 0;
        while let Some(&cell) = region.get(done) {
            for next in STRAIGHT.into_iter().filter_map(|step| self.beside(cell, step)) {
                if std::mem::take(&mut unseen[next]) {
                    region.push(next);
                }
            }
            done += 1;
        }
        region
    }

    /// Fills rings by the even-odd rule, so that a ring within another is a hole. Each ring is closed for it.
    pub(in crate::maps) fn fill(&mut self, rings: &[Vec<DVec2>], land: Land) {
        let mut crossings: Vec<(usize, f64)> = Vec::new();
        for ring in rings {
            for (&from, &to) in ring.iter().zip(ring.iter().cycle().skip(1)) {
                // A shared edge is measured from the same end for both of its polygons, which leaves no gap.
                let (top, bottom) = if from.y < to.y { (from, to) } else { (to, from) };
                for row in centres_between(top.y, bottom.y, self.rows) {
                    let share = (row as f64 + 0.5 - top.y) / (bottom.y - top.y);
                    crossings.push((row, top.x + share * (bottom.x - top.x)));
                }
            }
        }
        crossings.sort_by(|one, other| one.0.cmp(&other.0).then(one.1.total_cmp(&other.1)));
        for &[(row, left), (_, right)] in crossings.as_chunks().0 {
            self.fill_row(row, left, right, land);
        }
    }

    /// Paints a line of some width, with round joins and ends.
    pub(in crate::maps) fn stroke(&mut self, line: &[DVec2], width: f64, land: Land) {
        let radius = width / 2.0;
        for ends in line.windows(2) {
            let side = (ends[1] - ends[0]).normalize_or_zero().perp() * radius;
            self.fill(&[vec![ends[0] + side, ends[1] + side, ends[1] - side, ends[0] - side]], land);
        }
        for point in line {
            for row in centres_between(point.y - radius, point.y + radius, self.rows) {
                let down = row as f64 + 0.5 - point.y;
                let reach = (radius * radius - down * down).max(0.0).sqrt();
                self.fill_row(row, point.x - reach, point.x + reach, land);
            }
        }
    }

    fn fill_row(&mut self, row: usize, left: f64, right: f64, land: Land) {
        let columns = centres_between(left, right, self.columns);
        self.cells[row * self.columns..][columns].fill(land);
    }

    /// Points on the canvas along a line, at most half a metre apart, each with the line's direction there.
    pub(in crate::maps) fn trace(&self, line: &[DVec2]) -> Vec<(DVec2, DVec2)> {
        let mut points = Vec::new();
        for ends in line.windows(2) {
            let Some(direction) = (ends[1] - ends[0]).try_normalize() else { continue };
            // Only the part near the canvas is walked, however long the segment is.
            let to_middle = (self.size() / 2.0 - ends[0]).dot(direction);
            let reach = self.size().length() / 2.0;
            let mut along = (to_middle - reach).max(0.0);
            let end = (to_middle + reach).min(ends[0].distance(ends[1]));
            while along < end {
                let point = ends[0] + direction * along;
                if self.cell_at(point).is_some() {
                    points.push((point, direction));
                }
                along += TRACE_METRES;
            }
        }
        points
    }
}

/// Those of `count` rows or columns whose centres lie from `low` up to, but not at, `high`.
fn centres_between(low: f64, high: f64, count: usize) -> Range<usize> {
    let first_from = |coordinate: f64| ((coordinate - 0.5).ceil() as usize).min(count);
    let start = first_from(low);
    start..first_from(high).max(start)
}
