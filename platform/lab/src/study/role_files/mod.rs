//! The code and data of process roles, recorded so that a study never pools runs of different files, and can send
//! the files to a cluster.
//!
//! Files become known in two ways. [`Search`] follows the names and patterns in a role's code, in any language,
//! without starting the role. And a running role may report the modules and files that it loads. Hashing the role's
//! whole folder instead would refuse a resume after an edit to an analysis script, and reports alone would miss a
//! module that only some seeds load.
//!
//! A data file is an input until a role is seen to write it, whatever its name is. [`Watch`] decides that.

mod command_search;
mod kinds;
mod mentions;
mod outputs;
mod patterns;
mod role_path;
mod search;
mod source_text;
mod stamp;
mod watch;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::SystemTime;

use greenroom_config::files::{hash_file, is_cluster_worker};
use serde::{Deserialize, Serialize};

use self::outputs::Outputs;
use self::role_path::Origin;
pub(super) use self::search::Search;
pub(super) use self::stamp::Stamp;
pub(super) use self::watch::Watch;

/// What a study knows of its process roles' files. It is stored with the runs.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct RoleFiles {
    /// What the search found, by a label that is the same on every machine.
    files: BTreeMap<String, RoleFile>,
    /// What roles reported and the search had not found, by command and then by name.
    #[serde(rename = "modules")]
    reported: BTreeMap<String, BTreeMap<String, ReportedFile>>,
    #[serde(default)]
    outputs: Outputs,
    /// When the search was made for the earliest of the runs.
    #[serde(default)]
    began: Option<SystemTime>,
    /// Whether the search was made on a cluster's worker, which has only the files that were sent.
    #[serde(default)]
    is_from_cluster: bool,
}

#[derive(Clone, Serialize, Deserialize)]
struct RoleFile {
    path: String,
    hash: String,
    kind: Kind,
    origin: Origin,
    /// The most specific pattern that matched the label, unless the code names the file in full.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pattern: Option<String>,
    /// The index of the first command that names the file.
    #[serde(skip)]
    command: usize,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Code,
    Data,
    /// Only in studies that were stored before [`Outputs`] was.
    Output,
}

/// A module or a data file that a running role said it had loaded.
#[derive(Clone, Serialize, Deserialize)]
struct ReportedFile {
    /// `None` if it was loaded on a cluster's worker, whose paths mean nothing elsewhere.
    path: Option<PathBuf>,
    hash: String,
    /// When a data file was last changed. Runs from before then may have looked for it in vain.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    changed_at: Option<SystemTime>,
}

/// Ends a message about a data file, which may be one that no role reads.
const IGNORE_HINT: &str = "(if no role's behaviour depends on it, list it under `ignore_files` in the study)";

