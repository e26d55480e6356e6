//! The objects of an object layer or of a tile's collision editor, as shapes in pixels.

use std::f64::consts::FRAC_PI_2;
use std::rc::Rc;

use glam::{DAffine2, DVec2};
use roxmltree::Node;

use super::meaning::{Description, Meaning};
use super::raster::Outline;
use super::tilesets::{FlippedTile, Tilesets};
use super::xml::File;
use crate::problem::Problem;

const MAX_POINTS: usize = 1_000_000;
/// A curve becomes a polygon that strays from it by no more than this many cells.
const CURVE_TOLERANCE: f64 = 0.005;
const MAX_EDGES_PER_QUARTER: f64 = 1024.0;

/// What an `<object>` says. One that has a template may leave all but its position to the template.
#[derive(Clone, Default)]
pub(super) struct Object {
    description: Description,
    position: DVec2,
    /// Tiled writes no width or height that is 0.
    size: DVec2,
    degrees: Option<f64>,
    shape: Option<Shape>,
    pub(super) tile: Option<FlippedTile>,
}

#[derive(Clone)]
enum Shape {
    /// Also the box around a text.
    Rectangle,
    Ellipse,
    Capsule,
    Point,
    Polygon(Rc<[DVec2]>),
    Polyline(Rc<[DVec2]>),
}

impl Object {
    pub(super) fn read(file: File, node: Node, tilesets: &Tilesets) -> Result<Self, Problem> {
        let tile = match file.number_or(node, "gid", 0)? {
            0 => None,
            number => Some(tilesets.tile(number).map_err(|problem| problem.at(file.location(node)))?),
        };
        Ok(Self {
            description: Description::read(file, node)?,
            position: file.pair(node, ["x", "y"])?,
            size: file.pair(node, ["width", "height"])?,
            degrees: file.number(node, "rotation")?,
            shape: read_shape(file, node)?,
            tile,
        })
    }

    /// Fills in from a template what the object does not say itself.
    pub(super) fn with_template(self, template: &Self) -> Self {
        Self {
            description: self.description.with_template(template.description),
            position: self.position,
            size: self.size_or(template.size),
            degrees: self.degrees.or(template.degrees),
            shape: self.shape.or_else(|| template.shape.clone()),
            tile: self.tile.or_else(|| template.tile.clone()),
        }
    }

    pub(super) fn meaning(&self) -> Meaning {
        self.description.meaning()
    }

    /// Its size, with `usual` for a width or height that it does not state.
    pub(super) fn size_or(&self, usual: DVec2) -> DVec2 {
        DVec2::select(self.size.cmpeq(DVec2::ZERO), usual, self.size)
    }

    pub(super) fn is_point(&self) -> bool {
        match self.shape {
            Some(Shape::Point) => true,
            Some(Shape::Polygon(_) | Shape::Polyline(_)) => false,
            _ => self.size == DVec2::ZERO,
        }
    }

    /// From the object's own pixels to those of its layer or tile. It turns clockwise about its position.
    pub(super) fn transform(&self) -> DAffine2 {
        DAffine2::from_angle_translation(self.degrees.unwrap_or(0.0).to_radians(), self.position)
    }

    /// The outline of an object that is not a tile. `to_cells` starts from the pixels of its layer or tile.
    pub(super) fn outline(&self, to_cells: DAffine2) -> Result<Outline, Problem> {
        let to_cells = to_cells * self.transform();
        let half = self.size.abs() / 2.0;
        let mut points = match self.shape.as_ref().unwrap_or(&Shape::Rectangle) {
            Shape::Rectangle => corners(self.size).to_vec(),
            Shape::Ellipse => rounded_box(self.size, half, to_cells),
            Shape::Capsule => rounded_box(self.size, DVec2::splat(half.min_element()), to_cells),
            Shape::Point => vec![DVec2::ZERO],
            Shape::Polygon(points) | Shape::Polyline(points) => points.to_vec(),
        };
        for point in &mut points {
            *point = to_cells.transform_point2(*point);
        }
        Outline::new(points, matches!(self.shape, Some(Shape::Polyline(_))))
    }
}

/// The corners of a box whose top left is the origin.
pub(super) fn corners(size: DVec2) -> [DVec2; 4] {
    [DVec2::ZERO, DVec2::X, DVec2::ONE, DVec2::Y].map(|share| share * size)
}

/// A box whose corners are quarters of an ellipse with these radii.
fn rounded_box(size: DVec2, radii: DVec2, to_cells: DAffine2) -> Vec<DVec2> {
    let cells_per_pixel = to_cells.matrix2.x_axis.length().max(to_cells.matrix2.y_axis.length());
    let radius = radii.max_element() * cells_per_pixel;
    // A chord over the angle `a` strays from its arc by about `radius * a * a / 8`.
    let needed = FRAC_PI_2 * (radius / (8.0 * CURVE_TOLERANCE)).sqrt();
    let edges = (needed.min(MAX_EDGES_PER_QUARTER) as u32) + 1;
    let inset = size.abs() / 2.0 - radii;
    let mut points = Vec::new();
    for (quarter, towards) in [(1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0), (1.0, -1.0)].into_iter().enumerate() {
        let centre = size / 2.0 + DVec2::from(towards) * inset;
        for step in 0..=edges {
            let angle = FRAC_PI_2 * (quarter as f64 + f64::from(step) / f64::from(edges));
            points.push(centre + DVec2::from_angle(angle) * radii);
        }
    }
    points
}

fn read_shape(file: File, object: Node) -> Result<Option<Shape>, Problem> {
    for child in object.children() {
        let shape = match child.tag_name().name() {
            "text" => Shape::Rectangle,
            "ellipse" => Shape::Ellipse,
            "capsule" => Shape::Capsule,
            "point" => Shape::Point,
            "polygon" => Shape::Polygon(read_points(file, child)?),
            "polyline" => Shape::Polyline(read_points(file, child)?),
            _ => continue,
        };
        return Ok(Some(shape));
    }
    Ok(None)
}

fn read_points(file: File, shape: Node) -> Result<Rc<[DVec2]>, Problem> {
    let pairs = shape.attribute("points").unwrap_or_default().split_whitespace();
    if pairs.clone().nth(MAX_POINTS).is_some() {
        let problem = file.problem(shape, format!("this shape has more than {MAX_POINTS} points"));
        return Err(problem.help("simplify it, or split it"));
    }
    let points: Option<Rc<[DVec2]>> = pairs.map(parse_point).collect();
    match points {
        Some(points) if !points.is_empty() => Ok(points),
        _ => Err(file.problem(shape, "the points of this shape are damaged").help("draw it again in Tiled")),
    }
}

/// Parses `X,Y`, if both are finite numbers.
fn parse_point(text: &str) -> Option<DVec2> {
    let (x, y) = text.split_once(',')?;
    let point = DVec2::new(x.parse().ok()?, y.parse().ok()?);
    point.is_finite().then_some(point)
}
