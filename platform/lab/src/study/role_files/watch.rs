//! Noticing that a role's files change while a study runs, and telling its outputs from its inputs.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use greenroom_config::Error;
use greenroom_config::files::hash_file;
use greenroom_net::process::LoadedModule;
use xxhash_rust::xxh3::Xxh3Default;

use super::{Kind, Module, ON_PATH, RoleFile, RoleFiles, describe_module, hash_of};
use crate::study::pool::changed;

/// What shows cheaply that a file was written. The time of modification alone would not do: a file that is
/// being overwritten can be read as empty before that changes, and `cp -p` sets it back.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::study) struct Stamp {
    modified: SystemTime,
    length: u64,
    #[cfg(unix)]
    status_changed: (i64, i64),
}

impl Stamp {
    pub(in crate::study) fn of(path: &Path) -> Option<Self> {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;

        let metadata = fs::metadata(path).ok()?;
        Some(Self {
            modified: metadata.modified().ok()?,
            length: metadata.len(),
            #[cfg(unix)]
            status_changed: (metadata.ctime(), metadata.ctime_nsec()),
        })
    }
}

pub(in crate::study) struct Watch {
    pub(in crate::study) known: RoleFiles,
    /// Whether `known` holds something that the study's database does not yet.
    pub(in crate::study) has_news: bool,
    /// The hash of each file of code by its real path, to check the modules that roles load against.
    code: BTreeMap<PathBuf, String>,
    /// The conditions of which a run has gone well, and so has shown which files its roles write.
    proven: BTreeSet<usize>,
}

impl Watch {
    pub(in crate::study) fn new(known: RoleFiles) -> Self {
        let mut code = BTreeMap::new();
        for (label, file) in
            known.files.iter().filter(|(_, file)| file.kind == Kind::Code && file.stamp.is_some())
        {
            if let Ok(real) = file.on_disk().canonicalize() {
                // A role's list of modules has the hashes of whole files.
                let hash = if label.starts_with(ON_PATH) { hash_file(&real).ok() } else { None };
                code.insert(real, hash.unwrap_or_else(|| file.hash.clone()));
            }
        }
        Self { known, has_news: false, code, proven: BTreeSet::new() }
    }

    pub(in crate::study) fn note_sound_run(&mut self, condition: usize) {
        self.proven.insert(condition);
    }

    /// Fails if an input has changed. Data that changes in the first run that can use it, or that only
    /// grows, is taken to be written by a role. `is_first_round` is false once every condition has been played.
    pub(in crate::study) fn check_files(&mut self, is_first_round: bool) -> Result<(), Error> {
        for (label, file) in &mut self.known.files {
            // A file without a stamp was found by other runs, on another machine.
            let Some(before) = file.stamp else { continue };
            let path = file.on_disk();
            let stamp = Stamp::of(&path);
            if file.kind == Kind::Output || stamp == Some(before) {
                continue;
            }
            let is_first_use = is_first_round && !self.proven.contains(&file.condition);
            if file.kind == Kind::Data && (is_first_use || file.has_only_grown(before.length)) {
                file.kind = Kind::Output;
                self.has_news = true;
            } else if hash_of(label, &path).is_some_and(|hash| hash == file.hash) {
                file.stamp = stamp;
            } else {
                return Err(changed(&format!("`{label}`")));
            }
        }
        Ok(())
    }

    /// Fails if a run loaded another version of a module than earlier runs did.
    pub(in crate::study) fn check_modules(&mut self, loaded: Vec<LoadedModule>) -> Result<(), Error> {
        for LoadedModule { command, name, path, hash } in loaded {
            let known_module = self.known.module(&command, &name).map(|module| &module.hash);
            match self.code.get(&path).or(known_module) {
                Some(known) if *known == hash => {}
                Some(_) => return Err(changed(&describe_module(&command, &name))),
                None => {
                    let path = if greenroom_config::files::have_travelled() { None } else { Some(path) };
                    self.known.modules.entry(command).or_default().insert(name, Module { path, hash });
                    self.has_news = true;
                }
            }
        }
        Ok(())
    }
}

impl RoleFile {
    fn on_disk(&self) -> PathBuf {
        self.origin.locate(self.path.as_ref())
    }

    fn has_only_grown(&self, old_length: u64) -> bool {
        let Ok(file) = File::open(self.on_disk()) else { return false };
        let is_longer = file.metadata().is_ok_and(|metadata| metadata.len() > old_length);
        let mut old_part = Xxh3Default::new();
        is_longer
            && io::copy(&mut file.take(old_length), &mut old_part).is_ok()
            && format!("{:032x}", old_part.digest128()) == self.hash
    }
}
