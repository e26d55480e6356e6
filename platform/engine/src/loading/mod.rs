//! Loading a society: from a TOML file to a [`Society`] that is checked and ready to run.
//!
//! A [`Recipe`] names the file, and [`Registry::prepare`] takes it through these steps, each in a module of its own.
//!
//! | Module | Reads | Makes |
//! |---|---|---|
//! | `layers` | The file, those that it `extends`, and `--set` | One tree of values, each of which knows its line |
//! | `world` | `[world]`, or a scenario's table | The space, the rulebook and the rules |
//! | `annotations` | `[annotations]`, and those of the map | The rules that advise agents |
//! | `vocabulary` | `[concepts]`, `[roles]` and `[requests]` | The ontology, and the requests for teams |
//! | `groups` | `[agents]` | A blueprint for each agent, and the outlets for their bulletins |
//! | `network` | `[network]` | The links between agents |
//!
//! Every file and command that a society names goes through [`Files`], which enforces `--trust`. A step reports a
//! mistake as a [`Problem`] with the dotted key at fault, and the tree then gives that key its file and line.
//! That is why values are read with the tree's own serde deserializer, which also lets any role's key vary by agent.

mod annotations;
mod capabilities;
mod capacity;
mod edge_list;
mod files;
mod group_keys;
mod groups;
mod incidents;
mod layers;
mod network;
mod offers;
mod recipe;
mod references;
mod routes;
mod rules;
mod scenario;
mod sides;
mod table_loader;
mod theme;
mod vocabulary;
mod world;

use std::path::PathBuf;
use std::sync::Arc;

pub use files::{BUILT_IN, EMPTY_SOCIETY, Files};
use greenroom_agents::runtime::{Lexicon, ModelLimits, Role, Setting, Setup};
use greenroom_config::tree::{Node, Reader, Source};
use greenroom_world::{Problem, Side};
pub use group_keys::GroupKeys;
pub use network::LinkKeys;
pub use recipe::Recipe;
pub use rules::MUTATOR_KEYS;
use serde::de::DeserializeOwned;
use serde_json::json;
pub use world::{WorldKeys, check_event};

use self::annotations::Annotations;
use self::scenario::ChosenScenario;
use crate::records::RecordKeys;
use crate::registry::Registry;
use crate::society::Society;

/// The keys at the top of a society file, apart from the tables of registered scenarios.
const TOP_KEYS: [&str; 13] = [
    "extends",
    "seed",
    "world",
    "agents",
    "network",
    "record",
    MODEL_LIMITS,
    "ontologies",
    "concepts",
    "synonyms",
    "roles",
    "requests",
    "annotations",
];
/// The table of the limits on language models.
pub(crate) const MODEL_LIMITS: &str = "language_models";
const DEFAULT_SEED: u64 = 1;

impl Registry {
    /// Reads and checks a society, and makes it ready to run.
    pub fn prepare(&self, recipe: &Recipe) -> Result<Society, Problem> {
        let files = Files::new(self, recipe);
        let tree = layers::merge_all(recipe, &files)?;
        load(self, recipe, &tree, &files).map_err(|problem| tree.locate(problem))
    }
}

