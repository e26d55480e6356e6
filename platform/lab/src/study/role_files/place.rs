//! Where a role's file is on this machine, and what it is called on all.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Component, Path, PathBuf};

use super::Origin;

/// A file or a folder.
#[derive(Clone)]
pub(super) struct Place {
    /// What it is called on every machine.
    pub(super) label: PathBuf,
    pub(super) path: PathBuf,
    pub(super) origin: Origin,
}

impl Place {
    pub(super) fn join(&self, name: impl AsRef<Path>) -> Self {
        let name = name.as_ref();
        // A role opens a full path as it is written, wherever the role runs.
        let origin = if name.is_absolute() { Origin::Machine } else { self.origin };
        Self { label: tidied(&self.label.join(name)), path: tidied(&self.path.join(name)), origin }
    }

    pub(super) fn folder(&self) -> Self {
        self.join("..")
    }

    pub(super) fn on_disk(&self) -> PathBuf {
        self.origin.locate(&self.path)
    }

    /// The names in this folder. There are none if it is no folder.
    pub(super) fn listing(&self) -> BTreeSet<String> {
        let entries = fs::read_dir(self.on_disk()).into_iter().flatten().flatten();
        entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
    }
}

/// Takes out each `.`, and each `..` that follows a name, so that a file has one label. A variable is no name.
pub(super) fn tidied(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path.components() {
        let follows_name = tidy.file_name().is_some_and(|name| !name.as_encoded_bytes().starts_with(b"$"));
        match part {
            Component::CurDir => {}
            Component::ParentDir if follows_name => _ = tidy.pop(),
            _ => tidy.push(part),
        }
    }
    tidy
}
