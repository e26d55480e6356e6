//! A town from a seed: an uneven grid of streets, cut out of solid buildings and bent round a river.

use std::f64::consts::TAU;
use std::ops::RangeInclusive;

use glam::DVec2;

use super::{Canvas, FIRE_STATION, HOSPITAL, Land, POLICE_STATION, Sketch, Street};
use crate::maps::Map;
use crate::problem::Problem;
use crate::rng::Rng;

/// The width of the built-in town, in metres.
pub const TOWN_SIZE: usize = 600;
/// The seed of the built-in town.
pub const TOWN_SEED: u64 = 1;
const SIZES: RangeInclusive<usize> = 200..=2000;
/// A town's depth, as a share of its width.
const DEPTH_SHARE: f64 = 0.75;

/// The mean distance between two streets.
const BLOCK_METRES: f64 = 64.0;
/// Even the smallest town has a river with a street on each side, and two bridges.
const MIN_BLOCKS: usize = 4;
/// A whole street may lie this share of a block off its even place, and each of its crossings a little more.
const STREET_SHIFT: f64 = 0.17;
const CROSSING_SHIFT: f64 = 0.07;
const STREET_METRES: (f64, f64) = (8.0, 12.0);
const MAIN_STREET_METRES: f64 = 17.0;
/// One street in this many is a main street. Those that meet the river have bridges.
const STREETS_PER_MAIN: usize = 3;
/// The chance that a stretch of a side street is built over, which merges two blocks.
const MERGE_CHANCE: f64 = 0.25;
const BLOCKS_PER_PARK: usize = 30;
/// The width of the pond that every second park has, as a share of the park's diagonal.
const POND_SHARE: f64 = 0.2;

const RIVER_METRES: f64 = 20.0;
const QUAY_METRES: f64 = 9.0;
/// The river swings this far to each side, once in this length. Streets swing less the farther off they are.
const MEANDER_METRES: f64 = 24.0;
const MEANDER_LENGTH_METRES: f64 = 420.0;
const MEANDER_REACH_METRES: f64 = 110.0;
/// A stretch of street is drawn as this many straight pieces, so that it bends.
const PIECES: usize = 4;

/// A town at least this wide has a second hospital.
const TWO_HOSPITALS_METRES: usize = 900;

const STREET_NAMES: [&str; 32] = [
    "Mill", "Church", "Market", "Station", "Castle", "Garden", "School", "Baker", "Orchard", "Chapel",
    "Abbey", "Elm", "Oak", "Maple", "Willow", "Cedar", "King", "Queen", "Tanner", "Cooper", "Weaver",
    "Mason", "Foundry", "Granary", "College", "Meadow", "Spring", "Tower", "Union", "Vine", "Well", "Linden",
];

/// A crossing of two streets, by their numbers from the left and from the top.
type Crossing = (usize, usize);

/// The grid of streets. Its outermost lines are the town's edges, and are not drawn.
struct Layout {
    /// The position of each crossing before bending, by column and then row.
    crossings: Vec<Vec<DVec2>>,
    /// How many blocks there are across and down.
    blocks: (usize, usize),
    /// The column that is a river, and not a street.
    river: usize,
    meander_phase: f64,
}

/// A town that is `size` metres wide. The same size and seed give the same town.
pub fn generate_town(size: usize, seed: u64) -> Result<Map, Problem> {
    Problem::check_range("size", size, SIZES)?;
    let mut rng = Rng::stream(seed, "town", "");
    let mut sketch = Sketch::new(Canvas::new(size, (size as f64 * DEPTH_SHARE) as usize, Land::Building));
    let layout = Layout::new(sketch.canvas.size(), &mut rng);
    draw_streets(&mut sketch, &layout, &mut rng);
    draw_parks(&mut sketch.canvas, &layout, &mut rng);
    draw_river(&mut sketch, &layout);
    place_services(&mut sketch, &mut rng);
    Ok(sketch.into_map("town"))
}

impl Layout {
    fn new(size: DVec2, rng: &mut Rng) -> Self {
        let [across, down] =
            [size.x, size.y].map(|metres| ((metres / BLOCK_METRES) as usize).max(MIN_BLOCKS));
        let block = size / DVec2::new(across as f64, down as f64);
        let mut lines = |count: usize| -> Vec<f64> {
            (0..=count).map(|line| line as f64 + either_way(rng, STREET_SHIFT)).collect()
        };
        let columns = lines(across);
        let rows = lines(down);
        let mut crossings = vec![Vec::new(); columns.len()];
        for (column, &x) in columns.iter().enumerate() {
            for (row, &y) in rows.iter().enumerate() {
                let x = on_edge(column, across).unwrap_or(x + either_way(rng, CROSSING_SHIFT));
                let y = on_edge(row, down).unwrap_or(y + either_way(rng, CROSSING_SHIFT));
                crossings[column].push(DVec2::new(x, y) * block);
            }
        }
        let river = (across / 3 + rng.below(across / 3 + 1)).clamp(2, across - 2);
        Self { crossings, blocks: (across, down), river, meander_phase: rng.unit() * TAU }
    }

