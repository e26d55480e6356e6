//! Functions that take the place of Rhai's own, and charge for themselves.
//!
//! No guard can stand in for an operator or a property, and some functions are called too often to go through one.
//! The rest are replaced because of what Rhai's version does.

use rhai::{Array, Blob, Dynamic, FLOAT, FuncRegistration, INT, ImmutableString, Module, NativeCallContext};

use crate::convert::to_dynamic_charged;
use crate::meter::{self, ScriptResult, charge, charge_value, check_item_count, check_text_length};
use crate::register::add_functions;
use crate::size::ELEMENT_BYTES;

/// Counting the characters in so many bytes takes as long as copying one.
const BYTES_COUNTED_PER_BYTE: usize = 16;
/// What `index_of` returns if nothing matches.
const NOT_FOUND: INT = -1;

pub(super) fn add_to(module: &mut Module) {
    FuncRegistration::new_getter("len").set_into_module(module, count_characters);
    FuncRegistration::new_getter("chars").set_into_module(module, charged_text);
    FuncRegistration::new("push").with_purity(false).set_into_module(module, push);
    FuncRegistration::new("+=").with_purity(false).set_into_module(module, append);
    FuncRegistration::new("+=").with_purity(false).set_into_module(module, append_blob);
    add_functions! { module:
        "len" => count_characters,
        "max" => |one: ImmutableString, other: ImmutableString| charged_text(one.max(other)),
        "min" => |one: ImmutableString, other: ImmutableString| charged_text(one.min(other)),
        "index_of" => |array: &mut Array, sought: &str| index_of_text(array, sought, 0),
        "index_of" => index_of_text,
        "sleep" => |_: INT| refuse_sleep(),
        "sleep" => |_: FLOAT| refuse_sleep(),
        "parse_json" => parse_json,
    }
}

fn count_characters(text: &str) -> ScriptResult<INT> {
    charge(text.len() / BYTES_COUNTED_PER_BYTE)?;
    Ok(text.chars().count() as INT)
}

fn charged_text(text: ImmutableString) -> ScriptResult<ImmutableString> {
    charge(text.len())?;
    Ok(text)
}

fn push(array: &mut Array, element: Dynamic) -> ScriptResult<()> {
    array.push(element);
    check_item_count(array.len())
}

/// `text += tail`. Rhai's own copies the whole text each time.
fn append(context: NativeCallContext, text: &mut ImmutableString, mut tail: Dynamic) -> ScriptResult<()> {
    let tail = context.call_native_fn_raw("to_string", true, &mut [&mut tail])?;
    meter::refund_operations(1);
    charge_value(&tail)?;
    *text += tail.into_immutable_string()?;
    check_text_length(text.len())
}

fn append_blob(context: NativeCallContext, text: &mut ImmutableString, tail: Blob) -> ScriptResult<()> {
    append(context, text, String::from_utf8_lossy(&tail).into_owned().into())
}

/// Searches an array for a text. A negative `start` counts from the end. Rhai's own first tries the text as the
/// name of a function to call on each element.
fn index_of_text(array: &mut Array, sought: &str, start: INT) -> ScriptResult<INT> {
    let distance = usize::try_from(start.unsigned_abs()).unwrap_or(usize::MAX);
    let start = if start < 0 { array.len().saturating_sub(distance) } else { distance };
    for (index, element) in array.iter().enumerate().skip(start) {
        charge(ELEMENT_BYTES)?;
        if equals_text(element, sought) {
            return Ok(index as INT);
        }
    }
    Ok(NOT_FOUND)
}

/// As Rhai's `==`, by which a character equals the text of that one character.
fn equals_text(value: &Dynamic, text: &str) -> bool {
    if let Ok(character) = value.as_char() {
        return text.strip_prefix(character) == Some("");
    }
    value.read_lock::<ImmutableString>().is_some_and(|own| own.as_str() == text)
}

/// Rhai's own `sleep` would stall the run by the wall clock.
fn refuse_sleep() -> ScriptResult<()> {
    Err("`sleep` is not allowed; use cx.sleep() or cx.sleep_until(seconds)".into())
}

/// Rhai's own runs the text as a script, which would be outside every budget.
fn parse_json(text: &str) -> ScriptResult<Dynamic> {
    let json: serde_json::Value =
        serde_json::from_str(text).map_err(|error| format!("this is not JSON: {error}"))?;
    to_dynamic_charged(&json)
}
