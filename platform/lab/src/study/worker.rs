//! The worker process in which a study's runs are played. It is this same program.
//!
//! A role that hangs, aborts or overflows its stack can be survived only from outside its process. A worker reads a
//! [`StudyRequest`] and then one condition and seed at a time, as lines of JSON, and answers each. It ends when its
//! input does, so none outlives a study that is killed.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError, mpsc};
use std::thread;
use std::time::Duration;

use greenroom_config::Error;
use greenroom_engine::outlets::Console;
use greenroom_engine::registry::Registry;
use greenroom_engine::run::{Run, RunOptions};
use greenroom_engine::summary::Failure;
use greenroom_net::model::is_waiting_for_model;
use greenroom_net::process;
use greenroom_net::process::LoadedModule;
use greenroom_world::{Problem, Span};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::kept;
use super::plan::{Job, Plan, StudyRequest};
use super::provenance::hash_of_program;
use super::run_result::RunResult;
use crate::tables::TableName;

/// The hidden command that starts a worker.
pub const COMMAND: &str = "study-worker";
/// What an answer starts with, since a role may print too.
pub(crate) const MARK: &str = "\u{1e}greenroom ";
const WATCHDOG_INTERVAL: Duration = Duration::from_millis(50);
/// Stands for the tick while no run is being played.
const IDLE: u64 = u64::MAX;

/// The tick that is being played, for the watchdog.
static CURRENT_TICK: AtomicU64 = AtomicU64::new(IDLE);
static RUNS_BEGUN: AtomicU64 = AtomicU64::new(0);
/// The folder of the latest run that had one.
static SCRATCH_FOLDER: Mutex<Option<PathBuf>> = Mutex::new(None);

/// What a worker tells its study.
#[derive(Serialize, Deserialize)]
pub(super) enum Answer {
    Ready {
        build: String,
    },
    Played {
        result: RunResult,
        inputs: BTreeMap<String, String>,
        modules: Vec<LoadedModule>,
    },
    /// The worker ends after this.
    Hung {
        cause: String,
    },
}

/// Plays the runs that come on standard input, until that closes.
pub fn serve(registry: &Registry) -> Result<(), Error> {
    let (sender, lines) = mpsc::channel();
    thread::spawn(move || {
        for line in io::stdin().lines().map_while(Result::ok) {
            let _ = sender.send(line);
        }
        // The study is over, or was killed.
        exit();
    });
    let plan = Plan::read(decode::<StudyRequest>(&lines.recv().unwrap_or_default())?)?;
    let timeout = plan.tick_timeout;
    thread::spawn(move || watchdog(timeout));
    answer(&Answer::Ready { build: hash_of_program()? });
    for line in lines {
        let job = decode(&line)?;
        RUNS_BEGUN.fetch_add(1, Ordering::Relaxed);
        CURRENT_TICK.store(0, Ordering::Relaxed);
        let played = play(registry, &plan, job).unwrap_or_else(|error| Answer::Played {
            result: RunResult::failed(job, error.to_string()),
            inputs: BTreeMap::new(),
            modules: Vec::new(),
        });
        CURRENT_TICK.store(IDLE, Ordering::Relaxed);
        answer(&played);
    }
    Ok(())
}

fn decode<T: DeserializeOwned>(line: &str) -> Result<T, Problem> {
    serde_json::from_str(line)
        .map_err(|_| Problem::new("this command is for a study to start").help("use `greenroom study`"))
}

fn play(registry: &Registry, plan: &Plan, (condition, seed): Job) -> Result<Answer, Error> {
    let society = registry.prepare(&plan.recipe(condition, seed))?;
    process::ask_for_modules();
    let mut options = RunOptions::new().console(Console::Off);
    // Tables are read from a run's records, so a run that is to give any writes those to a scratch folder.
    let scratch = if plan.keep.is_empty() { None } else { Some(scratch_folder()?) };
    if let Some(scratch) = &scratch {
        options =
            options.out(scratch.path()).report(false).replay(plan.keep.iter().any(TableName::needs_replay));
    }
    let mut run = Run::start(&society, options)?;
    while run.tick()? {
        CURRENT_TICK.store(run.scene().time.tick(), Ordering::Relaxed);
    }
    let summary = run.finish()?;
    let mut result =
        RunResult { condition, seed, reproducible: summary.reproducible, ..RunResult::default() };
    match summary.failures.iter().find(|failure| failure.ends_run) {
        Some(Failure { agent: None, tick, cause, .. }) => {
            result.cause = Some(format!("at tick {tick}: {cause}"))
        }
        Some(departure) => result.cause = Some(departure.to_string()),
        // The metrics are stored even if a role failed, so that the study can be told to keep such runs later.
        None => {
            result.cause = summary.role_failure();
            result.metrics = summary.metrics.iter().map(|(name, value)| (name.to_owned(), value)).collect();
            // For each metric that is a count, these are the groups that added to it. The run's roster is stored with them.
            result.counts = summary.metrics.counts;
            if let Some(scratch) = &scratch {
                result.tables = kept::read_from_run(scratch.path(), &plan.keep)?;
            }
        }
    }
    result.digest = Some(summary.digest);
    Ok(Answer::Played { result, inputs: summary.inputs, modules: process::take_modules() })
}

/// Makes a folder that is removed when it is dropped, or when the worker ends in the middle of a run.
fn scratch_folder() -> Result<TempDir, Error> {
    let folder = TempDir::with_prefix("greenroom-").map_err(Error::writing(&std::env::temp_dir()))?;
    *SCRATCH_FOLDER.lock().unwrap_or_else(PoisonError::into_inner) = Some(folder.path().to_owned());
    Ok(folder)
}

/// Ends the worker when one tick takes longer than `timeout`. The watchdog counts its own checks rather than reading a
/// clock, so that time spent suspended is not held against a run.
fn watchdog(timeout: Span) {
    let mut last_run = 0;
    let mut last_tick = IDLE;
    let mut stalled_for = Duration::ZERO;
    while stalled_for.as_secs_f64() < timeout.as_seconds() {
        thread::sleep(WATCHDOG_INTERVAL);
        let run = RUNS_BEGUN.load(Ordering::Relaxed);
        let tick = CURRENT_TICK.load(Ordering::Relaxed);
        let is_stalled = run == last_run && tick == last_tick && tick != IDLE && !is_waiting_for_model();
        stalled_for = if is_stalled { stalled_for + WATCHDOG_INTERVAL } else { Duration::ZERO };
        last_run = run;
        last_tick = tick;
    }
    answer(&Answer::Hung {
        cause: format!("it hung: tick {last_tick} took longer than the study's `tick_timeout` of {timeout}"),
    });
    exit();
}

fn answer(answer: &Answer) {
    let line = format!("{MARK}{}\n", serde_json::json!(answer));
    if io::stdout().write_all(line.as_bytes()).is_err() {
        exit();
    }
}

fn exit() -> ! {
    process::end_all_processes();
    if let Some(folder) = SCRATCH_FOLDER.lock().unwrap_or_else(PoisonError::into_inner).take() {
        // It is gone already unless a run is being played.
        let _ = std::fs::remove_dir_all(folder);
    }
    std::process::exit(0)
}
