//! `study.sqlite`: the one record of a study, from which all else in its folder is made.
//!
//! It holds the text of the study file too, so that shards can be merged where the society's files are not, and
//! statistics can change without a run. It keeps SQLite's plain rollback journal, which works on network disks and
//! leaves a single file at rest.

mod kept;
mod tokens;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use greenroom_config::Error;
use greenroom_world::Problem;
use rusqlite::types::Type;
use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension, Row, ffi, params};
use serde::de::DeserializeOwned;
use serde_json::json;

use super::Study;
use super::errors::{DATABASE, lacks_locks};
use super::kept::KeptTable;
use super::plan::{Job, Plan};
use super::role_files::{RoleFiles, Search};
use super::run_result::{RESTARTS, RETIREMENTS, ROLE_FAILURE, RunResult};

/// How long to wait for another program that has the database locked.
const BUSY_TIMEOUT: Duration = Duration::from_secs(30);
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
/// Studies that were stored before there was a `keep` gain this table when they are next written to.
const KEPT_TABLE: &str = "
    CREATE TABLE IF NOT EXISTS kept (
        name TEXT NOT NULL, condition INTEGER NOT NULL, seed INTEGER NOT NULL, columns TEXT NOT NULL, rows TEXT NOT NULL,
        PRIMARY KEY (condition, seed, name)
    );";
const METRICS_VIEW: &str = "
    DROP VIEW IF EXISTS metrics;
    CREATE VIEW metrics AS
        SELECT condition, seed, key AS metric, value FROM runs, json_each(runs.metrics) WHERE status = 'ok';";
const SELECT_RUNS: &str = "SELECT condition, seed, cause, digest, reproducible, metrics, counts FROM runs";

