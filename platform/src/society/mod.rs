//! Society files: from text to agents that are ready to start.

mod advice;
mod annotations;
mod capacity;
mod change;
mod group_keys;
mod groups;
mod layers;
mod loader;
pub(crate) mod ontology;
mod reader;
mod references;
mod routes;
mod rules;
mod theme;
pub(crate) mod tree;
mod variation;
mod vocabulary;
mod world;

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::PathBuf;
use std::sync::Arc;

use greenroom_agents::runtime::{Cast, Network, Profile, Role, Setting, Setup};
use greenroom_world::games::Adventure;
use greenroom_world::{AgentId, Problem, Side};
use serde_json::{Value, json};

pub(crate) use change::Change;
pub(crate) use group_keys::GroupKeys;
pub(crate) use loader::{BUILT_IN, Files};
pub(crate) use reader::Reader;
pub(crate) use rules::MUTATOR_KEYS;
pub(crate) use world::{WorldKeys, check_event};

use self::annotations::Annotations;
use self::tree::{Node, Source};
use crate::Platform;
use crate::links::RoleCommand;
use crate::outlets::Route;
use crate::registry::{ObserverMaker, RulesMaker};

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
    pub(crate) fn without_audience(self) -> Self {
        Self { has_audience: false, ..self }
    }

    /// Makes it one condition of a study, from whose folder the society's path starts.
    pub(crate) fn within_study(self, study: &Arc<Source>, written: Vec<Change>) -> Self {
        Self { study: Some(study.clone()), written, ..self.without_audience() }
    }
}

/// A world and its agents, checked and ready to run with one seed.
pub struct Society {
    pub(crate) name: String,
    pub(crate) seed: u64,
    pub(crate) setting: Arc<Setting>,
    pub(crate) rules: Vec<RulesMaker>,
    pub(crate) adventure: Option<Arc<Adventure>>,
    pub(crate) cast: Cast,
    /// Every key with its value, after `extends`, `--set` and defaults.
    pub(crate) resolved: Value,
    /// The hash of each file that was read.
    pub(crate) inputs: BTreeMap<String, String>,
    /// The commands that its roles will start.
    pub(crate) commands: Vec<RoleCommand>,
    /// What its ontologies gave cause to say.
    ontology_warnings: Vec<String>,
    pub(crate) observers: Vec<ObserverMaker>,
    pub(crate) routes: Vec<Route>,
}

impl Society {
    /// The seed.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The map, the rules and the vocabulary.
    pub fn setting(&self) -> &Arc<Setting> {
        &self.setting
    }

    /// The agents that the society names, in order of name, whenever they join.
    pub fn agents(&self) -> impl Iterator<Item = &Profile> {
        self.cast.agents.iter().map(|agent| &agent.profile)
    }

    pub(crate) fn agent(&self, id: AgentId) -> Option<&Profile> {
        let place = self.cast.agents.binary_search_by_key(&id, |agent| agent.profile.id).ok()?;
        Some(&self.cast.agents[place].profile)
    }

    /// What is allowed, but most likely not what was meant.
    pub fn warnings(&self) -> Vec<String> {
        advice::warnings(self)
    }

    pub(crate) fn prepare(platform: &Platform, recipe: &Recipe) -> Result<Self, Problem> {
        let files = Files::new(platform, recipe);
        let tree = layers::stack(recipe, &files)?;
        Self::from_tree(platform, recipe, &tree, &files).map_err(|problem| tree.locate(problem))
    }

    fn from_tree(platform: &Platform, recipe: &Recipe, tree: &Node, files: &Files) -> Result<Self, Problem> {
        tree.check_keys(TOP_KEYS)?;
        let written_seed = tree.get("seed").map(|seed| Reader::new(seed).read()).transpose();
        let seed =
            recipe.seed.or(written_seed.map_err(|problem| problem.at_key("seed"))?).unwrap_or(DEFAULT_SEED);
        let adventure =
            tree.get("adventure").map(|table| Reader::new(table).read().map(Arc::new)).transpose();
        let adventure: Option<Arc<Adventure>> = adventure.map_err(|problem| problem.at_key("adventure"))?;
        let prepare_arena = || {
            world::prepare(platform, &tree.table("world"), files, seed).map_err(|problem| {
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
        let annotations = Annotations::read(platform, &tree.table("annotations"), &world.stage, files)?;
        let doubt = adventure.as_ref().map(|own| own.check_puzzles(&annotations.all)).transpose()?;
        doubt.into_iter().flatten().for_each(|doubt| tracing::warn!("{doubt}"));
        world.rules.push(annotations.into_rules(adventure.is_some()));
        let words = vocabulary::prepare(tree, &files.within(tree), &world.stage.rulebook)?;
        let mut setting =
            Setting::new(world.game, world.stage, world.duration, words.ontology, words.requests);
        setting.added_events = world.added_events;
        platform.roles.iter().for_each(|(.., role)| setting.lexicon.extend(&role.lexicon));
        setting.lexicon.check()?;
        setting.offer_rules = platform.parts.offer_rules.clone();
        let setting = Arc::new(setting);
        let network = tree.table("network");
        let usual_network: Network = Reader::new(&network)
            .read()
            .and_then(|network: Network| network.check().map(|()| network))
            .map_err(|problem| problem.at_key("network"))?;
        let (cast, routes, groups) =
            groups::prepare(platform, &tree.table("agents"), &network, &setting, files, seed)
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
            observers: platform.observers.clone(),
            routes,
        })
    }
}

/// Reads and prepares one role's keys in a society, outside any group.
pub(crate) fn prepare_role<R: Role>(
    platform: &Platform,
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
    let (table, files) = (Node::parse(&Arc::new(source))?, Files::new(platform, &Recipe::new("")));
    let mut config = Reader::new(&table).read()?;
    let prepared = R::prepare(
        &mut config,
        &mut Setup::new(&society.setting, side, &platform.parts, &files.within(&table)),
    );
    prepared.map(|()| config).map_err(|problem| table.locate(problem))
}

/// Names go into file names, metrics and team expressions, so they hold no punctuation that means
/// anything there.
pub(crate) fn check_name(name: &str) -> Result<(), Problem> {
    let fits = |letter: char| letter.is_alphanumeric() || "-_".contains(letter);
    if name.starts_with(char::is_alphanumeric) && name.chars().all(fits) && name.len() <= 64 {
        return Ok(());
    }
    let help = "use up to 64 letters, digits, `-` and `_`, starting with a letter or digit";
    Err(Problem::new(format!("`{name}` will not do as a name")).help(help))
}
