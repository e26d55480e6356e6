//! `study.sqlite`: the one record of a study, from which all else in its folder is made.
//!
//! It keeps SQLite's plain rollback journal, which works on network disks and leaves a single file at rest.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use greenroom_world::Problem;
use rusqlite::types::Type;
use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension, Row, params};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Study;
use super::plan::Plan;
use crate::Error;

pub(super) const FILE: &str = "study.sqlite";
const FORMAT: u32 = 1;
const SCHEMA: &str = "
    CREATE TABLE study (format INTEGER NOT NULL, brief TEXT NOT NULL, provenance TEXT NOT NULL);
    CREATE TABLE builds (build TEXT PRIMARY KEY);
    CREATE TABLE conditions (condition INTEGER PRIMARY KEY, keys TEXT NOT NULL);
    CREATE TABLE runs (
        condition INTEGER NOT NULL, seed INTEGER NOT NULL, status TEXT NOT NULL, cause TEXT, digest TEXT,
        reproducible INTEGER NOT NULL, metrics TEXT NOT NULL, counts TEXT NOT NULL,
        PRIMARY KEY (condition, seed)
    );
    CREATE VIEW metrics AS SELECT condition, seed, key AS metric, value FROM runs, json_each(runs.metrics);";
const SELECT: &str = "SELECT condition, seed, cause, digest, reproducible, metrics, counts FROM runs";

/// How one run came out.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Outcome {
    pub(crate) condition: usize,
    pub(crate) seed: u64,
    /// Why it failed, if it did.
    pub(crate) cause: Option<String>,
    pub(super) digest: Option<String>,
    pub(super) reproducible: bool,
    /// Empty for a failed run.
    pub(super) metrics: BTreeMap<String, Option<f64>>,
    /// The metrics that are counts, each with the groups that added to it.
    pub(super) counts: BTreeMap<String, Vec<String>>,
}

impl Outcome {
    pub(super) fn failed((condition, seed): (usize, u64), cause: String) -> Self {
        Self { condition, seed, cause: Some(cause), ..Self::default() }
    }

    pub(super) fn status(&self) -> &'static str {
        if self.cause.is_some() { "failed" } else { "ok" }
    }

    fn read(row: &Row) -> rusqlite::Result<Self> {
        Ok(Self {
            condition: row.get(0)?,
            seed: row.get(1)?,
            cause: row.get(2)?,
            digest: row.get(3)?,
            reproducible: row.get(4)?,
            metrics: from_json(row, 5)?,
            counts: from_json(row, 6)?,
        })
    }
}

fn from_json<T: DeserializeOwned>(row: &Row, column: usize) -> rusqlite::Result<T> {
    serde_json::from_str(row.get_ref(column)?.as_str()?)
        .map_err(|error| rusqlite::Error::FromSqlConversionFailure(column, Type::Text, error.into()))
}

pub(super) struct Store {
    database: Connection,
    path: PathBuf,
}

impl Store {
    pub(super) fn open(folder: &Path, may_create: bool) -> Result<Self, Error> {
        // A relative path could otherwise be taken for a `file:` address.
        let path = Path::new(".").join(folder).join(FILE);
        let create = if may_create { OpenFlags::SQLITE_OPEN_CREATE } else { OpenFlags::empty() };
        let database = Connection::open_with_flags(&path, OpenFlags::SQLITE_OPEN_READ_WRITE | create)
            .and_then(|database| database.busy_timeout(Duration::from_secs(30)).map(|()| database));
        let path = folder.join(FILE);
        Ok(Self { database: database.map_err(|error| explain(&path, &error))?, path })
    }

    fn with<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T, Error> {
        work(&self.database).map_err(|error| explain(&self.path, &error))
    }

    /// The study whose runs these are. `None` if it was stopped before it had said.
    pub(super) fn study(&self) -> Result<Option<Study>, Error> {
        if self
            .with(|database| database.query_row("SELECT count(*) FROM sqlite_schema", [], |row| row.get(0)))
            .map(|tables: u32| tables == 0)?
        {
            return Ok(None);
        }
        let format: u32 =
            self.with(|database| database.query_row("SELECT format FROM study", [], |row| row.get(0)))?;
        if format > FORMAT {
            let message = format!(
                "`{}` has format {format}, and this program reads up to {FORMAT}",
                self.path.display()
            );
            return Err(Problem::new(message).help("use a later version of Greenroom").into());
        }
        let read = |row: &Row| Ok((from_json(row, 0)?, from_json(row, 1)?));
        let (brief, provenance) =
            self.with(|database| database.query_row("SELECT brief, provenance FROM study", [], read))?;
        Ok(Some(Study { plan: Plan::read(brief)?, provenance }))
    }

