//! What the running script has used of its budget for this tick.
//!
//! Rhai counts operations, but one operation can copy or search a large value. So such work is also charged, in
//! bytes. All that a script holds was charged when it was made, so the same count bounds its memory.

use std::cell::{Cell, RefCell};

use rhai::{Dynamic, EvalAltResult, Position};

use crate::budget::{Budget, KILOBYTE, Overrun};
use crate::size::{MAX_DEPTH, Size, is_scalar};

/// Copying a value this small takes no longer than the operation that asks for it.
const FREE_BYTES: usize = 100;
/// Building a text character by character takes so many times as long as copying it.
const REBUILD_RATE: usize = 4;
/// The rate for each byte of a text goes up by one for every so many bytes, as Rhai gets slower on long texts.
const BYTES_PER_RATE_STEP: usize = 32 * KILOBYTE;

/// The result of a function that a script calls.
pub(crate) type ScriptResult<T> = Result<T, Box<EvalAltResult>>;

/// What one script has left for the rest of a tick.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Usage {
    budget: Budget,
    operations_left: u64,
    bytes_left: usize,
    /// No text within the script's reach is longer. Work on a text that cannot be measured first is charged as if
    /// the text were this long.
    longest_text: usize,
    /// The first limit that was passed. It is never cleared, so a script cannot catch the error and go on.
    pub(crate) overrun: Option<Overrun>,
    pub(crate) overrun_at: Position,
}

impl Usage {
    pub(crate) const fn new(budget: Budget, bytes: usize, longest_text: usize) -> Self {
        Self {
            budget,
            operations_left: budget.operations,
            bytes_left: bytes,
            longest_text,
            overrun: None,
            overrun_at: Position::NONE,
        }
    }
}

thread_local! {
    /// A thread runs one script at a time, and its scripts share one library of functions, which charge here.
    static USAGE: RefCell<Usage> = const { RefCell::new(Usage::new(Budget::RULES, 0, 0)) };
}

/// Runs a script's code, and charges it to `usage`.
pub(crate) fn metered<T>(usage: &Cell<Usage>, work: impl FnOnce() -> T) -> T {
    USAGE.set(usage.get());
    let result = work();
    usage.set(USAGE.with_borrow(|usage| *usage));
    result
}

/// The running script's budget.
pub(crate) fn budget() -> Budget {
    USAGE.with_borrow(|usage| usage.budget)
}

/// Counts one operation, and returns whether the script may go on.
pub(crate) fn count_operation() -> bool {
    USAGE.with_borrow_mut(|usage| {
        if usage.operations_left == 0 {
            usage.overrun.get_or_insert(Overrun::Operations);
        }
        usage.operations_left = usage.operations_left.saturating_sub(1);
        usage.overrun.is_none()
    })
}

/// Gives back operations that Rhai counted for a probe or a guard.
pub(crate) fn refund_operations(count: u64) {
    USAGE.with_borrow_mut(|usage| usage.operations_left += count);
}

/// Stops the script, with an error that it cannot catch.
pub(crate) fn stop<T>(overrun: Overrun) -> ScriptResult<T> {
    USAGE.with_borrow_mut(|usage| usage.overrun = usage.overrun.or(Some(overrun)));
    Err(EvalAltResult::ErrorTerminated(Dynamic::UNIT, Position::NONE).into())
}

/// Notes where the script was stopped, since Rhai forgets the position of an error that cannot be caught.
pub(crate) fn note_position(position: Position) {
    USAGE.with_borrow_mut(|usage| {
        if usage.overrun.is_some_and(|overrun| overrun != Overrun::Operations) {
            usage.overrun_at = usage.overrun_at.or_else(position);
        }
    });
}

/// Charges for copying or searching so many bytes, or for work that takes as long.
pub(crate) fn charge(bytes: usize) -> ScriptResult<()> {
    let is_covered = USAGE.with_borrow_mut(|usage| {
        let is_covered = bytes <= usage.bytes_left;
        usage.bytes_left = usage.bytes_left.saturating_sub(bytes);
        is_covered
    });
    if is_covered { Ok(()) } else { stop(Overrun::Work) }
}

/// Charges for making or copying a value, and checks it against the limits on any one value.
pub(crate) fn charge_value(value: &Dynamic) -> ScriptResult<Size> {
    if is_scalar(value) {
        return Ok(Size::default());
    }
    let size = Size::of(value);
    charge_size(&size)?;
    Ok(size)
}

/// As [`charge_value`], for a value that has been measured.
pub(crate) fn charge_size(size: &Size) -> ScriptResult<()> {
    if size.depth > MAX_DEPTH {
        return stop(Overrun::Depth);
    }
    if !budget().admits(size) {
        return stop(Overrun::Items);
    }
    note_text(size.longest_text);
    if size.bytes > FREE_BYTES { charge(size.bytes) } else { Ok(()) }
}

/// Charges for taking a range of characters from a text of this length.
pub(crate) fn charge_text_slice(length: usize) -> ScriptResult<()> {
    charge_text(length, 1)
}

/// Charges for building a text of this length anew, which Rhai does to change any part of it.
pub(crate) fn charge_text_rebuild(length: usize) -> ScriptResult<()> {
    charge_text(length, REBUILD_RATE)
}

fn charge_text(length: usize, rate: usize) -> ScriptResult<()> {
    charge(length.saturating_mul(rate + length / BYTES_PER_RATE_STEP))
}

/// Stops the script if a text of this length is more than one value may hold.
pub(crate) fn check_text_length(bytes: usize) -> ScriptResult<()> {
    note_text(bytes);
    if bytes > budget().text_bytes() { stop(Overrun::Items) } else { Ok(()) }
}

/// Stops the script if so many elements or entries are more than one value may hold.
pub(crate) fn check_item_count(count: usize) -> ScriptResult<()> {
    if count > budget().items { stop(Overrun::Items) } else { Ok(()) }
}

/// An upper bound on the length of any text that the running script can reach.
pub(crate) fn longest_text() -> usize {
    USAGE.with_borrow(|usage| usage.longest_text)
}

/// Notes that the script may now have a text of this many bytes.
pub(crate) fn note_text(bytes: usize) {
    USAGE.with_borrow_mut(|usage| usage.longest_text = usage.longest_text.max(bytes));
}
