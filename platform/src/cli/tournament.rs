//! `greenroom tournament`, and `greenroom check` for a tournament file.

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Args;
use greenroom_agents::editor::Placing;
use greenroom_config::Error;
use greenroom_config::files::printable;
use greenroom_engine::records::Folder;
use greenroom_engine::registry::Registry;
use greenroom_lab::tournament;
use greenroom_lab::tournament::{Match, Overrides, PlayOptions, Results, Tournament};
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

/// Reads a tournament, and logs its warnings.
fn open(registry: &Registry, file: &Path, overrides: &Overrides) -> Result<Tournament, Problem> {
    let (tournament, warnings) = Tournament::open(registry, file, overrides).map_err(|problem| {
        match FileKind::of(registry, file) {
            FileKind::Tournament => problem,
            _ => problem.also("`greenroom new FILE --from cup` starts a tournament"),
        }
    })?;
    for warning in &warnings {
        tracing::warn!("{}", printable(warning));
    }
    Ok(tournament)
}

pub(super) fn check(registry: &Registry, file: &Path, changes: &Changes) -> Result<Output, Error> {
    if changes.seed.is_some() {
        let problem = Problem::new("--seed is for a society, and this is a tournament");
        return Err(problem.help("leave it out").into());
    }
    let overrides = Overrides { seeds: None, settings: &changes.settings, trust: changes.trust };
    let tournament = open(registry, file, &overrides)?;
    let lineups = tournament.lineup_count();
    let matches = tournament.match_count();
    let line = format!("{} is a valid tournament: {lineups} line-ups, {matches} matches", file.display());
    Ok(Output::new(vec![line], json!({ "valid": true, "lineups": lineups, "matches": matches })))
}

pub(super) fn tournament(registry: &Registry, args: TournamentArgs, as_json: bool) -> Result<Output, Error> {
    let overrides = Overrides { seeds: args.seeds, settings: &args.settings, trust: args.trust };
    let tournament = open(registry, &args.tournament, &overrides)?;
    signals::listen();
    let folder = match args.out {
        Some(folder) => folder,
        None => Folder::make_unused("tournaments".as_ref(), &tournament.name)?,
    };
    let jobs = match args.jobs {
        Some(jobs) => usize::from(jobs),
        None => std::thread::available_parallelism().map_or(1, usize::from),
    };
    let options = PlayOptions { folder: &folder, jobs, is_interrupted: signals::is_interrupted };
    let results = tournament::play(registry, &tournament, &options, |played| {
        if !args.quiet {
            announce(played, as_json);
        }
    })?;
    Ok(Output { lines: describe(&results, &folder), is_success: results.is_complete(), json: json!(results) })
}

/// Prints a match's result. With `--json` that goes to standard error, since standard output is for the JSON alone.
fn announce(played: &Match, as_json: bool) {
    let line = format!("Match {}, seed {}: {}", played.number, played.seed, printable(&played.result));
    if as_json {
        note(&line);
    } else {
        // A closed pipe is no reason to stop the tournament.
        let _ = writeln!(std::io::stdout(), "{line}");
    }
}

/// The standings, the highlights, and where the records are.
fn describe(results: &Results, folder: &Path) -> Vec<String> {
    let headings = ["Line-up", "Played", "Won", "Drawn", "Lost", "Scores", "Points"];
    let mut rows = vec![headings.map(String::from).to_vec()];
    rows.extend(results.standings.iter().map(standings_row));

    let mut lines = vec![String::new()];
    lines.extend(table("", &rows));
    lines.push(String::new());
    lines.extend_from_slice(&results.highlights);
    lines.push(String::new());
    if !results.is_complete() {
        lines.push("INCOMPLETE: some matches were not played to the end, and do not count.".to_owned());
    }
    lines.push(format!("Records are in {} (open report.html)", folder.display()));
    lines
}

fn standings_row(placing: &Placing) -> Vec<String> {
    vec![
        placing.lineup.clone(),
        placing.played.to_string(),
        placing.won.to_string(),
        placing.drawn.to_string(),
        placing.lost.to_string(),
        format!("{}-{}", placing.scored, placing.conceded),
        placing.points.to_string(),
    ]
}
