//! Maps: grids of one-metre cells with heights, and the files that hold them.

mod movingai;
mod text;

use glam::Vec3;

use crate::spaces::Mark;
use crate::{Location, Problem};

/// The most cells that a map may have.
pub const MAX_CELLS: usize = 2048 * 2048;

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
}

/// A grid of cells. `x` counts columns from the left and `y` rows from the top; all outside is wall.
#[derive(Debug, Clone, PartialEq)]
pub struct Map {
    pub(crate) source: String,
    pub(crate) columns: usize,
    pub(crate) cells: Vec<Cell>,
    pub(crate) marks: Vec<Mark>,
}

impl Map {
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

/// Reads a map in Greenroom's text format or Moving AI's, told apart by the first line.
/// `source` names the file in errors.
pub fn parse(source: &str, text: &str) -> Result<Map, Problem> {
    let lines = text.trim_start_matches('\u{feff}').lines().enumerate();
    let lines: Vec<Line> = (lines.map(|(index, text)| Line { source, number: index + 1, text: text.trim() }))
        .filter(|line| !line.text.is_empty())
        .collect();
    let map = match lines.first() {
        Some(first) if first.text.to_lowercase().starts_with("type ") => movingai::parse(source, &lines),
        _ => text::parse(source, &lines),
    };
    map.map_err(|problem| problem.at(Location::whole(source)))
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
    if rows.len().saturating_mul(columns) > MAX_CELLS {
        let problem = Problem::new(format!("a map of {columns} by {} cells is too large", rows.len()));
        return Err(problem.help(format!("a map may have at most {MAX_CELLS} cells")));
    }
    let mut cells = Vec::new();
    for row in rows {
        for (column, symbol) in row.text.chars().enumerate() {
            let unknown =
                || row.problem(format!("`{symbol}` in column {} is not a kind of cell", column + 1));
            cells.push(meaning(symbol).ok_or_else(|| unknown().help(format!("use {legend}")))?);
        }
        let length = row.text.chars().count();
        if length != columns {
            let problem = row.problem(format!("this row has {length} cells, but the map is {columns} wide"));
            return Err(problem.help(format!("make every row {columns} cells long")));
        }
    }
    Ok(cells)
}
