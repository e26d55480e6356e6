//! The worker processes of a study, from the study's side.

use std::collections::{BTreeMap, VecDeque};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread;
use std::time::Duration;

use greenroom_config::Error;
use serde_json::json;

use super::role_files::{Stamp, Watch};
use super::store::Outcome;
use super::worker::{Answer, MARK};
use super::{Study, worker};

const MAX_ANSWER_BYTES: u64 = 64 << 20;
const MAX_LOG_LINE_BYTES: u64 = 1_000;
/// How much of what a worker last said goes into the cause of a crash.
const LAST_WORDS: usize = 4;

/// A condition and a seed.
pub(crate) type Job = (usize, u64);

pub(super) enum Update {
    Played(Outcome),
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
    is_second_try: bool,
    /// Set once it has said that it hung, and so is about to end.
    hang: Option<String>,
    last_words: VecDeque<String>,
}

pub(super) struct Pool<'a> {
    study: &'a Study,
    size: usize,
    /// Each input's stamp, as the study began.
    stamps: Vec<Option<Stamp>>,
    pub(super) role_files: Watch,
    /// By a number that is never used again.
    workers: BTreeMap<u64, Worker>,
    started: u64,
    sender: SyncSender<(u64, Event)>,
    events: Receiver<(u64, Event)>,
}

impl<'a> Pool<'a> {
    pub(super) fn new(study: &'a Study, size: usize) -> Self {
        let (sender, events) = mpsc::sync_channel(256);
        Self {
            study,
            size,
            stamps: stamps(study).collect(),
            role_files: Watch::new(study.provenance.role_files.clone().unwrap_or_default()),
            workers: BTreeMap::new(),
            started: 0,
            sender,
            events,
        }
    }

    pub(super) fn busy(&self) -> usize {
        self.workers.values().filter(|worker| worker.job.is_some()).count()
    }

    pub(super) fn has_room(&self) -> bool {
        self.busy() < self.size
    }

    pub(super) fn give(&mut self, job: Job) -> Result<(), Error> {
        self.assign(job, false)
    }

    fn assign(&mut self, job: Job, is_second_try: bool) -> Result<(), Error> {
        let idle = self.workers.iter().find(|(_, worker)| worker.job.is_none() && worker.hang.is_none());
        let number = match idle {
            Some((&number, _)) => number,
            None => self.start().map_err(|error| cannot_start(&error.to_string()))?,
        };
        if let Some(worker) = self.workers.get_mut(&number) {
            (worker.job, worker.is_second_try) = (Some(job), is_second_try);
            worker.last_words.clear();
            worker.tell(&json!(job));
        }
        Ok(())
    }

