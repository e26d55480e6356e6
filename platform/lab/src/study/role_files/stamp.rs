//! File metadata that shows cheaply whether a file or a folder has been written.

use std::fs;
use std::path::Path;
use std::time::SystemTime;

/// The time of modification alone would not do: a file that is being overwritten can be read as empty before that
/// time changes, and `cp -p` sets it back.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::study) struct Stamp {
    modified: SystemTime,
    length: u64,
    /// When the contents, the name or the permissions last changed.
    pub(super) changed_at: SystemTime,
}

impl Stamp {
    /// `None` if there is no such file.
    pub(in crate::study) fn of(path: &Path) -> Option<Self> {
        let metadata = fs::metadata(path).ok()?;
        let modified = metadata.modified().ok()?;
        let changed_at = status_changed(&metadata).unwrap_or(modified);
        Some(Self { modified, length: metadata.len(), changed_at })
    }
}

#[cfg(unix)]
fn status_changed(metadata: &fs::Metadata) -> Option<SystemTime> {
    use std::os::unix::fs::MetadataExt;

    let seconds = metadata.ctime().try_into().ok()?;
    let nanoseconds = metadata.ctime_nsec().try_into().ok()?;
    SystemTime::UNIX_EPOCH.checked_add(std::time::Duration::new(seconds, nanoseconds))
}

#[cfg(not(unix))]
fn status_changed(metadata: &fs::Metadata) -> Option<SystemTime> {
    metadata.created().ok().max(metadata.modified().ok())
}
