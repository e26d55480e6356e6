//! How outlets learn that the user has asked the program to stop.

use std::sync::OnceLock;

/// There is one for the process, because a signal is sent to the whole process.
static IS_INTERRUPTED: OnceLock<fn() -> bool> = OnceLock::new();

/// Makes every run stop waiting for its outlets once `is_interrupted` returns true.
pub fn stop_waiting_when(is_interrupted: fn() -> bool) {
    IS_INTERRUPTED.get_or_init(|| is_interrupted);
}

pub(super) fn is_interrupted() -> bool {
    IS_INTERRUPTED.get().is_some_and(|is_interrupted| is_interrupted())
}
