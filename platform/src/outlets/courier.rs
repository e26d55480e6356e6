//! One outlet's queue, and the thread that drains it and tries again when it fails.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender, TryRecvError, TrySendError};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use greenroom_world::{Problem, Span};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Dispatch, Outlet, Setback, Venue};

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
const IDLE_EVERY: Duration = Duration::from_secs(1);
/// How many leave the queue for one call of the outlet.
const MOST_IN_HAND: usize = 64;

/// The keys of `delivery` that every outlet has.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Limits {
    /// How many bulletins may wait. Any more are dropped, and counted.
    queue: usize,
    /// For how long the end of a run waits for the rest to be delivered, in real time. By default 10s, or 1m
    /// for IRC. The console is always waited for.
    patience: Option<Span>,
}

impl Default for Limits {
    fn default() -> Self {
        Self { queue: 16_384, patience: None }
    }
}

impl Limits {
    pub(crate) fn has(key: &str) -> bool {
        ["queue", "patience"].contains(&key)
    }

    pub(crate) fn check(&self) -> Result<(), Problem> {
        Problem::check_range("queue", self.queue, 1..=100_000)?;
        Problem::check_range(
            "patience",
            self.patience.unwrap_or_default(),
            Span::default()..=Span::seconds(86_400),
        )
    }
}

/// The run's end of the queue.
pub(crate) struct Courier {
    queue: Option<SyncSender<Dispatch>>,
    /// Nothing is sent on these. Dropping the first tells the thread to give up, and it drops the second as it ends.
    _keep_going: Sender<()>,
    ended: Receiver<()>,
    progress: Arc<Progress>,
    patience: Option<Duration>,
    sent: u64,
    overflowed: u64,
}

#[derive(Default)]
struct Progress {
    delivered: AtomicU64,
    last_trouble: Mutex<Option<String>>,
}

/// How an outlet did.
pub(super) struct Receipt {
    pub(super) delivered: u64,
    pub(super) undelivered: u64,
    pub(super) cause: String,
}

impl Courier {
    pub(super) fn start<O: Outlet>(config: Arc<O::Config>, venue: Venue, limits: Limits) -> Self {
        let ((queue, waiting), (keep_going, give_up)) = (mpsc::sync_channel(limits.queue), mpsc::channel());
        let ((is_running, ended), progress) = (mpsc::channel::<()>(), Arc::new(Progress::default()));
        let round = Round { waiting, give_up, progress: progress.clone() };
        let started = thread::Builder::new().name("outlet".into()).spawn(move || {
            round.run(&mut O::new(&config, &venue));
            drop(is_running);
        });
        started.err().into_iter().for_each(|error| progress.note(error.to_string()));
        let patience = limits.patience.map(|span| Duration::from_secs_f64(span.as_seconds())).or(O::PATIENCE);
        Self {
            queue: Some(queue),
            _keep_going: keep_going,
            ended,
            progress,
            patience,
            sent: 0,
            overflowed: 0,
        }
    }

    /// It never waits. What a full queue refuses shows in the receipt.
    pub(super) fn send(&mut self, dispatch: Dispatch) {
        self.sent += 1;
        let refusal = self
            .queue
            .as_ref()
            .and_then(|queue| queue.try_send(Dispatch { number: self.sent, ..dispatch }).err());
        self.overflowed += u64::from(matches!(refusal, Some(TrySendError::Full(_))));
    }

    pub(super) fn close_queue(&mut self) {
        self.queue = None;
    }

    /// Waits until all is delivered, or until its patience, counted from `since`, runs out.
    pub(super) fn finish(self, since: Instant) -> Receipt {
        let is_late = match self.patience {
            Some(patience) => {
                self.ended.recv_timeout(patience.saturating_sub(since.elapsed()))
                    == Err(RecvTimeoutError::Timeout)
            }
            None => self.ended.recv().is_ok(),
        };
        let delivered = self.progress.delivered.load(Ordering::SeqCst);
        let trouble = self.progress.last_trouble.lock().unwrap_or_else(PoisonError::into_inner).take();
        let cause = match (trouble, is_late) {
            _ if self.overflowed == self.sent - delivered => {
                "its queue was full; raise `delivery.queue`".into()
            }
            (Some(trouble), _) => trouble,
            (None, true) if delivered == 0 => {
                "it had not answered yet; check its keys, or raise `delivery.patience`".into()
            }
            (None, true) => {
                "it was still busy; raise `delivery.patience`, or slow the run with --speed".into()
            }
            (None, false) => "it crashed".into(),
        };
        Receipt { delivered, undelivered: self.sent - delivered, cause }
    }
}

impl Progress {
    fn note(&self, trouble: String) {
        *self.last_trouble.lock().unwrap_or_else(PoisonError::into_inner) = Some(trouble);
    }
}

/// The thread's end of the queue.
struct Round {
    waiting: Receiver<Dispatch>,
    give_up: Receiver<()>,
    progress: Arc<Progress>,
}

impl Round {
    fn run(&self, outlet: &mut impl Outlet) {
        let (mut in_hand, mut pause, mut has_warned) = (Vec::new(), FIRST_PAUSE, false);
        // A success shows that other trouble is over, but what was refused stays so.
        let mut refusal: Option<String> = None;
        while self.give_up.try_recv() != Err(TryRecvError::Disconnected) {
            if in_hand.is_empty() {
                match self.waiting.recv_timeout(IDLE_EVERY) {
                    Ok(dispatch) => in_hand.push(dispatch),
                    Err(RecvTimeoutError::Disconnected) => return outlet.close(),
                    Err(RecvTimeoutError::Timeout) => match outlet.idle() {
                        Err(Setback::Hopeless(cause)) => return self.progress.note(cause),
                        _ => continue,
                    },
                }
            }
            in_hand.extend(self.waiting.try_iter().take(MOST_IN_HAND - in_hand.len()));
            let (done, wait) = match outlet.deliver(&in_hand) {
                Ok(count) => {
                    let count = count.clamp(1, in_hand.len());
                    self.progress.delivered.fetch_add(count as u64, Ordering::SeqCst);
                    *self.progress.last_trouble.lock().unwrap_or_else(PoisonError::into_inner) =
                        refusal.clone();
                    pause = FIRST_PAUSE;
                    (count, Duration::ZERO)
                }
                Err(Setback::Busy(wait)) => {
                    self.progress.note("it asked for a pause; raise `delivery.patience`, or say less".into());
                    (0, wait.max(FIRST_PAUSE))
                }
                Err(Setback::Down(cause)) => {
                    if !std::mem::replace(&mut has_warned, true) {
                        tracing::warn!("an outlet will be tried again: {}", crate::files::printable(&cause));
                    }
                    self.progress.note(cause);
                    let wait = pause;
                    pause = LONGEST_PAUSE.min(pause * 2);
                    (0, wait)
                }
                Err(Setback::Refused(count, cause)) => {
                    self.progress.note(refusal.insert(cause).clone());
                    (count.clamp(1, in_hand.len()), Duration::ZERO)
                }
                Err(Setback::Hopeless(cause)) => return self.progress.note(cause),
            };
            in_hand.drain(..done);
            let _ = self.give_up.recv_timeout(wait);
        }
    }
}
