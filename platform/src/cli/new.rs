//! `greenroom new`, which copies a built-in society, study, map or script to a file for the user to edit.

use std::path::{Path, PathBuf};

use clap::Args;
use greenroom_config::Error;
use greenroom_config::files::{create, has_extension, is_script};
use greenroom_engine::maps::{GENERATED, TOWN, is_map};
use greenroom_engine::registry::Registry;
use greenroom_world::{Problem, maps};
use serde_json::json;

use super::output::Output;

#[derive(Args)]
pub(super) struct NewArgs {
    /// The file to write: a society, a study, a tournament, a market, a theme or a presenter's wording; a map if its name ends in .map or .tmx;
    /// a game or a mutator if in .rhai
    file: PathBuf,
    /// The built-in to start from [default: newsroom, or bastion for a map, or king-of-the-hill for a script]
    #[arg(long, value_name = "NAME")]
    from: Option<String>,
}

pub(super) fn new(registry: &Registry, NewArgs { file, from }: &NewArgs) -> Result<Output, Error> {
    let from = from.as_deref().unwrap_or_else(|| default_built_in(file));
    let next_command = if is_map(file) {
        copy_map(registry, from, file)?
    } else if is_script(file) {
        copy_script(registry, from, file)?
    } else {
        copy_toml(registry, from, file)?
    };
    let path = file.display();
    let line = format!("Wrote {path} from {from}. Edit it, then: greenroom {next_command}");
    Ok(Output::new(vec![line], json!({ "file": path.to_string(), "from": from })))
}

fn default_built_in(file: &Path) -> &'static str {
    if is_map(file) {
        "bastion"
    } else if is_script(file) {
        "king-of-the-hill"
    } else {
        "newsroom"
    }
}

/// Writes a built-in or generated map, and returns the command that uses it.
fn copy_map(registry: &Registry, from: &str, file: &Path) -> Result<String, Error> {
    let text = if from == GENERATED {
        maps::generate(maps::default_size(2), super::map::DEFAULT_SEED)?
    } else if from == TOWN {
        maps::to_text(&super::map::read(registry, TOWN)?)
    } else {
        (*registry.maps.get(from)?).to_owned()
    };
    if has_extension(file, "map") {
        create(file, text.as_bytes())?;
    } else {
        super::map::write(&maps::parse(from, &text)?, file)?;
    }
    Ok(format!("run --set world.map={}", file.display()))
}

/// Writes a built-in game or mutator, and returns the command that uses it.
fn copy_script(registry: &Registry, from: &str, file: &Path) -> Result<String, Error> {
    create(file, registry.scripts.get(from)?.as_bytes())?;
    let key = if registry.games.get(from).is_ok() { "game" } else { "mutators.mine.file" };
    Ok(format!("run --set world.{key}={}", file.display()))
}

/// Writes a built-in TOML file of any kind, and returns the command that uses it.
fn copy_toml(registry: &Registry, from: &str, file: &Path) -> Result<String, Error> {
    let kinds = [
        (&registry.societies, "run "),
        (&registry.studies, "study "),
        (&registry.markets, "team "),
        (&registry.tournaments, "tournament "),
        (&registry.themes, "run --set world.theme="),
        (&registry.wordings, "run --set agents.commentary.wording="),
    ];
    // An unknown name is reported as an unknown society.
    let (catalogue, command) =
        kinds.into_iter().find(|(catalogue, _)| catalogue.get(from).is_ok()).unwrap_or(kinds[0]);
    let text = catalogue.get(from).map_err(|problem| with_hint(problem, registry, from))?;
    create(file, text.as_bytes())?;
    Ok(format!("{command}{}", file.display()))
}

/// Adds advice to the error for a name that no built-in TOML file has.
fn with_hint(problem: Problem, registry: &Registry, name: &str) -> Problem {
    if registry.maps.get(name).is_ok() {
        problem.also("or end the file's name in .map to start from that map")
    } else if registry.scripts.get(name).is_ok() {
        problem.also("or end the file's name in .rhai to start from that script")
    } else {
        problem.also("`greenroom list` has studies, tournaments, markets and themes to start from")
    }
}
