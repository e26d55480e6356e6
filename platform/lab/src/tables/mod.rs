//! Tidy tables from a run's records: one row for each thing, and one plain value in each cell.
//!
//! A study keeps the same tables for each of its runs. `docs/tables.md` lists their columns.

mod agents;
mod output;
mod paths;
mod teams;

use std::fmt;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use greenroom_config::Error;
use greenroom_engine::records::{OTHER_RECORDS, RunFolder, SUMMARY_FILE};
use greenroom_engine::run::ANSWERS;
use greenroom_world::{Location, Problem, Span};
use indexmap::IndexSet;
pub(crate) use output::cell_text;
pub use output::{write_csv, write_json};
use serde_json::{Map, Value};

/// The tables that any run has, each with the columns that it starts with. Others follow as the records have them.
const TABLES: [(&str, &[&str]); 10] = [
    ("agents", &["agent", "group", "role", "side"]),
    ("events", &["time", "kind", "subject", "player", "x", "y", "z"]),
    ("incidents", &["time", "kind", "site", "x", "y", "z", "story", "team", "ended", "outcome", "crew"]),
    ("invitations", &teams::INVITATION_COLUMNS),
    ("links", &["source", "target"]),
    ("paths", &paths::COLUMNS),
    ("reports", &["time", "at", "kind", "subject", "player", "source", "basis", "x", "y", "z"]),
    ("series", &["time", "metric", "value"]),
    (
        "stories",
        &["time", "at", "kind", "subject", "player", "source", "id", "status", "withdrawn", "x", "y", "z"],
    ),
    ("teams", &teams::TEAM_COLUMNS),
];
/// What comes before a kind that roles record, in the name of its table.
const RECORD_PREFIX: &str = "record.";
/// A role that makes up keys as it goes would otherwise give a table without end.
const MAX_COLUMNS: usize = 2000;

/// The cells of a row, by their columns. A column that it lacks is blank.
type Row = Map<String, Value>;
/// Takes each row in turn.
type Visit<'a, R> = &'a mut dyn FnMut(R) -> Result<(), Error>;

/// Rows that are read as they are needed, since there may be more than memory holds.
pub trait Table {
    /// The headings.
    fn columns(&self) -> &[String];

    /// Goes through the rows, each with a cell for every column.
    fn each_row(&self, visit: Visit<Vec<Value>>) -> Result<(), Error>;
}

/// The name of a table: one of the usual ones, or `record.KIND`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct TableName(String);

impl TableName {
    /// Checks a name that a user has given.
    pub fn parse(name: &str) -> Result<Self, Problem> {
        // A study makes a file's name of it.
        let is_plain = |letter: char| letter.is_alphanumeric() || "-_. ".contains(letter);
        let is_record = name
            .strip_prefix(RECORD_PREFIX)
            .is_some_and(|kind| !kind.is_empty() && kind.chars().all(is_plain));
        if is_record || TABLES.iter().any(|(known, _)| *known == name) {
            return Ok(Self(name.to_owned()));
        }
        let problem = Problem::unknown("table", name, TABLES.map(|(known, _)| known));
        Err(problem.also(format!("or `{RECORD_PREFIX}KIND`, for what roles record")))
    }

    /// Checks an entry of a study's `keep`, which may also be `answers`.
    pub(crate) fn parse_kept(name: &str) -> Result<Self, Problem> {
        if name == ANSWERS {
            return Ok(Self(name.to_owned()));
        }
        Self::parse(name)
            .map_err(|problem| problem.also(format!("or `{ANSWERS}`, for those of processes and models")))
    }

    /// Whether it stands for a run's recorded answers, which a study keeps as they are.
    pub(crate) fn is_answers(&self) -> bool {
        self.0 == ANSWERS
    }

    /// Its file or folder in a study that keeps it.
    pub fn file_in_study(&self) -> String {
        if self.is_answers() { format!("{self}/") } else { format!("{self}.csv") }
    }

    /// The name as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The kind that roles record, if that is what the table holds.
    pub fn recorded_kind(&self) -> Option<&str> {
        self.0.strip_prefix(RECORD_PREFIX)
    }

    /// Whether the table is made from the run's replay.
    pub fn needs_replay(&self) -> bool {
        self.0 == "paths"
    }

