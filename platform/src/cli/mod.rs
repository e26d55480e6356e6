//! The command line. It parses and prints, and leaves the work to the other crates. Each command has a module.

mod check;
mod compare;
mod coverage;
mod infer;
mod list;
mod map;
mod new;
mod output;
mod plan;
mod play;
mod progress;
mod run;
mod run_summary;
mod serve;
mod signals;
mod study;
mod table;
mod team;
mod tournament;
mod weigh;

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Args, CommandFactory, Parser, Subcommand};
use greenroom_config::Error;
use greenroom_config::files::{printable, printable_lines};
use greenroom_engine::loading::Recipe;
use greenroom_engine::registry::Registry;
use greenroom_engine::run::RecordedRun;
use greenroom_engine::society::Society;
use greenroom_world::Problem;
use tracing_subscriber::EnvFilter;

use self::check::FileKind;
use self::output::Output;

const EXAMPLES: &str = "Examples:
  greenroom                                     play the built-in newsroom society
  greenroom run town                            incidents, with teams that depend on the news
  greenroom run --seed 3 --set agents.reporters.count=2
  greenroom run --set world.game=bomb --set world.map=warren
  greenroom serve                               watch it, or play, in a browser
  greenroom map terraces                        check and draw a map
  greenroom new mine.toml                       start a society of your own
  greenroom run mine.toml --out results
  greenroom study coverage --seeds 10           many runs, with statistics and figures
  greenroom run broadcast                       a ticker, alerts, a web page and a recap
  greenroom tournament cup                      line-ups play one another
  greenroom infer results                       each player's weights, from its behaviour
  greenroom play tomb                           a text adventure
  greenroom team lu                             rank the teams of a market
  greenroom plan storm                          who does which task, and when
  greenroom coverage results/events.jsonl results/stories.jsonl";

/// The flags that mean something without a command. Any other flag in the command's place is one of `run`'s.
const TOP_LEVEL_FLAGS: [&str; 5] = ["-h", "--help", "-V", "--version", "--json"];
const BAD_INPUT_STATUS: u8 = 2;

/// Compose societies of agents, and study how they form teams and report.
#[derive(Parser)]
#[command(name = "greenroom", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    /// Print one JSON value on standard output, and nothing else
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Play one run
    #[command(
        after_help = "Examples:\n  greenroom run --seed 3 --set agents.reporters.count=2\n  greenroom run mine.toml --out results"
    )]
    Run(run::RunArgs),
    /// Play one run in real time, to watch or join in a browser, or with Gamebots clients
    #[command(
        after_help = "Examples:\n  greenroom serve --speed 2\n  greenroom serve mine.toml --port 0 --json"
    )]
    Serve(serve::ServeArgs),
    /// Open a recorded run in a browser
    #[command(
        after_help = "Examples:\n  greenroom replay results\n  greenroom replay results --export talk.html"
    )]
    Replay(serve::ReplayArgs),
    /// Play a text adventure, with a character for company
    #[command(after_help = "Example:\n  greenroom play tomb --set agents.pip.personality=bold")]
    Play(play::PlayArgs),
    /// Play many runs over seeds and conditions, with statistics and figures
    #[command(
        after_help = "Examples:\n  greenroom study coverage --seeds 10\n  greenroom study mine.toml --shard 1/4 --out shards/1"
    )]
    Study(study::StudyArgs),
    /// Join the shards of a study
    #[command(after_help = "Example:\n  greenroom merge shards/* --out whole")]
    Merge(study::MergeArgs),
    /// Print a table of a run or a study as CSV: its teams, agents, events, paths and more
    #[command(
        after_help = "Examples:\n  greenroom table results teams > teams.csv\n  greenroom table results paths --every 5s --json"
    )]
    Table(table::TableArgs),
    /// Play line-ups against one another, with standings and highlights
    #[command(after_help = "Example:\n  greenroom tournament cup")]
    Tournament(tournament::TournamentArgs),
    /// Form and rank teams from a market of providers, without a world
    #[command(after_help = "Example:\n  greenroom team lu")]
    Team(team::TeamArgs),
    /// Plan who does which of a market's tasks, and when
    #[command(after_help = "Examples:\n  greenroom plan storm\n  greenroom plan mine.toml --svg plan.svg")]
    Plan(plan::PlanArgs),
    /// Check and draw a map, or find the shortest routes on it
    #[command(
        after_help = "Examples:\n  greenroom map terraces\n  greenroom map generated --size 120 --out my.map"
    )]
    Map(map::MapArgs),
    /// Check a society, a study, a tournament, a market or a map without running it
    #[command(after_help = "Example:\n  greenroom check mine.toml")]
    Check(check::CheckArgs),
    /// List the roles, games, maps and the rest that a society can name
    #[command(after_help = "Example:\n  greenroom list roles")]
    List(list::ListArgs),
    /// Start a society, a study, a map or any other file from a built-in one
    #[command(after_help = "Examples:\n  greenroom new mine.toml --from tomb\n  greenroom new my.map")]
    New(new::NewArgs),
    /// Score reports or stories against events
    #[command(after_help = "Example:\n  greenroom coverage results/events.jsonl results/stories.jsonl")]
    Coverage(coverage::CoverageArgs),
    /// Decide what is true from unreliable reports, and how far to trust each source
    #[command(after_help = "Example:\n  greenroom weigh reports.csv --json")]
    Weigh(weigh::WeighArgs),
    /// Estimate players' weights from what they did in a match
    #[command(after_help = "Example:\n  greenroom infer results --agent red-1 --clone clone.toml")]
    Infer(infer::InferArgs),
    /// Say which agent has the stronger preference, from indicators over time
    #[command(after_help = "Example:\n  greenroom compare games.csv --split 200 --out plots")]
    Compare(compare::CompareArgs),
    /// Print the JSON Schema of society files, for an editor to complete and check them
    #[command(after_help = "Example:\n  greenroom schema > society.json")]
    Schema,
    /// Print a script that completes commands and flags in a shell
    #[command(after_help = "Example, for ~/.bashrc:\n  source <(greenroom completions bash)")]
    Completions { shell: clap_complete::Shell },
    #[command(name = greenroom_lab::study::worker::COMMAND, hide = true)]
    Worker,
    #[command(name = greenroom_lab::environment::COMMAND, hide = true)]
    Environment,
}

