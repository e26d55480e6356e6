//! A folder for results. Nothing here overwrites a file that it did not make.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, ErrorKind, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use greenroom_config::Error;
use greenroom_world::Problem;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::stream::{Draft, Stream};

/// The stream for what roles record under a kind that cannot have a file of its own.
pub const OTHER_RECORDS: &str = "recorded";
/// The platform's own streams, whether or not a run has them.
const PLATFORM_STREAMS: [&str; 15] = [
    "agents",
    "answers",
    "chat",
    "events",
    "experience",
    "incidents",
    "links",
    "messages",
    OTHER_RECORDS,
    "reports",
    "scores",
    "series",
    "stories",
    "teams",
    "trust",
];
/// Each stream is an open file.
const MAX_RECORDED_STREAMS: usize = 100;

/// A folder of results, with the streams that are open in it. A stream is a file that grows by whole lines.
pub struct Folder {
    path: PathBuf,
    streams: BTreeMap<&'static str, Stream>,
    /// Those of `streams` that hold what roles have recorded.
    recorded: BTreeSet<&'static str>,
}

/// A stream's file is `STREAM.jsonl`, unless the stream's name ends in `.csv`.
fn file_of(folder: &Path, stream: &str) -> PathBuf {
    if stream.ends_with(".csv") { folder.join(stream) } else { folder.join(format!("{stream}.jsonl")) }
}

impl Folder {
    /// Takes a folder that is new or empty.
    pub fn claim(path: &Path) -> Result<Self, Error> {
        let refuse = |why: String| {
            Problem::new(format!("cannot put results in `{}`: {why}", path.display()))
                .help("name a new or empty folder, as with --out")
        };
        fs::create_dir_all(path).map_err(|error| refuse(error.to_string()))?;
        let mut entries = fs::read_dir(path).map_err(|error| refuse(error.to_string()))?;
        if entries.next().is_some() {
            return Err(refuse("it already holds files".into()).into());
        }
        Ok(Self::existing(path))
    }

    /// A folder to read from.
    pub fn existing(path: &Path) -> Self {
        Self { path: path.to_owned(), streams: BTreeMap::new(), recorded: BTreeSet::new() }
    }

    /// Makes `PARENT/NAME`, or else `NAME-2` and so on. Creating a folder is atomic, so two runs never get the same.
    pub fn make_unused(parent: &Path, name: &str) -> Result<PathBuf, Error> {
        fs::create_dir_all(parent).map_err(Error::writing(parent))?;
        let mut path = parent.join(name);
        for number in 2u64.. {
            match fs::create_dir(&path) {
                Ok(()) => break,
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                    path = parent.join(format!("{name}-{number}"))
                }
                Err(error) => return Err(Error::writing(&path)(error)),
            }
        }
        Ok(path)
    }

    /// Adds an observer's whole lines to a stream. If roles have recorded under that name, their lines are moved.
    pub(super) fn append(&mut self, stream: &'static str, lines: &[u8]) -> Result<(), Error> {
        if self.recorded.remove(stream)
            && let Some(mut open) = self.streams.remove(stream)
        {
            open.flush()?;
            let path = open.path().to_owned();
            drop(open);
            self.append_to(OTHER_RECORDS, &fs::read(&path).map_err(Error::writing(&path))?)?;
            fs::remove_file(&path).map_err(Error::writing(&path))?;
        }
        self.append_to(stream, lines)
    }

    /// Adds a line that a role has recorded. It goes to `KIND.jsonl` if that is a free name on any file system.
    pub(super) fn append_recorded(&mut self, kind: &'static str, line: &[u8]) -> Result<(), Error> {
        let is_plain =
            |letter: char| letter.is_ascii_lowercase() || letter.is_ascii_digit() || "-_".contains(letter);
        let is_free = !self.streams.contains_key(kind) && !PLATFORM_STREAMS.contains(&kind);
        if is_free && kind.chars().all(is_plain) && self.recorded.len() < MAX_RECORDED_STREAMS {
            self.recorded.insert(kind);
        }
        self.append_to(if self.recorded.contains(kind) { kind } else { OTHER_RECORDS }, line)
    }

    /// A stream's file is created on first use.
    fn append_to(&mut self, stream: &'static str, lines: &[u8]) -> Result<(), Error> {
        let file = match self.streams.entry(stream) {
            Entry::Occupied(open) => open.into_mut(),
            Entry::Vacant(new) => new.insert(Stream::create(file_of(&self.path, stream))?),
        };
        file.append(lines)
    }

    /// How many bytes have been appended to a stream.
    pub(super) fn length_of(&self, stream: &str) -> u64 {
        self.streams.get(stream).map_or(0, Stream::length)
    }

    /// Flushes every stream, even after one has failed, and gives the first failure.
    pub(super) fn flush(&mut self) -> Result<(), Error> {
        let mut outcome = Ok(());
        for stream in self.streams.values_mut() {
            outcome = outcome.and(stream.flush());
        }
        outcome
    }

    /// Ends a stream, and leaves in its file only these ranges of its bytes, in this order.
    pub(super) fn keep_only(&mut self, stream: &str, ranges: &[Range<u64>]) -> Result<(), Error> {
        let Some(open) = self.streams.get_mut(stream) else { return Ok(()) };
        open.flush()?;
        let path = open.path().to_owned();
        self.streams.remove(stream);

        let mut file = File::open(&path).map_err(Error::writing(&path))?;
        let mut draft = Draft::of(&path)?;
        let mut line = Vec::new();
        for range in ranges {
            line.resize((range.end - range.start) as usize, 0);
            file.seek(SeekFrom::Start(range.start)).map_err(Error::writing(&path))?;
            file.read_exact(&mut line).map_err(Error::writing(&path))?;
            draft.append(&line)?;
        }
        draft.publish()
    }

    /// Writes a new file. A file of that name must not be there yet.
    pub fn write(&self, name: &str, text: &str) -> Result<(), Error> {
        self.write_with(name, |file| file.write_all(text.as_bytes()))
    }

    pub(crate) fn write_json(&self, name: &str, value: &impl Serialize) -> Result<(), Error> {
        self.write_with(name, |file| {
            serde_json::to_writer_pretty(&mut *file, value)?;
            file.write_all(b"\n")
        })
    }

    /// Creates a file and has `fill` write it. A file that cannot be written whole is removed.
    fn write_with(
        &self,
        name: &str,
        fill: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
    ) -> Result<(), Error> {
        let path = self.path.join(name);
        let mut file = BufWriter::new(File::create_new(&path).map_err(Error::writing(&path))?);
        let written = fill(&mut file).and_then(|()| file.flush());
        if written.is_err() {
            let _ = fs::remove_file(&path);
        }
        written.map_err(Error::writing(&path))
    }

    /// Reads back a stream one line at a time, since it may be larger than any input.
    pub(crate) fn read_each<T: DeserializeOwned>(
        &self,
        stream: &str,
        mut visit: impl FnMut(T),
    ) -> Result<(), Error> {
        let path = file_of(&self.path, stream);
        let file = BufReader::new(File::open(&path).map_err(Error::writing(&path))?);
        for line in file.lines() {
            let line = line.map_err(Error::writing(&path))?;
            let record =
                serde_json::from_str(&line).map_err(io::Error::from).map_err(Error::writing(&path))?;
            visit(record);
        }
        Ok(())
    }

    /// Reads back a whole stream. Only the keys that `T` has are kept.
    pub fn read<T: DeserializeOwned>(&self, stream: &str) -> Result<Vec<T>, Error> {
        let mut records = Vec::new();
        self.read_each(stream, |record| records.push(record))?;
        Ok(records)
    }
}
