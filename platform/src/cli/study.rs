//! `greenroom study` and `greenroom merge`.

use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::thread;

use clap::Args;
use greenroom_config::Error;
use greenroom_config::files::{printable, read_text};
use greenroom_engine::registry::Registry;
use greenroom_lab::study::report::wording;
use greenroom_lab::study::{Brief, Findings, Options, Plan, Shard, Study, report};
use greenroom_world::Problem;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::output::{Output, table};
use super::progress::Display;
use super::{Changes, key_and_value, note, signals};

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

fn checked(registry: &Registry, brief: Brief) -> Result<(Study, Vec<String>), Problem> {
    let (study, warnings) = Study::check(registry, Plan::read(brief)?)?;
    warnings.iter().for_each(|warning| tracing::warn!("{}", printable(warning)));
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
    let mut brief = Brief::open(registry, file)?;
    (brief.flags, brief.trust) = (changes.settings, changes.trust);
    let (Study { plan, .. }, warnings) = checked(registry, brief)?;
    let line = format!("{} is a valid study: {}", file.display(), wording::size(&plan));
    let json = json!({ "valid": true, "warnings": warnings, "conditions": plan.grid.conditions, "runs": plan.run_count() });
    Ok(Output::new(vec![line], json))
}

pub(super) fn study(registry: &Registry, args: StudyArgs, as_json: bool) -> Result<Output, Error> {
    let (mut brief, shard) = (Brief::open(registry, &args.study)?, args.shard.unwrap_or(Shard::WHOLE));
    (brief.seeds, brief.flags, brief.trust, brief.shard) = (args.seeds, args.settings, args.trust, shard);
    let out = args.out.unwrap_or_else(|| {
        Path::new("studies").join(match shard {
            Shard::WHOLE => brief.name.clone(),
            Shard { number, of } => format!("{}-shard-{number}-of-{of}", brief.name),
        })
    });
    let (mut study, _) = checked(registry, brief)?;
    let only =
        args.only.map(|file| serde_json::from_str(&read_text(&file)?).map_err(Problem::new)).transpose()?;
    let jobs = args.jobs.map_or_else(|| thread::available_parallelism().map_or(1, usize::from), usize::from);
    let options = Options {
        out: &out,
        jobs,
        only,
        retry: args.retry,
        mix_builds: args.mix_builds,
        program: &program(),
    };
    if args.dry_run {
        return dry_run(&study, &options, as_json);
    }
    signals::listen();
    let findings = study.conduct(&options, &mut Display::new(args.quiet))?;
    Ok(present(&findings, &out, as_json))
}

/// Prints as it goes, since the commands of a large study would not fit in memory.
fn dry_run(study: &Study, options: &Options, as_json: bool) -> Result<Output, Error> {
    let backlog = study.rehearse(options)?;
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
                r#"{{"folder":{folder},"runs":{runs},"files":{},"waiting":"#,
                json!(study.files())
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
        mix_builds: args.mix_builds,
        program: &program(),
    };
    Ok(present(&study.absorb(&args.shards, &options)?, &args.out, as_json))
}

fn present(findings: &Findings, folder: &Path, as_json: bool) -> Output {
    let output = match as_json {
        true => Output::new(Vec::new(), as_data(findings, folder)),
        false => Output::new(describe(findings, folder), Value::Null),
    };
    Output { is_success: findings.is_whole(), ..output }
}

fn as_data(findings: &Findings, folder: &Path) -> Value {
    let plan = &findings.study.plan;
    fn keyed(keys: serde_json::Map<String, Value>, record: &impl Serialize) -> Value {
        let mut record = json!(record);
        record["keys"] = keys.into();
        record
    }
    let summary = findings.outcomes.iter().flat_map(|metric| {
        findings.played.iter().map(move |&condition| {
            let mut row = keyed(plan.grid.keys(condition), &findings.estimates[metric].of(condition));
            row["metric"] = json!(metric);
            row
        })
    });
    let trends = findings.trends.iter().map(|trend| {
        let keys = plan.grid.keys(trend.condition).into_iter().enumerate();
        keyed(
            keys.filter(|(factor, _)| !plan.grid.moves_with(trend.factor, *factor))
                .map(|(_, key)| key)
                .collect(),
            trend,
        )
    });
    let failures = findings.failures.iter().map(|run| {
        let command = findings.command(run.condition, run.seed);
        keyed(
            plan.grid.keys(run.condition),
            &json!({ "seed": run.seed, "cause": run.cause, "command": command }),
        )
    });
    json!({
        "folder": folder.to_string_lossy(),
        "question": plan.question,
        "conditions": plan.grid.conditions,
        "seeds": plan.seed_count(),
        "runs": findings.tally,
        "summary": summary.collect::<Value>(),
        "comparisons": findings.comparisons.iter().map(|row| keyed(plan.grid.keys(row.condition), row)).collect::<Value>(),
        "regressions": trends.collect::<Value>(),
        "failures": failures.collect::<Value>(),
        "notes": wording::notes(findings),
        "text_columns": findings.text_columns(),
        "command": findings.command(0, *plan.seeds.start()),
    })
}

fn describe(findings: &Findings, folder: &Path) -> Vec<String> {
    let plan = &findings.study.plan;
    let outcomes = &findings.outcomes[..findings.outcomes.len().min(MAX_OUTCOMES)];
    let mut rows =
        vec![plan.grid.factors.iter().map(|factor| &factor.key).chain(outcomes).cloned().collect()];
    for condition in 0..plan.grid.conditions.min(MAX_ROWS) {
        let levels = plan.grid.factors.iter().map(|factor| factor.level(condition).label.clone());
        rows.push(
            levels.chain(outcomes.iter().map(|metric| wording::cell(findings, metric, condition))).collect(),
        );
    }
    let mut lines = vec![String::new()];
    lines.extend(
        plan.question.iter().flat_map(|question| question.lines().map(str::to_owned).chain([String::new()])),
    );
    lines.extend(table("", &rows));
    let (more_rows, more_outcomes) =
        (plan.grid.conditions.saturating_sub(MAX_ROWS), findings.outcomes.len() - outcomes.len());
    lines.extend((more_rows > 0).then(|| {
        format!(
            "... and {} in summary.csv",
            greenroom_charts::numbers::count(more_rows as u64, "more condition")
        )
    }));
    lines.extend((more_outcomes > 0).then(|| {
        format!(
            "... and {} in the report",
            greenroom_charts::numbers::count(more_outcomes as u64, "more outcome")
        )
    }));
    lines.extend([String::new(), wording::legend(findings)]);
    lines.extend(wording::notes(findings));
    for run in findings.failures.iter().take(MAX_FAILURES) {
        lines.extend([String::new(), format!("Failed: {}", findings.command(run.condition, run.seed))]);
        lines.extend(run.cause.iter().flat_map(|cause| cause.lines()).map(|line| format!("  {line}")));
    }
    let footer = [
        ["Runs", &format!("{} ok, {} failed", findings.tally.ok, findings.tally.failed)],
        ["First run", &findings.command(0, *plan.seeds.start())],
        ["Records", &format!("{} (open {})", folder.display(), report::PAGE)],
    ];
    lines.push(String::new());
    lines.extend(table("", &footer.map(|row| row.map(str::to_owned).to_vec())));
    lines
}
