//! Playing a run again from the answers that an earlier one recorded. They are read a tick at a time, so that memory
//! does not grow with the run.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use greenroom_agents::runtime::RecordedAnswer;
use greenroom_world::{AgentId, Location, Problem};

use crate::records::RunFolder;
use crate::summary::Failure;

/// The stream of a run's answers.
pub const ANSWERS: &str = "answers";
/// The file of that stream.
pub const ANSWERS_FILE: &str = "answers.jsonl";
/// A process may write 4 MB in a step, and with `--trace` its question is on the line too.
const MAX_LINE_BYTES: u64 = 64 << 20;

/// The answers in the folder of an earlier run.
pub struct RecordedRun {
    /// That run.
    pub run: RunFolder,
    path: PathBuf,
    reader: BufReader<File>,
    lines_read: usize,
    /// The answer that has been read ahead, which is of a later tick.
    next: Option<RecordedAnswer>,
}

impl RecordedRun {
    /// Opens the answers of the run in `folder`.
    pub fn open(folder: &Path) -> Result<Self, Problem> {
        let path = folder.join(ANSWERS_FILE);
        let Some(run) = RunFolder::open_folder(folder)? else {
            let problem = Problem::new(format!("`{}` is not the folder of a run", folder.display()));
            return Err(
                problem.help("give --answers the folder that --out named, or one under a study's `answers`")
            );
        };
        if !path.is_file() {
            let problem = Problem::new(format!("the run in `{}` has no {ANSWERS_FILE}", folder.display()));
            return Err(
                problem.help("leave --answers out: only a run with a process or a language model has any")
            );
        }
        let file = File::open(&path).map_err(|error| damaged(&error, Location::whole(path.display())))?;
        Ok(Self { run, path, reader: BufReader::new(file), lines_read: 0, next: None })
    }

    /// The answers that were given in a tick. Ticks must be asked for in order.
    pub(super) fn answers_in(&mut self, tick: u64) -> Result<Vec<RecordedAnswer>, Problem> {
        let mut answers = Vec::new();
        while self.peek()?.is_some_and(|next| next.tick <= tick) {
            answers.extend(self.next.take());
        }
        Ok(answers)
    }

    /// The next answer that has not been handed out.
    pub(super) fn peek(&mut self) -> Result<Option<&RecordedAnswer>, Problem> {
        let mut line = Vec::new();
        while self.next.is_none() {
            line.clear();
            let read = (&mut self.reader).take(MAX_LINE_BYTES).read_until(b'\n', &mut line);
            if read.map_err(|error| damaged(&error, Location::whole(self.path.display())))? == 0 {
                break;
            }
            self.lines_read += 1;
            let text = String::from_utf8_lossy(&line);
            let text = text.trim_start_matches('\u{feff}').trim();
            match serde_json::from_str(text) {
                Ok(answer) => self.next = Some(answer),
                // A run that was killed may have written half of its last line.
                Err(_) if text.is_empty() || (!self.run.is_complete && !line.ends_with(b"\n")) => {}
                Err(error) => {
                    return Err(damaged(&error, Location::line(self.path.display(), self.lines_read, text)));
                }
            }
        }
        Ok(self.next.as_ref())
    }

    /// The failure of a run in which an agent has not asked what it asked in this one.
    pub(super) fn departure(&self, agent: AgentId, tick: u64, how: &str) -> Failure {
        let remedy = match &self.run.version {
            Some(version) if version != env!("CARGO_PKG_VERSION") => format!("use Greenroom {version}"),
            _ if self.run.digest.is_none() && self.next.is_none() => {
                "that run did not finish, and its answers end here".to_owned()
            }
            _ => "give the society, the seed and the --set of that run".to_owned(),
        };
        let folder = self.run.path.display();
        let cause = format!("{agent} departs from the answers in `{folder}` at tick {tick}: {how}; {remedy}");
        Failure::of_run(Some(agent), tick, cause)
    }
}

fn damaged(why: &dyn std::fmt::Display, location: Location) -> Problem {
    Problem::new(format!("this cannot be read: {why}"))
        .help("restore the file as the run wrote it")
        .at(location)
}
