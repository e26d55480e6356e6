//! The pool of worker processes that play a study's runs, from the study's side.
//!
//! Workers are processes and not threads, so that a study survives a role that hangs or overflows its stack. A worker
//! ends when its input does, so none outlives a study that is killed.

use std::collections::{BTreeMap, VecDeque};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread;
use std::time::Duration;

use greenroom_config::Error;
use greenroom_net::process::LoadedModule;
use serde_json::json;

use super::errors::changed_while_running;
use super::plan::Job;
use super::role_files::Stamp;
use super::run_result::RunResult;
use super::worker::{Answer, MARK};
use super::{Study, worker};

const MAX_ANSWER_BYTES: u64 = 64 << 20;
const MAX_LOG_LINE_BYTES: u64 = 1_000;
/// How many of a worker's last lines go into the cause of a crash.
const MAX_RECENT_LINES: usize = 4;
/// How many events may wait for the study before a worker's output is held up.
const EVENT_QUEUE_LENGTH: usize = 256;
/// How long to wait for the rest of a dead worker's log, whose pipe a process that it started may hold open.
const LOG_TIMEOUT: Duration = Duration::from_secs(1);

pub(super) enum Update {
    Played {
        run: RunResult,
        /// The files that the run's processes said they had loaded.
        loaded: Vec<LoadedModule>,
    },
    /// A line that a run printed or logged.
    Said(String),
}

enum Event {
    Answer(Answer),
    Said(String),
    Ended,
}

struct Worker {
    process: Child,
    job: Option<Job>,
    is_ready: bool,
    /// Whether the job has already lost one worker to a kill.
    is_second_try: bool,
    /// Set once the worker has said that it hung, and so is about to end.
    hang_cause: Option<String>,
    recent_lines: VecDeque<String>,
}

pub(super) struct Pool<'a> {
    study: &'a Study,
    size: usize,
    /// Each input's stamp, as the study began.
    input_stamps: Vec<Option<Stamp>>,
    /// By an id that is never used again.
    workers: BTreeMap<u64, Worker>,
    started: u64,
    sender: SyncSender<(u64, Event)>,
    events: Receiver<(u64, Event)>,
}

impl<'a> Pool<'a> {
    pub(super) fn new(study: &'a Study, size: usize) -> Self {
        let (sender, events) = mpsc::sync_channel(EVENT_QUEUE_LENGTH);
        Self {
            study,
            size,
            input_stamps: study.provenance.inputs.keys().map(|file| stamp_of_input(file)).collect(),
            workers: BTreeMap::new(),
            started: 0,
            sender,
            events,
        }
    }

    pub(super) fn busy_count(&self) -> usize {
        self.workers.values().filter(|worker| worker.job.is_some()).count()
    }

    pub(super) fn has_room(&self) -> bool {
        self.busy_count() < self.size
    }

    pub(super) fn give(&mut self, job: Job) -> Result<(), Error> {
        self.assign(job, false)
    }

    fn assign(&mut self, job: Job, is_second_try: bool) -> Result<(), Error> {
        let idle =
            self.workers.iter().find(|(_, worker)| worker.job.is_none() && worker.hang_cause.is_none());
        let id = match idle {
            Some((&id, _)) => id,
            None => self.start().map_err(|error| cannot_start(&error.to_string()))?,
        };
        if let Some(worker) = self.workers.get_mut(&id) {
            worker.job = Some(job);
            worker.is_second_try = is_second_try;
            worker.recent_lines.clear();
            worker.send(&json!(job));
        }
        Ok(())
    }

    fn start(&mut self) -> io::Result<u64> {
        let mut command = Command::new(std::env::current_exe()?);
        command.arg(worker::COMMAND).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        // A backtrace would push the cause of a crash out of the last lines that are kept.
        command.env("RUST_BACKTRACE", "0");
        // Ctrl-C is for the study, which then ends its workers.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut process = command.spawn()?;
        let pipes = process.stdout.take().zip(process.stderr.take());
        let (answers, log) = pipes.ok_or_else(|| io::Error::other("it has no pipes"))?;
        let mut worker = Worker {
            process,
            job: None,
            is_ready: false,
            is_second_try: false,
            hang_cause: None,
            recent_lines: VecDeque::new(),
        };
        self.started += 1;
        let id = self.started;
        let (log_open, log_closed) = mpsc::channel::<()>();
        let sender = self.sender.clone();
        let log_sender = self.sender.clone();
        thread::Builder::new().spawn(move || {
            forward_lines(log, MAX_LOG_LINE_BYTES, id, &log_sender);
            drop(log_open);
        })?;
        thread::Builder::new().spawn(move || {
            forward_lines(answers, MAX_ANSWER_BYTES, id, &sender);
            let _ = log_closed.recv_timeout(LOG_TIMEOUT);
            let _ = sender.send((id, Event::Ended));
        })?;
        worker.send(&json!(self.study.plan.request));
        self.workers.insert(id, worker);
        Ok(id)
    }

