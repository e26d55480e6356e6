//! Society files: from text to agents that are ready to start.

mod annotations;
mod capacity;
mod group_keys;
mod groups;
mod layers;
mod loader;
mod references;
mod routes;
mod rules;
mod theme;
mod vocabulary;
mod world;

use std::fmt::Display;
use std::path::PathBuf;
use std::sync::Arc;

use greenroom_agents::runtime::{Network, Role, Setting, Setup};
use greenroom_config::tree::{Change, Node, Reader, Source};
use greenroom_world::games::Adventure;
use greenroom_world::{Problem, Side};
pub use group_keys::GroupKeys;
pub use loader::{BUILT_IN, Files};
pub use rules::MUTATOR_KEYS;
use serde_json::json;
pub use world::{WorldKeys, check_event};

use self::annotations::Annotations;
use crate::registry::Registry;
use crate::society::Society;

const TOP_KEYS: [&str; 12] = [
    "extends",
    "seed",
    "world",
    "agents",
    "network",
    "ontologies",
    "concepts",
    "synonyms",
    "roles",
    "requests",
    "annotations",
    "adventure",
];
const DEFAULT_SEED: u64 = 1;

/// Which society to prepare, and what to change in it.
#[derive(Debug, Clone)]
pub struct Recipe {
    society: PathBuf,
    seed: Option<u64>,
    settings: Vec<(String, String)>,
    trust: bool,
    has_audience: bool,
    /// The study that names the society, and what it changes.
    study: Option<Arc<Source>>,
    written: Vec<Change>,
}

impl Recipe {
    /// The society with this built-in name, or in this file.
    pub fn new(society: impl Into<PathBuf>) -> Self {
        Self {
            society: society.into(),
            seed: None,
            settings: Vec::new(),
            trust: false,
            has_audience: true,
            study: None,
            written: Vec::new(),
        }
    }

    /// Uses this seed, whatever the file says.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = Some(seed);
        self
    }

    /// Sets a dotted key, as `--set` does. The value is read as TOML if it can be, and else as text.
    pub fn set(mut self, key: &str, value: impl Display) -> Self {
        self.settings.push((key.to_owned(), value.to_string()));
        self
    }

    /// Whether the society may start commands, use network outlets and secrets, and read files outside its own folder and the current one.
    pub fn trust(mut self, trust: bool) -> Self {
        self.trust = trust;
        self
    }

    /// Makes it one of many runs, whose outlets stay off.
    pub fn without_audience(self) -> Self {
        Self { has_audience: false, ..self }
    }

    /// Makes it one condition of a study, from whose folder the society's path starts.
    pub fn within_study(self, study: &Arc<Source>, written: Vec<Change>) -> Self {
        Self { study: Some(study.clone()), written, ..self.without_audience() }
    }
}

impl Registry {
    /// Reads and checks a society, and makes it ready to run.
    pub fn prepare(&self, recipe: &Recipe) -> Result<Society, Problem> {
        let files = Files::new(self, recipe);
        let tree = layers::stack(recipe, &files)?;
        Society::from_tree(self, recipe, &tree, &files).map_err(|problem| tree.locate(problem))
    }
}

impl Society {
    fn from_tree(registry: &Registry, recipe: &Recipe, tree: &Node, files: &Files) -> Result<Self, Problem> {
        tree.check_keys(TOP_KEYS)?;
        let written_seed = tree.get("seed").map(|seed| Reader::new(seed).read()).transpose();
        let seed =
            recipe.seed.or(written_seed.map_err(|problem| problem.at_key("seed"))?).unwrap_or(DEFAULT_SEED);
        let adventure =
            tree.get("adventure").map(|table| Reader::new(table).read().map(Arc::new)).transpose();
        let adventure: Option<Arc<Adventure>> = adventure.map_err(|problem| problem.at_key("adventure"))?;
        let prepare_arena = || {
            world::prepare(registry, &tree.table("world"), files, seed).map_err(|problem| {
                match problem.location() {
                    // A mistake inside the map's own file is told in terms of that file alone.
                    Some(_) if problem.key().is_none() => problem,
                    _ => problem.at_key("world"),
                }
            })
        };
        let mut world = adventure
            .as_ref()
            .map_or_else(prepare_arena, |own| world::of_adventure(own, &tree.table("world")))?;
        let annotations = Annotations::read(registry, &tree.table("annotations"), &world.stage, files)?;
        let doubt = adventure.as_ref().map(|own| own.check_puzzles(&annotations.all)).transpose()?;
        doubt.into_iter().flatten().for_each(|doubt| tracing::warn!("{doubt}"));
        world.rules.push(annotations.into_rules(adventure.is_some()));
        let words = vocabulary::prepare(tree, &files.within(tree), &world.stage.rulebook)?;
        let mut setting =
            Setting::new(world.game, world.stage, world.duration, words.ontology, words.requests);
        setting.added_events = world.added_events;
        registry.roles.iter().for_each(|(.., role)| setting.lexicon.extend(&role.lexicon));
        setting.lexicon.check()?;
        setting.offer_rules = registry.parts.offer_rules.clone();
        let setting = Arc::new(setting);
        let network = tree.table("network");
        let usual_network: Network = Reader::new(&network)
            .read()
            .and_then(|network: Network| network.check().map(|()| network))
            .map_err(|problem| problem.at_key("network"))?;
        let (cast, routes, groups) =
            groups::prepare(registry, &tree.table("agents"), &network, &setting, files, seed)
                .map_err(|problem| problem.at_key("agents"))?;
        references::check_players(&cast, &world.players).map_err(|problem| problem.at_key("world"))?;

        let mut resolved =
            json!({ "seed": seed, "world": world.resolved, "agents": groups, "network": usual_network });
        words.resolved.into_iter().for_each(|(key, table)| resolved[key] = table);
        for key in ["adventure", "annotations"] {
            tree.get(key).into_iter().for_each(|table| resolved[key] = table.to_json());
        }
        Ok(Self {
            adventure,
            name: recipe.society.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
            seed,
            setting,
            rules: world.rules,
            cast,
            resolved,
            inputs: files.hashes(),
            commands: files.take_commands(),
            ontology_warnings: words.warnings,
            observers: registry.observers.clone(),
            routes,
        })
    }
}

/// Reads and prepares one role's keys in a society, outside any group.
pub fn prepare_role<R: Role>(
    registry: &Registry,
    society: &Society,
    side: Side,
    keys: &str,
) -> Result<R::Config, Problem> {
    let source = Source {
        label: "the keys".into(),
        text: Some(keys.to_owned()),
        folder: PathBuf::new(),
        is_trusted: true,
    };
    let (table, files) = (Node::parse(&Arc::new(source))?, Files::new(registry, &Recipe::new("")));
    let mut config = Reader::new(&table).read()?;
    let prepared = R::prepare(
        &mut config,
        &mut Setup::new(&society.setting, side, &registry.parts, &files.within(&table)),
    );
    prepared.map(|()| config).map_err(|problem| table.locate(problem))
}
