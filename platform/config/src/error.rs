use std::io;
use std::path::{Path, PathBuf};

use greenroom_world::Problem;

/// Why something could not be done.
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
        /// The file.
        path: PathBuf,
        /// What the system said.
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
    /// A study that cannot go on.
    #[doc(hidden)]
    pub fn stopped(cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self::Stopped { cause: cause.into(), remedy: remedy.into() }
    }

    /// Turns a failure to write `path` into an error.
    #[doc(hidden)]
    pub fn writing(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Write { path: path.to_owned(), cause }
    }
}
