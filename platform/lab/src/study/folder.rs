//! A study's folder, which one process at a time may use.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use greenroom_config::Error;
use greenroom_world::Problem;

use super::store;

const LOCK: &str = ".lock";

pub struct Folder {
    pub(super) path: PathBuf,
    /// The system lets go of it however the process ends.
    _lock: Option<File>,
}

impl Folder {
    /// Whether there is a study here. A folder that holds other things is refused.
    pub(super) fn holds_study(path: &Path) -> Result<bool, Error> {
        if !path.exists() || path.join(store::FILE).exists() {
            return Ok(path.exists());
        }
        let mut entries = fs::read_dir(path).map_err(|error| unfit(path, error))?.flatten();
        // Another study may have begun here since the last look.
        match entries.any(|entry| ![LOCK, store::FILE].iter().any(|name| entry.file_name() == *name)) {
            true if !path.join(store::FILE).exists() => Err(unfit(path, "it holds files, but no study")),
            _ => Ok(false),
        }
    }

    /// Takes a folder to write in: one that is new, is empty or holds a study.
    pub(super) fn claim(path: &Path) -> Result<Self, Error> {
        Self::holds_study(path)?;
        fs::create_dir_all(path).map_err(|error| unfit(path, error))?;
        let lock = File::create(path.join(LOCK)).map_err(|error| unfit(path, error))?;
        Self::lock(path, lock, File::try_lock)
    }

    /// Takes a folder to read from.
    pub(super) fn visit(path: &Path) -> Result<Self, Error> {
        if !path.join(store::FILE).is_file() {
            let problem = Problem::new(format!("there is no study in `{}`", path.display()));
            return Err(problem.help(format!("give a folder that holds a {}", store::FILE)).into());
        }
        match File::open(path.join(LOCK)) {
            Ok(lock) => Self::lock(path, lock, File::try_lock_shared),
            Err(_) => Ok(Self { path: path.to_owned(), _lock: None }),
        }
    }

    fn lock(path: &Path, lock: File, attempt: fn(&File) -> Result<(), TryLockError>) -> Result<Self, Error> {
        // A study that was just killed takes a moment to let go.
        for _ in 0..10 {
            match attempt(&lock) {
                Err(TryLockError::WouldBlock) => thread::sleep(Duration::from_millis(30)),
                Err(TryLockError::Error(error)) => return Err(lacks_locks(path, &error)),
                Ok(()) => return Ok(Self { path: path.to_owned(), _lock: Some(lock) }),
            }
        }
        let problem = Problem::new(format!("`{}` is in use by another study", path.display()));
        Err(problem.help("wait for it to end; to run two at once, give each its own --out").into())
    }

    /// Starts a file that takes the place of any by that name only once it is whole.
    pub(super) fn draft(&self, name: &str) -> Result<Draft, Error> {
        let (path, scratch) = (self.path.join(name), self.path.join(format!(".{name}.part")));
        let file = File::create(&scratch).map_err(|error| unwritten(&path, &error))?;
        Ok(Draft { file: BufWriter::new(file), path, scratch })
    }

    pub fn write(&self, name: &str, text: &str) -> Result<(), Error> {
        let mut draft = self.draft(name)?;
        draft.write_all(text.as_bytes()).map_err(|error| unwritten(&draft.path, &error))?;
        draft.finish()
    }

    /// Removes a file that an earlier report made and this one does not. False if there was none.
    pub(super) fn remove(&self, name: &str) -> bool {
        fs::remove_file(self.path.join(name)).is_ok()
    }
}

pub(super) struct Draft {
    file: BufWriter<File>,
    pub(super) path: PathBuf,
    scratch: PathBuf,
}

impl Draft {
    pub(super) fn finish(mut self) -> Result<(), Error> {
        self.flush()
            .and_then(|()| fs::rename(&self.scratch, &self.path))
            .map_err(|error| unwritten(&self.path, &error))
    }
}

impl Write for Draft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        // It is gone already if it was finished.
        let _ = fs::remove_file(&self.scratch);
    }
}

fn unfit(path: &Path, why: impl std::fmt::Display) -> Error {
    let problem = Problem::new(format!("cannot put a study in `{}`: {why}", path.display()));
    problem.help("give --out a new or empty folder that can be written").into()
}

/// Without locks, two studies in one folder would damage its database unnoticed.
pub(super) fn lacks_locks(path: &Path, why: &dyn std::fmt::Display) -> Error {
    Error::stopped(
        format!("cannot lock `{}`: its file system does not support file locks ({why})", path.display()),
        "keep the study's folder on another file system, such as a local disk, and copy it afterwards",
    )
}

pub(super) fn unwritten(path: &Path, error: &dyn std::fmt::Display) -> Error {
    Error::stopped(
        format!("could not write {}: {error}", path.display()),
        format!(
            "make room on the disk, then give the same command again; the runs are safe in {}",
            store::FILE
        ),
    )
}
