//! Maps: grids of one-metre cells with heights, and the files that hold them.

mod generate;
mod generate_round;
mod lines;
mod movingai;
mod osm;
mod scenario;
mod text;
mod tiled;
mod town;

use std::collections::BTreeSet;

pub use generate::generate;
pub use generate_round::{default_size, generate_for};
use glam::Vec3;
pub use osm::{Bounds, is_extract, parse_extract};
pub use scenario::{Journey, Scenario, parse_scenario};
pub use text::to_text;
pub use tiled::{TILESET_IMAGE, to_tiled};
pub use town::{Address, TOWN_SEED, TOWN_SIZE, generate_town};

use self::lines::filled_lines;
use crate::mark::Mark;
use crate::problem::{Location, Problem};

/// The most cells that a map may have.
pub const MAX_CELLS: usize = 2048 * 2048;
// These bound the work and the memory that a map can ask for.
const MAX_MARKS: usize = 100_000;
const MAX_KINDS_OF_MARK: usize = 1_000;

/// Each level of floor is this much higher than the last: one step of a ramp.
const METRES_PER_LEVEL: f32 = 0.5;
/// Low cover is this high: just below the chest, so that a body behind it can still be hit.
const COVER_METRES: f32 = 1.2;

/// Gives what to call, and the text of, a file that a map names by its path from the map's own folder.
pub type Opener<'a> = &'a dyn Fn(&str) -> Result<(String, String), Problem>;

/// One square metre of a map.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Cell {
    /// The height of its top, in metres. Sight and shots pass above that.
    pub height: f32,
    /// Whether a body can stand on it.
    pub walkable: bool,
}

impl Cell {
    pub(crate) const WALL: Self = Self { height: f32::INFINITY, walkable: false };
    pub(crate) const WATER: Self = Self { height: 0.0, walkable: false };

    pub(crate) const fn floor(height: f32) -> Self {
        Self { height, walkable: true }
    }

    const fn cover(floor: f32) -> Self {
        Self { height: floor + COVER_METRES, walkable: false }
    }

    /// Whether it is low cover: neither floor, nor wall, nor water.
    pub fn is_cover(self) -> bool {
        !self.walkable && self != Self::WALL && self != Self::WATER
    }

    /// The nearest level, from 0 to 9, to its floor.
    fn level(self) -> usize {
        let floor = if self.is_cover() { self.height - COVER_METRES } else { self.height };
        ((floor / METRES_PER_LEVEL).round() as usize).min(9)
    }
}

/// A grid of cells. `x` counts columns from the left and `y` rows from the top; all outside is wall.
#[derive(Debug, Clone, PartialEq)]
pub struct Map {
    pub(crate) source: String,
    pub(crate) columns: usize,
    pub(crate) cells: Vec<Cell>,
    pub(crate) marks: Vec<Mark>,
    /// Marks that may not be meant for any game, and so are left out where they cannot be reached.
    pub(crate) loose_marks: Vec<Mark>,
    /// Whether bases and the rest are placed for it if it has no bases.
    pub(crate) may_gain_marks: bool,
    /// What is allowed, but most likely not what its author meant.
    pub(crate) notes: Vec<String>,
    pub(crate) annotations: String,
    /// Whether it is a generated town or an OpenStreetMap extract. Those are large, and get cheaper bases and routes.
    pub(crate) is_town: bool,
    pub(crate) addresses: Vec<Address>,
    credit: Option<&'static str>,
}

impl Map {
    /// The square metres on which a body can stand.
    pub fn floor_area(&self) -> f32 {
        self.cells.iter().filter(|cell| cell.walkable).count() as f32
    }

    fn new(source: &str, columns: usize, cells: Vec<Cell>) -> Self {
        Self {
            source: source.to_owned(),
            columns,
            cells,
            marks: Vec::new(),
            loose_marks: Vec::new(),
            may_gain_marks: true,
            notes: Vec::new(),
            annotations: String::new(),
            is_town: false,
            addresses: Vec::new(),
            credit: None,
        }
    }

    /// The same map with these marks.
    pub fn with_marks(&self, marks: &[Mark]) -> Self {
        Self { marks: marks.to_vec(), loose_marks: Vec::new(), ..self.clone() }
    }

