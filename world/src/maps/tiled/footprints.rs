//! What one tile or object does to the map: the cells that it paints and the marks that it makes.

use glam::{DAffine2, DVec2};

use super::limits::Limits;
use super::meaning::{Class, Meaning, Terrain};
use super::objects::{Object, corners};
use super::raster::{Bounds, Outline, Region, cell_of};
use super::tilesets::{FlippedTile, Tile};
use crate::maps::MAX_CELLS;
use crate::name::Name;
use crate::problem::Problem;
use crate::side::Side;

/// Cells that become one kind of terrain.
pub(super) struct Paint {
    pub(super) terrain: Terrain,
    pub(super) height: Option<f32>,
    pub(super) region: Region,
}

/// The area that was drawn for a mark.
pub(super) struct MarkArea {
    pub(super) kind: Name,
    pub(super) side: Option<Side>,
    /// Whether its class is not built in, so that the object may not be meant as a mark at all.
    pub(super) is_loose: bool,
    pub(super) middle: DVec2,
    /// False for a shape that bends around its middle, as an L does.
    pub(super) holds_middle: bool,
    pub(super) region: Region,
}

/// All that one tile or object adds to the map.
#[derive(Default)]
pub(super) struct Footprint {
    pub(super) paints: Vec<Paint>,
    pub(super) marks: Vec<MarkArea>,
    /// The cells that an infinite map must have to hold it.
    pub(super) extent: Option<Bounds>,
    /// About how many cells are visited each time that it is used.
    pub(super) cost: usize,
}

impl Footprint {
    pub(super) fn is_blank(&self) -> bool {
        self.paints.is_empty() && self.marks.is_empty() && self.extent.is_none()
    }

    fn extend_to(&mut self, bounds: Option<Bounds>) {
        let Some(bounds) = bounds else { return };
        self.extent = Some(self.extent.map_or(bounds, |extent| extent.union(bounds)));
    }
}

/// Makes the footprints of one layer.
#[derive(Clone, Copy)]
pub(super) struct Rasteriser<'a> {
    pub(super) limits: &'a Limits,
    /// The size of the map's cells, in pixels.
    pub(super) grid: DVec2,
    /// The cells of a map that is not infinite.
    pub(super) window: Option<Bounds>,
    /// The layer's offset in pixels, and its meaning, each with those of its groups.
    pub(super) offset: DVec2,
    pub(super) meaning: Meaning,
}

