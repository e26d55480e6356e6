//! Painting a Tiled map's layers onto a grid of cells.

use std::ops::Range;

use glam::I64Vec2;

use super::drawings::Drawing;
use super::footprints::Paint;
use super::meaning::Terrain;
use super::raster::{Bounds, Run};
use crate::maps::{Cell, Map, check_size};
use crate::problem::Problem;

/// A map that is being painted.
pub(super) struct Canvas {
    pub(super) map: Map,
    /// Where the map's first cell is, in Tiled's terms.
    pub(super) corner: I64Vec2,
    size: I64Vec2,
    /// The height of the floor in each cell, under any cover.
    floors: Vec<f32>,
    /// Whether anything was painted besides the floor under a mark.
    has_terrain: bool,
}

/// An infinite map is as large as what is drawn on it.
pub(super) fn bounds_around(drawings: &[Drawing]) -> Result<Bounds, Problem> {
    let uses = drawings.iter().flat_map(Drawing::uses);
    let extents = uses.filter_map(|(shift, footprint)| Some(footprint.extent?.moved(shift)));
    let is_empty = || Problem::new("nothing is drawn on this infinite map").help("paint some tiles");
    extents.reduce(Bounds::union).ok_or_else(is_empty)
}

impl Canvas {
    /// Where floor is drawn, what is left blank is wall. Otherwise it is floor.
    pub(super) fn new(bounds: Bounds, source: &str, floor_is_drawn: bool) -> Result<Self, Problem> {
        let size = bounds.last - bounds.first + 1;
        let columns = size.x as usize;
        let rows = size.y as usize;
        check_size(columns, rows)?;
        let blank = if floor_is_drawn { Cell::WALL } else { Cell::floor(0.0) };
        let map = Map { may_gain_marks: false, ..Map::new(source, columns, vec![blank; columns * rows]) };
        Ok(Self { map, corner: bounds.first, size, floors: vec![0.0; columns * rows], has_terrain: false })
    }

    /// The index of a cell that is given in Tiled's terms.
    pub(super) fn index(&self, cell: I64Vec2) -> Option<usize> {
        let within = cell - self.corner;
        self.map.index(within.x.try_into().ok()?, within.y.try_into().ok()?)
    }

    /// The indices of those cells of a run that are on the map, once it is moved by `shift`.
    pub(super) fn indices(&self, run: &Run, shift: I64Vec2) -> Range<usize> {
        let shift = shift - self.corner;
        let row = i64::from(run.row) + shift.y;
        if !(0..self.size.y).contains(&row) {
            return 0..0;
        }
        let index = |column: i32| row * self.size.x + (i64::from(column) + shift.x).clamp(0, self.size.x);
        index(run.columns.start) as usize..index(run.columns.end) as usize
    }

    /// The floors of a layer go down first, so that no tile wipes out what its neighbour makes solid.
    pub(super) fn paint(&mut self, drawing: &Drawing) {
        self.paint_terrain(drawing, false);
        self.paint_terrain(drawing, true);
    }

    /// Paints either the solid terrain of a layer or an object, or its floors.
    fn paint_terrain(&mut self, drawing: &Drawing, is_solid: bool) {
        let is_wanted = |paint: &Paint| paint.terrain.is_solid() == is_solid;
        // Going through the uses takes a pass over the whole layer, which is often needless.
        if !drawing.footprints.iter().flat_map(|footprint| &footprint.paints).any(is_wanted) {
            return;
        }
        for (shift, footprint) in drawing.uses() {
            for paint in footprint.paints.iter().filter(|paint| is_wanted(paint)) {
                self.fill(paint, shift);
                if is_solid || footprint.marks.is_empty() {
                    self.has_terrain = true;
                }
            }
        }
    }

    fn fill(&mut self, paint: &Paint, shift: I64Vec2) {
        for run in &paint.region.runs {
            for index in self.indices(run, shift) {
                let floor = paint.height.unwrap_or(self.floors[index]);
                self.floors[index] = floor;
                self.map.cells[index] = match paint.terrain {
                    Terrain::Floor => Cell::floor(floor),
                    Terrain::Wall => Cell::WALL,
                    Terrain::Water => Cell::WATER,
                    Terrain::Cover => Cell::cover(floor),
                };
            }
        }
    }

    pub(super) fn finish(mut self) -> Map {
        if !self.has_terrain {
            let note = "nothing is marked as wall, water, cover or raised floor, so all of it is level floor: \
                        name a layer `walls`, or give tiles the class `wall` or collision shapes";
            self.map.notes.push(note.into());
        }
        self.map
    }
}
