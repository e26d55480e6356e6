//! `greenroom new`.

use std::path::PathBuf;

use clap::Args;
use greenroom_agents::runtime::Catalogue;
use greenroom_config::Error;
use greenroom_config::files::{create, has_extension, is_script};
use greenroom_engine::maps::{GENERATED, USUAL_SIZE, is_map};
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
    let path = file.display();
    let (from, next_step) = if is_map(file) {
        let from = from.as_deref().unwrap_or("bastion");
        let text = if from == GENERATED {
            maps::generate(USUAL_SIZE, 1)?
        } else {
            (*registry.maps.get(from)?).to_owned()
        };
        match has_extension(file, "map") {
            true => create(file, text.as_bytes())?,
            false => super::map::write(&maps::parse(from, &text)?, file)?,
        }
        (from, format!("run --set world.map={path}"))
    } else if is_script(file) {
        let from = from.as_deref().unwrap_or("king-of-the-hill");
        create(file, registry.scripts.get(from)?.as_bytes())?;
        let key = if registry.games.get(from).is_ok() { "game" } else { "mutators.mine.file" };
        (from, format!("run --set world.{key}={path}"))
    } else {
        let from = from.as_deref().unwrap_or("newsroom");
        let (catalogue, command) = toml_kind(registry, from)?;
        create(file, catalogue.get(from)?.as_bytes())?;
        (from, format!("{command}{path}"))
    };
    let line = format!("Wrote {path} from {from}. Edit it, then: greenroom {next_step}");
    Ok(Output::new(vec![line], json!({ "file": path.to_string(), "from": from })))
}

/// The built-ins that have this name among them, and how the command that uses one begins.
fn toml_kind<'a>(
    registry: &'a Registry,
    name: &str,
) -> Result<(&'a Catalogue<&'static str>, &'static str), Problem> {
    let kinds = [
        (&registry.societies, "run "),
        (&registry.studies, "study "),
        (&registry.markets, "team "),
        (&registry.tournaments, "tournament "),
        (&registry.themes, "run --set world.theme="),
        (&registry.wordings, "run --set agents.commentary.wording="),
    ];
    let kind = kinds.into_iter().find(|(catalogue, _)| catalogue.get(name).is_ok()).unwrap_or(kinds[0]);
    kind.0.get(name).map(|_| kind).map_err(|problem| match () {
        () if registry.maps.get(name).is_ok() => {
            problem.also("or end the file's name in .map to start from that map")
        }
        () if registry.scripts.get(name).is_ok() => {
            problem.also("or end the file's name in .rhai to start from that script")
        }
        () => problem.also("`greenroom list` has studies, tournaments, markets and themes to start from"),
    })
}
