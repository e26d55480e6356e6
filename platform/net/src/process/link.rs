//! The keys of `role = "process"`, and the exchange with its program: one line of JSON each way in each step.

use std::sync::Arc;
use std::time::Duration;

use greenroom_agents::runtime::{Cue, Fault, Launch, Link, Prepared, Reply, Setup};
use greenroom_engine::registry::has_body_by_default;
use greenroom_world::bodies::{BodyPlan, Skill};
use greenroom_world::{Problem, Span};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use tokio::time::timeout;

use super::answer::Answer;
use super::exchange::LineExchange;
use super::modules;

const PROTOCOL_VERSION: u32 = 1;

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
    exchange: LineExchange,
    params: Map<String, Value>,
    timeout: Span,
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

    fn recorded_keys(config: &ProcessConfig) -> Value {
        json!({ "command": config.command, "params": config.params })
    }

    fn new(config: &ProcessConfig) -> Self {
        Self {
            exchange: LineExchange::new(config.launch.get().clone(), &config.command),
            params: config.params.clone(),
            timeout: config.timeout,
        }
    }

    async fn exchange(&mut self, mut cue: Cue) -> Result<Reply, Fault> {
        if let Some(start) = &mut cue.start {
            start["protocol"] = PROTOCOL_VERSION.into();
            start["params"] = self.params.clone().into();
            start["check_params"] = true.into();
            if modules::are_wanted() {
                start["list_modules"] = true.into();
            }
        }
        let limit = self.timeout;
        let Ok(answer) =
            timeout(Duration::from_secs_f64(limit.as_seconds()), self.exchange.ask::<Answer>(&cue)).await
        else {
            return Err(Fault::Late(format!(
                "the process did not answer within {limit}; flush its output, or raise `timeout`"
            )));
        };
        let mut answer = answer.map_err(Fault::Broke)?;
        self.exchange.note_modules(std::mem::take(&mut answer.modules));
        if let Some(declared) = &answer.keys
            && let Some(key) = self.params.keys().find(|key| !declared.contains(key))
        {
            let problem = Problem::unknown("key of `params`", key, declared);
            return Err(Fault::Final(problem.to_string().replace("\n  help:", ";")));
        }
        let mut reply = answer.into_reply(cue.tick).map_err(Fault::Broke)?;
        if let Some(unread) = &mut reply.unread {
            unread.retain(|key| self.params.contains_key(key));
        }
        if cue.last {
            self.exchange.close().await;
        }
        Ok(reply)
    }
}
