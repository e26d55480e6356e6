//! The `arena` space: finding, generating and keeping the maps that societies name.

pub mod picture;

use std::cell::RefCell;
use std::path::Path;

use dashmap::DashMap;
use greenroom_agents::runtime::Loader;
use greenroom_config::files::has_extension;
use greenroom_world::spaces::Arena;
use greenroom_world::{Problem, maps};
use schemars::JsonSchema;
use serde::Deserialize;
use xxhash_rust::xxh3::Xxh3Default;

/// What `map` is set to for a map from the generator.
pub const GENERATED: &str = "generated";
pub const USUAL_SIZE: usize = 80;

/// A grid of cells with heights, on which bodies move freely.
#[derive(Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ArenaConfig {
    /// A built-in map, "generated", or the path of a .map or .tmx file.
    map: String,
    /// The width of a generated map, in metres. By default 80.
    size: Option<usize>,
    /// The seed of a generated map. By default the run's, so that each run has another.
    map_seed: Option<u64>,
}

impl Default for ArenaConfig {
    fn default() -> Self {
        Self { map: "bastion".into(), size: None, map_seed: None }
    }
}

/// Arenas by the hash of their map's files, since parallel runs often share a map.
#[derive(Default)]
pub struct ArenaCache(DashMap<u128, Arena>);

impl ArenaCache {
    pub fn build(&self, config: &ArenaConfig, loader: &dyn Loader, seed: u64) -> Result<Arena, Problem> {
        if config.map == GENERATED {
            // These are not kept, since a study may have as many as it has runs.
            let text = maps::generate(config.size.unwrap_or(USUAL_SIZE), config.map_seed.unwrap_or(seed))?;
            return Arena::new(maps::parse(GENERATED, &text)?);
        }
        if let Some(key) = config.size.map(|_| "size").or(config.map_seed.map(|_| "map_seed")) {
            let problem =
                Problem::new(format!("this is for a generated map, and the map is `{}`", config.map));
            return Err(problem.help(format!("remove it, or set map = \"{GENERATED}\"")).at_key(key));
        }
        let (file, hash) = (loader.read("map", &config.map)?, RefCell::new(Xxh3Default::new()));
        hash.borrow_mut().update(file.text.as_bytes());
        let open = |path: &str| {
            let part = loader.read_beside("map", &config.map, path).map_err(Problem::settled)?;
            hash.borrow_mut().update(part.text.as_bytes());
            Ok((part.source, part.text))
        };
        let map = maps::parse_with(&file.source, &file.text, &open)?;
        let hash = hash.borrow().digest128();
        Ok(self.0.entry(hash).or_try_insert_with(|| Arena::new(map))?.for_seed(seed))
    }
}

pub fn is_map(path: &Path) -> bool {
    ["map", "tmx", "tmj"].into_iter().any(|extension| has_extension(path, extension))
}
