//! The keys of `role = "process"`, and the exchange with its program: one line of JSON each way in each step.

use std::sync::Arc;
use std::time::Duration;

use greenroom_agents::runtime::{Cue, Fault, Launch, Link, Prepared, Reply, Setup};
use greenroom_engine::registry::has_body_by_default;
use greenroom_world::bodies::{BodyPlan, Skill};
use greenroom_world::{Problem, Span};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt};
use tokio::time::timeout;

use super::answer::Answer;
use super::child::Child;
use super::modules;

const PROTOCOL_VERSION: u32 = 1;
const MAX_LINE_BYTES: u64 = 4 << 20;
/// After its last step, a process has this long to close its files and exit.
const EXIT_GRACE: Duration = Duration::from_secs(1);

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
        Self {
            command: Vec::new(),
            params: Map::new(),
            body: None,
            skill: Skill::default(),
            pace: 1.0,
            timeout: Span::seconds(5),
            launch: Prepared::default(),
        }
    }
}

/// One agent's link to its program.
pub struct Process {
    launch: Arc<Launch>,
    /// The command line, as the society file gives it.
    command: String,
    params: Map<String, Value>,
    timeout: Span,
    /// Started at the first exchange, which is when there is a runtime to watch its pipes.
    child: Option<Child>,
    /// Reused for each line in and out, to avoid an allocation in each step.
    buffer: Vec<u8>,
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
            buffer: Vec::new(),
        }
    }

    async fn exchange(&mut self, mut cue: Cue) -> Result<Reply, Fault> {
        if let Some(start) = &mut cue.start {
            start["protocol"] = PROTOCOL_VERSION.into();
            start["params"] = self.params.clone().into();
            if modules::are_wanted() {
                start["list_modules"] = true.into();
            }
        }
        let limit = self.timeout;
        let Ok(answer) = timeout(Duration::from_secs_f64(limit.as_seconds()), self.ask(&cue)).await else {
            return Err(Fault::Late(format!(
                "the process did not answer within {limit}; flush its output, or raise `timeout`"
            )));
        };
        let mut answer = answer.map_err(Fault::Broke)?;
        for (name, path) in std::mem::take(&mut answer.modules) {
            modules::record(&self.command, name, self.launch.folder.join(path));
        }
        let reply = answer.into_reply(cue.tick).map_err(Fault::Broke)?;
        if cue.last
            && let Some(child) = &mut self.child
        {
            child.close_input();
            child.wait_for_exit(EXIT_GRACE).await;
        }
        Ok(reply)
    }
}

impl Process {
    /// Writes a step to the program, which is started if this is the first, and reads its answer.
    async fn ask(&mut self, cue: &Cue) -> Result<Answer, String> {
        let child = match &mut self.child {
            Some(child) => child,
            None => {
                let child = Child::start(&self.launch)
                    .map_err(|error| format!("the process could not start: {error}"))?;
                self.child.insert(child)
            }
        };
        self.buffer.clear();
        serde_json::to_writer(&mut self.buffer, cue).map_err(|error| error.to_string())?;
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
            return Err(format!("the process ended without answering{status}; see what it printed"));
        }
        if length == MAX_LINE_BYTES {
            return Err(format!("the process wrote a line of more than {} MB", MAX_LINE_BYTES >> 20));
        }
        Answer::parse(&self.buffer)
    }
}
