//! `study.sqlite`: the one record of a study, from which all else in its folder is made.
//!
//! It keeps SQLite's plain rollback journal, which works on network disks and leaves a single file at rest.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use greenroom_config::Error;
use greenroom_world::Problem;
use rusqlite::types::Type;
use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension, Row, ffi, params};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Study;
use super::folder::lacks_locks;
use super::plan::Plan;
use super::pool::Job;
use super::role_files::RoleFiles;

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
    );";
const METRICS_VIEW: &str = "
    DROP VIEW IF EXISTS metrics;
    CREATE VIEW metrics AS
        SELECT condition, seed, key AS metric, value FROM runs, json_each(runs.metrics) WHERE status = 'ok';";
pub(super) const RESTARTS: &str = "agents.restarts";
const RETIREMENTS: &str = "agents.retired";
/// The cause of a run that was stored as a sound one, and whose own cause is therefore not known.
const ROLE_FAILURE: &str = "a role failed, and was restarted or retired";
const SELECT: &str = "SELECT condition, seed, cause, digest, reproducible, metrics, counts FROM runs";

/// How one run came out.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Outcome {
    pub condition: usize,
    pub seed: u64,
    /// Why it failed, if it did.
    pub cause: Option<String>,
    pub(super) digest: Option<String>,
    pub(super) reproducible: bool,
    /// Empty for a run that did not reach its end.
    pub(super) metrics: BTreeMap<String, Option<f64>>,
    /// The metrics that are counts, each with the groups that added to it; and the run's roster.
    pub(super) counts: BTreeMap<String, Vec<String>>,
}

impl Outcome {
    pub(super) fn failed((condition, seed): (usize, u64), cause: String) -> Self {
        Self { condition, seed, cause: Some(cause), ..Self::default() }
    }

    pub(super) fn status(&self) -> &'static str {
        if self.cause.is_some() { "failed" } else { "ok" }
    }

    pub(super) fn has_role_failure(&self) -> bool {
        [RESTARTS, RETIREMENTS].into_iter().any(|name| self.metrics.get(name).copied().flatten() > Some(0.0))
    }

    /// Makes a run in which a role failed a failed run, or a sound one if the study keeps such runs.
    pub(super) fn judge(&mut self, plan: &Plan) {
        if !self.has_role_failure() {
            return;
        }
        if plan.keeps_role_failures {
            self.cause = None;
        } else {
            self.cause.get_or_insert_with(|| ROLE_FAILURE.to_owned());
        }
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
            database.execute_batch(METRICS_VIEW)?;
            judge_all(database, plan)?;
            database.execute("DELETE FROM study", [])?;
            let row = params![FORMAT, json!(plan.brief).to_string(), json!(provenance).to_string()];
            database.execute("INSERT INTO study VALUES (?, ?, ?)", row)
        })?;
        self.add_build(&provenance.build)?;
        self.commit()
    }

    /// Stores what runs have shown of their roles' files. It is safe with the next commit.
    pub(super) fn set_role_files(&self, files: &RoleFiles) -> Result<(), Error> {
        self.begin()?;
        let update = "UPDATE study SET provenance = json_set(provenance, '$.role_files', json(?))";
        self.with(|database| database.execute(update, [json!(files).to_string()]).map(drop))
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

    /// Tells of each stored run whether it went well, without reading its metrics.
    pub(super) fn each_status(&self, mut visit: impl FnMut(Job, bool)) -> Result<(), Error> {
        self.with(|database| {
            let mut query = database.prepare("SELECT condition, seed, cause ISNULL FROM runs")?;
            let mut rows = query.query([])?;
            while let Some(row) = rows.next()? {
                visit((row.get(0)?, row.get(1)?), row.get(2)?);
            }
            Ok(())
        })
    }

    /// The seeds of a condition's stored runs, in order.
    pub(super) fn seeds(&self, condition: usize) -> Result<Vec<u64>, Error> {
        self.with(|database| {
            let mut query =
                database.prepare_cached("SELECT seed FROM runs WHERE condition = ? ORDER BY seed")?;
            query.query_map([condition], |row| row.get(0))?.collect()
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

/// Does [`Outcome::judge`] to the stored runs, which may be from before the study's key was changed.
fn judge_all(database: &Connection, plan: &Plan) -> rusqlite::Result<usize> {
    let has_role_failure =
        format!(r#"(metrics ->> '$."{RESTARTS}"' > 0 OR metrics ->> '$."{RETIREMENTS}"' > 0)"#);
    if plan.keeps_role_failures {
        let keep = "UPDATE runs SET status = 'ok', cause = NULL WHERE cause NOTNULL";
        database.execute(&format!("{keep} AND {has_role_failure}"), [])
    } else {
        let fail = "UPDATE runs SET status = 'failed', cause = ? WHERE cause ISNULL";
        database.execute(&format!("{fail} AND {has_role_failure}"), [ROLE_FAILURE])
    }
}

fn explain(path: &Path, error: &rusqlite::Error) -> Error {
    let cause = format!("could not use {}: {error}", path.display());
    let stopped = |remedy: &str| {
        Error::stopped(
            cause.clone(),
            format!("{remedy}, then give the same command again; the runs stored so far are kept"),
        )
    };
    match error.sqlite_error().map(|error| error.extended_code) {
        Some(
            ffi::SQLITE_IOERR_LOCK
            | ffi::SQLITE_IOERR_RDLOCK
            | ffi::SQLITE_IOERR_UNLOCK
            | ffi::SQLITE_IOERR_CHECKRESERVEDLOCK,
        ) => return lacks_locks(path, &"SQLite was refused a lock"),
        Some(ffi::SQLITE_IOERR_READ | ffi::SQLITE_IOERR_FSTAT | ffi::SQLITE_IOERR_ACCESS) => {
            return stopped("the file could not be read: check the disk, or the connection to it");
        }
        _ => {}
    }
    match error.sqlite_error_code() {
        Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => {
            stopped("the disk or your quota may be full: make room")
        }
        // SQLite also says this where a network disk's lock service is missing.
        Some(ErrorCode::DatabaseBusy) => {
            stopped("close the program that has it open, or move it to a file system that supports locks")
        }
        Some(ErrorCode::CannotOpen | ErrorCode::ReadOnly | ErrorCode::PermissionDenied) => {
            stopped("check that the folder can be written and that the disk is not full")
        }
        _ => Problem::new(cause)
            .help("it is damaged, or not a study's; use a sound copy, or another folder")
            .into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refused_lock_is_not_called_a_full_disk() {
        let message = |code| {
            explain(FILE.as_ref(), &rusqlite::Error::SqliteFailure(ffi::Error::new(code), None)).to_string()
        };
        let refused = message(ffi::SQLITE_IOERR_LOCK);
        assert!(refused.contains("does not support file locks") && !refused.contains("full"), "{refused}");
        assert!(message(ffi::SQLITE_IOERR_WRITE).contains("full"));
    }
}
