//! The terminal as an outlet.

use std::io::{self, Write};
use std::time::Duration;

use greenroom_world::AgentId;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Dispatch, Outlet, Setback, Venue};

/// Where the `console` outlet prints.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Console {
    /// Nowhere.
    #[default]
    Off,
    /// Standard output.
    Stdout,
    /// Standard error, for when standard output is taken.
    Stderr,
}

/// The terminal.
#[derive(Deserialize, JsonSchema)]
pub struct ConsoleConfig {}

pub struct ConsoleOutlet {
    console: Console,
    is_shared: bool,
    /// The first to speak. If it was to be the only one, its lines do not carry its name.
    host: Option<AgentId>,
}

impl Outlet for ConsoleOutlet {
    type Config = ConsoleConfig;

    /// A pager reads at its reader's pace.
    const PATIENCE: Option<Duration> = None;

    fn new(_: &ConsoleConfig, venue: &Venue) -> Self {
        Self { console: venue.console, is_shared: venue.is_shared, host: None }
    }

    fn deliver(&mut self, waiting: &[Dispatch]) -> Result<usize, Setback> {
        let line = |Dispatch { time, source, text, .. }: &Dispatch| match self.host.get_or_insert(*source)
            == source
            && !self.is_shared
        {
            true => format!("{time}  {text}\n"),
            false => format!("{time}  [{source}] {text}\n"),
        };
        let lines: String = waiting.iter().map(line).collect();
        let written = match self.console {
            Console::Off => Ok(()),
            Console::Stdout => io::stdout().write_all(lines.as_bytes()),
            Console::Stderr => io::stderr().write_all(lines.as_bytes()),
        };
        match written {
            // Whoever closed the pipe has read all that they want to.
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(Setback::Hopeless(error.to_string()))
            }
            _ => Ok(waiting.len()),
        }
    }
}
