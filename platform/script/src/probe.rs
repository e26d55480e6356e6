//! The checks that `instrument` puts into a script's syntax tree, as they run.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use rhai::{Dynamic, Engine, EvalContext, Expr, Expression, FLOAT, FnPtr, ImmutableString};

use crate::api::Outcome;
use crate::library::{guarded_pointer, needs_guard, text_length};
use crate::meter::{charge, charge_size, charge_value};
use crate::size::{Size, is_scalar};
use crate::{maths, meter};

/// Probes are Rhai's custom syntax under this keyword. Scripts are parsed by an engine that does not know it.
pub(super) const KEYWORD: &str = "probe";

/// A closure keeps its variables until the call from the platform ends.
const CLOSURE_BYTES: usize = 256;
/// The most characters that are printed for one byte of a value.
const PRINTED_PER_BYTE: usize = 8;

/// The size of each of a script's constants.
pub(super) type ConstantSizes = Rc<RefCell<HashMap<String, Size>>>;

/// What to charge for an expression.
#[derive(Clone)]
pub(super) enum Probe {
    /// Its value is a copy, or newly made.
    Copy,
    /// Its value is an index. Rhai finds a character by counting from one end of the text.
    Index,
    /// Its value is an index at which something is stored. A range of a text can be replaced by a longer text.
    TargetIndex,
    /// Its value is looped over. Rhai first splits a text into characters.
    Iterate,
    /// Its value is the right side of `+=`.
    Append,
    /// Its value is the right side of `-=`, which searches a text.
    Remove,
    /// Its value is stored at an index. Rhai builds a text anew to change one character.
    Store,
    /// Its value is the right side of `**`.
    Exponent,
    /// Its value is a pointer to the function of some name.
    Pointer,
    /// Its value is a closure that captures variables.
    Closure,
    /// It stands for work of so many bytes.
    Work(usize),
    /// It works on this variable in place, unless that is a constant, which Rhai copies first.
    InPlace(ImmutableString),
    /// It passes this variable by reference, unless that is a constant or has been captured.
    ByReference(ImmutableString),
    /// It is a function's whole body.
    Body(Rc<Expr>),
}

thread_local! {
    /// The variables that closures have captured in this call.
    static CAPTURED: RefCell<Vec<Dynamic>> = const { RefCell::new(Vec::new()) };
    /// The printed length of the largest value that has been stored at an index in this call.
    static STORED_BYTES: Cell<usize> = const { Cell::new(0) };
}

pub(super) fn register(engine: &mut Engine, constants: ConstantSizes) {
    let run = move |context: &mut EvalContext, inputs: &[Expression], state: &Dynamic| {
        let probe = state.read_lock::<Probe>().ok_or("a probe has lost its state")?;
        match (&*probe, inputs) {
            (Probe::Body(body), _) => {
                meter::refund_operations(2);
                let body = Expression::from(&**body);
                context.eval_expression_tree(&body).inspect_err(|error| meter::note_place(error.position()))
            }
            (probe, [input]) => evaluate(probe, input, context, &constants)
                .inspect_err(|_| meter::note_place(input.position())),
            _ => Err("a probe has lost its expression".into()),
        }
    };
    engine.register_custom_syntax_with_state_raw(KEYWORD, |_, _, _| Ok(None), false, run);
}

fn evaluate(
    probe: &Probe,
    input: &Expression,
    context: &mut EvalContext,
    constants: &ConstantSizes,
) -> Outcome<Dynamic> {
    meter::refund_operations(1);
    if let Probe::InPlace(name) | Probe::ByReference(name) = probe {
        if let Some(variable) = context.scope().get(name) {
            if matches!(probe, Probe::ByReference(_)) && (variable.is_shared() || variable.is_read_only()) {
                charge_value(variable)?;
            }
        } else if let Some(size) = constants.borrow().get(name.as_str()) {
            charge_size(size)?;
        }
        return context.eval_expression_tree(input);
    }
    let value = context.eval_expression_tree(input)?.flatten();
    if matches!(probe, Probe::Copy) && is_scalar(&value) {
        return Ok(value);
    }
    let size = charge_value(&value)?;
    match probe {
        Probe::Index => charge_index(&value)?,
        Probe::TargetIndex => {
            if value.is_variant() {
                meter::note_text(meter::longest_text() + STORED_BYTES.get());
                meter::charge_unseen_text(meter::REBUILD_RATE)?;
            }
            charge_index(&value)?;
        }
        Probe::Iterate => charge(text_length(&value) * size_of::<char>())?,
        Probe::Append if value.is_char() => meter::note_text(meter::longest_text() + char::MAX.len_utf8()),
        Probe::Append => meter::note_text(meter::longest_text() + text_length(&value)),
        Probe::Remove if value.is_char() || value.is_string() => charge(meter::longest_text())?,
        Probe::Store => {
            let is_text = value.is_string() || value.is_char();
            let printed = if is_text {
                size.text_bytes + size_of::<char>()
            } else {
                (size.bytes + size_of::<FLOAT>()) * PRINTED_PER_BYTE
            };
            STORED_BYTES.set(STORED_BYTES.get().max(printed));
            // Only these can be stored in a character, the empty text by `+=`.
            if value.is_char() || value.is_string() && size.text_bytes == 0 {
                meter::charge_unseen_text(meter::REBUILD_RATE)?;
            }
        }
        Probe::Exponent => return Ok(maths::exponent(value)),
        Probe::Pointer => return redirect(value, context),
        Probe::Closure => note_captures(&value)?,
        Probe::Work(bytes) => charge(*bytes)?,
        _ => {}
    }
    Ok(value)
}

fn charge_index(index: &Dynamic) -> Outcome<()> {
    if let Ok(index) = index.as_int() {
        let distance = usize::try_from(index.unsigned_abs()).unwrap_or(usize::MAX);
        charge(distance.min(meter::longest_text()) / 2)
    } else if index.is_variant() {
        // A range.
        meter::charge_unseen_text(1)
    } else {
        Ok(())
    }
}

/// A call through a pointer is not in the syntax tree, so a pointer to a built-in function must lead to its guard.
fn redirect(pointer: Dynamic, context: &EvalContext) -> Outcome<Dynamic> {
    let name = pointer.read_lock::<FnPtr>().map(|pointer| pointer.fn_name().to_owned()).unwrap_or_default();
    if !needs_guard(&name) {
        return Ok(pointer);
    }
    let mut functions = context.iter_namespaces().flat_map(|module| module.iter_script_fn_info());
    if functions.any(|(_, _, own, ..)| own == name) {
        return Err(ambiguous_pointer(&name).into());
    }
    guarded_pointer(&name).map(Dynamic::from)
}

pub(super) fn ambiguous_pointer(name: &str) -> String {
    format!("`{name}` is a built-in function too, so it cannot be used as a value; rename yours")
}

fn note_captures(closure: &Dynamic) -> Outcome<()> {
    let Some(closure) = closure.read_lock::<FnPtr>() else { return Ok(()) };
    CAPTURED.with_borrow_mut(|captured| captured.extend(closure.iter_curry().cloned()));
    charge(CLOSURE_BYTES * closure.curry().len())
}

pub(super) fn has_captured() -> bool {
    CAPTURED.with_borrow(|captured| !captured.is_empty())
}

/// Ends a call from the platform. Captured variables are emptied, since a closure that holds itself is never freed.
pub(super) fn release() {
    STORED_BYTES.set(0);
    for variable in &mut CAPTURED.take() {
        if let Some(mut value) = variable.write_lock::<Dynamic>() {
            *value = Dynamic::UNIT;
        }
    }
}
