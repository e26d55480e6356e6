//! Replays: a run as compact state, which is played back and never simulated again. `docs/viewer.md` has the format.
//!
//! A replay is gzipped JSON Lines: a header, then a line for each *stretch* of consecutive ticks, then a line that
//! marks the end. The page plays it back by itself, so seeking needs no server.

mod decoder;
mod encoder;
mod file;
mod frames;
mod header;
mod json_list;
pub mod log;
mod recorder;
mod scorekeeper;
mod upgrade;

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

pub use decoder::{BodySample, each_frame};
pub use encoder::{Detail, StretchEncoder};
use flate2::read::MultiGzDecoder;
use greenroom_world::Problem;
pub(crate) use header::describe_agent;
pub use header::{header, stage_header};
pub(crate) use recorder::Recorder;
pub use scorekeeper::Scorekeeper;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use self::log::LogEntry;
use crate::records::RunFolder;

/// The name of the replay in a run's folder.
pub const FILE: &str = "replay.jsonl.gz";
/// The version of the replay's format.
const FORMAT: u64 = 1;
/// How much of a replay is read, once unpacked. It is about what a browser can hold.
const MAX_BYTES: u64 = 400 << 20;
/// In a larger society, agents are not asked for their thoughts.
pub(crate) const MAX_EXPLAINED_AGENTS: usize = 200;

/// A replay that has been read from a file, up to the first damage.
pub struct Replay {
    /// The first line, parsed.
    pub header: Value,
    /// Its whole lines, the header first, and then a line with the [`Scorekeeper`]'s entries.
    pub text: String,
    /// False if it is cut off or damaged, or its run is incomplete.
    pub is_whole: bool,
    /// The folder of its run, unless it lies elsewhere.
    pub folder: Option<PathBuf>,
}

/// The parts of a line that are read here. The page reads the rest.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Line<'a> {
    #[serde(borrow)]
    log: Vec<LogEntry<'a>>,
    frames: Vec<Frame>,
}

#[derive(Deserialize)]
struct Frame {
    /// `[scores, phase]`, in a frame in which either has changed.
    board: Option<Value>,
}

impl Replay {
    /// Reads the replay at `path`, which is a run's folder or the file itself.
    pub fn read(path: &Path) -> Result<Self, Problem> {
        let run = RunFolder::open(path)?;
        let file = if path.is_dir() { path.join(FILE) } else { path.to_owned() };
        // Opening a named pipe would block.
        let opened = if file.is_file() { File::open(&file).ok() } else { None };
        let Some(opened) = opened else {
            return Err(Problem::new(format!("`{}` cannot be read", file.display()))
                .help("give the folder of a run that was recorded without --no-replay"));
        };
        let mut replay = Self::as_stored(opened, &file)?;
        if let Some(run) = run {
            replay.complete_from(run);
        }
        Ok(replay.scored())
    }

    /// Reads a replay from gzipped bytes. `file` names it in errors.
    pub fn unpack(gzipped: impl Read, file: &Path) -> Result<Self, Problem> {
        Ok(Self::as_stored(gzipped, file)?.scored())
    }

    /// The entries of its log, in order of time.
    pub fn log(&self) -> Vec<LogEntry<'_>> {
        let mut entries: Vec<LogEntry> = self.stretches().flat_map(|line| line.log).collect();
        entries.sort_by_key(|entry| entry.tick);
        entries
    }

    /// The scores in its last frame, or null if it has none.
    pub fn final_scores(&self) -> Value {
        let mut frames = self.stretches().rev().flat_map(|line| line.frames.into_iter().rev());
        frames.find_map(|frame| frame.board).map_or(Value::Null, |board| board[0].clone())
    }

    fn stretches(&self) -> impl DoubleEndedIterator<Item = Line<'_>> {
        self.text[self.header_bytes()..].lines().map(|line| serde_json::from_str(line).unwrap_or_default())
    }

    fn header_bytes(&self) -> usize {
        self.text.find('\n').map_or(0, |newline| newline + 1)
    }

    /// Takes in what the run's other records say.
    fn complete_from(&mut self, run: RunFolder) {
        // A run may be killed after it has ended its replay. The page knows a whole run by the line that ends it.
        if self.is_whole && !run.is_complete {
            let last_line_start = self.text.trim_end().rfind('\n').map_or(0, |newline| newline + 1);
            self.text.truncate(last_line_start);
            self.is_whole = false;
        }
        let missing = upgrade::missing_entries(&self.header, &run.path);
        if !missing.is_empty() {
            self.text.insert_str(self.header_bytes(), &log::line_of(&missing));
        }
        self.folder = Some(run.path);
    }

    fn scored(mut self) -> Self {
        let mut scorekeeper = Scorekeeper::new(&self.header);
        for entry in self.log() {
            scorekeeper.read(&entry);
        }
        self.text += &log::line_of(&scorekeeper.take_additions());
        self
    }

    fn as_stored(gzipped: impl Read, file: &Path) -> Result<Self, Problem> {
        let text = read_valid_lines(gzipped);
        let first_line = text.lines().next().unwrap_or_default();
        let header: Value = serde_json::from_str(first_line).unwrap_or_default();
        let file = file.display();
        let format = header["format"].as_u64().unwrap_or(0);
        if format == 0 {
            let message = format!("`{file}` is not a replay, or is cut off before its start");
            return Err(Problem::new(message).help("give the folder of a run"));
        }
        if format > FORMAT {
            let message = format!("`{file}` has the format {format}, and this version reads up to {FORMAT}");
            return Err(Problem::new(message).help("use a newer Greenroom"));
        }
        let is_whole = text.lines().last().is_some_and(|line| line.starts_with("{\"end\""));
        Ok(Self { header, text, is_whole, folder: None })
    }
}

/// The unpacked text, up to the first line that is cut off or is not JSON.
fn read_valid_lines(gzipped: impl Read) -> String {
    let mut bytes = Vec::new();
    // After an error, what came before the damage is still in the buffer.
    let _ = MultiGzDecoder::new(gzipped).take(MAX_BYTES).read_to_end(&mut bytes);
    let mut valid_bytes = 0;
    for line in bytes.split_inclusive(|&byte| byte == b'\n') {
        let is_json = str::from_utf8(line).is_ok_and(|line| serde_json::from_str::<IgnoredAny>(line).is_ok());
        if !is_json || !line.ends_with(b"\n") {
            break;
        }
        valid_bytes += line.len();
    }
    bytes.truncate(valid_bytes);
    String::from_utf8(bytes).unwrap_or_default()
}