/// Makes a society from the merged tree of its files.
fn load(registry: &Registry, recipe: &Recipe, tree: &Node, files: &Files) -> Result<Society, Problem> {
    let scenario_keys = registry.scenarios.iter().map(|(name, ..)| name.as_str());
    tree.check_keys(TOP_KEYS.into_iter().chain(scenario_keys))?;
    let written_seed = read_optional(tree, "seed")?;
    let seed = recipe.seed.or(written_seed).unwrap_or(DEFAULT_SEED);

    // The world, and the annotations on it.
    let scenario = ChosenScenario::find(registry, tree)?;
    let mut world = match &scenario {
        Some(scenario) => scenario.prepare_world(&tree.table("world"))?,
        None => world::prepare(registry, &tree.table("world"), files, seed)?,
    };
    let annotations = Annotations::read(registry, &tree.table("annotations"), &world.stage, files)?;
    if let Some(scenario) = &scenario {
        scenario.check_annotations(&annotations)?;
    }
    let is_all_witnessed = scenario.as_ref().is_some_and(ChosenScenario::is_all_witnessed);
    world.rules.push(annotations.into_rules(is_all_witnessed));

    // The setting: the facts that every agent may know.
    capabilities::check_class_names(registry, tree, &world.stage.rulebook)?;
    let vocabulary = vocabulary::prepare(tree, &files.within(tree), &world.stage.rulebook)?;
    capabilities::check_needs(&world.stage.rulebook, &vocabulary.ontology)?;
    let mut setting =
        Setting::new(world.game, world.stage, world.duration, vocabulary.ontology, vocabulary.requests);
    setting.added_events = world.added_events;
    setting.lexicon = message_types(registry)?;
    setting.offer_rules = registry.parts.offer_rules.clone();
    let setting = Arc::new(setting);

    // The agents.
    let network = network::read(&tree.table("network")).map_err(|problem| problem.at_key("network"))?;
    let mut groups =
        groups::prepare(registry, tree, &setting, files, seed).map_err(|problem| problem.at_key("agents"))?;
    groups.cast.links = network::read_links(&tree.table("network"), &groups.cast, files, seed)
        .map_err(|problem| if problem.key().is_some() { problem.at_key("network") } else { problem })?;
    references::check_players_in_rules(&groups.cast, &world.player_mentions, &setting.stage.rulebook.sides)
        .map_err(|problem| problem.at_key("world"))?;
    incidents::check_needs_are_offered(&groups.cast, &setting)?;

    let record: RecordKeys = Reader::new(&tree.table("record"))
        .read()
        .and_then(RecordKeys::checked)
        .map_err(|problem| problem.at_key("record"))?;

    let model_limits =
        read_model_limits(&tree.table(MODEL_LIMITS)).map_err(|problem| problem.at_key(MODEL_LIMITS))?;

    // Every key with its value, for the run's records.
    let mut resolved =
        json!({ "seed": seed, "world": world.resolved, "agents": groups.resolved, "network": network });
    if let Some(links) = tree.table("network").get(network::LINKS) {
        resolved["network"][network::LINKS] = links.to_json();
    }
    if tree.get("record").is_some() {
        resolved["record"] = json!(record);
    }
    if tree.get(MODEL_LIMITS).is_some() {
        resolved[MODEL_LIMITS] = json!(model_limits);
    }
    for (key, table) in vocabulary.resolved {
        resolved[key] = table;
    }
    if let Some(scenario) = &scenario {
        resolved[scenario.name.as_str()] = scenario.table.to_json();
    }
    if let Some(table) = tree.get("annotations") {
        resolved["annotations"] = table.to_json();
    }

    Ok(Society {
        name: recipe.society_name(),
        seed,
        setting,
        rules: world.rules,
        scenario_config: scenario.as_ref().map(ChosenScenario::config),
        cast: groups.cast,
        record,
        model_limits,
        answers: recipe.answers.clone(),
        has_guests: false,
        lineups: Default::default(),
        resolved,
        inputs: files.hashes(),
        commands: files.take_commands(),
        ontology_warnings: vocabulary.warnings,
        observers: registry.observers.clone(),
        routes: groups.routes,
    })
}

/// Reads `[language_models]`. The cache's path starts from the file that gives it.
fn read_model_limits(table: &Node) -> Result<ModelLimits, Problem> {
    let mut limits: ModelLimits = Reader::new(table).read()?;
    limits.check()?;
    if let (Some(cache), Some(node)) = (&mut limits.cache, table.get("cache")) {
        *cache = node.source.folder.join(&*cache);
    }
    Ok(limits)
}

/// The Rust types of all the registered roles' messages. Two types may not share a kind.
fn message_types(registry: &Registry) -> Result<Lexicon, Problem> {
    let mut lexicon = Lexicon::default();
    for (.., role) in registry.roles.iter() {
        lexicon.extend(&role.lexicon);
    }
    for (_, guest) in registry.guest_roles() {
        lexicon.extend(&guest.role.lexicon);
    }
    lexicon.check()?;
    Ok(lexicon)
}

/// Reads the value of a key that may be left out.
fn read_optional<T: DeserializeOwned>(table: &Node, key: &str) -> Result<Option<T>, Problem> {
    let Some(value) = table.get(key) else { return Ok(None) };
    Reader::new(value).read().map(Some).map_err(|problem| problem.at_key(key))
}

/// Parses TOML that has no folder of its own, such as a theme or a map's annotations.
fn parse_text(label: String, text: String, is_trusted: bool) -> Result<Node, Problem> {
    let source = Source { label, text: Some(text), folder: PathBuf::new(), is_trusted };
    Node::parse(&Arc::new(source))
}

/// Prepares a role's config for an agent that is in no group of the society. `keys` is TOML.
pub fn prepare_role<R: Role>(
    registry: &Registry,
    society: &Society,
    side: Side,
    keys: &str,
) -> Result<R::Config, Problem> {
    let table = parse_text("the keys".into(), keys.to_owned(), true)?;
    let mut config = Reader::new(&table).read()?;
    let files = Files::new(registry, &Recipe::new(""));
    let loader = files.within(&table);
    let mut setup = Setup::new(&society.setting, side, &registry.parts, &loader);
    R::prepare(&mut config, &mut setup).map_err(|problem| table.locate(problem))?;
    Ok(config)
}
