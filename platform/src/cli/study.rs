//! `greenroom study` and `greenroom merge`.

use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::thread;

use clap::Args;
use greenroom_charts::numbers::count;
use greenroom_config::Error;
use greenroom_config::files::{printable, read_text};
use greenroom_engine::registry::Registry;
use greenroom_lab::study::report::wording;
use greenroom_lab::study::{Findings, Options, Plan, Shard, Study, StudyRequest, report};
use greenroom_lab::tables::TableName;
use greenroom_world::Problem;
use serde::{Serialize, Serializer};
use serde_json::{Map, Value, json};

use super::output::{Output, table};
use super::progress::Display;
use super::{Changes, key_and_value, note, signals};

/// How much of the findings is printed. The rest is in the study's folder.
const MAX_ROWS: usize = 24;
const MAX_OUTCOMES: usize = 4;
const MAX_FAILURES: usize = 3;

#[derive(Args)]
pub(super) struct StudyArgs {
    /// A study file, or the name of a built-in study
    study: PathBuf,
    /// Play so many seeds instead of the study's number
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    seeds: Option<u64>,
    /// Set a dotted key of the society in every run. A path is relative to the current folder
    #[arg(long = "set", value_name = "KEY=VALUE", value_parser = key_and_value)]
    settings: Vec<(String, String)>,
    /// The study's folder. If it holds this study already, only the missing runs are played [default: studies/NAME]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Runs to play at once [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// Play only share I of N, counting from 1, for `merge` to join
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Also keep these tables of each run, such as teams,agents, or its answers
    #[arg(long, value_name = "TABLES", value_delimiter = ',')]
    keep: Vec<String>,
    /// Take the answers of processes and language models from this study, which kept them. Needs no --trust
    #[arg(long, value_name = "DIR")]
    answers: Option<PathBuf>,
    /// Play no more once a run has failed
    #[arg(long)]
    fail_fast: bool,
    /// Play failed runs again
    #[arg(long)]
    retry: bool,
    /// Play nothing. Check the study and its folder, and print the command that plays each run alone
    #[arg(long)]
    dry_run: bool,
    /// Let the study and its society start commands, and read files anywhere
    #[arg(long)]
    trust: bool,
    /// Add to runs that another build of this version played
    #[arg(long)]
    mix_builds: bool,
    /// A JSON file with some of the runs that --dry-run gave as waiting: one task of a cluster
    #[arg(long, hide = true)]
    only: Option<PathBuf>,
    /// Show no progress
    #[arg(long, short)]
    quiet: bool,
}

#[derive(Args)]
pub(super) struct MergeArgs {
    /// The folder of each shard
    #[arg(required = true, value_name = "DIR")]
    shards: Vec<PathBuf>,
    /// The folder for the whole study
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Take whatever runs the folders hold, even if shards are missing, repeated or unfinished
    #[arg(long)]
    partial: bool,
    /// Join runs that different builds of one version played
    #[arg(long)]
    mix_builds: bool,
}

fn check_and_warn(registry: &Registry, request: StudyRequest) -> Result<(Study, Vec<String>), Problem> {
    let (study, warnings) = Study::check(registry, Plan::read(request)?)?;
    for warning in &warnings {
        tracing::warn!("{}", printable(warning));
    }
    Ok((study, warnings))
}

/// What the user typed to start this program, so that a printed command starts the same one.
fn program() -> String {
    std::env::args_os().next().map_or("greenroom".into(), |program| program.to_string_lossy().into_owned())
}

pub(super) fn check(registry: &Registry, file: &Path, changes: Changes) -> Result<Output, Error> {
    if changes.seed.is_some() {
        return Err(Problem::new("--seed is for a society, and this is a study").help("leave it out").into());
    }
    let mut request = StudyRequest::open(registry, file)?;
    request.flags = changes.settings;
    request.trust = changes.trust;
    let (Study { plan, .. }, warnings) = check_and_warn(registry, request)?;
    let line = format!("{} is a valid study: {}", file.display(), wording::size(&plan));
    let json = json!({ "valid": true, "warnings": warnings, "conditions": plan.grid.conditions, "runs": plan.run_count() });
    Ok(Output::new(vec![line], json))
}

