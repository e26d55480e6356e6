//! The `console` outlet, which prints each bulletin as a line on the terminal.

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

/// The outlet that prints to standard output or standard error.
pub struct ConsoleOutlet {
    console: Console,
    is_shared: bool,
    /// The first presenter to speak. Unless the outlet is shared, its lines do not carry its name.
    first_presenter: Option<AgentId>,
}

impl Outlet for ConsoleOutlet {
    type Config = ConsoleConfig;

    /// No limit, since the output may go to a pager that waits for its reader.
    const PATIENCE: Option<Duration> = None;

    fn new(_: &ConsoleConfig, venue: &Venue) -> Self {
        Self { console: venue.console, is_shared: venue.is_shared, first_presenter: None }
    }

    fn deliver(&mut self, waiting: &[Dispatch]) -> Result<usize, Setback> {
        let mut lines = String::new();
        for Dispatch { time, source, text, .. } in waiting {
            let first_presenter = *self.first_presenter.get_or_insert(*source);
            if self.is_shared || *source != first_presenter {
                lines += &format!("{time}  [{source}] {text}\n");
            } else {
                lines += &format!("{time}  {text}\n");
            }
        }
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
