//! An outlet's thread, which drains its queue in batches and retries what fails, with exponential backoff.

use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use greenroom_config::files::printable;

use super::{Dispatch, Outlet, Setback};

const FIRST_RETRY_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_RETRY_PAUSE: Duration = Duration::from_secs(30);
/// How often an outlet with nothing to deliver has its `idle` called.
const IDLE_EVERY: Duration = Duration::from_secs(1);
/// How many bulletins leave the queue for one call of the outlet.
const MAX_BATCH: usize = 64;
/// A pause that a server asks for does not count as a stall, up to this many in a row.
const MAX_EXCUSED_PAUSES: u32 = 3;
/// A longer pause than this counts as a stall, even if the server asked for it.
const LONGEST_EXCUSED_PAUSE: Duration = Duration::from_secs(300);

/// What the thread has done so far.
pub(super) struct Progress {
    pub(super) delivered: u64,
    pub(super) refused: u64,
    /// When the outlet last made progress or got new work. During an excused pause, it is when the pause will end.
    pub(super) active_at: Instant,
    /// Why the latest attempt failed, if it did.
    pub(super) last_error: Option<String>,
    /// Why bulletins were last refused.
    pub(super) refusal: Option<String>,
}

/// The progress, which the outlet's thread writes and the run reads.
#[derive(Clone)]
pub(super) struct SharedProgress(Arc<Mutex<Progress>>);

impl SharedProgress {
    pub(super) fn new() -> Self {
        let progress =
            Progress { delivered: 0, refused: 0, active_at: Instant::now(), last_error: None, refusal: None };
        Self(Arc::new(Mutex::new(progress)))
    }

    pub(super) fn lock(&self) -> MutexGuard<'_, Progress> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The state of an outlet's thread.
pub(super) struct Worker {
    /// The outlet and its groups, as a message names them.
    label: String,
    queue: Receiver<Dispatch>,
    /// Gets a message when the run is over, and is disconnected when nobody waits for the outlet any more.
    run_over: Receiver<()>,
    progress: SharedProgress,
    /// The bulletins that have left the queue and are not yet delivered.
    batch: Vec<Dispatch>,
    retry_pause: Duration,
    pauses_in_a_row: u32,
    has_warned_of_retry: bool,
    is_run_over: bool,
    is_abandoned: bool,
}

impl Worker {
    pub(super) fn new(
        label: String,
        queue: Receiver<Dispatch>,
        run_over: Receiver<()>,
        progress: SharedProgress,
    ) -> Self {
        Self {
            label,
            queue,
            run_over,
            progress,
            batch: Vec::new(),
            retry_pause: FIRST_RETRY_PAUSE,
            pauses_in_a_row: 0,
            has_warned_of_retry: false,
            is_run_over: false,
            is_abandoned: false,
        }
    }

    /// Delivers until the queue is closed and empty, the outlet gives up, or the run abandons it.
    pub(super) fn run(mut self, outlet: &mut impl Outlet) {
        while !self.is_abandoned {
            if self.batch.is_empty() {
                match self.queue.recv_timeout(IDLE_EVERY) {
                    Ok(dispatch) => {
                        self.batch.push(dispatch);
                        self.progress.lock().active_at = Instant::now();
                    }
                    Err(RecvTimeoutError::Disconnected) => return outlet.close(),
                    Err(RecvTimeoutError::Timeout) => match outlet.idle() {
                        Err(Setback::Hopeless(cause)) => return self.give_up(cause),
                        _ => continue,
                    },
                }
            }
            let room = MAX_BATCH - self.batch.len();
            self.batch.extend(self.queue.try_iter().take(room));
            match outlet.deliver(&self.batch) {
                Ok(count) => self.remove_delivered(count),
                Err(Setback::Unfinished) => self.note_progress(),
                Err(Setback::Refused(count, cause)) => self.drop_refused(count, cause),
                Err(Setback::Busy(pause)) => self.pause_as_asked(pause),
                Err(Setback::Down(cause)) => self.back_off(cause),
                Err(Setback::Hopeless(cause)) => return self.give_up(cause),
            }
            self.sleep_unless_run_ends(Duration::ZERO);
        }
    }

