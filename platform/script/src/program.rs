//! A compiled script with its constants, which all the agents on one thread that run it share.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::{Rc, Weak};
use std::sync::Arc;

use greenroom_agents::runtime::{Document, guarded};
use greenroom_world::{Location, Problem};
use rhai::packages::{Package, StandardPackage};
use rhai::{AST, CallFnOptions, Dynamic, Engine, EvalAltResult, LexError, Module, Position, Scope, Token};
use serde_json::Value;

use crate::api::Outcome;
use crate::budget::{Budget, MAX_NESTING, MEGABYTE, Overrun};
use crate::instrument::{bare_parser, instrument, shared_name};
use crate::meter::{Usage, metered};
use crate::probe::ConstantSizes;
use crate::size::Size;
use crate::source::{Hooks, check_hooks, line_at};
use crate::{api, library, meter, probe, rules};

/// Parts of Rhai's parser take time that grows with the square of these.
const MAX_SOURCE_BYTES: usize = 256 << 10;
const MAX_FUNCTIONS: usize = 1000;
const MAX_IDENTIFIERS: usize = 20_000;
const MAX_LITERAL_ENTRIES: usize = 10_000;
const MAX_IDENTIFIER_BYTES: usize = 256;

const MAX_CALL_LEVELS: usize = 32;
const MAX_EXPRESSION_DEPTH: usize = 64;
const MAX_VARIABLES: usize = 128;
/// Constants may take this fraction of `max_megabytes`, since each thread has its own.
const CONSTANTS_DIVISOR: usize = 4;
pub(super) const MAX_PRINTS_PER_TICK: usize = 20;
/// A printed line or an error's text is cut to this.
const MAX_LINE_BYTES: usize = 4096;