pub(super) fn study(registry: &Registry, args: StudyArgs, as_json: bool) -> Result<Output, Error> {
    let mut request = StudyRequest::open(registry, &args.study)?;
    request.seeds = args.seeds;
    request.flags = args.settings;
    request.keep = args.keep;
    request.answers = args.answers;
    request.trust = args.trust;
    request.shard = args.shard.unwrap_or(Shard::WHOLE);
    let out = args.out.unwrap_or_else(|| default_folder(&request));
    let (mut study, _) = check_and_warn(registry, request)?;
    let only = match args.only {
        Some(file) => Some(serde_json::from_str(&read_text(&file)?).map_err(Problem::new)?),
        None => None,
    };
    let jobs = match args.jobs {
        Some(jobs) => usize::from(jobs),
        None => thread::available_parallelism().map_or(1, usize::from),
    };
    let options = Options {
        out: &out,
        jobs,
        only,
        retry: args.retry,
        fail_fast: args.fail_fast,
        mix_builds: args.mix_builds,
        program: &program(),
    };
    if args.dry_run {
        return dry_run(&study, &options, as_json);
    }
    signals::listen();
    let findings = study.run(&options, &mut Display::new(args.quiet))?;
    Ok(present(&findings, &out, as_json))
}

fn default_folder(request: &StudyRequest) -> PathBuf {
    let name = match request.shard {
        Shard::WHOLE => request.name.clone(),
        Shard { number, of } => format!("{}-shard-{number}-of-{of}", request.name),
    };
    Path::new("studies").join(name)
}

/// Prints as it goes, since the commands of a large study would not fit in memory.
fn dry_run(study: &Study, options: &Options, as_json: bool) -> Result<Output, Error> {
    let backlog = study.backlog(options)?;
    let runs = study.plan.run_count();
    let commands = study
        .plan
        .runs_by_condition()
        .map(|(condition, seed)| study.command(options.program, condition, seed));
    let mut stdout = BufWriter::new(io::stdout().lock());
    let print = || -> io::Result<()> {
        if as_json {
            let folder = json!(options.out.to_string_lossy());
            write!(
                stdout,
                r#"{{"folder":{folder},"runs":{runs},"files":{},"is_budget_spent":{},"waiting":"#,
                json!(study.files()),
                study.plan.is_budget_spent(backlog.spent_tokens)
            )?;
            serde_json::Serializer::new(&mut stdout).collect_seq(backlog.jobs())?;
            write!(stdout, r#","commands":"#)?;
            serde_json::Serializer::new(&mut stdout).collect_seq(commands)?;
            writeln!(stdout, "}}")?;
        } else {
            let folder = options.out.display();
            note(&printable(&format!("Runs to play in {folder}: {} of these {runs}", backlog.count())));
            for command in commands {
                writeln!(stdout, "{}", printable(&command))?;
            }
        }
        stdout.flush()
    };
    match print() {
        // A reader such as `head` has seen all that it wanted.
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Error::writing("standard output".as_ref())(error))
        }
        _ => Ok(Output::nothing()),
    }
}

pub(super) fn merge(args: &MergeArgs, as_json: bool) -> Result<Output, Error> {
    let mut study = Study::of_shards(&args.shards, args.mix_builds, args.partial)?;
    let options = Options {
        out: &args.out,
        jobs: 0,
        only: None,
        retry: false,
        fail_fast: false,
        mix_builds: args.mix_builds,
        program: &program(),
    };
    let findings = study.merge(&args.shards, &options)?;
    Ok(present(&findings, &args.out, as_json))
}

fn present(findings: &Findings, folder: &Path, as_json: bool) -> Output {
    let output = if as_json {
        Output::new(Vec::new(), to_json(findings, folder))
    } else {
        Output::new(to_lines(findings, folder), Value::Null)
    };
    Output { is_success: findings.is_whole(), ..output }
}

/// A record as JSON, with the keys of its condition under `keys`.
fn with_keys(record: &impl Serialize, keys: Map<String, Value>) -> Value {
    let mut record = json!(record);
    record["keys"] = keys.into();
    record
}