    /// Whether the table is made from what `record.series` asks for.
    pub fn needs_series(&self) -> bool {
        self.0 == "series"
    }

    fn first_columns(&self) -> &'static [&'static str] {
        TABLES.iter().find(|(known, _)| *known == self.0).map_or(&["time", "agent"], |(_, columns)| columns)
    }
}

impl fmt::Display for TableName {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// One table of one run.
pub struct RunTable {
    folder: PathBuf,
    name: TableName,
    summary: Value,
    /// The time between two points of a path.
    every: Span,
    columns: Vec<String>,
    lacks_kind: bool,
}

impl RunTable {
    /// Opens a table of the run in `folder`. `every` takes the place of the society's `record.every` for paths.
    pub fn open(folder: &Path, name: &TableName, every: Option<Span>) -> Result<Self, Error> {
        let summary = read_summary(folder)?;
        let record = serde_json::from_value::<greenroom_engine::records::RecordKeys>(
            summary["society"]["record"].clone(),
        );
        let record = record.unwrap_or_default();
        if name.needs_series() && record.series.is_empty() {
            return Err(no_series().into());
        }
        let every = every.unwrap_or(record.every);
        let mut table = Self {
            folder: folder.to_owned(),
            name: name.clone(),
            summary,
            every,
            columns: Vec::new(),
            lacks_kind: false,
        };
        let mut columns: IndexSet<String> =
            name.first_columns().iter().map(|&column| column.to_owned()).collect();
        let mut is_empty = true;
        // Paths have no other columns, and are slow to read.
        if name.needs_replay() {
            paths::check_has_replay(folder)?;
        } else {
            table.read(&mut |row| {
                is_empty = false;
                columns.extend(row.into_iter().map(|(column, _)| column));
                check_width(name, columns.len())
            })?;
        }
        table.columns = columns.into_iter().collect();
        table.lacks_kind = is_empty && name.recorded_kind().is_some();
        Ok(table)
    }

    /// Whether it is the table of a kind that no role recorded, which may be a misspelling.
    pub fn lacks_kind(&self) -> bool {
        self.lacks_kind
    }

    fn read(&self, visit: Visit<Row>) -> Result<(), Error> {
        let folder = &self.folder;
        if let Some(kind) = self.name.recorded_kind() {
            return each_recorded(folder, kind, visit);
        }
        match self.name.as_str() {
            "agents" => agents::each_row(folder, &self.summary, visit),
            "paths" => paths::each_row(folder, self.every, visit),
            "teams" => each_line(folder, "teams", &mut |line| visit(teams::team_row(&line))),
            "invitations" => each_line(folder, "teams", &mut |line| teams::each_invitation(&line, visit)),
            "stories" => each_line(folder, "stories", &mut |mut line| {
                line["withdrawn"] = (line["withdrawn"] == true).into();
                visit(flat_row(line))
            }),
            stream => each_line(folder, stream, &mut |line| visit(flat_row(line))),
        }
    }
}

impl Table for RunTable {
    fn columns(&self) -> &[String] {
        &self.columns
    }

