//! Catching a role's panic. actix's `Supervisor` does not restart an actor that panics, and the tick
//! would wait for its answer for ever.

use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

thread_local! {
    static GUARDING: Cell<bool> = const { Cell::new(false) };
    static PANICKED_AT: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// Runs `work`, and turns a panic into its message and place instead of printing it.
pub fn guarded<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| match GUARDING.get() {
            true => PANICKED_AT.set(info.location().map(ToString::to_string)),
            false => usual(info),
        }));
    });

    let was_guarding = GUARDING.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    GUARDING.set(was_guarding);
    result.map_err(|payload| {
        let text =
            payload.downcast_ref::<&str>().copied().or(payload.downcast_ref::<String>().map(String::as_str));
        let place = PANICKED_AT.take().map(|place| format!(" at {place}")).unwrap_or_default();
        format!("panicked{place}: {}", text.unwrap_or("no message"))
    })
}
