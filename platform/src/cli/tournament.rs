//! `greenroom tournament`.

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Args;
use greenroom_agents::editor::Placing;
use greenroom_config::Error;
use greenroom_config::files::printable;
use greenroom_engine::records::Folder;
use greenroom_engine::registry::Registry;
use greenroom_lab::tournament;
use greenroom_lab::tournament::{Draw, Match, Overrides};
use greenroom_world::Problem;
use serde_json::json;

use super::check::FileKind;
use super::output::{Output, table};
use super::{Changes, key_and_value, note, signals};

#[derive(Args)]
pub(super) struct TournamentArgs {
    /// A tournament file, or the name of a built-in tournament
    #[arg(default_value = "cup")]
    tournament: PathBuf,
    /// Play each pairing with so many seeds instead of the tournament's number
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    seeds: Option<u64>,
    /// Set a dotted key of the society in every match. A path is relative to the current folder
    #[arg(long = "set", value_name = "KEY=VALUE", value_parser = key_and_value)]
    settings: Vec<(String, String)>,
    /// A new or empty folder for the records [default: a new folder under tournaments/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Matches to play at once, which never changes the result [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// Let the tournament and its society start commands, and read files anywhere
    #[arg(long)]
    trust: bool,
    /// Leave out the result of each match
    #[arg(long, short)]
    quiet: bool,
}

fn open(registry: &Registry, file: &Path, overrides: &Overrides) -> Result<Draw, Problem> {
    let (draw, warnings) =
        Draw::open(registry, file, overrides).map_err(|problem| match FileKind::of(registry, file) {
            FileKind::Tournament => problem,
            _ => problem.also("`greenroom new FILE --from cup` starts a tournament"),
        })?;
    warnings.iter().for_each(|warning| tracing::warn!("{}", printable(warning)));
    Ok(draw)
}

pub(super) fn check(registry: &Registry, file: &Path, changes: &Changes) -> Result<Output, Error> {
    if changes.seed.is_some() {
        return Err(Problem::new("--seed is for a society, and this is a tournament")
            .help("leave it out")
            .into());
    }
    let draw =
        open(registry, file, &Overrides { seeds: None, settings: &changes.settings, trust: changes.trust })?;
    let (lineups, matches) = (draw.lineups.len(), draw.ties().len());
    let line = format!("{} is a valid tournament: {lineups} line-ups, {matches} matches", file.display());
    Ok(Output::new(vec![line], json!({ "valid": true, "lineups": lineups, "matches": matches })))
}

pub(super) fn tournament(registry: &Registry, args: TournamentArgs, as_json: bool) -> Result<Output, Error> {
    let draw = open(
        registry,
        &args.tournament,
        &Overrides { seeds: args.seeds, settings: &args.settings, trust: args.trust },
    )?;
    signals::listen();
    let folder = args.out.map_or_else(|| Folder::make_unused("tournaments".as_ref(), &draw.name), Ok)?;
    let jobs =
        args.jobs.map_or_else(|| std::thread::available_parallelism().map_or(1, usize::from), usize::from);
    let announce = |played: &Match| {
        let line = format!("Match {}, seed {}: {}", played.number, played.seed, printable(&played.result));
        match (args.quiet, as_json) {
            (true, _) => {}
            (false, true) => note(&line),
            (false, false) => _ = writeln!(std::io::stdout(), "{line}"),
        }
    };
    let results = tournament::play(registry, &draw, (&folder, jobs), signals::is_interrupted, announce)?;
    let row = |Placing { lineup, played, won, drawn, lost, scored, conceded, points, .. }: &Placing| {
        let counts = [played, won, drawn, lost].map(u32::to_string);
        [vec![lineup.clone()], counts.into(), vec![format!("{scored}-{conceded}"), points.to_string()]]
            .concat()
    };
    let heading = ["Line-up", "Played", "Won", "Drawn", "Lost", "Scores", "Points"].map(String::from).into();
    let rows: Vec<Vec<String>> = [heading].into_iter().chain(results.standings.iter().map(row)).collect();
    let mut lines = [
        vec![String::new()],
        table("", &rows),
        vec![String::new()],
        results.highlights.clone(),
        vec![String::new()],
    ]
    .concat();
    lines.extend(
        (!results.is_whole())
            .then(|| "INCOMPLETE: some matches were not played to the end, and do not count.".to_owned()),
    );
    lines.push(format!("Records are in {} (open report.html)", folder.display()));
    Ok(Output { lines, is_success: results.is_whole(), json: json!(results) })
}
