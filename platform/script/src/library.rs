//! Rhai's built-in functions, each with what it costs.
//!
//! A call of a function whose cost is not fixed is sent to [`guard`], which charges for it first. Operands, arguments
//! and results are charged where they are made, so a cost here is for work on the value that the function is called on,
//! and for results that are far larger than the arguments.

use std::any::TypeId;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::LazyLock;

use rhai::{
    Array, Blob, Dynamic, EvalAltResult, FLOAT, FnPtr, FuncRegistration, INT, ImmutableString, Module,
    NativeCallContext, RhaiFunc,
};

use crate::api::{Outcome, methods, to_dynamic};
use crate::budget::{MEGABYTE, Overrun};
use crate::meter::{charge, charge_value, stop};
use crate::size::{ELEMENT_BYTES, Size};
use crate::{maths, meter};

/// No built-in function takes more.
pub(super) const MAX_ARGUMENTS: usize = 5;
/// The names under which [`guard`] is registered: for functions that leave text and numbers as they are, and the rest.
pub(super) const GUARDS: [&str; 2] = ["guard_reading", "guard_changing"];

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Cost {
    /// No more than an operation, or else charged by its replacement in [`module`].
    Fixed,
    /// The length of a text. Arrays and maps are reached at one element.
    Text,
    /// The length of a text or an array, which is searched or shifted.
    Length,
    /// The whole value.
    Whole,
    /// The whole value, whose elements are copied for a function of the script's.
    Callback,
    /// As `Callback`, with a shift for each element that is taken out.
    Sieve,
    /// A copy of what is sought for each element.
    Search,
    /// A copy of two elements for each comparison.
    Sort,
    /// What is added.
    Pad,
    /// The text that results.
    Replace,
    /// The blob that is made.
    Blob,
    /// A look at every function of the engine.
    Reflection,
}

const COSTS: [(Cost, &str); 12] = [
    (
        Cost::Fixed,
        "E PI abs acos acosh asin asinh atan atanh bits bytes ceiling cos cosh end exit exp floor fraction get_bit \
         get_bits hypot int is_anonymous is_empty is_even is_exclusive is_finite is_inclusive is_infinite is_nan is_odd \
         is_zero len ln log max min push range round set_bit set_bits sign sin sinh sleep sqrt start tan tanh \
         to_binary to_degrees to_float to_hex to_int to_octal to_radians",
    ),
    (
        Cost::Text,
        "append chars clear crop ends_with extract fill_with get keys make_lower make_upper mixin name parse_be_float \
         parse_be_int parse_float parse_int parse_json parse_le_float parse_le_int pop set set_tag split_rev \
         starts_with sub_string tag take to_blob to_chars to_lower to_upper trim truncate values write_ascii write_be \
         write_le write_utf8",
    ),
    (Cost::Length, "as_string chop insert remove reverse shift splice split to_array"),
    (Cost::Whole, "debug print to_debug to_json to_string"),
    (Cost::Callback, "all filter find find_map for_each map reduce reduce_rev some zip"),
    (Cost::Sieve, "drain retain"),
    (Cost::Search, "contains index_of"),
    (Cost::Sort, "dedup order order_by order_desc sort sort_by sort_desc"),
    (Cost::Pad, "pad"),
    (Cost::Replace, "replace"),
    (Cost::Blob, "blob"),
    (Cost::Reflection, "get_fn_metadata_list"),
];

/// The functions that change the text, character or number on which they are called.
const CHANGERS: &str =
    "append clear crop make_lower make_upper pad pop remove replace set set_tag take trim truncate";

pub(super) fn cost(function: &str) -> Option<Cost> {
    static BY_NAME: LazyLock<HashMap<&str, Cost>> = LazyLock::new(|| {
        COSTS.iter().flat_map(|(cost, names)| names.split_whitespace().map(|name| (name, *cost))).collect()
    });
    BY_NAME.get(function).copied()
}

pub(super) fn needs_guard(function: &str) -> bool {
    cost(function).is_some_and(|cost| cost != Cost::Fixed)
}

/// Which of [`GUARDS`] stands in for a function.
pub(super) fn guard_index(function: &str) -> usize {
    CHANGERS.split_whitespace().any(|name| name == function).into()
}

/// Charges for a built-in function, and then calls it.
pub(super) fn guard(
    context: &NativeCallContext,
    function: &str,
    arguments: &mut [&mut Dynamic],
) -> Outcome<Dynamic> {
    let Some(cost) = cost(function) else {
        return Err(EvalAltResult::ErrorFunctionNotFound(function.into(), context.call_position()).into());
    };
    let mut call = || {
        charge_call(cost, function, arguments)?;
        meter::refund_operations(1);
        let result = match (function, &*arguments) {
            // A text can be looped over as it is, and Rhai's stream of characters cannot be measured.
            ("chars", [text]) if text.is_string() => (**text).clone(),
            ("chars", _) => context.call_native_fn_raw("sub_string", true, arguments)?,
            _ => context.call_native_fn_raw(function, true, arguments)?,
        };
        if let Some(subject) = arguments.first() {
            check_length(subject)?;
        }
        charge_value(&result)?;
        Ok(result)
    };
    call().inspect_err(|_| meter::note_place(context.call_position()))
}

