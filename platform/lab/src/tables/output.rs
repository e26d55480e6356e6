//! Writing a table as CSV or as JSON, a row at a time.

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::Path;

use greenroom_config::Error;
use serde_json::Value;

use super::Table;

/// Writes a row of headings, and then the rows. `path` names the output in errors.
pub fn write_csv(table: &dyn Table, output: &mut dyn Write, path: &Path) -> Result<(), Error> {
    let mut writer = csv::Writer::from_writer(output);
    let mut write_row = |cells: Vec<Value>| {
        writer.write_record(cells.iter().map(cell_text)).map_err(|error| Error::writing(path)(error.into()))
    };
    write_row(table.columns().iter().cloned().map(Value::from).collect())?;
    table.each_row(&mut write_row)?;
    writer.flush().map_err(Error::writing(path))
}

/// Writes `{"columns": [...], "rows": [[...], ...]}`.
pub fn write_json(table: &dyn Table, output: &mut dyn Write, path: &Path) -> Result<(), Error> {
    let written = |result: io::Result<()>| result.map_err(Error::writing(path));
    written(write!(output, r#"{{"columns":{},"rows":["#, Value::from(table.columns())))?;
    let mut separator = "";
    table.each_row(&mut |cells| {
        written(write!(output, "{}\n{}", std::mem::replace(&mut separator, ","), Value::from(cells)))
    })?;
    written(writeln!(output, "]}}").and_then(|()| output.flush()))
}

/// A value as a CSV file holds it.
pub(crate) fn cell_text(cell: &Value) -> String {
    match cell {
        Value::Null => String::new(),
        Value::String(text) => escape_formula(text).into_owned(),
        other => other.to_string(),
    }
}

/// Puts an apostrophe before text that a spreadsheet would take for a formula, and before an apostrophe,
/// so that dropping a first apostrophe always gives the text back.
fn escape_formula(text: &str) -> Cow<'_, str> {
    let is_risky = text.starts_with(['\'', '\t', '\r', '\n'])
        || text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if is_risky { format!("'{text}").into() } else { text.into() }
}
