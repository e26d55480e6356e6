//! A compiled script with its constants, which all the agents on one thread that run it share.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::rc::{Rc, Weak};
use std::sync::Arc;

use greenroom_agents::runtime::Document;
use greenroom_world::{Location, Problem, guarded};
use rhai::{AST, CallFnOptions, Dynamic, Engine, EvalAltResult, Module, Position, Scope};
use serde_json::Value;

use crate::budget::{Budget, GroupShare, KILOBYTE, MAX_KEPT_DEPTH, Overrun};
use crate::constants::{Constants, SharedConstants};
use crate::convert::to_dynamic;
use crate::engine::{MAX_CALL_LEVELS, new_engine};
use crate::instrument::instrument;
use crate::meter::{ScriptResult, Usage, metered};
use crate::parser::{Parsed, parse};
use crate::size::Size;
use crate::source::{Hooks, check_hooks, location_at};
use crate::{captures, meter, printing};

/// The constant in which a game or mutator finds the values of its keys.
const KEYS_CONSTANT: &str = "keys";

thread_local! {
    /// The programs that are in use, by a hash of their text.
    static PROGRAMS: RefCell<HashMap<u64, Weak<Program>>> = RefCell::default();
    /// Keeps the last program alive from one agent's `prepare` to the next, and across a restart.
    static LATEST: Cell<Option<Rc<Program>>> = const { Cell::new(None) };
}

pub(crate) struct Program {
    engine: Engine,
    ast: AST,
    constants: SharedConstants,
    /// The names of the script's functions.
    pub(crate) functions: Vec<String>,
    /// The names and the texts in quotes that the script has, outside its comments.
    pub(crate) words: BTreeSet<String>,
    /// What the top level printed.
    pub(crate) printed: Vec<String>,
    pub(crate) source: Arc<Document>,
    pub(crate) budget: Budget,
}

/// Why a script failed.
pub(crate) struct Failure {
    pub(crate) position: Position,
    pub(crate) message: String,
    pub(crate) is_out_of_operations: bool,
}

impl Failure {
    pub(crate) fn into_problem(self, source: &Document) -> Problem {
        Problem::new(self.message).at(location_at(source, self.position))
    }
}

impl Program {
    /// Returns the program if this thread already has it, or else compiles it.
    pub(crate) fn cached(source: &Arc<Document>, budget: Budget, hooks: &Hooks) -> Result<Rc<Self>, Problem> {
        let hash = xxhash_rust::xxh3::xxh3_64(source.text.as_bytes());
        let cached = PROGRAMS.with_borrow(|programs| programs.get(&hash).and_then(Weak::upgrade));
        if let Some(program) = cached
            && program.source == *source
            && program.budget == budget
        {
            return Ok(program);
        }
        let program = Rc::new(Self::compile(source, budget, hooks, None)?);
        PROGRAMS.with_borrow_mut(|programs| {
            programs.retain(|_, program| program.strong_count() > 0);
            programs.insert(hash, Rc::downgrade(&program));
        });
        LATEST.set(Some(program.clone()));
        Ok(program)
    }

    /// Compiles a script and runs its top level, whose variables become constants for its functions, as do `keys`.
    pub(crate) fn compile(
        source: &Arc<Document>,
        budget: Budget,
        hooks: &Hooks,
        keys: Option<&Value>,
    ) -> Result<Self, Problem> {
        let Parsed { ast, words } = parse(source)?;
        check_hooks(&ast, source, hooks)?;
        let added_constants: &[&str] = if keys.is_some() { &[KEYS_CONSTANT] } else { &[] };
        let ast = instrument(&ast, added_constants)
            .map_err(|refusal| Problem::new(refusal.cause).at(location_at(source, refusal.position)))?;
        let constants = SharedConstants::default();
        let mut program = Self {
            engine: new_engine(constants.clone()),
            functions: ast.iter_functions().map(|function| function.name.to_owned()).collect(),
            ast,
            constants,
            words,
            printed: Vec::new(),
            source: source.clone(),
            budget,
        };

        let variables = program.run_top_level();
        program.printed = printing::take_lines();
        let mut variables = variables.map_err(|failure| failure.into_problem(source))?;
        if let Some(keys) = keys {
            variables.push((KEYS_CONSTANT.into(), to_dynamic(keys)));
        }
        program
            .define_constants(variables)
            .map_err(|cause| Problem::new(cause).at(Location::whole(&source.source)))?;
        Ok(program)
    }

