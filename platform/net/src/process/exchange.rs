//! Asking a program one line of JSON at a time, and reading one line back.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use greenroom_agents::runtime::Launch;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt};

use super::answer::parse_line;
use super::child::Child;
use super::modules;

const MAX_LINE_BYTES: u64 = 4 << 20;
/// Once its input is closed, a process has this long to close its files and exit.
const EXIT_GRACE: Duration = Duration::from_secs(1);

pub(super) struct LineExchange {
    launch: Arc<Launch>,
    /// The command line, as the society file gives it.
    command: String,
    /// Started at the first question, which is when there is a runtime to watch its pipes.
    child: Option<Child>,
    /// Reused for each line in and out, to avoid an allocation in each step.
    buffer: Vec<u8>,
}

impl LineExchange {
    pub(super) fn new(launch: Arc<Launch>, command: &[String]) -> Self {
        Self { launch, command: command.join(" "), child: None, buffer: Vec::new() }
    }

    /// Writes a question to the program, which is started if this is the first, and reads its answer.
    pub(super) async fn ask<A: DeserializeOwned>(&mut self, question: &impl Serialize) -> Result<A, String> {
        let child = match &mut self.child {
            Some(child) => child,
            None => {
                let child = Child::start(&self.launch)
                    .map_err(|error| format!("the process could not start: {error}"))?;
                self.child.insert(child)
            }
        };
        self.buffer.clear();
        serde_json::to_writer(&mut self.buffer, question).map_err(|error| error.to_string())?;
        self.buffer.push(b'\n');
        if let Some(input) = &mut child.input {
            // A process that has stopped reading may have written an error first, so only the read can fail.
            let _ = input.write_all(&self.buffer).await;
        }

        self.buffer.clear();
        let read = (&mut child.output).take(MAX_LINE_BYTES).read_until(b'\n', &mut self.buffer).await;
        let length = read.map_err(|error| format!("the process could not be read: {error}"))? as u64;
        if length == 0 {
            // Its output closes a moment before it exits, and killing it then would hide its exit status.
            child.wait_for_exit(EXIT_GRACE).await;
            let status = child.kill().map(|status| format!(" ({status})")).unwrap_or_default();
            return Err(format!(
                "the process ended without answering{status}; see what it printed, and in Python check that it calls `serve()`"
            ));
        }
        if length == MAX_LINE_BYTES {
            return Err(format!("the process wrote a line of more than {} MB", MAX_LINE_BYTES >> 20));
        }
        parse_line(&self.buffer)
    }

    /// Passes on to a study the files that the program says it has loaded.
    pub(super) fn note_modules(&self, loaded: BTreeMap<String, PathBuf>) {
        for (name, path) in loaded {
            modules::record(&self.command, name, self.launch.folder.join(path));
        }
    }

    /// Tells the program that there are no more questions, and waits a little for it to exit.
    pub(super) async fn close(&mut self) {
        if let Some(child) = &mut self.child {
            child.close_input();
            child.wait_for_exit(EXIT_GRACE).await;
        }
    }
}
