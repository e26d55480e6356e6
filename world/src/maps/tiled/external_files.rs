//! The tileset and template files that a map names. Each is read once.

use std::collections::BTreeMap;
use std::rc::Rc;

use glam::DVec2;
use roxmltree::Node;

use super::limits::Limits;
use super::objects::Object;
use super::tilesets::{Tileset, Tilesets};
use super::xml::{File, children};
use crate::maps::Opener;
use crate::problem::Problem;

/// What an object is used as.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Usage {
    OnLayer,
    /// A collision shape cannot be a tile, so a tileset's templates never lead back to a tileset.
    CollisionShape,
}

pub(super) struct ExternalFiles<'a> {
    open: Opener<'a>,
    limits: &'a Limits,
    /// The size of the map's cells, in pixels.
    grid: DVec2,
    /// Both are keyed by the path from the map's folder.
    tilesets: BTreeMap<String, Rc<Tileset>>,
    templates: BTreeMap<(String, Usage), Object>,
}

impl<'a> ExternalFiles<'a> {
    pub(super) fn new(open: Opener<'a>, limits: &'a Limits, grid: DVec2) -> Self {
        Self { open, limits, grid, tilesets: BTreeMap::new(), templates: BTreeMap::new() }
    }

    /// The tilesets of a map or a template.
    pub(super) fn tilesets(&mut self, file: File, parent: Node) -> Result<Tilesets, Problem> {
        let mut tilesets = Tilesets::default();
        for node in children(parent, "tileset") {
            let tileset = match node.attribute("source") {
                Some(path) => self.external_tileset(file, node, file.path_to(path))?,
                None => self.tileset(file, node)?,
            };
            tilesets.add(file.number_or(node, "firstgid", 1)?, tileset);
        }
        Ok(tilesets)
    }

    /// An object, with whatever it takes from its template.
    pub(super) fn object(
        &mut self,
        file: File,
        node: Node,
        tilesets: &Tilesets,
        usage: Usage,
    ) -> Result<Object, Problem> {
        let object = read_object(file, node, tilesets, usage)?;
        let Some(path) = node.attribute("template") else { return Ok(object) };
        let key = (file.path_to(path), usage);
        if !self.templates.contains_key(&key) {
            let template = self.template(file, node, &key.0, usage)?;
            self.templates.insert(key.clone(), template);
        }
        Ok(object.with_template(&self.templates[&key]))
    }

    fn tileset(&mut self, file: File, node: Node) -> Result<Rc<Tileset>, Problem> {
        let grid = self.grid;
        let read_shape = |shape: Node| self.object(file, shape, &Tilesets::default(), Usage::CollisionShape);
        Tileset::read(file, node, grid, read_shape).map(Rc::new)
    }

    fn external_tileset(
        &mut self,
        file: File,
        reference: Node,
        path: String,
    ) -> Result<Rc<Tileset>, Problem> {
        if let Some(known) = self.tilesets.get(&path) {
            return Ok(Rc::clone(known));
        }
        let (source, text) = self.open(&path).map_err(|problem| {
            let problem = problem.context("the map needs a tileset").also("or embed it in the map in Tiled");
            problem.at(file.location(reference))
        })?;
        let own = File { source: &source, path: &path, text: &text };
        let tileset = self.tileset(own, own.parse("tileset", self.limits)?.root_element())?;
        self.tilesets.insert(path, Rc::clone(&tileset));
        Ok(tileset)
    }

    fn template(&mut self, file: File, reference: Node, path: &str, usage: Usage) -> Result<Object, Problem> {
        let (source, text) = self.open(path).map_err(|problem| {
            let problem =
                problem.context("the map needs a template").also("or detach it from the map in Tiled");
            problem.at(file.location(reference))
        })?;
        let own = File { source: &source, path, text: &text };
        let document = own.parse("template", self.limits)?;
        let root = document.root_element();
        let tilesets = match usage {
            Usage::OnLayer => self.tilesets(own, root)?,
            Usage::CollisionShape => Tilesets::default(),
        };
        match children(root, "object").next() {
            Some(node) => read_object(own, node, &tilesets, usage),
            None => Ok(Object::default()),
        }
    }

    fn open(&self, path: &str) -> Result<(String, String), Problem> {
        self.limits.files.spend(1)?;
        (self.open)(path)
    }
}

fn read_object(file: File, node: Node, tilesets: &Tilesets, usage: Usage) -> Result<Object, Problem> {
    if usage == Usage::CollisionShape && node.has_attribute("gid") {
        let problem = file.problem(node, "this tile is used as the collision shape of another");
        return Err(problem.help("draw a rectangle or a polygon in its place"));
    }
    Object::read(file, node, tilesets)
}