    fn start(&mut self) -> io::Result<u64> {
        let mut command = Command::new(std::env::current_exe()?);
        command.arg(worker::COMMAND).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        // A backtrace would push the cause of a crash out of its last words.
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
            hang: None,
            last_words: VecDeque::new(),
        };
        self.started += 1;
        let (number, (log_open, log_closed)) = (self.started, mpsc::channel::<()>());
        let (sender, log_sender) = (self.sender.clone(), self.sender.clone());
        thread::Builder::new().spawn(move || {
            relay(log, MAX_LOG_LINE_BYTES, number, &log_sender);
            drop(log_open);
        })?;
        thread::Builder::new().spawn(move || {
            relay(answers, MAX_ANSWER_BYTES, number, &sender);
            // Its last words are on their way, unless a process that it started holds the pipe open.
            let _ = log_closed.recv_timeout(Duration::from_secs(1));
            let _ = sender.send((number, Event::Ended));
        })?;
        worker.tell(&json!(self.study.plan.brief));
        self.workers.insert(number, worker);
        Ok(number)
    }

    /// The next thing worth telling, if any comes in time.
    pub(super) fn wait(&mut self, patience: Duration) -> Result<Option<Update>, Error> {
        let update = self.listen(patience)?;
        if let Some(Update::Played(_)) = update {
            // A run may have read a file for itself, or failed to read one, so its own hashes are not enough.
            let mut files = self.study.provenance.inputs.keys().zip(stamps(self.study).zip(&self.stamps));
            if let Some((file, _)) = files.find(|(_, (now, then))| now != *then) {
                return Err(changed(&format!("`{file}`")));
            }
        }
        Ok(update)
    }

    fn listen(&mut self, patience: Duration) -> Result<Option<Update>, Error> {
        let Ok((number, event)) = self.events.recv_timeout(patience) else { return Ok(None) };
        let Some(worker) = self.workers.get_mut(&number) else { return Ok(None) };
        let known = &self.study.provenance;
        match event {
            Event::Said(line) => {
                worker.last_words.push_back(line.clone());
                worker.last_words.drain(..worker.last_words.len().saturating_sub(LAST_WORDS));
                return Ok(Some(Update::Said(line)));
            }
            Event::Answer(Answer::Ready { build }) if build != known.build => {
                return Err(changed("this program"));
            }
            Event::Answer(Answer::Ready { .. }) => worker.is_ready = true,
            Event::Answer(Answer::Hung { cause }) => worker.hang = Some(cause),
            Event::Answer(Answer::Played { outcome, inputs, modules }) => {
                let differs = |(file, hash): &(&String, &String)| {
                    known.inputs.get(*file).is_some_and(|known| known != *hash)
                };
                if let Some((file, _)) = inputs.iter().find(differs) {
                    return Err(changed(&format!("`{file}`")));
                }
                self.role_files.check_modules(modules)?;
                worker.job = None;
                return Ok(Some(Update::Played(outcome)));
            }
            Event::Ended => return self.bury(number),
        }
        Ok(None)
    }

    fn bury(&mut self, number: u64) -> Result<Option<Update>, Error> {
        let Some(mut worker) = self.workers.remove(&number) else { return Ok(None) };
        let (status, Some(job)) = (worker.end(), worker.job) else { return Ok(None) };
        // Whoever killed it most likely meant the whole study, and the run is not to blame.
        if status.is_some_and(was_killed) && !worker.is_second_try && worker.hang.is_none() {
            return self.assign(job, true).map(|()| None);
        }
        let status = status.map_or("it was lost".to_owned(), |status| status.to_string());
        let account = worker.last_words.iter().fold(status, |account, line| format!("{account}\n{line}"));
        if !worker.is_ready {
            return Err(cannot_start(&account));
        }
        let cause = worker.hang.take().unwrap_or_else(|| format!("it crashed with {account}"));
        Ok(Some(Update::Played(Outcome::failed(job, cause))))
    }
}

impl Worker {
    fn tell(&mut self, message: &serde_json::Value) {
        // If it has died, its end is on its way as an event.
        let _ = self.process.stdin.as_mut().map(|input| input.write_all(format!("{message}\n").as_bytes()));
    }

    /// The end of its input tells it to end the processes of its run, and then itself.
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

fn stamps(study: &Study) -> impl Iterator<Item = Option<Stamp>> {
    study.provenance.inputs.keys().map(|file| Stamp::of(&greenroom_config::files::rooted(file.as_ref())))
}

fn relay(pipe: impl Read, longest: u64, number: u64, sender: &SyncSender<(u64, Event)>) {
    let (mut pipe, mut line) = (BufReader::new(pipe), Vec::new());
    while pipe.by_ref().take(longest).read_until(b'\n', &mut line).is_ok_and(|length| length > 0) {
        let text = String::from_utf8_lossy(&line);
        let (said, answer) = text.rsplit_once(MARK).unwrap_or((&text, ""));
        let said: String = said.trim_end().chars().take(MAX_LOG_LINE_BYTES as usize).collect();
        let events = [
            (!said.is_empty()).then_some(Event::Said(said)),
            serde_json::from_str(answer).ok().map(Event::Answer),
        ];
        if events.into_iter().flatten().any(|event| sender.send((number, event)).is_err()) {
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

pub(super) fn changed(what: &str) -> Error {
    Error::stopped(
        format!("{what} changed while the study was running"),
        "put it back and give the same command again, or start afresh with another --out",
    )
}
