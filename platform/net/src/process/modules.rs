//! The modules that processes say they have loaded. Only a study's worker asks for them, and it plays one
//! run at a time, so one list serves the whole program.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use greenroom_config::files::hash_file;
use serde::{Deserialize, Serialize};

/// By command and name.
type Loaded = BTreeMap<(String, String), LoadedModule>;

/// `None` unless somebody wants them.
static LOADED: Mutex<Option<Loaded>> = Mutex::new(None);

#[derive(Serialize, Deserialize)]
pub struct LoadedModule {
    pub command: String,
    pub name: String,
    /// With links resolved.
    pub path: PathBuf,
    pub hash: String,
}

fn loaded() -> MutexGuard<'static, Option<Loaded>> {
    LOADED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// From now on, each process that starts is asked which modules it loads.
pub fn ask_for_modules() {
    *loaded() = Some(Loaded::new());
}

/// Those that were loaded since [`ask_for_modules`].
pub fn take_modules() -> Vec<LoadedModule> {
    loaded().take().unwrap_or_default().into_values().collect()
}

pub(super) fn are_wanted() -> bool {
    loaded().is_some()
}

/// Hashes a module at once, since its file may change before the run ends.
pub(super) fn note(command: &str, name: String, path: PathBuf) {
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
