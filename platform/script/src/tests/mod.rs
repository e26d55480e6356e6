//! Scripts under their budgets, without a society around them.

mod closures;
mod limits;
mod results;
mod sweep;

use std::rc::Rc;
use std::sync::Arc;

use greenroom_agents::runtime::Document;
use rhai::Dynamic;

use crate::budget::{Budget, GroupShare};
use crate::program::Program;
use crate::sandbox::{Memory, Sandbox, on_deep_stack};
use crate::source::{Hook, Hooks};

const PARAMETERS: &[&str] = &["a", "b", "c", "d"];
const HOOKS: Hooks =
    Hooks { named: &[Hook { name: "run", parameters: PARAMETERS }], handler_parameters: &[], help: "" };
/// A budget whose limits a script soon reaches.
const SMALL: Budget = Budget { operations: 100_000, items: 1000, megabytes: 1, is_fixed: false };

/// Compiles a script whose function `run` has this body.
fn load(top_level: &str, body: &str, budget: Budget) -> Result<Sandbox, String> {
    let text = format!("{top_level}\nfn run(a, b, c, d) {{ {body} }}");
    let source = Arc::new(Document::new("test.rhai".into(), text));
    let program = on_deep_stack(|| Program::compile(&source, budget, &HOOKS, None));
    program.map(|program| Sandbox::alone(Rc::new(program))).map_err(|problem| problem.to_string())
}

/// Calls `run` with a fresh budget and memory. Arguments that are left out are `()`.
fn call(sandbox: &Sandbox, mut arguments: Vec<Dynamic>) -> Result<Dynamic, String> {
    arguments.resize(PARAMETERS.len(), Dynamic::UNIT);
    let mut memory = Memory::default();
    sandbox.begin_tick(0, GroupShare::whole(sandbox.budget(), 1), &memory);
    let answer = on_deep_stack(|| sandbox.call("run", &mut memory, arguments))?;
    sandbox.check_memory(&mut memory)?;
    Ok(answer.unwrap())
}

/// Loads and calls a script, and returns its answer as text.
fn run(top_level: &str, body: &str, budget: Budget) -> Result<String, String> {
    let answer = call(&load(top_level, body, budget)?, Vec::new())?;
    Ok(answer.to_string())
}

#[track_caller]
fn assert_fails(result: Result<String, String>, cause: &str, body: &str) {
    let is_expected = |error: &String| error.contains(cause) && error.contains("test.rhai");
    assert!(result.as_ref().is_err_and(is_expected), "{body}: {result:?}");
}
