//! Which of a role's data files may change without making runs incomparable.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::patterns::{ANY_DEPTH, matches_path, specificity};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Outputs {
    /// The labels and patterns under which a role was seen to write. A role that wrote `trace-1.json` under the
    /// pattern `trace-*.json` will write `trace-2.json` in another run.
    written: BTreeSet<String>,
    /// The study's `ignore_files`.
    ignored: Vec<String>,
}

impl Outputs {
    pub(super) fn new(ignored: &[String]) -> Self {
        Self { written: BTreeSet::new(), ignored: ignored.to_vec() }
    }

    /// Notes that a role wrote the file that was found under `pattern`, or with no pattern by its full name.
    pub(super) fn add_written(&mut self, label: &str, pattern: Option<&str>) {
        self.written.insert(pattern.unwrap_or(label).to_owned());
    }

    pub(super) fn learn_from(&mut self, other: &Self) {
        self.written.extend(other.written.iter().cloned());
    }

    /// Whether the file that was found under `pattern` is an output. The more specific name decides, so writing
    /// to `*.json` does not make an output of `weights.json` if the code names that too.
    pub(super) fn covers(&self, label: &str, pattern: Option<&str>) -> bool {
        if self.is_ignored(label) || self.written.contains(label) {
            return true;
        }
        let Some(pattern) = pattern else { return false };
        self.written
            .iter()
            .any(|written| specificity(written) >= specificity(pattern) && matches_path(written, label))
    }

    /// Whether `ignore_files` matches the end of a path.
    pub(super) fn is_ignored(&self, path: &str) -> bool {
        self.ignored.iter().any(|ignored| matches_path(&format!("{ANY_DEPTH}/{ignored}"), path))
    }
}
