//! What a command has to say, for a person and for a program.

use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use serde_json::Value;

use crate::Error;
use crate::files::printable;

pub(super) struct Output {
    pub(super) lines: Vec<String>,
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

    pub(super) fn print(self, as_json: bool) -> Result<ExitCode, Error> {
        let text: String = match as_json {
            true if self.json.is_null() => String::new(),
            true => format!("{:#}\n", self.json),
            false => self.lines.iter().map(|line| printable(line) + "\n").collect(),
        };
        match io::stdout().write_all(text.as_bytes()) {
            // A reader such as `head` has seen all that it wanted.
            Err(error) if error.kind() != ErrorKind::BrokenPipe => {
                Err(Error::writing("standard output".as_ref())(error))
            }
            _ => Ok(ExitCode::from(u8::from(!self.is_success))),
        }
    }
}

/// Lines up rows in columns.
pub(super) fn table(indent: &str, rows: &[Vec<String>]) -> Vec<String> {
    let width = |column: usize| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max().unwrap_or(0)
    };
    let line = |row: &Vec<String>| {
        let cells: Vec<String> =
            row.iter().enumerate().map(|(column, cell)| format!("{cell:0$}", width(column))).collect();
        format!("{indent}{}", cells.join("  ")).trim_end().to_owned()
    };
    rows.iter().map(line).collect()
}
