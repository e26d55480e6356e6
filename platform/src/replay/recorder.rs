//! The observer that writes a run's replay.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;
use greenroom_agents::runtime::{Envelope, Thoughts};
use greenroom_world::{AgentId, Event, Scene};
use serde_json::json;

use super::{Detail, Reel};
use crate::records::{Observer, Records};
use crate::{Error, Society};

/// A run that is killed loses at most this much of its replay.
const STRETCH_TICKS: u64 = 100;
/// With more bodies than this, not every tick gets a frame.
const BODIES_A_TICK: usize = 200;
const DETAIL: Detail = Detail { messages: 1000, bodies_of_a_kind: 5, skips_repeats: true };

pub(crate) struct Recorder {
    path: PathBuf,
    file: File,
    reel: Reel,
    tick: u64,
    framed: Option<u64>,
}

impl Recorder {
    pub(crate) fn new(society: &Society, folder: &Path) -> Result<Self, Error> {
        let (path, header) = (folder.join(super::FILE), super::header(society));
        let file = File::create_new(&path).map_err(Error::writing(&path))?;
        let mut recorder =
            Self { path, file, reel: Reel::new(society, &header, DETAIL), tick: 0, framed: None };
        recorder.write(&header.to_string()).map_err(Error::writing(&recorder.path))?;
        Ok(recorder)
    }

    /// Each line is a gzip member of its own, so that whatever was written whole can be read.
    fn write(&mut self, line: &str) -> io::Result<()> {
        let mut packed = GzEncoder::new(Vec::new(), Compression::fast());
        packed.write_all(line.as_bytes()).and_then(|()| packed.write_all(b"\n"))?;
        self.file.write_all(&packed.finish()?)
    }

    fn end_stretch(&mut self) -> io::Result<()> {
        let log: Vec<String> = self.reel.take_log().into_iter().map(|entry| entry.json).collect();
        let line = format!("{{{},\"log\":[{}]}}", self.reel.take_stretch(), log.join(","));
        self.write(&line)
    }
}

impl Observer for Recorder {
    fn message(&mut self, envelope: &Envelope, _: &mut Records) {
        self.reel.message(envelope);
    }

    fn thoughts(&mut self, agent: AgentId, thoughts: &Thoughts, _: &mut Records) {
        self.reel.thoughts(self.tick, agent, thoughts);
    }

    fn event(&mut self, event: &Event, _: &mut Records) {
        self.reel.event(event);
    }

    fn scene(&mut self, scene: &Scene, records: &mut Records) {
        self.tick = scene.time.tick();
        self.reel.chat(scene);
        if self.framed.is_none_or(|framed| {
            self.tick - framed >= scene.bodies.len().div_ceil(BODIES_A_TICK).min(50) as u64
        }) {
            self.framed = Some(self.tick);
            self.reel.frame(scene);
        }
        if self.tick.is_multiple_of(STRETCH_TICKS) {
            records.note(self.end_stretch().map_err(Error::writing(&self.path)));
        }
    }

    fn finish(&mut self, scene: &Scene, records: &mut Records) {
        if self.framed != Some(self.tick) {
            self.reel.frame(scene);
        }
        let written = self.end_stretch().and_then(|()| self.write(&json!({ "end": self.tick }).to_string()));
        records.note(written.map_err(Error::writing(&self.path)));
    }
}
