//! Fair maps for three or more sides. The map is a disc, and each side has a wedge of it.
//!
//! Half of one wedge is designed, and each cell takes what lies at its image there. A side thus has the same ground
//! as every other, and the same way to each of its neighbours. Square cells cannot show that exactly, so the seed
//! also turns the disc and deals the wedges, and no side keeps the small edge that one wedge may have.

use std::f32::consts::{PI, TAU};

use glam::Vec2;

use super::generate::{SIZES, generate};
use super::{Cell, Map, parse};
use crate::bodies::Item;
use crate::mark::Mark;
use crate::name::Name;
use crate::problem::Problem;
use crate::rng::Rng;
use crate::side::Side;

const SOURCE: &str = "generated";
/// The default width of a map, in metres.
const USUAL_SIZE: usize = 80;
/// The width that each side adds to a disc by default, and the least that leaves room for its doors and marks.
const METRES_PER_SIDE: usize = 18;
const MIN_METRES_PER_SIDE: usize = 14;

// The rings of the disc, as shares of its radius. A wall parts the sides' yards from the open middle.
const BASE_RING: f32 = 0.84;
const YARD_WALL_RING: f32 = 0.66;
const POINT_RING: f32 = 0.46;
const COURT_RING: f32 = 0.2;

/// A slanting wall that was any thinner would have gaps at the corners of its cells.
const WALL_METRES: f32 = 1.5;
const DOOR_METRES: f32 = 4.0;
/// The share of maps in which a door joins each yard to the next.
const SIDE_DOORS: f64 = 0.5;
/// Obstacles keep this far from walls, marks and one another, so that they block no way.
const CLEARANCE_METRES: f32 = 2.5;
const OBSTACLE_RADIUS_METRES: (f32, f32) = (1.0, 2.2);
/// One obstacle is tried for so many square metres of half a wedge.
const AREA_PER_OBSTACLE: f32 = 25.0;
/// Every cell is compared with every obstacle, so a large disc gets fewer and larger ones.
const MAX_OBSTACLES: f32 = 40.0;

/// The width of a generated map for so many sides, unless the user gives one.
pub fn default_size(sides: usize) -> usize {
    USUAL_SIZE.max(METRES_PER_SIDE * sides)
}

/// A map that is fair to these sides. For two or fewer it is mirrored, and its bases are red's and blue's.
pub fn generate_for(size: usize, seed: u64, sides: &[Side]) -> Result<Map, Problem> {
    if sides.len() <= 2 {
        return parse(SOURCE, &generate(size, seed)?);
    }
    let least = (*SIZES.start()).max(MIN_METRES_PER_SIDE * sides.len());
    Problem::check_range("size", size, least..=*SIZES.end())
        .map_err(|problem| problem.also(format!("{} sides need that much room", sides.len())))?;
    let mut rng = Rng::stream(seed, "map", "");
    let design = Design::draw(size | 1, sides.len(), &mut rng);
    let mut dealt = sides.to_vec();
    rng.shuffle(&mut dealt);
    Ok(design.to_map(&dealt))
}

/// Half a wedge. Its `x` runs from the middle of the disc through the base, and its `y` towards the next side.
struct Design {
    width: usize,
    radius: f32,
    /// The angle from a base to the border of its wedge.
    half_angle: f32,
    /// The angle of the first base on the map.
    turn: f32,
    /// The angle from a base to the door of its yard.
    door_angle: f32,
    has_side_doors: bool,
    obstacles: Vec<Obstacle>,
}

struct Obstacle {
    centre: Vec2,
    radius: f32,
    cell: Cell,
}

/// A mark that every wedge has, on its axis or on its border.
struct WedgeMark {
    kind: Name,
    ring: f32,
    is_on_border: bool,
}

const WEDGE_MARKS: [WedgeMark; 6] = [
    WedgeMark { kind: Mark::BASE, ring: BASE_RING, is_on_border: false },
    WedgeMark { kind: Mark::POINT, ring: POINT_RING, is_on_border: true },
    WedgeMark { kind: Item::HEALTH, ring: 0.55, is_on_border: false },
    WedgeMark { kind: Name::fixed("rifle"), ring: 0.36, is_on_border: false },
    WedgeMark { kind: Item::ARMOUR, ring: COURT_RING, is_on_border: true },
    WedgeMark { kind: Name::fixed("launcher"), ring: COURT_RING, is_on_border: false },
];

impl Design {
    fn draw(width: usize, sides: usize, rng: &mut Rng) -> Self {
        let half_angle = PI / sides as f32;
        let mut design = Self {
            width,
            radius: width as f32 / 2.0 - 1.0,
            half_angle,
            turn: rng.between(0.0, TAU),
            door_angle: half_angle * rng.between(0.3, 0.6),
            has_side_doors: rng.chance(SIDE_DOORS),
            obstacles: Vec::new(),
        };
        design.scatter_obstacles(rng);
        design
    }

