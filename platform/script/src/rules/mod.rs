//! Games and mutators written in Rhai. `docs/games.md` describes what such a script holds.

mod rulebook;

use std::rc::Rc;
use std::sync::Arc;

use greenroom_agents::runtime::Document;
use greenroom_config::keys::Keys;
use greenroom_config::tree::{Node, Reader, Source};
use greenroom_engine::loading::MUTATOR_KEYS;
use greenroom_engine::scripting::RulesScript;
use greenroom_engine::society::RulesMaker;
use greenroom_world::games::{Field, Rulebook, Rules};
use greenroom_world::{Location, Problem, Side};
use rhai::Dynamic;
use serde_json::Value;

use self::rulebook::Additions;
use crate::budget::{Budget, GroupShare};
use crate::convert::{to_dynamic, to_json};
use crate::field::FieldHandle;
use crate::keys::DeclaredKeys;
use crate::program::Program;
use crate::sandbox::{Memory, Sandbox, on_deep_stack};
use crate::source::{Hook, Hooks, as_identifier, check_keys, handler_name};

const HOOKS: Hooks = Hooks {
    named: &[
        Hook { name: "check", parameters: &[] },
        Hook { name: "rulebook", parameters: &[] },
        Hook { name: "rulebook_for", parameters: &["sides"] },
        Hook { name: "start", parameters: &["field"] },
        Hook { name: "tick", parameters: &["field"] },
    ],
    handler_parameters: &["field", "event"],
    help: "give it `fn tick(field)`, `fn start(field)`, `fn on_KIND(field, event)` or `fn rulebook()`",
};

/// A game's or mutator's script that compiles, with the keys that it declares.
pub(crate) struct RhaiRules {
    source: Arc<Document>,
    declared_keys: DeclaredKeys,
}

impl RhaiRules {
    pub(crate) fn load(source: Document) -> Result<Self, Problem> {
        let source = Arc::new(source);
        let declared_keys = on_deep_stack(|| {
            let program = Program::compile(&source, Budget::RULES, &HOOKS, None)?;
            DeclaredKeys::read(&source, program.constant("KEYS"), &MUTATOR_KEYS)
        })?;
        Ok(Self { source, declared_keys })
    }

    /// Runs the script's `check()`, and returns what its `rulebook_for(sides)` or `rulebook()` gives, if it has one.
    fn check_and_get_additions(&self, keys: &Value, sides: &[Side]) -> Result<Option<Value>, Problem> {
        let sandbox = new_sandbox(&self.source, keys)?;
        sandbox.call_before_run("check", Vec::new())?;
        let additions = match sandbox.call_before_run("rulebook_for", vec![to_dynamic(&sides)])? {
            None => sandbox.call_before_run("rulebook", Vec::new())?,
            for_sides => for_sides,
        };
        let Some(additions) = additions else { return Ok(None) };
        to_json(&additions)
            .map(Some)
            .map_err(|cause| Problem::new(cause).at(Location::whole(&self.source.source)))
    }

    fn add_to_rulebook(&self, additions: &Value, rulebook: &mut Rulebook) -> Result<(), Problem> {
        let source = Source::trusted(format!("{}: `rulebook()`", self.source.source));
        let tree = Node::from_json(additions, &source);
        let result = Reader::new(&tree).read().and_then(|additions: Additions| additions.add_to(rulebook));
        result.map_err(|problem| problem.at(tree.location()).without_society_key())
    }
}

impl RulesScript for RhaiRules {
    fn keys(&self) -> Keys {
        self.declared_keys.describe()
    }

    fn prepare_game(&self, keys: &Node, sides: Option<&[Side]>) -> Result<(Rulebook, RulesMaker), Problem> {
        let file_name = self.source.source.rsplit(['/', '\\']).next().unwrap_or_default();
        let mut rulebook =
            Rulebook::new(file_name.trim_end_matches(".rhai"), sides.unwrap_or(&Side::PLAYING));
        let rules = self.prepare_mutator(keys, &mut rulebook)?;
        Ok((rulebook, rules))
    }

    fn prepare_mutator(&self, keys: &Node, rulebook: &mut Rulebook) -> Result<RulesMaker, Problem> {
        let keys = self.declared_keys.values(keys)?;
        if let Some(additions) = on_deep_stack(|| self.check_and_get_additions(&keys, &rulebook.sides))? {
            self.add_to_rulebook(&additions, rulebook)?;
        }
        let event_kinds: Vec<String> =
            rulebook.events.iter().map(|event| as_identifier(event.name)).collect();
        let source = self.source.clone();
        on_deep_stack(|| new_sandbox(&source, &keys)?.check_handlers(&event_kinds))?;
        Ok(Arc::new(move || {
            let sandbox = on_deep_stack(|| new_sandbox(&source, &keys));
            Box::new(ScriptedRules { sandbox, memory: Memory::default(), handle: None })
        }))
    }
}

fn new_sandbox(source: &Arc<Document>, keys: &Value) -> Result<Sandbox, Problem> {
    let program = Program::compile(source, Budget::RULES, &HOOKS, Some(keys))?;
    check_keys(source, keys)?;
    Ok(Sandbox::alone(Rc::new(program)))
}

/// A game's or mutator's script in one run.
struct ScriptedRules {
    /// The same source has loaded before, so an error here is not expected.
    sandbox: Result<Sandbox, Problem>,
    memory: Memory,
    /// What the script knows as `field`. `None` until the script has started.
    handle: Option<FieldHandle>,
}

/// A call of one of the script's hooks.
struct Call {
    function: String,
    /// The argument that a handler takes after `field`.
    event: Option<Dynamic>,
}

impl Rules for ScriptedRules {
    fn tick(&mut self, field: &mut Field) {
        on_deep_stack(|| {
            if let Err(cause) = self.try_tick(field) {
                // The run is over. Dropping a deeply nested value recurses, so that is done here, on the deep stack.
                self.memory = Memory::default();
                field.fail(cause);
            }
        });
    }
}

impl ScriptedRules {
    fn try_tick(&mut self, field: &mut Field) -> Result<(), String> {
        let sandbox = self.sandbox.as_ref().map_err(Problem::to_string)?;
        let calls = calls_for_tick(sandbox, field, self.handle.is_none());
        let handle = self.handle.get_or_insert_with(|| FieldHandle::new(field, sandbox.allowance().clone()));
        let share = GroupShare::whole(sandbox.budget(), field.scene().bodies.len());
        sandbox.begin_tick(field.time().tick(), share, &self.memory);
        handle.lend(field, || -> Result<(), String> {
            for Call { function, event } in calls {
                let mut arguments = vec![Dynamic::from(handle.clone())];
                arguments.extend(event);
                sandbox.call(&function, &mut self.memory, arguments)?;
            }
            Ok(())
        })?;
        sandbox.check_memory(&mut self.memory)
    }
}

/// The hooks to call, in order. The events are those since these rules last ran, except their own.
fn calls_for_tick(sandbox: &Sandbox, field: &Field, is_first_tick: bool) -> Vec<Call> {
    let mut calls = Vec::new();
    if is_first_tick {
        calls.push(Call { function: "start".into(), event: None });
    }
    for event in field.events() {
        let function = handler_name(event.kind);
        if sandbox.has_function(&function) {
            calls.push(Call { function, event: Some(to_dynamic(event)) });
        }
    }
    calls.push(Call { function: "tick".into(), event: None });
    calls
}
