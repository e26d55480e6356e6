//! The search for the files of all a study's commands. It can be repeated cheaply, to see what has changed.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use greenroom_config::files::hash_file;
use greenroom_engine::society::RoleCommand;
use xxhash_rust::xxh3::xxh3_128;

use super::command_search::CommandSearch;
use super::mentions::Mentions;
use super::patterns::specificity;
use super::role_path::{ON_PATH, RolePath, normalized};
use super::{Kind, Origin, Outputs, RoleFile, Stamp};

#[derive(Clone, Default)]
pub(in crate::study) struct Search {
    pub(super) study_file: PathBuf,
    study_folder: PathBuf,
    /// Each distinct command, with its index.
    commands: BTreeMap<RoleCommand, usize>,
    /// The indices of each condition's commands.
    commands_by_condition: BTreeMap<usize, Vec<usize>>,
    /// The index of the command that is being followed.
    current_command: usize,
    pub(super) outputs: Outputs,
    /// The inputs, by label.
    pub(super) found: BTreeMap<String, RoleFile>,
    /// The stamp of each file and folder that the result depends on, from just before it was read.
    stamps: BTreeMap<PathBuf, Option<Stamp>>,
    /// Each file's hash, by label, with the stamp for which the hash holds.
    hash_cache: BTreeMap<String, (Stamp, String)>,
    mentions_cache: BTreeMap<PathBuf, Rc<Mentions>>,
}

impl Search {
    pub(in crate::study) fn new(study_file: &Path, study_folder: &Path, ignored_files: &[String]) -> Self {
        Self {
            study_file: normalized(study_file),
            study_folder: study_folder.to_owned(),
            outputs: Outputs::new(ignored_files),
            ..Self::default()
        }
    }

    /// Finds the files of one of a condition's commands. Each command is followed once, however many use it.
    pub(in crate::study) fn add(&mut self, command: &RoleCommand, condition: usize) {
        let next_index = self.commands.len();
        let index = *self.commands.entry(command.clone()).or_insert(next_index);
        self.commands_by_condition.entry(condition).or_default().push(index);
        if index == next_index {
            self.follow(command, index);
        }
    }

    fn follow(&mut self, command: &RoleCommand, index: usize) {
        self.current_command = index;
        let start = self.in_project(&command.folder);
        CommandSearch::new(self, start).follow(command);
    }

    /// Whether a file or folder that the last search read has been written since.
    pub(super) fn is_stale(&self) -> bool {
        self.stamps.iter().any(|(path, stamp)| Stamp::of(path) != *stamp)
    }

    /// Follows every command again, and returns what had been found before.
    pub(super) fn repeat(&mut self) -> BTreeMap<String, RoleFile> {
        let before = std::mem::take(&mut self.found);
        self.stamps.clear();
        let mut commands: Vec<_> = self.commands.clone().into_iter().collect();
        commands.sort_by_key(|(_, index)| *index);
        for (command, index) in commands {
            self.follow(&command, index);
        }
        before
    }

    pub(super) fn command_count(&self) -> usize {
        self.commands.len()
    }

    pub(super) fn commands_of(&self, condition: usize) -> &[usize] {
        self.commands_by_condition.get(&condition).map_or(&[], Vec::as_slice)
    }

    /// Whether a file is some role's data, and so may turn out to be an output.
    pub(in crate::study) fn is_data(&self, path: &Path) -> bool {
        let label = self.in_project(path).label_text();
        match self.found.get(&label) {
            Some(file) => file.kind == Kind::Data,
            None => self.outputs.is_ignored(&label),
        }
    }

    pub(super) fn in_project(&self, path: &Path) -> RolePath {
        let label = match path.strip_prefix(&self.study_folder) {
            Ok(from_study) => normalized(from_study),
            // A flag's path starts from the current folder.
            Err(_) => normalized(&Path::new("$PWD").join(path)),
        };
        RolePath { label, path: normalized(path), origin: Origin::Project }
    }

    /// Makes the search stale when a file or folder changes or appears. Returns its stamp.
    pub(super) fn depend_on(&mut self, path: &RolePath) -> Option<Stamp> {
        *self.stamps.entry(path.on_disk()).or_insert_with_key(|path| Stamp::of(path))
    }

    /// The names in a folder. There are none if it is no folder.
    pub(super) fn list(&mut self, folder: &RolePath) -> BTreeSet<String> {
        self.depend_on(folder);
        let entries = fs::read_dir(folder.on_disk()).into_iter().flatten().flatten();
        entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
    }

    /// Records a data file that was found under `pattern`, or with no pattern by its full name.
    pub(super) fn record_data(&mut self, file: &RolePath, pattern: Option<&str>) {
        let label = file.label_text();
        if self.outputs.covers(&label, pattern) {
            return;
        }
        let is_first_find = !self.found.contains_key(&label);
        let Some(known) = self.record(file, Kind::Data) else { return };
        let rank = |pattern: Option<&str>| pattern.map_or(usize::MAX, specificity);
        if is_first_find || rank(pattern) > rank(known.pattern.as_deref()) {
            known.pattern = pattern.map(str::to_owned);
        }
    }

    /// Records a file of code. False if it cannot be read, which is the role's to report if it needs the file.
    pub(super) fn record_code(&mut self, file: &RolePath) -> bool {
        let Some(known) = self.record(file, Kind::Code) else { return false };
        known.kind = Kind::Code;
        true
    }

    fn record(&mut self, file: &RolePath, kind: Kind) -> Option<&mut RoleFile> {
        let label = file.label_text();
        if !self.found.contains_key(&label) {
            let found = RoleFile {
                path: file.path.to_string_lossy().into_owned(),
                hash: self.hash(file)?,
                kind,
                origin: file.origin,
                pattern: None,
                command: self.current_command,
            };
            self.found.insert(label.clone(), found);
        }
        self.found.get_mut(&label)
    }

    fn hash(&mut self, file: &RolePath) -> Option<String> {
        let label = file.label_text();
        let stamp = self.depend_on(file)?;
        if let Some((hashed_at, hash)) = self.hash_cache.get(&label)
            && *hashed_at == stamp
        {
            return Some(hash.clone());
        }
        let hash = portable_hash(&label, &file.on_disk())?;
        self.hash_cache.insert(label, (stamp, hash.clone()));
        Some(hash)
    }

    pub(super) fn mentions_in(&mut self, file: PathBuf) -> Rc<Mentions> {
        self.mentions_cache.entry(file).or_insert_with_key(|file| Rc::new(Mentions::in_file(file))).clone()
    }
}

/// Hashes a file. Of a script on the `PATH` it leaves out the first line, into which installers write the path of
/// the machine's own interpreter.
fn portable_hash(label: &str, path: &Path) -> Option<String> {
    if label.starts_with(ON_PATH)
        && let Ok(text) = fs::read_to_string(path)
        && text.starts_with("#!")
        && let Some((_, body)) = text.split_once('\n')
    {
        return Some(format!("{:032x}", xxh3_128(body.as_bytes())));
    }
    hash_file(path).ok()
}
