//! A study's folder, which one process at a time may use.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use greenroom_config::Error;
use greenroom_world::Problem;

use super::errors::{DATABASE, cannot_write, lacks_locks};

const LOCK: &str = ".lock";
/// A study that was just killed takes a moment to release its lock, so locking is retried.
const LOCK_ATTEMPTS: u32 = 10;
const LOCK_RETRY_DELAY: Duration = Duration::from_millis(30);

pub(super) struct Folder {
    pub(super) path: PathBuf,
    /// The system releases this lock however the process ends.
    _lock: Option<File>,
}

impl Folder {
    /// Whether there is a study here. A folder that holds other things is refused.
    pub(super) fn holds_study(path: &Path) -> Result<bool, Error> {
        if !path.exists() || path.join(DATABASE).exists() {
            return Ok(path.exists());
        }
        let mut entries = fs::read_dir(path).map_err(|error| unusable_folder(path, error))?.flatten();
        let has_other_files = entries.any(|entry| entry.file_name() != LOCK && entry.file_name() != DATABASE);
        // Another study may have begun here since the first check for a database.
        if has_other_files && !path.join(DATABASE).exists() {
            return Err(unusable_folder(path, "it holds files, but no study"));
        }
        Ok(false)
    }

    /// Takes a folder to write in: one that is new, is empty or holds a study.
    pub(super) fn lock_to_write(path: &Path) -> Result<Self, Error> {
        Self::holds_study(path)?;
        fs::create_dir_all(path).map_err(|error| unusable_folder(path, error))?;
        let lock = File::create(path.join(LOCK)).map_err(|error| unusable_folder(path, error))?;
        Self::lock(path, lock, File::try_lock)
    }

    /// Takes a folder to read from.
    pub(super) fn lock_to_read(path: &Path) -> Result<Self, Error> {
        if !path.join(DATABASE).is_file() {
            let problem = Problem::new(format!("there is no study in `{}`", path.display()));
            return Err(problem.help(format!("give a folder that holds a {}", DATABASE)).into());
        }
        match File::open(path.join(LOCK)) {
            Ok(lock) => Self::lock(path, lock, File::try_lock_shared),
            Err(_) => Ok(Self { path: path.to_owned(), _lock: None }),
        }
    }

    fn lock(path: &Path, lock: File, attempt: fn(&File) -> Result<(), TryLockError>) -> Result<Self, Error> {
        for _ in 0..LOCK_ATTEMPTS {
            match attempt(&lock) {
                Err(TryLockError::WouldBlock) => thread::sleep(LOCK_RETRY_DELAY),
                Err(TryLockError::Error(error)) => return Err(lacks_locks(path, &error)),
                Ok(()) => return Ok(Self { path: path.to_owned(), _lock: Some(lock) }),
            }
        }
        let problem = Problem::new(format!("`{}` is in use by another study", path.display()));
        Err(problem.help("wait for it to end; to run two at once, give each its own --out").into())
    }

    /// Starts a file that takes the place of any by that name only once it is whole.
    pub(super) fn create_file(&self, name: &str) -> Result<AtomicFile, Error> {
        let path = self.path.join(name);
        let temporary_path = self.path.join(format!(".{name}.part"));
        let file = File::create(&temporary_path).map_err(|error| cannot_write(&path, &error))?;
        Ok(AtomicFile { file: BufWriter::new(file), path, temporary_path })
    }

    pub(super) fn write(&self, name: &str, text: &str) -> Result<(), Error> {
        let mut file = self.create_file(name)?;
        file.write_all(text.as_bytes()).map_err(|error| cannot_write(&file.path, &error))?;
        file.finish()
    }

    /// Removes a file that an earlier report made and this one does not. False if there was none.
    pub(super) fn remove(&self, name: &str) -> bool {
        fs::remove_file(self.path.join(name)).is_ok()
    }
}

/// A file that is written under a temporary name, and renamed when it is whole.
pub(super) struct AtomicFile {
    file: BufWriter<File>,
    pub(super) path: PathBuf,
    temporary_path: PathBuf,
}

impl AtomicFile {
    pub(super) fn finish(mut self) -> Result<(), Error> {
        self.flush()
            .and_then(|()| fs::rename(&self.temporary_path, &self.path))
            .map_err(|error| cannot_write(&self.path, &error))
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

impl Drop for AtomicFile {
    fn drop(&mut self) {
        // A file that was finished has been renamed, and this then does nothing.
        let _ = fs::remove_file(&self.temporary_path);
    }
}

fn unusable_folder(path: &Path, why: impl std::fmt::Display) -> Error {
    let problem = Problem::new(format!("cannot put a study in `{}`: {why}", path.display()));
    problem.help("give --out a new or empty folder that can be written").into()
}
