//! The objects of an object layer, as shapes in pixels.

use glam::DVec2;
use roxmltree::Node;

use super::meaning::{Meaning, Tilesets};
use super::tiles::unflipped;
use super::xml::{File, children};
use crate::Problem;

const ELLIPSE_CORNERS: u32 = 48;

/// What an `<object>` says. One that has a template may leave any of it to that.
#[derive(Clone, Default)]
pub(super) struct Sketch {
    pub(super) meaning: Meaning,
    size: [Option<f64>; 2],
    rotation: Option<f64>,
    /// For a tile, the point of its box that its place gives.
    anchor: Option<(f64, f64)>,
    shape: Option<Shape>,
}

#[derive(Clone)]
enum Shape {
    Ellipse,
    Polygon(Vec<DVec2>),
    Line(Vec<DVec2>),
}

impl Sketch {
    pub(super) fn read(file: File, object: Node, tilesets: &Tilesets) -> Result<Self, Problem> {
        let tile = file.number(object, "gid")?.map(unflipped);
        let points = |tag| children(object, tag).next().map(|shape| read_points(file, shape)).transpose();
        let ellipse = children(object, "ellipse").next().map(|_| Shape::Ellipse);
        Ok(Self {
            meaning: Meaning::of(file, object)?
                .within(tile.map(|tile| tilesets.meaning(tile)).unwrap_or_default()),
            size: [file.number(object, "width")?, file.number(object, "height")?],
            rotation: file.number(object, "rotation")?,
            anchor: tile.and_then(|tile| tilesets.anchor(tile)),
            shape: ellipse
                .or(points("polygon")?.map(Shape::Polygon))
                .or(points("polyline")?.map(Shape::Line)),
        })
    }

    pub(super) fn upon(self, template: &Self) -> Self {
        Self {
            meaning: self.meaning.within(template.meaning),
            size: [0, 1].map(|axis| self.size[axis].or(template.size[axis])),
            rotation: self.rotation.or(template.rotation),
            anchor: self.anchor.or(template.anchor),
            shape: self.shape.or_else(|| template.shape.clone()),
        }
    }

    /// Its outline in cells, for an object at `place` on a map whose tiles are `tile` pixels large.
    pub(super) fn outline(&self, place: DVec2, tile: DVec2) -> Outline {
        let unstated = if self.anchor.is_some() { tile } else { DVec2::ZERO };
        let size = DVec2::new(self.size[0].unwrap_or(unstated.x), self.size[1].unwrap_or(unstated.y));
        let corner = -DVec2::from(self.anchor.unwrap_or_default()) * size;
        let round = |number| {
            DVec2::from_angle(std::f64::consts::TAU * f64::from(number) / f64::from(ELLIPSE_CORNERS))
        };
        let points: Vec<DVec2> = match &self.shape {
            Some(Shape::Polygon(points) | Shape::Line(points)) => points.clone(),
            Some(Shape::Ellipse) => {
                (0..ELLIPSE_CORNERS).map(|number| (round(number) + 1.0) * size / 2.0).collect()
            }
            None => [DVec2::ZERO, DVec2::X, DVec2::ONE, DVec2::Y].map(|share| corner + share * size).into(),
        };
        let turn = DVec2::from_angle(self.rotation.unwrap_or(0.0).to_radians());
        let points = points.into_iter().map(|point| (place + turn.rotate(point)) / tile).collect();
        Outline { points, is_line: matches!(self.shape, Some(Shape::Line(_))) }
    }
}

fn read_points(file: File, shape: Node) -> Result<Vec<DVec2>, Problem> {
    let point = |pair: &str| {
        let (x, y) = pair.split_once(',')?;
        Some(DVec2::new(x.parse().ok()?, y.parse().ok()?)).filter(|point| point.is_finite())
    };
    let points: Option<Vec<DVec2>> =
        shape.attribute("points").unwrap_or_default().split_whitespace().map(point).collect();
    points.filter(|points| !points.is_empty()).ok_or_else(|| {
        file.problem(shape, "the points of this shape are damaged").help("draw it again in Tiled")
    })
}

pub(super) struct Outline {
    points: Vec<DVec2>,
    is_line: bool,
}

impl Outline {
    pub(super) fn bounds(&self) -> (DVec2, DVec2) {
        self.points
            .iter()
            .fold((DVec2::MAX, DVec2::MIN), |(low, high), &point| (low.min(point), high.max(point)))
    }

    pub(super) fn middle(&self) -> DVec2 {
        let (low, high) = self.bounds();
        (low + high) / 2.0
    }

    /// Whether it takes in the cell with this centre. A shape always has the cell of its middle, and
    /// one that is thinner than a cell has every cell that it passes through.
    pub(super) fn covers(&self, centre: DVec2) -> bool {
        let closing =
            self.points.last().zip(self.points.first()).filter(|_| !self.is_line).map(|(a, b)| (*a, *b));
        let mut edges = self.points.windows(2).map(|edge| (edge[0], edge[1])).chain(closing);
        let (low, high) = self.bounds();
        if self.is_line || (high - low).min_element() < 0.999 {
            let (from, to) = if self.is_line {
                (DVec2::MIN, DVec2::MAX)
            } else {
                (self.middle().min(low + 0.5), self.middle().max(high - 0.5))
            };
            return edges.any(|(a, b)| {
                let along = ((centre - a).dot(b - a) / (b - a).length_squared().max(1e-12)).clamp(0.0, 1.0);
                a.lerp(b, along).clamp(from, to).floor() == centre.floor()
            });
        }
        let crosses = |&(a, b): &(DVec2, DVec2)| {
            (a.y > centre.y) != (b.y > centre.y)
                && centre.x < a.x + (centre.y - a.y) / (b.y - a.y) * (b.x - a.x)
        };
        edges.filter(crosses).count() % 2 == 1
    }
}
