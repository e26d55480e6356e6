//! Stopping in good order.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub(super) fn is_interrupted() -> bool {
    INTERRUPTED.load(Ordering::Relaxed)
}

/// The first Ctrl-C asks for a stop with complete records. A second is for a role that hangs.
pub(super) fn listen() {
    let mut first: Option<Instant> = None;
    let handled = ctrlc::set_handler(move || {
        INTERRUPTED.store(true, Ordering::Relaxed);
        // `timeout` and some terminals deliver one interrupt twice.
        if first.get_or_insert_with(Instant::now).elapsed() > Duration::from_secs(1) {
            crate::links::end_all_processes();
            std::process::exit(130);
        }
    });
    if let Err(error) = handled {
        tracing::warn!("Ctrl-C will end this without its records: {error}");
    }
}

/// Makes a write past the user's limit on file size fail like any other, rather than kill the process.
pub(super) fn survive_file_size_limit() {
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Default::default());
}
