//! Collects the source files that process roles say they have loaded, so that a study can tell when a role's code
//! has changed.
//!
//! Only a study's worker asks for them, and it plays one run at a time, so one global list is enough.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use greenroom_config::files::hash_file;
use serde::{Deserialize, Serialize};

/// The modules, by command and name.
type Loaded = BTreeMap<(String, String), LoadedModule>;

/// `None` while nobody has asked for modules.
static LOADED: Mutex<Option<Loaded>> = Mutex::new(None);

/// A source file that a process has loaded.
#[derive(Serialize, Deserialize)]
pub struct LoadedModule {
    /// The command line of the process.
    pub command: String,
    /// The module's name in its own language.
    pub name: String,
    /// Its file, with symbolic links resolved.
    pub path: PathBuf,
    /// The hash of that file when the module was first reported.
    pub hash: String,
}

fn loaded() -> MutexGuard<'static, Option<Loaded>> {
    LOADED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// From now on, each process that starts is asked which modules it loads.
pub fn ask_for_modules() {
    *loaded() = Some(Loaded::new());
}

/// Returns the modules that were loaded since [`ask_for_modules`], and stops asking.
pub fn take_modules() -> Vec<LoadedModule> {
    loaded().take().unwrap_or_default().into_values().collect()
}

pub(super) fn are_wanted() -> bool {
    loaded().is_some()
}

/// Records a module. It is hashed at once, since its file may change before the run ends.
pub(super) fn record(command: &str, name: String, path: PathBuf) {
    let mut loaded = loaded();
    let Some(loaded) = loaded.as_mut() else { return };
    let key = (command.to_owned(), name.clone());
    // A module in an archive has no file of its own, and a path that is not Unicode cannot be stored.
    if !loaded.contains_key(&key)
        && let Ok(path) = path.canonicalize()
        && path.to_str().is_some()
        && let Ok(hash) = hash_file(&path)
    {
        loaded.insert(key, LoadedModule { command: command.to_owned(), name, path, hash });
    }
}
