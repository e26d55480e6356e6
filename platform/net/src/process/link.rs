//! `role = "process"`: a program that gets one JSON line a step, and answers with one.
//! `docs/processes.md` describes the lines.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use greenroom_agents::Command;
use greenroom_agents::runtime::{Cue, Fault, Launch, Link, Prepared, Reply, Setup};
use greenroom_engine::registry::has_body_by_default;
use greenroom_world::bodies::{BodyPlan, Skill};
use greenroom_world::{Problem, Span};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt};
use tokio::time::timeout;

use super::child::Child;
use super::modules;

const PROTOCOL: u32 = 1;
const MAX_LINE_BYTES: u64 = 4 << 20;
const MAX_EXCERPT_CHARS: usize = 80;
const MAX_ERROR_CHARS: usize = 8000;
/// After its last step, a process has this long to close its files and exit.
const FAREWELL: Duration = Duration::from_secs(1);

/// A role in any language: a program that speaks JSON Lines on standard input and output. Needs --trust.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ProcessConfig {
    /// The program and its arguments. It starts in the folder of the file that gives them.
    command: Vec<String>,
    /// Keys of the program's own, which it gets in its first step.
    params: Map<String, Value>,
    /// Whether it is in the world. By default it is, unless it offers editor, mediator or presenter.
    body: Option<bool>,
    /// How well its body aims.
    skill: Skill,
    /// Its body's speed, as a multiple of the world's.
    pace: f32,
    /// How long it may take over one step, the first included, by the wall clock.
    timeout: Span,
    #[serde(skip)]
    launch: Prepared<Arc<Launch>>,
}

impl Default for ProcessConfig {
    fn default() -> Self {
        let (command, params, skill, launch) = Default::default();
        Self { command, params, body: None, skill, pace: 1.0, timeout: Span::seconds(5), launch }
    }
}

pub struct Process {
    launch: Arc<Launch>,
    /// As the society writes it.
    command: String,
    params: Map<String, Value>,
    timeout: Span,
    /// Started at the first exchange, which is when there is a runtime to watch its pipes.
    child: Option<Child>,
    line: Vec<u8>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Answer {
    tick: u64,
    #[serde(default)]
    commands: Vec<Value>,
    error: Option<String>,
    /// The file of each module that the process has loaded since its last answer, if it was asked.
    #[serde(default)]
    modules: BTreeMap<String, PathBuf>,
}

impl Link for Process {
    type Config = ProcessConfig;

    fn prepare(config: &mut ProcessConfig, setup: &mut Setup) -> Result<(), Problem> {
        Problem::check_range("timeout", config.timeout, Span::millis(1)..=Span::seconds(86_400))?;
        config.launch.set(Arc::new(setup.loader.command("command", &config.command)?));
        BodyPlan::check_pace(config.pace)?;
        config.body.get_or_insert_with(|| has_body_by_default(setup));
        Ok(())
    }

    fn body(config: &ProcessConfig) -> Option<BodyPlan> {
        (config.body == Some(true)).then(|| BodyPlan::new(config.skill, config.pace))
    }

    fn new(config: &ProcessConfig) -> Self {
        Self {
            launch: config.launch.get().clone(),
            command: config.command.join(" "),
            params: config.params.clone(),
            timeout: config.timeout,
            child: None,
            line: Vec::new(),
        }
    }

    async fn exchange(&mut self, mut cue: Cue) -> Result<Reply, Fault> {
        if let Some(start) = &mut cue.start {
            (start["protocol"], start["params"]) = (PROTOCOL.into(), self.params.clone().into());
            if modules::are_wanted() {
                start["list_modules"] = true.into();
            }
        }
        let late = |limit| {
            Fault::Late(format!(
                "the process did not answer within {limit}; flush its output, or raise `timeout`"
            ))
        };
        let limit = self.timeout;
        let answer = timeout(Duration::from_secs_f64(limit.as_seconds()), self.ask(&cue))
            .await
            .map_err(|_| late(limit))?;
        let mut answer = answer.map_err(Fault::Broke)?;
        for (name, path) in std::mem::take(&mut answer.modules) {
            modules::note(&self.command, name, self.launch.folder.join(path));
        }
        let reply = answer.into_reply(cue.tick).map_err(Fault::Broke)?;
        if let Some(child) = self.child.as_mut().filter(|_| cue.last) {
            child.input = None;
            child.linger(FAREWELL).await;
        }
        Ok(reply)
    }
}

impl Process {
    async fn ask(&mut self, cue: &Cue) -> Result<Answer, String> {
        let child = match &mut self.child {
            Some(child) => child,
            none => none.insert(
                Child::start(&self.launch)
                    .map_err(|error| format!("the process could not start: {error}"))?,
            ),
        };
        self.line.clear();
        serde_json::to_writer(&mut self.line, cue).map_err(|error| error.to_string())?;
        self.line.push(b'\n');
        if let Some(input) = &mut child.input {
            // A process that has stopped reading may have left a last word, so the read decides.
            let _ = input.write_all(&self.line).await;
        }
        self.line.clear();
        let read = (&mut child.output).take(MAX_LINE_BYTES).read_until(b'\n', &mut self.line).await;
        match read.map_err(|error| format!("the process could not be read: {error}"))? as u64 {
            0 => {
                // Its output closes a moment before it exits, and ending it then would hide its status.
                child.linger(FAREWELL).await;
                let status = child.end().map(|status| format!(" ({status})")).unwrap_or_default();
                Err(format!("the process ended without answering{status}; see what it printed"))
            }
            MAX_LINE_BYTES => {
                Err(format!("the process wrote a line of more than {} MB", MAX_LINE_BYTES >> 20))
            }
            _ => Answer::parse(&self.line),
        }
    }
}

impl Answer {
    fn parse(line: &[u8]) -> Result<Self, String> {
        serde_json::from_slice(line).map_err(|error| {
            let excerpt: String =
                String::from_utf8_lossy(line).trim_end().chars().take(MAX_EXCERPT_CHARS).collect();
            let why = error.to_string().replace(" at line 1 column", " at column");
            format!(
                "the process wrote `{excerpt}`, which is not an answer ({why}); print anything else to standard error"
            )
        })
    }

    fn into_reply(self, tick: u64) -> Result<Reply, String> {
        match self.error {
            Some(error) => Err(error.chars().take(MAX_ERROR_CHARS).collect()),
            None if self.tick != tick => Err(format!(
                "the process answered for tick {}; write exactly one line for each that comes",
                self.tick
            )),
            None => self.commands.iter().map(understand).collect::<Result<Vec<_>, _>>().map(Reply::from),
        }
    }
}

/// Reads one line of a process's answer. It is public for the fuzzer.
pub fn interpret(line: &[u8], tick: u64) -> Result<Reply, String> {
    Answer::parse(line)?.into_reply(tick)
}

fn understand(command: &Value) -> Result<Command, String> {
    Command::deserialize(command).map_err(|error| {
        let excerpt: String = command.to_string().chars().take(MAX_EXCERPT_CHARS).collect();
        format!("the process gave the command `{excerpt}`, which makes no sense: {error}")
    })
}
