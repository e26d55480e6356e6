//! The records of a run: the seam through which observers write them, and the readers of a run's folder.
//!
//! Records are flushed after every tick, so a run that is killed loses at most a second of them.

pub mod coverage;
mod folder;
pub mod lines;
mod run_folder;
mod series;
mod stream;

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

pub use folder::{Folder, OTHER_RECORDS};
use greenroom_agents::runtime::{Cast, Envelope, Thoughts};
use greenroom_config::Error;
use greenroom_world::{AgentId, Event, Name, Scene, Time};
pub use run_folder::{RunFolder, SETTINGS_FILE, SUMMARY_FILE};
use serde::Serialize;
use serde_json::Value;
pub use series::RecordKeys;
pub(crate) use series::Series;
pub(crate) use stream::{Draft, Stream};
use xxhash_rust::xxh3::{Xxh3Default, xxh3_128};

use crate::metrics::{Metrics, Owner, Tally};
use crate::replay::log;

/// The version of a run folder's format.
pub const FORMAT: u32 = 1;
/// The streams that every run has, and that its digest covers.
const DIGESTED: [&str; 4] = ["events", "reports", "stories", "teams"];
/// The digest covers only the last revision of a record, so revisions are held in memory until the run ends.
/// Once they come to this many bytes, only the hash of each further revision is held.
const MAX_REVISION_BYTES: usize = 8 << 20;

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

    /// Sets the metrics as they stand. It is called after `finish`, and also for each sample of `record.series`.
    fn measure(&self, _scene: &Scene, _records: &mut Records) {}
}

/// Where observers put what they find.
pub struct Records {
    folder: Option<Folder>,
    pub(crate) tally: Tally,
    /// One hash for each stream, so that the order in which streams are written does not count.
    hashes: BTreeMap<&'static str, Xxh3Default>,
    /// The buffer for a record's JSON, reused to avoid an allocation for each.
    line: Vec<u8>,
    /// The size of all the revisions so far.
    revision_bytes: usize,
    first_error: Option<Error>,
    /// What observers have found in this tick, as entries of a replay's log. `None` unless the run has a viewer.
    pub(crate) findings: Option<Vec<String>>,
}

/// One version of a record that a later one may replace, such as one wording of a story.
pub(crate) struct Revision {
    /// Where its line is in the stream's file.
    range: Range<u64>,
    /// What the digest takes, if this proves to be the last version.
    digested: Box<[u8]>,
}

impl Records {
    pub(crate) fn new(cast: &Cast, settings: &Value, folder: Option<&Path>) -> Result<Self, Error> {
        let mut folder = folder.map(Folder::claim).transpose()?;
        if let Some(folder) = &mut folder {
            folder.write_json(run_folder::SETTINGS_FILE, settings)?;
            for stream in DIGESTED {
                folder.append(stream, b"")?;
            }
        }
        Ok(Self {
            folder,
            tally: Tally::new(cast),
            hashes: BTreeMap::new(),
            line: Vec::new(),
            revision_bytes: 0,
            first_error: None,
            findings: None,
        })
    }

    /// Adds a line to `STREAM.jsonl` in the run's folder.
    pub fn write(&mut self, stream: &'static str, record: &impl Serialize) {
        let line = self.write_line(stream, record);
        if DIGESTED.contains(&stream) {
            self.digest(stream, &line);
        }
        self.line = line;
    }

    /// Adds a line that may yet be replaced. It is written at once, so that a run that is killed has it.
    pub(crate) fn write_revision(&mut self, stream: &'static str, record: &impl Serialize) -> Revision {
        let start = self.folder.as_ref().map_or(0, |folder| folder.length_of(stream));
        let line = self.write_line(stream, record);
        self.revision_bytes = self.revision_bytes.saturating_add(line.len());
        let digested = if self.revision_bytes <= MAX_REVISION_BYTES {
            line.as_slice().into()
        } else {
            xxh3_128(&line).to_le_bytes().into()
        };
        let range = start..start + line.len() as u64;
        self.line = line;
        Revision { range, digested }
    }