    /// Says whose runs these are, making the tables if there are none.
    pub(super) fn describe(&self, Study { plan, provenance }: &Study) -> Result<(), Error> {
        self.begin()?;
        self.with(|database| {
            if !database.table_exists(None, "study")? {
                database.execute_batch(SCHEMA)?;
                let mut insert = database.prepare("INSERT INTO conditions VALUES (?, ?)")?;
                for condition in 0..plan.grid.conditions {
                    insert.execute(params![condition, json!(plan.grid.keys(condition)).to_string()])?;
                }
            }
            database.execute("DELETE FROM study", [])?;
            let row = params![FORMAT, json!(plan.brief).to_string(), json!(provenance).to_string()];
            database.execute("INSERT INTO study VALUES (?, ?, ?)", row)
        })?;
        self.add_build(&provenance.build)?;
        self.commit()
    }

    /// The hash of each build of the program that has had a hand in the runs.
    pub(super) fn builds(&self) -> Result<Vec<String>, Error> {
        self.with(|database| {
            database.prepare("SELECT build FROM builds")?.query_map([], |row| row.get(0))?.collect()
        })
    }

    pub(super) fn add_build(&self, build: &str) -> Result<(), Error> {
        self.with(|database| database.execute("INSERT OR IGNORE INTO builds VALUES (?)", [build]).map(drop))
    }

    fn begin(&self) -> Result<(), Error> {
        self.with(
            |database| {
                if database.is_autocommit() { database.execute_batch("BEGIN IMMEDIATE") } else { Ok(()) }
            },
        )
    }

    /// Makes all that was added safe on the disk.
    pub(super) fn commit(&self) -> Result<(), Error> {
        self.with(|database| if database.is_autocommit() { Ok(()) } else { database.execute_batch("COMMIT") })
    }

    /// Adds a run, or replaces a failed one. It is not safe until the next commit.
    pub(super) fn add(&self, run: &Outcome) -> Result<(), Error> {
        self.begin()?;
        let Outcome { condition, seed, cause, digest, reproducible, .. } = run;
        let (metrics, counts) = (json!(run.metrics).to_string(), json!(run.counts).to_string());
        self.with(|database| {
            let mut remove = database
                .prepare_cached("DELETE FROM runs WHERE condition = ? AND seed = ? AND cause NOTNULL")?;
            remove.execute(params![condition, seed])?;
            let mut insert =
                database.prepare_cached("INSERT OR IGNORE INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?)")?;
            insert
                .execute(params![condition, seed, run.status(), cause, digest, reproducible, metrics, counts])
                .map(drop)
        })
    }

    /// Whether a run went well, or `None` if it has not been played.
    pub(super) fn went_well(&self, (condition, seed): (usize, u64)) -> Result<Option<bool>, Error> {
        self.with(|database| {
            let mut query =
                database.prepare_cached("SELECT cause ISNULL FROM runs WHERE condition = ? AND seed = ?")?;
            query.query_row(params![condition, seed], |row| row.get(0)).optional()
        })
    }

    pub(super) fn get(&self, (condition, seed): (usize, u64)) -> Result<Option<Outcome>, Error> {
        self.with(|database| {
            let mut query = database.prepare_cached(&format!("{SELECT} WHERE condition = ? AND seed = ?"))?;
            query.query_row(params![condition, seed], Outcome::read).optional()
        })
    }

    /// Goes through every run, by condition and then seed.
    pub(super) fn each(&self, mut visit: impl FnMut(Outcome) -> Result<(), Error>) -> Result<(), Error> {
        let explain = |error| explain(&self.path, &error);
        let mut query =
            self.database.prepare(&format!("{SELECT} ORDER BY condition, seed")).map_err(explain)?;
        query.query_map([], Outcome::read).map_err(explain)?.try_for_each(|run| visit(run.map_err(explain)?))
    }

    /// Does much reading under one lock of the file, where each query would otherwise take its own.
    pub(super) fn reading<T>(&self, work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
        self.with(|database| database.execute_batch("BEGIN"))?;
        let done = work()?;
        self.commit().map(|()| done)
    }
}

fn explain(path: &Path, error: &rusqlite::Error) -> Error {
    let cause = format!("could not use {}: {error}", path.display());
    let stopped = |remedy: &str| Error::Stopped {
        cause: cause.clone(),
        remedy: format!("{remedy}, then give the same command again; the runs stored so far are kept"),
    };
    match error.sqlite_error_code() {
        Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => {
            stopped("the disk or your quota may be full: make room")
        }
        Some(ErrorCode::DatabaseBusy) => stopped("close the program that has it open"),
        Some(ErrorCode::CannotOpen | ErrorCode::ReadOnly | ErrorCode::PermissionDenied) => {
            stopped("check that the folder can be written and that the disk is not full")
        }
        _ => Problem::new(cause)
            .help("it is damaged, or not a study's; use a sound copy, or another folder")
            .into(),
    }
}
