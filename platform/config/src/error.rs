//! The error that the platform's commands and public functions return.

use std::io;
use std::path::{Path, PathBuf};

use greenroom_world::Problem;

/// Why a command or a call to the platform failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The user's input is wrong.
    #[error(transparent)]
    Input(#[from] Problem),
    /// A result could not be written.
    #[error("could not write {}: {cause}", path.display())]
    #[non_exhaustive]
    Write {
        /// The file that was being written.
        path: PathBuf,
        /// The operating system's error.
        cause: io::Error,
    },
    /// A study could not go on. The runs that it had stored are safe.
    #[error("{cause}\n  help: {remedy}")]
    #[non_exhaustive]
    Stopped {
        /// What went wrong.
        cause: String,
        /// What to do about it.
        remedy: String,
    },
}

impl Error {
    /// The error for a study that cannot go on.
    #[doc(hidden)]
    pub fn stopped(cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self::Stopped { cause: cause.into(), remedy: remedy.into() }
    }

    /// A function for `map_err` that turns a failure to write `path` into an error.
    #[doc(hidden)]
    pub fn writing(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Write { path: path.to_owned(), cause }
    }
}