    /// Ends a stream of revisions, and leaves only these in it, in this order.
    pub(crate) fn keep_revisions<'a>(
        &mut self,
        stream: &'static str,
        last: impl Iterator<Item = &'a Revision>,
    ) {
        let mut ranges = Vec::new();
        for revision in last {
            if DIGESTED.contains(&stream) {
                self.digest(stream, &revision.digested);
            }
            ranges.push(revision.range.clone());
        }
        if let Some(folder) = &mut self.folder {
            let kept = folder.keep_only(stream, &ranges);
            self.keep_first_error(kept);
        }
    }

    /// Serialises and appends a record. Returns its line in the reused buffer, which the caller puts back.
    fn write_line(&mut self, stream: &'static str, record: &impl Serialize) -> Vec<u8> {
        let mut line = std::mem::take(&mut self.line);
        line.clear();
        match serde_json::to_writer(&mut line, record) {
            Ok(()) => {
                line.push(b'\n');
                self.append(stream, &line);
            }
            Err(error) => self.keep_first_error(Err(Error::writing(stream.as_ref())(error.into()))),
        }
        line
    }

    /// Tells the replay and any live page of something that is in no message, event or scene.
    pub(crate) fn tell_viewers(&mut self, time: Time, kind: &str, source: AgentId, body: &impl Serialize) {
        if let Some(findings) = &mut self.findings {
            findings.push(log::entry(time.tick(), kind, source.name(), body));
        }
    }

    /// Writes out all that is buffered, so that it is not lost if the process is killed.
    pub(crate) fn flush(&mut self) {
        if let Some(folder) = &mut self.folder {
            let flushed = folder.flush();
            self.keep_first_error(flushed);
        }
    }

    pub(crate) fn has_folder(&self) -> bool {
        self.folder.is_some()
    }

    /// Adds a line that a role has recorded, if the run has a folder.
    pub(crate) fn append_recorded(&mut self, kind: Name, line: &[u8]) {
        if let Some(folder) = &mut self.folder {
            let written = folder.append_recorded(kind.as_str(), line);
            self.keep_first_error(written);
        }
    }

    /// Adds whole lines to a stream, if the run has a folder. The digest does not cover them.
    pub(crate) fn append(&mut self, stream: &'static str, lines: &[u8]) {
        if let Some(folder) = &mut self.folder {
            let written = folder.append(stream, lines);
            self.keep_first_error(written);
        }
    }

    /// Keeps the first failure to write, which ends the run.
    pub(crate) fn keep_first_error(&mut self, written: Result<(), Error>) {
        if self.first_error.is_none() {
            self.first_error = written.err();
        }
    }

    /// Sets a metric. `None` means that it has no value in this run.
    pub fn set(&mut self, metric: &str, value: impl Into<Option<f64>>) {
        self.tally.set(metric, value.into());
    }

    /// Sets `METRIC.NAME`, the figure of one agent, group or kind of event, apart from any other of that name.
    #[doc(hidden)]
    pub fn set_for(&mut self, owner: Owner, metric: &str, name: &str, value: impl Into<Option<f64>>) {
        self.tally.set_for(owner, metric, name, value.into());
    }

    /// Adds to a metric on behalf of a group. If several groups do, each one's share is also given, as `METRIC.GROUP`.
    pub fn count(&mut self, metric: &str, group: Name, amount: f64) {
        self.tally.add(Name::new(metric), group, amount);
    }

    /// Makes a count show as 0 if no group adds to it.
    pub fn declare(&mut self, metric: &str) {
        self.tally.declare(Name::new(metric));
    }

    /// The metrics as they would be if the run ended now, once `measure` has set its own. Nothing of that is kept.
    pub(crate) fn metrics_now(&mut self, measure: impl FnOnce(&mut Self)) -> Metrics {
        let running = self.tally.clone();
        measure(self);
        std::mem::replace(&mut self.tally, running).total()
    }

    /// Adds bytes to the run's digest.
    pub(crate) fn digest(&mut self, stream: &'static str, bytes: &[u8]) {
        self.hashes.entry(stream).or_default().update(bytes);
    }

    /// Gives the first failure to write since this was last asked.
    pub(crate) fn check(&mut self) -> Result<(), Error> {
        self.first_error.take().map_or(Ok(()), Err)
    }

    /// Gives the digest, the metrics, and the folder with all its lines written out.
    pub(crate) fn close(mut self) -> Result<(String, Metrics, Option<Folder>), Error> {
        self.flush();
        self.check()?;
        let mut combined = Xxh3Default::new();
        for hash in self.hashes.values() {
            combined.update(&hash.digest128().to_le_bytes());
        }
        let digest = format!("{:032x}", combined.digest128());
        Ok((digest, self.tally.total(), self.folder))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Writes two large stories, rewords the first, and gives the digest and the bytes that stayed in memory.
    fn reword(letter: &str, folder: Option<&Path>) -> (String, usize) {
        let mut records = Records::new(&Cast::default(), &Value::Null, folder).unwrap();
        let mut write = |letter: &str| records.write_revision("stories", &letter.repeat(MAX_REVISION_BYTES));
        write("a");
        let second = write("b");
        let first = write(letter);
        records.keep_revisions("stories", [&first, &second].into_iter());
        let (digest, ..) = records.close().unwrap();
        (digest, first.digested.len() + second.digested.len())
    }

    #[test]
    fn large_revisions_stay_out_of_memory_and_still_count_in_the_digest() {
        let folder = tempfile::tempdir().unwrap();
        let (digest, kept_bytes) = reword("c", Some(folder.path()));
        assert!(kept_bytes < 100);
        assert_eq!(digest, reword("c", None).0);
        assert_ne!(digest, reword("d", None).0);
        let stories: Vec<String> = Folder::existing(folder.path()).read("stories").unwrap();
        assert_eq!(Vec::from_iter(stories.iter().map(|story| &story[..1])), ["c", "b"]);
    }
}
