//! Maps: grids of one-metre cells with heights, and the files that hold them.

mod generate;
mod movingai;
mod scenario;
mod text;
mod tiled;

use std::collections::BTreeSet;

use glam::Vec3;

pub use generate::generate;
pub use scenario::{Journey, Scenario, parse_scenario};
pub use text::to_text;
pub use tiled::{TILESET_IMAGE, to_tiled};

use crate::mark::Mark;
use crate::problem::{Location, Problem};

/// The most cells that a map may have.
pub const MAX_CELLS: usize = 2048 * 2048;
const MAX_MARKS: usize = 100_000;
const MAX_KINDS_OF_MARK: usize = 1_000;
/// Enough for a map that is one cell wide, with its legend, comments and annotations.
const MAX_LINES: usize = 5_000_000;

/// Each level of floor is this much higher than the last: one step of a ramp.
const METRES_PER_LEVEL: f32 = 0.5;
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
}

impl Map {
    fn new(source: &str, columns: usize, cells: Vec<Cell>) -> Self {
        let (marks, loose_marks, notes, annotations) = Default::default();
        Self {
            source: source.to_owned(),
            columns,
            cells,
            marks,
            loose_marks,
            may_gain_marks: true,
            notes,
            annotations,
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
        let (column, row) = (usize::try_from(column).ok()?, usize::try_from(row).ok()?);
        Some(row * self.columns + column).filter(|&index| column < self.columns && index < self.cells.len())
    }

    pub(crate) fn index_at(&self, point: Vec3) -> Option<usize> {
        self.index(whole(point.x), whole(point.y))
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
pub(crate) fn whole(coordinate: f32) -> i32 {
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
    let map = match text.trim_start() {
        start if start.starts_with(['<', '{']) => tiled::parse(source, text, open),
        start if start.get(..5).is_some_and(|word| word.eq_ignore_ascii_case("type ")) => {
            movingai::parse(source, &lines(source, text)?)
        }
        _ => text::parse(source, &lines(source, text)?),
    };
    map.and_then(check_marks).map_err(|problem| problem.at(Location::whole(source)))
}

fn lines<'a>(source: &'a str, text: &'a str) -> Result<Vec<Line<'a>>, Problem> {
    let all = text.lines().zip(1..).map(|(text, number)| Line { source, number, text: text.trim() });
    let filled = all.filter(|line| !line.text.is_empty());
    if let Some(extra) = filled.clone().nth(MAX_LINES) {
        let problem = extra.problem(format!("the file has more than {MAX_LINES} lines"));
        return Err(problem.help(format!("a map may have at most {MAX_CELLS} cells")));
    }
    Ok(filled.collect())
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

/// A line that is not blank, without the space around it.
#[derive(Debug, Clone, Copy)]
struct Line<'a> {
    source: &'a str,
    number: usize,
    text: &'a str,
}

impl Line<'_> {
    fn problem(&self, message: impl std::fmt::Display) -> Problem {
        Problem::new(message).at(Location::line(self.source, self.number, self.text))
    }
}

/// Reads rows of `columns` characters, giving each to `meaning`. `legend` lists those that it knows.
fn read_grid<T>(
    rows: &[Line],
    columns: usize,
    legend: &str,
    meaning: impl Fn(char) -> Option<T>,
) -> Result<Vec<T>, Problem> {
    check_size(columns, rows.len())?;
    let mut cells = Vec::new();
    for row in rows {
        for (column, symbol) in row.text.chars().enumerate() {
            let unknown =
                || row.problem(format!("`{symbol}` in column {} is not a kind of cell", column + 1));
            let cell = meaning(symbol).ok_or_else(|| unknown().help(format!("use {legend}")))?;
            // A row that is too long is refused below, and might not fit in memory.
            if column < columns {
                cells.push(cell);
            }
        }
        let length = row.text.chars().count();
        if length != columns {
            let problem = row.problem(format!("this row has {length} cells, but the map is {columns} wide"));
            let is_last = rows.last().is_some_and(|last| last.number == row.number) && length < columns;
            let guess = if is_last { "the file may be cut short; " } else { "" };
            return Err(problem.help(format!("{guess}make every row {columns} cells long")));
        }
    }
    Ok(cells)
}