fn charge_call(cost: Cost, function: &str, arguments: &[&mut Dynamic]) -> Outcome<()> {
    let argument = |index: usize| arguments.get(index).map_or(Dynamic::UNIT, |value| (**value).clone());
    if cost == Cost::Reflection {
        return charge(MEGABYTE);
    }
    let Some(subject) = arguments.first().map(|subject| &**subject) else { return Ok(()) };
    check_length(subject)?;
    if subject.is_char() && guard_index(function) > 0 {
        // Rhai writes a character back into the text that it came from.
        meter::charge_unseen_text(meter::REBUILD_RATE)?;
    }
    let text_bytes = text_length(subject);
    let elements = array_length(subject);
    charge(text_bytes)?;
    match cost {
        Cost::Fixed | Cost::Text | Cost::Reflection => Ok(()),
        Cost::Length => charge(elements / 2),
        Cost::Whole => charge_value(subject).map(drop),
        Cost::Callback => charge_callback(arguments),
        Cost::Sieve if has_callback(arguments) => {
            charge_callback(arguments)?;
            charge(elements.saturating_mul(elements) / 32)
        }
        Cost::Sieve => charge(elements / 2),
        Cost::Search if function == "index_of" && has_callback(arguments) => charge_callback(arguments),
        Cost::Search if subject.is_array() => {
            // Each comparison is an operation, so a search that ends early pays only for what is large.
            let sought = arguments.get(1).filter(|sought| !sought.is_string());
            let copied = sought.map_or(0, |sought| Size::of(sought).bytes);
            let compared = arguments.get(1).map_or(0, |sought| text_length(sought) / 64);
            charge(elements * (copied + compared))
        }
        Cost::Search => charge(elements / 2),
        Cost::Sort => charge_sort(subject, arguments),
        Cost::Pad => charge_pad(subject, count(&argument(1)), &argument(2)),
        Cost::Replace => charge_replace(subject, &argument(1), &argument(2)),
        Cost::Blob => check_elements(count(subject)),
    }
}

/// Rhai takes a function's name in place of a pointer to it.
fn has_callback(arguments: &[&mut Dynamic]) -> bool {
    let is_named = arguments[0].is_array() && arguments.get(1).is_some_and(|name| name.is_string());
    is_named || arguments.iter().any(|argument| argument.is_fnptr())
}

fn charge_callback(arguments: &[&mut Dynamic]) -> Outcome<()> {
    if let Some(name) = arguments.get(1).and_then(|name| name.read_lock::<ImmutableString>())
        && needs_guard(&name)
    {
        return Err(format!("`{0}` cannot be passed by name; write |x| x.{0}()", name.as_str()).into());
    }
    charge_value(arguments[0]).map(drop)
}

fn charge_sort(subject: &Dynamic, arguments: &[&mut Dynamic]) -> Outcome<()> {
    charge_callback(arguments)?;
    let Ok(array) = subject.as_array_ref() else { return Ok(()) };
    let largest = array.iter().map(|element| Size::of(element).bytes).max().unwrap_or(0);
    let comparisons = array.len() * (array.len().max(2).ilog2() as usize);
    charge(comparisons.saturating_mul(largest + ELEMENT_BYTES))
}

fn charge_pad(subject: &Dynamic, length: usize, filler: &Dynamic) -> Outcome<()> {
    if !subject.is_string() {
        check_elements(length)?;
        let added = length.saturating_sub(array_length(subject));
        let each = Size::of(filler);
        check_elements(added.saturating_mul(each.elements))?;
        return charge(added.saturating_mul(each.bytes + ELEMENT_BYTES));
    }
    if filler.is_string() && text_length(filler) == 0 {
        return Err("`pad` cannot fill a text with an empty text".into());
    }
    check_text(length)?;
    charge(length * char::MAX.len_utf8())
}

fn charge_replace(subject: &Dynamic, sought: &Dynamic, substitute: &Dynamic) -> Outcome<()> {
    let Some(text) = subject.read_lock::<ImmutableString>() else { return Ok(()) };
    let sought = sought.to_string();
    let matches = text.matches(&sought).count();
    let added = matches.saturating_mul(substitute.to_string().len());
    let length = (text.len() - matches * sought.len()).saturating_add(added);
    check_text(length)?;
    charge(length + matches * ELEMENT_BYTES)
}

fn count(value: &Dynamic) -> usize {
    usize::try_from(value.as_int().unwrap_or(0).max(0)).unwrap_or(usize::MAX)
}

pub(super) fn text_length(value: &Dynamic) -> usize {
    value.read_lock::<ImmutableString>().map_or(0, |text| text.len())
}

