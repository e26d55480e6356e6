//! The wire log, for debugging a client: every line to and from one bot, in `wire/NAME.log`.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use greenroom_config::files::printable;
use greenroom_world::AgentId;

const MAX_BYTES: u64 = 1 << 30;
/// The file is named after the bot, so lines wait in memory until it has joined, up to this many bytes.
const MAX_EARLY_BYTES: usize = 64 << 10;

const FROM_BOT: char = '>';
const TO_BOT: char = '<';
const NOTE: char = '!';

pub(super) struct WireLog {
    /// `None` if logging is off, or has failed.
    folder: Option<PathBuf>,
    file: Option<LogFile>,
    unwritten: String,
}

struct LogFile {
    file: File,
    bytes: u64,
}

impl WireLog {
    pub(super) fn new(folder: Option<PathBuf>) -> Self {
        Self { folder, file: None, unwritten: String::new() }
    }

    /// Logs a line from the bot. `agent` is `None` until the bot has joined.
    pub(super) fn add_input(&mut self, line: &str, agent: Option<AgentId>) {
        self.buffer(FROM_BOT, line, agent);
        self.flush(agent);
    }

    /// Logs notes, and then the lines of `text`, which are going to the bot.
    pub(super) fn add_output(&mut self, notes: &[String], text: &str, agent: Option<AgentId>) {
        if self.folder.is_none() {
            return;
        }
        for note in notes {
            self.buffer(NOTE, note, agent);
        }
        for line in text.lines() {
            self.buffer(TO_BOT, line, agent);
        }
        self.flush(agent);
    }

    fn buffer(&mut self, prefix: char, line: &str, agent: Option<AgentId>) {
        let has_room = agent.is_some() || self.unwritten.len() < MAX_EARLY_BYTES;
        if self.folder.is_some() && has_room {
            self.unwritten += &format!("{prefix} {}\n", printable(line));
        }
    }

    fn flush(&mut self, agent: Option<AgentId>) {
        let Some(agent) = agent else { return };
        if let Err(error) = self.append_to_file(agent) {
            tracing::warn!("the wire log of {agent} ends here: {error}");
            self.folder = None;
        }
        self.unwritten.clear();
    }

    fn append_to_file(&mut self, agent: AgentId) -> io::Result<()> {
        let Some(folder) = &self.folder else { return Ok(()) };
        let log = match &mut self.file {
            Some(log) => log,
            None => self.file.insert(LogFile::open(folder, agent)?),
        };
        log.bytes += self.unwritten.len() as u64;
        if log.bytes > MAX_BYTES {
            return Err(io::Error::other("it has reached a gigabyte"));
        }
        log.file.write_all(self.unwritten.as_bytes())
    }
}

impl LogFile {
    /// Opens a file for appending, since a bot may join again under the same name.
    fn open(folder: &Path, agent: AgentId) -> io::Result<Self> {
        fs::create_dir_all(folder)?;
        let file = File::options().create(true).append(true).open(folder.join(format!("{agent}.log")))?;
        let bytes = file.metadata()?.len();
        Ok(Self { file, bytes })
    }
}
