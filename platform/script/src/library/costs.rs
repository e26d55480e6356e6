//! What a call of each of Rhai's built-in functions costs.
//!
//! Arguments and results are charged where they are made. So a cost here is for work on the subject, which is the
//! value that the function is called on, and for results that are far larger than the arguments.

use std::collections::HashMap;
use std::sync::LazyLock;

use rhai::{Dynamic, ImmutableString};

use crate::budget::MEGABYTE;
use crate::captures;
use crate::meter::{self, ScriptResult, charge, charge_value, check_item_count, check_text_length};
use crate::size::{ELEMENT_BYTES, Size, array_length, text_length};

/// Shifting or scanning so many elements of an array takes as long as copying one byte.
const ELEMENTS_SHIFTED_PER_BYTE: usize = 2;
/// Taking out elements one by one shifts the rest each time. The square of the length is divided by this.
const REMOVAL_DIVISOR: usize = 32;
/// Comparing so many bytes of text takes as long as copying one.
const BYTES_COMPARED_PER_BYTE: usize = 64;

/// What a function is charged for.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Cost {
    /// Nothing beyond its operation, unless its replacement charges for itself.
    Fixed,
    /// The length of a text. Arrays and maps are reached at one element.
    Text,
    /// The length of a text or an array, which is searched or shifted.
    Length,
    /// The whole subject.
    Whole,
    /// The whole subject, in which Rhai would also follow captured variables.
    Json,
    /// The whole subject, whose elements are copied for a function of the script's.
    Callback,
    /// As `Callback`, with a shift for each element that is taken out.
    Removal,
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

/// The functions of each cost, separated by spaces.
const FUNCTIONS_BY_COST: [(Cost, &str); 13] = [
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
    (Cost::Whole, "debug print to_debug to_string"),
    (Cost::Json, "to_json"),
    (Cost::Callback, "all filter find find_map for_each map reduce reduce_rev some zip"),
    (Cost::Removal, "drain retain"),
    (Cost::Search, "contains index_of"),
    (Cost::Sort, "dedup order order_by order_desc sort sort_by sort_desc"),
    (Cost::Pad, "pad"),
    (Cost::Replace, "replace"),
    (Cost::Blob, "blob"),
    (Cost::Reflection, "get_fn_metadata_list"),
];

/// The functions that change a subject that is a text, a character or a number.
const CHANGING_FUNCTIONS: &str =
    "append clear crop make_lower make_upper pad pop remove replace set set_tag take trim truncate";
/// Functions that change no subject of any type, and call no function of the script's.
const READING_FUNCTIONS: &str = "abs contains ends_with extract get is_empty keys len max min starts_with \
                                 sub_string to_float to_int to_lower to_upper values";

/// A function's cost, if it is one of Rhai's.
pub(crate) fn cost(function: &str) -> Option<Cost> {
    static COSTS: LazyLock<HashMap<&str, Cost>> = LazyLock::new(|| {
        let mut costs = HashMap::new();
        for (cost, functions) in FUNCTIONS_BY_COST {
            for function in functions.split_whitespace() {
                costs.insert(function, cost);
            }
        }
        costs
    });
    COSTS.get(function).copied()
}

pub(crate) fn needs_guard(function: &str) -> bool {
    cost(function).is_some_and(|cost| cost != Cost::Fixed)
}

/// Whether a built-in function may be called on a constant without a copy being made.
pub(crate) fn only_reads(function: &str) -> bool {
    READING_FUNCTIONS.split_whitespace().any(|name| name == function)
}

pub(super) fn changes_text(function: &str) -> bool {
    CHANGING_FUNCTIONS.split_whitespace().any(|name| name == function)
}

