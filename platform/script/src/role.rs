//! `role = "script"`: an agent whose decisions are made by a Rhai script.

use std::sync::Arc;

use greenroom_agents::Puppet;
use greenroom_agents::runtime::{AnyMessage, Context, Document, On, Prepared, Role, Routes, Setup};
use greenroom_config::tree::{Node, Source};
use greenroom_engine::registry::has_body_by_default;
use greenroom_world::bodies::{BodyPlan, Skill};
use greenroom_world::{AgentId, Problem, Time};
use rhai::Dynamic;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::allowance::Allowance;
use crate::budget::Budget;
use crate::context::ContextHandle;
use crate::convert::to_dynamic;
use crate::keys::DeclaredKeys;
use crate::program::Program;
use crate::sandbox::{Memory, Sandbox, on_deep_stack};
use crate::society::ScriptGroups;
use crate::source::{Hook, Hooks, handler_name};

type Params = serde_json::Map<String, serde_json::Value>;

const HOOKS: Hooks = Hooks {
    named: &[
        Hook { name: "start", parameters: &["cx"] },
        Hook { name: "step", parameters: &["cx"] },
        Hook { name: "finish", parameters: &["cx"] },
        Hook { name: "on", parameters: &["cx", "kind", "body", "from"] },
    ],
    handler_parameters: &["cx", "body", "from"],
    help: "give it `fn step(cx)`, `fn start(cx)`, `fn finish(cx)` or `fn on_KIND(cx, body, from)`",
};

/// A role written in Rhai, with no access to files, the network or the clock.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ScriptConfig {
    /// The script's file.
    file: String,
    /// The script itself, in place of a file.
    code: String,
    /// Keys of the script's own, which it reads as `cx.params`.
    params: Params,
    /// Whether it is in the world. By default it is, unless it offers editor, mediator or presenter.
    body: Option<bool>,
    /// How well its body aims.
    skill: Skill,
    /// Its body's speed, as a multiple of the world's.
    pace: f32,
    /// How many operations it may use in one tick.
    max_operations: u64,
    /// How many items any one value may hold, its memory included. Text may have 16 bytes for each.
    max_items: usize,
    /// How many megabytes it may copy and search in one tick. What its group may keep and send grows with it.
    max_megabytes: usize,
    #[serde(skip)]
    source: Prepared<Arc<Document>>,
}

impl Default for ScriptConfig {
    fn default() -> Self {
        Self {
            file: String::new(),
            code: String::new(),
            params: serde_json::Map::new(),
            body: None,
            skill: Skill::default(),
            pace: 1.0,
            max_operations: Budget::ROLE.operations,
            max_items: Budget::ROLE.items,
            max_megabytes: Budget::ROLE.megabytes,
            source: Prepared::default(),
        }
    }
}

impl ScriptConfig {
    fn budget(&self) -> Budget {
        Budget {
            operations: self.max_operations,
            items: self.max_items,
            megabytes: self.max_megabytes,
            is_fixed: false,
        }
    }

    fn check_budget(&self, setup: &Setup) -> Result<(), Problem> {
        let check = |key: &str, read: fn(Budget) -> u64| {
            let value = read(self.budget());
            Problem::check_range(key, value, 1..=read(Budget::MAX_TRUSTED))?;
            let max_untrusted = read(Budget::MAX_UNTRUSTED);
            if value > max_untrusted {
                setup.loader.permit(key, &format!("raise a script's `{key}` above {max_untrusted}"))?;
            }
            Ok(())
        };
        check("max_operations", |budget| budget.operations)?;
        check("max_items", |budget| budget.items as u64)?;
        check("max_megabytes", |budget| budget.megabytes as u64)
    }
}

/// The `params` with the defaults of the script's `KEYS`. A script without `KEYS` must mention each key that it is given.
fn checked_params(program: &Program, given: Params, setup: &mut Setup) -> Result<Params, Problem> {
    let Some(constant) = program.constant("KEYS") else {
        let Some(key) = given.keys().find(|key| !program.words.contains(key.as_str())) else {
            return Ok(given);
        };
        let words: Vec<String> = program.words.iter().cloned().collect();
        let guess =
            Problem::nearest(key, &words).map(|word| format!("did you mean `{word}`? ")).unwrap_or_default();
        let problem = Problem::new(format!("{} never mentions `{key}`", program.source.source));
        let help = format!(
            "{guess}correct or remove the key, or declare the script's keys: const KEYS = #{{ NAME: DEFAULT }}"
        );
        return Err(problem.help(help).at_key(key));
    };
    let declared = DeclaredKeys::read(&program.source, Some(constant), &[])?;
    let table = Node::from_json(&given.into(), &Source::trusted(String::new()));
    setup.default_params = declared.defaults();
    declared.params(&table)
}

/// An agent that runs a Rhai script.
pub struct Script {
    source: Arc<Document>,
    budget: Budget,
    params: serde_json::Value,
    /// `None` until the agent is first called. Only then is it known how many scripts share the society's memory.
    instance: Option<Instance>,
}

impl Role for Script {
    type Config = ScriptConfig;

