//! The run's end of an outlet's queue, which decides how long the run waits for the outlet.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender, TrySendError};
use std::thread;
use std::time::{Duration, Instant};

use super::interrupt::is_interrupted;
use super::worker::{SharedProgress, Worker};
use super::{Dispatch, Limits, Outlet, Venue};

/// How often a waiting run looks at the outlet's progress, and for an interrupt.
const POLL: Duration = Duration::from_millis(10);
/// A shorter wait is not worth a message.
const FIRST_NOTICE_AFTER: Duration = Duration::from_secs(1);
const NOTICE_EVERY: Duration = Duration::from_secs(30);
/// Lets the last lines of an interrupted run out. A second Ctrl-C ends the program only after this long.
const GRACE_AFTER_INTERRUPT: Duration = Duration::from_secs(1);

pub(crate) struct Courier {
    /// The outlet and its groups, as a message names them.
    label: String,
    queue: Option<SyncSender<Dispatch>>,
    /// A message tells the thread that the run is over. Dropping this tells it to give up.
    run_over: Sender<()>,
    /// The thread drops the other end as it ends.
    ended: Receiver<()>,
    progress: SharedProgress,
    limits: Limits,
    /// How long the outlet may go without progress before it is taken for dead.
    stall_limit: Option<Duration>,
    sent: u64,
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
        is_interrupted()
            && self.interrupted_at.get_or_insert_with(Instant::now).elapsed() >= GRACE_AFTER_INTERRUPT
    }
}

/// Why the wait for an outlet ended.
enum Ending {
    ThreadEnded,
    Interrupted,
    OutOfPatience,
    Stalled,
}

/// How an outlet did.
pub(crate) struct Receipt {
    pub(crate) delivered: u64,
    pub(crate) undelivered: u64,
    /// Why some bulletins were not delivered.
    pub(crate) causes: Vec<String>,
}

impl Courier {
    pub(crate) fn start<O: Outlet>(
        config: Arc<O::Config>,
        label: String,
        venue: Venue,
        limits: Limits,
    ) -> Self {
        let (queue, waiting) = mpsc::sync_channel(limits.queue());
        let (run_over, hears_run_over) = mpsc::channel();
        let (is_running, ended) = mpsc::channel::<()>();
        let progress = SharedProgress::new();
        let stall_limit = O::PATIENCE.map(|patience| patience + O::longest_attempt(&config));
        let worker = Worker::new(label.clone(), waiting, hears_run_over, progress.clone());
        let started = thread::Builder::new().name("outlet".into()).spawn(move || {
            worker.run(&mut O::new(&config, &venue));
            drop(is_running);
        });
        if let Err(error) = started {
            progress.lock().trouble = Some(error.to_string());
        }
        Self {
            label,
            queue: Some(queue),
            run_over,
            ended,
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
            thread::sleep(POLL);
        }
    }

    pub(crate) fn close_queue(&mut self) {
        self.queue = None;
        // This fails only if the thread has ended already.
        let _ = self.run_over.send(());
    }

    /// Waits for the rest to be delivered, and then abandons the thread.
    pub(crate) fn finish(self, wait: &mut FinalWait) -> Receipt {
        let ending = self.wait_for_thread(wait);
        let progress = self.progress.lock();
        let undelivered = self.sent - progress.delivered;
        let mut causes = Vec::new();
        if let Some(refusal) = &progress.refusal {
            causes.push(refusal.clone());
        }
        if undelivered > progress.refused + self.overflowed {
            let cause = match (ending, &progress.trouble) {
                (Ending::Interrupted, _) => "the wait was interrupted",
                (_, Some(trouble)) => trouble,
                (Ending::ThreadEnded, None) => "it crashed",
                (Ending::Stalled, None) => "it did not answer; check its keys, or set `delivery.patience`",
                (Ending::OutOfPatience, None) => {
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

    fn wait_for_thread(&self, wait: &mut FinalWait) -> Ending {
        let mut next_notice = Instant::now() + FIRST_NOTICE_AFTER;
        while self.ended.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
            if wait.is_cancelled() {
                return Ending::Interrupted;
            }
            let waited = wait.started.elapsed();
            if let Some(patience) = self.limits.patience() {
                if waited >= patience {
                    return Ending::OutOfPatience;
                }
            } else if self.is_stalled() && self.stall_limit.is_some_and(|limit| waited >= limit) {
                return Ending::Stalled;
            }
            if Instant::now() >= next_notice {
                next_notice = Instant::now() + NOTICE_EVERY;
                self.say_what_is_left();
            }
        }
        Ending::ThreadEnded
    }

    fn is_stalled(&self) -> bool {
        self.stall_limit.is_some_and(|limit| self.progress.lock().active_at.elapsed() >= limit)
    }

    /// The console has no stall limit. It waits for its reader, whose pager a message would write over.
    fn announces_waits(&self) -> bool {
        self.stall_limit.is_some()
    }

    fn say_what_is_left(&self) {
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