/// Charges for a call that is about to be made. The first of the `arguments` is the subject.
pub(super) fn charge_call(cost: Cost, function: &str, arguments: &[&mut Dynamic]) -> ScriptResult<()> {
    if cost == Cost::Reflection {
        return charge(MEGABYTE);
    }
    if arguments.is_empty() {
        return Ok(());
    }
    let missing = Dynamic::UNIT;
    let argument = |index: usize| arguments.get(index).map_or(&missing, |value| &**value);
    let subject = argument(0);
    check_length(subject)?;
    if subject.is_char() && changes_text(function) {
        // Rhai writes a character back into the text that it came from.
        meter::charge_text_rebuild(meter::longest_text())?;
    }
    charge(text_length(subject))?;
    let elements = array_length(subject);
    let has_pointer = arguments.iter().any(|argument| argument.is_fnptr());
    // Rhai takes a function's name in place of a pointer, except in `index_of`, where a text is what is sought.
    let has_function_name = subject.is_array() && argument(1).is_string();
    match cost {
        Cost::Fixed | Cost::Text | Cost::Reflection => Ok(()),
        Cost::Whole => charge_value(subject).map(drop),
        Cost::Json => captures::refuse(&charge_value(subject)?, "turned into JSON"),
        Cost::Callback => charge_callback(subject, argument(1)),
        Cost::Removal if has_pointer || has_function_name => {
            charge_callback(subject, argument(1))?;
            charge(elements.saturating_mul(elements) / REMOVAL_DIVISOR)
        }
        Cost::Search if function == "index_of" && has_pointer => charge_value(subject).map(drop),
        Cost::Search if subject.is_array() => charge_search(elements, argument(1)),
        Cost::Length | Cost::Removal | Cost::Search => charge(elements / ELEMENTS_SHIFTED_PER_BYTE),
        Cost::Sort => charge_sort(subject, argument(1)),
        Cost::Pad => charge_pad(subject, as_count(argument(1)), argument(2)),
        Cost::Replace => charge_replace(subject, argument(1), argument(2)),
        Cost::Blob => check_item_count(as_count(subject)),
    }
}

/// Charges for giving a copy of each element to `callback`. A call by name would get round a built-in function's
/// guard, so that is refused.
fn charge_callback(subject: &Dynamic, callback: &Dynamic) -> ScriptResult<()> {
    if let Some(name) = callback.read_lock::<ImmutableString>()
        && needs_guard(&name)
    {
        return Err(format!("`{0}` cannot be passed by name; write |x| x.{0}()", name.as_str()).into());
    }
    charge_value(subject).map(drop)
}

/// Each comparison is counted as it is made, so a search that ends early pays here only if `sought` is large.
fn charge_search(elements: usize, sought: &Dynamic) -> ScriptResult<()> {
    let bytes_per_element = if sought.is_string() {
        text_length(sought) / BYTES_COMPARED_PER_BYTE
    } else {
        Size::of(sought).bytes
    };
    charge(elements * bytes_per_element)
}

fn charge_sort(subject: &Dynamic, comparer: &Dynamic) -> ScriptResult<()> {
    charge_callback(subject, comparer)?;
    let Ok(array) = subject.as_array_ref() else { return Ok(()) };
    let largest = array.iter().map(|element| Size::of(element).bytes).max().unwrap_or(0);
    let comparisons = array.len() * (array.len().max(2).ilog2() as usize);
    charge(comparisons.saturating_mul(largest + ELEMENT_BYTES))
}

fn charge_pad(subject: &Dynamic, length: usize, filler: &Dynamic) -> ScriptResult<()> {
    if subject.is_string() {
        if filler.is_string() && text_length(filler) == 0 {
            return Err("`pad` cannot fill a text with an empty text".into());
        }
        check_text_length(length)?;
        return charge(length * char::MAX.len_utf8());
    }
    check_item_count(length)?;
    let added = length.saturating_sub(array_length(subject));
    let filler_size = Size::of(filler);
    check_item_count(added.saturating_mul(filler_size.elements))?;
    charge(added.saturating_mul(filler_size.bytes + ELEMENT_BYTES))
}

fn charge_replace(subject: &Dynamic, sought: &Dynamic, substitute: &Dynamic) -> ScriptResult<()> {
    let Some(text) = subject.read_lock::<ImmutableString>() else { return Ok(()) };
    let is_text = |value: &Dynamic| value.is_string() || value.is_char();
    if !is_text(sought) || !is_text(substitute) {
        // Rhai has no such function, and will say so.
        return Ok(());
    }
    let sought = sought.to_string();
    let matches = text.matches(&sought).count();
    let added = matches.saturating_mul(substitute.to_string().len());
    let length = (text.len() - matches * sought.len()).saturating_add(added);
    check_text_length(length)?;
    charge(length + matches * ELEMENT_BYTES)
}

/// A whole number as a count, or 0 for a negative number or any other value.
fn as_count(value: &Dynamic) -> usize {
    let number = value.as_int().unwrap_or(0).max(0);
    usize::try_from(number).unwrap_or(usize::MAX)
}

/// Checks the length of a value that may have grown in place, without measuring its parts.
pub(super) fn check_length(value: &Dynamic) -> ScriptResult<()> {
    check_text_length(text_length(value))?;
    match value.as_map_ref() {
        Ok(map) => check_item_count(map.len()),
        Err(_) => check_item_count(array_length(value)),
    }
}