impl RoleFiles {
    pub(super) fn found_by(search: &Search) -> Self {
        Self {
            files: search.found.clone(),
            reported: BTreeMap::new(),
            outputs: search.outputs.clone(),
            began: Some(SystemTime::now()),
            is_from_cluster: is_cluster_worker(),
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// The label and hash of each file that runs depend on.
    pub(super) fn hashes(&self) -> impl Iterator<Item = (&String, &String)> {
        let inputs = self.files.iter().filter(|(label, file)| !self.is_output(label, file));
        inputs.map(|(label, file)| (label, &file.hash))
    }

    /// The paths of the files that another machine needs.
    pub(super) fn to_send(&self) -> impl Iterator<Item = &str> {
        let sent = self.files.values().filter(|file| file.origin != Origin::Machine);
        sent.map(|file| file.path.as_str())
    }

    /// Why these runs cannot be pooled with `other` runs, which may be another machine's.
    pub(super) fn difference(&self, other: &Self) -> Option<String> {
        self.found_difference(other)
            .or_else(|| self.reported_difference(other))
            .or_else(|| other.reported_difference(self))
    }

    fn found_difference(&self, other: &Self) -> Option<String> {
        let involves_cluster = self.is_from_cluster || other.is_from_cluster;
        for (label, file) in self.files.iter().chain(&other.files) {
            if self.is_output(label, file) || other.is_output(label, file) {
                continue;
            }
            let must_be_in_both =
                file.origin == Origin::Project || (file.kind == Kind::Data && !involves_cluster);
            let detail = match (self.files.get(label), other.files.get(label)) {
                (Some(own), Some(theirs)) if own.hash != theirs.hash => "",
                (None, _) | (_, None) if must_be_in_both => ": it has been added or removed",
                _ => continue,
            };
            return Some(match file.kind {
                Kind::Code => format!("`{label}` has changed{detail}"),
                Kind::Data | Kind::Output => format!("`{label}` has changed{detail} {IGNORE_HINT}"),
            });
        }
        None
    }

    /// A file that these runs reported, and that was different or perhaps missing for the `other` runs.
    fn reported_difference(&self, other: &Self) -> Option<String> {
        for (command, files) in &self.reported {
            for (name, file) in files {
                if self.outputs.is_ignored(name) || other.outputs.is_ignored(name) {
                    continue;
                }
                let differs = match other.reported_file(command, name) {
                    Some(theirs) => theirs.hash != file.hash,
                    None => other.began_before(file),
                };
                if differs {
                    let subject = describe_reported(command, name);
                    return Some(with_hint_for_data(format!("{subject} has changed"), name));
                }
            }
        }
        None
    }

    /// Why runs cannot be added here to `earlier` ones: a file that they reported has changed on this machine.
    pub(super) fn changed_since(&self, earlier: &Self) -> Option<String> {
        for (name, file) in earlier.reported.values().flatten() {
            let Some(path) = &file.path else { continue };
            if self.outputs.is_ignored(name) {
                continue;
            }
            let has_changed = match hash_file(path) {
                Ok(hash) => hash != file.hash,
                // If a module has moved, the next run that loads it says where to, and is checked then.
                Err(_) => is_data_name(name),
            };
            if has_changed {
                return Some(with_hint_for_data(format!("`{}` has changed", path.display()), name));
            }
        }
        None
    }

    /// Adds what `other` runs have shown: the files that roles load, and those that they write.
    pub(super) fn learn_from(&mut self, other: &Self) {
        self.outputs.learn_from(&other.outputs);
        for (label, theirs) in &other.files {
            if theirs.kind == Kind::Output {
                self.outputs.add_written(label, None);
            }
            // This machine is not expected to have the data that only a cluster's workers have.
            let is_workers_own =
                other.is_from_cluster && theirs.kind == Kind::Data && theirs.origin != Origin::Project;
            if !is_workers_own || self.is_from_cluster {
                self.files.entry(label.clone()).or_insert_with(|| theirs.clone());
            }
        }
        for (command, files) in &other.reported {
            let own = self.reported.entry(command.clone()).or_default();
            for (name, file) in files {
                own.entry(name.clone()).or_insert_with(|| file.clone());
            }
        }
        self.began = self.began.into_iter().chain(other.began).min();
    }

    fn is_output(&self, label: &str, file: &RoleFile) -> bool {
        let is_stored_as_output = self.files.get(label).is_some_and(|own| own.kind == Kind::Output);
        is_stored_as_output
            || (file.kind == Kind::Data && self.outputs.covers(label, file.pattern.as_deref()))
    }

    fn began_before(&self, file: &ReportedFile) -> bool {
        match (self.began, file.changed_at) {
            (Some(began), Some(changed_at)) => began < changed_at,
            _ => false,
        }
    }

    fn reported_file(&self, command: &str, name: &str) -> Option<&ReportedFile> {
        self.reported.get(command)?.get(name)
    }
}

/// A role reports a module by its name, and a data file by its path.
fn is_data_name(name: &str) -> bool {
    name.contains('/')
}

fn describe_reported(command: &str, name: &str) -> String {
    let noun = if is_data_name(name) { "file" } else { "module" };
    format!("the {noun} `{name}`, which `{command}` loads,")
}

fn with_hint_for_data(message: String, name: &str) -> String {
    if is_data_name(name) { format!("{message} {IGNORE_HINT}") } else { message }
}

#[cfg(test)]
mod tests;
