//! `greenroom run`, which plays one run and prints its summary.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::Args;
use greenroom_config::Error;
use greenroom_engine::outlets::Console;
use greenroom_engine::records::Folder;
use greenroom_engine::registry::Registry;
use greenroom_engine::run::{Run, RunOptions};
use greenroom_engine::society::Society;
use greenroom_net::web::SPEEDS;
use greenroom_world::Problem;

use super::output::Output;
use super::{Changes, note, run_summary, signals};

#[derive(Args, Default)]
pub(super) struct RunArgs {
    /// A society file, or the name of a built-in society [default: newsroom]
    society: Option<PathBuf>,
    #[command(flatten)]
    changes: Changes,
    /// A new or empty folder for the records [default: a new folder under runs/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Take the answers of processes and language models from this earlier run, and its seed. Needs no --trust
    #[arg(long, value_name = "DIR")]
    answers: Option<PathBuf>,
    /// Threads for the agents, which never changes the result [default: 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    threads: Option<u16>,
    /// Record every message in messages.jsonl, and every question in answers.jsonl
    #[arg(long)]
    trace: bool,
    /// Keep to so many times real time, for a live audience [default: as fast as it goes; for serve, 1 unless in lock-step]
    #[arg(long, value_name = "X", value_parser = parse_speed, allow_negative_numbers = true)]
    pub(super) speed: Option<f64>,
    /// Record no replay, which saves time
    #[arg(long)]
    no_replay: bool,
    /// Leave out the console commentary
    #[arg(long, short)]
    quiet: bool,
}

fn parse_speed(text: &str) -> Result<f64, &'static str> {
    match text.parse() {
        Ok(speed) if SPEEDS.contains(&speed) => Ok(speed),
        _ => Err("give a number from 0.1 to 10000"),
    }
}

impl RunArgs {
    /// Loads the society that the arguments name, or else the default one.
    pub(super) fn prepare(&self, registry: &Registry) -> Result<Society, Problem> {
        let path = self.society.clone().unwrap_or_else(|| registry.default_society.as_str().into());
        self.changes.prepare(registry, path, self.answers.as_deref())
    }

    /// The run's folder, which this makes unless the user named one, and its options.
    pub(super) fn options(&self, society: &Society, as_json: bool) -> Result<(PathBuf, RunOptions), Error> {
        let folder = match &self.out {
            Some(folder) => folder.clone(),
            None => Folder::make_unused("runs".as_ref(), &format!("{}-seed{}", society.name, society.seed))?,
        };
        let console = if self.quiet {
            Console::Off
        } else if as_json {
            Console::Stderr
        } else {
            Console::Stdout
        };
        let options = RunOptions::new()
            .out(&folder)
            .threads(self.threads.unwrap_or(1).into())
            .trace(self.trace)
            .replay(!self.no_replay)
            .console(console);
        Ok((folder, options))
    }
}

pub(super) fn run(registry: &Registry, args: RunArgs, as_json: bool) -> Result<Output, Error> {
    let society = args.prepare(registry)?;
    signals::listen();
    let (folder, options) = args.options(&society, as_json)?;
    let mut run = Run::start(&society, options)?;
    if args.speed.is_some() {
        note(&format!("Records go to {}", folder.display()));
    }
    let started = Instant::now();
    while run.tick()? && !signals::is_interrupted() {
        if let Some(speed) = args.speed {
            let due = Duration::from_secs_f64(run.scene().time.as_seconds() / speed);
            std::thread::sleep(due.saturating_sub(started.elapsed()));
        }
    }
    let summary = run.finish()?;
    if as_json && !args.quiet {
        note(&format!("Records are in {}", folder.display()));
    }
    Ok(run_summary::output(&society, &summary, &folder, as_json))
}
