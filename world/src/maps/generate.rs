//! Fair maps from a seed. The left half is made of rooms, and the right half is its mirror.
//!
//! Every room keeps a clear margin, and a tree of doors joins them all, so every place can be reached.

use super::text::STANDARD_LEGEND;
use crate::problem::Problem;
use crate::rng::Rng;

/// The widths that can be asked for, in metres.
pub const SIZES: std::ops::RangeInclusive<usize> = 45..=2047;
const ROOM_METRES: usize = 11;
const DOOR_METRES: usize = 3;
/// The share of the walls between rooms that get a door that they do not need, or are left out.
const SPARE_DOORS: f64 = 0.35;
const OPENINGS: f64 = 0.3;
const ROOMS_PER_ITEM: usize = 4;

type Room = (usize, usize);

/// The floor of a room, from its first cell to its last.
#[derive(Clone, Copy)]
struct Floor {
    left: usize,
    top: usize,
    right: usize,
    bottom: usize,
}

impl Floor {
    fn middle(self) -> (usize, usize) {
        ((self.left + self.right) / 2, (self.top + self.bottom) / 2)
    }
}

struct Plan {
    rows: Vec<Vec<char>>,
    /// Where the walls between rooms run. The last column of rooms straddles the mirror.
    walls: [Vec<usize>; 2],
    rng: Rng,
}

/// The text of a map about `size` metres wide and half as deep. The same size and seed give the same map.
pub fn generate(size: usize, seed: u64) -> Result<String, Problem> {
    Problem::check_range("size", size, SIZES)?;
    let mut plan = Plan::new(size | 1, seed);
    plan.join_rooms();
    plan.furnish();
    let legend = STANDARD_LEGEND.map(|(letter, kind)| format!("{letter} = {kind}\n")).concat();
    Ok(format!("// Generated, with size {size} and seed {seed}.\n\n{legend}\n{}", plan.mirrored()))
}

impl Plan {
    fn new(width: usize, seed: u64) -> Self {
        let depth = (width / 2).max(31);
        let [across, down] = [(width, 5), (depth, 3)]
            .map(|(metres, least)| ((metres / ROOM_METRES).saturating_sub(1) | 1).max(least));
        let lines = |metres: usize, rooms: usize| {
            (0..=rooms).map(|line| line * (metres - 1) / rooms).collect::<Vec<_>>()
        };
        let mut columns = lines(width, across);
        columns.truncate(across / 2 + 1);
        columns.push(width - 1 - columns[across / 2]);
        let mut plan = Self {
            rows: vec![vec!['#'; width]; depth],
            walls: [columns, lines(depth, down)],
            rng: Rng::stream(seed, "map", ""),
        };
        plan.rooms().into_iter().for_each(|room| plan.fill(plan.floor(room), '.'));
        plan
    }

    fn last_room(&self) -> Room {
        (self.walls[0].len() - 2, self.walls[1].len() - 2)
    }

    fn rooms(&self) -> Vec<Room> {
        let (middle, bottom) = self.last_room();
        (0..=bottom).flat_map(|row| (0..=middle).map(move |column| (column, row))).collect()
    }

    fn floor(&self, (column, row): Room) -> Floor {
        let [across, down] = &self.walls;
        Floor {
            left: across[column] + 1,
            top: down[row] + 1,
            right: across[column + 1] - 1,
            bottom: down[row + 1] - 1,
        }
    }

    fn fill(&mut self, Floor { left, top, right, bottom }: Floor, symbol: char) {
        self.rows[top..=bottom].iter_mut().for_each(|row| row[left..=right].fill(symbol));
    }

    fn shuffled<T>(&mut self, mut items: Vec<T>) -> Vec<T> {
        (1..items.len()).rev().for_each(|last| items.swap(last, self.rng.below(last + 1)));
        items
    }

