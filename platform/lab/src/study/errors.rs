//! The errors that more than one part of a study gives.

use std::fmt::Display;
use std::path::Path;

use greenroom_config::Error;

/// The name of a study's database, which the remedies mention.
pub(super) const DATABASE: &str = "study.sqlite";

pub(super) fn changed_while_running(subject: &str) -> Error {
    Error::stopped(
        format!("{subject} changed while the study was running"),
        "put it back and give the same command again, or start afresh with another --out",
    )
}

/// Without locks, two studies in one folder would damage its database unnoticed.
pub(super) fn lacks_locks(path: &Path, why: &dyn Display) -> Error {
    Error::stopped(
        format!("cannot lock `{}`: its file system does not support file locks ({why})", path.display()),
        "keep the study's folder on another file system, such as a local disk, and copy it afterwards",
    )
}

pub(super) fn cannot_write(path: &Path, error: &dyn Display) -> Error {
    Error::stopped(
        format!("could not write {}: {error}", path.display()),
        format!("make room on the disk, then give the same command again; the runs are safe in {DATABASE}"),
    )
}
