//! Noticing that a role's files change while a study runs, and telling the role's outputs from its inputs.
//!
//! A data file is an output if it changes or appears during the first run of its command, or if it comes and goes
//! within later runs, as a scratch file does. Any other change stops the study.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use greenroom_config::Error;
use greenroom_config::files::{hash_file, is_cluster_worker};
use greenroom_net::process::LoadedModule;

use super::role_path::ON_PATH;
use super::{
    IGNORE_HINT, Kind, Origin, ReportedFile, RoleFile, RoleFiles, Search, Stamp, describe_reported,
    is_data_name, kinds,
};
use crate::study::errors::changed_while_running;

pub(in crate::study) struct Watch {
    pub(in crate::study) known: RoleFiles,
    /// Whether `known` holds something that the study's database does not yet.
    pub(in crate::study) is_unsaved: bool,
    search: Search,
    /// The hash of each input that the search found, by its real path, to check roles' reports against.
    hashes_by_path: BTreeMap<PathBuf, String>,
    /// The real paths of the outputs that the search found.
    output_paths: BTreeSet<PathBuf>,
    /// The indices of the commands that have yet to show, in a sound run, which files they write.
    untried_commands: BTreeSet<usize>,
    /// Files that appeared after their command's first run, by label. Each is a scratch file or a new input.
    new_files: BTreeMap<String, RoleFile>,
}

impl Watch {
    pub(in crate::study) fn new(known: RoleFiles, mut search: Search) -> Self {
        search.outputs = known.outputs.clone();
        let mut hashes_by_path = BTreeMap::new();
        let mut output_paths = BTreeSet::new();
        for (label, file) in &search.found {
            let Some(real) = file.real_path() else { continue };
            if known.is_output(label, file) {
                output_paths.insert(real);
            } else {
                // The search leaves out the first line of a script on the `PATH`, and a role's report does not.
                let whole_hash = if label.starts_with(ON_PATH) { hash_file(&real).ok() } else { None };
                hashes_by_path.insert(real, whole_hash.unwrap_or_else(|| file.hash.clone()));
            }
        }
        let untried_commands = (0..search.command_count()).collect();
        Self {
            known,
            is_unsaved: false,
            search,
            hashes_by_path,
            output_paths,
            untried_commands,
            new_files: BTreeMap::new(),
        }
    }

    pub(in crate::study) fn note_sound_run(&mut self, condition: usize) {
        for command in self.search.commands_of(condition) {
            self.untried_commands.remove(command);
        }
    }

    /// Ends the time in which changes are taken for outputs, also for commands whose runs have all failed.
    pub(in crate::study) fn note_first_round_over(&mut self) {
        self.untried_commands.clear();
    }

    /// Whether a file has appeared that may be a new input. No run may be started or stored until the runs under
    /// way have ended and [`Self::check_files`] has seen whether the file is still there.
    pub(in crate::study) fn is_in_doubt(&self) -> bool {
        !self.new_files.is_empty()
    }

    /// Fails if an input has changed, gone or appeared. `is_idle` says that no run is under way.
    pub(in crate::study) fn check_files(&mut self, is_idle: bool) -> Result<(), Error> {
        if !self.untried_commands.is_empty() || self.is_in_doubt() || self.search.is_stale() {
            self.search_again()?;
        }
        if is_idle {
            for (label, file) in std::mem::take(&mut self.new_files) {
                if self.search.found.contains_key(&label) {
                    return Err(file_changed(&label, &file));
                }
                self.add_output(&label, &file);
            }
        }
        for (name, file) in self.known.reported.values().flatten() {
            let is_input_data = is_data_name(name) && !self.known.outputs.is_ignored(name);
            if is_input_data && file.path.as_ref().is_some_and(|path| !path.exists()) {
                return Err(data_changed(&format!("`{name}`")));
            }
        }
        Ok(())
    }

    fn search_again(&mut self) -> Result<(), Error> {
        let before = self.search.repeat();
        let mut changes = Vec::new();
        for (label, file) in &before {
            if self.search.found.get(label).is_none_or(|now| now.hash != file.hash) {
                changes.push((label.clone(), file.clone()));
            }
        }
        for (label, file) in self.search.found.iter().filter(|(label, _)| !before.contains_key(*label)) {
            if file.kind == Kind::Data || file.origin == Origin::Project {
                changes.push((label.clone(), file.clone()));
            }
        }
        for (label, file) in changes {
            if self.known.is_output(&label, &file) || self.new_files.contains_key(&label) {
                continue;
            }
            if file.kind == Kind::Data && self.untried_commands.contains(&file.command) {
                self.add_output(&label, &file);
            } else if file.kind == Kind::Data && !before.contains_key(&label) {
                self.new_files.insert(label, file);
            } else {
                return Err(file_changed(&label, &file));
            }
        }
        Ok(())
    }

    fn add_output(&mut self, label: &str, file: &RoleFile) {
        self.known.outputs.add_written(label, file.pattern.as_deref());
        self.output_paths.extend(file.real_path());
        self.search.outputs = self.known.outputs.clone();
        self.is_unsaved = true;
    }

    /// Fails if a run loaded another version of a file than earlier runs did, or data that is newer than they are.
    pub(in crate::study) fn check_reported(&mut self, loaded: Vec<LoadedModule>) -> Result<(), Error> {
        for LoadedModule { command, name, path, hash } in loaded {
            let is_data = is_data_name(&name);
            if is_data && (self.known.outputs.is_ignored(&name) || kinds::belongs_to_system(&path)) {
                continue;
            }
            let reported_hash = self.known.reported_file(&command, &name).map(|file| &file.hash);
            let has_changed = match self.hashes_by_path.get(&path).or(reported_hash) {
                Some(known_hash) => *known_hash != hash,
                None => !self.add_reported(&command, &name, path, hash),
            };
            if has_changed {
                let subject = describe_reported(&command, &name);
                return Err(if is_data { data_changed(&subject) } else { changed_while_running(&subject) });
            }
        }
        Ok(())
    }

    /// Records a file that no run has reported before. False if it is data that came after the study began.
    fn add_reported(&mut self, command: &str, name: &str, path: PathBuf, hash: String) -> bool {
        let mut file = ReportedFile { path: None, hash, changed_at: None };
        if is_data_name(name) && !self.is_cache(&path) {
            file.changed_at = Stamp::of(&path).map(|stamp| stamp.changed_at);
        }
        if self.known.began_before(&file) {
            return false;
        }
        if is_cluster_worker() {
            file.changed_at = None;
        } else {
            file.path = Some(path);
        }
        self.known.reported.entry(command.to_owned()).or_default().insert(name.to_owned(), file);
        self.is_unsaved = true;
        true
    }

    /// Whether an earlier run may have made this file for later ones to read.
    fn is_cache(&self, real_path: &Path) -> bool {
        real_path.iter().any(|name| name == ".cache") || self.output_paths.contains(real_path)
    }
}

impl RoleFile {
    fn real_path(&self) -> Option<PathBuf> {
        self.origin.locate(self.path.as_ref()).canonicalize().ok()
    }
}

fn file_changed(label: &str, file: &RoleFile) -> Error {
    let subject = format!("`{label}`");
    if file.kind == Kind::Code { changed_while_running(&subject) } else { data_changed(&subject) }
}

fn data_changed(subject: &str) -> Error {
    Error::stopped(
        format!("{subject} changed while the study was running {IGNORE_HINT}"),
        "undo the change and give the same command again, or start afresh with another --out",
    )
}
