//! What a socket and the run share. Both ways are bounded, and the run never waits to send.

use std::collections::VecDeque;
use std::fmt::Display;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use greenroom_world::AgentId;
use tokio::sync::Notify;

use super::command::{Command, Init};
use super::wire::Lines;

/// With more than this unsent, a client misses batches; with four times as much, other messages too.
const BEHIND_BYTES: usize = 64 << 10;
const FLOOD_BYTES_PER_SECOND: usize = 1 << 20;
/// On top of that, for a fast run in lock-step.
const BYTES_PER_BATCH: usize = 16 << 10;
/// JavaBot fails on a batch that comes before it has started its own thread.
const FIRST_BATCH_AFTER: Duration = Duration::from_millis(400);
const MAX_REMARKS: usize = 64;

#[derive(Default)]
pub(super) struct Connection {
    state: Mutex<State>,
    has_output: Notify,
    has_input: Notify,
}

#[derive(Default)]
struct State {
    progress: Progress,
    commands: VecDeque<Command>,
    unsent: String,
    /// For the wire log, if there is one.
    remarks: Option<Vec<String>>,
    /// How much has come, since when.
    intake: Option<(usize, Instant)>,
    is_closing: bool,
    is_live: bool,
}

#[derive(Default)]
enum Progress {
    #[default]
    Greeted,
    Applied(Init, Instant),
    Joined(AgentId),
}

/// What the socket is to do next.
pub(super) struct Output {
    pub(super) text: String,
    pub(super) remarks: Vec<String>,
    pub(super) is_last: bool,
}

impl Connection {
    pub(super) const MAX_COMMANDS: usize = 256;

    pub(super) fn new(greeting: &Lines, is_logged: bool) -> Self {
        let state =
            State { unsent: greeting.0.clone(), remarks: is_logged.then(Vec::new), ..State::default() };
        Self { state: Mutex::new(state), ..Self::default() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn send(&self, lines: &Lines) {
        let mut state = self.state();
        if !lines.0.is_empty() && !state.is_closing && state.unsent.len() <= 4 * BEHIND_BYTES {
            state.unsent.push_str(&lines.0);
            self.has_output.notify_one();
        }
    }

    pub(super) fn is_keeping_up(&self) -> bool {
        self.state().unsent.len() <= BEHIND_BYTES
    }

    pub(super) fn send_batch(&self, lines: &Lines) {
        self.state().intake.iter_mut().for_each(|(bytes, _)| *bytes = bytes.saturating_sub(BYTES_PER_BATCH));
        self.send(lines);
    }

    /// Adds a note to the wire log.
    pub(super) fn remark(&self, text: impl Display) {
        if let Some(remarks) = self.state().remarks.as_mut().filter(|remarks| remarks.len() < MAX_REMARKS) {
            remarks.push(text.to_string());
            self.has_output.notify_one();
        }
    }

    /// Ends with `FIN`, after whatever is unsent.
    pub(super) fn finish(&self) {
        self.close_with(|lines| drop(lines.add("FIN")));
    }

    pub(super) fn turn_away(&self, why: &str) {
        if let Some(agent) = self.agent().filter(|_| !self.is_closing()) {
            tracing::warn!("the bot {agent} is disconnected: {why}");
        }
        self.close_with(|lines| {
            lines.announce(format_args!("Disconnected: {why}."));
            lines.add("FIN");
        });
    }

    /// The client has gone, or has no more to say.
    pub(super) fn close(&self) {
        self.close_with(|_| ());
    }

    fn close_with(&self, last_words: impl FnOnce(&mut Lines)) {
        let mut state = self.state();
        if !std::mem::replace(&mut state.is_closing, true) {
            let mut lines = Lines(std::mem::take(&mut state.unsent));
            last_words(&mut lines);
            state.unsent = lines.0;
        }
        self.has_output.notify_one();
        self.has_input.notify_one();
    }

    pub(super) fn is_closing(&self) -> bool {
        self.state().is_closing
    }

    pub(super) async fn next_output(&self) -> Output {
        loop {
            {
                let state = &mut *self.state();
                let remarks = state.remarks.as_mut().map(std::mem::take).unwrap_or_default();
                if state.is_closing || !state.unsent.is_empty() || !remarks.is_empty() {
                    return Output {
                        text: std::mem::take(&mut state.unsent),
                        remarks,
                        is_last: state.is_closing,
                    };
                }
            }
            self.has_output.notified().await;
        }
    }

    /// Counts what has been read, and says whether that makes a flood.
    pub(super) fn is_flooded_by(&self, bytes: usize) -> bool {
        let mut state = self.state();
        let recent = state.intake.filter(|(_, since)| since.elapsed() < Duration::from_secs(1));
        let (before, since) = recent.unwrap_or_else(|| (0, Instant::now()));
        state.intake = Some((before + bytes, since));
        before + bytes > FLOOD_BYTES_PER_SECOND
    }

    /// When too many are waiting the oldest is lost, since a later command replaces an earlier.
    pub(super) fn add_command(&self, command: Command) {
        let mut state = self.state();
        if state.commands.len() == Self::MAX_COMMANDS {
            state.commands.pop_front();
            state.is_live = true;
        }
        state.commands.push_back(command);
        self.has_input.notify_one();
    }

    pub(super) fn take_command(&self) -> Option<Command> {
        self.state().commands.pop_front()
    }

    /// `None` once no more can come.
    pub(super) async fn next_command(&self) -> Option<Command> {
        loop {
            let is_closing = self.is_closing();
            match self.take_command() {
                None if !is_closing => self.has_input.notified().await,
                command => return command,
            }
        }
    }

    /// Notes that the wall clock has had a say in what the bot did.
    pub(super) fn mark_live(&self) {
        self.state().is_live = true;
    }

    pub(super) fn is_live(&self) -> bool {
        self.state().is_live
    }

    /// A second `INIT` is ignored.
    pub(super) fn apply(&self, init: Init) {
        if let progress @ Progress::Greeted = &mut self.state().progress {
            *progress = Progress::Applied(init, Instant::now());
        }
    }

    pub(super) fn has_applied(&self) -> bool {
        !matches!(self.state().progress, Progress::Greeted)
    }

    /// Its `INIT`, once it is ready to be let in and until it has been.
    pub(super) fn application(&self) -> Option<Init> {
        match &*self.state() {
            State { progress: Progress::Applied(init, at), is_closing: false, .. }
                if at.elapsed() >= FIRST_BATCH_AFTER =>
            {
                Some(init.clone())
            }
            _ => None,
        }
    }

    pub(super) fn join_as(&self, agent: AgentId) {
        self.state().progress = Progress::Joined(agent);
    }

    pub(super) fn agent(&self) -> Option<AgentId> {
        if let Progress::Joined(agent) = self.state().progress { Some(agent) } else { None }
    }
}