impl Rasteriser<'_> {
    /// The footprint of a tile in the first cell of a tile layer, which can be moved to any other cell.
    pub(super) fn of_tile(&self, flipped: &FlippedTile) -> Result<Footprint, Problem> {
        let tile = &flipped.tile;
        let meaning = tile.meaning.inheriting(self.meaning);
        let to_cells = self.pixels_to_cells() * flipped.in_first_cell(self.grid);
        let movable = Self { window: None, ..*self };
        let mut footprint = Footprint::default();
        movable.add_tile(&mut footprint, tile, meaning, to_cells)?;
        check_placed(tile, &footprint)?;

        // A mark's tile is the ground of its cell. A larger picture must not open the walls that it overlaps.
        if meaning.is_built_in_mark() && footprint.marks[0].region.area() == 1 {
            let region = footprint.marks[0].region.clone();
            footprint.paints.push(Paint { terrain: Terrain::Floor, height: meaning.height, region });
        }
        if self.window.is_none() {
            footprint.extend_to(self.cells(&picture(tile, to_cells)?)?.bounds());
        }
        Ok(footprint)
    }

    pub(super) fn of_object(&self, object: &Object) -> Result<Footprint, Problem> {
        let of_tile = object.tile.as_ref().map(|flipped| flipped.tile.meaning).unwrap_or_default();
        let mut meaning = object.meaning().inheriting(of_tile).inheriting(self.meaning);
        let mut loose_kind = None;
        if let Some(Class::Custom(kind)) = meaning.class
            && !meaning.is_solid()
        {
            // The `height` of a user's own kind of object is not that of a floor.
            meaning.height = None;
            loose_kind = Some(kind);
        }
        let mut footprint = Footprint::default();
        match &object.tile {
            Some(flipped) => {
                let to_cells = self.pixels_to_cells() * flipped.in_object(object);
                self.add_tile(&mut footprint, &flipped.tile, meaning, to_cells)?;
                let states_size = object.size_or(DVec2::ZERO).cmpne(DVec2::ZERO).all();
                if !states_size || !flipped.tile.shapes.is_empty() {
                    check_placed(&flipped.tile, &footprint)?;
                }
                if let Some(kind) = loose_kind {
                    self.add_mark(&mut footprint, kind, meaning, &picture(&flipped.tile, to_cells)?)?;
                }
            }
            None => {
                self.add(&mut footprint, meaning, || object.outline(self.pixels_to_cells()))?;
                if let Some(kind) = loose_kind {
                    self.add_mark(&mut footprint, kind, meaning, &object.outline(self.pixels_to_cells())?)?;
                }
            }
        }
        Ok(footprint)
    }

    fn pixels_to_cells(&self) -> DAffine2 {
        DAffine2::from_scale(self.grid.recip()) * DAffine2::from_translation(self.offset)
    }

    fn cells(&self, outline: &Outline) -> Result<Region, Problem> {
        outline.cells(self.window.unwrap_or(Bounds::EVERYWHERE), self.limits)
    }

    /// A tile is solid within its collision shapes if it has any, and otherwise over its whole picture.
    fn add_tile(
        &self,
        footprint: &mut Footprint,
        tile: &Tile,
        meaning: Meaning,
        to_cells: DAffine2,
    ) -> Result<(), Problem> {
        // The shapes on a mark's tile are for touching it, and must not wall it in.
        let ignores_shapes = meaning.collides == Some(false) || meaning.is_built_in_mark();
        let shapes = if ignores_shapes { &[] } else { &tile.shapes[..] };
        let mut of_picture = meaning;
        if shapes.iter().any(|shape| shape.meaning_in(meaning).is_solid()) {
            of_picture.collides = Some(false);
        }
        self.add(footprint, of_picture, || picture(tile, to_cells))?;
        let middle = to_cells.transform_point2(tile.size / 2.0);
        for shape in shapes {
            let outline = || Ok(shape.object.outline(to_cells)?.breaking_ties_towards(middle));
            self.add(footprint, shape.meaning_in(meaning), outline)?;
        }
        Ok(())
    }

    /// Adds a shape as terrain or as a built-in mark. The outline of decoration is never worked out.
    fn add(
        &self,
        footprint: &mut Footprint,
        meaning: Meaning,
        outline: impl FnOnce() -> Result<Outline, Problem>,
    ) -> Result<(), Problem> {
        if let Some(Class::BuiltInMark(kind)) = meaning.class {
            return self.add_mark(footprint, kind, meaning, &outline()?);
        }
        let Some(terrain) = meaning.terrain() else { return Ok(()) };
        let region = self.cells(&outline()?)?;
        footprint.extend_to(region.bounds());
        footprint.cost += region.area().min(region.runs.len() + MAX_CELLS);
        footprint.paints.push(Paint { terrain, height: meaning.height, region });
        Ok(())
    }

    fn add_mark(
        &self,
        footprint: &mut Footprint,
        kind: Name,
        meaning: Meaning,
        outline: &Outline,
    ) -> Result<(), Problem> {
        let region = self.cells(outline)?;
        let middle = outline.middle();
        let is_loose = !meaning.has_built_in_class();
        let holds_middle = outline.contains(middle);
        if !is_loose {
            footprint.extend_to(region.bounds());
            if holds_middle {
                footprint.extend_to(Some(Bounds::of_cell(cell_of(middle))));
            }
        }
        footprint.marks.push(MarkArea { kind, side: meaning.side, is_loose, middle, holds_middle, region });
        Ok(())
    }
}

/// Refuses a tile that paints cells if it is not known which.
fn check_placed(tile: &Tile, footprint: &Footprint) -> Result<(), Problem> {
    match tile.fault {
        Some(fault) if !footprint.paints.is_empty() => {
            Err(Problem::new(format!("a tile here cannot be placed: {}", fault.why)).help(fault.help))
        }
        _ => Ok(()),
    }
}

fn picture(tile: &Tile, to_cells: DAffine2) -> Result<Outline, Problem> {
    Outline::new(corners(tile.size).map(|corner| to_cells.transform_point2(corner)).to_vec(), false)
}
