//! Tilesets: what each tile means, its collision shapes, and where Tiled draws it.

use std::collections::BTreeMap;
use std::rc::Rc;

use glam::{DAffine2, DMat2, DVec2};
use roxmltree::Node;

use super::meaning::{Class, Meaning, Terrain};
use super::objects::Object;
use super::xml::{File, children};
use crate::problem::Problem;

const FLIPPED_ACROSS: u32 = 1 << 31;
const FLIPPED_DOWN: u32 = 1 << 30;
const FLIPPED_DIAGONALLY: u32 = 1 << 29;
/// Below the flips is one more flag, which only hexagonal maps use, and below that the tile's number.
const NUMBER_BITS: u32 = u32::MAX >> 4;

/// Each value of `objectalignment`, and the point of a tile object's box that its place then gives.
const ALIGNMENTS: [(&str, DVec2); 10] = [
    ("unspecified", DVec2::new(0.0, 1.0)),
    ("topleft", DVec2::new(0.0, 0.0)),
    ("top", DVec2::new(0.5, 0.0)),
    ("topright", DVec2::new(1.0, 0.0)),
    ("left", DVec2::new(0.0, 0.5)),
    ("center", DVec2::new(0.5, 0.5)),
    ("right", DVec2::new(1.0, 0.5)),
    ("bottomleft", DVec2::new(0.0, 1.0)),
    ("bottom", DVec2::new(0.5, 1.0)),
    ("bottomright", DVec2::new(1.0, 1.0)),
];

/// How the tiles of a tileset are drawn.
#[derive(Clone, Copy)]
struct Style {
    /// How many pixels each tile is moved by.
    offset: DVec2,
    /// The point of a tile object's box that its position gives, as shares of the box's size.
    anchor: DVec2,
    takes_grid_size: bool,
    keeps_aspect: bool,
}

pub(super) struct Tile {
    pub(super) meaning: Meaning,
    /// The size of its picture, in pixels.
    pub(super) size: DVec2,
    pub(super) shapes: Vec<CollisionShape>,
    /// Why the tile's place on the map is not known. That is an error only if the tile paints some cells.
    pub(super) fault: Option<PlacementFault>,
    style: Style,
}

#[derive(Clone, Copy)]
pub(super) struct PlacementFault {
    pub(super) why: &'static str,
    pub(super) help: &'static str,
}

const UNSIZED: PlacementFault = PlacementFault {
    why: "its tileset does not give the size of its image",
    help: "open the tileset in Tiled, with its images at hand, and save it again",
};
const ISOMETRIC: PlacementFault = PlacementFault {
    why: "its collision shapes are drawn on an isometric grid",
    help: "set the tileset's orientation to orthogonal in Tiled, and draw them again",
};

pub(super) struct CollisionShape {
    pub(super) object: Object,
    pub(super) meaning: Meaning,
}

impl CollisionShape {
    /// A shape that says nothing else is of its tile's solid class, or else is a wall.
    pub(super) fn meaning_in(&self, tile: Meaning) -> Meaning {
        let class = Class::Terrain(tile.solid_class().unwrap_or(Terrain::Wall));
        self.meaning.inheriting(Meaning { class: Some(class), collides: None, ..tile })
    }
}

pub(super) struct Tileset {
    tiles_by_id: BTreeMap<u32, Rc<Tile>>,
    /// Stands for every tile that has no `<tile>` element.
    default_tile: Rc<Tile>,
}

impl Tileset {
    /// Reads a `<tileset>` that has its tiles inside it, for a map whose cells are `grid` pixels large.
    pub(super) fn read(
        file: File,
        node: Node,
        grid: DVec2,
        mut read_shape: impl FnMut(Node) -> Result<Object, Problem>,
    ) -> Result<Self, Problem> {
        let style = read_style(file, node)?;
        let of_tileset = Meaning::of_picture(file, node)?;
        let usual_size = positive_or(file.pair(node, ["tilewidth", "tileheight"])?, grid);
        let is_isometric =
            children(node, "grid").any(|grid| grid.attribute("orientation") == Some("isometric"));
        let mut tiles_by_id = BTreeMap::new();
        for tile in children(node, "tile") {
            let shapes = read_collision_shapes(file, tile, &mut read_shape)?;
            let own_size = read_own_size(file, tile)?;
            // In a collection of images, the tileset's size is only that of its largest tile.
            let is_unsized = own_size.is_some_and(|size| size.min_element() <= 0.0);
            let fault = if is_unsized && usual_size.cmpgt(grid).any() {
                Some(UNSIZED)
            } else if is_isometric && !shapes.is_empty() {
                Some(ISOMETRIC)
            } else {
                None
            };
            let mut inherited = of_tileset;
            if !shapes.is_empty() {
                // A tile's own collision shapes take precedence over its tileset's `collides`.
                inherited.collides = None;
            }
            let meaning = Meaning::of(file, tile)?.inheriting(inherited);
            let size = positive_or(own_size.unwrap_or_default(), usual_size);
            tiles_by_id.insert(
                file.number_or(tile, "id", 0)?,
                Rc::new(Tile { meaning, size, shapes, fault, style }),
            );
        }
        let default_tile =
            Tile { meaning: of_tileset, size: usual_size, shapes: Vec::new(), fault: None, style };
        Ok(Self { tiles_by_id, default_tile: Rc::new(default_tile) })
    }
}