    /// What its file is called, and its annotations: TOML in which each line has the number that it has there.
    pub fn annotations(&self) -> (&str, &str) {
        (&self.source, &self.annotations)
    }

    /// The places where things can happen, if it is a town. In an arena's map, all of them are playable.
    pub fn addresses(&self) -> &[Address] {
        &self.addresses
    }

    /// Whom to credit wherever the map is drawn.
    pub fn credit(&self) -> Option<&str> {
        self.credit
    }

    /// Its size along `x`.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// Its size along `y`.
    pub fn rows(&self) -> usize {
        self.cells.len() / self.columns
    }

    /// The cell at a column and row.
    pub fn cell(&self, column: i32, row: i32) -> Cell {
        self.index(column, row).map_or(Cell::WALL, |index| self.cells[index])
    }

    pub(crate) fn index(&self, column: i32, row: i32) -> Option<usize> {
        let column = usize::try_from(column).ok()?;
        let row = usize::try_from(row).ok()?;
        let index = row * self.columns + column;
        (column < self.columns && index < self.cells.len()).then_some(index)
    }

    pub(crate) fn index_at(&self, point: Vec3) -> Option<usize> {
        self.index(cell_coordinate(point.x), cell_coordinate(point.y))
    }

    pub(crate) fn column_and_row(&self, index: usize) -> (i32, i32) {
        ((index % self.columns) as i32, (index / self.columns) as i32)
    }

    /// The middle of a cell's top.
    pub(crate) fn centre(&self, index: usize) -> Vec3 {
        let (column, row) = self.column_and_row(index);
        Vec3::new(column as f32 + 0.5, row as f32 + 0.5, self.cells[index].height)
    }
}

/// The column or row of a coordinate. Cheaper than `floor`; all that is negative is outside alike.
pub(crate) fn cell_coordinate(coordinate: f32) -> i32 {
    if coordinate >= 0.0 { coordinate as i32 } else { -1 }
}

/// Reads a map that needs no other file.
pub fn parse(source: &str, text: &str) -> Result<Map, Problem> {
    parse_with(source, text, &|path| Err(Problem::new(format!("`{path}` cannot be opened from here"))))
}

/// Reads a map in Greenroom's text format, Moving AI's or Tiled's, told apart by how they begin.
/// `source` names the file in errors.
pub fn parse_with(source: &str, text: &str, open: Opener) -> Result<Map, Problem> {
    let text = text.trim_start_matches('\u{feff}');
    let start = text.trim_start();
    let map = if start.starts_with(['<', '{']) {
        tiled::parse(source, text, open)
    } else if start.get(.."type ".len()).is_some_and(|word| word.eq_ignore_ascii_case("type ")) {
        movingai::parse(source, &filled_lines(source, text)?)
    } else {
        text::parse(source, &filled_lines(source, text)?)
    };
    let mut map = map.and_then(check_marks).map_err(|problem| problem.at(Location::whole(source)))?;
    // A map that was converted from an extract has the credit in a comment or a property.
    if text.contains(osm::CREDIT) {
        map.credit = Some(osm::CREDIT);
    }
    Ok(map)
}

fn check_marks(map: Map) -> Result<Map, Problem> {
    if map.marks.len() + map.loose_marks.len() > MAX_MARKS {
        return Err(Problem::new(format!("the map has more than {MAX_MARKS} marks")).help("remove some"));
    }
    let kinds: BTreeSet<_> = map.marks.iter().chain(&map.loose_marks).map(|mark| mark.kind).collect();
    if kinds.len() > MAX_KINDS_OF_MARK {
        let problem = Problem::new(format!("the map has more than {MAX_KINDS_OF_MARK} kinds of mark"));
        return Err(problem.help("give marks that are alike one kind, which in Tiled is their class"));
    }
    Ok(map)
}

fn check_size(columns: usize, rows: usize) -> Result<(), Problem> {
    if rows.saturating_mul(columns) > MAX_CELLS {
        let problem = Problem::new(format!("a map of {columns} by {rows} cells is too large"));
        return Err(problem.help(format!("a map may have at most {MAX_CELLS} cells")));
    }
    Ok(())
}