fn array_length(value: &Dynamic) -> usize {
    value
        .as_array_ref()
        .map(|array| array.len())
        .or_else(|_| value.as_blob_ref().map(|blob| blob.len()))
        .unwrap_or(0)
}

/// Checks a value that may have grown in place, without looking into it.
fn check_length(value: &Dynamic) -> Outcome<()> {
    check_text(text_length(value))?;
    check_elements(value.as_map_ref().map_or_else(|_| array_length(value), |map| map.len()))
}

fn check_text(bytes: usize) -> Outcome<()> {
    meter::note_text(bytes);
    if bytes > meter::budget().text_bytes() { stop(Overrun::Items) } else { Ok(()) }
}

fn check_elements(count: usize) -> Outcome<()> {
    if count > meter::budget().items { stop(Overrun::Items) } else { Ok(()) }
}

/// A pointer to a built-in function, by way of [`guard`].
#[expect(deprecated, reason = "Rhai marks what may change between versions as deprecated")]
pub(super) fn guarded_pointer(function: &str) -> Outcome<FnPtr> {
    let name = function.to_owned();
    FnPtr::from_dyn_fn(function, Box::new(move |context, arguments| guard(&context, &name, arguments)))
}

/// The guards, and the functions that take the place of Rhai's own.
pub(super) fn module() -> Module {
    let mut module = Module::new();
    add_guards(&mut module);
    add_replacements(&mut module);
    maths::add_to(&mut module);
    module
}

fn add_guards(module: &mut Module) {
    let func = Rc::new(|context: Option<NativeCallContext>, arguments: &mut [&mut Dynamic]| {
        let context = context.ok_or("a guard was called without its context")?;
        guard(&context, context.fn_name(), arguments)
    });
    let by_reference =
        RhaiFunc::Method { func: func.clone(), has_context: true, is_pure: true, is_volatile: true };
    let by_value = RhaiFunc::Pure { func, has_context: true, is_pure: true, is_volatile: true };
    let [reading, _] = GUARDS;
    FuncRegistration::new(reading).set_into_module_raw(module, [], by_value.clone());
    for count in 1..=MAX_ARGUMENTS {
        let mut types = vec![TypeId::of::<Dynamic>(); count];
        for name in GUARDS {
            FuncRegistration::new(name).set_into_module_raw(module, &types, by_reference.clone());
        }
        // After a call by reference Rhai writes the value back, as into the text of `text[0].to_upper()`.
        for first in [
            TypeId::of::<ImmutableString>(),
            TypeId::of::<char>(),
            TypeId::of::<INT>(),
            TypeId::of::<FLOAT>(),
        ] {
            types[0] = first;
            FuncRegistration::new(reading).set_into_module_raw(module, &types, by_value.clone());
        }
    }
}

/// These charge for themselves: no guard can stand in for an operator or a property, and the others are called too often.
fn add_replacements(module: &mut Module) {
    let length = |text: &str| charge(text.len() / ELEMENT_BYTES).map(|()| text.chars().count() as INT);
    let chosen = |text: ImmutableString| charge(text.len()).map(|()| text);
    // Rhai's own `sleep` would stall the run by the wall clock.
    let no_sleep =
        || -> Outcome<()> { Err("`sleep` is not allowed; use cx.sleep() or cx.sleep_until(seconds)".into()) };
    FuncRegistration::new_getter("len").set_into_module(module, length);
    FuncRegistration::new_getter("chars").set_into_module(module, chosen);
    FuncRegistration::new("push").with_purity(false).set_into_module(
        module,
        |array: &mut Array, element: Dynamic| {
            array.push(element);
            check_elements(array.len())
        },
    );
    FuncRegistration::new("+=").with_purity(false).set_into_module(module, append);
    FuncRegistration::new("+=").with_purity(false).set_into_module(
        module,
        |context: NativeCallContext, text: &mut ImmutableString, tail: Blob| {
            append(context, text, String::from_utf8_lossy(&tail).into_owned().into())
        },
    );
    methods! { module:
        "len" => length,
        "max" => move |one: ImmutableString, other: ImmutableString| chosen(one.max(other)),
        "min" => move |one: ImmutableString, other: ImmutableString| chosen(one.min(other)),
        "sleep" => move |_: INT| no_sleep(),
        "sleep" => move |_: FLOAT| no_sleep(),
        // Rhai's own runs the text as a script, which would be outside every budget.
        "parse_json" => |text: &str| -> Outcome<Dynamic> {
            let json: serde_json::Value = serde_json::from_str(text).map_err(|error| format!("this is not JSON: {error}"))?;
            to_dynamic(&json)
        },
    }
}

/// Rhai's own copies the whole text each time.
fn append(context: NativeCallContext, text: &mut ImmutableString, mut tail: Dynamic) -> Outcome<()> {
    let tail = context.call_native_fn_raw("to_string", true, &mut [&mut tail])?;
    meter::refund_operations(1);
    charge_value(&tail)?;
    *text += tail.into_immutable_string()?;
    check_text(text.len())
}
