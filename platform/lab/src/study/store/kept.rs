//! Reading the tables that a study has kept of its runs.

use std::collections::BTreeMap;

use greenroom_config::Error;
use rusqlite::{Row, params};

use super::{Store, explain, from_json};
use crate::study::kept::KeptTable;
use crate::study::plan::Job;

impl Store {
    fn has_kept_table(&self) -> Result<bool, Error> {
        self.with(|database| database.table_exists(None, "kept"))
    }

    /// The names of the tables that any run has.
    pub(in crate::study) fn kept_names(&self) -> Result<Vec<String>, Error> {
        self.with(|database| {
            database.prepare("SELECT DISTINCT name FROM kept")?.query_map([], |row| row.get(0))?.collect()
        })
    }

    pub(in crate::study) fn has_kept_rows(&self, name: &str) -> Result<bool, Error> {
        let query = "SELECT EXISTS (SELECT * FROM kept WHERE name = ? AND rows != '[]')";
        self.with(|database| database.query_row(query, [name], |row| row.get(0)))
    }

    /// Whether a run has a table.
    pub(in crate::study) fn has_kept(&self, (condition, seed): Job, name: &str) -> Result<bool, Error> {
        let query = "SELECT EXISTS (SELECT * FROM kept WHERE condition = ? AND seed = ? AND name = ?)";
        Ok(self.has_kept_table()?
            && self.with(|database| {
                database.prepare_cached(query)?.query_row(params![condition, seed, name], |row| row.get(0))
            })?)
    }

    /// All the tables of one run.
    pub(in crate::study) fn kept_of(
        &self,
        (condition, seed): Job,
    ) -> Result<BTreeMap<String, KeptTable>, Error> {
        if !self.has_kept_table()? {
            return Ok(BTreeMap::new());
        }
        let query = "SELECT name, columns, rows FROM kept WHERE condition = ? AND seed = ?";
        let read =
            |row: &Row| Ok((row.get(0)?, KeptTable { columns: from_json(row, 1)?, rows: row.get(2)? }));
        self.with(|database| {
            database.prepare_cached(query)?.query_map(params![condition, seed], read)?.collect()
        })
    }

    /// Goes through the text that each run has under a name, whether the run is sound or not.
    pub(in crate::study) fn each_kept_text(
        &self,
        name: &str,
        mut visit: impl FnMut(Job, String) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let explain = |error| explain(&self.path, &error);
        let mut query = self
            .database
            .prepare("SELECT condition, seed, rows FROM kept WHERE name = ?")
            .map_err(explain)?;
        let read = |row: &Row| Ok(((row.get(0)?, row.get(1)?), row.get(2)?));
        for found in query.query_map([name], read).map_err(explain)? {
            let (job, text) = found.map_err(explain)?;
            visit(job, text)?;
        }
        Ok(())
    }

    /// Goes through one table of every sound run, by condition and then seed. Without `with_rows`, it has only columns.
    pub(in crate::study) fn each_kept(
        &self,
        name: &str,
        with_rows: bool,
        mut visit: impl FnMut(Job, KeptTable) -> Result<(), Error>,
    ) -> Result<(), Error> {
        if !self.has_kept_table()? {
            return Ok(());
        }
        let explain = |error| explain(&self.path, &error);
        let select =
            "SELECT condition, seed, columns, iif(?2, rows, '') FROM kept JOIN runs USING (condition, seed)
            WHERE name = ?1 AND cause ISNULL ORDER BY condition, seed";
        let read = |row: &Row| {
            Ok(((row.get(0)?, row.get(1)?), KeptTable { columns: from_json(row, 2)?, rows: row.get(3)? }))
        };
        let mut query = self.database.prepare(select).map_err(explain)?;
        for found in query.query_map(params![name, with_rows], read).map_err(explain)? {
            let (job, table) = found.map_err(explain)?;
            visit(job, table)?;
        }
        Ok(())
    }
}
