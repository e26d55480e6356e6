//! Replays: a run as compact state, which is played back and never simulated again. `docs/viewer.md` has the format.

mod file;
mod header;
mod recorder;
mod reel;

use std::io::Read;
use std::path::Path;

use flate2::read::MultiGzDecoder;
use greenroom_world::Problem;
pub use header::{header, public_header, stage_header};
pub(crate) use recorder::Recorder;
pub use reel::{Detail, Entry, Reel};
use serde::de::IgnoredAny;
use serde_json::Value;

use crate::records::RunFolder;

pub const FILE: &str = "replay.jsonl.gz";
const FORMAT: u64 = 1;
/// About what a browser can hold.
const MAX_BYTES: u64 = 400 << 20;
/// In a larger society, agents are not asked for their thoughts.
pub(crate) const MAX_EXPLAINED_AGENTS: usize = 200;

/// As much of a replay as is sound.
pub struct Replay {
    pub header: Value,
    /// Its whole lines, the header first.
    pub text: String,
    /// False if it is cut off or damaged, or its run is incomplete.
    pub is_whole: bool,
}

impl Replay {
    /// `path` is a run's folder, or the file itself.
    pub fn read(path: &Path) -> Result<Self, Problem> {
        let run = RunFolder::open(path)?;
        let file = if path.is_dir() { path.join(FILE) } else { path.to_owned() };
        let opened = file.is_file().then(|| std::fs::File::open(&file).ok()).flatten();
        let opened = opened.ok_or_else(|| {
            Problem::new(format!("`{}` cannot be read", file.display()))
                .help("give the folder of a run that was recorded without --no-replay")
        })?;
        let mut replay = Self::unpack(opened, &file)?;
        // A run may be killed after it has ended its replay. The page knows a whole run by the last line.
        if replay.is_whole && run.is_some_and(|run| !run.is_complete) {
            let last_line = replay.text.trim_end().rfind('\n').map_or(0, |newline| newline + 1);
            replay.text.truncate(last_line);
            replay.is_whole = false;
        }
        Ok(replay)
    }

    pub fn unpack(opened: impl Read, file: &Path) -> Result<Self, Problem> {
        let refuse = |why: &str, help: &str| Problem::new(format!("`{}` {why}", file.display())).help(help);
        let mut bytes = Vec::new();
        // What came before the damage is still in the buffer.
        let _ = MultiGzDecoder::new(opened).take(MAX_BYTES).read_to_end(&mut bytes);
        let is_sound = |line: &&[u8]| {
            line.ends_with(b"\n")
                && str::from_utf8(line).is_ok_and(|line| serde_json::from_str::<IgnoredAny>(line).is_ok())
        };
        bytes.truncate(
            bytes.split_inclusive(|&byte| byte == b'\n').take_while(is_sound).map(<[u8]>::len).sum(),
        );
        let text = String::from_utf8(bytes).unwrap_or_default();
        let header: Value =
            text.lines().next().and_then(|line| serde_json::from_str(line).ok()).unwrap_or_default();
        match header["format"].as_u64() {
            None | Some(0) => {
                Err(refuse("is not a replay, or is cut off before its start", "give the folder of a run"))
            }
            Some(format) if format > FORMAT => Err(refuse(
                &format!("has the format {format}, and this version reads up to {FORMAT}"),
                "use a newer Greenroom",
            )),
            Some(_) => Ok(Self {
                is_whole: text.lines().last().is_some_and(|line| line.starts_with("{\"end\"")),
                header,
                text,
            }),
        }
    }
}
