//! The command line. It parses and prints, and leaves the work to the rest of the crate.

mod check;
mod coverage;
mod list;
mod new;
mod output;
mod run;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, Parser, Subcommand};
use tracing_subscriber::EnvFilter;

use self::output::Output;
use crate::files::printable;
use crate::{Error, Platform, Recipe};

const EXAMPLES: &str = "Examples:
  greenroom                                     play the built-in newsroom society
  greenroom run --seed 3 --set agents.reporters.count=2
  greenroom new mine.toml                       start a society of your own
  greenroom run mine.toml --out results
  greenroom coverage results/events.jsonl results/stories.jsonl";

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
    /// Play one run, as fast as it goes
    Run(run::RunArgs),
    /// Check a society or a map without running it
    Check(check::CheckArgs),
    /// List the roles, games, maps and the rest that a society can name
    List(list::ListArgs),
    /// Start a society or a map from a built-in one
    New(new::NewArgs),
    /// Score reports or stories against events
    Coverage(coverage::CoverageArgs),
}

/// The flags that change a society.
#[derive(Args, Default)]
struct Changes {
    /// Use this seed instead of the society's
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    seed: Option<u64>,
    /// Set a dotted key, such as agents.reporters.count=2. A path is relative to the current folder
    #[arg(long = "set", value_name = "KEY=VALUE", value_parser = key_and_value)]
    settings: Vec<(String, String)>,
    /// Let the society read files outside its own folder and the current one
    #[arg(long)]
    trust: bool,
}

fn key_and_value(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("write KEY=VALUE, such as agents.reporters.count=2")?;
    Ok((key.to_owned(), value.to_owned()))
}

impl Changes {
    fn apply_to(&self, society: PathBuf) -> Recipe {
        let recipe =
            self.settings.iter().fold(Recipe::new(society), |recipe, (key, value)| recipe.set(key, value));
        self.seed.into_iter().fold(recipe.trust(self.trust), Recipe::seed)
    }
}

pub(crate) fn main(platform: &Platform) -> ExitCode {
    let cli = Cli::parse();
    let filter = EnvFilter::try_from_default_env().unwrap_or_else(|_| EnvFilter::new("warn"));
    // A plug-in's `main` may have set up logging of its own.
    let _ = tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_writer(std::io::stderr)
        .without_time()
        .with_target(false)
        .try_init();

    let output = match cli.command.unwrap_or_else(|| Command::Run(run::RunArgs::default())) {
        Command::Run(args) => run::run(platform, args, cli.json),
        Command::Check(args) => check::check(platform, args),
        Command::List(args) => list::list(platform, &args),
        Command::New(args) => new::new(platform, &args),
        Command::Coverage(args) => coverage::coverage(platform, &args),
    };
    output.and_then(|output: Output| output.print(cli.json)).unwrap_or_else(|error| {
        let lines: Vec<String> = error.to_string().lines().map(printable).collect();
        note(&format!("error: {}", lines.join("\n")));
        ExitCode::from(if matches!(error, Error::Input(_)) { 2 } else { 1 })
    })
}

/// Prints to standard error. If that is closed, there is nowhere left to complain.
fn note(text: &str) {
    let _ = writeln!(std::io::stderr(), "{text}");
}
