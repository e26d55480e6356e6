//! Catching a panic in code that is not ours: a user's role, or a library that is given a corrupt file.
//!
//! actix's `Supervisor` does not restart an actor that panics, and the tick would wait for its answer for ever.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

thread_local! {
    /// Whether this thread is inside [`guarded`].
    static GUARDING: Cell<bool> = const { Cell::new(false) };
    /// The source location of the last panic that was caught, which only the panic hook is told.
    static PANICKED_AT: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// Runs `work`, and turns a panic into its message and source location instead of printing it.
pub fn guarded<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    static HOOK: Once = Once::new();
    HOOK.call_once(install_panic_hook);

    let was_guarding = GUARDING.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    GUARDING.set(was_guarding);
    result.map_err(|payload| describe_panic(payload.as_ref()))
}

fn install_panic_hook() {
    let previous_hook = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if GUARDING.get() {
            PANICKED_AT.set(info.location().map(ToString::to_string));
        } else {
            previous_hook(info);
        }
    }));
}

fn describe_panic(payload: &(dyn Any + Send)) -> String {
    let message = if let Some(text) = payload.downcast_ref::<&str>() {
        text
    } else if let Some(text) = payload.downcast_ref::<String>() {
        text.as_str()
    } else {
        "no message"
    };
    match PANICKED_AT.take() {
        Some(location) => format!("panicked at {location}: {message}"),
        None => format!("panicked: {message}"),
    }
}
