//! The two queues between a client's socket and the run: commands in, text out.
//!
//! Both are bounded, and sending never waits, so no client can slow the run or make it use more memory.

use std::collections::VecDeque;
use std::fmt::Display;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use greenroom_world::AgentId;
use tokio::sync::Notify;

use super::command::{Command, Init};
use super::wire::Lines;

/// A client with more than this unsent misses batches.
const BEHIND_BYTES: usize = 64 << 10;
/// A client with more than this unsent misses all other messages too.
const MAX_UNSENT_BYTES: usize = 4 * BEHIND_BYTES;
const MAX_INPUT_BYTES_PER_SECOND: usize = 1 << 20;
/// Each batch allows the client this much more input, since a run in lock-step may have many batches a second.
const EXTRA_INPUT_BYTES_PER_BATCH: usize = 16 << 10;
/// The client JavaBot fails on a batch that comes before it has started its own thread.
const FIRST_BATCH_DELAY: Duration = Duration::from_millis(400);
const MAX_QUEUED_NOTES: usize = 64;

/// One client, as both the network thread and the run see it.
#[derive(Default)]
pub(super) struct Connection {
    state: Mutex<State>,
    output_ready: Notify,
    input_ready: Notify,
}

#[derive(Default)]
struct State {
    handshake: Handshake,
    commands: VecDeque<Command>,
    unsent: String,
    /// Notes for the wire log. `None` if there is no log.
    notes: Option<Vec<String>>,
    input_window: Option<InputWindow>,
    is_closing: bool,
    is_live: bool,
}

#[derive(Default)]
enum Handshake {
    #[default]
    AwaitingInit,
    AwaitingAdmission {
        init: Init,
        since: Instant,
    },
    Joined(AgentId),
}

/// The input of the current second, for a fixed-window rate limit.
struct InputWindow {
    start: Instant,
    bytes: usize,
}

/// What the socket is to write next.
pub(super) struct Output {
    pub(super) text: String,
    /// For the wire log only.
    pub(super) notes: Vec<String>,
    /// Whether to close the socket afterwards.
    pub(super) is_last: bool,
}

impl Connection {
    pub(super) const MAX_COMMANDS: usize = 256;

