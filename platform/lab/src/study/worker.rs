//! The process in which a study's runs are played. A role that hangs, aborts or overflows its stack can be
//! survived only from outside its process.
//!
//! It reads a [`Brief`] and then one condition and seed at a time, as lines of JSON, and answers each.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use greenroom_config::Error;
use greenroom_engine::outlets::Console;
use greenroom_engine::registry::Registry;
use greenroom_engine::run::{Run, RunOptions};
use greenroom_engine::summary::Failure;
use greenroom_net::process;
use greenroom_net::process::LoadedModule;
use greenroom_world::{Problem, Span};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::plan::{Brief, Plan};
use super::provenance::own_build;
use super::store::Outcome;

/// The hidden command that starts one.
pub const COMMAND: &str = "study-worker";
/// What an answer starts with, since a role may print too.
pub(crate) const MARK: &str = "\u{1e}greenroom ";
const WATCH_INTERVAL: Duration = Duration::from_millis(50);
const IDLE: u64 = u64::MAX;

/// The tick that is being played, and how many runs have begun.
static TICK: AtomicU64 = AtomicU64::new(IDLE);
static RUNS: AtomicU64 = AtomicU64::new(0);

#[derive(Serialize, Deserialize)]
pub(super) enum Answer {
    Ready {
        build: String,
    },
    Played {
        outcome: Outcome,
        inputs: BTreeMap<String, String>,
        modules: Vec<LoadedModule>,
    },
    /// The worker ends after this.
    Hung {
        cause: String,
    },
}

pub fn serve(registry: &Registry) -> Result<(), Error> {
    let (sender, lines) = mpsc::channel();
    thread::spawn(move || {
        io::stdin().lines().map_while(Result::ok).for_each(|line| drop(sender.send(line)));
        // The study is over, or was killed.
        leave();
    });
    let plan = Plan::read(decode::<Brief>(&lines.recv().unwrap_or_default())?)?;
    let patience = plan.tick_timeout;
    thread::spawn(move || watch(patience));
    answer(&Answer::Ready { build: own_build()? });
    for line in lines {
        let job = decode(&line)?;
        RUNS.fetch_add(1, Ordering::Relaxed);
        TICK.store(0, Ordering::Relaxed);
        let played = play(registry, &plan, job).unwrap_or_else(|error| Answer::Played {
            outcome: Outcome::failed(job, error.to_string()),
            inputs: BTreeMap::new(),
            modules: Vec::new(),
        });
        TICK.store(IDLE, Ordering::Relaxed);
        answer(&played);
    }
    Ok(())
}

fn decode<T: DeserializeOwned>(line: &str) -> Result<T, Problem> {
    serde_json::from_str(line)
        .map_err(|_| Problem::new("this command is for a study to start").help("use `greenroom study`"))
}

fn play(registry: &Registry, plan: &Plan, (condition, seed): (usize, u64)) -> Result<Answer, Error> {
    let society = registry.prepare(&plan.recipe(condition, seed))?;
    process::ask_for_modules();
    let mut run = Run::start(&society, RunOptions::new().console(Console::Off))?;
    while run.tick()? {
        TICK.store(run.scene().time.tick(), Ordering::Relaxed);
    }
    let summary = run.finish()?;
    let mut outcome = Outcome { condition, seed, reproducible: summary.reproducible, ..Outcome::default() };
    match summary.failures.iter().find(|failure| failure.agent.is_none()) {
        Some(Failure { tick, cause, .. }) => outcome.cause = Some(format!("at tick {tick}: {cause}")),
        // The metrics are stored even if a role failed, so that the study can be told to keep such runs later.
        None => {
            outcome.cause = summary.role_failure();
            outcome.metrics = summary.metrics.iter().map(|(name, value)| (name.to_owned(), value)).collect();
            outcome.counts = summary.metrics.counts;
        }
    }
    outcome.digest = Some(summary.digest);
    Ok(Answer::Played { outcome, inputs: summary.inputs, modules: process::take_modules() })
}

/// It counts its own looks rather than reading a clock, so that time spent suspended is not held against a run.
fn watch(patience: Span) {
    let (mut last, mut stalled) = ((0, IDLE), Duration::ZERO);
    while stalled.as_secs_f64() < patience.as_seconds() {
        thread::sleep(WATCH_INTERVAL);
        let now = (RUNS.load(Ordering::Relaxed), TICK.load(Ordering::Relaxed));
        stalled = if now == last && now.1 != IDLE { stalled + WATCH_INTERVAL } else { Duration::ZERO };
        last = now;
    }
    answer(&Answer::Hung {
        cause: format!("it hung: tick {} took longer than the study's `tick_timeout` of {patience}", last.1),
    });
    leave();
}

fn answer(answer: &Answer) {
    let line = format!("{MARK}{}\n", serde_json::json!(answer));
    if io::stdout().write_all(line.as_bytes()).is_err() {
        leave();
    }
}

fn leave() -> ! {
    process::end_all_processes();
    std::process::exit(0)
}