    /// The bent line through some crossings.
    fn line(&self, crossings: &[Crossing]) -> Vec<DVec2> {
        let points: Vec<DVec2> = crossings.iter().map(|&(column, row)| self.crossings[column][row]).collect();
        let mut line = Vec::new();
        for ends in points.windows(2) {
            line.extend((0..PIECES).map(|piece| ends[0].lerp(ends[1], piece as f64 / PIECES as f64)));
        }
        line.extend(points.last());
        line.into_iter().map(|point| self.bend(point)).collect()
    }

    fn bend(&self, point: DVec2) -> DVec2 {
        let from_river = (point.x - self.crossings[self.river][0].x) / MEANDER_REACH_METRES;
        let swing = libm::sin(self.meander_phase + TAU * point.y / MEANDER_LENGTH_METRES);
        point + DVec2::X * MEANDER_METRES * swing / (1.0 + from_river * from_river)
    }

    /// The crossings of a street that runs down.
    fn column(&self, column: usize) -> Vec<Crossing> {
        (0..=self.blocks.1).map(|row| (column, row)).collect()
    }

    /// The crossings of a street that runs across.
    fn row(&self, row: usize) -> Vec<Crossing> {
        (0..=self.blocks.0).map(|column| (column, row)).collect()
    }

    fn is_main_column(&self, column: usize) -> bool {
        column.abs_diff(self.river) % STREETS_PER_MAIN == STREETS_PER_MAIN - 1
    }

    fn is_main_row(&self, row: usize) -> bool {
        row % STREETS_PER_MAIN == STREETS_PER_MAIN - 1
    }

    /// One street near the middle has a bridge too, so that even the smallest town has two.
    fn has_bridge(&self, row: usize) -> bool {
        self.is_main_row(row) || row == self.blocks.1 / 2 + 1
    }
}

/// Where the first or last line of the grid lies, in blocks. It is outside, so that streets run off the map.
fn on_edge(line: usize, blocks: usize) -> Option<f64> {
    match line {
        0 => Some(-STREET_SHIFT),
        _ if line == blocks => Some(blocks as f64 + STREET_SHIFT),
        _ => None,
    }
}

fn either_way(rng: &mut Rng, most: f64) -> f64 {
    (2.0 * rng.unit() - 1.0) * most
}

fn draw_streets(sketch: &mut Sketch, layout: &Layout, rng: &mut Rng) {
    let (across, down) = layout.blocks;
    let mut streets = Vec::new();
    for (column, name) in (1..across).zip(names(rng)).filter(|&(column, _)| column != layout.river) {
        let is_main = layout.is_main_column(column);
        streets.push((
            layout.column(column),
            is_main,
            format!("{name} {}", if is_main { "Avenue" } else { "Lane" }),
        ));
    }
    for (row, name) in (1..down).zip(names(rng)) {
        let is_main = layout.is_main_row(row);
        streets.push((
            layout.row(row),
            is_main,
            format!("{name} {}", if is_main { "Road" } else { "Street" }),
        ));
    }
    // A crossing loses at most one of its four stretches, so that merging makes no dead end.
    let mut reduced: Vec<Crossing> = layout.column(layout.river);
    for (crossings, is_main, name) in streets {
        let (narrowest, widest) = STREET_METRES;
        let width = if is_main { MAIN_STREET_METRES } else { narrowest + rng.unit() * (widest - narrowest) };
        for stretch in crossings.windows(2) {
            if !is_main && rng.chance(MERGE_CHANCE) && !stretch.iter().any(|end| reduced.contains(end)) {
                reduced.extend(stretch);
                continue;
            }
            let centre_line = layout.line(stretch);
            sketch.canvas.stroke(&centre_line, width, Land::Open);
            sketch.streets.push(Street { name: name.clone(), centre_line });
        }
    }
}

fn names(rng: &mut Rng) -> [&'static str; STREET_NAMES.len()] {
    let mut names = STREET_NAMES;
    rng.shuffle(&mut names);
    names
}