    /// Takes bulletins off the front of the batch, logs their `outcome`, and says how many they were. At least one
    /// is taken, so that the queue always moves.
    fn remove(&mut self, count: usize, outcome: &str) -> u64 {
        let count = count.clamp(1, self.batch.len());
        for dispatch in self.batch.drain(..count) {
            dispatch.log(outcome);
        }
        count as u64
    }

    fn remove_delivered(&mut self, count: usize) {
        let delivered = self.remove(count, "delivered a bulletin");
        self.progress.lock().delivered += delivered;
        self.note_progress();
    }

    fn note_progress(&mut self) {
        self.retry_pause = FIRST_RETRY_PAUSE;
        self.pauses_in_a_row = 0;
        let mut progress = self.progress.lock();
        progress.active_at = Instant::now();
        progress.last_error = None;
    }

    fn drop_refused(&mut self, count: usize, cause: String) {
        let is_first = self.progress.lock().refused == 0;
        if is_first {
            self.warn_during_run("has dropped a message", &cause);
        }
        let refused = self.remove(count, "dropped a bulletin that was refused");
        self.note_progress();
        let mut progress = self.progress.lock();
        progress.refused += refused;
        progress.refusal = Some(cause);
    }

    fn pause_as_asked(&mut self, pause: Duration) {
        let pause = pause.max(FIRST_RETRY_PAUSE);
        let started = Instant::now();
        self.pauses_in_a_row = self.pauses_in_a_row.saturating_add(1);
        {
            let mut progress = self.progress.lock();
            let seconds = pause.as_secs_f64().ceil();
            progress.last_error =
                Some(format!("it asked for a pause of {seconds} s; raise `delivery.patience`, or say less"));
            if self.pauses_in_a_row <= MAX_EXCUSED_PAUSES && pause <= LONGEST_EXCUSED_PAUSE {
                progress.active_at = started + pause;
            }
        }
        while started.elapsed() < pause && !self.is_abandoned {
            self.sleep_unless_run_ends(pause.saturating_sub(started.elapsed()));
        }
    }

    /// Pauses before a retry, for twice as long each time. The end of the run cuts the pause short, so that an
    /// outlet that has recovered is not given up untried.
    fn back_off(&mut self, cause: String) {
        if !self.has_warned_of_retry {
            self.has_warned_of_retry = true;
            tracing::warn!("{} will be tried again: {}", self.label, printable(&cause));
        }
        self.progress.lock().last_error = Some(cause);
        let pause = self.retry_pause;
        self.retry_pause = LONGEST_RETRY_PAUSE.min(pause * 2);
        self.sleep_unless_run_ends(pause);
    }

    fn give_up(&mut self, cause: String) {
        self.warn_during_run("has given up", &cause);
        self.progress.lock().last_error = Some(cause);
    }

    /// Warns at once, since the end of a live match can be an hour away. After the end, the run reports every loss.
    fn warn_during_run(&mut self, what: &str, cause: &str) {
        self.sleep_unless_run_ends(Duration::ZERO);
        if !self.is_run_over && !self.is_abandoned {
            tracing::warn!("{} {what}: {}", self.label, printable(cause));
        }
    }

    /// Sleeps for `timeout`, or until the run ends or abandons the outlet.
    fn sleep_unless_run_ends(&mut self, timeout: Duration) {
        match self.run_over.recv_timeout(timeout) {
            Ok(()) => {
                self.is_run_over = true;
                self.retry_pause = FIRST_RETRY_PAUSE;
            }
            Err(RecvTimeoutError::Disconnected) => self.is_abandoned = true,
            Err(RecvTimeoutError::Timeout) => {}
        }
    }
}
