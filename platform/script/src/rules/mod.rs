//! Games and mutators written in Rhai. `docs/games.md` describes what such a script holds.

mod field;
mod keys;
mod rulebook;

use std::rc::Rc;
use std::sync::Arc;

pub(super) use field::module;
use greenroom_agents::runtime::Document;
use greenroom_config::keys::Keys;
use greenroom_config::tree::{Node, Reader, Source};
use greenroom_engine::scripting::RulesScript;
use greenroom_engine::society::RulesMaker;
use greenroom_world::games::{Field, Rulebook, Rules};
use greenroom_world::{Location, Problem, Side};
use rhai::{Dynamic, Map};
use serde_json::Value;

use self::field::FieldHandle;
use self::keys::Declared;
use self::rulebook::Additions;
use crate::api::given;
use crate::budget::Budget;
use crate::program::Program;
use crate::sandbox::{Sandbox, on_deep_stack, to_json};
use crate::source::{Hooks, check_keys};

const HOOKS: Hooks = Hooks {
    named: &[("check", &[]), ("rulebook", &[]), ("start", &["field"]), ("tick", &["field"])],
    handler: &["field", "event"],
    help: "give it `fn tick(field)`, `fn start(field)`, `fn on_KIND(field, event)` or `fn rulebook()`",
};

/// A script that compiles, with the keys that it declares.
pub(crate) struct RhaiRules {
    source: Arc<Document>,
    declared: Declared,
}

impl RhaiRules {
    pub(crate) fn load(source: Document) -> Result<Self, Problem> {
        let source = Arc::new(source);
        let declared = on_deep_stack(|| {
            let program = Program::compile(&source, Budget::RULES, &HOOKS, None)?;
            Declared::read(&source, program.constant("KEYS").map(|keys| to_json(&keys)))
        })?;
        Ok(Self { source, declared })
    }
}

impl RulesScript for RhaiRules {
    fn keys(&self) -> Keys {
        self.declared.keys()
    }

    fn prepare_game(&self, keys: &Node) -> Result<(Rulebook, RulesMaker), Problem> {
        let name = self.source.source.rsplit(['/', '\\']).next().unwrap_or_default();
        let mut rulebook = Rulebook::new(name.trim_end_matches(".rhai"), &Side::PLAYING);
        let rules = self.prepare_mutator(keys, &mut rulebook)?;
        Ok((rulebook, rules))
    }

    fn prepare_mutator(&self, keys: &Node, rulebook: &mut Rulebook) -> Result<RulesMaker, Problem> {
        let (source, keys) = (self.source.clone(), self.declared.values(keys)?);
        let additions = on_deep_stack(|| {
            let sandbox = open(&source, &keys)?;
            sandbox.call_alone("check")?;
            let given = sandbox.call_alone("rulebook")?.map(|given| to_json(&given)).transpose();
            given.map_err(|why| Problem::new(why).at(Location::whole(&source.source)))
        })?;
        if let Some(additions) = additions {
            let tree =
                Node::from_json(&additions, &Source::trusted(format!("{}: `rulebook()`", source.source)));
            let added = Reader::new(&tree).read().and_then(|additions: Additions| additions.add_to(rulebook));
            added.map_err(|problem| problem.at(tree.location()).settled())?;
        }
        let kinds: Vec<String> =
            rulebook.events.iter().map(|event| event.name.as_str().replace('-', "_")).collect();
        on_deep_stack(|| open(&source, &keys)?.check_handlers(&kinds))?;
        Ok(Arc::new(move || {
            let sandbox = on_deep_stack(|| open(&source, &keys));
            Box::new(ScriptedRules { sandbox, memory: Map::new().into(), handle: None })
        }))
    }
}

fn open(source: &Arc<Document>, keys: &Value) -> Result<Sandbox, Problem> {
    let program = Program::compile(source, Budget::RULES, &HOOKS, Some(keys))?;
    check_keys(source, keys)?;
    Ok(Sandbox::alone(Rc::new(program)))
}

struct ScriptedRules {
    /// The same source has been loaded before, so an error here is a surprise.
    sandbox: Result<Sandbox, Problem>,
    /// What the script knows as `this`.
    memory: Dynamic,
    /// `None` until the script has started.
    handle: Option<FieldHandle>,
}

impl Rules for ScriptedRules {
    fn tick(&mut self, field: &mut Field) {
        let played = on_deep_stack(|| self.play(field).inspect_err(|_| self.memory = Dynamic::UNIT));
        played.unwrap_or_else(|cause| field.fail(cause));
    }
}

impl ScriptedRules {
    fn play(&mut self, field: &mut Field) -> Result<(), String> {
        let sandbox = self.sandbox.as_ref().map_err(Problem::to_string)?;
        let mut calls = Vec::from_iter(self.handle.is_none().then(|| ("start".to_owned(), None)));
        for event in field.events() {
            let handler = format!("on_{}", event.kind.as_str().replace('-', "_"));
            calls.extend(sandbox.has(&handler).then(|| (handler, Some(given(event)))));
        }
        calls.extend(sandbox.has("tick").then(|| ("tick".to_owned(), None)));
        let handle = self.handle.get_or_insert_with(|| FieldHandle::new(field, sandbox.allowance().clone()));
        sandbox.begin_tick(field.time().tick(), field.scene().bodies.len(), 1);
        handle.borrowing(field, || {
            calls.into_iter().try_for_each(|(function, event)| {
                let arguments = [Dynamic::from(handle.clone())].into_iter().chain(event).collect();
                sandbox.call(&function, &mut self.memory, arguments).map(drop)
            })
        })?;
        sandbox.check_memory(&self.memory)
    }
}
