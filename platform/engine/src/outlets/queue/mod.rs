//! The run's end of an outlet's queue, which decides how long the run waits for the outlet.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender, TrySendError};
use std::thread;
use std::time::{Duration, Instant};

use super::interrupt::is_interrupted;
use super::worker::{SharedProgress, Worker};
use super::{Dispatch, Limits, Outlet, Venue};

/// How often a waiting run looks at the outlet's progress, and for an interrupt.
const POLL_INTERVAL: Duration = Duration::from_millis(10);
/// The user is told that the run is waiting after this long, and then every `NOTICE_EVERY`.
const FIRST_NOTICE_AFTER: Duration = Duration::from_secs(1);
const NOTICE_EVERY: Duration = Duration::from_secs(30);
/// Lets the last lines of an interrupted run out. A second Ctrl-C ends the program only after this long.
const GRACE_AFTER_INTERRUPT: Duration = Duration::from_secs(1);

/// A running outlet, as the run sees it: a bounded queue, and the progress of the thread that drains it.
pub(crate) struct OutletQueue {
    /// The outlet and its groups, as a message names them.
    label: String,
    /// `None` once the queue is closed.
    queue: Option<SyncSender<Dispatch>>,
    /// A message tells the thread that the run is over. Dropping this tells it to give up.
    run_over: Sender<()>,
    /// The thread drops the other end as it ends.
    thread_ended: Receiver<()>,
    progress: SharedProgress,
    limits: Limits,
    /// How long the outlet may go without progress before it is taken for dead.
    stall_limit: Option<Duration>,
    /// All the bulletins that the run has given, including those that overflowed.
    sent: u64,
    /// The bulletins that were dropped because the queue was full.
    overflowed: u64,
    has_slowed_the_run: bool,
}

/// The wait at the end of a run, which all its outlets share.
pub(crate) struct FinalWait {
    started: Instant,
    interrupted_at: Option<Instant>,
}

impl FinalWait {
    pub(crate) fn start() -> Self {
        Self { started: Instant::now(), interrupted_at: None }
    }

    fn is_cancelled(&mut self) -> bool {
        if !is_interrupted() {
            return false;
        }
        let interrupted_at = self.interrupted_at.get_or_insert_with(Instant::now);
        interrupted_at.elapsed() >= GRACE_AFTER_INTERRUPT
    }
}

/// Why the wait for an outlet ended.
enum WaitEnd {
    ThreadEnded,
    Interrupted,
    OutOfPatience,
    Stalled,
}

/// How many of an outlet's bulletins got through.
pub(crate) struct Receipt {
    pub(crate) delivered: u64,
    pub(crate) undelivered: u64,
    /// Why some bulletins were not delivered.
    pub(crate) causes: Vec<String>,
}

impl OutletQueue {
    /// Starts the outlet's thread, which logs within the current span.
    pub(crate) fn start<O: Outlet>(
        config: Arc<O::Config>,
        label: String,
        venue: Venue,
        limits: Limits,
    ) -> Self {
        let (queue, queue_receiver) = mpsc::sync_channel(limits.queue());
        let (run_over, run_over_receiver) = mpsc::channel();
        let (is_running, thread_ended) = mpsc::channel::<()>();
        let progress = SharedProgress::new();
        let stall_limit = O::PATIENCE.map(|patience| patience + O::longest_attempt(&config));
        let worker = Worker::new(label.clone(), queue_receiver, run_over_receiver, progress.clone());
        let span = tracing::Span::current();
        let started = thread::Builder::new().name("outlet".into()).spawn(move || {
            let _in_span = span.enter();
            worker.run(&mut O::new(&config, &venue));
            drop(is_running);
        });
        if let Err(error) = started {
            progress.lock().last_error = Some(error.to_string());
        }
        Self {
            label,
            queue: Some(queue),
            run_over,
            thread_ended,
            progress,
            limits,
            stall_limit,
            sent: 0,
            overflowed: 0,
            has_slowed_the_run: false,
        }
    }

