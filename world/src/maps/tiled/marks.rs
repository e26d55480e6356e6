//! Choosing the cell of each mark, once all the terrain is painted.

use std::cell::OnceCell;

use glam::{DVec2, I64Vec2};
use roxmltree::Node;

use super::canvas::Canvas;
use super::drawings::Drawing;
use super::footprints::MarkArea;
use super::limits::Limits;
use super::raster::cell_of;
use super::xml::File;
use crate::maps::{MAX_CELLS, Map};
use crate::mark::Mark;
use crate::problem::Problem;

const MAX_NOTES: usize = 10;

/// One use of a mark's area.
struct PlacedArea<'a> {
    area: &'a MarkArea,
    shift: I64Vec2,
    node: Node<'a, 'a>,
}

impl PlacedArea<'_> {
    fn middle(&self) -> DVec2 {
        self.area.middle + self.shift.as_dvec2()
    }

    /// The cell of the area's middle, if that is floor and a part of the area.
    fn floor_at_middle(&self, canvas: &Canvas) -> Option<usize> {
        let cell = canvas.index(cell_of(self.middle()))?;
        (self.area.holds_middle && canvas.map.cells[cell].walkable).then_some(cell)
    }

    fn floor(&self, canvas: &Canvas) -> impl Iterator<Item = usize> {
        let cells = self.area.region.runs.iter().flat_map(|run| canvas.indices(run, self.shift));
        cells.filter(|&cell| canvas.map.cells[cell].walkable)
    }

    /// The area's floor cell that is nearest to its middle, preferring cells that are joined to the main floor.
    fn nearest_floor(&self, canvas: &Canvas, is_main: impl Fn(usize) -> bool) -> Option<usize> {
        if self.area.region.area() == 1 {
            return self.floor(canvas).next();
        }
        let map = &canvas.map;
        let middle = self.middle() - canvas.corner.as_dvec2();
        let middle_of_map = DVec2::new(map.columns() as f64, map.rows() as f64) / 2.0;
        let ranked = self.floor(canvas).map(|cell| {
            let centre = map.centre(cell).truncate().as_dvec2();
            // The last term breaks ties alike on both halves of a mirrored map.
            let rank =
                (!is_main(cell), centre.distance_squared(middle), centre.distance_squared(middle_of_map));
            (rank, cell)
        });
        ranked.reduce(|best, next| if next < best { next } else { best }).map(|(_, cell)| cell)
    }
}

/// Adds every mark to the painted map, at the middle of its area or else on the area's nearest floor.
pub(super) fn place(
    canvas: &mut Canvas,
    drawings: &[Drawing],
    file: File,
    limits: &Limits,
) -> Result<(), Problem> {
    let mut areas = Vec::new();
    for drawing in drawings
        .iter()
        .filter(|drawing| drawing.footprints.iter().any(|footprint| !footprint.marks.is_empty()))
    {
        for (shift, footprint) in drawing.uses() {
            areas.extend(footprint.marks.iter().map(|area| PlacedArea { area, shift, node: drawing.node }));
        }
    }
    for placed in areas.iter().filter(|placed| placed.floor_at_middle(canvas).is_none()) {
        let region = &placed.area.region;
        let searched = region.area().min(region.runs.len() + MAX_CELLS);
        limits.coverage.spend(searched).map_err(|problem| problem.at(file.location(placed.node)))?;
    }
    let main_floor = OnceCell::new();
    for placed in &areas {
        let is_main = |cell: usize| main_floor.get_or_init(|| find_main_floor(canvas, &areas))[cell];
        let cell = placed.floor_at_middle(canvas).or_else(|| placed.nearest_floor(canvas, is_main));
        add_mark(canvas, placed, cell).map_err(|problem| problem.at(file.location(placed.node)))?;
    }
    Ok(())
}

/// Adds a mark at `cell`, which is `None` if its area has no floor.
fn add_mark(canvas: &mut Canvas, placed: &PlacedArea, cell: Option<usize>) -> Result<(), Problem> {
    let MarkArea { kind, side, is_loose, .. } = *placed.area;
    let middle = cell_of(placed.middle());
    let is_outside = canvas.index(middle).is_none();
    let map = &mut canvas.map;
    let mark = cell.map(|cell| Mark::new(kind, side, map.centre(cell)));
    let I64Vec2 { x, y } = middle;
    if is_loose {
        if let Some(mark) = mark {
            map.loose_marks.push(mark);
        } else if map.notes.len() < MAX_NOTES {
            map.notes.push(format!("the `{kind}` at tile {x}, {y} is not on the floor, and is left out"));
        }
        return Ok(());
    }
    let refuse =
        |why: &str, help: &str| Err(Problem::new(format!("the {kind} at tile {x}, {y} {why}")).help(help));
    let Some(mark) = mark else {
        let why = if is_outside { "is outside the map" } else { "is in a wall, water or cover" };
        return refuse(why, "move it onto the floor");
    };
    if kind == Mark::BASE && side.is_none() {
        return refuse("has no side", "give it the class `base red` or `base blue`, or a property `side`");
    }
    if kind == Mark::BASE && map.marks.iter().any(|other| other.kind == kind && other.side == side) {
        return refuse("is its side's second", "give each side one base");
    }
    map.marks.push(mark);
    Ok(())
}

/// For each cell, whether it is in the piece of floor where the game is played. That is the piece with a
/// base, or else with another built-in mark, or else the largest.
fn find_main_floor(canvas: &Canvas, areas: &[PlacedArea]) -> Vec<bool> {
    let map = &canvas.map;
    let certain_cell = |placed: &PlacedArea| {
        let is_one_cell = placed.area.region.area() == 1;
        if is_one_cell { placed.floor(canvas).next() } else { placed.floor_at_middle(canvas) }
    };
    let bases = areas.iter().filter(|placed| placed.area.kind == Mark::BASE);
    let built_in = areas.iter().filter(|placed| !placed.area.is_loose);
    let mut seen = vec![false; map.cells.len()];
    let piece = match bases.chain(built_in).find_map(certain_cell) {
        Some(start) => flood(map, start, &mut seen),
        None => {
            (0..seen.len()).map(|start| flood(map, start, &mut seen)).max_by_key(Vec::len).unwrap_or_default()
        }
    };
    let mut is_main = vec![false; map.cells.len()];
    for cell in piece {
        is_main[cell] = true;
    }
    is_main
}

/// A breadth-first flood fill: the floor that is joined to `start` and has not been seen before.
fn flood(map: &Map, start: usize, seen: &mut [bool]) -> Vec<usize> {
    let mut piece = Vec::new();
    let mut visit = |cell: usize, piece: &mut Vec<usize>| {
        if map.cells[cell].walkable && !seen[cell] {
            seen[cell] = true;
            piece.push(cell);
        }
    };
    visit(start, &mut piece);
    let mut done = 0;
    while let Some(&cell) = piece.get(done) {
        let (column, row) = map.column_and_row(cell);
        for (right, down) in [(1, 0), (-1, 0), (0, 1), (0, -1)] {
            if let Some(neighbour) = map.index(column + right, row + down) {
                visit(neighbour, &mut piece);
            }
        }
        done += 1;
    }
    piece
}
