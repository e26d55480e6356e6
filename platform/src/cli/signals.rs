//! Stopping in good order.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

/// `timeout` and some terminals deliver one interrupt twice, so a second counts only after this long.
const ECHO_TIME: Duration = Duration::from_secs(1);
/// What a shell gives for a program that Ctrl-C ended.
const INTERRUPTED_STATUS: i32 = 130;

static FIRST_INTERRUPT: OnceLock<Instant> = OnceLock::new();

pub(super) fn is_interrupted() -> bool {
    FIRST_INTERRUPT.get().is_some()
}

/// The first Ctrl-C asks for a stop with complete records. A second is for a role that hangs.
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
    if FIRST_INTERRUPT.get_or_init(Instant::now).elapsed() > ECHO_TIME {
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

/// `None` on a system other than Linux, since the portable way to ask needs `unsafe`.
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