    /// Returns the name and value of each variable that the top level leaves.
    fn run_top_level(&self) -> Result<Vec<(String, Dynamic)>, Failure> {
        // No string exists before the top level has run.
        let longest_text = 0;
        let usage = Cell::new(Usage::new(self.budget, self.budget.bytes(), longest_text));
        self.run(&usage, || {
            let mut scope = Scope::new();
            self.engine.run_ast_with_scope(&mut scope, &self.ast)?;
            Ok(scope.iter().map(|(name, _, value)| (name.to_owned(), value)).collect())
        })
    }

    fn define_constants(&mut self, variables: Vec<(String, Dynamic)>) -> Result<(), String> {
        let mut constants = Constants::default();
        let mut module = Module::new();
        for (name, value) in variables {
            constants.define(name, value, self.budget, &mut module)?;
        }
        self.constants.get_or_init(|| constants);
        self.engine.register_global_module(module.into());
        Ok(())
    }

    /// Checks that the constants fit a group's part of the society's ceiling.
    pub(crate) fn check_constants(&self, share: GroupShare) -> Result<(), String> {
        let bytes = self.constants.get().map_or(0, |constants| constants.bytes);
        if bytes > share.constant_bytes() {
            return Err(format!(
                "{}: the script's constants take more than its group's share of memory, {} kB; keep less",
                self.source.source,
                share.constant_bytes() / KILOBYTE
            ));
        }
        Ok(())
    }

    /// A copy of one of the variables of the script's top level.
    pub(crate) fn constant(&self, name: &str) -> Option<Dynamic> {
        self.constants.get()?.get(name).map(Dynamic::flatten_clone)
    }

    /// The length of the longest text among the constants.
    pub(crate) fn longest_text(&self) -> usize {
        self.constants.get().map_or(0, |constants| constants.longest_text)
    }

    /// Calls a function, with `memory` as `this`.
    pub(crate) fn call(
        &self,
        function: &str,
        mut memory: Option<&mut Dynamic>,
        arguments: Vec<Dynamic>,
        usage: &Cell<Usage>,
    ) -> Result<Dynamic, Failure> {
        self.run(usage, || {
            for argument in &arguments {
                meter::note_text(Size::of(argument).longest_text);
            }
            let mut options = CallFnOptions::new().eval_ast(false);
            options.this_ptr = memory.as_deref_mut();
            let mut scope = Scope::new();
            let answer: Dynamic =
                self.engine.call_fn_with_options(options, &mut scope, &self.ast, function, arguments)?;
            // Captured variables are about to be emptied, so a closure that was kept would no longer work.
            if let Some(memory) = memory
                && captures::any()
            {
                let size = Size::of(memory);
                meter::charge(size.items())?;
                if size.has_captures {
                    return Err(cannot_be_kept().into());
                }
            }
            Ok(answer)
        })
    }

    /// Runs some of the script's code, and turns whatever goes wrong, a panic within Rhai too, into a failure.
    fn run<T>(&self, usage: &Cell<Usage>, work: impl FnOnce() -> ScriptResult<T>) -> Result<T, Failure> {
        let outcome = metered(usage, || guarded(work));
        // This comes before a thrown value is turned into text, which would follow captured variables.
        captures::release();
        let Usage { overrun, overrun_at, .. } = usage.get();
        let (position, message) = match outcome {
            Ok(Ok(answer)) if overrun.is_none() => return Ok(answer),
            Ok(Ok(_)) => (Position::NONE, String::new()),
            Ok(Err(error)) => innermost_error(*error),
            Err(panic) => (Position::NONE, format!("Rhai cannot work this out: it {panic}")),
        };
        let message = match overrun {
            Some(overrun) => self.budget.explain(overrun),
            None => printing::shortened(&message),
        };
        Err(Failure {
            position: overrun_at.or_else(position),
            message,
            is_out_of_operations: overrun == Some(Overrun::Operations),
        })
    }
}

/// The error message for a `this` that cannot be kept for the next call.
pub(crate) fn cannot_be_kept() -> String {
    format!("`this` nests more than {MAX_KEPT_DEPTH} deep, or holds a closure")
}

/// The innermost error's position, and its message without that position.
fn innermost_error(mut error: EvalAltResult) -> (Position, String) {
    let mut position = Position::NONE;
    while let EvalAltResult::ErrorInFunctionCall(_, _, inner, call_position) = error {
        error = *inner;
        position = call_position.or_else(position);
    }
    let position = error.take_position().or_else(position);
    let message = match error {
        EvalAltResult::ErrorStackOverflow(..) => format!("calls nest more than {MAX_CALL_LEVELS} deep"),
        EvalAltResult::ErrorRuntime(thrown, _) => thrown.to_string(),
        other => other.to_string(),
    };
    (position, message)
}
