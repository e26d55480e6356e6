//! The terminal as an outlet.

use std::io::{self, Write};

use greenroom_world::AgentId;

use super::{Dispatch, Outlet};
use crate::files::printable;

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

pub(crate) struct ConsoleOutlet {
    console: Console,
    /// The first to speak. Any other presenter's lines carry its name.
    host: Option<AgentId>,
}

impl ConsoleOutlet {
    pub(crate) fn new(console: Console) -> Self {
        Self { console, host: None }
    }
}

impl Outlet for ConsoleOutlet {
    fn deliver(&mut self, Dispatch { time, source, text }: &Dispatch) -> io::Result<()> {
        let speaker =
            if self.host.get_or_insert(*source) == source { String::new() } else { format!("[{source}] ") };
        let line = format!("{time}  {speaker}{}\n", printable(text));
        match self.console {
            Console::Off => Ok(()),
            Console::Stdout => io::stdout().write_all(line.as_bytes()),
            Console::Stderr => io::stderr().write_all(line.as_bytes()),
        }
    }
}
