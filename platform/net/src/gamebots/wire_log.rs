//! Every line to and from one bot, in `wire/NAME.log`.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;

use greenroom_config::files::printable;
use greenroom_world::AgentId;

const MAX_BYTES: u64 = 1 << 30;
/// What comes before a bot has its name waits in memory.
const MAX_EARLY_BYTES: usize = 64 << 10;

pub(super) struct WireLog {
    /// `None` if there is to be no log, or no more of it.
    folder: Option<PathBuf>,
    file: Option<(File, u64)>,
    unwritten: String,
}

impl WireLog {
    pub(super) fn new(folder: Option<PathBuf>) -> Self {
        Self { folder, file: None, unwritten: String::new() }
    }

    /// `way` is `>` for a line from the bot, `<` for one to it, and `!` for a note.
    pub(super) fn add(&mut self, way: char, line: &str, agent: Option<AgentId>) {
        self.push(way, line, agent);
        self.write(agent);
    }

    pub(super) fn add_output(&mut self, remarks: &[String], text: &str, agent: Option<AgentId>) {
        if self.folder.is_some() {
            remarks.iter().for_each(|remark| self.push('!', remark, agent));
            text.lines().for_each(|line| self.push('<', line, agent));
            self.write(agent);
        }
    }

    fn push(&mut self, way: char, line: &str, agent: Option<AgentId>) {
        if self.folder.is_some() && (agent.is_some() || self.unwritten.len() < MAX_EARLY_BYTES) {
            self.unwritten += &format!("{way} {}\n", printable(line));
        }
    }

    fn write(&mut self, agent: Option<AgentId>) {
        let Some(agent) = agent else { return };
        if let Err(error) = self.append(agent) {
            tracing::warn!("the wire log of {agent} ends here: {error}");
            self.folder = None;
        }
        self.unwritten.clear();
    }

    fn append(&mut self, agent: AgentId) -> io::Result<()> {
        let Some(folder) = &self.folder else { return Ok(()) };
        let (file, bytes) = match &mut self.file {
            Some(open) => open,
            none => {
                fs::create_dir_all(folder)?;
                let file =
                    File::options().create(true).append(true).open(folder.join(format!("{agent}.log")))?;
                let bytes = file.metadata()?.len();
                none.insert((file, bytes))
            }
        };
        *bytes += self.unwritten.len() as u64;
        if *bytes > MAX_BYTES {
            return Err(io::Error::other("it has reached a gigabyte"));
        }
        file.write_all(self.unwritten.as_bytes())
    }
}
