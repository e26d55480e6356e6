//! Handling Ctrl-C and other signals, so that a command stops with its records complete.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

/// `timeout` and some terminals deliver one interrupt twice, so a second counts only after this long.
const DEBOUNCE: Duration = Duration::from_secs(1);
/// What a shell gives for a program that Ctrl-C ended.
const INTERRUPTED_STATUS: i32 = 130;

static FIRST_INTERRUPT: OnceLock<Instant> = OnceLock::new();

/// Whether the user has asked the program to stop.
pub(super) fn is_interrupted() -> bool {
    FIRST_INTERRUPT.get().is_some()
}

/// Installs the handlers. The first Ctrl-C asks for a stop with complete records, and a second exits at once, for
/// when a role hangs.
pub(super) fn listen() {
    if let Err(error) = ctrlc::set_handler(interrupt) {
        tracing::warn!("Ctrl-C will end this without its records: {error}");
    }
    #[cfg(unix)]
    if let Err(error) = listen_for_termination() {
        tracing::warn!("`kill` will end this without its records: {error}");
    }
}

fn interrupt() {
    if FIRST_INTERRUPT.get_or_init(Instant::now).elapsed() > DEBOUNCE {
        greenroom_net::process::end_all_processes();
        std::process::exit(INTERRUPTED_STATUS);
    }
}

#[cfg(unix)]
fn listen_for_termination() -> std::io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGTERM};

    let mut signals = signal_hook::iterator::Signals::new([SIGTERM])?;
    // `nohup` works by having SIGHUP ignored, which a handler would undo.
    if is_ignored(SIGHUP) == Some(false) {
        signals.add_signal(SIGHUP)?;
    }
    std::thread::Builder::new().spawn(move || {
        for _ in signals.forever() {
            interrupt();
        }
    })?;
    Ok(())
}

/// Whether the process ignores a signal. `None` except on Linux, since the portable way to ask needs `unsafe`.
#[cfg(unix)]
fn is_ignored(signal: i32) -> Option<bool> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?;
    let mask = u128::from_str_radix(mask.trim(), 16).ok()?;
    Some(mask & (1 << (signal - 1)) != 0)
}

/// Makes a write past the user's limit on file size fail like any other, rather than kill the process.
pub(super) fn survive_file_size_limit() {
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Default::default());
}
