//! Painting a Tiled map's layers onto a grid of cells.

use glam::{DVec2, IVec2};

use super::meaning::{Class, Meaning, Tilesets};
use super::objects::Outline;
use super::tiles::Patch;
use crate::maps::{Cell, Map, check_size};
use crate::spaces::Mark;
use crate::{Name, Problem};

/// Something that is drawn.
pub(super) enum Stroke {
    Tiles { patch: Patch, shift: IVec2, meaning: Meaning },
    Shape { outline: Outline, meaning: Meaning },
}

const MAX_NOTES: usize = 10;

type Spot = (i64, i64);

impl Stroke {
    fn tiles(&self) -> impl Iterator<Item = (Spot, u32)> {
        let own = if let Self::Tiles { patch, shift, .. } = self {
            Some((patch, shift.as_i64vec2()))
        } else {
            None
        };
        own.into_iter().flat_map(|(patch, shift)| {
            patch.tiles().map(move |(x, y, tile)| ((x + shift.x, y + shift.y), tile))
        })
    }

    fn meaning(&self) -> Meaning {
        let (Self::Tiles { meaning, .. } | Self::Shape { meaning, .. }) = self;
        *meaning
    }
}

fn spot(point: DVec2) -> Spot {
    point.floor().as_ivec2().as_i64vec2().into()
}

pub(super) struct Canvas {
    map: Map,
    /// Where the map's first cell is, in Tiled's terms.
    corner: Spot,
    /// The height of the floor in each cell, under any cover.
    floors: Vec<f32>,
    has_terrain: bool,
}

impl Canvas {
    /// Where floor is drawn, what is left blank is wall. Otherwise it is floor.
    pub(super) fn new(
        corner: Spot,
        [columns, rows]: [usize; 2],
        source: &str,
        floor_is_drawn: bool,
    ) -> Result<Self, Problem> {
        check_size(columns, rows)?;
        let blank = if floor_is_drawn { Cell::WALL } else { Cell::floor(0.0) };
        let map = Map { may_gain_marks: false, ..Map::new(source, columns, vec![blank; columns * rows]) };
        Ok(Self { map, corner, floors: vec![0.0; columns * rows], has_terrain: false })
    }

