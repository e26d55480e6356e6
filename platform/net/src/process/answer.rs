//! Parses the line of JSON with which a process answers a step. Every error says what the process wrote.

use std::collections::BTreeMap;
use std::path::PathBuf;

use greenroom_agents::Command;
use greenroom_agents::runtime::Reply;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// How much of a bad line or command an error quotes.
const MAX_EXCERPT_CHARS: usize = 80;
/// How much of a process's own error is kept. It may be a whole traceback.
const MAX_ERROR_CHARS: usize = 8000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Answer {
    tick: u64,
    #[serde(default)]
    commands: Vec<Value>,
    error: Option<String>,
    /// In the first answer: the names of all the `params` that the program takes, if it declares them.
    pub(super) keys: Option<Vec<String>>,
    /// In the last answer: the `params` that it never read, if it can tell.
    unread: Option<Vec<String>>,
    /// The file of each module that the process has loaded since its last answer, if it was asked for them.
    #[serde(default)]
    pub(super) modules: BTreeMap<String, PathBuf>,
}

/// Parses a line that a process has written.
pub(super) fn parse_line<A: DeserializeOwned>(line: &[u8]) -> Result<A, String> {
    serde_json::from_slice(line).map_err(|error| {
        let excerpt = first_chars(String::from_utf8_lossy(line).trim_end(), MAX_EXCERPT_CHARS);
        let reason = error.to_string().replace(" at line 1 column", " at column");
        format!(
            "the process wrote `{excerpt}`, which is not an answer ({reason}); \
             print anything else to standard error"
        )
    })
}

/// As much of a process's own error as is kept.
pub(super) fn shortened_error(error: &str) -> String {
    first_chars(error, MAX_ERROR_CHARS)
}

impl Answer {
    /// The commands, provided that the answer is for `tick` and reports no error.
    pub(super) fn into_reply(self, tick: u64) -> Result<Reply, String> {
        if let Some(error) = &self.error {
            return Err(shortened_error(error));
        }
        if self.tick != tick {
            return Err(format!(
                "the process answered for tick {}; write exactly one line for each that comes",
                self.tick
            ));
        }
        let commands: Vec<Command> = self.commands.iter().map(parse_command).collect::<Result<_, _>>()?;
        let mut reply = Reply::from(commands);
        reply.unread = self.unread;
        Ok(reply)
    }
}

/// Parses a process's answer to the step of `tick`. This is public for the fuzzer.
pub fn interpret(line: &[u8], tick: u64) -> Result<Reply, String> {
    parse_line::<Answer>(line)?.into_reply(tick)
}

fn parse_command(command: &Value) -> Result<Command, String> {
    Command::deserialize(command).map_err(|error| {
        let excerpt = first_chars(&command.to_string(), MAX_EXCERPT_CHARS);
        format!("the process gave the command `{excerpt}`, which makes no sense: {error}")
    })
}

fn first_chars(text: &str, count: usize) -> String {
    text.chars().take(count).collect()
}
