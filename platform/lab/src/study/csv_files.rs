//! A study's CSV files.

use greenroom_config::Error;
use greenroom_config::tree::Node;
use greenroom_engine::metrics::plain_number;
use serde::Serialize;
use serde_json::{Value, json};

use super::Findings;
use super::errors::cannot_write;
use super::folder::{AtomicFile, Folder};
use super::plan::{Grid, RUN_COLUMNS};
use crate::tables::cell_text;

/// A CSV file whose rows begin with the keys of a condition.
pub(super) struct CsvFile<'a> {
    grid: &'a Grid,
    named_keys: Vec<&'a str>,
    writer: csv::Writer<AtomicFile>,
}

impl<'a> CsvFile<'a> {
    pub(super) fn start<'b>(
        folder: &Folder,
        name: &str,
        grid: &'a Grid,
        headings: impl IntoIterator<Item = &'b str>,
    ) -> Result<Self, Error> {
        let mut file = Self {
            grid,
            named_keys: grid.named_keys(),
            writer: csv::Writer::from_writer(folder.create_file(name)?),
        };
        let cells: Vec<Value> =
            key_headings(grid).map(Value::from).chain(headings.into_iter().map(Value::from)).collect();
        file.write_cells(cells)?;
        Ok(file)
    }

    pub(super) fn row(
        &mut self,
        condition: usize,
        cells: impl IntoIterator<Item = Value>,
    ) -> Result<(), Error> {
        self.row_across(condition, |_| false, cells)
    }

    /// A row about several conditions, which leaves blank the factors that it `spans`.
    fn row_across(
        &mut self,
        condition: usize,
        spans: impl Fn(usize) -> bool,
        cells: impl IntoIterator<Item = Value>,
    ) -> Result<(), Error> {
        let mut row = key_cells(self.grid, &self.named_keys, condition, spans);
        row.extend(cells);
        self.write_cells(row)
    }

    fn write_cells(&mut self, cells: Vec<Value>) -> Result<(), Error> {
        self.writer
            .write_record(cells.iter().map(cell_text))
            .map_err(|error| cannot_write(&self.writer.get_ref().path, &error))
    }

    pub(super) fn finish(self) -> Result<(), Error> {
        let path = self.writer.get_ref().path.clone();
        self.writer.into_inner().map_err(|error| cannot_write(&path, error.error()))?.finish()
    }
}

/// The headings of the columns that tell conditions apart.
pub(super) fn key_headings(grid: &Grid) -> impl Iterator<Item = &str> {
    grid.factors.iter().map(|factor| factor.key.as_str()).chain(grid.named_keys())
}

/// A condition's cells in those columns. Those of the factors that a row `spans` are blank.
pub(super) fn key_cells(
    grid: &Grid,
    named_keys: &[&str],
    condition: usize,
    spans: impl Fn(usize) -> bool,
) -> Vec<Value> {
    let mut row = Vec::new();
    for (index, factor) in grid.factors.iter().enumerate() {
        row.push(if spans(index) { Value::Null } else { key_cell(&factor.level(condition).value) });
    }
    let changes: Vec<_> = grid.named_changes_of(condition).collect();
    for key in named_keys {
        let last_change = changes.iter().rfind(|change| change.key == *key);
        row.push(last_change.map_or(Value::Null, |change| key_cell(&change.value)));
    }
    row
}

/// A key's value as a cell. A list or a table is written as TOML.
fn key_cell(node: &Node) -> Value {
    match node.to_json() {
        Value::Array(_) | Value::Object(_) => node.to_string().into(),
        plain => plain,
    }
}

/// A metric's heading in `results.csv`, where a role may have taken the name of another column.
pub(super) fn heading(grid: &Grid, metric: &str) -> String {
    let is_key =
        grid.factors.iter().any(|factor| factor.key == metric) || grid.named_keys().contains(&metric);
    if is_key || RUN_COLUMNS.contains(&metric) { format!("metrics.{metric}") } else { metric.to_owned() }
}

impl Findings<'_> {
    /// The indices of the columns of `results.csv` that hold text, for a reader that would take `007` for 7.
    pub fn text_columns(&self) -> Vec<usize> {
        let grid = &self.study.plan.grid;
        let mut holds_text = Vec::new();
        for factor in &grid.factors {
            holds_text.push(factor.levels.iter().any(|level| level.value.text().is_some()));
        }
        for key in grid.named_keys() {
            holds_text
                .push(grid.named_changes().any(|change| change.key == key && change.value.text().is_some()));
        }
        holds_text.extend(RUN_COLUMNS.map(|name| name != "seed"));
        (0..holds_text.len()).filter(|&index| holds_text[index]).collect()
    }
}

/// A number as a cell. A whole one has no decimal point.
pub(super) fn number(value: Option<f64>) -> Value {
    value.map_or(Value::Null, plain_number)
}

/// The names and values of a record's fields.
fn fields(record: &impl Serialize) -> serde_json::Map<String, Value> {
    json!(record).as_object().cloned().unwrap_or_default()
}

/// Writes `comparisons.csv` and `regressions.csv`, where the study has any.
pub(super) fn write_tests(findings: &Findings, folder: &Folder) -> Result<(), Error> {
    let grid = &findings.study.plan.grid;
    if let Some(mut file) = start_or_remove(folder, "comparisons.csv", grid, &findings.comparisons)? {
        for comparison in &findings.comparisons {
            file.row(comparison.condition, fields(comparison).into_values())?;
        }
        file.finish()?;
    }
    if let Some(mut file) = start_or_remove(folder, "regressions.csv", grid, &findings.trends)? {
        for trend in &findings.trends {
            let spans = |factor| grid.moves_with(trend.factor, factor);
            file.row_across(trend.condition, spans, fields(trend).into_values())?;
        }
        file.finish()?;
    }
    Ok(())
}

/// Starts a file with a column for each field of the records. With no records, it removes any earlier file instead.
fn start_or_remove<'a>(
    folder: &Folder,
    name: &str,
    grid: &'a Grid,
    records: &[impl Serialize],
) -> Result<Option<CsvFile<'a>>, Error> {
    let Some(first) = records.first() else {
        folder.remove(name);
        return Ok(None);
    };
    CsvFile::start(folder, name, grid, fields(first).keys().map(String::as_str)).map(Some)
}
