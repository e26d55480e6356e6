//! The tokens that a study's language models have spent, which its budget bounds.

use greenroom_agents::runtime::Usage;
use greenroom_config::Error;
use rusqlite::params;

use super::Store;
use crate::study::plan::Job;

/// A run that is played again loses its row in `runs`, but its tokens are still spent. Studies that were stored before
/// there were language models gain this table when they are next written to.
pub(super) const REPLACED_TABLE: &str = "CREATE TABLE IF NOT EXISTS replaced_runs (tokens REAL NOT NULL);";
/// The tokens of the rows of `runs` that a further condition picks. Its parameters are `metric_names`.
const SELECT_TOKENS: &str = "SELECT total(metrics ->> ('$.' || ?1)) - total(metrics ->> ('$.' || ?2)) AS tokens FROM runs WHERE instr(metrics, ?1)";

fn metric_names() -> [String; 2] {
    [Usage::TOKENS, Usage::CACHED_TOKENS].map(|name| format!("\"{name}\""))
}

impl Store {
    /// The tokens of every run that has been stored, with those that failed or have been played again.
    pub(in crate::study) fn spent_tokens(&self) -> Result<u64, Error> {
        self.with(|database| {
            let mut tokens: f64 = database.query_row(SELECT_TOKENS, metric_names(), |row| row.get(0))?;
            if database.table_exists(None, "replaced_runs")? {
                let query = "SELECT total(tokens) FROM replaced_runs";
                tokens += database.query_row(query, [], |row| row.get::<_, f64>(0))?;
            }
            Ok(tokens as u64)
        })
    }

    /// Keeps count of a stored run's tokens, if there is such a run, before a new playing replaces it.
    pub(in crate::study) fn keep_tokens_of(&self, (condition, seed): Job) -> Result<(), Error> {
        self.begin()?;
        let [tokens, cached] = metric_names();
        let insert = format!(
            "INSERT INTO replaced_runs SELECT tokens FROM ({SELECT_TOKENS} AND condition = ?3 AND seed = ?4) WHERE tokens > 0"
        );
        self.with(|database| {
            database.prepare_cached(&insert)?.execute(params![tokens, cached, condition, seed]).map(drop)
        })
    }
}
