//! The variables that closures have captured.
//!
//! Captured variables are shared and not copied, so they can form cycles, and chains of any length, that no size
//! accounts for. They therefore last only as long as one call from the platform, and nothing may follow them:
//! [`refuse`] guards the places where Rhai would.

use std::cell::RefCell;

use rhai::{Dynamic, FnPtr};

use crate::meter::{ScriptResult, charge};
use crate::size::Size;

/// What is charged for keeping one captured variable until the call ends.
const CAPTURE_BYTES: usize = 256;

thread_local! {
    /// The variables that have been captured in this call.
    static CAPTURED: RefCell<Vec<Dynamic>> = const { RefCell::new(Vec::new()) };
}

/// Notes the variables of a closure that has just been made, and charges for them.
pub(crate) fn note(closure: &Dynamic) -> ScriptResult<()> {
    let Some(closure) = closure.read_lock::<FnPtr>() else { return Ok(()) };
    CAPTURED.with_borrow_mut(|captured| captured.extend(closure.iter_curry().cloned()));
    charge(CAPTURE_BYTES * closure.curry().len())
}

/// Whether a variable has been captured in this call.
pub(crate) fn any() -> bool {
    CAPTURED.with_borrow(|captured| !captured.is_empty())
}

/// Fails if a value holds a closure with captured variables. `action` completes "cannot be".
pub(crate) fn refuse(size: &Size, action: &str) -> ScriptResult<()> {
    if size.has_captures {
        return Err(format!("a value that holds a closure cannot be {action}; leave the closure out").into());
    }
    Ok(())
}

/// Empties every captured variable that is not in use at this moment, which breaks the cycles among them.
pub(crate) fn release() {
    CAPTURED.with_borrow_mut(|captured| {
        // All are emptied before any is dropped, since dropping a chain of closures would recurse.
        let mut in_use = Vec::new();
        for variable in captured.iter_mut() {
            let was_emptied = variable.write_lock::<Dynamic>().map(|mut value| value.take()).is_some();
            if !was_emptied {
                in_use.push(variable.clone());
            }
        }
        *captured = in_use;
    });
}