fn to_json(findings: &Findings, folder: &Path) -> Value {
    let plan = &findings.study.plan;
    let grid = &plan.grid;
    let mut summary = Vec::new();
    for metric in &findings.outcomes {
        for &condition in &findings.played {
            let mut row = with_keys(&findings.estimates[metric].of(condition), grid.keys(condition));
            row["metric"] = json!(metric);
            summary.push(row);
        }
    }
    let comparisons: Value =
        findings.comparisons.iter().map(|row| with_keys(row, grid.keys(row.condition))).collect();
    let mut regressions = Vec::new();
    for trend in &findings.trends {
        let mut held_keys = Map::new();
        for (factor, (key, value)) in grid.keys(trend.condition).into_iter().enumerate() {
            if !grid.moves_with(trend.factor, factor) {
                held_keys.insert(key, value);
            }
        }
        regressions.push(with_keys(trend, held_keys));
    }
    let mut failures = Vec::new();
    for run in &findings.failures {
        let command = findings.command(run.condition, run.seed);
        let failure = json!({ "seed": run.seed, "cause": run.cause, "command": command });
        failures.push(with_keys(&failure, grid.keys(run.condition)));
    }
    json!({
        "folder": folder.to_string_lossy(),
        "question": plan.question,
        "conditions": plan.grid.conditions,
        "seeds": plan.seed_count(),
        "runs": findings.run_counts,
        "spent_tokens": findings.spent_tokens,
        "is_budget_spent": plan.is_budget_spent(findings.spent_tokens),
        "summary": summary,
        "comparisons": comparisons,
        "regressions": regressions,
        "failures": failures,
        "notes": wording::notes(findings),
        "tables": Vec::from_iter(plan.keep.iter().map(ToString::to_string)),
        "text_columns": findings.text_columns(),
        "command": findings.command(0, *plan.seeds.start()),
    })
}

/// The table of means, as far as it fits a terminal, and a line on what is left out.
fn means_table(findings: &Findings) -> Vec<String> {
    let grid = &findings.study.plan.grid;
    let outcomes = &findings.outcomes[..findings.outcomes.len().min(MAX_OUTCOMES)];
    let headings = grid.factors.iter().map(|factor| &factor.key).chain(outcomes).cloned().collect();
    let mut rows = vec![headings];
    for condition in 0..grid.conditions.min(MAX_ROWS) {
        let levels = grid.factors.iter().map(|factor| factor.level(condition).label.clone());
        let means = outcomes.iter().map(|metric| wording::cell(findings, metric, condition));
        rows.push(levels.chain(means).collect());
    }
    let mut lines = Vec::from_iter(table("", &rows));
    let more_rows = grid.conditions.saturating_sub(MAX_ROWS);
    if more_rows > 0 {
        lines.push(format!("... and {} in summary.csv", count(more_rows as u64, "more condition")));
    }
    let more_outcomes = findings.outcomes.len() - outcomes.len();
    if more_outcomes > 0 {
        lines.push(format!("... and {} in the report", count(more_outcomes as u64, "more outcome")));
    }
    lines
}

fn to_lines(findings: &Findings, folder: &Path) -> Vec<String> {
    let plan = &findings.study.plan;
    let mut lines = vec![String::new()];
    if let Some(question) = &plan.question {
        lines.extend(question.lines().map(str::to_owned));
        lines.push(String::new());
    }
    lines.extend(means_table(findings));
    lines.extend([String::new(), wording::legend(findings)]);
    lines.extend(wording::notes(findings));
    for run in findings.failures.iter().take(MAX_FAILURES) {
        lines.extend([String::new(), format!("Failed: {}", findings.command(run.condition, run.seed))]);
        lines.extend(run.cause.iter().flat_map(|cause| cause.lines()).map(|line| format!("  {line}")));
    }
    let mut footer = vec![
        ("Runs", format!("{} ok, {} failed", findings.run_counts.ok, findings.run_counts.failed)),
        ("First run", findings.command(0, *plan.seeds.start())),
        ("Records", format!("{} (open {})", folder.display(), report::PAGE)),
    ];
    if findings.spent_tokens > 0 {
        footer.push(("Tokens", findings.spent_tokens.to_string()));
    }
    if !plan.keep.is_empty() {
        footer.push(("Tables", Vec::from_iter(plan.keep.iter().map(TableName::file_in_study)).join(", ")));
    }
    lines.push(String::new());
    lines.extend(table(
        "",
        &Vec::from_iter(footer.into_iter().map(|(label, text)| vec![label.to_owned(), text])),
    ));
    lines
}
