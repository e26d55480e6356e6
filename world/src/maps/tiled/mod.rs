//! Reading and writing the maps of the Tiled editor. `docs/maps.md` gives the convention.
//!
//! Each tile and object becomes a footprint: the cells that it paints and the marks that it makes. The
//! footprints are painted from the lowest layer up, and the marks are placed last.
//!
//! The `tiled` crate is not used: it does not read tiles written as XML elements, unpacks without a
//! limit, panics on a layer that is cut short, and names no lines.

mod canvas;
mod drawings;
mod external_files;
mod footprints;
mod limits;
mod marks;
mod meaning;
mod objects;
mod raster;
#[cfg(test)]
mod tests;
mod tiles;
mod tilesets;
mod write;
mod xml;

use glam::{DVec2, I64Vec2};
use roxmltree::Node;
pub use write::{TILESET_IMAGE, to_tiled};
pub(super) use xml::check_xml;

use self::canvas::Canvas;
use self::drawings::Drawing;
use self::external_files::{ExternalFiles, Usage};
use self::footprints::Rasteriser;
use self::limits::Limits;
use self::meaning::Meaning;
use self::raster::Bounds;
use self::tilesets::Tilesets;
use self::xml::{File, children};
use super::{Map, Opener, check_size};
use crate::problem::Problem;

/// Walks a map's layers, and collects what is drawn on them.
struct MapReader<'a> {
    file: File<'a>,
    external_files: ExternalFiles<'a>,
    tilesets: Tilesets,
    /// What is drawn, from the bottom up.
    drawings: Vec<Drawing<'a>>,
    has_floor_layer: bool,
}

pub(super) fn parse(source: &str, text: &str, open: Opener) -> Result<Map, Problem> {
    let limits = Limits::default();
    let file = File { source, path: "", text };
    let document = file.parse("map", &limits)?;
    let map = document.root_element();
    let orientation = map.attribute("orientation").unwrap_or("orthogonal");
    if orientation != "orthogonal" {
        let problem =
            file.problem(map, format!("this map is {orientation:.20}, and Greenroom's cells are square"));
        return Err(problem.help("draw it in a map whose orientation is orthogonal"));
    }
    let grid = DVec2::new(
        file.positive_integer(map, "tilewidth")? as f64,
        file.positive_integer(map, "tileheight")? as f64,
    );
    let window = read_window(file, map)?;
    tiles::count(file, map, &limits)?;

    let mut external_files = ExternalFiles::new(open, &limits, grid);
    let tilesets = external_files.tilesets(file, map)?;
    let mut reader =
        MapReader { file, external_files, tilesets, drawings: Vec::new(), has_floor_layer: false };
    let rasteriser =
        Rasteriser { limits: &limits, grid, window, offset: DVec2::ZERO, meaning: Meaning::default() };
    reader.layers(map, rasteriser)?;

    let at_map = |problem: Problem| problem.at(file.location(map));
    let bounds = match window {
        Some(window) => window,
        None => canvas::bounds_around(&reader.drawings).map_err(at_map)?,
    };
    let mut canvas = Canvas::new(bounds, source, reader.has_floor_layer).map_err(at_map)?;
    for drawing in &reader.drawings {
        canvas.paint(drawing);
    }
    marks::place(&mut canvas, &reader.drawings, file, &limits)?;
    Ok(canvas.finish())
}

/// The cells of the map, or `None` if it is infinite.
fn read_window(file: File, map: Node) -> Result<Option<Bounds>, Problem> {
    if tiles::is_infinite(map) {
        return Ok(None);
    }
    let columns = file.positive_integer(map, "width")?;
    let rows = file.positive_integer(map, "height")?;
    check_size(columns, rows).map_err(|problem| problem.at(file.location(map)))?;
    Ok(Some(Bounds { first: I64Vec2::ZERO, last: I64Vec2::new(columns as i64, rows as i64) - 1 }))
}

impl<'a> MapReader<'a> {
    /// Reads the layers of a map or a group. Hidden ones count too, since walls are often hidden.
    fn layers(&mut self, parent: Node<'a, 'a>, outer: Rasteriser) -> Result<(), Problem> {
        for layer in parent.children() {
            match layer.tag_name().name() {
                "group" => {
                    let rasteriser = self.enter(layer, outer)?;
                    self.layers(layer, rasteriser)?;
                }
                "layer" => {
                    let rasteriser = self.enter(layer, outer)?;
                    self.tile_layer(layer, rasteriser)?;
                }
                "objectgroup" => {
                    let rasteriser = self.enter(layer, outer)?;
                    self.object_layer(layer, rasteriser)?;
                }
                "imagelayer" => self.image_layer(layer)?,
                _ => {}
            }
        }
        Ok(())
    }

    /// Adds a layer's meaning and offset to those of its groups.
    fn enter<'b>(&mut self, layer: Node, outer: Rasteriser<'b>) -> Result<Rasteriser<'b>, Problem> {
        let mut own = Meaning::of(self.file, layer)?;
        if !own.has_built_in_class() {
            own.class = None;
        }
        let meaning = own.inheriting(outer.meaning);
        self.has_floor_layer |= meaning.is_floor();
        let offset = outer.offset + self.file.pair(layer, ["offsetx", "offsety"])?;
        Ok(Rasteriser { offset, meaning, ..outer })
    }

    fn tile_layer(&mut self, layer: Node<'a, 'a>, mut rasteriser: Rasteriser) -> Result<(), Problem> {
        // Layers of art are often called Base or Hills, and none is meant as a mark in every cell.
        if rasteriser.meaning.is_built_in_mark() {
            rasteriser.meaning.class = None;
        }
        let patches = tiles::read(self.file, layer)?;
        self.keep(layer, Drawing::of_tiles(layer, patches, &self.tilesets, &rasteriser))
    }

    fn object_layer(&mut self, layer: Node<'a, 'a>, rasteriser: Rasteriser) -> Result<(), Problem> {
        for node in children(layer, "object") {
            let object = self.external_files.object(self.file, node, &self.tilesets, Usage::OnLayer)?;
            let drawing = rasteriser
                .of_object(&object)
                .and_then(|footprint| Drawing::of_object(node, footprint, &rasteriser));
            self.keep(node, drawing)?;
        }
        Ok(())
    }

    /// Only the pixels of an image could say where it is solid.
    fn image_layer(&self, layer: Node) -> Result<(), Problem> {
        if Meaning::of_picture(self.file, layer)?.is_solid() {
            let problem =
                self.file.problem(layer, "this image layer is solid, and Greenroom reads no pictures");
            return Err(problem
                .help("draw its solid parts as objects or tiles, and take its class or `collides` off"));
        }
        Ok(())
    }

    /// Keeps what a layer or an object draws, or places its error at `node`.
    fn keep(&mut self, node: Node, drawing: Result<Drawing<'a>, Problem>) -> Result<(), Problem> {
        let drawing = drawing.map_err(|problem| problem.at(self.file.location(node)))?;
        if !drawing.is_blank() {
            self.drawings.push(drawing);
        }
        Ok(())
    }
}
