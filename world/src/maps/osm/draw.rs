//! Drawing the part of an extract that is in the window.

use glam::DVec2;

use super::extract::{Extract, Way};
use super::tags::{Feature, PATH_METRES, Tags};
use super::window::Window;
use super::{rings, sea};
use crate::maps::town::{Canvas, House, Land, Sketch, Street};
use crate::problem::Problem;

/// The most corners and metres of outline that may be drawn. The densest real town has about a tenth as many.
const MAX_WORK: f64 = 2e7;
/// Joining an area's ways compares each with every other. This many comparisons count as one corner.
const COMPARISONS_PER_CORNER: f64 = 100.0;
/// What is this near to the window is drawn, since a wide river reaches into it.
const MARGIN_METRES: f64 = 250.0;
/// Two services of one kind that are nearer than this are one, such as a hospital's grounds and its door.
const SAME_SERVICE_METRES: f64 = 40.0;

/// A feature, with its lines or rings in metres.
struct Shape {
    feature: Feature,
    lines: Vec<Vec<DVec2>>,
}

struct Drawing<'a> {
    extract: &'a Extract,
    window: &'a Window,
    sketch: Sketch,
    shapes: Vec<Shape>,
    work: f64,
}

pub(super) fn sketch(extract: &Extract, window: &Window) -> Result<Sketch, Problem> {
    let size = window.size();
    let canvas = Canvas::new(size.x as usize, size.y as usize, Land::Open);
    let mut drawing = Drawing { extract, window, sketch: Sketch::new(canvas), shapes: Vec::new(), work: 0.0 };
    for (degrees, tags) in &extract.places {
        drawing.add_place(tags, &[vec![window.project(*degrees)]]);
    }
    for way in &extract.ways {
        drawing.add(&way.tags, way.nodes.first() == way.nodes.last(), &[way], &[])?;
    }
    for area in &extract.multipolygons {
        let [outer, inner] = [&area.outer, &area.inner]
            .map(|ids| ids.iter().filter_map(|&id| extract.way(id)).collect::<Vec<_>>());
        drawing.add(&area.tags, true, &outer, &inner)?;
    }
    paint(&mut drawing.sketch.canvas, &drawing.shapes);
    Ok(drawing.sketch)
}

impl Drawing<'_> {
    /// Adds a way or a multipolygon, if it means something and is near the window.
    fn add(&mut self, tags: &Tags, is_closed: bool, outer: &[&Way], inner: &[&Way]) -> Result<(), Problem> {
        let feature = tags.feature(is_closed);
        if feature.is_none() && tags.address().is_none() && tags.service().is_none() {
            return Ok(());
        }
        let is_area =
            !matches!(feature, Some(Feature::Street(_) | Feature::Waterway(_) | Feature::Coastline));
        let mut lines = self.lines(outer, is_area);
        if !self.is_near_window(&lines) {
            return Ok(());
        }
        self.add_place(tags, &lines);
        let Some(feature) = feature else { return Ok(()) };
        self.count_work(&lines)?;
        if is_area {
            let holes = self.lines(inner, is_area);
            self.count_work(&holes)?;
            lines = rings::assemble(lines, self.window.size());
            lines.extend(rings::assemble(holes, self.window.size()));
        }
        if let (Feature::Street(_) | Feature::Deck, Some(name)) = (feature, tags.name()) {
            let parts = lines.iter().map(|line| Street { name: name.to_owned(), centre_line: line.clone() });
            self.sketch.streets.extend(parts);
        }
        self.shapes.push(Shape { feature, lines });
        Ok(())
    }

    /// Ways in metres. Where the extract lacks nodes, an area's outline goes on, and any other way is broken.
    fn lines(&self, ways: &[&Way], is_area: bool) -> Vec<Vec<DVec2>> {
        let mut lines = Vec::new();
        for way in ways {
            let points: Vec<Option<DVec2>> =
                way.nodes.iter().map(|&id| Some(self.window.project(self.extract.node(id)?))).collect();
            if is_area {
                lines.push(rings::bridge_gaps(&points, self.window.size()));
            } else {
                lines.extend(
                    points.split(Option::is_none).map(|part| part.iter().flatten().copied().collect()),
                );
            }
        }
        lines.retain(|line| line.len() > 1);
        lines
    }

    fn is_near_window(&self, lines: &[Vec<DVec2>]) -> bool {
        let low = lines.iter().flatten().copied().fold(DVec2::INFINITY, DVec2::min);
        let high = lines.iter().flatten().copied().fold(DVec2::NEG_INFINITY, DVec2::max);
        (low - MARGIN_METRES).cmplt(self.window.size()).all()
            && (high + MARGIN_METRES).cmpgt(DVec2::ZERO).all()
    }

    fn count_work(&mut self, lines: &[Vec<DVec2>]) -> Result<(), Problem> {
        let on_canvas = |point: DVec2| point.clamp(DVec2::ZERO, self.window.size());
        for ends in lines.iter().flat_map(|line| line.windows(2)) {
            self.work += 1.0 + on_canvas(ends[0]).distance(on_canvas(ends[1]));
        }
        self.work += (lines.len() as f64).powi(2) / COMPARISONS_PER_CORNER;
        if self.work > MAX_WORK {
            return Err(
                Problem::new("this extract has too much to draw").help("cut a smaller part with `bounds`")
            );
        }
        Ok(())
    }

    /// Notes an address or a service, in the middle of those of its points that are on the map.
    fn add_place(&mut self, tags: &Tags, lines: &[Vec<DVec2>]) {
        let Sketch { canvas, houses, services, .. } = &mut self.sketch;
        let points = || lines.iter().flatten().copied().filter(|&point| canvas.cell_at(point).is_some());
        let Some(low) = points().reduce(DVec2::min) else { return };
        let position = low.midpoint(points().fold(low, DVec2::max));
        if let Some((street, number)) = tags.address() {
            houses.push(House { street: street.to_owned(), number: number.to_owned(), position });
        }
        if let Some(kind) = tags.service()
            && !services
                .iter()
                .any(|&(other, at)| other == kind && at.distance(position) < SAME_SERVICE_METRES)
        {
            services.push((kind, position));
        }
    }
}

/// Paints water, then what carries over it, then buildings, and last the passages through them.
fn paint(canvas: &mut Canvas, shapes: &[Shape]) {
    let coastlines = shapes.iter().filter(|shape| shape.feature == Feature::Coastline);
    sea::flood(canvas, &coastlines.flat_map(|shape| shape.lines.clone()).collect::<Vec<_>>());
    for Shape { feature, lines } in shapes {
        match *feature {
            Feature::Lake => canvas.fill(lines, Land::Water),
            Feature::Waterway(width) => stroke(canvas, lines, width, Land::Water),
            _ => {}
        }
    }
    for Shape { feature, lines } in shapes {
        match *feature {
            Feature::Deck => canvas.fill(lines, Land::Open),
            Feature::Street(width) => stroke(canvas, lines, width, Land::Open),
            _ => {}
        }
    }
    for shape in shapes.iter().filter(|shape| shape.feature == Feature::Building) {
        canvas.fill(&shape.lines, Land::Building);
    }
    // A street's width is mostly a guess, so it takes no more than a path's width from a building.
    for shape in shapes.iter().filter(|shape| matches!(shape.feature, Feature::Street(_))) {
        stroke(canvas, &shape.lines, PATH_METRES, Land::Open);
    }
}

fn stroke(canvas: &mut Canvas, lines: &[Vec<DVec2>], width: f64, land: Land) {
    for line in lines {
        canvas.stroke(line, width, land);
    }
}
