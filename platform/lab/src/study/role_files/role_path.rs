//! Where a role's file is on this machine, and the label that it has on every machine.

use std::path::{Component, Path, PathBuf};

use greenroom_config::files::rooted;
use serde::{Deserialize, Serialize};

/// How the label of a program that was found on the `PATH` begins.
pub(super) const ON_PATH: &str = "$PATH/";

/// How a role reaches a file, which decides whether the file is sent to a cluster.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Origin {
    /// Reached from the folder in which the command starts.
    Project,
    /// Found through a variable such as `PATH`. The file is sent, but a machine that has its own uses that.
    SearchPath,
    /// Each machine must have its own.
    Machine,
}

impl Origin {
    pub(super) fn locate(self, path: &Path) -> PathBuf {
        let path = Path::new(".").join(path);
        if self == Self::Project { rooted(&path) } else { path }
    }
}

/// A file or a folder.
#[derive(Clone)]
pub(super) struct RolePath {
    /// What it is called on every machine.
    pub(super) label: PathBuf,
    pub(super) path: PathBuf,
    pub(super) origin: Origin,
}

impl RolePath {
    pub(super) fn join(&self, name: impl AsRef<Path>) -> Self {
        let name = name.as_ref();
        // A role opens a full path as it is written, wherever the role runs.
        let origin = if name.is_absolute() { Origin::Machine } else { self.origin };
        Self { label: normalized(&self.label.join(name)), path: normalized(&self.path.join(name)), origin }
    }

    pub(super) fn folder(&self) -> Self {
        self.join("..")
    }

    pub(super) fn on_disk(&self) -> PathBuf {
        self.origin.locate(&self.path)
    }

    pub(super) fn label_text(&self) -> String {
        self.label.to_string_lossy().into_owned()
    }
}

/// Takes out each `.`, and each `..` that follows a name, so that a file has one label. A variable is no name.
pub(super) fn normalized(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for part in path.components() {
        let follows_name = normal.file_name().is_some_and(|name| !name.as_encoded_bytes().starts_with(b"$"));
        match part {
            Component::CurDir => {}
            Component::ParentDir if follows_name => _ = normal.pop(),
            _ => normal.push(part),
        }
    }
    normal
}
