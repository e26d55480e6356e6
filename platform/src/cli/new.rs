//! `greenroom new`.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::PathBuf;

use clap::Args;
use greenroom_agents::runtime::Catalogue;
use greenroom_world::Problem;
use serde_json::json;

use super::check::is_map;
use super::output::Output;
use crate::{Error, Platform};

#[derive(Args)]
pub(super) struct NewArgs {
    /// The file to write: a society, a study or a market, or a map if its name ends in .map
    file: PathBuf,
    /// The built-in to start from [default: newsroom, or bastion for a map]
    #[arg(long, value_name = "NAME")]
    from: Option<String>,
}

pub(super) fn new(platform: &Platform, args: &NewArgs) -> Result<Output, Error> {
    let path = args.file.display();
    let has = |catalogue: &Catalogue<_>| args.from.as_ref().is_some_and(|from| catalogue.get(from).is_ok());
    let kinds = [(&platform.societies, "run"), (&platform.studies, "study"), (&platform.markets, "team")];
    let (catalogue, command) = kinds.into_iter().find(|(catalogue, _)| has(catalogue)).unwrap_or(kinds[0]);
    let (built_ins, usual, next_step) = match is_map(&args.file) {
        true => (&platform.maps, "bastion", format!("greenroom run --set world.map={path}")),
        false => (catalogue, "newsroom", format!("greenroom {command} {path}")),
    };
    let from = args.from.as_deref().unwrap_or(usual);
    let text = built_ins.get(from).map_err(|problem| match platform.maps.get(from) {
        Ok(_) => problem.also("or end the file's name in .map to start from that map"),
        Err(_) if is_map(&args.file) => problem,
        Err(_) => problem.also("`greenroom list` has studies and markets to start from"),
    })?;
    let mut file = File::create_new(&args.file).map_err(|error| match error.kind() {
        ErrorKind::AlreadyExists => {
            Problem::new(format!("`{path}` already exists")).help("choose another name")
        }
        _ => Problem::new(format!("cannot make `{path}`: {error}"))
            .help("choose a folder that exists and can be written"),
    })?;
    file.write_all(text.as_bytes()).map_err(Error::writing(&args.file))?;
    let line = format!("Wrote {path} from {from}. Edit it, then: {next_step}");
    Ok(Output::new(vec![line], json!({ "file": path.to_string(), "from": from })))
}
