//! A compiled script, and the limits within which it runs.

use std::cell::{Cell, RefCell};
use std::io::Write;
use std::rc::Rc;
use std::sync::Arc;

use corosensei::stack::DefaultStack;
use greenroom_agents::runtime::Document;
use greenroom_world::{AgentId, Location, Problem};
use rhai::packages::{Package, StandardPackage};
use rhai::{AST, CallFnOptions, Dynamic, Engine, EvalAltResult, Module, OptimizationLevel, Position, Scope};

use serde_json::Value;

use super::source::{Hooks, check_hooks, heading, line_at, line_of, line_of_runaway};
use super::{api, rules};
use crate::files::printable;

const BYTES_PER_ITEM: usize = 16;
const MAX_CALL_LEVELS: usize = 32;
const MAX_VARIABLES: usize = 128;
/// Copying a value recurses, so memory that nests a little deeper in each tick would overflow the stack.
const MAX_NESTING: usize = 32;
const DEEP_STACK_BYTES: usize = 256 << 20;
const MAX_PRINTS_PER_TICK: u64 = 20;

thread_local! {
    /// Building these takes far longer than compiling a script, so a thread's agents share them.
    static LIBRARIES: [Rc<Module>; 3] = [StandardPackage::new().as_shared_module(), api::module().into(), rules::module().into()];
    /// Rhai copies and drops values by recursion, and within its budget a script can nest one tens of
    /// thousands deep. Pages of this stack cost nothing until they are touched.
    static DEEP_STACK: RefCell<Option<DefaultStack>> = RefCell::new(DefaultStack::new(DEEP_STACK_BYTES).ok());
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Budget {
    pub(super) operations: u64,
    pub(super) items: usize,
    /// Whether there are no keys to raise it with.
    pub(super) is_fixed: bool,
}

/// What has been used in this tick.
#[derive(Default)]
struct Meter {
    operations: Cell<u64>,
    prints: Cell<u64>,
    /// Whose script it is, for what it prints.
    agent: Cell<Option<AgentId>>,
}

/// Each agent has its own, so that no two can share a value.
pub(super) struct Sandbox {
    engine: Engine,
    ast: AST,
    functions: Vec<String>,
    constants: Rc<Module>,
    source: Arc<Document>,
    budget: Budget,
    meter: Rc<Meter>,
}

impl Sandbox {
    /// Compiles the script and runs its top level, whose variables become constants for its functions.
    pub(super) fn load(source: &Arc<Document>, budget: Budget, hooks: &Hooks) -> Result<Self, Problem> {
        let meter = Rc::new(Meter::default());
        let engine = engine(budget, &meter, &source.source);
        let ast = engine.compile(&source.text).map_err(|error| {
            let column =
                error.position().position().map(|column| format!(", in column {column}")).unwrap_or_default();
            Problem::new(format!("{}{column}", error.err_type())).at(line_at(source, error.position()))
        })?;
        check_hooks(&ast, source, hooks)?;
        let functions = ast.iter_functions().map(|function| function.name.to_owned()).collect();
        let mut sandbox =
            Self { engine, ast, functions, constants: Rc::default(), source: source.clone(), budget, meter };

        let (mut scope, mut constants) = (Scope::new(), Module::new());
        sandbox.engine.run_ast_with_scope(&mut scope, &sandbox.ast).map_err(|error| {
            let (position, message) = sandbox.explain(*error);
            Problem::new(message).at(line_at(source, position))
        })?;
        for (name, _, value) in scope.iter() {
            if !nests_within(&value, MAX_NESTING) {
                return Err(Problem::new(format!(
                    "`{name}` nests more than {MAX_NESTING} deep, or holds a closure"
                ))
                .at(Location::whole(&source.source)));
            }
            constants.set_var(name, value.into_read_only());
        }
        sandbox.constants = constants.into();
        sandbox.engine.register_global_module(sandbox.constants.clone());
        Ok(sandbox)
    }

    /// One of the variables of the script's top level.
    pub(super) fn constant(&self, name: &str) -> Option<Result<Value, String>> {
        self.constants.get_var(name).map(|value| to_json(&value))
    }

    /// Gives the script's functions another constant.
    pub(super) fn define(&mut self, name: &str, value: Dynamic) {
        let mut module = Module::new();
        module.set_var(name, value.into_read_only());
        self.engine.register_global_module(module.into());
    }

    /// Calls a function that takes nothing, before a run.
    pub(super) fn call_alone(&self, function: &str) -> Result<Option<Dynamic>, Problem> {
        let options = CallFnOptions::new().eval_ast(false);
        let call = || self.engine.call_fn_with_options(options, &mut Scope::new(), &self.ast, function, ());
        self.has(function).then(call).transpose().map_err(|error| {
            let (position, message) = self.explain(*error);
            Problem::new(message).at(line_at(&self.source, position))
        })
    }

    /// Refuses an `on_KIND` for any kind but these, since it would never be called.
    pub(super) fn check_handlers(&self, kinds: &[String]) -> Result<(), Problem> {
        let mut handled =
            self.functions.iter().filter_map(|function| Some((function, function.strip_prefix("on_")?)));
        match handled.find(|(_, kind)| !kinds.iter().any(|known| known == kind)) {
            Some((function, kind)) => {
                Err(Problem::unknown("kind of event", kind, kinds).at(heading(&self.source, function)))
            }
            None => Ok(()),
        }
    }

    pub(super) fn source_name(&self) -> &str {
        &self.source.source
    }

    pub(super) fn has(&self, function: &str) -> bool {
        self.functions.iter().any(|name| name == function)
    }

    pub(super) fn begin_tick(&self, agent: Option<AgentId>) {
        self.meter.agent.set(agent);
        self.meter.operations.set(0);
        self.meter.prints.set(0);
    }

    /// Calls a function with `memory` as `this`. `None` if the script has no such function.
    pub(super) fn call(
        &self,
        function: &str,
        memory: &mut Dynamic,
        arguments: Vec<Dynamic>,
    ) -> Result<Option<Dynamic>, String> {
        if !self.has(function) {
            return Ok(None);
        }
        let options = CallFnOptions::new().eval_ast(false).bind_this_ptr(memory);
        let called = self.engine.call_fn_with_options::<Dynamic>(
            options,
            &mut Scope::new(),
            &self.ast,
            function,
            arguments,
        );
        let checked = called.and_then(|answer| match nests_within(memory, MAX_NESTING) {
            true => self.engine.ensure_data_size_within_limits(memory).map(|()| Some(answer)),
            false => Err(format!("`this` nests more than {MAX_NESTING} deep, or holds a closure").into()),
        });
        checked.map_err(|error| {
            let ran_out = matches!(error.unwrap_inner(), EvalAltResult::ErrorTerminated(..));
            let (position, message) = self.explain(*error);
            let (file, heading) = (&self.source.source, line_of(&self.source, function).unwrap_or(1));
            // Rhai gives no place for some operations, such as going round an empty loop.
            match position.line().or_else(|| line_of_runaway(&self.source).filter(|_| ran_out)) {
                Some(line) => format!("{file}:{line}: {message}"),
                None => format!("{file}:{heading}: somewhere in `{function}`, {message}"),
            }
        })
    }

    /// The innermost error's place, and its words without that place.
    fn explain(&self, mut error: EvalAltResult) -> (Position, String) {
        let mut position = Position::NONE;
        while let EvalAltResult::ErrorInFunctionCall(_, _, inner, at) = error {
            (error, position) = (*inner, at.or_else(position));
        }
        let position = error.take_position().or_else(position);
        let Budget { operations, items, is_fixed } = self.budget;
        let or_raise = |key| if is_fixed { String::new() } else { format!(", or raise `{key}`") };
        let message = match error {
            EvalAltResult::ErrorTerminated(..) => {
                format!(
                    "the script used more than {operations} operations in one tick; end the loop{}",
                    or_raise("max_operations")
                )
            }
            EvalAltResult::ErrorDataTooLarge(..) => {
                format!("a value grew beyond {items} items; keep less{}", or_raise("max_items"))
            }
            EvalAltResult::ErrorStackOverflow(..) => format!("calls nest more than {MAX_CALL_LEVELS} deep"),
            EvalAltResult::ErrorRuntime(thrown, _) => thrown.to_string(),
            other => other.to_string(),
        };
        (position, message)
    }
}

/// Runs whatever makes or drops a script's values.
pub(super) fn on_deep_stack<T>(work: impl FnOnce() -> T) -> T {
    DEEP_STACK.with_borrow_mut(|stack| match stack {
        Some(stack) => corosensei::on_stack(stack, work),
        None => work(),
    })
}

fn engine(budget: Budget, meter: &Rc<Meter>, name: &str) -> Engine {
    let mut engine = Engine::new_raw();
    for library in LIBRARIES.with(Clone::clone) {
        engine.register_global_module(library);
    }
    engine
        .set_max_array_size(budget.items)
        .set_max_map_size(budget.items)
        .set_max_string_size(budget.items * BYTES_PER_ITEM);
    // Rhai's own defaults differ between debug and release builds.
    engine.set_max_call_levels(MAX_CALL_LEVELS).set_max_expr_depths(64, 64).set_max_variables(MAX_VARIABLES);
    // What `curry` holds is not counted against any limit.
    engine.disable_symbol("eval").disable_symbol("curry");
    // The optimiser would call functions outside the budget.
    engine.set_optimization_level(OptimizationLevel::None);

    let counter = meter.clone();
    engine.on_progress(move |_| {
        (counter.operations.replace(counter.operations.get() + 1) >= budget.operations)
            .then_some(Dynamic::UNIT)
    });
    let (counter, name) = (meter.clone(), name.to_owned());
    let print = move |text: &str| {
        if counter.prints.replace(counter.prints.get() + 1) < MAX_PRINTS_PER_TICK {
            let name = counter.agent.get().map_or(name.as_str(), |agent| agent.as_str());
            let _ = writeln!(std::io::stderr(), "{}", printable(&format!("{name}: {text}")));
        }
    };
    engine.on_print(print.clone()).on_debug(move |text, _, _| print(text));
    engine
}

/// By way of JSON a whole number will do where a fraction is expected.
pub(super) fn to_json(value: &Dynamic) -> Result<Value, String> {
    if !nests_within(value, MAX_NESTING) {
        return Err(format!("a value that is passed on may nest at most {MAX_NESTING} deep"));
    }
    rhai::serde::from_dynamic(value).map_err(|error| error.to_string())
}

/// A closure that has captured variables fails too, since it can hold itself and hides what it holds.
pub(super) fn nests_within(value: &Dynamic, depth: usize) -> bool {
    let fits = |item: &Dynamic| depth > 0 && nests_within(item, depth - 1);
    if let Ok(items) = value.as_array_ref() {
        items.iter().all(fits)
    } else if let Ok(entries) = value.as_map_ref() {
        entries.values().all(fits)
    } else {
        value.read_lock::<rhai::FnPtr>().is_none_or(|function| !function.is_curried())
    }
}
