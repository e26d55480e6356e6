//! The files of the roles that run in processes of their own, so that a study never mixes runs of
//! different code, and can send the code to a cluster.
//!
//! They are known in two ways. [`Search`] follows names from a command, in any language, before anything
//! runs. And a role may say which modules it has loaded, which shows those that are installed elsewhere.

mod kinds;
mod mentions;
mod place;
mod search;
mod watch;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use greenroom_config::files::hash_file;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

pub(super) use self::kinds::is_log;
pub(super) use self::search::Search;
pub(super) use self::watch::{Stamp, Watch};

/// How the label of a program that was found on the `PATH` begins.
const ON_PATH: &str = "$PATH/";

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct RoleFiles {
    /// By a label that is the same on every machine.
    files: BTreeMap<String, RoleFile>,
    /// What roles said that they loaded and the search had not found, by command and then by name.
    modules: BTreeMap<String, BTreeMap<String, Module>>,
}

#[derive(Clone, Serialize, Deserialize)]
struct RoleFile {
    path: String,
    hash: String,
    kind: Kind,
    origin: Origin,
    /// As it was just before it was hashed.
    #[serde(skip)]
    stamp: Option<Stamp>,
    /// The first condition whose roles name it.
    #[serde(skip)]
    condition: usize,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Code,
    /// Another file that the code names. It is an input until a role is seen to write it.
    Data,
    Output,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Origin {
    /// Reached from the folder in which the command starts.
    Project,
    /// Found through a variable such as `PATH`. It travels, but a machine that has its own uses that.
    SearchPath,
    /// Each machine must have its own.
    Machine,
}

impl Origin {
    fn locate(self, path: &Path) -> PathBuf {
        match self {
            Self::Project => greenroom_config::files::rooted(&Path::new(".").join(path)),
            Self::SearchPath | Self::Machine => Path::new(".").join(path),
        }
    }
}

/// Hashes a file. Of a script on the `PATH` it leaves out the first line, into which installers write
/// the path of the machine's own interpreter.
fn hash_of(label: &str, path: &Path) -> Option<String> {
    if label.starts_with(ON_PATH)
        && let Ok(text) = std::fs::read_to_string(path)
        && text.starts_with("#!")
        && let Some((_, body)) = text.split_once('\n')
    {
        return Some(format!("{:032x}", xxh3_128(body.as_bytes())));
    }
    hash_file(path).ok()
}

#[derive(Clone, Serialize, Deserialize)]
struct Module {
    /// `None` if it was loaded on a cluster's worker, whose paths mean nothing elsewhere.
    path: Option<PathBuf>,
    hash: String,
}

impl From<Search> for RoleFiles {
    fn from(search: Search) -> Self {
        Self { files: search.found, modules: BTreeMap::new() }
    }
}

impl RoleFiles {
    pub(super) fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// The label and hash of each file that runs depend on.
    pub(super) fn hashes(&self) -> impl Iterator<Item = (&String, &String)> {
        let inputs = self.files.iter().filter(|(_, file)| file.kind != Kind::Output);
        inputs.map(|(label, file)| (label, &file.hash))
    }

    /// The paths of the files that another machine needs.
    pub(super) fn to_send(&self) -> impl Iterator<Item = &str> {
        let sent = self.files.values().filter(|file| file.origin != Origin::Machine);
        sent.map(|file| file.path.as_str())
    }

    /// A file or module in which these differ from those of `other` runs, which may be another machine's.
    pub(super) fn difference(&self, other: &Self) -> Option<String> {
        for (label, file) in self.files.iter().chain(&other.files) {
            let differs = match (self.files.get(label), other.files.get(label)) {
                (Some(one), Some(two)) => {
                    one.hash != two.hash && one.kind != Kind::Output && two.kind != Kind::Output
                }
                _ => file.kind == Kind::Code && file.origin == Origin::Project,
            };
            if differs {
                return Some(format!("`{label}`"));
            }
        }
        for (command, modules) in &self.modules {
            for (name, module) in modules {
                if other.module(command, name).is_some_and(|theirs| theirs.hash != module.hash) {
                    return Some(describe_module(command, name));
                }
            }
        }
        None
    }

    /// What `earlier` runs read and is now gone or changed on this machine, though no search would show it.
    pub(super) fn lost_since(&self, earlier: &Self) -> Option<String> {
        for (label, file) in &earlier.files {
            if file.kind == Kind::Data && file.origin == Origin::Project && !self.files.contains_key(label) {
                return Some(format!("`{label}`"));
            }
        }
        for module in earlier.modules.values().flat_map(BTreeMap::values) {
            // If it has moved, the next run that loads it says where to, and is checked then.
            if let Some(path) = &module.path
                && hash_file(path).is_ok_and(|hash| hash != module.hash)
            {
                return Some(format!("`{}`", path.display()));
            }
        }
        None
    }

    /// Adds what `other` runs have shown: the modules that roles load, and the files that they write.
    pub(super) fn learn_from(&mut self, other: &Self) {
        for (label, theirs) in &other.files {
            let kind = if theirs.kind == Kind::Data { Kind::Output } else { theirs.kind };
            self.files.entry(label.clone()).or_insert_with(|| RoleFile { kind, ..theirs.clone() });
        }
        for (label, file) in &mut self.files {
            // A file that only some runs found at their start was made by a role.
            let is_written = other.files.get(label).is_none_or(|theirs| theirs.kind == Kind::Output);
            if file.kind == Kind::Data && is_written {
                file.kind = Kind::Output;
            }
        }
        for (command, modules) in &other.modules {
            let own = self.modules.entry(command.clone()).or_default();
            for (name, module) in modules {
                own.entry(name.clone()).or_insert_with(|| module.clone());
            }
        }
    }

    fn module(&self, command: &str, name: &str) -> Option<&Module> {
        self.modules.get(command)?.get(name)
    }
}

fn describe_module(command: &str, name: &str) -> String {
    format!("the module `{name}`, which `{command}` loads,")
}