/// Clears some inner blocks, as squares and parks.
fn draw_parks(canvas: &mut Canvas, layout: &Layout, rng: &mut Rng) {
    let (across, down) = layout.blocks;
    let mut blocks = Vec::new();
    for column in 1..across - 1 {
        blocks.extend((1..down - 1).map(|row| (column, row)));
    }
    rng.shuffle(&mut blocks);
    for (index, &(left, top)) in blocks.iter().take((across * down / BLOCKS_PER_PARK).max(1)).enumerate() {
        let outline =
            layout.line(&[(left, top), (left + 1, top), (left + 1, top + 1), (left, top + 1), (left, top)]);
        let corner = outline[0];
        let opposite = outline[2 * PIECES];
        canvas.fill(&[outline], Land::Open);
        let is_by_river = left == layout.river || left + 1 == layout.river;
        if index % 2 == 1 && !is_by_river {
            let pond = [corner.lerp(opposite, 0.45), corner.lerp(opposite, 0.55)];
            canvas.stroke(&pond, POND_SHARE * corner.distance(opposite), Land::Water);
        }
    }
}

fn draw_river(sketch: &mut Sketch, layout: &Layout) {
    let course = layout.line(&layout.column(layout.river));
    sketch.canvas.stroke(&course, RIVER_METRES + 2.0 * QUAY_METRES, Land::Open);
    sketch.canvas.stroke(&course, RIVER_METRES, Land::Water);
    for (name, side) in [("West Quay", -DVec2::X), ("East Quay", DVec2::X)] {
        let centre_line =
            course.iter().map(|point| point + side * (RIVER_METRES + QUAY_METRES) / 2.0).collect();
        sketch.streets.push(Street { name: name.to_owned(), centre_line });
    }
    for row in (1..layout.blocks.1).filter(|&row| layout.has_bridge(row)) {
        let bridge = layout.line(&layout.row(row)[layout.river - 1..=layout.river + 1]);
        let width = if layout.is_main_row(row) { MAIN_STREET_METRES } else { STREET_METRES.0 };
        sketch.canvas.stroke(&bridge, width, Land::Open);
    }
}

/// Spreads the services evenly round the middle of the town, half way to its edge.
fn place_services(sketch: &mut Sketch, rng: &mut Rng) {
    let mut kinds = vec![HOSPITAL, FIRE_STATION, POLICE_STATION];
    if sketch.canvas.columns() >= TWO_HOSPITALS_METRES {
        kinds.insert(2, HOSPITAL);
    }
    let middle = sketch.canvas.size() / 2.0;
    let first_angle = rng.unit() * TAU;
    for (index, &kind) in kinds.iter().enumerate() {
        let angle = first_angle + TAU * index as f64 / kinds.len() as f64;
        let wanted = middle + middle / 2.0 * DVec2::new(libm::cos(angle), libm::sin(angle));
        // The middle of a stretch of street, which keeps a mark out of parks and crossings.
        let places = sketch.streets.iter().map(|street| street.centre_line[PIECES / 2]);
        let nearest = places.min_by(|one, other| one.distance(wanted).total_cmp(&other.distance(wanted)));
        sketch.services.push((kind, nearest.unwrap_or(wanted)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::maps::town::tests::check_town;

    #[test]
    fn the_built_in_town_has_its_services_and_a_few_hundred_addresses() {
        let map = generate_town(TOWN_SIZE, TOWN_SEED).unwrap();
        let kinds: Vec<_> = map.loose_marks.iter().map(|mark| mark.kind).collect();
        assert_eq!(kinds, [HOSPITAL, FIRE_STATION, POLICE_STATION]);
        assert!((200..=300).contains(&map.addresses().len()), "{}", map.addresses().len());
        assert!(map == generate_town(TOWN_SIZE, TOWN_SEED).unwrap());
        assert!(map != generate_town(TOWN_SIZE, TOWN_SEED + 1).unwrap());
        check_town(map);
    }

    #[test]
    fn every_street_of_every_town_can_be_reached() {
        for seed in 0..24 {
            let size = 200 + 31 * seed as usize;
            let map = generate_town(size, seed).unwrap();
            assert_eq!(map.loose_marks.len(), if size < TWO_HOSPITALS_METRES { 3 } else { 4 });
            let floor = map.cells.iter().filter(|cell| cell.walkable).count();
            assert_eq!(check_town(map).playable_cells, floor, "size {size}, seed {seed}");
        }
    }

    #[test]
    fn a_size_out_of_range_is_refused() {
        assert!(generate_town(80, 1).unwrap_err().to_string().contains("from 200 to 2000"));
    }
}