    /// Throws darts at the open middle, and keeps each that leaves room around it.
    fn scatter_obstacles(&mut self, rng: &mut Rng) {
        let middle_radius = self.radius * YARD_WALL_RING;
        let wanted = middle_radius * middle_radius * self.half_angle / 2.0 / AREA_PER_OBSTACLE;
        let scale = (wanted / MAX_OBSTACLES).max(1.0).sqrt();
        for _ in 0..wanted.min(MAX_OBSTACLES).ceil() as usize {
            let radius = scale * rng.between(OBSTACLE_RADIUS_METRES.0, OBSTACLE_RADIUS_METRES.1);
            let centre =
                polar(middle_radius * rng.between(0.0, 1.0).sqrt(), rng.between(0.0, self.half_angle));
            let cell = [Cell::WALL, Cell::WALL, Cell::WATER, Cell::cover(0.0)][rng.below(4)];
            let room = radius + CLEARANCE_METRES;
            let is_clear = centre.length() + room < middle_radius
                && centre.length() > room + self.radius * COURT_RING / 2.0
                && WEDGE_MARKS.iter().all(|mark| self.place_of(mark).distance(centre) > room)
                && self.obstacles.iter().all(|other| other.centre.distance(centre) > other.radius + room);
            if is_clear {
                self.obstacles.push(Obstacle { centre, radius, cell });
            }
        }
    }

    fn angle_of(&self, mark: &WedgeMark) -> f32 {
        if mark.is_on_border { self.half_angle } else { 0.0 }
    }

    fn place_of(&self, mark: &WedgeMark) -> Vec2 {
        polar(self.radius * mark.ring, self.angle_of(mark))
    }

    /// What lies at an offset from the middle of the disc.
    fn cell_at(&self, offset: Vec2) -> Cell {
        let metres = offset.length();
        let in_wedge = (libm::atan2f(offset.y, offset.x) - self.turn).rem_euclid(2.0 * self.half_angle);
        let angle = in_wedge.min(2.0 * self.half_angle - in_wedge);
        let beyond_yard_wall = metres - self.radius * YARD_WALL_RING;

        let is_yard_door = (angle - self.door_angle).abs() * metres < DOOR_METRES / 2.0;
        let is_yard_wall = (0.0..WALL_METRES).contains(&beyond_yard_wall) && !is_yard_door;
        let is_side_door =
            self.has_side_doors && (metres - self.radius * BASE_RING).abs() < DOOR_METRES / 2.0;
        let is_on_border = (self.half_angle - angle) * metres < WALL_METRES / 2.0;
        let is_side_wall = beyond_yard_wall >= 0.0 && is_on_border && !is_side_door;
        if metres > self.radius || is_yard_wall || is_side_wall {
            return Cell::WALL;
        }
        let image = polar(metres, angle);
        let obstacle =
            self.obstacles.iter().find(|obstacle| obstacle.centre.distance(image) < obstacle.radius);
        obstacle.map_or(Cell::floor(0.0), |obstacle| obstacle.cell)
    }

    /// The whole disc, with a wedge for each of `sides` in turn, and the hill in the middle.
    fn to_map(&self, sides: &[Side]) -> Map {
        let middle = Vec2::splat(self.width as f32 / 2.0);
        let mut cells = Vec::new();
        for row in 0..self.width {
            for column in 0..self.width {
                cells.push(self.cell_at(Vec2::new(column as f32, row as f32) + 0.5 - middle));
            }
        }
        let mut map = Map::new(SOURCE, self.width, cells);
        let on_cell = |offset: Vec2| ((middle + offset).floor() + 0.5).extend(0.0);
        map.marks.push(Mark::new(Mark::HILL, None, on_cell(Vec2::ZERO)));
        for (index, &side) in sides.iter().enumerate() {
            let axis = self.turn + 2.0 * self.half_angle * index as f32;
            for mark in &WEDGE_MARKS {
                let position = on_cell(polar(self.radius * mark.ring, axis + self.angle_of(mark)));
                let owner = if mark.kind == Mark::BASE { Some(side) } else { None };
                map.marks.push(Mark::new(mark.kind, owner, position));
            }
        }
        map
    }
}

/// `libm` gives the same result on every platform.
fn polar(metres: f32, angle: f32) -> Vec2 {
    Vec2::new(libm::cosf(angle), libm::sinf(angle)) * metres
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::maps::to_text;
    use crate::spaces::Survey;

    fn sides(count: usize) -> Vec<Side> {
        (0..count).map(|number| Side::new(&format!("side{number}")).unwrap()).collect()
    }

    #[test]
    fn any_number_of_sides_gets_a_playable_and_fair_map() {
        let cases = (1..=60).map(|seed| (3 + seed as usize % 6, seed)).chain([(12, 1), (32, 1)]);
        for (count, seed) in cases {
            let size = if seed % 2 == 0 { default_size(count) } else { 45.max(MIN_METRES_PER_SIDE * count) };
            let survey = Survey::of(generate_for(size, seed, &sides(count)).unwrap()).unwrap();
            assert_eq!(survey.sides.len(), count);
            assert!(survey.faults.is_empty(), "{count} {seed}: {:?}", survey.faults);
            assert!(survey.unfairness.is_empty(), "{count} {seed}: {:?}", survey.unfairness);
        }
    }

    #[test]
    fn a_round_map_is_the_same_after_it_has_been_saved() {
        let map = generate_for(80, 1, &sides(5)).unwrap();
        let read = parse("saved", &to_text(&map)).unwrap();
        assert_eq!(read.cells, map.cells);
        assert!(
            read.marks.len() == map.marks.len() && map.marks.iter().all(|mark| read.marks.contains(mark))
        );
    }
}
