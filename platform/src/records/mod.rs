//! Observers, and the records and metrics that they make.

pub(crate) mod behaviour;
pub(crate) mod coverage;
mod folder;
mod history;
pub(crate) mod lines;
mod news;
mod privacy;
mod statistics;
mod teams;
mod tracer;

use std::collections::BTreeMap;
use std::path::Path;

use greenroom_agents::runtime::{Envelope, Thoughts};
use greenroom_world::{AgentId, Event, Name, Scene};
use serde::Serialize;
use xxhash_rust::xxh3::Xxh3Default;

pub(crate) use folder::Folder;
pub(crate) use history::{History, ScoreLine};
pub(crate) use news::News;
pub(crate) use privacy::Privacy;
pub(crate) use statistics::Statistics;
pub(crate) use teams::{TeamLine, Teams};
pub(crate) use tracer::Tracer;

use crate::run::Tally;
use crate::{Error, Metrics};

/// The records that every run has, and that its digest covers.
const DIGESTED: [&str; 4] = ["events", "reports", "stories", "teams"];

/// Sees the truth of a run and every message in it, and can answer into neither.
///
/// In each tick it gets the messages, then the events, then the scene.
pub trait Observer {
    /// A message was sent.
    fn message(&mut self, _envelope: &Envelope, _records: &mut Records) {}

    /// An agent gave an account of itself. Agents are asked only while a run is recorded for replay, or served.
    fn thoughts(&mut self, _agent: AgentId, _thoughts: &Thoughts, _records: &mut Records) {}

    /// Something happened in the world.
    fn event(&mut self, _event: &Event, _records: &mut Records) {}

    /// The world as it starts, and after each tick.
    fn scene(&mut self, _scene: &Scene, _records: &mut Records) {}

    /// The run is over, with this as its last scene.
    fn finish(&mut self, _scene: &Scene, _records: &mut Records) {}
}

/// Where observers put what they find.
pub struct Records {
    folder: Option<Folder>,
    tally: Tally,
    /// One hash for each stream, so that the order in which streams are written does not count.
    hashes: BTreeMap<&'static str, Xxh3Default>,
    line: Vec<u8>,
    first_error: Option<Error>,
}

impl Records {
    pub(crate) fn new(folder: Option<&Path>) -> Result<Self, Error> {
        let mut folder = folder.map(Folder::claim).transpose()?;
        for stream in DIGESTED {
            folder.iter_mut().try_for_each(|folder| folder.append(stream, b""))?;
        }
        Ok(Self {
            folder,
            tally: Tally::default(),
            hashes: BTreeMap::new(),
            line: Vec::new(),
            first_error: None,
        })
    }

    /// Adds a line to `STREAM.jsonl` in the run's folder.
    pub fn write(&mut self, stream: &'static str, record: &impl Serialize) {
        let mut line = std::mem::take(&mut self.line);
        line.clear();
        let encoded = serde_json::to_writer(&mut line, record)
            .map_err(|error| Error::writing(stream.as_ref())(error.into()));
        line.push(b'\n');
        if DIGESTED.contains(&stream) {
            self.digest(stream, &line);
        }
        let written =
            encoded.and_then(|()| self.folder.iter_mut().try_for_each(|folder| folder.append(stream, &line)));
        self.note(written);
        self.line = line;
    }

    /// Whether the run has a folder.
    fn are_kept(&self) -> bool {
        self.folder.is_some()
    }

    fn append(&mut self, file: &'static str, bytes: &[u8]) {
        let written = self.folder.iter_mut().try_for_each(|folder| folder.append(file, bytes));
        self.note(written);
    }

    /// Keeps the first failure to write, which ends the run.
    pub(crate) fn note(&mut self, written: Result<(), Error>) {
        self.first_error = self.first_error.take().or(written.err());
    }

    /// Sets a metric. `None` means that it has no value in this run.
    pub fn set(&mut self, metric: &str, value: impl Into<Option<f64>>) {
        self.tally.set(metric, value.into());
    }

    /// Adds to a metric on behalf of a group. Where several groups do, it also stands for each.
    pub fn count(&mut self, metric: &str, group: Name, amount: f64) {
        self.tally.add(Name::new(metric), group, amount);
    }

    /// Makes a count show as 0 if no group adds to it.
    pub fn declare(&mut self, metric: &str) {
        self.tally.declare(Name::new(metric));
    }

    fn digest(&mut self, stream: &'static str, bytes: &[u8]) {
        self.hashes.entry(stream).or_default().update(bytes);
    }

    /// Gives the first failure to write since this was last asked.
    pub(crate) fn check(&mut self) -> Result<(), Error> {
        self.first_error.take().map_or(Ok(()), Err)
    }

    /// Gives the digest, the metrics, and the folder with all its lines written out.
    pub(crate) fn close(mut self) -> Result<(String, Metrics, Option<Folder>), Error> {
        self.check()?;
        self.folder.iter_mut().try_for_each(Folder::flush)?;
        let mut whole = Xxh3Default::new();
        self.hashes.values().for_each(|hash| whole.update(&hash.digest128().to_le_bytes()));
        Ok((format!("{:032x}", whole.digest128()), self.tally.total(), self.folder))
    }
}
