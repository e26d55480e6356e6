//! A run's folder. Nothing here ever overwrites a file.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::fs::{self, File};
use std::io::{BufReader, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use greenroom_world::Problem;
use serde::de::DeserializeOwned;

use crate::Error;

pub(crate) struct Folder {
    path: PathBuf,
    streams: BTreeMap<&'static str, BufWriter<File>>,
}

fn file_of(folder: &Path, stream: &str) -> PathBuf {
    folder.join(if stream.ends_with(".csv") { stream.to_owned() } else { format!("{stream}.jsonl") })
}

impl Folder {
    /// Takes a folder that is new or empty.
    pub(crate) fn claim(path: &Path) -> Result<Self, Error> {
        let refuse = |why: String| {
            Problem::new(format!("cannot put results in `{}`: {why}", path.display()))
                .help("name a new or empty folder, as with --out")
        };
        fs::create_dir_all(path).map_err(|error| refuse(error.to_string()))?;
        match fs::read_dir(path).map_err(|error| refuse(error.to_string()))?.next() {
            Some(_) => Err(refuse("it already holds files".into()).into()),
            None => Ok(Self::existing(path)),
        }
    }

    /// A folder to read from.
    pub(crate) fn existing(path: &Path) -> Self {
        Self { path: path.to_owned(), streams: BTreeMap::new() }
    }

    /// Makes `PARENT/NAME`, or else `NAME-2` and so on. Making it is the test, so two runs never get the same.
    pub(crate) fn make_unused(parent: &Path, name: &str) -> Result<PathBuf, Error> {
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

    /// A stream's file is `STREAM.jsonl`, unless it has an extension of its own.
    pub(super) fn append(&mut self, stream: &'static str, bytes: &[u8]) -> Result<(), Error> {
        let path = || file_of(&self.path, stream);
        let file = match self.streams.entry(stream) {
            Entry::Occupied(open) => open.into_mut(),
            Entry::Vacant(new) => {
                new.insert(BufWriter::new(File::create_new(path()).map_err(Error::writing(&path()))?))
            }
        };
        file.write_all(bytes).map_err(|cause| Error::Write { path: path(), cause })
    }

    pub(super) fn flush(&mut self) -> Result<(), Error> {
        let path = |stream| file_of(&self.path, stream);
        self.streams
            .iter_mut()
            .try_for_each(|(stream, file)| file.flush().map_err(Error::writing(&path(stream))))
    }

    pub(crate) fn write(&self, name: &str, text: &str) -> Result<(), Error> {
        let path = self.path.join(name);
        File::create_new(&path)
            .and_then(|mut file| file.write_all(text.as_bytes()))
            .map_err(Error::writing(&path))
    }

    /// Reads back what was written, which may be larger than any input.
    pub(crate) fn read<T: DeserializeOwned>(&self, stream: &str) -> Result<Vec<T>, Error> {
        let path = file_of(&self.path, stream);
        let file = BufReader::new(File::open(&path).map_err(Error::writing(&path))?);
        let lines = serde_json::Deserializer::from_reader(file).into_iter();
        lines.collect::<Result<_, _>>().map_err(|error| Error::writing(&path)(error.into()))
    }
}
