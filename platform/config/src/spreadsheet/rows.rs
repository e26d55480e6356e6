//! One pass over a file's rows, and the cells of one row.

use std::fmt::Display;

use csv::{Reader, ReaderBuilder, StringRecord};
use greenroom_world::Problem;

use super::{Decimal, Heading, Number, Spreadsheet, is_missing, is_number};

pub(super) const MAX_ROW_BYTES: usize = 1 << 20;

pub(super) fn reader(text: &str, delimiter: u8) -> Reader<&[u8]> {
    ReaderBuilder::new().has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes())
}

/// Files that were joined end to end have a byte order mark where each began.
pub(super) fn trim(cell: &str) -> &str {
    cell.trim_matches(|letter: char| letter.is_whitespace() || letter == '\u{feff}')
}

/// A cursor over the rows of data. It is not an iterator, since each row borrows from it.
pub struct Rows<'a> {
    sheet: &'a Spreadsheet,
    reader: Reader<&'a [u8]>,
    /// Reused for each row, to avoid an allocation.
    cells: StringRecord,
    lines_before_headings: usize,
    full_rows: usize,
    short_rows: usize,
}

/// One row of data.
pub struct Row<'a> {
    sheet: &'a Spreadsheet,
    cells: &'a StringRecord,
    /// The line of the file on which the row starts, counted from 1.
    pub line: usize,
    /// The text of the file after the row.
    rest: &'a str,
    is_cut_off: bool,
}

impl<'a> Rows<'a> {
    pub(super) fn new(sheet: &'a Spreadsheet) -> Self {
        let (titles, table) = sheet.text.split_at(sheet.start);
        Self {
            sheet,
            reader: reader(table, sheet.delimiter),
            cells: StringRecord::new(),
            lines_before_headings: titles.matches('\n').count(),
            full_rows: 0,
            short_rows: 0,
        }
    }

    /// The next row, or `None` at the end of the file.
    pub fn next_row(&mut self) -> Result<Option<Row<'_>>, Problem> {
        let sheet = self.sheet;
        let table = &sheet.text[sheet.start..];
        loop {
            let position = self.reader.position().clone();
            if !self.reader.read_record(&mut self.cells).map_err(|error| sheet.problem(error))? {
                return Ok(None);
            }
            // The reader skips blank lines, and counts them as part of the row after them.
            let from_here = &table.as_bytes()[position.byte() as usize..];
            let blank_lines = from_here.iter().take_while(|&&byte| byte == b'\n').count();
            let line = self.lines_before_headings + position.line() as usize + blank_lines;
            if self.cells.iter().all(|cell| trim(cell).is_empty()) || self.is_headings(line)? {
                continue;
            }
            if self.cells.len() < sheet.headings.len() {
                self.short_rows += 1;
            } else {
                self.full_rows += 1;
            }
            let rest = table.get(self.reader.position().byte() as usize..).unwrap_or_default();
            let is_only_short_row =
                self.cells.len() < sheet.headings.len() && self.short_rows == 1 && self.full_rows > 0;
            let is_cut_off = is_only_short_row && rest.is_empty() && !table.ends_with('\n');
            return Ok(Some(Row { sheet, cells: &self.cells, line, rest, is_cut_off }));
        }
    }

    /// Whether the row is the headings, which joined files repeat. Other headings would change what the
    /// columns mean.
    fn is_headings(&self, line: usize) -> Result<bool, Problem> {
        let Spreadsheet { headings, telling_columns: [first, second], .. } = self.sheet;
        // This test is for speed: in most files the second is the time, and so a number.
        if is_number(trim(self.cells.get(*second).unwrap_or_default())) {
            return Ok(false);
        }
        // A byte order mark in front of a quote makes the quotes part of the cell.
        let name_of = |cell: &str| Heading::new(trim(cell).trim_matches('"')).name;
        let names: Vec<String> = self.cells.iter().map(name_of).collect();
        let has = |column: usize| names.contains(&name_of(&headings[column].written));
        if !has(*first) || !has(*second) {
            return Ok(false);
        }
        let is_same = |(name, heading): (&String, &Heading)| *name == name_of(&heading.written);
        if names.iter().zip(headings).all(is_same) {
            return Ok(true);
        }
        let problem = self.sheet.problem_on_line(line, "these headings differ from the first ones");
        Err(problem.help("put each table in a file of its own"))
    }
}

impl Row<'_> {
    /// The trimmed text of a cell. A cell that the row lacks is empty.
    pub fn text(&self, column: usize) -> &str {
        trim(self.cells.get(column).unwrap_or_default())
    }

    /// The trimmed text of each cell.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(trim)
    }

    /// The number in a cell, or `None` for a missing value. Any other text is an error.
    pub fn number(&self, column: usize, mark: Decimal) -> Result<Option<Number>, Problem> {
        let text = self.text(column);
        let number = Number::parse(text, mark);
        if number.is_some() || is_missing(text) {
            return Ok(number);
        }
        let example = if mark == Decimal::Comma { "1,5" } else { "1.5" };
        let problem =
            self.problem(format!("`{text}` in the column `{}` is not a number", self.heading(column)));
        Err(problem.help(format!("give a plain one, as in {example}, or leave the cell empty")))
    }

    /// A column's heading, in the form by which headings are compared.
    pub fn heading(&self, column: usize) -> &str {
        &self.sheet.headings[column].name
    }

    pub(super) fn agent_column(&self) -> usize {
        self.sheet.keys.agent
    }

    pub(super) fn is_last(&self) -> bool {
        self.rest.chars().all(|letter| letter.is_whitespace() || letter == char::from(self.sheet.delimiter))
    }

    /// Refuses a row whose cells may not be under their headings, or may not be whole.
    pub fn check_width(&self) -> Result<(), Problem> {
        if self.is_too_wide() {
            let problem = self.problem("this row has more cells than there are headings");
            return Err(
                problem.help("put quotes round any cell that has the separator in it, as a decimal comma")
            );
        }
        if self.is_cut_off {
            let problem =
                self.problem("the file seems to be cut off, since only its last row lacks some cells");
            return Err(problem.help("complete the row, or remove it"));
        }
        Ok(())
    }

    pub(super) fn is_too_wide(&self) -> bool {
        (self.sheet.headings.len()..self.cells.len()).any(|column| !self.text(column).is_empty())
    }

    /// An error about this row.
    pub fn problem(&self, message: impl Display) -> Problem {
        self.sheet.problem_on_line(self.line, message)
    }

    /// The error for a cell that must not be empty.
    pub fn lacks(&self, column: usize) -> Problem {
        self.problem(format!("this row has no `{}`", self.heading(column)))
            .help("fill it in, or remove the row")
    }
}
