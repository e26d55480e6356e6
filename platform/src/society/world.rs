//! The `[world]` table.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use greenroom_world::bodies::Physics;
use greenroom_world::games::{Crew, Rulebook};
use greenroom_world::{Name, Problem, Span, Stage};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::Reader;
use super::loader::Files;
use super::tree::Node;
use crate::Platform;
use crate::registry::{Keys, RulesMaker};

const DELEGATED: [&str; 2] = ["rules", "mutators"];
const MAX_DURATION: Span = Span::seconds(30 * 86_400);

/// The keys that every world has. `rules` is the game's, `mutators` theirs, and any other key the space's.
#[derive(Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct WorldKeys {
    /// The rules in force. See `greenroom list games`.
    pub(super) game: String,
    /// Where bodies are. See `greenroom list spaces`.
    pub(super) space: String,
    /// How long the run lasts, in simulated time.
    duration: Span,
    /// Kinds of event to score, besides the game's key events.
    key_events: Vec<Name>,
    bodies: Physics,
}

impl Default for WorldKeys {
    fn default() -> Self {
        let (game, space, duration) = ("ctf".into(), "arena".into(), Span::seconds(20 * 60));
        Self { game, space, duration, key_events: Vec::new(), bodies: Physics::default() }
    }
}

impl WorldKeys {
    pub(crate) fn described() -> &'static Keys {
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
    pub(super) resolved: Value,
}

pub(super) fn prepare(platform: &Platform, table: &Node, files: &Files, seed: u64) -> Result<World, Problem> {
    let keys: WorldKeys =
        Reader::new(&table.filtered(|key| !DELEGATED.contains(&key) && WorldKeys::has(key))).read()?;
    let game = platform.games.get(&keys.game).map_err(|problem| problem.at_key("game"))?;
    let space = platform.spaces.get(&keys.space).map_err(|problem| problem.at_key("space"))?;
    table.check_keys(WorldKeys::described().names().chain(DELEGATED).chain(space.keys.names()))?;
    Problem::unless_within("duration", keys.duration, Span::TICK..=MAX_DURATION)?;
    keys.bodies.check().map_err(|problem| problem.at_key("bodies"))?;

    let (mut rulebook, rules) =
        (game.prepare)(Reader::new(&table.table("rules"))).map_err(|problem| problem.at_key("rules"))?;
    let (mut rules, own_events, mut resolved) = (vec![rules], rulebook.events.len(), table.to_json());
    let mutators = table.table("mutators");
    mutators.check_table().map_err(|problem| problem.at_key("mutators"))?;
    // In order of name, since the order of a file must change nothing.
    for (name, keys) in mutators.entries().iter().map(|(name, keys)| (name, keys)).collect::<BTreeMap<_, _>>()
    {
        let at_key = |problem: Problem| problem.at_key(name).at_key("mutators");
        let mutator = platform.mutators.get(name).map_err(at_key)?;
        rules.push((mutator.prepare)(Reader::new(keys), &mut rulebook).map_err(at_key)?);
        mutator.keys.fill(&mut resolved["mutators"][name]);
    }
    Crew::add_to(&mut rulebook);
    let added_events = rulebook.events.iter().skip(own_events).map(|event| event.name).collect();
    add_key_events(&mut rulebook, &keys.key_events).map_err(|problem| problem.at_key("key_events"))?;
    let built =
        (space.build)(Reader::new(&table.filtered(|key| !WorldKeys::has(key))), &files.within(table), seed)?;
    let lacking = if table.get("map").is_some() { "map" } else { "game" };
    let stage = Stage::new(built, keys.bodies, rulebook).map_err(|problem| problem.at_key(lacking))?;

    resolved["rules"] = table.table("rules").to_json();
    WorldKeys::described().fill(&mut resolved);
    space.keys.fill(&mut resolved);
    game.keys.fill(&mut resolved["rules"]);
    Ok(World {
        game: Name::new(&keys.game),
        duration: keys.duration,
        stage: Arc::new(stage),
        rules,
        added_events,
        resolved,
    })
}

fn add_key_events(rulebook: &mut Rulebook, kinds: &[Name]) -> Result<(), Problem> {
    for &kind in kinds {
        check_event(rulebook, kind)?;
        rulebook.events.iter_mut().filter(|event| event.name == kind).for_each(|event| event.key = true);
    }
    Ok(())
}

pub(super) fn check_event(rulebook: &Rulebook, kind: Name) -> Result<(), Problem> {
    let unknown =
        || Problem::unknown("kind of event", kind.as_str(), rulebook.events.iter().map(|event| event.name));
    rulebook.event(kind).map(drop).ok_or_else(unknown)
}
