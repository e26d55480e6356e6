//! Probes: the checks that `instrument` puts around expressions, which charge for their work as the script runs.

mod path;

use std::rc::Rc;

use rhai::{Dynamic, Engine, EvalContext, Expr, Expression, FnPtr, ImmutableString};

pub(crate) use self::path::{IndexProbe, MAX_FREE_INDEX, Path, Root, Step};
use crate::constants::{Constants, SharedConstants};
use crate::library::{ambiguous_pointer, as_exponent, guarded_pointer, needs_guard};
use crate::meter::{ScriptResult, charge, charge_size, charge_value};
use crate::size::text_length;
use crate::{captures, meter};

/// Probes are Rhai's custom syntax under this keyword. Scripts are parsed by an engine that does not know it.
pub(crate) const KEYWORD: &str = "probe";
/// Raising and catching an error takes as long as copying this much.
const CATCH_BYTES: usize = 2048;

#[derive(Clone)]
pub(crate) enum Probe {
    /// Evaluates its expression, and then charges for a copy of the value and for what is to be done with it.
    Value(ValueUse),
    /// Its expression works on this variable in place. If the variable is a constant, Rhai copies it first.
    InPlace(ImmutableString),
    /// Its expression passes this variable by reference. If the variable is a constant or has been captured, Rhai
    /// copies it first.
    ByReference(ImmutableString),
    /// Has no expression, and runs this body of a function.
    Body(Rc<Expr>),
}

/// What a script does with a value.
#[derive(Clone)]
pub(crate) enum ValueUse {
    /// Nothing that costs more than the copy.
    Copy,
    /// Uses it as an index.
    Index(IndexProbe),
    /// Stores it at an index. The target's path is given here if none of its indexes has a probe.
    Store(Option<Rc<Path>>),
    /// Loops over it. Rhai first splits a text into characters.
    Iterate,
    /// Adds it with `+=`, which may lengthen a text.
    Append,
    /// Takes it away with `-=`, which may search a text.
    Remove,
    /// Uses it as the right side of `**`.
    Exponent,
    /// Has made it with `Fn(name)`.
    Pointer,
    /// Has made it as a closure that captures variables.
    Closure,
    /// Matches it in a `switch` that has so many cases that are ranges.
    Switch { ranges: usize },
    /// Has caught it as an error.
    Caught,
}

/// A value that matches no case of a `switch`.
#[derive(Clone)]
struct Unmatchable;

pub(crate) fn register(engine: &mut Engine, constants: SharedConstants) {
    let run_probe = move |context: &mut EvalContext, inputs: &[Expression], state: &Dynamic| {
        let probe = state.read_lock::<Probe>().ok_or("a probe has lost its state")?;
        if let Probe::Body(body) = &*probe {
            return run_body(body, context);
        }
        let [input] = inputs else { return Err("a probe has lost its expression".into()) };
        evaluate(&probe, input, context, constants.get())
            .inspect_err(|_| meter::note_position(input.position()))
    };
    engine.register_custom_syntax_with_state_raw(KEYWORD, |_, _, _| Ok(None), false, run_probe);
}

fn run_body(body: &Expr, context: &mut EvalContext) -> ScriptResult<Dynamic> {
    // Rhai has counted the probe, and the statement that holds it.
    meter::refund_operations(2);
    let body = Expression::from(body);
    context.eval_expression_tree(&body).inspect_err(|error| meter::note_position(error.position()))
}

fn evaluate(
    probe: &Probe,
    input: &Expression,
    context: &mut EvalContext,
    constants: Option<&Constants>,
) -> ScriptResult<Dynamic> {
    meter::refund_operations(1);
    match probe {
        Probe::Value(value_use) => return evaluate_value(value_use, input, context, constants),
        Probe::InPlace(name) | Probe::ByReference(name) => {
            if let Some(variable) = context.scope().get(name) {
                let is_passed = matches!(probe, Probe::ByReference(_));
                if is_passed && (variable.is_shared() || variable.is_read_only()) {
                    charge_value(variable)?;
                }
            } else if let Some(size) = constants.and_then(|constants| constants.copy_size(name)) {
                charge_size(size)?;
            }
        }
        Probe::Body(_) => {}
    }
    context.eval_expression_tree(input)
}

fn evaluate_value(
    value_use: &ValueUse,
    input: &Expression,
    context: &mut EvalContext,
    constants: Option<&Constants>,
) -> ScriptResult<Dynamic> {
    if let ValueUse::Index(probe) = value_use {
        return probe.evaluate(input, context, constants);
    }
    let value = context.eval_expression_tree(input)?.flatten();
    let size = charge_value(&value)?;
    match value_use {
        ValueUse::Copy | ValueUse::Index(_) => {}
        ValueUse::Store(path) => path::begin_store(&value, size, path.as_deref(), context, constants)?,
        ValueUse::Iterate => charge(text_length(&value) * size_of::<char>())?,
        ValueUse::Append => {
            let added = if value.is_char() { char::MAX.len_utf8() } else { text_length(&value) };
            meter::note_text(meter::longest_text() + added);
        }
        ValueUse::Remove => {
            if value.is_char() || value.is_string() {
                charge(meter::longest_text())?;
            }
        }
        ValueUse::Exponent => return Ok(as_exponent(value)),
        ValueUse::Pointer => return point_to_guard(value, context),
        ValueUse::Closure => captures::note(&value)?,
        ValueUse::Switch { ranges } => {
            charge(*ranges)?;
            // No case can be a closure, but Rhai would follow the captured variables to hash this value.
            if size.has_captures {
                return Ok(Dynamic::from(Unmatchable));
            }
        }
        ValueUse::Caught => charge(CATCH_BYTES)?,
    }
    Ok(value)
}

/// A call through a pointer is not in the syntax tree, so a pointer to a built-in function must lead to its guard.
fn point_to_guard(pointer: Dynamic, context: &EvalContext) -> ScriptResult<Dynamic> {
    let name = pointer.read_lock::<FnPtr>().map(|pointer| pointer.fn_name().to_owned()).unwrap_or_default();
    if !needs_guard(&name) {
        return Ok(pointer);
    }
    let mut own_functions = context.iter_namespaces().flat_map(|module| module.iter_script_fn_info());
    if own_functions.any(|(_, _, own_name, ..)| own_name == name) {
        return Err(ambiguous_pointer(&name).into());
    }
    guarded_pointer(&name).map(Dynamic::from)
}
