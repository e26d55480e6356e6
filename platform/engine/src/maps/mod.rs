//! The `arena` space: finding, generating and caching the maps that societies name.

pub mod picture;

use std::cell::RefCell;
use std::path::Path;

use dashmap::DashMap;
use greenroom_agents::runtime::Loader;
use greenroom_config::files::has_extension;
use greenroom_world::Problem;
use greenroom_world::maps::{self, Map};
use greenroom_world::spaces::Arena;
use schemars::JsonSchema;
use serde::Deserialize;
use xxhash_rust::xxh3::Xxh3Default;

/// What `map` is set to for a map from the generator.
pub const GENERATED: &str = "generated";
/// The default width of a generated map, in metres.
pub const DEFAULT_SIZE: usize = 80;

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

impl ArenaConfig {
    /// Refuses the generator's keys, for a map that is not generated.
    fn check_no_generator_keys(&self) -> Result<(), Problem> {
        let key = if self.size.is_some() {
            "size"
        } else if self.map_seed.is_some() {
            "map_seed"
        } else {
            return Ok(());
        };
        let problem = Problem::new(format!("this is for a generated map, and the map is `{}`", self.map));
        Err(problem.help(format!("remove it, or set map = \"{GENERATED}\"")).at_key(key))
    }
}

/// Arenas by the hash of their map's files, since parallel runs often share a map.
#[derive(Default)]
pub struct ArenaCache(DashMap<u128, Arena>);

impl ArenaCache {
    /// Generates or reads the map, and returns its arena for a run with this seed.
    pub fn build(&self, config: &ArenaConfig, loader: &dyn Loader, seed: u64) -> Result<Arena, Problem> {
        if config.map == GENERATED {
            // Generated maps are not cached, since a study may have as many as it has runs.
            let text = maps::generate(config.size.unwrap_or(DEFAULT_SIZE), config.map_seed.unwrap_or(seed))?;
            return Arena::new(maps::parse(GENERATED, &text)?);
        }
        config.check_no_generator_keys()?;
        let (map, hash) = read_and_hash(&config.map, loader)?;
        let arena = self.0.entry(hash).or_try_insert_with(|| Arena::new(map))?;
        Ok(arena.for_seed(seed))
    }
}

/// Reads a map, and hashes its file together with those that it names, such as tilesets.
fn read_and_hash(name: &str, loader: &dyn Loader) -> Result<(Map, u128), Problem> {
    let file = loader.read("map", name)?;
    let hasher = RefCell::new(Xxh3Default::new());
    hasher.borrow_mut().update(file.text.as_bytes());
    let open = |path: &str| {
        let part = loader.read_beside("map", name, path).map_err(Problem::settled)?;
        hasher.borrow_mut().update(part.text.as_bytes());
        Ok((part.source, part.text))
    };
    let map = maps::parse_with(&file.source, &file.text, &open)?;
    Ok((map, hasher.into_inner().digest128()))
}

/// Whether a file has the extension of a map.
pub fn is_map(path: &Path) -> bool {
    ["map", "tmx", "tmj"].into_iter().any(|extension| has_extension(path, extension))
}
