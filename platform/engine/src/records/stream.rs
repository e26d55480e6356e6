//! Writing the files of a run's folder so that they stay readable if the run is killed: by appending whole records,
//! or by replacing a file with an atomic rename.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use greenroom_config::Error;

/// A stream writes without waiting for a flush once it holds this much.
const BUFFER_BYTES: usize = 64 << 10;

/// A buffered file that takes whole records. A write that fails leaves no part of one behind.
pub(crate) struct Stream {
    path: PathBuf,
    file: File,
    written_bytes: u64,
    buffer: Vec<u8>,
}

impl Stream {
    /// Makes a file that must not be there yet.
    pub(crate) fn create(path: PathBuf) -> Result<Self, Error> {
        let file = File::create_new(&path).map_err(Error::writing(&path))?;
        Ok(Self { path, file, written_bytes: 0, buffer: Vec::new() })
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// How many bytes have been appended.
    pub(crate) fn length(&self) -> u64 {
        self.written_bytes + self.buffer.len() as u64
    }

    pub(crate) fn append(&mut self, records: &[u8]) -> Result<(), Error> {
        self.buffer.extend_from_slice(records);
        if self.buffer.len() >= BUFFER_BYTES { self.flush() } else { Ok(()) }
    }

    /// Hands the buffer to the system, after which it outlives this process. On failure the buffer is
    /// kept, so that a later flush cannot leave a gap in the file.
    pub(crate) fn flush(&mut self) -> Result<(), Error> {
        if let Err(cause) = self.file.write_all(&self.buffer) {
            // The failure to write is the one to report. Readers cope if the torn record stays.
            let _ = self.file.set_len(self.written_bytes);
            let _ = self.file.seek(SeekFrom::Start(self.written_bytes));
            return Err(Error::writing(&self.path)(cause));
        }
        self.written_bytes += self.buffer.len() as u64;
        self.buffer.clear();
        Ok(())
    }
}

/// The next version of a file. It is written beside the file as `NAME.part` and then takes its place in
/// one step, so there is a sound version whenever the run is killed.
pub(crate) struct Draft {
    stream: Stream,
    target: PathBuf,
}

impl Draft {
    /// Starts an empty draft of `target`.
    pub(crate) fn of(target: &Path) -> Result<Self, Error> {
        let mut name = target.as_os_str().to_owned();
        name.push(".part");
        Ok(Self { stream: Stream::create(name.into())?, target: target.to_owned() })
    }

    pub(crate) fn append(&mut self, records: &[u8]) -> Result<(), Error> {
        self.stream.append(records)
    }

    /// Starts the draft with the first bytes of the file that it is to replace.
    pub(crate) fn copy_start(&mut self, bytes: u64) -> Result<(), Error> {
        let original = File::open(&self.target).map_err(Error::writing(&self.stream.path))?;
        let copied = io::copy(&mut original.take(bytes), &mut self.stream.file);
        self.stream.written_bytes += copied.map_err(Error::writing(&self.stream.path))?;
        Ok(())
    }

    /// Replaces the target with the draft.
    pub(crate) fn publish(mut self) -> Result<(), Error> {
        self.stream.flush()?;
        fs::rename(&self.stream.path, &self.target).map_err(Error::writing(&self.target))
    }
}

impl Drop for Draft {
    /// Removes a draft that was not published.
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.stream.path);
    }
}
