//! Towns: maps of streets and buildings, with addresses.
//!
//! The generator and the reader of OpenStreetMap extracts both draw a [`Sketch`], which becomes a map in one way.

mod addresses;
mod canvas;
mod generate;
mod tidy;

pub use addresses::Address;
pub use generate::{TOWN_SEED, TOWN_SIZE, generate_town};
use glam::DVec2;

pub(super) use self::canvas::{Canvas, Land};
use super::{Cell, Map};
use crate::mark::Mark;
use crate::name::Name;

pub(super) const HOSPITAL: Name = Name::fixed("hospital");
pub(super) const FIRE_STATION: Name = Name::fixed("fire-station");
pub(super) const POLICE_STATION: Name = Name::fixed("police-station");

/// A mark is left out if no playable cell is this near, as for a hospital across a river with no bridge.
const MAX_SNAP_METRES: i32 = 150;

/// A town as it was drawn. Positions are metres from the top left corner.
pub(super) struct Sketch {
    pub(super) canvas: Canvas,
    pub(super) streets: Vec<Street>,
    pub(super) houses: Vec<House>,
    /// The kind of each mark, and where its building is.
    pub(super) services: Vec<(Name, DVec2)>,
}

/// A named street, or a part of one.
pub(super) struct Street {
    pub(super) name: String,
    pub(super) centre_line: Vec<DVec2>,
}

/// A building, or a door, whose address is known.
pub(super) struct House {
    pub(super) street: String,
    pub(super) number: String,
    pub(super) position: DVec2,
}

impl Sketch {
    pub(super) fn new(canvas: Canvas) -> Self {
        Self { canvas, streets: Vec::new(), houses: Vec::new(), services: Vec::new() }
    }

    /// Closes the gaps that are too narrow, and puts the marks and addresses in the largest region of floor.
    pub(super) fn into_map(mut self, source: &str) -> Map {
        tidy::close_narrow_gaps(&mut self.canvas);
        let canvas = &self.canvas;
        let playable = tidy::largest_region(canvas);
        let cells = canvas.cells().iter().map(|land| match land {
            Land::Open => Cell::floor(0.0),
            Land::Building => Cell::WALL,
            Land::Water => Cell::WATER,
        });
        let mut map = Map::new(source, canvas.columns(), cells.collect());
        map.is_town = true;
        map.addresses = addresses::place(&self, &playable);
        for &(kind, position) in &self.services {
            let is_free = |cell| map.loose_marks.iter().all(|mark| mark.position != canvas.centre(cell));
            let suits = |cell| playable[cell] && canvas.is_clear_all_round(cell) && is_free(cell);
            if let Some(cell) = canvas.nearest(position, MAX_SNAP_METRES, suits) {
                map.loose_marks.push(Mark::new(kind, None, canvas.centre(cell)));
            }
        }
        map
    }
}

#[cfg(test)]
pub(super) mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::spaces::{Space, Survey};

    /// Checks what must hold of every town.
    pub(in crate::maps) fn check_town(map: Map) -> Survey {
        let survey = Survey::of(map.clone()).unwrap();
        let arena = &survey.arena;
        assert!(survey.faults.is_empty());
        assert_eq!(arena.map().unwrap().addresses(), map.addresses(), "an address cannot be reached");
        assert!(map.loose_marks.iter().all(|mark| arena.marks().contains(mark)));
        for kind in [Mark::BASE, Mark::HILL, Mark::POINT, Mark::SITE] {
            assert!(arena.marks().iter().any(|mark| mark.kind == kind));
        }
        let mut names = BTreeSet::new();
        for (index, address) in map.addresses().iter().enumerate() {
            assert!(names.insert(&address.name), "{} comes twice", address.name);
            assert!(
                map.addresses()[..index]
                    .iter()
                    .all(|other| other.position.distance(address.position) >= 25.0)
            );
        }
        survey
    }
}
