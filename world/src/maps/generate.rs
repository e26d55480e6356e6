//! Fair maps from a seed. The left half is made of rooms, and the right half is its mirror.
//!
//! Every room keeps a clear margin, and a tree of doors joins them all, so every place can be reached.

use super::text::STANDARD_LEGEND;
use crate::problem::Problem;
use crate::rng::Rng;

/// The widths that can be asked for, in metres.
pub const SIZES: std::ops::RangeInclusive<usize> = 45..=2047;
/// The usual width of a room with one of its walls.
const ROOM_METRES: usize = 11;
/// A door lets several bodies through side by side.
const DOOR_METRES: usize = 3;
// Even the smallest map has rooms for a base, a control point, two sites and the middle.
const MIN_DEPTH_METRES: usize = 31;
const MIN_ROOMS_ACROSS: usize = 5;
const MIN_ROOMS_DOWN: usize = 3;
/// The share of walls that get a door although their rooms are joined already, which makes loops.
const SPARE_DOORS: f64 = 0.35;
/// The share of doors that take up their whole wall.
const OPENINGS: f64 = 0.3;
/// The share of the rooms with a mark that put it on a mound.
const RAISED_MARKS: f64 = 0.4;
/// Obstacles keep this far from the walls, so that they never block a door.
const MARGIN_METRES: usize = 2;
/// The hill lies this far below the middle control point, since a cell shows only one mark.
const HILL_OFFSET_METRES: usize = 2;
/// The letters of health, a rifle, armour and a launcher. Every map has each at least once.
const ITEMS: [char; 4] = ['h', 'f', 'a', 'l'];
const ROOMS_PER_ITEM: usize = 4;

/// A room's position in the grid of rooms.
#[derive(Clone, Copy, PartialEq)]
struct Room {
    column: usize,
    row: usize,
}

/// The floor of a room, from its first cell to its last.
#[derive(Clone, Copy)]
struct Floor {
    left: usize,
    top: usize,
    right: usize,
    bottom: usize,
}

impl Floor {
    /// The floor that is left when so many cells are taken off every side.
    fn inset(self, cells: usize) -> Self {
        Self {
            left: self.left + cells,
            top: self.top + cells,
            right: self.right - cells,
            bottom: self.bottom - cells,
        }
    }

    fn middle(self) -> (usize, usize) {
        ((self.left + self.right) / 2, (self.top + self.bottom) / 2)
    }
}

/// A map that is being drawn, as characters of the text format.
struct Plan {
    rows: Vec<Vec<char>>,
    /// The columns in which walls run down. The last column of rooms straddles the mirror.
    wall_columns: Vec<usize>,
    /// The rows in which walls run across.
    wall_rows: Vec<usize>,
    rng: Rng,
}

/// The text of a map about `size` metres wide and half as deep. The same size and seed give the same map.
pub fn generate(size: usize, seed: u64) -> Result<String, Problem> {
    Problem::check_range("size", size, SIZES)?;
    // An odd width gives the mirror a column of its own.
    let mut plan = Plan::new(size | 1, seed);
    plan.join_rooms();
    plan.furnish();
    let legend = STANDARD_LEGEND.map(|(letter, kind)| format!("{letter} = {kind}\n")).concat();
    Ok(format!("// Generated, with size {size} and seed {seed}.\n\n{legend}\n{}", plan.mirrored()))
}

impl Plan {
    /// A grid of empty rooms with no doors.
    fn new(width: usize, seed: u64) -> Self {
        let depth = (width / 2).max(MIN_DEPTH_METRES);
        let rooms_across = odd_room_count(width).max(MIN_ROOMS_ACROSS);
        let rooms_down = odd_room_count(depth).max(MIN_ROOMS_DOWN);
        let mut wall_columns = wall_positions(width, rooms_across);
        // Only the left half is kept, with the mirror image of its last wall.
        wall_columns.truncate(rooms_across / 2 + 1);
        wall_columns.push(width - 1 - wall_columns[rooms_across / 2]);
        let mut plan = Self {
            rows: vec![vec!['#'; width]; depth],
            wall_columns,
            wall_rows: wall_positions(depth, rooms_down),
            rng: Rng::stream(seed, "map", ""),
        };
        for room in plan.rooms() {
            plan.fill(plan.floor(room), '.');
        }
        plan
    }

