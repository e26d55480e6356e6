//! `greenroom run`.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use clap::Args;
use serde_json::json;

use super::output::{Output, table};
use super::{Changes, note};
use crate::records::Folder;
use crate::report::{clock, percent};
use crate::{Console, Error, Platform, Run, RunOptions, Summary};

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

#[derive(Args, Default)]
pub(super) struct RunArgs {
    /// A society file, or the name of a built-in society [default: newsroom]
    society: Option<PathBuf>,
    #[command(flatten)]
    changes: Changes,
    /// A new or empty folder for the records [default: a new folder under runs/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Threads for the agents, which never changes the result [default: 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    threads: Option<u16>,
    /// Record every message in messages.jsonl
    #[arg(long)]
    trace: bool,
    /// Leave out the console commentary
    #[arg(long, short)]
    quiet: bool,
}

pub(super) fn run(platform: &Platform, args: RunArgs, as_json: bool) -> Result<Output, Error> {
    let society =
        platform.prepare(&args.changes.apply_to(args.society.unwrap_or_else(|| "newsroom".into())))?;
    stop_on_interrupt();
    let unused = || Folder::make_unused("runs".as_ref(), &format!("{}-seed{}", society.name, society.seed));
    let folder = args.out.map_or_else(unused, Ok)?;
    let console = match (args.quiet, as_json) {
        (true, _) => Console::Off,
        (false, true) => Console::Stderr,
        (false, false) => Console::Stdout,
    };
    let options = RunOptions::new()
        .out(&folder)
        .threads(args.threads.unwrap_or(1).into())
        .trace(args.trace)
        .console(console);

    let mut run = Run::start(&society, options)?;
    while run.tick()? {
        if INTERRUPTED.load(Ordering::Relaxed) {
            break;
        }
    }
    let summary = run.finish()?;
    if as_json && !args.quiet {
        note(&format!("Records are in {}", folder.display()));
    }
    Ok(Output { lines: describe(&summary, &folder), json: json!(summary), is_success: summary.is_whole() })
}

/// The first Ctrl-C ends the run at the next tick, with its records. A second is for a role that hangs.
fn stop_on_interrupt() {
    let handled = ctrlc::set_handler(|| {
        if INTERRUPTED.swap(true, Ordering::Relaxed) {
            std::process::exit(130);
        }
    });
    if let Err(error) = handled {
        tracing::warn!("Ctrl-C will end this run without its records: {error}");
    }
}

fn describe(summary: &Summary, folder: &Path) -> Vec<String> {
    let metrics = &summary.metrics;
    let count = |name: &str| metrics.count(name);
    let claims = |stream: &str| {
        let share = |measure: &str| percent(metrics.get(&format!("{measure}.{stream}")));
        let (wrong, misnamed) = (count(&format!("false.{stream}")), count(&format!("misnamed.{stream}")));
        format!(
            "{}: coverage {}, net {}, {wrong} false, {misnamed} misnamed",
            count(stream),
            share("coverage"),
            share("net")
        )
    };
    let ending = if summary.cut_short { "CUT SHORT at" } else { "after" };
    let mut rows = vec![
        (
            "Score",
            format!("red {}, blue {}, {ending} {}", count("score.red"), count("score.blue"), clock(summary)),
        ),
        ("Key events", count("events.key").to_string()),
        ("Reports", claims("reports")),
        ("Stories", claims("stories")),
        (
            "Teams",
            format!(
                "{} requested, {} formed, {} succeeded",
                count("teams.requested"),
                count("teams.formed"),
                count("teams.succeeded")
            ),
        ),
    ];
    for (label, metric) in [
        ("Restarts", "agents.restarts"),
        ("Lost messages", "messages.undeliverable"),
        ("Lost bulletins", "bulletins.undelivered"),
    ] {
        rows.extend((count(metric) > 0.0).then(|| (label, count(metric).to_string())));
    }
    rows.extend(summary.failures.iter().map(|failure| match failure.agent {
        Some(agent) => ("Retired", format!("{agent} at tick {}: {}", failure.tick, failure.cause)),
        None => ("Failed", failure.cause.clone()),
    }));
    rows.push(("Digest", format!("{} (seed {})", summary.digest, summary.seed)));
    rows.push(("Records", format!("{} (open report.html)", folder.display())));
    let rows: Vec<Vec<String>> =
        rows.into_iter().map(|(label, value)| vec![label.to_owned(), value]).collect();
    [String::new()].into_iter().chain(table("", &rows)).collect()
}
