//! A command's output, as lines of text for a person and as JSON for a program.

use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use greenroom_config::Error;
use greenroom_config::files::printable;
use serde_json::Value;
use unicode_width::UnicodeWidthStr;

const COLUMN_GAP: usize = 2;

pub(super) struct Output {
    pub(super) lines: Vec<String>,
    /// What `--json` prints in place of the lines. Null prints nothing.
    pub(super) json: Value,
    /// False for a command that ran, but failed or found nothing.
    pub(super) is_success: bool,
}

impl Output {
    pub(super) fn new(lines: Vec<String>, json: Value) -> Self {
        Self { lines, json, is_success: true }
    }

    /// For a command that has already said all that it has to.
    pub(super) fn nothing() -> Self {
        Self::new(Vec::new(), Value::Null)
    }

    /// Prints to standard output, and gives the command's exit status.
    pub(super) fn print(self, as_json: bool) -> Result<ExitCode, Error> {
        let text: String = if !as_json {
            self.lines.iter().map(|line| printable(line) + "\n").collect()
        } else if self.json.is_null() {
            String::new()
        } else {
            format!("{:#}\n", self.json)
        };
        match io::stdout().write_all(text.as_bytes()) {
            // A reader such as `head` has seen all that it wanted.
            Err(error) if error.kind() != ErrorKind::BrokenPipe => {
                Err(Error::writing("standard output".as_ref())(error))
            }
            _ => Ok(if self.is_success { ExitCode::SUCCESS } else { ExitCode::FAILURE }),
        }
    }
}

/// Lines up rows in columns, by the width that each cell takes on a terminal.
pub(super) fn table(indent: &str, rows: &[Vec<String>]) -> Vec<String> {
    let rows: Vec<Vec<String>> =
        rows.iter().map(|row| row.iter().map(|cell| printable(cell)).collect()).collect();
    let mut widths = vec![0; rows.iter().map(Vec::len).max().unwrap_or(0)];
    for row in &rows {
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = cell.width().max(*width);
        }
    }
    let line = |row: &Vec<String>| {
        let mut line = indent.to_owned();
        for (cell, width) in row.iter().zip(&widths) {
            line.push_str(cell);
            line.push_str(&" ".repeat(width - cell.width() + COLUMN_GAP));
        }
        line.trim_end().to_owned()
    };
    rows.iter().map(line).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_line_up_whatever_the_script() {
        let rows = ["消防士", "Zoe\u{308}", "a\u{7}"].map(|name| vec![name.to_owned(), "|".to_owned()]);
        assert_eq!(table("", &rows), ["消防士  |", "Zoe\u{308}     |", "a\\u{7}  |"]);
    }
}
