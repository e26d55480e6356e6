//! The observer that writes a run's replay, with a thread that saves the present stretch while the run is slow.

use std::path::Path;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use greenroom_agents::runtime::{Envelope, Thoughts};
use greenroom_config::Error;
use greenroom_world::{AgentId, Event, Scene};
use serde_json::json;

use super::file::ReplayFile;
use super::{Detail, StretchEncoder};
use crate::records::{Observer, Records};
use crate::society::Society;

/// How long a stretch lasts. Each becomes one line of the file.
const STRETCH_TICKS: u64 = 100;
/// A stretch is held in memory, so one that has grown to this size ends early.
const MAX_STRETCH_BYTES: usize = 8 << 20;
/// How often the saver looks at the stretch. A run that is killed loses at most twice this.
const SAVE_INTERVAL: Duration = Duration::from_millis(250);
/// The ticks between two frames go up by one for each this many bodies, which bounds the size of the file.
const BODIES_PER_TICK: usize = 200;
const MAX_TICKS_BETWEEN_FRAMES: usize = 50;
const DETAIL: Detail = Detail {
    listed_per_kind: 300,
    contents_per_kind: 5,
    receivers: 12,
    body_bytes: 4000,
    skips_repeats: true,
};
/// With `--trace`, every message is kept whole.
const FULL_DETAIL: Detail = Detail {
    listed_per_kind: usize::MAX,
    contents_per_kind: usize::MAX,
    receivers: usize::MAX,
    body_bytes: usize::MAX,
    skips_repeats: true,
};

pub(crate) struct Recorder {
    recording: Arc<Mutex<Recording>>,
    /// `None` only while the recorder is being dropped.
    saver: Option<Saver>,
    /// The tick of the latest scene.
    tick: u64,
    last_frame_tick: Option<u64>,
}

/// The thread that saves slow stretches, which the run cannot do while it is paused or stuck in a tick.
struct Saver {
    /// Dropping this stops the thread.
    stop: Sender<()>,
    thread: JoinHandle<()>,
}

/// What the run and the saver share.
struct Recording {
    encoder: StretchEncoder,
    file: ReplayFile,
    /// Whether the saver has already seen the present stretch. In a fast run it never sees one twice.
    is_slow: bool,
    /// The saver's failure to write, until the run takes it.
    failure: Option<Error>,
}

fn lock(recording: &Mutex<Recording>) -> MutexGuard<'_, Recording> {
    recording.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Recorder {
    pub(crate) fn new(society: &Society, folder: &Path, is_traced: bool) -> Result<Self, Error> {
        let path = folder.join(super::FILE);
        let header = super::header(society);
        let mut file = ReplayFile::create(path.clone())?;
        file.add_line(&header.to_string())?;
        let encoder = StretchEncoder::new(society, if is_traced { FULL_DETAIL } else { DETAIL });
        let recording = Arc::new(Mutex::new(Recording { encoder, file, is_slow: false, failure: None }));

        let (stop, stopped) = mpsc::channel();
        let shared = recording.clone();
        let thread = thread::Builder::new()
            .spawn(move || save_slow_stretches(&shared, &stopped))
            .map_err(Error::writing(&path))?;
        Ok(Self { recording, saver: Some(Saver { stop, thread }), tick: 0, last_frame_tick: None })
    }

    fn is_frame_due(&self, scene: &Scene) -> bool {
        let interval = scene.bodies.len().div_ceil(BODIES_PER_TICK).min(MAX_TICKS_BETWEEN_FRAMES) as u64;
        self.last_frame_tick.is_none_or(|last| self.tick - last >= interval)
    }
}

fn save_slow_stretches(recording: &Mutex<Recording>, stopped: &Receiver<()>) {
    while stopped.recv_timeout(SAVE_INTERVAL) == Err(RecvTimeoutError::Timeout) {
        let mut recording = lock(recording);
        if recording.is_slow {
            recording.save_piece();
        }
        recording.is_slow = true;
    }
    // A run that ends on an error leaves a stretch unfinished.
    lock(recording).save_piece();
}

impl Recording {
    fn save_piece(&mut self) {
        if let Err(error) = self.file.save_piece(&self.encoder) {
            self.failure = Some(error);
        }
    }

    fn end_stretch(&mut self) -> Result<(), Error> {
        self.is_slow = false;
        self.encoder.note_unlisted_messages();
        self.file.end_stretch(&mut self.encoder)
    }

    fn check(&mut self) -> Result<(), Error> {
        self.failure.take().map_or(Ok(()), Err)
    }

    fn finish(&mut self, tick: u64) -> Result<(), Error> {
        self.end_stretch()?;
        self.check()?;
        self.file.add_line(&json!({ "end": tick }).to_string())?;
        self.file.finish()
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        if let Some(Saver { stop, thread }) = self.saver.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}

impl Observer for Recorder {
    fn message(&mut self, envelope: &Envelope, _: &mut Records) {
        lock(&self.recording).encoder.message(envelope);
    }

    fn thoughts(&mut self, agent: AgentId, thoughts: &Thoughts, _: &mut Records) {
        lock(&self.recording).encoder.thoughts(self.tick, agent, thoughts);
    }

    fn event(&mut self, event: &Event, _: &mut Records) {
        lock(&self.recording).encoder.event(event);
    }

    fn scene(&mut self, scene: &Scene, records: &mut Records) {
        let mut recording = lock(&self.recording);
        self.tick = scene.time.tick();
        recording.encoder.findings(records);
        recording.encoder.chat(scene);
        if self.is_frame_due(scene) {
            self.last_frame_tick = Some(self.tick);
            recording.encoder.frame(scene);
        }
        if self.tick.is_multiple_of(STRETCH_TICKS) || recording.encoder.byte_count() > MAX_STRETCH_BYTES {
            records.keep_first_error(recording.end_stretch());
        }
        records.keep_first_error(recording.check());
    }

    fn finish(&mut self, scene: &Scene, records: &mut Records) {
        let mut recording = lock(&self.recording);
        recording.encoder.findings(records);
        if self.last_frame_tick != Some(self.tick) {
            recording.encoder.frame(scene);
        }
        records.keep_first_error(recording.finish(self.tick));
    }
}
