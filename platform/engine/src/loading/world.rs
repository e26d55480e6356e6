//! The `[world]` table.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use greenroom_agents::runtime::Loader;
use greenroom_config::keys::Keys;
use greenroom_config::names::check_name;
use greenroom_config::tree::{Node, Reader};
use greenroom_world::bodies::{Physics, WeaponKeys};
use greenroom_world::games::{Adventure, Crew, Rulebook};
use greenroom_world::{Name, Problem, Span, Stage};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::loader::Files;
use super::{rules, theme};
use crate::registry::Registry;
use crate::society::RulesMaker;

const DELEGATED: [&str; 2] = ["rules", "mutators"];

/// The keys that every world has. `rules` is the game's, `mutators` theirs, and any other key the space's.
#[derive(Deserialize, JsonSchema)]
#[serde(default)]
pub struct WorldKeys {
    /// The rules in force: one of `greenroom list games`, or a .rhai file.
    pub(super) game: String,
    /// Where bodies are. See `greenroom list spaces`.
    pub(super) space: String,
    /// How long the run lasts, in simulated time.
    duration: Span,
    /// The score that ends the game early: a side's, or in a free-for-all a player's points.
    score_limit: Option<i64>,
    /// What things are called: one of `greenroom list themes`, or a file.
    theme: String,
    /// Kinds of event to score, besides the game's key events.
    key_events: Vec<Name>,
    bodies: Physics,
    /// Changes to the weapons, and new ones: [world.weapons.NAME] takes damage, reload, speed, blast and ammo.
    weapons: BTreeMap<String, WeaponKeys>,
}

impl Default for WorldKeys {
    fn default() -> Self {
        let (game, space, duration) = ("ctf".into(), "arena".into(), Span::seconds(20 * 60));
        let (score_limit, key_events, bodies, weapons) = Default::default();
        Self { game, space, duration, score_limit, theme: "arena".into(), key_events, bodies, weapons }
    }
}

impl WorldKeys {
    pub fn described() -> &'static Keys {
        static KEYS: LazyLock<Keys> = LazyLock::new(Keys::of::<WorldKeys>);
        &KEYS
    }

    /// Whether the key is not the space's.
    pub(super) fn has(key: &str) -> bool {
        DELEGATED.contains(&key) || Self::described().names().any(|name| name == key)
    }
}

pub(super) struct World {
    pub(super) game: Name,
    pub(super) duration: Span,
    pub(super) stage: Arc<Stage>,
    /// The game's, then each mutator's.
    pub(super) rules: Vec<RulesMaker>,
    pub(super) added_events: Vec<Name>,
    /// The players that the rules single out, each with the key of those rules.
    pub(super) players: Vec<(String, Name)>,
    pub(super) resolved: Value,
}

pub(super) fn prepare(registry: &Registry, table: &Node, files: &Files, seed: u64) -> Result<World, Problem> {
    let keys: WorldKeys =
        Reader::new(&table.filtered(|key| !DELEGATED.contains(&key) && WorldKeys::has(key))).read()?;
    let space = registry.spaces.get(&keys.space).map_err(|problem| problem.at_key("space"))?;
    table.check_keys(WorldKeys::described().names().chain(DELEGATED).chain(space.keys.names()))?;
    Problem::check_range("duration", keys.duration, Span::TICK..=Span::LONGEST_RUN)?;
    keys.bodies.check().map_err(|problem| problem.at_key("bodies"))?;

    let mut resolved = table.to_json();
    let (mut rulebook, own_rules) = rules::game(registry, &keys.game, table, files, &mut resolved["rules"])?;
    apply_keys(&keys, &mut rulebook)?;
    let (mut rules, own_events) = (vec![own_rules], rulebook.events.len());
    let mut players = rulebook.players.iter().map(|&player| ("rules".to_owned(), player)).collect();
    if let Some(mutators) = table.get("mutators") {
        let added = rules::mutators(
            registry,
            mutators,
            files,
            &mut rulebook,
            &mut players,
            &mut resolved["mutators"],
        );
        rules.extend(added.map_err(|problem| problem.at_key("mutators"))?);
    }
    theme::apply(registry, files.within(table).read("theme", &keys.theme)?, &mut rulebook)
        .map_err(Problem::settled)?;
    Crew::add_to(&mut rulebook);
    let added_events = rulebook.events.iter().skip(own_events).map(|event| event.name).collect();
    add_key_events(&mut rulebook, &keys.key_events).map_err(|problem| problem.at_key("key_events"))?;
    let built =
        (space.build)(Reader::new(&table.filtered(|key| !WorldKeys::has(key))), &files.within(table), seed)?;
    let lacking = if table.get("map").is_some() { "map" } else { "game" };
    let has_no_map = built.map().is_none();
    let stage = Stage::new(built, keys.bodies, rulebook).map_err(|problem| match has_no_map {
        true => problem
            .help("this space has no marks: choose the space `arena`, or a game that needs none")
            .at_key("space"),
        false => problem.at_key(lacking),
    })?;

    WorldKeys::described().fill(&mut resolved);
    space.keys.fill(&mut resolved);
    Ok(World {
        game: Name::new(&keys.game),
        duration: keys.duration,
        stage: Arc::new(stage),
        rules,
        added_events,
        players,
        resolved,
    })
}

/// An adventure is its own game and its own space.
pub(super) fn of_adventure(adventure: &Arc<Adventure>, table: &Node) -> Result<World, Problem> {
    let keys = table
        .check_keys(["duration"])
        .map_err(|problem| problem.also("an adventure's world has no other key"));
    let keys = keys.and_then(|()| Reader::new(table).read::<WorldKeys>());
    let WorldKeys { duration, bodies, .. } = keys.map_err(|problem| problem.at_key("world"))?;
    Problem::check_range("world.duration", duration, Span::TICK..=Span::LONGEST_RUN)?;
    let (stage, own) =
        (adventure.stage(bodies).map_err(|problem| problem.at_key("adventure"))?, adventure.clone());
    let (rules, resolved): (RulesMaker, _) =
        (Arc::new(move || own.rules()), serde_json::json!({ "duration": duration }));
    Ok(World {
        game: Adventure::GAME,
        duration,
        stage: Arc::new(stage),
        rules: vec![rules],
        added_events: Vec::new(),
        players: Vec::new(),
        resolved,
    })
}

fn apply_keys(keys: &WorldKeys, rulebook: &mut Rulebook) -> Result<(), Problem> {
    if let Some(limit) = keys.score_limit {
        Problem::check_range("score_limit", limit, 1..=1_000_000_000)?;
        rulebook.score_limit = Some(limit);
    }
    for (name, changes) in &keys.weapons {
        let applied = check_name(name).and_then(|()| changes.apply(Name::new(name), &mut rulebook.weapons));
        applied.map_err(|problem| problem.at_key(name).at_key("weapons"))?;
    }
    Ok(())
}

fn add_key_events(rulebook: &mut Rulebook, kinds: &[Name]) -> Result<(), Problem> {
    for &kind in kinds {
        check_event(rulebook, kind)?;
        rulebook.events.iter_mut().filter(|event| event.name == kind).for_each(|event| event.key = true);
    }
    Ok(())
}

pub fn check_event(rulebook: &Rulebook, kind: Name) -> Result<(), Problem> {
    let unknown =
        || Problem::unknown("kind of event", kind.as_str(), rulebook.events.iter().map(|event| event.name));
    rulebook.event(kind).map(drop).ok_or_else(unknown)
}
