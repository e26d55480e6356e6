//! The tables that a study keeps of its runs: making them in a worker, and joining them into one long table.

use std::collections::BTreeMap;
use std::path::Path;

use greenroom_config::Error;
use greenroom_world::Problem;
use indexmap::IndexSet;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::csv_files::{key_cells, key_headings};
use super::errors::DATABASE;
use super::folder::Folder;
use super::plan::Plan;
use super::store::Store;
use super::{Study, answers};
use crate::tables::{RunTable, Table, TableName, check_width, write_csv};

/// A run's tables travel in one answer of its worker, and are held in memory until they are stored.
const MAX_BYTES_PER_RUN: usize = 24 << 20;

/// One table of one run, as the database has it.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct KeptTable {
    pub(super) columns: Vec<String>,
    /// A JSON list of rows, each a list of cells.
    pub(super) rows: String,
}

/// Reads the tables that a study keeps from the folder of a run.
pub(super) fn read_from_run(
    folder: &Path,
    names: &[TableName],
) -> Result<BTreeMap<String, KeptTable>, Error> {
    let mut tables = BTreeMap::new();
    let mut bytes_left = MAX_BYTES_PER_RUN;
    for name in names {
        if name.is_answers() {
            let answers = answers::read_from_run(folder)?;
            bytes_left = bytes_left.checked_sub(answers.rows.len()).ok_or_else(|| too_large(name))?;
            tables.insert(name.to_string(), answers);
            continue;
        }
        let table = RunTable::open(folder, name, None)?;
        let mut rows = String::new();
        table.each_row(&mut |cells| {
            rows.push(if rows.is_empty() { '[' } else { ',' });
            rows.push_str(&Value::from(cells).to_string());
            if rows.len() <= bytes_left { Ok(()) } else { Err(too_large(name)) }
        })?;
        bytes_left -= rows.len();
        rows.push_str(if rows.is_empty() { "[]" } else { "]" });
        tables.insert(name.to_string(), KeptTable { columns: table.columns().to_vec(), rows });
    }
    Ok(tables)
}

fn too_large(name: &TableName) -> Error {
    let message = format!("with `{name}`, the run's tables take more than {} MB", MAX_BYTES_PER_RUN >> 20);
    Problem::new(message).help("keep fewer tables, or for paths and series raise `record.every`").into()
}

/// One table of all a study's sound runs. Each row starts with its condition's keys and its seed.
struct LongTable<'a> {
    plan: &'a Plan,
    store: &'a Store,
    name: &'a TableName,
    /// The columns that any run's table has.
    own_columns: IndexSet<String>,
    headings: Vec<String>,
    /// How many runs have the table.
    run_count: u64,
}

impl<'a> LongTable<'a> {
    fn new(plan: &'a Plan, store: &'a Store, name: &'a TableName) -> Result<Self, Error> {
        let mut own_columns = IndexSet::new();
        let mut run_count = 0;
        store.each_kept(name.as_str(), false, |job, table| {
            if plan.has_run(job) {
                own_columns.extend(table.columns);
                run_count += 1;
            }
            check_width(name, own_columns.len())
        })?;
        let mut headings: Vec<String> = key_headings(&plan.grid).chain(["seed"]).map(str::to_owned).collect();
        let key_count = headings.len();
        for column in &own_columns {
            let is_taken = headings[..key_count].contains(column);
            headings.push(if is_taken { format!("{name}.{column}") } else { column.clone() });
        }
        Ok(Self { plan, store, name, own_columns, headings, run_count })
    }
}

impl Table for LongTable<'_> {
    fn columns(&self) -> &[String] {
        &self.headings
    }

    fn each_row(&self, visit: &mut dyn FnMut(Vec<Value>) -> Result<(), Error>) -> Result<(), Error> {
        let named_keys = self.plan.grid.named_keys();
        self.store.each_kept(self.name.as_str(), true, |(condition, seed), table| {
            if !self.plan.has_run((condition, seed)) {
                return Ok(());
            }
            let mut blank_row = key_cells(&self.plan.grid, &named_keys, condition, |_| false);
            blank_row.push(json!(seed));
            let first = blank_row.len();
            blank_row.resize(self.headings.len(), Value::Null);
            let indices: Vec<usize> =
                table.columns.iter().filter_map(|column| self.own_columns.get_index_of(column)).collect();
            let rows: Vec<Vec<Value>> = serde_json::from_str(&table.rows).map_err(|error| {
                Problem::new(format!("a kept `{}` is damaged: {error}", self.name))
                    .help(format!("use a sound {DATABASE}"))
            })?;
            for cells in rows {
                let mut row = blank_row.clone();
                for (index, cell) in indices.iter().zip(cells) {
                    row[first + index] = cell;
                }
                visit(row)?;
            }
            Ok(())
        })
    }
}

/// Writes `NAME.csv` for each table that the study keeps, and returns notes on any that is not whole. The file of a table
/// that it no longer keeps is removed, since it would lack later runs.
pub(super) fn write_files(
    plan: &Plan,
    store: &Store,
    folder: &Folder,
    sound_runs: u64,
) -> Result<Vec<String>, Error> {
    for stored in store.kept_names()?.iter().filter_map(|name| TableName::parse(name).ok()) {
        if !plan.keep.contains(&stored) {
            folder.remove(&format!("{stored}.csv"));
        }
    }
    let mut notes = Vec::new();
    for name in plan.keep.iter().filter(|name| !name.is_answers()) {
        let table = LongTable::new(plan, store, name)?;
        let mut file = folder.create_file(&format!("{name}.csv"))?;
        let path = file.path.clone();
        write_csv(&table, &mut file, &path)?;
        file.finish()?;
        if table.run_count < sound_runs {
            let missing = sound_runs - table.run_count;
            notes.push(format!(
                "{name}.csv lacks {missing} of the runs. `greenroom study` with the same `keep` adds them."
            ));
        } else if let Some(kind) = name.recorded_kind()
            && sound_runs > 0
            && !store.has_kept_rows(name.as_str())?
        {
            notes.push(format!("{name}.csv is empty, since no role recorded a `{kind}`."));
        }
    }
    Ok(notes)
}

impl Study {
    /// Whether a folder is a study's.
    pub fn is_in(folder: &Path) -> bool {
        folder.join(DATABASE).is_file()
    }

    /// Lets `read` have one of the tables that the study in a folder has kept.
    pub fn with_table(
        folder: &Path,
        name: &TableName,
        read: impl FnOnce(&dyn Table) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let _folder = Folder::lock_to_read(folder)?;
        let store = Store::open(folder)?;
        let not_kept = || {
            Problem::new(format!("the study in `{}` has not kept `{name}` of all its runs", folder.display()))
                .help(format!("add \"{name}\" to its `keep`, and give its command again"))
        };
        let study = store.study()?.ok_or_else(not_kept)?;
        let table = LongTable::new(&study.plan, &store, name)?;
        let mut sound_runs = 0;
        store.each_status(|job, is_ok| {
            sound_runs += u64::from(is_ok && study.plan.has_run(job));
            Ok(())
        })?;
        if table.run_count < sound_runs {
            return Err(not_kept().into());
        }
        read(&table)
    }
}