fn read_run(row: &Row) -> rusqlite::Result<RunResult> {
    Ok(RunResult {
        condition: row.get(0)?,
        seed: row.get(1)?,
        cause: row.get(2)?,
        digest: row.get(3)?,
        reproducible: row.get(4)?,
        metrics: from_json(row, 5)?,
        counts: from_json(row, 6)?,
        tables: BTreeMap::new(),
    })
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
    pub(super) fn open(folder: &Path) -> Result<Self, Error> {
        Self::open_with(folder, OpenFlags::SQLITE_OPEN_READ_WRITE)
    }

    pub(super) fn open_or_create(folder: &Path) -> Result<Self, Error> {
        Self::open_with(folder, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE)
    }

    fn open_with(folder: &Path, flags: OpenFlags) -> Result<Self, Error> {
        let path = folder.join(DATABASE);
        // Without the leading dot, a relative path could be taken for a `file:` address.
        let database = Connection::open_with_flags(Path::new(".").join(&path), flags)
            .map_err(|error| explain(&path, &error))?;
        let store = Self { database, path };
        store.with(|database| database.busy_timeout(BUSY_TIMEOUT))?;
        Ok(store)
    }

    /// Uses the database, and turns its errors into messages with a remedy.
    fn with<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T, Error> {
        work(&self.database).map_err(|error| explain(&self.path, &error))
    }

    pub(super) fn has_runs(&self) -> Result<bool, Error> {
        self.with(|database| database.query_row("SELECT EXISTS (SELECT * FROM runs)", [], |row| row.get(0)))
    }

    /// The study whose runs these are. `None` if the study was stopped before it had been saved.
    pub(super) fn study(&self) -> Result<Option<Study>, Error> {
        let table_count: u32 = self.with(|database| {
            database.query_row("SELECT count(*) FROM sqlite_schema", [], |row| row.get(0))
        })?;
        if table_count == 0 {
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
        let (request, provenance) =
            self.with(|database| database.query_row("SELECT brief, provenance FROM study", [], read))?;
        Ok(Some(Study { plan: Plan::read(request)?, provenance, search: Search::default() }))
    }

    /// Stores the study itself, making the tables if there are none.
    pub(super) fn save_study(&self, Study { plan, provenance, .. }: &Study) -> Result<(), Error> {
        self.begin()?;
        self.with(|database| {
            if !database.table_exists(None, "study")? {
                database.execute_batch(SCHEMA)?;
                let mut insert = database.prepare("INSERT INTO conditions VALUES (?, ?)")?;
                for condition in 0..plan.grid.conditions {
                    insert.execute(params![condition, json!(plan.grid.keys(condition)).to_string()])?;
                }
            }
            database.execute_batch(KEPT_TABLE)?;
            database.execute_batch(tokens::REPLACED_TABLE)?;
            database.execute_batch(METRICS_VIEW)?;
            apply_role_failure_policy(database, plan)?;
            database.execute("DELETE FROM study", [])?;
            let row = params![FORMAT, json!(plan.request).to_string(), json!(provenance).to_string()];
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

    /// The hash of each build of the program that has played some of the runs.
    pub(super) fn builds(&self) -> Result<Vec<String>, Error> {
        self.with(|database| {
            database.prepare("SELECT build FROM builds")?.query_map([], |row| row.get(0))?.collect()
        })
    }

    pub(super) fn add_build(&self, build: &str) -> Result<(), Error> {
        self.with(|database| database.execute("INSERT OR IGNORE INTO builds VALUES (?)", [build]).map(drop))
    }

    /// Starts a transaction, unless one is open.
    fn begin(&self) -> Result<(), Error> {
        if self.database.is_autocommit() {
            self.with(|database| database.execute_batch("BEGIN IMMEDIATE"))?;
        }
        Ok(())
    }

    /// Makes all that was added safe on the disk.
    pub(super) fn commit(&self) -> Result<(), Error> {
        self.with(|database| if database.is_autocommit() { Ok(()) } else { database.execute_batch("COMMIT") })
    }

    /// Adds a run. It replaces one that failed, and one that was played again for its tables, so that a run's metrics
    /// and tables are always of one playing. It is not safe until the next commit.
    pub(super) fn add(&self, run: &RunResult) -> Result<(), Error> {
        self.begin()?;
        let RunResult { condition, seed, cause, digest, reproducible, .. } = run;
        let metrics = json!(run.metrics).to_string();
        let counts = json!(run.counts).to_string();
        let replaces_any = cause.is_none() && !run.tables.is_empty();
        self.with(|database| {
            let stored: Option<(bool, Option<String>)> = database
                .prepare_cached("SELECT cause ISNULL, digest FROM runs WHERE condition = ? AND seed = ?")?
                .query_row(params![condition, seed], |row| Ok((row.get(0)?, row.get(1)?)))
                .optional()?;
            if let Some((is_ok, stored_digest)) = stored {
                if is_ok && !replaces_any {
                    return Ok(());
                }
                if stored_digest != *digest || !reproducible {
                    database.execute(
                        "DELETE FROM kept WHERE condition = ? AND seed = ?",
                        params![condition, seed],
                    )?;
                }
            }
            database.prepare_cached("INSERT OR REPLACE INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?)")?.execute(
                params![condition, seed, run.status(), cause, digest, reproducible, metrics, counts],
            )?;
            let mut keep = database.prepare_cached("INSERT OR REPLACE INTO kept VALUES (?, ?, ?, ?, ?)")?;
            for (name, KeptTable { columns, rows }) in &run.tables {
                keep.execute(params![name, condition, seed, json!(columns).to_string(), rows])?;
            }
            Ok(())
        })
    }

    /// Tells of each stored run whether it went well, without reading its metrics.
    pub(super) fn each_status(
        &self,
        mut visit: impl FnMut(Job, bool) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let explain = |error| explain(&self.path, &error);
        let mut query =
            self.database.prepare("SELECT condition, seed, cause ISNULL FROM runs").map_err(explain)?;
        for status in
            query.query_map([], |row| Ok(((row.get(0)?, row.get(1)?), row.get(2)?))).map_err(explain)?
        {
            let (job, is_ok) = status.map_err(explain)?;
            visit(job, is_ok)?;
        }
        Ok(())
    }

    /// The seeds of a condition's stored runs, in order.
    pub(super) fn seeds(&self, condition: usize) -> Result<Vec<u64>, Error> {
        self.with(|database| {
            let mut query =
                database.prepare_cached("SELECT seed FROM runs WHERE condition = ? ORDER BY seed")?;
            query.query_map([condition], |row| row.get(0))?.collect()
        })
    }

    pub(super) fn get(&self, (condition, seed): Job) -> Result<Option<RunResult>, Error> {
        self.with(|database| {
            let mut query =
                database.prepare_cached(&format!("{SELECT_RUNS} WHERE condition = ? AND seed = ?"))?;
            query.query_row(params![condition, seed], read_run).optional()
        })
    }

    /// Goes through every run, by condition and then seed.
    pub(super) fn each(&self, mut visit: impl FnMut(RunResult) -> Result<(), Error>) -> Result<(), Error> {
        let explain = |error| explain(&self.path, &error);
        let mut query =
            self.database.prepare(&format!("{SELECT_RUNS} ORDER BY condition, seed")).map_err(explain)?;
        for run in query.query_map([], read_run).map_err(explain)? {
            visit(run.map_err(explain)?)?;
        }
        Ok(())
    }

    /// Does much reading under one lock of the file, where each query would otherwise take its own.
    pub(super) fn in_read_transaction<T>(&self, work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
        self.with(|database| database.execute_batch("BEGIN"))?;
        let result = work()?;
        self.commit()?;
        Ok(result)
    }
}

/// Does [`RunResult::apply_role_failure_policy`] to the stored runs, which may be from before the study's key was changed.
fn apply_role_failure_policy(database: &Connection, plan: &Plan) -> rusqlite::Result<usize> {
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
            explain(DATABASE.as_ref(), &rusqlite::Error::SqliteFailure(ffi::Error::new(code), None))
                .to_string()
        };
        let refused = message(ffi::SQLITE_IOERR_LOCK);
        assert!(refused.contains("does not support file locks") && !refused.contains("full"), "{refused}");
        assert!(message(ffi::SQLITE_IOERR_WRITE).contains("full"));
    }
}