    /// The column of rooms that straddles the mirror.
    fn middle_column(&self) -> usize {
        self.wall_columns.len() - 2
    }

    fn bottom_row(&self) -> usize {
        self.wall_rows.len() - 2
    }

    fn rooms(&self) -> Vec<Room> {
        (0..=self.bottom_row())
            .flat_map(|row| (0..=self.middle_column()).map(move |column| Room { column, row }))
            .collect()
    }

    fn floor(&self, Room { column, row }: Room) -> Floor {
        Floor {
            left: self.wall_columns[column] + 1,
            top: self.wall_rows[row] + 1,
            right: self.wall_columns[column + 1] - 1,
            bottom: self.wall_rows[row + 1] - 1,
        }
    }

    fn fill(&mut self, Floor { left, top, right, bottom }: Floor, symbol: char) {
        for row in &mut self.rows[top..=bottom] {
            row[left..=right].fill(symbol);
        }
    }

    /// Opens the doors of a random spanning tree, by Kruskal's algorithm, and then some more.
    ///
    /// Rooms in the bases' column always get their doors, so that a base cannot be sealed off, and so does
    /// every way into the middle column.
    fn join_rooms(&mut self) {
        let middle = self.middle_column();
        let mut neighbours = Vec::new();
        for room in self.rooms() {
            if room.column < middle {
                neighbours.push((room, Room { column: room.column + 1, ..room }));
            }
            if room.row < self.bottom_row() {
                neighbours.push((room, Room { row: room.row + 1, ..room }));
            }
        }
        self.rng.shuffle(&mut neighbours);

        let index = |room: Room| room.row * (middle + 1) + room.column;
        let mut parents: Vec<usize> = (0..self.rooms().len()).collect();
        for (from, to) in neighbours {
            let from_root = find_root(&mut parents, index(from));
            let to_root = find_root(&mut parents, index(to));
            parents[from_root] = to_root;
            let enters_middle = to.column == middle && from.column != middle;
            let is_needed = from_root != to_root || from.column == 0 || enters_middle;
            if is_needed || self.rng.chance(SPARE_DOORS) {
                self.open_wall(from, to);
            }
        }
    }

    /// Makes a door in the wall between a room and the one to its right or below it, or removes that wall.
    fn open_wall(&mut self, from: Room, to: Room) {
        let floor = self.floor(from);
        let is_across = from.row == to.row;
        let mut first = if is_across { floor.top } else { floor.left };
        let mut last = if is_across { floor.bottom } else { floor.right };
        if !self.rng.chance(OPENINGS) {
            // Only the left half is kept, so a door in the middle column must start there.
            let latest_start = if !is_across && from.column == self.middle_column() {
                let (mirror, _) = floor.middle();
                mirror - 1
            } else {
                last + 1 - DOOR_METRES
            };
            first += self.rng.below(latest_start - first + 1);
            last = first + DOOR_METRES - 1;
        }
        let gap = if is_across {
            Floor { left: floor.right + 1, right: floor.right + 1, top: first, bottom: last }
        } else {
            Floor { top: floor.bottom + 1, bottom: floor.bottom + 1, left: first, right: last }
        };
        self.fill(gap, '.');
    }

