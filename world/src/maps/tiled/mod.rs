//! Maps drawn in Tiled. `docs/maps.md` gives the convention.
//!
//! The `tiled` crate is not used: it does not read tiles written as XML elements, unpacks without a
//! limit, panics on a layer that is cut short, and names no lines.

mod canvas;
mod meaning;
mod objects;
#[cfg(test)]
mod tests;
mod tiles;
mod write;
mod xml;

use std::collections::BTreeMap;

use glam::DVec2;
use roxmltree::Node;

pub use write::{TILESET_IMAGE, to_tiled};

use self::canvas::{Canvas, Stroke};
use self::meaning::{Class, Meaning, Tilesets};
use self::objects::Sketch;
use self::xml::{File, children};
use super::{MAX_CELLS, Map, Opener};
use crate::Problem;

/// All the layers of a map may hold this many tiles between them.
const MAX_TILES: usize = 16 * MAX_CELLS;

struct Reading<'a> {
    file: File<'a>,
    open: Opener<'a>,
    /// In pixels.
    tile_size: DVec2,
    tilesets: Tilesets,
    templates: BTreeMap<String, Sketch>,
    /// What is drawn, from the bottom up.
    strokes: Vec<(Stroke, Node<'a, 'a>)>,
    has_floor_layer: bool,
    tiles: usize,
}

pub(super) fn parse(source: &str, text: &str, open: Opener) -> Result<Map, Problem> {
    let file = File { source, text };
    let document = file.parse("map")?;
    let map = document.root_element();
    if let Some(other) = map.attribute("orientation").filter(|&orientation| orientation != "orthogonal") {
        let problem = file.problem(map, format!("this map is {other:.20}, and Greenroom's cells are square"));
        return Err(problem.help("draw it in a map whose orientation is orthogonal"));
    }
    let mut reading = Reading {
        file,
        open,
        tile_size: DVec2::new(
            file.required(map, "tilewidth")? as f64,
            file.required(map, "tileheight")? as f64,
        ),
        tilesets: read_tilesets(file, map, "", open)?,
        templates: BTreeMap::new(),
        strokes: Vec::new(),
        has_floor_layer: false,
        tiles: 0,
    };
    reading.layers(map, Meaning::default(), DVec2::ZERO)?;

    let strokes = || reading.strokes.iter().map(|(stroke, _)| stroke);
    let mut canvas = match map.attribute("infinite") {
        Some("1") => Canvas::around(strokes(), source, reading.has_floor_layer),
        _ => Canvas::new(
            (0, 0),
            [file.required(map, "width")?, file.required(map, "height")?],
            source,
            reading.has_floor_layer,
        ),
    }
    .map_err(|problem| problem.at(file.location(map)))?;
    strokes().for_each(|stroke| canvas.paint(stroke, &reading.tilesets));
    for (stroke, node) in &reading.strokes {
        canvas.mark(stroke, &reading.tilesets).map_err(|problem| problem.at(file.location(*node)))?;
    }
    Ok(canvas.finish())
}

impl<'a> Reading<'a> {
    /// Reads the layers of a map or a group. Hidden ones count too, since walls are often hidden.
    fn layers(&mut self, parent: Node<'a, 'a>, outer: Meaning, offset: DVec2) -> Result<(), Problem> {
        let is_layer =
            |node: &Node| ["layer", "objectgroup", "group"].iter().any(|tag| node.has_tag_name(*tag));
        for layer in parent.children().filter(is_layer) {
            let (file, own) = (self.file, Meaning::of(self.file, layer)?);
            let meaning = Meaning { class: own.class.filter(|_| own.is_ours()), ..own }.within(outer);
            let offset =
                offset + DVec2::new(file.or(layer, "offsetx", 0.0)?, file.or(layer, "offsety", 0.0)?);
            self.has_floor_layer |= meaning.class == Some(Class::Floor);
            match layer.tag_name().name() {
                "group" => self.layers(layer, meaning, offset)?,
                "layer" => self.tile_layer(layer, meaning, offset)?,
                _ => children(layer, "object").try_for_each(|object| self.object(object, meaning, offset))?,
            }
        }
        Ok(())
    }

