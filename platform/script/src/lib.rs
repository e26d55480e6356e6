//! `role = "script"`: a role written in Rhai. `docs/scripts.md` describes what a script can call.

mod advisor;
mod allowance;
mod api;
mod budget;
mod instrument;
mod library;
mod maths;
mod meter;
mod probe;
mod program;
mod rules;
mod sandbox;
mod size;
mod source;
#[cfg(test)]
mod tests;

use std::rc::Rc;
use std::sync::Arc;

use greenroom_agents::Puppet;
use greenroom_agents::runtime::{AnyMessage, Context, Document, Maker, On, Prepared, Role, Routes, Setup};
use greenroom_engine::registry::has_body_by_default;
use greenroom_engine::scripting::{Language, RulesScript};
use greenroom_world::annotations::Advisor;
use greenroom_world::bodies::{BodyPlan, Skill};
use greenroom_world::{AgentId, Problem, Time};
use rhai::{Dynamic, Map};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::allowance::{Allowance, Ledger};
use self::api::Handle;
use self::budget::Budget;
use self::program::Program;
use self::rules::RhaiRules;
use self::sandbox::{Sandbox, on_deep_stack};
use self::source::Hooks;

const HOOKS: Hooks = Hooks {
    named: &[
        ("start", &["cx"]),
        ("step", &["cx"]),
        ("finish", &["cx"]),
        ("on", &["cx", "kind", "body", "from"]),
    ],
    handler: &["cx", "body", "from"],
    help: "give it `fn step(cx)`, `fn start(cx)`, `fn finish(cx)` or `fn on_KIND(cx, body, from)`",
};

/// A society that raises a budget beyond this could stall the run or exhaust the machine, so it needs `--trust`.
const MOST_UNTRUSTED: Budget =
    Budget { operations: 10_000_000, items: 1_000_000, megabytes: 256, is_fixed: false };

/// Rhai, as the language of games, mutators and advisors.
pub struct Rhai;

impl Language for Rhai {
    fn rules(&self, source: Document) -> Result<Box<dyn RulesScript>, Problem> {
        Ok(Box::new(RhaiRules::load(source)?))
    }

    fn advisor(&self, source: Document) -> Result<Maker<dyn Advisor>, Problem> {
        advisor::load(source)
    }
}

/// A role written in Rhai, with no access to files, the network or the clock.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ScriptConfig {
    /// The script's file.
    file: String,
    /// The script itself, in place of a file.
    code: String,
    /// Keys of the script's own, which it reads as `cx.params`.
    params: serde_json::Map<String, serde_json::Value>,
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
        let (file, code, params, skill, source) = Default::default();
        Self {
            file,
            code,
            params,
            body: None,
            skill,
            pace: 1.0,
            max_operations: Budget::ROLE.operations,
            max_items: Budget::ROLE.items,
            max_megabytes: Budget::ROLE.megabytes,
            source,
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
        let keys = [
            ("max_operations", self.max_operations, MOST_UNTRUSTED.operations, 1_000_000_000),
            ("max_items", self.max_items as u64, MOST_UNTRUSTED.items as u64, 10_000_000),
            ("max_megabytes", self.max_megabytes as u64, MOST_UNTRUSTED.megabytes as u64, 1_000_000),
        ];
        for (key, value, most_untrusted, most) in keys {
            Problem::check_range(key, value, 1..=most)?;
            if value > most_untrusted {
                setup.loader.permit(key, &format!("raise a script's `{key}` above {most_untrusted}"))?;
            }
        }
        Ok(())
    }
}