/// The flags that change a society.
#[derive(Args, Default)]
struct Changes {
    /// Use this seed instead of the file's
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    seed: Option<u64>,
    /// Set a dotted key, such as agents.reporters.count=2. A path is relative to the current folder
    #[arg(long = "set", value_name = "KEY=VALUE", value_parser = key_and_value)]
    settings: Vec<(String, String)>,
    /// Let the society start commands, use the network, and read files outside its own folder and the current one
    #[arg(long)]
    trust: bool,
}

fn key_and_value(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("write KEY=VALUE, such as agents.reporters.count=2")?;
    Ok((key.to_owned(), value.to_owned()))
}

impl Changes {
    /// Loads a society with these changes, and logs its warnings. With `answers`, the seed is by default that run's.
    fn prepare(
        &self,
        registry: &Registry,
        path: PathBuf,
        answers: Option<&Path>,
    ) -> Result<Society, Problem> {
        check_is_society(registry, &path)?;
        let mut recipe = Recipe::new(path).trust(self.trust);
        if let Some(folder) = answers {
            recipe = recipe.answers(folder);
            if let Some(seed) = RecordedRun::open(folder)?.run.seed {
                recipe = recipe.seed(seed);
            }
        }
        for (key, value) in &self.settings {
            recipe = recipe.set(key, value);
        }
        if let Some(seed) = self.seed {
            recipe = recipe.seed(seed);
        }
        let society = registry.prepare(&recipe)?;
        for warning in society.warnings() {
            tracing::warn!("{}", printable(&warning));
        }
        Ok(society)
    }
}

/// Refuses a map, a script, a study or the like, and says how that kind of file is used.
fn check_is_society(registry: &Registry, path: &Path) -> Result<(), Problem> {
    let file = path.display();
    if greenroom_engine::maps::is_map(path) {
        return Err(Problem::new(format!("`{file}` is a map, not a society"))
            .help(format!("play on it with --set world.map={file}")));
    }
    if greenroom_config::files::is_script(path) {
        return Err(Problem::new(format!("`{file}` is a script, not a society"))
            .help(format!("use it in one, as a game with: newsroom --set world.game={file}"))
            .also("or as the `file` of a mutator or of a group whose role is script"));
    }
    if let Some((kind, command)) = FileKind::of(registry, path).elsewhere() {
        return Err(Problem::new(format!("`{file}` is a {kind}, not a society"))
            .help(format!("use it with: greenroom {command} {file}")));
    }
    Ok(())
}