fn positive_or(size: DVec2, usual: DVec2) -> DVec2 {
    DVec2::select(size.cmpgt(DVec2::ZERO), size, usual)
}

fn read_style(file: File, tileset: Node) -> Result<Style, Problem> {
    let offset = match children(tileset, "tileoffset").next() {
        Some(offset) => file.pair(offset, ["x", "y"])?,
        None => DVec2::ZERO,
    };
    Ok(Style {
        offset,
        anchor: file.choice(tileset, "objectalignment", &ALIGNMENTS)?,
        takes_grid_size: file.choice(tileset, "tilerendersize", &[("tile", false), ("grid", true)])?,
        keeps_aspect: file.choice(
            tileset,
            "fillmode",
            &[("stretch", false), ("preserve-aspect-fit", true)],
        )?,
    })
}

/// The size of a tile that has its own image, or of the part of the image that it shows. 0 is not stated.
fn read_own_size(file: File, tile: Node) -> Result<Option<DVec2>, Problem> {
    let Some(image) = children(tile, "image").next() else { return Ok(None) };
    let part = file.pair(tile, ["width", "height"])?;
    Ok(Some(positive_or(part, file.pair(image, ["width", "height"])?)))
}

fn read_collision_shapes(
    file: File,
    tile: Node,
    read_shape: &mut impl FnMut(Node) -> Result<Object, Problem>,
) -> Result<Vec<CollisionShape>, Problem> {
    let mut shapes = Vec::new();
    for group in children(tile, "objectgroup") {
        let of_group = Meaning::of(file, group)?;
        for node in children(group, "object") {
            let object = read_shape(node)?;
            let meaning = object.meaning().inheriting(of_group);
            // A bare point on a tile is a place to attach something, and takes no room.
            let is_bare_point =
                object.is_point() && !meaning.has_built_in_class() && meaning.collides.is_none();
            if !is_bare_point && meaning.collides != Some(false) {
                shapes.push(CollisionShape { object, meaning });
            }
        }
    }
    Ok(shapes)
}

/// The tilesets of a map or a template, each by the number of its first tile.
#[derive(Default)]
pub(super) struct Tilesets(BTreeMap<u32, Rc<Tileset>>);

impl Tilesets {
    pub(super) fn add(&mut self, first: u32, tileset: Rc<Tileset>) {
        self.0.insert(first, tileset);
    }

    /// The tile that a layer or an object gives as `gid`.
    pub(super) fn tile(&self, gid: u32) -> Result<FlippedTile, Problem> {
        let number = gid & NUMBER_BITS;
        let Some((first, tileset)) = self.0.range(..=number).next_back() else {
            let problem = Problem::new(format!("this uses tile {number}, whose tileset is missing"));
            return Err(problem.help("add the tileset to the map in Tiled"));
        };
        let tile = tileset.tiles_by_id.get(&(number - first)).unwrap_or(&tileset.default_tile);
        let flips = gid & (FLIPPED_ACROSS | FLIPPED_DOWN | FLIPPED_DIAGONALLY);
        Ok(FlippedTile { tile: Rc::clone(tile), flips })
    }
}

/// Whether a cell of a layer is empty. An empty one may still have flags.
pub(super) fn is_empty(gid: u32) -> bool {
    gid & NUMBER_BITS == 0
}

#[derive(Clone)]
pub(super) struct FlippedTile {
    pub(super) tile: Rc<Tile>,
    flips: u32,
}

impl FlippedTile {
    /// A key that is equal for two tiles that are drawn alike and mean the same.
    pub(super) fn identity(&self) -> (*const Tile, u32) {
        (Rc::as_ptr(&self.tile), self.flips)
    }

    /// From the tile's pixels to those of a layer that has it in its first cell. It stands on the cell's
    /// bottom left corner, so a large tile reaches up and to the right.
    pub(super) fn in_first_cell(&self, grid: DVec2) -> DAffine2 {
        let size = if self.tile.style.takes_grid_size { grid } else { self.tile.size };
        self.in_box(DVec2::new(0.0, grid.y - size.y), size)
    }

    /// From the tile's pixels to those of the layer that `object` is on.
    pub(super) fn in_object(&self, object: &Object) -> DAffine2 {
        let size = object.size_or(self.tile.size);
        object.transform() * self.in_box(-self.tile.style.anchor * size, size)
    }

    /// From the tile's pixels to those of a box in which the tile is drawn, with its scale, offset and flips.
    fn in_box(&self, top_left: DVec2, size: DVec2) -> DAffine2 {
        let mut scale = size / self.tile.size;
        if self.tile.style.keeps_aspect {
            scale = DVec2::splat(scale.min_element());
        }
        // The offset is scaled with the tile, and is not flipped with it.
        let mut centre = top_left + size / 2.0 + self.tile.style.offset * scale;
        let mut matrix = DMat2::from_diagonal(scale);
        if self.flips & FLIPPED_DIAGONALLY != 0 {
            matrix = DMat2::from_cols(DVec2::Y, DVec2::X) * matrix;
            // Width and height have changed places, and the bottom left corner stays where it was.
            centre += (size.y - size.x) / 2.0;
        }
        let sign = |flag: u32| if self.flips & flag == 0 { 1.0 } else { -1.0 };
        matrix = DMat2::from_diagonal(DVec2::new(sign(FLIPPED_ACROSS), sign(FLIPPED_DOWN))) * matrix;
        DAffine2::from_mat2_translation(matrix, centre - matrix * (self.tile.size / 2.0))
    }
}
