//! What Greenroom ships.

use dashmap::DashMap;
use greenroom_agents::editor::{Dynamic, Editor, Mediated, Roam, Static};
use greenroom_agents::mediator::Mediator;
use greenroom_agents::participant::Participant;
use greenroom_agents::presenter::Presenter;
use greenroom_agents::provider::Provider;
use greenroom_agents::reporter::{CtfInference, Reporter};
use greenroom_agents::requester::Requester;
use greenroom_agents::runtime::Loader;
use greenroom_ontology::scoring::{FirstFit, Lu, NaiveBayes, Oracle, Random};
use greenroom_world::games::{Ctf, Free};
use greenroom_world::spaces::{Arena, Plane};
use greenroom_world::{Problem, maps};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use super::Platform;
use crate::RunOptions;
use crate::links::Process;
use crate::records::{History, News, Teams};
use crate::script::Script;

pub(super) fn register(platform: Platform) -> Platform {
    let arenas = ArenaCache::default();
    platform
        .role::<Participant>("participant")
        .role::<Reporter>("reporter")
        .role::<Editor>("editor")
        .role::<Presenter>("presenter")
        .role::<Mediator>("mediator")
        .role::<Provider>("provider")
        .role::<Requester>("requester")
        .role::<Script>("script")
        .link::<Process>("process")
        .game::<Ctf>("ctf")
        .game::<Free>("free")
        .inference::<CtfInference>("ctf")
        .space("arena", move |config, loader, seed| arenas.build(&config, loader, seed))
        .space("plane", |config: PlaneConfig, _, _| config.build())
        .strategy::<Roam>("roam", "Every reporter roams between the bases.")
        .strategy::<Static>("static", "One reporter watches each base for the whole run, and the rest roam.")
        .strategy::<Dynamic>(
            "dynamic",
            "When a watcher dies or gives chase, the closest idle reporter takes over.",
        )
        .strategy::<Mediated>(
            "mediated",
            "The mediator forms a crew of a watcher and a pursuer for each base.",
        )
        .scorer::<NaiveBayes>("naive-bayes", "Learns each provider's reliability and quality from outcomes.")
        .scorer::<Lu>(
            "lu",
            "Equations 1 and 3 of Lu's paper, on reliability and quality as stated or counted.",
        )
        .scorer::<Oracle>(
            "oracle",
            "A baseline: trusts what providers state, which is the truth if they disclose it.",
        )
        .scorer::<FirstFit>("first-fit", "A baseline: takes the cheapest providers, in order of name.")
        .scorer::<Random>("random", "A baseline: takes providers at random.")
        .outlet("console", "The terminal.", RunOptions::console_outlet)
        .observer(|_| History::default())
        .observer(News::new)
        .observer(Teams::new)
        .map("bastion", include_str!("../../assets/maps/bastion.map"))
        .society("newsroom", include_str!("../../assets/societies/newsroom.toml"))
        .society("bazaar", include_str!("../../assets/societies/bazaar.toml"))
        .society("rivals", include_str!("../../assets/societies/rivals.toml"))
        .society("sports", include_str!("../../assets/societies/sports.toml"))
        .market("lu", include_str!("../../assets/markets/lu.toml"))
        .study("calibration", include_str!("../../assets/studies/calibration.toml"))
        .study("coverage", include_str!("../../assets/studies/coverage.toml"))
        .study("rivalry", include_str!("../../assets/studies/rivalry.toml"))
        .study("teams", include_str!("../../assets/studies/teams.toml"))
        .study("together", include_str!("../../assets/studies/together.toml"))
}

/// A grid of cells with heights, on which bodies move freely.
#[derive(Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct ArenaConfig {
    /// A built-in map, or the path of a map file.
    map: String,
}

impl Default for ArenaConfig {
    fn default() -> Self {
        Self { map: "bastion".into() }
    }
}

/// An open square that wraps at its edges.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct PlaneConfig {
    /// The length of its side, in metres.
    size: f32,
}

impl Default for PlaneConfig {
    fn default() -> Self {
        Self { size: 100.0 }
    }
}

impl PlaneConfig {
    fn build(&self) -> Result<Plane, Problem> {
        // Any larger, and single precision would blur a step.
        Problem::unless_within("size", self.size, 1.0..=100_000.0).map(|()| Plane::new(self.size))
    }
}

/// Arenas by the hash of their map's text, since parallel runs often share a map.
#[derive(Default)]
struct ArenaCache(DashMap<u128, Arena>);

impl ArenaCache {
    fn build(&self, config: &ArenaConfig, loader: &dyn Loader, seed: u64) -> Result<Arena, Problem> {
        let file = loader.read("map", &config.map)?;
        let derive = || Arena::new(maps::parse(&file.source, &file.text)?);
        Ok(self.0.entry(xxh3_128(file.text.as_bytes())).or_try_insert_with(derive)?.for_seed(seed))
    }
}