    /// An infinite map is as large as what is drawn on it.
    pub(super) fn around<'a>(
        strokes: impl Iterator<Item = &'a Stroke>,
        source: &str,
        floor_is_drawn: bool,
    ) -> Result<Self, Problem> {
        let spots = strokes.flat_map(|stroke| {
            let corners = match stroke {
                Stroke::Shape { outline, meaning } if meaning.is_ours() => {
                    let (low, high) = outline.bounds();
                    Some([spot(low), spot((high - 1e-6).max(low))])
                }
                _ => None,
            };
            stroke.tiles().map(|(spot, _)| spot).chain(corners.into_iter().flatten())
        });
        let widen = |(low, high): (Spot, Spot), (other, _): (Spot, Spot)| {
            ((low.0.min(other.0), low.1.min(other.1)), (high.0.max(other.0), high.1.max(other.1)))
        };
        let Some((low, high)) = spots.map(|spot| (spot, spot)).reduce(widen) else {
            return Err(Problem::new("nothing is drawn on this infinite map").help("paint some tiles"));
        };
        Self::new(low, [high.0 - low.0, high.1 - low.1].map(|span| span as usize + 1), source, floor_is_drawn)
    }

    fn index(&self, (x, y): Spot) -> Option<usize> {
        self.map.index(i32::try_from(x - self.corner.0).ok()?, i32::try_from(y - self.corner.1).ok()?)
    }

    pub(super) fn paint(&mut self, stroke: &Stroke, tilesets: &Tilesets) {
        stroke
            .tiles()
            .for_each(|(spot, tile)| self.fill(spot, tilesets.meaning(tile).within(stroke.meaning())));
        let Stroke::Shape { outline, meaning } = stroke else { return };
        if matches!(meaning.class, Some(Class::Known(_) | Class::Other(_))) || *meaning == Meaning::default()
        {
            return;
        }
        let (low, high) = outline.bounds();
        let last = (self.corner.0 + self.map.columns as i64 - 1, self.corner.1 + self.map.rows() as i64 - 1);
        for y in spot(low).1.max(self.corner.1)..=spot(high).1.min(last.1) {
            for x in spot(low).0.max(self.corner.0)..=spot(high).0.min(last.0) {
                if outline.covers(DVec2::new(x as f64, y as f64) + 0.5) {
                    self.fill((x, y), *meaning);
                }
            }
        }
    }

    fn fill(&mut self, spot: Spot, Meaning { class, height, .. }: Meaning) {
        let Some(index) = self.index(spot) else { return };
        self.floors[index] = height.unwrap_or(self.floors[index]);
        self.map.cells[index] = match (class, height) {
            (Some(Class::Wall), _) => Cell::WALL,
            (Some(Class::Water), _) => Cell::WATER,
            (Some(Class::Cover), _) => Cell::cover(self.floors[index]),
            (Some(Class::Floor | Class::Known(_)), _) | (_, Some(_)) => Cell::floor(self.floors[index]),
            _ => return,
        };
        self.has_terrain |= !matches!(class, Some(Class::Known(_)));
    }

    /// Call it once all is painted, so that each mark stands on the floor as it ends up.
    pub(super) fn mark(&mut self, stroke: &Stroke, tilesets: &Tilesets) -> Result<(), Problem> {
        for (spot, tile) in stroke.tiles() {
            let meaning = tilesets.meaning(tile).within(stroke.meaning());
            if let Some(Class::Known(kind)) = meaning.class {
                self.add_mark(spot, kind, meaning)?;
            }
        }
        let Stroke::Shape { outline, meaning } = stroke else { return Ok(()) };
        match meaning.class {
            Some(Class::Known(kind)) => return self.add_mark(spot(outline.middle()), kind, *meaning),
            Some(Class::Other(kind)) => {
                let cell = self.index(spot(outline.middle())).filter(|&cell| self.map.cells[cell].walkable);
                let mark = cell.map(|cell| Mark::new(kind, meaning.side, self.map.centre(cell)));
                let (x, y) = spot(outline.middle());
                let note = || format!("the `{kind}` at tile {x}, {y} is not on the floor, and is left out");
                self.map.notes.extend((mark.is_none() && self.map.notes.len() < MAX_NOTES).then(note));
                self.map.loose_marks.extend(mark);
            }
            _ => {}
        }
        Ok(())
    }

    fn add_mark(&mut self, spot: Spot, kind: Name, Meaning { side, .. }: Meaning) -> Result<(), Problem> {
        let wrong = |why: &str, help: &str| {
            Err(Problem::new(format!("the {kind} at tile {}, {} {why}", spot.0, spot.1)).help(help))
        };
        let is_twin = |mark: &Mark| (mark.kind, mark.side) == (kind, side);
        match self.index(spot) {
            None => wrong("is outside the map", "move it onto the floor"),
            Some(cell) if !self.map.cells[cell].walkable => {
                wrong("is in a wall, water or cover", "move it onto the floor")
            }
            _ if kind == Mark::BASE && side.is_none() => {
                wrong("has no side", "give it the class `base red` or `base blue`, or a property `side`")
            }
            _ if kind == Mark::BASE && self.map.marks.iter().any(is_twin) => {
                wrong("is its side's second", "give each side one base")
            }
            Some(cell) => {
                self.map.marks.push(Mark::new(kind, side, self.map.centre(cell)));
                Ok(())
            }
        }
    }

    pub(super) fn finish(mut self) -> Map {
        if !self.has_terrain {
            let note = "nothing is marked as wall, water, cover or raised floor, so all of it is level floor: name a layer `walls`, or give tiles the class `wall`";
            self.map.notes.push(note.into());
        }
        self.map
    }
}