    fn each_row(&self, visit: Visit<Vec<Value>>) -> Result<(), Error> {
        self.read(&mut |mut row| {
            visit(
                self.columns
                    .iter()
                    .map(|column| row.get_mut(column).map(Value::take).unwrap_or_default())
                    .collect(),
            )
        })
    }
}

/// The problem of asking for `series` where the society names none.
pub(crate) fn no_series() -> Problem {
    Problem::new("the society samples no metric, so there is no `series`")
        .help("name some in its key `record.series`, as with --set 'record.series=[\"score.*\"]'")
}

pub(crate) fn check_width(name: &TableName, columns: usize) -> Result<(), Error> {
    if columns <= MAX_COLUMNS {
        return Ok(());
    }
    let problem = Problem::new(format!("the table `{name}` would have more than {MAX_COLUMNS} columns"));
    Err(problem.help("record a row for each thing, with the same keys in each").into())
}

fn read_summary(folder: &Path) -> Result<Value, Problem> {
    let Some(run) = RunFolder::open_folder(folder)? else {
        let problem = Problem::new(format!("`{}` is not the folder of a run or a study", folder.display()));
        return Err(problem.help("give the folder that --out named"));
    };
    if !run.is_complete {
        let problem =
            Problem::new(format!("the run in `{}` was killed, or is still playing", folder.display()));
        return Err(problem.help("wait for it, or play it again; its .jsonl files hold what it has recorded"));
    }
    let path = folder.join(SUMMARY_FILE);
    let file = File::open(&path).map_err(|error| damaged(Location::whole(path.display()), &error))?;
    serde_json::from_reader(BufReader::new(file))
        .map_err(|error| damaged(Location::whole(path.display()), &error))
}

fn damaged(location: Location, why: &dyn fmt::Display) -> Problem {
    Problem::new(format!("this cannot be read: {why}"))
        .help("restore the file as the run wrote it")
        .at(location)
}

/// Goes through the objects of `STREAM.jsonl`. A run that had nothing to write has no such file.
fn each_line(folder: &Path, stream: &str, visit: Visit<Value>) -> Result<(), Error> {
    let path = folder.join(format!("{stream}.jsonl"));
    if !path.is_file() {
        return Ok(());
    }
    let whole = |error: std::io::Error| damaged(Location::whole(path.display()), &error);
    for (index, line) in BufReader::new(File::open(&path).map_err(whole)?).lines().enumerate() {
        let line = line.map_err(whole)?;
        let parsed = serde_json::from_str::<Row>(&line);
        visit(
            parsed.map_err(|error| damaged(Location::line(path.display(), index + 1, &line), &error))?.into(),
        )?;
    }
    Ok(())
}

/// Goes through what roles recorded of one kind. The keys of each body are columns, and any other body is `value`.
fn each_recorded(folder: &Path, kind: &str, visit: Visit<Row>) -> Result<(), Error> {
    let mut visit_line = |mut line: Value| {
        // A file of this name may be an observer's, or hold other kinds too.
        if line["kind"] != kind || line.get("agent").is_none() || line.get("body").is_none() {
            return Ok(());
        }
        let mut row = Row::from_iter(["time", "agent"].map(|key| (key.to_owned(), line[key].take())));
        let body = line["body"].take();
        let cells =
            if body.is_object() { flat_row(body) } else { flat_row(serde_json::json!({ "value": body })) };
        for (column, cell) in cells {
            let is_taken = row.contains_key(&column);
            row.insert(if is_taken { format!("body.{column}") } else { column }, cell);
        }
        visit(row)
    };
    each_line(folder, OTHER_RECORDS, &mut visit_line)?;
    if kind == OTHER_RECORDS { Ok(()) } else { each_line(folder, kind, &mut visit_line) }
}

/// A record as a row. Its `place` becomes `x`, `y` and `z`, unless it has those.
fn flat_row(record: Value) -> Row {
    let mut row = Row::new();
    let Value::Object(entries) = record else { return row };
    let has_coordinates = ["x", "y", "z"].iter().any(|axis| entries.contains_key(*axis));
    for (key, value) in entries {
        match value {
            Value::Array(parts) if key == "place" && !has_coordinates && is_point(&parts) => {
                row.extend(["x", "y", "z"].map(String::from).into_iter().zip(parts));
            }
            Value::Null if key == "place" => {}
            other => add_cells(&mut row, key, other),
        }
    }
    row
}

fn is_point(parts: &[Value]) -> bool {
    (2..=3).contains(&parts.len()) && parts.iter().all(Value::is_number)
}

/// Adds a value under dotted columns, such as `data.cause`.
fn add_cells(row: &mut Row, column: String, value: Value) {
    match value {
        Value::Object(entries) => {
            for (key, inner) in entries {
                add_cells(row, format!("{column}.{key}"), inner);
            }
        }
        Value::Array(items) => drop(row.insert(column, list_cell(items))),
        plain => drop(row.insert(column, plain)),
    }
}

/// A list of names is one cell with spaces between them. Any other list is its JSON.
fn list_cell(items: Vec<Value>) -> Value {
    let is_name = |text: &&str| !text.is_empty() && !text.contains(char::is_whitespace);
    match items.iter().map(|item| item.as_str().filter(is_name)).collect::<Option<Vec<&str>>>() {
        Some(names) if names.is_empty() => Value::Null,
        Some(names) => names.join(" ").into(),
        None => Value::from(items).to_string().into(),
    }
}

/// The items of a value that may be a list.
fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