pub struct Script {
    /// `prepare` has loaded the same source under the same budget, so an error here is a surprise.
    program: Result<Rc<Program>, Problem>,
    params: serde_json::Value,
    /// What the script knows as `this`.
    memory: Dynamic,
    /// `None` until the agent is first called.
    started: Option<(Sandbox, Handle)>,
    puppet: Puppet,
    began: Option<Time>,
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
        let program = on_deep_stack(|| Program::shared(&Arc::new(source), config.budget(), &HOOKS))
            .map_err(|problem| problem.at_key(key))?;
        config.source.set(program.source.clone());
        config.body.get_or_insert_with(|| has_body_by_default(setup));
        Ok(())
    }

    fn body(config: &ScriptConfig) -> Option<BodyPlan> {
        (config.body == Some(true)).then(|| BodyPlan::new(config.skill, config.pace))
    }

    fn new(config: &ScriptConfig) -> Self {
        let program = on_deep_stack(|| Program::shared(config.source.get(), config.budget(), &HOOKS));
        let params = config.params.clone().into();
        Self {
            program,
            params,
            memory: Map::new().into(),
            started: None,
            puppet: Puppet::default(),
            began: None,
        }
    }

    fn routes(routes: &mut Routes<Self>) {
        routes.on_any();
    }

    fn step(&mut self, cx: &mut Context) {
        if !self.call("step", Vec::new(), cx) {
            cx.sleep();
        }
        if let Some((sandbox, _)) = &self.started
            && let Err(cause) = sandbox.check_memory(&self.memory)
        {
            cx.fail(cause);
        }
    }

    fn finish(&mut self, cx: &mut Context) {
        self.call("finish", Vec::new(), cx);
    }
}

impl On<AnyMessage> for Script {
    fn on(&mut self, message: &AnyMessage, from: AgentId, cx: &mut Context) {
        let body = api::given(&message.body);
        let sender = Dynamic::from(from.as_str().to_owned());
        let handler = format!("on_{}", message.kind.as_str().replace('-', "_"));
        let has_own = self.program.as_ref().is_ok_and(|program| program.functions.contains(&handler));
        let was_taken = match has_own {
            true => self.call(&handler, vec![body, sender], cx),
            false => self.call("on", vec![message.kind.as_str().to_owned().into(), body, sender], cx),
        };
        if !was_taken {
            cx.ignore(message.kind, from);
        }
    }
}

impl Script {
    /// Calls one of the script's functions, and does what it commands. False if it has no such function.
    fn call(&mut self, function: &str, arguments: Vec<Dynamic>, cx: &mut Context) -> bool {
        on_deep_stack(|| {
            self.try_call(function, arguments, cx).unwrap_or_else(|cause| {
                self.memory = Dynamic::UNIT;
                cx.fail(cause);
                true
            })
        })
    }

    fn try_call(
        &mut self,
        function: &str,
        arguments: Vec<Dynamic>,
        cx: &mut Context,
    ) -> Result<bool, String> {
        let program = self.program.as_ref().map_err(Problem::to_string)?;
        let (sandbox, handle) = self.started.get_or_insert_with(|| {
            let allowance = Allowance::new(Ledger::of_group(cx.directory(), cx.me().group));
            let sandbox = Sandbox::new(program.clone(), allowance, Some(cx.id()));
            let handle = Handle::new(cx, &self.params, sandbox.allowance().clone());
            (sandbox, handle)
        });
        let began = self.began.replace(cx.time());
        if began != Some(cx.time()) {
            let members = sandbox.allowance().ledger().members(cx.directory(), cx.me());
            sandbox.begin_tick(cx.time().tick(), members, members);
            handle.begin_tick(cx.percept(), self.puppet.has_arrived());
        }
        if began.is_none() {
            sandbox.call("start", &mut self.memory, vec![Dynamic::from(handle.clone())])?;
        }
        let arguments = [Dynamic::from(handle.clone())].into_iter().chain(arguments).collect();
        let exists = sandbox.call(function, &mut self.memory, arguments)?.is_some();
        self.puppet
            .obey(handle.take_commands(), cx)
            .map_err(|cause| format!("{}: {cause}", sandbox.source_name()))?;
        Ok(exists)
    }
}