    fn prepare(config: &mut ScriptConfig, setup: &mut Setup) -> Result<(), Problem> {
        let (key, source) = match (config.file.is_empty(), config.code.is_empty()) {
            (false, true) => ("file", setup.loader.read("file", &config.file)?),
            (true, false) => ("code", Document::new("the group's code".into(), config.code.clone())),
            _ => {
                let problem = Problem::new("a script needs its `file` or its `code`, and not both");
                return Err(problem.help("write file = \"NAME.rhai\""));
            }
        };
        config.check_budget(setup)?;
        BodyPlan::check_pace(config.pace)?;
        let program = on_deep_stack(|| Program::cached(&Arc::new(source), config.budget(), &HOOKS))
            .map_err(|problem| problem.at_key(key))?;
        config.params =
            checked_params(&program, std::mem::take(&mut config.params), setup).map_err(|problem| {
                // A mistake in `KEYS` is located in the script, and one in a value is left for the society to locate.
                if problem.key().is_some() {
                    problem.without_location().at_key("params")
                } else {
                    problem.at_key(key)
                }
            })?;
        config.source.set(program.source.clone());
        config.body.get_or_insert_with(|| has_body_by_default(setup));
        Ok(())
    }

    fn body(config: &ScriptConfig) -> Option<BodyPlan> {
        (config.body == Some(true)).then(|| BodyPlan::new(config.skill, config.pace))
    }

    fn new(config: &ScriptConfig) -> Self {
        Self {
            source: config.source.get().clone(),
            budget: config.budget(),
            params: config.params.clone().into(),
            instance: None,
        }
    }

    fn routes(routes: &mut Routes<Self>) {
        routes.on_any();
    }

    fn step(&mut self, cx: &mut Context) {
        self.run(cx, |instance, cx| {
            let has_step = instance.call("step", Vec::new(), cx)?;
            if !has_step {
                cx.sleep();
            }
            instance.sandbox.check_memory(&mut instance.memory)
        });
    }

    fn finish(&mut self, cx: &mut Context) {
        self.run(cx, |instance, cx| instance.call("finish", Vec::new(), cx).map(drop));
    }
}

impl On<AnyMessage> for Script {
    fn on(&mut self, message: &AnyMessage, from: AgentId, cx: &mut Context) {
        self.run(cx, |instance, cx| {
            let body = to_dynamic(&message.body);
            let sender = Dynamic::from(from.as_str().to_owned());
            let handler = handler_name(message.kind);
            let was_handled = if instance.sandbox.has_function(&handler) {
                instance.call(&handler, vec![body, sender], cx)?
            } else {
                let kind = Dynamic::from(message.kind.as_str().to_owned());
                instance.call("on", vec![kind, body, sender], cx)?
            };
            if !was_handled {
                cx.ignore(message.kind, from);
            }
            Ok(())
        });
    }
}

impl Script {
    /// Does some work with the script's instance. If the work fails, the agent fails and its memory is freed.
    fn run(
        &mut self,
        cx: &mut Context,
        work: impl FnOnce(&mut Instance, &mut Context) -> Result<(), String>,
    ) {
        on_deep_stack(|| {
            let result = self.instance(cx).and_then(|instance| work(instance, cx));
            if let Err(cause) = result {
                if let Some(instance) = &mut self.instance {
                    instance.memory = Memory::default();
                }
                cx.fail(cause);
            }
        });
    }

    fn instance(&mut self, cx: &mut Context) -> Result<&mut Instance, String> {
        match self.instance {
            Some(ref mut instance) => Ok(instance),
            None => {
                let instance = Instance::new(&self.source, self.budget, &self.params, cx)?;
                Ok(self.instance.insert(instance))
            }
        }
    }
}

/// One agent's running script.
struct Instance {
    sandbox: Sandbox,
    memory: Memory,
    /// What the script knows as `cx`.
    handle: ContextHandle,
    groups: Arc<ScriptGroups>,
    /// Carries out the script's commands. Processes answer with the same commands, so no receiver or observer
    /// can tell which language a role is in.
    puppet: Puppet,
    last_called: Option<Time>,
}

impl Instance {
    fn new(
        source: &Arc<Document>,
        budget: Budget,
        params: &serde_json::Value,
        cx: &mut Context,
    ) -> Result<Self, String> {
        let program = Program::cached(source, budget, &HOOKS).map_err(|problem| problem.to_string())?;
        let groups = ScriptGroups::of_run(cx.directory());
        program.check_constants(groups.share(cx.directory(), cx.me(), budget))?;
        let allowance = Allowance::new(groups.ledger(cx.me().group));
        let sandbox = Sandbox::new(program, allowance, Some(cx.id()));
        let handle = ContextHandle::new(cx, params, sandbox.allowance().clone());
        Ok(Self {
            sandbox,
            memory: Memory::default(),
            handle,
            groups,
            puppet: Puppet::default(),
            last_called: None,
        })
    }

    /// Calls one of the script's functions, and does what it commands. Returns false if there is no such function.
    fn call(
        &mut self,
        function: &str,
        mut arguments: Vec<Dynamic>,
        cx: &mut Context,
    ) -> Result<bool, String> {
        let last_called = self.last_called.replace(cx.time());
        if last_called != Some(cx.time()) {
            let share = self.groups.share(cx.directory(), cx.me(), self.sandbox.budget());
            self.sandbox.begin_tick(cx.time().tick(), share, &self.memory);
            self.handle.begin_tick(cx.percept(), self.puppet.has_arrived());
        }
        if last_called.is_none() {
            self.sandbox.call("start", &mut self.memory, vec![Dynamic::from(self.handle.clone())])?;
        }
        arguments.insert(0, Dynamic::from(self.handle.clone()));
        let answer = self.sandbox.call(function, &mut self.memory, arguments)?;
        self.puppet
            .obey(self.handle.take_commands(), cx)
            .map_err(|cause| format!("{}: {cause}", self.sandbox.source_name()))?;
        Ok(answer.is_some())
    }
}
