//! What the line-based formats share: numbered lines for errors, and grids with one character to a cell.

use super::{MAX_CELLS, check_size};
use crate::problem::{Location, Problem};

/// Enough for a map that is one cell wide, with its legend, comments and annotations.
const MAX_LINES: usize = 5_000_000;

/// A line that is not blank, without the space around it.
#[derive(Debug, Clone, Copy)]
pub(super) struct Line<'a> {
    pub(super) source: &'a str,
    pub(super) number: usize,
    pub(super) text: &'a str,
}

impl Line<'_> {
    pub(super) fn problem(&self, message: impl std::fmt::Display) -> Problem {
        Problem::new(message).at(Location::line(self.source, self.number, self.text))
    }
}

/// Reads rows of `columns` characters, giving each to `meaning`. `legend` lists those that it knows.
pub(super) fn read_grid<T>(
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

/// The lines of a file that are not blank.
pub(super) fn filled_lines<'a>(source: &'a str, text: &'a str) -> Result<Vec<Line<'a>>, Problem> {
    let all = text.lines().zip(1..).map(|(text, number)| Line { source, number, text: text.trim() });
    let filled = all.filter(|line| !line.text.is_empty());
    if let Some(extra) = filled.clone().nth(MAX_LINES) {
        let problem = extra.problem(format!("the file has more than {MAX_LINES} lines"));
        return Err(problem.help(format!("a map may have at most {MAX_CELLS} cells")));
    }
    Ok(filled.collect())
}
