//! Addresses: named places in front of buildings, spread over a town.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use glam::Vec3;

use super::Sketch;
use super::canvas::{Canvas, Land, STRAIGHT};

/// No two addresses are nearer than this.
const SPACING_METRES: f32 = 25.0;
/// Addresses away from named streets are sparser, so that few of them are in back yards.
const OFF_STREET_SPACING_METRES: f32 = 40.0;
/// An address is this many cells from its wall, which leaves room to stand all round it.
const CELLS_FROM_WALL: i32 = 2;
/// A place is on a street if its centre line is within the longer of these walks. A house prefers the shorter.
const KERB_METRES: u8 = 8;
const ON_STREET_METRES: u8 = 18;
/// A place is named after a street whose centre line is within this walk.
const NEAR_STREET_METRES: u8 = 120;
/// How far the front of a house may be from the point that has its address, which is often its middle.
const HOUSE_METRES: i32 = 35;
/// Stands for the street's name where no named street is near.
const NO_STREET: &str = "Building";

/// A place in a town where something can happen: a playable cell just in front of a building.
#[derive(Debug, Clone, PartialEq)]
pub struct Address {
    /// Such as "Mill Street 12". No two on a map are alike. It may come from a user's file, so treat it as text.
    pub name: String,
    /// The middle of its cell.
    pub position: Vec3,
}

/// The named street that is the shortest walk from a cell.
#[derive(Clone, Copy)]
struct NearestStreet {
    /// Its index among the sketch's streets.
    index: u32,
    metres: u8,
}

/// Gives known addresses their places first, and then makes up addresses for the rest of the town.
pub(super) fn place(sketch: &Sketch, playable: &[bool]) -> Vec<Address> {
    let canvas = &sketch.canvas;
    let is_front: Vec<bool> =
        (0..playable.len()).map(|cell| playable[cell] && is_before_building(canvas, cell)).collect();
    let nearest = nearest_streets(sketch, playable);
    let street_of = |cell: usize| nearest[cell].map(|near| sketch.streets[near.index as usize].name.as_str());
    let is_within = |cell: usize, metres: u8| nearest[cell].is_some_and(|near| near.metres <= metres);

    let mut taken = Taken::default();
    let mut known = BTreeMap::new();
    for house in &sketch.houses {
        let name = format!("{} {}", house.street, house.number);
        if known.contains_key(&name) {
            continue;
        }
        let on_own_street = |metres| {
            let suits = |cell| {
                is_front[cell] && is_within(cell, metres) && street_of(cell) == Some(house.street.as_str())
            };
            canvas.nearest(house.position, HOUSE_METRES, suits)
        };
        let front = on_own_street(KERB_METRES)
            .or_else(|| on_own_street(ON_STREET_METRES))
            .or_else(|| canvas.nearest(house.position, HOUSE_METRES, |cell| is_front[cell]));
        if let Some(cell) = front
            && taken.claim(canvas.centre(cell), SPACING_METRES)
        {
            known.insert(name, canvas.centre(cell));
        }
    }

    let mut unnumbered: BTreeMap<&str, Vec<Vec3>> = BTreeMap::new();
    let (on_street, off_street): (Vec<usize>, Vec<usize>) = (0..is_front.len())
        .filter(|&cell| is_front[cell])
        .partition(|&cell| is_within(cell, ON_STREET_METRES));
    for (cells, spacing) in [(on_street, SPACING_METRES), (off_street, OFF_STREET_SPACING_METRES)] {
        for cell in cells {
            if taken.claim(canvas.centre(cell), spacing) {
                unnumbered.entry(street_of(cell).unwrap_or(NO_STREET)).or_default().push(canvas.centre(cell));
            }
        }
    }

    let mut addresses: Vec<Address> =
        known.into_iter().map(|(name, position)| Address { name, position }).collect();
    addresses.extend(number(unnumbered, sketch));
    addresses
}

/// Numbers the places along each street, and skips the numbers that real houses have.
fn number(streets: BTreeMap<&str, Vec<Vec3>>, sketch: &Sketch) -> Vec<Address> {
    let mut used: BTreeSet<String> =
        sketch.houses.iter().map(|house| format!("{} {}", house.street, house.number)).collect();
    let mut addresses = Vec::new();
    for (street, mut positions) in streets {
        let low = positions.iter().copied().fold(Vec3::INFINITY, Vec3::min);
        let high = positions.iter().copied().fold(Vec3::NEG_INFINITY, Vec3::max);
        let longer_axis = (high - low).max_position();
        positions.sort_by(|one, other| one[longer_axis].total_cmp(&other[longer_axis]));
        let free_names =
            (1..).map(|number| format!("{street} {number}")).filter(|name| used.insert(name.clone()));
        addresses
            .extend(positions.into_iter().zip(free_names).map(|(position, name)| Address { name, position }));
    }
    addresses
}

fn is_before_building(canvas: &Canvas, cell: usize) -> bool {
    let faces_wall = |&(right, down): &(i32, i32)| {
        canvas.land_beside(cell, (right * CELLS_FROM_WALL, down * CELLS_FROM_WALL)) == Some(Land::Building)
    };
    STRAIGHT.iter().any(faces_wall) && canvas.is_clear_all_round(cell)
}

/// A breadth-first search over the playable cells, from the centre lines of all the named streets at once.
fn nearest_streets(sketch: &Sketch, playable: &[bool]) -> Vec<Option<NearestStreet>> {
    let canvas = &sketch.canvas;
    let mut nearest = vec![None; playable.len()];
    let mut open = VecDeque::new();
    for (index, street) in (0..).zip(&sketch.streets) {
        for cell in
            canvas.trace(&street.centre_line).into_iter().filter_map(|(point, _)| canvas.cell_at(point))
        {
            if playable[cell] && nearest[cell].is_none() {
                nearest[cell] = Some(NearestStreet { index, metres: 0 });
                open.push_back(cell);
            }
        }
    }
    while let Some(cell) = open.pop_front() {
        let Some(near) = nearest[cell].filter(|near| near.metres < NEAR_STREET_METRES) else { continue };
        for next in STRAIGHT.into_iter().filter_map(|step| canvas.beside(cell, step)) {
            if playable[next] && nearest[next].is_none() {
                nearest[next] = Some(NearestStreet { metres: near.metres + 1, ..near });
                open.push_back(next);
            }
        }
    }
    nearest
}

/// The positions that have an address, by the square that each is in. A square is as wide as the widest spacing.
#[derive(Default)]
struct Taken(BTreeMap<(i32, i32), Vec<Vec3>>);

impl Taken {
    /// Takes a position, unless another is within `spacing` of it.
    fn claim(&mut self, position: Vec3, spacing: f32) -> bool {
        let square = (position / OFF_STREET_SPACING_METRES).as_ivec3();
        for row in square.y - 1..=square.y + 1 {
            let mut near =
                self.0.range((row, square.x - 1)..=(row, square.x + 1)).flat_map(|(_, taken)| taken);
            if near.any(|other| other.distance(position) < spacing) {
                return false;
            }
        }
        self.0.entry((square.y, square.x)).or_default().push(position);
        true
    }
}
