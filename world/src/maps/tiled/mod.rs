//! Maps drawn in Tiled. `docs/maps.md` gives the convention.
//!
//! Each tile and object becomes a stamp: the cells that it paints and the marks that it makes. The stamps
//! are painted from the lowest layer up, and the marks are placed last.
//!
//! The `tiled` crate is not used: it does not read tiles written as XML elements, unpacks without a
//! limit, panics on a layer that is cut short, and names no lines.

mod canvas;
mod library;
mod limits;
mod marks;
mod meaning;
mod objects;
mod raster;
mod stamps;
mod strokes;
#[cfg(test)]
mod tests;
mod tiles;
mod tilesets;
mod write;
mod xml;

use glam::{DVec2, I64Vec2};
use roxmltree::Node;
pub use write::{TILESET_IMAGE, to_tiled};

use self::canvas::Canvas;
use self::library::{Library, Usage};
use self::limits::Limits;
use self::meaning::{Class, Meaning};
use self::raster::Bounds;
use self::stamps::Stamper;
use self::strokes::Stroke;
use self::tilesets::Tilesets;
use self::xml::{File, children};
use super::{Map, Opener, check_size};
use crate::problem::Problem;

struct Reading<'a> {
    file: File<'a>,
    library: Library<'a>,
    tilesets: Tilesets,
    /// What is drawn, from the bottom up.
    strokes: Vec<Stroke<'a>>,
    has_floor_layer: bool,
}

pub(super) fn parse(source: &str, text: &str, open: Opener) -> Result<Map, Problem> {
    let limits = Limits::default();
    let file = File { source, path: "", text };
    let document = file.parse("map", &limits)?;
    let map = document.root_element();
    if let Some(other) = map.attribute("orientation").filter(|&orientation| orientation != "orthogonal") {
        let problem = file.problem(map, format!("this map is {other:.20}, and Greenroom's cells are square"));
        return Err(problem.help("draw it in a map whose orientation is orthogonal"));
    }
    let grid = DVec2::new(file.required(map, "tilewidth")? as f64, file.required(map, "tileheight")? as f64);
    let window = read_window(file, map)?;
    tiles::count(file, map, &limits)?;

    let mut library = Library::new(open, &limits, grid);
    let tilesets = library.tilesets(file, map)?;
    let mut reading = Reading { file, library, tilesets, strokes: Vec::new(), has_floor_layer: false };
    let stamper = Stamper { limits: &limits, grid, window, offset: DVec2::ZERO, meaning: Meaning::default() };
    reading.layers(map, stamper)?;

    let bounds = window.map_or_else(|| canvas::bounds_around(&reading.strokes), Ok);
    let mut canvas = bounds
        .and_then(|bounds| Canvas::new(bounds, source, reading.has_floor_layer))
        .map_err(|problem| problem.at(file.location(map)))?;
    for stroke in &reading.strokes {
        canvas.paint(stroke);
    }
    marks::place(&mut canvas, &reading.strokes, file, &limits)?;
    Ok(canvas.finish())
}

/// The cells of the map, or `None` if it is infinite.
fn read_window(file: File, map: Node) -> Result<Option<Bounds>, Problem> {
    if tiles::is_infinite(map) {
        return Ok(None);
    }
    let columns = file.required(map, "width")?;
    let rows = file.required(map, "height")?;
    check_size(columns, rows).map_err(|problem| problem.at(file.location(map)))?;
    Ok(Some(Bounds { first: I64Vec2::ZERO, last: I64Vec2::new(columns as i64, rows as i64) - 1 }))
}

impl<'a> Reading<'a> {
    /// Reads the layers of a map or a group. Hidden ones count too, since walls are often hidden.
    fn layers(&mut self, parent: Node<'a, 'a>, outer: Stamper) -> Result<(), Problem> {
        for layer in parent.children() {
            match layer.tag_name().name() {
                "group" => {
                    let stamper = self.enter(layer, outer)?;
                    self.layers(layer, stamper)?;
                }
                "layer" => {
                    let stamper = self.enter(layer, outer)?;
                    self.tile_layer(layer, stamper)?;
                }
                "objectgroup" => {
                    let stamper = self.enter(layer, outer)?;
                    self.object_layer(layer, stamper)?;
                }
                "imagelayer" => self.image_layer(layer)?,
                _ => {}
            }
        }
        Ok(())
    }

    /// Adds a layer's meaning and offset to those of its groups.
    fn enter<'b>(&mut self, layer: Node, outer: Stamper<'b>) -> Result<Stamper<'b>, Problem> {
        let mut own = Meaning::of(self.file, layer)?;
        if !own.is_ours() {
            own.class = None;
        }
        let meaning = own.within(outer.meaning);
        self.has_floor_layer |= meaning.is_floor();
        let offset = outer.offset + self.file.pair(layer, ["offsetx", "offsety"])?;
        Ok(Stamper { offset, meaning, ..outer })
    }

    fn tile_layer(&mut self, layer: Node<'a, 'a>, mut stamper: Stamper) -> Result<(), Problem> {
        // Layers of art are often called Base or Hills, and none is meant as a mark in every cell.
        if matches!(stamper.meaning.class, Some(Class::Known(_))) {
            stamper.meaning.class = None;
        }
        let patches = tiles::read(self.file, layer)?;
        self.keep(layer, Stroke::of_tiles(layer, patches, &self.tilesets, &stamper))
    }

    fn object_layer(&mut self, layer: Node<'a, 'a>, stamper: Stamper) -> Result<(), Problem> {
        for node in children(layer, "object") {
            let object = self.library.object(self.file, node, &self.tilesets, Usage::OnLayer)?;
            let stroke =
                stamper.of_object(&object).and_then(|stamp| Stroke::of_object(node, stamp, &stamper));
            self.keep(node, stroke)?;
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

    fn keep(&mut self, node: Node, stroke: Result<Stroke<'a>, Problem>) -> Result<(), Problem> {
        let stroke = stroke.map_err(|problem| problem.at(self.file.location(node)))?;
        if !stroke.is_blank() {
            self.strokes.push(stroke);
        }
        Ok(())
    }
}