    /// Kruskal's tree, and then more doors. A base always has all of its own, so that it cannot be sealed off.
    fn join_rooms(&mut self) {
        let (middle, bottom) = self.last_room();
        let neighbours =
            |(column, row): Room| [((column, row), (column + 1, row)), ((column, row), (column, row + 1))];
        let pairs = self
            .rooms()
            .into_iter()
            .flat_map(neighbours)
            .filter(|(_, to)| to.0 <= middle && to.1 <= bottom)
            .collect();
        let mut parents: Vec<usize> = (0..self.rooms().len()).collect();
        for (from, to) in self.shuffled(pairs) {
            let [one, other] =
                [from, to].map(|(column, row)| root(&mut parents, row * (middle + 1) + column));
            parents[one] = other;
            if one != other
                || from.0 == 0
                || to.0 == middle && from.0 != middle
                || self.rng.chance(SPARE_DOORS)
            {
                self.open(from, to);
            }
        }
    }

    fn open(&mut self, from: Room, to: Room) {
        let (floor, is_across) = (self.floor(from), from.1 == to.1);
        let (mut first, mut last) =
            if is_across { (floor.top, floor.bottom) } else { (floor.left, floor.right) };
        if !self.rng.chance(OPENINGS) {
            // Only the left half is kept, so a door in the middle column must start there.
            let latest = if !is_across && from.0 == self.last_room().0 {
                floor.middle().0 - 1
            } else {
                last + 1 - DOOR_METRES
            };
            first += self.rng.below(latest - first + 1);
            last = first + DOOR_METRES - 1;
        }
        let gap = match is_across {
            true => Floor { left: floor.right + 1, right: floor.right + 1, top: first, bottom: last },
            false => Floor { top: floor.bottom + 1, bottom: floor.bottom + 1, left: first, right: last },
        };
        self.fill(gap, '.');
    }

    fn furnish(&mut self) {
        let (middle, bottom) = self.last_room();
        let (base, point) =
            ((0, self.rng.below(bottom + 1)), (middle.div_ceil(2), self.rng.below(bottom + 1)));
        let marked = [
            (base, 'R'),
            (point, 'P'),
            ((middle, 0), 'S'),
            ((middle, bottom), 'S'),
            ((middle, bottom / 2), 'P'),
        ];
        let others =
            self.rooms().into_iter().filter(|room| marked.iter().all(|(taken, _)| taken != room)).collect();
        let others = self.shuffled(others);
        others.iter().for_each(|&room| self.obstruct(self.floor(room)));
        let items = ['h', 'f', 'a', 'l'].into_iter().cycle().take((others.len() / ROOMS_PER_ITEM).max(4));
        for (&room, item) in others.iter().zip(items) {
            let Floor { left, top, .. } = self.floor(room);
            self.rows[top][left] = item;
        }
        for (room, letter) in marked {
            let floor = self.floor(room);
            if self.rng.chance(0.4) {
                self.raise(floor);
            }
            let (x, y) = floor.middle();
            self.rows[y][x] = letter;
        }
        let (x, y) = self.floor((middle, bottom / 2)).middle();
        self.rows[y + 2][x] = 'H';
    }

    fn obstruct(&mut self, floor: Floor) {
        let inner = Floor {
            left: floor.left + 2,
            top: floor.top + 2,
            right: floor.right - 2,
            bottom: floor.bottom - 2,
        };
        let (x, y) = floor.middle();
        match self.rng.below(7) {
            0 => self.fill(inner, '~'),
            1 => self.fill(inner, '#'),
            2 => self.fill(Floor { left: x, right: x, ..inner }, '#'),
            3 => self.fill(Floor { top: y, bottom: y, ..inner }, '#'),
            4 => self.fill(Floor { left: x, right: x, ..inner }, 'o'),
            5 => self.raise(floor),
            _ => {}
        }
    }

    /// A mound that can be climbed from any side.
    fn raise(&mut self, Floor { left, top, right, bottom }: Floor) {
        for (inset, level) in [(1, '1'), (2, '2')] {
            self.fill(
                Floor { left: left + inset, top: top + inset, right: right - inset, bottom: bottom - inset },
                level,
            );
        }
    }

    fn mirrored(&self) -> String {
        let row = |row: &Vec<char>| {
            let (half, axis) = (&row[..row.len() / 2], row[row.len() / 2]);
            let reflected = half.iter().rev().map(|&symbol| if symbol == 'R' { 'B' } else { symbol });
            half.iter().copied().chain([axis]).chain(reflected).chain(['\n']).collect::<String>()
        };
        self.rows.iter().map(row).collect()
    }
}

fn root(parents: &mut [usize], mut room: usize) -> usize {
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