    /// Queues a bulletin. If the queue is full, it waits for room while the outlet is still delivering.
    pub(crate) fn send(&mut self, mut dispatch: Dispatch) {
        self.sent += 1;
        dispatch.number = self.sent;
        let Some(queue) = &self.queue else { return };
        while let Err(TrySendError::Full(returned)) = queue.try_send(dispatch) {
            if self.limits.allows_dropping() || self.is_stalled() || is_interrupted() {
                returned.log("dropped a bulletin, since the queue is full");
                self.overflowed += 1;
                return;
            }
            if !self.has_slowed_the_run && self.announces_waits() {
                self.has_slowed_the_run = true;
                tracing::warn!(
                    "the match slows down to the pace of {}, whose queue is full; \
                     to drop bulletins instead, set `delivery.queue`",
                    self.label
                );
            }
            dispatch = returned;
            thread::sleep(POLL_INTERVAL);
        }
    }

    /// Tells the outlet's thread that no more bulletins will come.
    pub(crate) fn close(&mut self) {
        self.queue = None;
        // This fails only if the thread has ended already.
        let _ = self.run_over.send(());
    }

    /// Waits for the rest to be delivered, and then abandons the thread.
    pub(crate) fn finish(self, wait: &mut FinalWait) -> Receipt {
        let wait_end = self.wait_for_thread(wait);
        let progress = self.progress.lock();
        let undelivered = self.sent - progress.delivered;
        let mut causes = Vec::new();
        if let Some(refusal) = &progress.refusal {
            causes.push(refusal.clone());
        }
        if undelivered > progress.refused + self.overflowed {
            let cause = match (wait_end, &progress.last_error) {
                (WaitEnd::Interrupted, _) => "the wait was interrupted",
                (_, Some(last_error)) => last_error,
                (WaitEnd::ThreadEnded, None) => "it crashed",
                (WaitEnd::Stalled, None) => "it did not answer; check its keys, or set `delivery.patience`",
                (WaitEnd::OutOfPatience, None) => {
                    "it was still busy; raise or remove `delivery.patience`, or slow the run with --speed"
                }
            };
            causes.push(cause.to_owned());
        }
        if self.overflowed > 0 {
            causes.push("its queue was full; raise `delivery.queue`".to_owned());
        }
        Receipt { delivered: progress.delivered, undelivered, causes }
    }

    fn wait_for_thread(&self, wait: &mut FinalWait) -> WaitEnd {
        let mut next_notice = Instant::now() + FIRST_NOTICE_AFTER;
        while self.thread_ended.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
            if wait.is_cancelled() {
                return WaitEnd::Interrupted;
            }
            let waited = wait.started.elapsed();
            if let Some(patience) = self.limits.patience() {
                if waited >= patience {
                    return WaitEnd::OutOfPatience;
                }
            } else if self.is_stalled() && self.stall_limit.is_some_and(|limit| waited >= limit) {
                return WaitEnd::Stalled;
            }
            if Instant::now() >= next_notice {
                next_notice = Instant::now() + NOTICE_EVERY;
                self.warn_of_backlog();
            }
        }
        WaitEnd::ThreadEnded
    }

    fn is_stalled(&self) -> bool {
        self.stall_limit.is_some_and(|limit| self.progress.lock().active_at.elapsed() >= limit)
    }

    /// False for the console, which has no stall limit. It waits for a pager, which a warning would write over.
    fn announces_waits(&self) -> bool {
        self.stall_limit.is_some()
    }

    fn warn_of_backlog(&self) {
        let left = {
            let progress = self.progress.lock();
            self.sent - self.overflowed - progress.delivered - progress.refused
        };
        if left > 0 && self.announces_waits() && !is_interrupted() {
            tracing::warn!(
                "waiting for {} to deliver {left} more of {} bulletins; Ctrl-C ends the wait and keeps the records",
                self.label,
                self.sent
            );
        }
    }
}

#[cfg(test)]
mod tests;