    fn tile_layer(&mut self, layer: Node<'a, 'a>, meaning: Meaning, offset: DVec2) -> Result<(), Problem> {
        // Layers of art are often called Base or Hills, and none is meant as a mark in every cell.
        let meaning =
            Meaning { class: meaning.class.filter(|class| !matches!(class, Class::Known(_))), ..meaning };
        let (file, shift) = (self.file, (offset / self.tile_size).round().as_ivec2());
        tiles::read(file, layer, |patch| {
            self.tiles += patch.len();
            if self.tiles > MAX_TILES {
                let problem = file.problem(layer, format!("the layers hold more than {MAX_TILES} tiles"));
                return Err(problem.help("merge some, or make the map smaller"));
            }
            if let Some((.., number)) =
                patch.tiles().find(|&(.., number)| self.tilesets.anchor(number).is_none())
            {
                let problem =
                    file.problem(layer, format!("this layer uses tile {number}, whose tileset is missing"));
                return Err(problem.help("add the tileset to the map in Tiled"));
            }
            self.strokes.push((Stroke::Tiles { patch, shift, meaning }, layer));
            Ok(())
        })
    }

    fn object(&mut self, object: Node<'a, 'a>, of_layer: Meaning, offset: DVec2) -> Result<(), Problem> {
        let file = self.file;
        let mut sketch = Sketch::read(file, object, &self.tilesets)?;
        if let Some(path) = object.attribute("template") {
            if !self.templates.contains_key(path) {
                self.templates.insert(path.to_owned(), read_template(file, object, path, self.open)?);
            }
            sketch = sketch.upon(&self.templates[path]);
        }
        let place = offset + DVec2::new(file.or(object, "x", 0.0)?, file.or(object, "y", 0.0)?);
        let (outline, meaning) = (sketch.outline(place, self.tile_size), sketch.meaning.within(of_layer));
        self.strokes.push((Stroke::Shape { outline, meaning }, object));
        Ok(())
    }
}

/// The tilesets of a map or a template, which lies in `folder` as seen from the map.
fn read_tilesets(file: File, parent: Node, folder: &str, open: Opener) -> Result<Tilesets, Problem> {
    let mut tilesets = Tilesets::default();
    for tileset in children(parent, "tileset") {
        let first = file.or(tileset, "firstgid", 1)?;
        let Some(path) = tileset.attribute("source") else {
            tilesets.add(file, tileset, first)?;
            continue;
        };
        let from_map = if path.starts_with('/') { path.to_owned() } else { format!("{folder}{path}") };
        let (source, text) =
            open(&from_map).map_err(|problem| missing("tileset", problem).at(file.location(tileset)))?;
        let own = File { source: &source, text: &text };
        tilesets.add(own, own.parse("tileset")?.root_element(), first)?;
    }
    Ok(tilesets)
}

fn read_template(file: File, user: Node, path: &str, open: Opener) -> Result<Sketch, Problem> {
    let (source, text) =
        open(path).map_err(|problem| missing("template", problem).at(file.location(user)))?;
    let own = File { source: &source, text: &text };
    let document = own.parse("template")?;
    let folder = &path[..path.rfind('/').map_or(0, |slash| slash + 1)];
    let tilesets = read_tilesets(own, document.root_element(), folder, open)?;
    let object = children(document.root_element(), "object").next();
    object.map_or_else(|| Ok(Sketch::default()), |object| Sketch::read(own, object, &tilesets))
}

fn missing(what: &str, problem: Problem) -> Problem {
    let remedy = if what == "tileset" { "embed it in" } else { "detach it from" };
    problem.context(format!("the map needs a {what}")).also(format!("or {remedy} the map in Tiled"))
}
