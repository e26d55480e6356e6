//! `greenroom run`.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use clap::Args;
use greenroom_agents::runtime::Offer;
use greenroom_config::Error;
use greenroom_engine::metrics::{Owner, is_roles_metric};
use greenroom_engine::outlets::Console;
use greenroom_engine::records::Folder;
use greenroom_engine::registry::Registry;
use greenroom_engine::report::{clock, percent, standings};
use greenroom_engine::run::{Run, RunOptions};
use greenroom_engine::society::Society;
use greenroom_engine::summary::Summary;
use greenroom_world::{Name, Problem};
use serde_json::{Value, json};

use super::output::{Output, table};
use super::{Changes, note, signals};

const MAX_OWN_METRICS: usize = 12;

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
    /// Keep to so many times real time, for a live audience [default: as fast as it goes; for serve, 1 unless in lock-step]
    #[arg(long, value_name = "X", value_parser = speed, allow_negative_numbers = true)]
    pub(super) speed: Option<f64>,
    /// Record no replay, which saves time
    #[arg(long)]
    no_replay: bool,
    /// Leave out the console commentary
    #[arg(long, short)]
    quiet: bool,
}

fn speed(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|speed| greenroom_net::web::SPEEDS.contains(speed))
        .ok_or("give a number from 0.1 to 10000")
}

impl RunArgs {
    pub(super) fn prepare(&self, registry: &Registry) -> Result<Society, Problem> {
        self.changes.prepare(
            registry,
            self.society.clone().unwrap_or_else(|| registry.default_society.as_str().into()),
        )
    }

    /// The run's folder, which this makes unless the user named one, and its options.
    pub(super) fn options(&self, society: &Society, as_json: bool) -> Result<(PathBuf, RunOptions), Error> {
        let unused =
            || Folder::make_unused("runs".as_ref(), &format!("{}-seed{}", society.name, society.seed));
        let folder = self.out.clone().map_or_else(unused, Ok)?;
        let console = match (self.quiet, as_json) {
            (true, _) => Console::Off,
            (false, true) => Console::Stderr,
            (false, false) => Console::Stdout,
        };
        let options =
            RunOptions::new().out(&folder).threads(self.threads.unwrap_or(1).into()).trace(self.trace);
        Ok((folder, options.replay(!self.no_replay).console(console)))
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
    Ok(conclude(&society, &summary, &folder, as_json))
}

pub(super) fn conclude(society: &Society, summary: &Summary, folder: &Path, prints_json: bool) -> Output {
    // As a JSON value, the summary of a large society takes several times the memory of the run.
    let json = if prints_json { json!(summary) } else { Value::Null };
    Output { lines: describe(society, summary, folder), json, is_success: summary.is_whole() }
}

fn describe(society: &Society, summary: &Summary, folder: &Path) -> Vec<String> {
    let metrics = &summary.metrics;
    let count = |name: &str| metrics.count(name);
    let claims = |stream: &str, group: Option<&str>| {
        let figure = |metric: &str| match group {
            Some(group) => metrics.of(Owner::Group, metric, group),
            None => metrics.get(metric),
        };
        let measure = |measure: &str| figure(&format!("{measure}.{stream}"));
        format!(
            "{}: coverage {}, net {}, {} false, {} misnamed",
            figure(stream).unwrap_or(0.0),
            percent(measure("coverage")),
            percent(measure("net")),
            measure("false").unwrap_or(0.0),
            measure("misnamed").unwrap_or(0.0)
        )
    };
    let rulebook = &society.setting().stage.rulebook;
    let scores: Vec<String> =
        standings(society, summary).iter().map(|(name, score)| format!("{name} {score}")).collect();
    let teams = ["requested", "formed", "succeeded"]
        .map(|stage| format!("{} {stage}", count(&format!("teams.{stage}"))));
    let has_news = rulebook.key_events().next().is_some();
    let is_press = |offer: &Name| [Offer::REPORTER, Offer::EDITOR].contains(offer);
    let has_press = has_news
        && (count("reports") + count("stories") > 0.0
            || society.agents().any(|agent| agent.offers.iter().any(is_press)));
    let events_of = |kind: Name| metrics.of(Owner::Kind, "events", kind.as_str()).unwrap_or(0.0);
    let kinds: Vec<String> =
        rulebook.key_events().map(|kind| format!("{} {kind}", events_of(kind))).collect();
    let rows = [
        (true, "Played", format!("{}{}", clock(summary), if summary.cut_short { ", CUT SHORT" } else { "" })),
        (!scores.is_empty(), "Score", scores.join(", ")),
        (
            has_news,
            "Key events",
            format!(
                "{}{}",
                count("events.key"),
                if has_press { String::new() } else { format!(": {}", kinds.join(", ")) }
            ),
        ),
        (has_press, "Reports", claims("reports", None)),
        (has_press, "Stories", claims("stories", None)),
        (count("teams.requested") > 0.0, "Teams", teams.join(", ")),
    ];
    let mut rows: Vec<_> =
        rows.into_iter().filter_map(|(applies, label, value)| applies.then_some((label, value))).collect();
    // Together, several editors are scored as the best of them on each event, which no audience hears.
    let editors: Vec<&str> =
        metrics.iter().filter_map(|(name, _)| name.strip_prefix("net.stories.")).collect();
    if let Some(place) =
        rows.iter().position(|(label, _)| *label == "Stories").filter(|_| !editors.is_empty())
    {
        rows.splice(
            place..=place,
            editors.iter().map(|group| ("Stories", format!("{} ({group})", claims("stories", Some(group))))),
        );
    }
    for (label, metric) in [
        ("Restarts", "agents.restarts"),
        ("Joined", "agents.joined"),
        ("Left", "agents.left"),
        ("Refused", "agents.rejected"),
        ("Undeliverable", "messages.undeliverable"),
        ("Over the cap", "messages.dropped"),
        ("Lost in transit", "messages.lost"),
        ("Not delivered", "bulletins.undelivered"),
    ] {
        rows.extend((count(metric) > 0.0).then(|| (label, count(metric).to_string())));
    }
    rows.extend(summary.failures.iter().map(|failure| match failure.agent {
        Some(agent) => (
            "Retired",
            format!("{agent} at tick {}: {}", failure.tick, failure.cause.lines().last().unwrap_or_default()),
        ),
        None => ("Failed", failure.cause.clone()),
    }));
    let own = metrics.iter().filter(|(name, _)| is_roles_metric(name));
    let own: Vec<(&str, String)> = own
        .map(|(name, value)| {
            (name, value.map_or("n/a".into(), |value| format!("{}", (value * 1e4).round() / 1e4)))
        })
        .collect();
    rows.extend(own.iter().take(MAX_OWN_METRICS).cloned());
    rows.extend(
        (own.len() > MAX_OWN_METRICS)
            .then(|| ("...", format!("{} more metrics in run.json", own.len() - MAX_OWN_METRICS))),
    );
    rows.push(("Digest", format!("{} (seed {})", summary.digest, summary.seed)));
    rows.push((
        "Records",
        format!(
            "{} (open report.html{})",
            folder.display(),
            if folder.join(greenroom_engine::replay::FILE).exists() {
                ", or give it to `greenroom replay`"
            } else {
                ""
            }
        ),
    ));
    let rows: Vec<Vec<String>> =
        rows.into_iter().map(|(label, value)| vec![label.to_owned(), value]).collect();
    [String::new()].into_iter().chain(table("", &rows)).collect()
}
