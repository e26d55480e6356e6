//! A study's CSV files.

use std::borrow::Cow;

use greenroom_config::Error;
use greenroom_config::tree::Node;
use greenroom_engine::metrics::plain_number;
use serde::Serialize;
use serde_json::{Value, json};

use super::Findings;
use super::findings::Comparison;
use super::folder::{Draft, Folder, unwritten};
use super::plan::{Grid, RUN_COLUMNS};
use super::trends::Trend;

/// A CSV file whose rows begin with the keys of a condition.
pub(super) struct Sheet<'a> {
    grid: &'a Grid,
    named_keys: Vec<&'a str>,
    writer: csv::Writer<Draft>,
}

impl<'a> Sheet<'a> {
    pub(super) fn start<'b>(
        folder: &Folder,
        name: &str,
        grid: &'a Grid,
        headings: impl IntoIterator<Item = &'b str>,
    ) -> Result<Self, Error> {
        let mut sheet = Self {
            grid,
            named_keys: grid.named_keys(),
            writer: csv::Writer::from_writer(folder.draft(name)?),
        };
        let keys = grid.factors.iter().map(|factor| factor.key.as_str()).chain(sheet.named_keys.clone());
        let cells: Vec<Value> = keys.map(Value::from).chain(headings.into_iter().map(Value::from)).collect();
        sheet.put(cells).map(|()| sheet)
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
        let cell = |node: &Node| match node.to_json() {
            Value::Array(_) | Value::Object(_) => node.to_string().into(),
            plain => plain,
        };
        let factors = self.grid.factors.iter().enumerate();
        let levels =
            factors.map(
                |(number, factor)| {
                    if spans(number) { Value::Null } else { cell(&factor.level(condition).value) }
                },
            );
        let changes: Vec<_> = self.grid.named(condition).collect();
        let named = |key: &&str| {
            changes
                .iter()
                .rfind(|change| change.key == *key)
                .map_or(Value::Null, |change| cell(&change.value))
        };
        let row = levels.chain(self.named_keys.iter().map(named)).chain(cells).collect();
        self.put(row)
    }

    fn put(&mut self, cells: Vec<Value>) -> Result<(), Error> {
        let text = |cell: &Value| match cell {
            Value::Null => String::new(),
            Value::String(text) => defused(text).into_owned(),
            other => other.to_string(),
        };
        self.writer
            .write_record(cells.iter().map(text))
            .map_err(|error| unwritten(&self.writer.get_ref().path, &error))
    }

    pub(super) fn finish(self) -> Result<(), Error> {
        let path = self.writer.get_ref().path.clone();
        self.writer.into_inner().map_err(|error| unwritten(&path, error.error()))?.finish()
    }
}

/// Puts an apostrophe before text that a spreadsheet would take for a formula, and before an apostrophe,
/// so that dropping a first apostrophe always gives the text back.
fn defused(text: &str) -> Cow<'_, str> {
    let is_risky = text.starts_with(['\'', '\t', '\r', '\n'])
        || text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if is_risky { format!("'{text}").into() } else { text.into() }
}

/// A metric's heading in `results.csv`, where a role may have taken the name of another column.
pub(super) fn heading(grid: &Grid, metric: &str) -> String {
    let is_key =
        grid.factors.iter().any(|factor| factor.key == metric) || grid.named_keys().contains(&metric);
    if is_key || RUN_COLUMNS.contains(&metric) { format!("metrics.{metric}") } else { metric.to_owned() }
}

impl Findings<'_> {
    /// The places of the columns of `results.csv` that hold text, for a reader that would take `007` for 7.
    pub fn text_columns(&self) -> Vec<usize> {
        let grid = &self.study.plan.grid;
        let factors =
            grid.factors.iter().map(|factor| factor.levels.iter().any(|level| level.value.text().is_some()));
        let is_text =
            |key: &str| grid.named_changes().any(|change| change.key == key && change.value.text().is_some());
        let columns = factors
            .chain(grid.named_keys().into_iter().map(is_text))
            .chain(RUN_COLUMNS.map(|name| name != "seed"));
        columns.enumerate().filter_map(|(place, is_text)| is_text.then_some(place)).collect()
    }
}

/// A number as a cell. A whole one has no decimal point.
pub(super) fn number(value: Option<f64>) -> Value {
    value.map_or(Value::Null, plain_number)
}

/// The names and values of a record's fields.
pub(super) fn fields(record: &impl Serialize) -> serde_json::Map<String, Value> {
    json!(record).as_object().cloned().unwrap_or_default()
}

/// Writes `comparisons.csv` and `regressions.csv`, where the study has any.
pub(super) fn write_tests(findings: &Findings, folder: &Folder) -> Result<(), Error> {
    let grid = &findings.study.plan.grid;
    let spans = |trend: &Trend, factor: usize| grid.moves_with(trend.factor, factor);
    write(
        folder,
        "comparisons.csv",
        grid,
        &findings.comparisons,
        |row: &Comparison| row.condition,
        |_, _| false,
    )?;
    write(folder, "regressions.csv", grid, &findings.trends, |row| row.condition, spans)
}

fn write<T: Serialize>(
    folder: &Folder,
    name: &str,
    grid: &Grid,
    rows: &[T],
    condition: fn(&T) -> usize,
    spans: impl Fn(&T, usize) -> bool,
) -> Result<(), Error> {
    let Some(headings) = rows.first().map(fields) else {
        folder.remove(name);
        return Ok(());
    };
    let mut sheet = Sheet::start(folder, name, grid, headings.keys().map(String::as_str))?;
    for row in rows {
        sheet.row_across(condition(row), |factor| spans(row, factor), fields(row).into_values())?;
    }
    sheet.finish()
}