thread_local! {
    /// Building these takes far longer than compiling a script. A later one's functions replace an earlier one's.
    static LIBRARIES: [Rc<Module>; 4] = [
        StandardPackage::new().as_shared_module(),
        library::module().into(),
        api::module().into(),
        rules::module().into(),
    ];
    /// The programs that are in use, by a hash of their text.
    static PROGRAMS: RefCell<HashMap<u64, Weak<Program>>> = RefCell::default();
    /// Keeps the last program from one agent's `prepare` to the next, and across a restart.
    static LATEST: Cell<Option<Rc<Program>>> = const { Cell::new(None) };
    /// What the running script has printed.
    static PRINTED: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

pub(super) struct Program {
    engine: Engine,
    ast: AST,
    pub(super) functions: Vec<String>,
    constants: Rc<Module>,
    /// The length of the longest text among the constants.
    pub(super) longest_text: usize,
    /// What the top level printed.
    pub(super) printed: Vec<String>,
    pub(super) source: Arc<Document>,
    pub(super) budget: Budget,
}

/// Why a script failed.
pub(super) struct Failure {
    pub(super) position: Position,
    pub(super) message: String,
    pub(super) is_runaway: bool,
}

impl Program {
    /// Gives the program that this thread already has, or else compiles it.
    pub(super) fn shared(source: &Arc<Document>, budget: Budget, hooks: &Hooks) -> Result<Rc<Self>, Problem> {
        let key = xxhash_rust::xxh3::xxh3_64(source.text.as_bytes());
        let known = PROGRAMS.with_borrow(|programs| programs.get(&key).and_then(Weak::upgrade));
        if let Some(program) = known
            && program.source == *source
            && program.budget == budget
        {
            return Ok(program);
        }
        let program = Rc::new(Self::compile(source, budget, hooks, None)?);
        PROGRAMS.with_borrow_mut(|programs| {
            programs.retain(|_, program| program.strong_count() > 0);
            programs.insert(key, Rc::downgrade(&program));
        });
        LATEST.set(Some(program.clone()));
        Ok(program)
    }

    /// Compiles the script and runs its top level, whose variables become constants for its functions, as do `keys`.
    pub(super) fn compile(
        source: &Arc<Document>,
        budget: Budget,
        hooks: &Hooks,
        keys: Option<&Value>,
    ) -> Result<Self, Problem> {
        let ast = parse(source)?;
        check_hooks(&ast, source, hooks)?;
        let given: &[&str] = if keys.is_some() { &["keys"] } else { &[] };
        let ast = instrument(&ast, given)
            .map_err(|(cause, position)| Problem::new(cause).at(line_at(source, position)))?;
        let sizes = ConstantSizes::default();
        let mut program = Self {
            engine: engine(sizes.clone()),
            functions: ast.iter_functions().map(|function| function.name.to_owned()).collect(),
            ast,
            constants: Rc::default(),
            longest_text: 0,
            printed: Vec::new(),
            source: source.clone(),
            budget,
        };

        let usage = Cell::new(Usage::new(budget, budget.bytes(), 0));
        let top_level = program.run(&usage, || {
            let mut scope = Scope::new();
            program.engine.run_ast_with_scope(&mut scope, &program.ast)?;
            Ok(scope.iter().map(|(name, _, value)| (name.to_owned(), value)).collect::<Vec<_>>())
        });
        program.printed = take_printed();
        let mut constants = top_level
            .map_err(|failure| Problem::new(failure.message).at(line_at(source, failure.position)))?;
        if let Some(keys) = keys {
            constants.push(("keys".into(), rhai::serde::to_dynamic(keys).unwrap_or_default()));
        }
        program
            .define(constants, &sizes)
            .map_err(|cause| Problem::new(cause).at(Location::whole(&source.source)))?;
        Ok(program)
    }

    fn define(&mut self, constants: Vec<(String, Dynamic)>, sizes: &ConstantSizes) -> Result<(), String> {
        let mut module = Module::new();
        let mut bytes = 0;
        for (name, value) in constants {
            let size = Size::of(&value);
            if size.depth > MAX_NESTING || size.has_captures {
                return Err(format!("`{name}` nests more than {MAX_NESTING} deep, or holds a closure"));
            }
            bytes += size.bytes;
            if bytes > self.budget.bytes() / CONSTANTS_DIVISOR {
                let most = self.budget.bytes() / CONSTANTS_DIVISOR / MEGABYTE;
                let cause = format!("the script's constants take more than {most} MB; keep less");
                return Err(self.budget.with_remedy(&cause, "max_megabytes"));
            }
            self.longest_text = self.longest_text.max(size.longest_text);
            // Rhai copies a constant each time that it is named, but not a shared one.
            let is_costly = value.is_array() || value.is_map() || value.is_blob();
            let in_place = if is_costly { value.clone().into_shared() } else { value.clone() };
            module.set_var(shared_name(&name), in_place);
            module.set_var(name.as_str(), value.into_read_only());
            sizes.borrow_mut().insert(name, size);
        }
        self.constants = module.into();
        self.engine.register_global_module(self.constants.clone());
        Ok(())
    }

    /// One of the variables of the script's top level.
    pub(super) fn constant(&self, name: &str) -> Option<Dynamic> {
        self.constants.get_var(name)
    }

    /// Calls a function, with `memory` as `this`.
    pub(super) fn call(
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
            let answer: Dynamic = self.engine.call_fn_with_options(
                options,
                &mut Scope::new(),
                &self.ast,
                function,
                arguments,
            )?;
            // Captured variables are about to be emptied.
            if let Some(memory) = memory
                && probe::has_captured()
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
    fn run<T>(&self, usage: &Cell<Usage>, work: impl FnOnce() -> Outcome<T>) -> Result<T, Failure> {
        let outcome = metered(usage, || guarded(work));
        probe::release();
        let Usage { overrun, overrun_at, .. } = usage.get();
        let (position, message) = match outcome {
            Ok(Ok(answer)) if overrun.is_none() => return Ok(answer),
            Ok(Ok(_)) => (Position::NONE, String::new()),
            Ok(Err(error)) => explain(*error),
            Err(panic) => (Position::NONE, format!("Rhai cannot work this out: it {panic}")),
        };
        Err(Failure {
            position: overrun_at.or_else(position),
            message: overrun.map_or_else(|| shortened(&message), |overrun| self.budget.explain(overrun)),
            is_runaway: overrun == Some(Overrun::Operations),
        })
    }
}

pub(super) fn cannot_be_kept() -> String {
    format!("`this` nests more than {MAX_NESTING} deep, or holds a closure")
}

/// The lines that have been printed since this was last called.
pub(super) fn take_printed() -> Vec<String> {
    PRINTED.take()
}

/// The innermost error's place, and its words without that place.
fn explain(mut error: EvalAltResult) -> (Position, String) {
    let mut position = Position::NONE;
    while let EvalAltResult::ErrorInFunctionCall(_, _, inner, at) = error {
        error = *inner;
        position = at.or_else(position);
    }
    let position = error.take_position().or_else(position);
    let message = match error {
        EvalAltResult::ErrorStackOverflow(..) => format!("calls nest more than {MAX_CALL_LEVELS} deep"),
        EvalAltResult::ErrorRuntime(thrown, _) => thrown.to_string(),
        other => other.to_string(),
    };
    (position, message)
}

fn shortened(text: &str) -> String {
    if text.len() <= MAX_LINE_BYTES {
        return text.to_owned();
    }
    format!("{}...", &text[..text.floor_char_boundary(MAX_LINE_BYTES)])
}

#[expect(deprecated, reason = "Rhai marks what may change between versions as deprecated")]
fn parse(source: &Document) -> Result<AST, Problem> {
    if source.text.len() > MAX_SOURCE_BYTES {
        let cause = format!("a script may have at most {} kB", MAX_SOURCE_BYTES >> 10);
        return Err(Problem::new(cause)
            .help("move its data into the society's keys")
            .at(Location::whole(&source.source)));
    }
    let mut parser = bare_parser();
    // Rhai's own defaults differ between debug and release builds.
    parser.set_max_expr_depths(MAX_EXPRESSION_DEPTH, MAX_EXPRESSION_DEPTH);
    parser.set_max_functions(MAX_FUNCTIONS).set_max_map_size(MAX_LITERAL_ENTRIES);
    parser.disable_symbol("eval").disable_symbol("curry");
    // In some places the parser puts words of its own in place of the token's.
    let refused = Rc::new(RefCell::new(None));
    let refusal = refused.clone();
    let identifiers = Cell::new(0);
    parser.on_parse_token(move |token, _, _| {
        let Token::Identifier(name) = &token else { return token };
        identifiers.set(identifiers.get() + 1);
        let cause = if name.len() > MAX_IDENTIFIER_BYTES {
            format!("a name may have at most {MAX_IDENTIFIER_BYTES} bytes")
        } else if identifiers.get() > MAX_IDENTIFIERS {
            format!("a script may mention at most {MAX_IDENTIFIERS} names")
        } else {
            return token;
        };
        refusal.borrow_mut().get_or_insert_with(|| cause.clone());
        Token::LexError(LexError::ImproperSymbol(String::new(), cause).into())
    });
    parser.compile(&source.text).map_err(|error| {
        let column =
            error.position().position().map(|column| format!(", in column {column}")).unwrap_or_default();
        let cause = refused.take().unwrap_or_else(|| shortened(&error.err_type().to_string()));
        Problem::new(format!("{cause}{column}")).at(line_at(source, error.position()))
    })
}

/// An engine for instrumented scripts. Rhai's own limits on sizes are off: they miss keys, act only after a function
/// has run, and walk a whole array at each call on it.
pub(super) fn engine(constants: ConstantSizes) -> Engine {
    let mut engine = Engine::new_raw();
    for library in LIBRARIES.with(Clone::clone) {
        engine.register_global_module(library);
    }
    probe::register(&mut engine, constants);
    engine.set_max_call_levels(MAX_CALL_LEVELS).set_max_variables(MAX_VARIABLES);
    engine.on_progress(|_| if meter::count_operation() { None } else { Some(Dynamic::UNIT) });
    engine.on_print(print).on_debug(|text, _, _| print(text));
    engine
}

fn print(text: &str) {
    PRINTED.with_borrow_mut(|lines| {
        if lines.len() < MAX_PRINTS_PER_TICK {
            lines.push(shortened(text));
        }
    });
}