    /// Puts the marks in their rooms, and obstacles and pick-ups in the others.
    fn furnish(&mut self) {
        let middle = self.middle_column();
        let bottom = self.bottom_row();
        let base = Room { column: 0, row: self.rng.below(bottom + 1) };
        let point = Room { column: middle.div_ceil(2), row: self.rng.below(bottom + 1) };
        let centre = Room { column: middle, row: bottom / 2 };
        let marked = [
            (base, 'R'),
            (point, 'P'),
            (Room { column: middle, row: 0 }, 'S'),
            (Room { column: middle, row: bottom }, 'S'),
            (centre, 'P'),
        ];
        let mut others = self.rooms();
        others.retain(|room| marked.iter().all(|(taken, _)| taken != room));
        self.rng.shuffle(&mut others);
        for &room in &others {
            self.add_obstacle(self.floor(room));
        }
        let item_count = (others.len() / ROOMS_PER_ITEM).max(ITEMS.len());
        for (&room, item) in others.iter().take(item_count).zip(ITEMS.into_iter().cycle()) {
            let Floor { left, top, .. } = self.floor(room);
            self.rows[top][left] = item;
        }
        for (room, letter) in marked {
            let floor = self.floor(room);
            if self.rng.chance(RAISED_MARKS) {
                self.add_mound(floor);
            }
            let (x, y) = floor.middle();
            self.rows[y][x] = letter;
        }
        let (x, y) = self.floor(centre).middle();
        self.rows[y + HILL_OFFSET_METRES][x] = 'H';
    }

    /// Draws one of: a pool, a block, a wall down, a wall across, a line of low cover, a mound, or nothing.
    fn add_obstacle(&mut self, floor: Floor) {
        let inner = floor.inset(MARGIN_METRES);
        let (x, y) = floor.middle();
        match self.rng.below(7) {
            0 => self.fill(inner, '~'),
            1 => self.fill(inner, '#'),
            2 => self.fill(Floor { left: x, right: x, ..inner }, '#'),
            3 => self.fill(Floor { top: y, bottom: y, ..inner }, '#'),
            4 => self.fill(Floor { left: x, right: x, ..inner }, 'o'),
            5 => self.add_mound(floor),
            _ => {}
        }
    }

    /// A mound of two levels, which can be climbed from any side.
    fn add_mound(&mut self, floor: Floor) {
        self.fill(floor.inset(1), '1');
        self.fill(floor.inset(2), '2');
    }

    /// The text of the grid: the left half, the middle column, and the left half reflected with blue's base for red's.
    fn mirrored(&self) -> String {
        let mut text = String::new();
        for row in &self.rows {
            let middle = row.len() / 2;
            text.extend(&row[..=middle]);
            text.extend(row[..middle].iter().rev().map(|&symbol| if symbol == 'R' { 'B' } else { symbol }));
            text.push('\n');
        }
        text
    }
}

/// How many rooms fit in a length, rounded down to an odd number so that one lies in the middle.
fn odd_room_count(metres: usize) -> usize {
    (metres / ROOM_METRES).saturating_sub(1) | 1
}

/// Evenly spaced walls that divide a length into so many rooms, the outer walls included.
fn wall_positions(metres: usize, rooms: usize) -> Vec<usize> {
    (0..=rooms).map(|wall| wall * (metres - 1) / rooms).collect()
}

/// The root of a room's set in a union-find forest, with path halving.
fn find_root(parents: &mut [usize], mut room: usize) -> usize {
    while parents[room] != room {
        parents[room] = parents[parents[room]];
        room = parents[room];
    }
    room
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::maps::parse;
    use crate::mark::Mark;
    use crate::spaces::Survey;

    #[test]
    fn every_size_and_seed_gives_a_fair_map_with_all_its_marks() {
        for (size, seed) in (45..130).chain([200, 301]).zip(1..) {
            let map = parse("generated", &generate(size, seed).unwrap()).unwrap();
            let count = |kind| map.marks.iter().filter(|mark| mark.kind == kind).count();
            assert_eq!(
                [Mark::BASE, Mark::POINT, Mark::SITE, Mark::HILL].map(count),
                [2, 3, 2, 1],
                "{size} {seed}"
            );
            assert_eq!(map.columns(), size | 1);
            let survey = Survey::of(map).unwrap();
            assert!(
                survey.is_mirrored && survey.faults.is_empty() && survey.unfairness.is_empty(),
                "{size} {seed}"
            );
            assert_eq!((survey.trapping_cells, survey.unreachable_cells), (0, 0), "{size} {seed}");
        }
    }

    #[test]
    fn the_seed_decides_the_map() {
        let grid = |seed| generate(80, seed).unwrap().lines().skip(1).collect::<String>();
        assert!(grid(1) == grid(1) && grid(1) != grid(2));
    }
}
