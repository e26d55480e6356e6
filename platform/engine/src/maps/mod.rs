//! The `arena` space: finding, generating and caching the maps that societies name.

pub mod picture;

use std::cell::RefCell;
use std::path::Path;

use dashmap::DashMap;
use greenroom_agents::runtime::Loader;
use greenroom_config::files::has_extension;
use greenroom_world::maps::{self, Bounds, Map};
use greenroom_world::spaces::Arena;
use greenroom_world::{Problem, Side};
use schemars::JsonSchema;
use serde::Deserialize;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_128};

/// What `map` is set to for a map from the generator.
pub const GENERATED: &str = "generated";
/// What `map` is set to for a generated town.
pub const TOWN: &str = "town";

/// A grid of cells with heights, on which bodies move freely.
#[derive(Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ArenaConfig {
    /// A built-in map, "generated", "town", or the path of a .map, .tmx, .osm or .osm.pbf file.
    map: String,
    /// The width of a generated map, in metres. By default 80, or 18 for each side if that is more; 600 for a town.
    size: Option<usize>,
    /// The seed of a generated map. By default the run's, so that each run has another; for a town, 1.
    map_seed: Option<u64>,
    /// The part of an OpenStreetMap extract to use, in degrees: west, south, east and north. By default all of it.
    bounds: Option<Vec<f64>>,
}

impl Default for ArenaConfig {
    fn default() -> Self {
        Self { map: "bastion".into(), size: None, map_seed: None, bounds: None }
    }
}

impl ArenaConfig {
    /// The bounds, which only an extract may have.
    fn checked_bounds(&self) -> Result<Option<Bounds>, Problem> {
        let Some(degrees) = &self.bounds else { return Ok(None) };
        if !maps::is_extract(&self.map) {
            let problem =
                Problem::new(format!("this is for an OpenStreetMap extract, and the map is `{}`", self.map));
            return Err(problem.help("remove it, or set map to an .osm or .osm.pbf file").at_key("bounds"));
        }
        Bounds::new(degrees).map(Some).map_err(|problem| problem.at_key("bounds"))
    }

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
        Err(problem.help(format!("remove it, or set map = \"{GENERATED}\" or \"{TOWN}\"")).at_key(key))
    }
}

/// Arenas by the hash of their map's files, since parallel runs often share a map.
#[derive(Default)]
pub struct ArenaCache(DashMap<u128, Arena>);

impl ArenaCache {
    /// Generates or reads the map, and returns its arena for a run with this seed and these sides.
    pub fn build(
        &self,
        config: &ArenaConfig,
        loader: &dyn Loader,
        seed: u64,
        sides: &[Side],
    ) -> Result<Arena, Problem> {
        let bounds = config.checked_bounds()?;
        if config.map == GENERATED {
            // Generated maps are not cached, since a study may have as many as it has runs.
            let size = config.size.unwrap_or(maps::default_size(sides.len()));
            let map = maps::generate_for(size, config.map_seed.unwrap_or(seed), sides)?;
            return Arena::new(map)?.for_run(seed, sides);
        }
        if config.map == TOWN {
            let size = config.size.unwrap_or(maps::TOWN_SIZE);
            let map_seed = config.map_seed.unwrap_or(maps::TOWN_SEED);
            let hash = xxh3_128(format!("{TOWN} {size} {map_seed}").as_bytes());
            let arena =
                self.0.entry(hash).or_try_insert_with(|| Arena::new(maps::generate_town(size, map_seed)?))?;
            return arena.for_run(seed, sides);
        }
        config.check_no_generator_keys()?;
        if maps::is_extract(&config.map) {
            let (source, bytes) = loader.read_bytes("map", &config.map)?;
            let hash = xxh3_128(format!("{} {bounds:?}", xxh3_128(&bytes)).as_bytes());
            let read = || Arena::new(maps::parse_extract(&source, &bytes, bounds)?);
            return self.0.entry(hash).or_try_insert_with(read)?.for_run(seed, sides);
        }
        let (map, hash) = read_and_hash(&config.map, loader)?;
        let arena = self.0.entry(hash).or_try_insert_with(|| Arena::new(map))?;
        arena.for_run(seed, sides)
    }
}

/// Reads a map, and hashes its file together with those that it names, such as tilesets.
fn read_and_hash(name: &str, loader: &dyn Loader) -> Result<(Map, u128), Problem> {
    let file = loader.read("map", name)?;
    let hasher = RefCell::new(Xxh3Default::new());
    hasher.borrow_mut().update(file.text.as_bytes());
    let open = |path: &str| {
        let part = loader.read_beside("map", name, path).map_err(Problem::without_society_key)?;
        hasher.borrow_mut().update(part.text.as_bytes());
        Ok((part.source, part.text))
    };
    let map = maps::parse_with(&file.source, &file.text, &open)?;
    Ok((map, hasher.into_inner().digest128()))
}

/// Whether a file has the extension of a map.
pub fn is_map(path: &Path) -> bool {
    ["map", "tmx", "tmj"].into_iter().any(|extension| has_extension(path, extension))
        || maps::is_extract(&path.to_string_lossy())
}