    pub(super) fn new(greeting: &Lines, is_logged: bool) -> Self {
        let state = State {
            unsent: greeting.as_str().to_owned(),
            notes: is_logged.then(Vec::new),
            ..State::default()
        };
        Self { state: Mutex::new(state), ..Self::default() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Queues lines for the client, or drops them if it is too far behind.
    pub(super) fn send(&self, lines: &Lines) {
        let mut state = self.state();
        if !lines.as_str().is_empty() && !state.is_closing && state.unsent.len() <= MAX_UNSENT_BYTES {
            state.unsent.push_str(lines.as_str());
            self.output_ready.notify_one();
        }
    }

    /// Whether the client reads fast enough to be sent another batch.
    pub(super) fn is_keeping_up(&self) -> bool {
        self.state().unsent.len() <= BEHIND_BYTES
    }

    /// Like [`Self::send`], and raises the client's input limit so that it can answer.
    pub(super) fn send_batch(&self, lines: &Lines) {
        if let Some(window) = &mut self.state().input_window {
            window.bytes = window.bytes.saturating_sub(EXTRA_INPUT_BYTES_PER_BATCH);
        }
        self.send(lines);
    }

    /// Adds a note to the wire log, if there is one.
    pub(super) fn log_note(&self, text: impl Display) {
        if let Some(notes) = &mut self.state().notes
            && notes.len() < MAX_QUEUED_NOTES
        {
            notes.push(text.to_string());
            self.output_ready.notify_one();
        }
    }

    /// Closes at the end of the game, with `FIN`.
    pub(super) fn finish(&self) {
        let mut lines = Lines::default();
        lines.add("FIN");
        self.close_after(&lines);
    }

    /// Disconnects the client, and tells it why.
    pub(super) fn disconnect(&self, reason: &str) {
        if let Some(agent) = self.agent()
            && !self.is_closing()
        {
            tracing::warn!("the bot {agent} is disconnected: {reason}");
        }
        let mut lines = Lines::default();
        lines.announce(format_args!("Disconnected: {reason}."));
        lines.add("FIN");
        self.close_after(&lines);
    }

    /// Closes because the socket has.
    pub(super) fn close(&self) {
        self.close_after(&Lines::default());
    }

    fn close_after(&self, last_lines: &Lines) {
        let mut state = self.state();
        if !state.is_closing {
            state.is_closing = true;
            state.unsent.push_str(last_lines.as_str());
        }
        self.output_ready.notify_one();
        self.input_ready.notify_one();
    }

    pub(super) fn is_closing(&self) -> bool {
        self.state().is_closing
    }

    pub(super) async fn next_output(&self) -> Output {
        loop {
            if let Some(output) = self.take_output() {
                return output;
            }
            self.output_ready.notified().await;
        }
    }

    fn take_output(&self) -> Option<Output> {
        let mut state = self.state();
        let notes = state.notes.as_mut().map(std::mem::take).unwrap_or_default();
        if !state.is_closing && state.unsent.is_empty() && notes.is_empty() {
            return None;
        }
        Some(Output { text: std::mem::take(&mut state.unsent), notes, is_last: state.is_closing })
    }

    /// Counts bytes that have been read. Returns whether the client is still within its rate limit.
    pub(super) fn count_input(&self, bytes: usize) -> bool {
        let mut state = self.state();
        let mut window = match state.input_window.take() {
            Some(window) if window.start.elapsed() < Duration::from_secs(1) => window,
            _ => InputWindow { start: Instant::now(), bytes: 0 },
        };
        window.bytes += bytes;
        let is_within_limit = window.bytes <= MAX_INPUT_BYTES_PER_SECOND;
        state.input_window = Some(window);
        is_within_limit
    }

    /// Queues a command. A full queue loses its oldest, since a later command usually replaces an earlier one.
    pub(super) fn add_command(&self, command: Command) {
        let mut state = self.state();
        if state.commands.len() == Self::MAX_COMMANDS {
            state.commands.pop_front();
            state.is_live = true;
        }
        state.commands.push_back(command);
        self.input_ready.notify_one();
    }

    pub(super) fn take_command(&self) -> Option<Command> {
        self.state().commands.pop_front()
    }

    /// Waits for a command. `None` once the connection has closed and the queue is empty.
    pub(super) async fn next_command(&self) -> Option<Command> {
        loop {
            // Read first, so that a command which comes just before the close is not missed.
            let is_closing = self.is_closing();
            let command = self.take_command();
            if command.is_some() || is_closing {
                return command;
            }
            self.input_ready.notified().await;
        }
    }

    /// Notes that real time has affected what the bot did, so that the run is not reproducible.
    pub(super) fn mark_live(&self) {
        self.state().is_live = true;
    }

    /// Whether real time has affected what the bot did.
    pub(super) fn is_live(&self) -> bool {
        self.state().is_live
    }

    /// Records the client's `INIT`. A second one is ignored.
    pub(super) fn receive_init(&self, init: Init) {
        let mut state = self.state();
        if matches!(state.handshake, Handshake::AwaitingInit) {
            state.handshake = Handshake::AwaitingAdmission { init, since: Instant::now() };
        }
    }

    pub(super) fn has_sent_init(&self) -> bool {
        !matches!(self.state().handshake, Handshake::AwaitingInit)
    }

    /// The client's `INIT`, from when it is ready to be admitted until it has been.
    pub(super) fn pending_init(&self) -> Option<Init> {
        let state = self.state();
        let Handshake::AwaitingAdmission { init, since } = &state.handshake else { return None };
        if state.is_closing || since.elapsed() < FIRST_BATCH_DELAY {
            return None;
        }
        Some(init.clone())
    }

    pub(super) fn join_as(&self, agent: AgentId) {
        self.state().handshake = Handshake::Joined(agent);
    }

    /// The client's agent, once it has been admitted.
    pub(super) fn agent(&self) -> Option<AgentId> {
        match self.state().handshake {
            Handshake::Joined(agent) => Some(agent),
            _ => None,
        }
    }
}