/// Runs the command that the process's arguments name, and prints its output or its error.
pub(crate) fn main(registry: &Registry) -> ExitCode {
    let cli = Cli::parse_from(arguments());
    signals::survive_file_size_limit();
    greenroom_engine::outlets::stop_waiting_when(signals::is_interrupted);
    start_logging();

    let command = cli.command.unwrap_or_else(|| Command::Run(run::RunArgs::default()));
    match execute(registry, command, cli.json).and_then(|output| output.print(cli.json)) {
        Ok(status) => status,
        Err(error) => {
            note(&format!("error: {}", printable_lines(&error.to_string())));
            if matches!(error, Error::Input(_)) {
                ExitCode::from(BAD_INPUT_STATUS)
            } else {
                ExitCode::FAILURE
            }
        }
    }
}

/// The process's arguments, with `run` put in if they start with one of its flags.
fn arguments() -> Vec<OsString> {
    let mut arguments: Vec<OsString> = std::env::args_os().collect();
    let first = arguments.get(1).and_then(|word| word.to_str()).unwrap_or_default();
    if first.starts_with('-') && !TOP_LEVEL_FLAGS.contains(&first) {
        arguments.insert(1, "run".into());
    }
    arguments
}

/// Logs to standard error whatever `RUST_LOG` asks for, and by default only warnings and errors.
fn start_logging() {
    let filter = EnvFilter::try_from_default_env().unwrap_or_else(|_| EnvFilter::new("warn"));
    let subscriber = tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_writer(std::io::stderr)
        // The subscriber would report a failed write with `eprintln!`, which panics if standard error is closed.
        .log_internal_errors(false)
        // Lines carry the tick instead, so that two runs of one seed can be compared.
        .without_time()
        .with_target(false);
    // This fails only if a plug-in's `main` has set up logging of its own.
    let _ = subscriber.try_init();
}

fn execute(registry: &Registry, command: Command, as_json: bool) -> Result<Output, Error> {
    match command {
        Command::Run(args) => run::run(registry, args, as_json),
        Command::Serve(args) => serve::serve(registry, args, as_json),
        Command::Replay(args) => serve::replay(&args, as_json),
        Command::Play(args) => play::play(registry, args, as_json),
        Command::Study(args) => study::study(registry, args, as_json),
        Command::Merge(args) => study::merge(&args, as_json),
        Command::Table(args) => table::table(&args, as_json),
        Command::Tournament(args) => tournament::tournament(registry, args, as_json),
        Command::Team(args) => team::team(registry, &args),
        Command::Plan(args) => plan::plan(registry, &args),
        Command::Map(args) => map::map(registry, &args),
        Command::Check(args) => check::check(registry, args),
        Command::List(args) => list::list(registry, &args),
        Command::New(args) => new::new(registry, &args),
        Command::Coverage(args) => coverage::coverage(registry, &args),
        Command::Infer(args) => infer::infer(&args),
        Command::Weigh(args) => weigh::weigh(&args),
        Command::Compare(args) => compare::compare(args),
        Command::Schema => Ok(schema(registry)),
        Command::Completions { shell } => Ok(completions(shell)),
        Command::Worker => greenroom_lab::study::worker::serve(registry).map(|()| Output::nothing()),
        Command::Environment => greenroom_lab::environment::serve(registry).map(|()| Output::nothing()),
    }
}

fn schema(registry: &Registry) -> Output {
    let schema = registry.schema();
    let lines = format!("{schema:#}").lines().map(str::to_owned).collect();
    Output::new(lines, schema)
}

/// A shell's completion script, without the hidden commands.
fn completions(shell: clap_complete::Shell) -> Output {
    let all = Cli::command();
    let visible = all.get_subcommands().filter(|command| !command.is_hide_set()).cloned();
    let mut public = clap::Command::new("greenroom")
        .version(env!("CARGO_PKG_VERSION"))
        .args(all.get_arguments().cloned())
        .subcommands(visible);
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut public, "greenroom", &mut script);
    let script = String::from_utf8_lossy(&script);
    Output::new(script.lines().map(str::to_owned).collect(), script.into())
}

/// Prints to standard error. Unlike `eprintln!`, this does not panic if the stream is closed.
fn note(text: &str) {
    let _ = writeln!(std::io::stderr(), "{text}");
}
