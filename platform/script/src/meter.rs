//! What the running script has used of its budget for this tick.
//!
//! Rhai counts operations, but one operation can copy or search a large value. So such work is also charged, in
//! bytes. All that a script holds was charged when it was made, so the same count bounds its memory.

use std::cell::{Cell, RefCell};

use rhai::{Dynamic, EvalAltResult, Position};

use crate::api::Outcome;
use crate::budget::{Budget, Overrun};
use crate::size::{MAX_DEPTH, Size, is_scalar};

/// Copying a value this small takes no longer than the operation that asks for it.
const FREE_BYTES: usize = 100;
/// Building a text character by character takes so many times as long as copying it.
pub(super) const REBUILD_RATE: usize = 4;
const BYTES_PER_RATE_STEP: usize = 32 << 10;

/// What one script has left for the rest of a tick.
#[derive(Debug, Clone, Copy)]
pub(super) struct Usage {
    budget: Budget,
    operations_left: u64,
    bytes_left: usize,
    /// No text within the script's reach is longer. Rhai indexes and edits text in place, out of our sight, so that
    /// work is charged as if it were done on this text.
    longest_text: usize,
    /// The first limit that was passed. It stays, so a script cannot catch the error and go on.
    pub(super) overrun: Option<Overrun>,
    pub(super) overrun_at: Position,
}

impl Usage {
    pub(super) const fn new(budget: Budget, bytes: usize, longest_text: usize) -> Self {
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
pub(super) fn metered<T>(usage: &Cell<Usage>, work: impl FnOnce() -> T) -> T {
    USAGE.set(usage.get());
    let result = work();
    usage.set(USAGE.with_borrow(|usage| *usage));
    result
}

pub(super) fn budget() -> Budget {
    USAGE.with_borrow(|usage| usage.budget)
}

/// Counts one operation, and says whether the script may go on.
pub(super) fn count_operation() -> bool {
    USAGE.with_borrow_mut(|usage| {
        if usage.operations_left == 0 {
            usage.overrun.get_or_insert(Overrun::Operations);
        }
        usage.operations_left = usage.operations_left.saturating_sub(1);
        usage.overrun.is_none()
    })
}

/// Gives back operations that Rhai counted for our own checks.
pub(super) fn refund_operations(count: u64) {
    USAGE.with_borrow_mut(|usage| usage.operations_left += count);
}

/// Stops the script.
pub(super) fn stop<T>(overrun: Overrun) -> Outcome<T> {
    USAGE.with_borrow_mut(|usage| usage.overrun = usage.overrun.or(Some(overrun)));
    Err(EvalAltResult::ErrorTerminated(Dynamic::UNIT, Position::NONE).into())
}

/// Notes where the script was stopped, since Rhai forgets the place of an error that cannot be caught.
pub(super) fn note_place(position: Position) {
    USAGE.with_borrow_mut(|usage| {
        if usage.overrun.is_some_and(|overrun| overrun != Overrun::Operations) {
            usage.overrun_at = usage.overrun_at.or_else(position);
        }
    });
}

/// Charges for copying or searching so many bytes, or for work that takes as long.
pub(super) fn charge(bytes: usize) -> Outcome<()> {
    let is_covered = USAGE.with_borrow_mut(|usage| {
        let is_covered = bytes <= usage.bytes_left;
        usage.bytes_left = usage.bytes_left.saturating_sub(bytes);
        is_covered
    });
    if is_covered { Ok(()) } else { stop(Overrun::Work) }
}

/// Charges for making or copying a value, and checks it against the limits on any one value.
pub(super) fn charge_value(value: &Dynamic) -> Outcome<Size> {
    if is_scalar(value) {
        return Ok(Size::default());
    }
    let size = Size::of(value);
    charge_size(&size)?;
    Ok(size)
}

/// As [`charge_value`], for a value that has been measured.
pub(super) fn charge_size(size: &Size) -> Outcome<()> {
    if size.depth > MAX_DEPTH {
        return stop(Overrun::Depth);
    }
    if !budget().admits(size) {
        return stop(Overrun::Items);
    }
    note_text(size.longest_text);
    if size.bytes > FREE_BYTES { charge(size.bytes) } else { Ok(()) }
}

/// Charges for work that Rhai does on a text out of our sight, at `rate` for each of its bytes.
///
/// Building a text anew gets slower for each byte as the text grows, and `+=` can grow one past the limit on a value.
pub(super) fn charge_unseen_text(rate: usize) -> Outcome<()> {
    let length = longest_text();
    charge(length.saturating_mul(rate + length / BYTES_PER_RATE_STEP))
}

pub(super) fn longest_text() -> usize {
    USAGE.with_borrow(|usage| usage.longest_text)
}

/// Notes that the script may now have a text of this many bytes.
pub(super) fn note_text(bytes: usize) {
    USAGE.with_borrow_mut(|usage| usage.longest_text = usage.longest_text.max(bytes));
}