    /// The next finished run or logged line, if one comes in time.
    pub(super) fn wait(&mut self, timeout: Duration) -> Result<Option<Update>, Error> {
        let update = self.handle_next_event(timeout)?;
        if let Some(Update::Played { .. }) = update {
            // A run may have read a file for itself, or failed to read one, so its own hashes are not enough.
            for (file, stamp) in self.study.provenance.inputs.keys().zip(&self.input_stamps) {
                if stamp_of_input(file) != *stamp {
                    return Err(changed_while_running(&format!("`{file}`")));
                }
            }
        }
        Ok(update)
    }

    fn handle_next_event(&mut self, timeout: Duration) -> Result<Option<Update>, Error> {
        let Ok((id, event)) = self.events.recv_timeout(timeout) else { return Ok(None) };
        let Some(worker) = self.workers.get_mut(&id) else { return Ok(None) };
        let known = &self.study.provenance;
        match event {
            Event::Said(line) => {
                worker.recent_lines.push_back(line.clone());
                if worker.recent_lines.len() > MAX_RECENT_LINES {
                    worker.recent_lines.pop_front();
                }
                return Ok(Some(Update::Said(line)));
            }
            Event::Answer(Answer::Ready { build }) if build != known.build => {
                return Err(changed_while_running("this program"));
            }
            Event::Answer(Answer::Ready { .. }) => worker.is_ready = true,
            Event::Answer(Answer::Hung { cause }) => worker.hang_cause = Some(cause),
            Event::Answer(Answer::Played { result, inputs, modules }) => {
                for (file, hash) in &inputs {
                    if known.inputs.get(file).is_some_and(|known_hash| known_hash != hash) {
                        return Err(changed_while_running(&format!("`{file}`")));
                    }
                }
                worker.job = None;
                return Ok(Some(Update::Played { run: result, loaded: modules }));
            }
            Event::Ended => return self.handle_exit(id),
        }
        Ok(None)
    }

    /// Plays the run of a worker that has ended again, or gives it as failed.
    fn handle_exit(&mut self, id: u64) -> Result<Option<Update>, Error> {
        let Some(mut worker) = self.workers.remove(&id) else { return Ok(None) };
        let status = worker.end();
        let Some(job) = worker.job else { return Ok(None) };
        // Whoever killed the worker most likely meant the whole study, and the run is not to blame.
        if status.is_some_and(was_killed) && !worker.is_second_try && worker.hang_cause.is_none() {
            self.assign(job, true)?;
            return Ok(None);
        }
        let mut description = status.map_or("it was lost".to_owned(), |status| status.to_string());
        for line in &worker.recent_lines {
            description.push('\n');
            description.push_str(line);
        }
        if !worker.is_ready {
            return Err(cannot_start(&description));
        }
        let cause = worker.hang_cause.take().unwrap_or_else(|| format!("it crashed with {description}"));
        Ok(Some(Update::Played { run: RunResult::failed(job, cause), loaded: Vec::new() }))
    }
}

impl Worker {
    fn send(&mut self, message: &serde_json::Value) {
        if let Some(input) = &mut self.process.stdin {
            // If the worker has died, an `Event::Ended` is on its way.
            let _ = input.write_all(format!("{message}\n").as_bytes());
        }
    }

    /// Closes the worker's input, which tells it to end its run's processes and then itself, and waits for that.
    fn end(&mut self) -> Option<ExitStatus> {
        drop(self.process.stdin.take());
        self.process.wait().ok()
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.end();
    }
}

fn stamp_of_input(file: &str) -> Option<Stamp> {
    Stamp::of(&greenroom_config::files::rooted(file.as_ref()))
}

/// Turns each line of a worker's output into events, until the pipe or the channel closes.
fn forward_lines(pipe: impl Read, max_line_bytes: u64, id: u64, sender: &SyncSender<(u64, Event)>) {
    let mut pipe = BufReader::new(pipe);
    let mut line = Vec::new();
    while pipe.by_ref().take(max_line_bytes).read_until(b'\n', &mut line).is_ok_and(|length| length > 0) {
        let text = String::from_utf8_lossy(&line);
        let (said, answer) = text.rsplit_once(MARK).unwrap_or((&text, ""));
        let said: String = said.trim_end().chars().take(MAX_LOG_LINE_BYTES as usize).collect();
        if !said.is_empty() && sender.send((id, Event::Said(said))).is_err() {
            return;
        }
        if let Ok(answer) = serde_json::from_str(answer)
            && sender.send((id, Event::Answer(answer))).is_err()
        {
            return;
        }
        line.clear();
    }
}

#[cfg(unix)]
fn was_killed(status: ExitStatus) -> bool {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGKILL, SIGTERM};
    let signal = std::os::unix::process::ExitStatusExt::signal(&status);
    signal.is_some_and(|signal| [SIGHUP, SIGINT, SIGKILL, SIGTERM].contains(&signal))
}

#[cfg(not(unix))]
fn was_killed(_: ExitStatus) -> bool {
    false
}

fn cannot_start(why: &str) -> Error {
    Error::stopped(
        format!("could not start a worker process: {why}"),
        "give the same command again, with fewer --jobs if the machine is short of memory",
    )
}
