//! The `[world]` table: the space, the game with its mutators and theme, and the limits of bodies.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use greenroom_agents::runtime::Loader;
use greenroom_config::keys::Keys;
use greenroom_config::names::check_name;
use greenroom_config::tree::{Node, Reader};
use greenroom_world::bodies::{Physics, WeaponKeys};
use greenroom_world::games::{Crew, Rulebook};
use greenroom_world::spaces::Space;
use greenroom_world::{Name, Problem, Side, Span, Stage};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::files::Files;
use super::references::PlayerMention;
use super::rules::RuleSet;
use super::{sides, theme};
use crate::registry::Registry;
use crate::society::RulesMaker;

/// The tables inside `[world]` whose keys belong to the game and to the mutators.
const RULES_TABLES: [&str; 2] = ["rules", "mutators"];
const DEFAULT_DURATION: Span = Span::seconds(20 * 60);
const MAX_SCORE_LIMIT: i64 = 1_000_000_000;

/// The keys that every world has. `rules` is the game's, `mutators` theirs, and any other key the space's.
#[derive(Deserialize, JsonSchema)]
#[serde(default)]
pub struct WorldKeys {
    /// The rules in force: one of `greenroom list games`, or a .rhai file.
    pub(super) game: String,
    /// Where bodies are. See `greenroom list spaces`.
    pub(super) space: String,
    /// The sides that play, if not the game's own. Each has a score, and groups join them with `side`.
    sides: Option<Vec<Side>>,
    /// The colour of each side that the society names, as CSS writes it: "purple" or "#7b3fa0".
    colours: BTreeMap<String, String>,
    /// How long the run lasts, in simulated time.
    pub(super) duration: Span,
    /// The score that ends the game early: a side's, or in a free-for-all a player's points.
    score_limit: Option<i64>,
    /// What things are called: one of `greenroom list themes`, or a file.
    theme: String,
    /// Kinds of event to score, besides the game's key events.
    key_events: Vec<Name>,
    pub(super) bodies: Physics,
    /// Changes to the weapons, and new ones: [world.weapons.NAME] takes damage, reload, speed, blast and ammo.
    weapons: BTreeMap<String, WeaponKeys>,
}

impl Default for WorldKeys {
    fn default() -> Self {
        Self {
            game: "ctf".into(),
            space: "arena".into(),
            sides: None,
            colours: BTreeMap::new(),
            duration: DEFAULT_DURATION,
            score_limit: None,
            theme: "arena".into(),
            key_events: Vec::new(),
            bodies: Physics::default(),
            weapons: BTreeMap::new(),
        }
    }
}

impl WorldKeys {
    /// The keys' names, defaults and descriptions.
    pub fn described() -> &'static Keys {
        static KEYS: LazyLock<Keys> = LazyLock::new(Keys::of::<WorldKeys>);
        &KEYS
    }

    /// Whether every world has the key. Any other key of `[world]` belongs to the space.
    pub(super) fn has(key: &str) -> bool {
        RULES_TABLES.contains(&key) || Self::is_field(key)
    }

    fn is_field(key: &str) -> bool {
        Self::described().names().any(|name| name == key)
    }

    pub(super) fn check_duration(&self) -> Result<(), Problem> {
        Problem::check_range("duration", self.duration, Span::TICK..=Span::LONGEST_RUN)
    }

    /// Writes the score limit and the weapons into the game's rulebook.
    fn amend(&self, rulebook: &mut Rulebook) -> Result<(), Problem> {
        if let Some(limit) = self.score_limit {
            Problem::check_range("score_limit", limit, 1..=MAX_SCORE_LIMIT)?;
            rulebook.score_limit = Some(limit);
        }
        for (name, changes) in &self.weapons {
            let at_weapon = |problem: Problem| problem.at_key(name).at_key("weapons");
            check_name(name).map_err(at_weapon)?;
            changes.apply(Name::new(name), &mut rulebook.weapons).map_err(at_weapon)?;
        }
        Ok(())
    }
}

/// A world that has been checked and laid out.
pub(super) struct World {
    pub(super) game: Name,
    pub(super) duration: Span,
    pub(super) stage: Arc<Stage>,
    /// The game's rules, then each mutator's.
    pub(super) rules: Vec<RulesMaker>,
    /// The kinds of event that the game itself does not have.
    pub(super) added_events: Vec<Name>,
    /// The players that the rules name. They are checked once the agents are known.
    pub(super) player_mentions: Vec<PlayerMention>,
    /// The table with its defaults filled in.
    pub(super) resolved: Value,
}

/// Reads `[world]`, and lays the game out in the space.
pub(super) fn prepare(registry: &Registry, table: &Node, files: &Files, seed: u64) -> Result<World, Problem> {
    build(registry, table, files, seed).map_err(|problem| {
        let is_in_another_file = problem.location().is_some() && problem.key().is_none();
        // A mistake inside a map or a theme is reported in terms of that file alone.
        if is_in_another_file { problem } else { problem.at_key("world") }
    })
}

fn build(registry: &Registry, table: &Node, files: &Files, seed: u64) -> Result<World, Problem> {
    let keys: WorldKeys = Reader::new(&table.filtered(WorldKeys::is_field)).read()?;
    let space_entry = registry.spaces.get(&keys.space).map_err(|problem| problem.at_key("space"))?;
    table.check_keys(WorldKeys::described().names().chain(RULES_TABLES).chain(space_entry.keys.names()))?;
    keys.check_duration()?;
    keys.bodies.check().map_err(|problem| problem.at_key("bodies"))?;
    let loader = files.within(table);
    let mut resolved = table.to_json();

    let named_sides =
        keys.sides.as_deref().map(sides::in_order).transpose().map_err(|problem| problem.at_key("sides"))?;
    let named_sides = named_sides.as_deref();
    let mut rule_set =
        RuleSet::of_game(registry, &keys.game, named_sides, table, files, &mut resolved["rules"])?;
    keys.amend(&mut rule_set.rulebook)?;
    let game_event_count = rule_set.rulebook.events.len();
    if let Some(mutators) = table.get("mutators") {
        rule_set
            .add_mutators(registry, mutators, files, &mut resolved["mutators"])
            .map_err(|problem| problem.at_key("mutators"))?;
    }
    let RuleSet { mut rulebook, rules, player_mentions } = rule_set;
    sides::check_rulebook(&rulebook, named_sides).map_err(|problem| problem.at_key("sides"))?;
    sides::paint(&mut rulebook, &keys.colours).map_err(|problem| problem.at_key("colours"))?;
    let theme_file = loader.read("theme", &keys.theme)?;
    theme::apply(registry, theme_file, &mut rulebook).map_err(Problem::without_society_key)?;
    Crew::add_to(&mut rulebook);
    let added_events = rulebook.events.iter().skip(game_event_count).map(|event| event.name).collect();
    add_key_events(&mut rulebook, &keys.key_events).map_err(|problem| problem.at_key("key_events"))?;

    let space_keys = table.filtered(|key| !WorldKeys::has(key));
    let space = (space_entry.build)(Reader::new(&space_keys), &loader, seed, &rulebook.sides)?;
    let stage = lay_out(space, keys.bodies, rulebook, table)?;

    WorldKeys::described().fill(&mut resolved);
    space_entry.keys.fill(&mut resolved);
    Ok(World {
        game: Name::new(&keys.game),
        duration: keys.duration,
        stage: Arc::new(stage),
        rules,
        added_events,
        player_mentions,
        resolved,
    })
}

/// Lays the game out in the space. If the space lacks a mark that the game needs, the problem is given the key
/// that the user would most likely change.
fn lay_out(
    space: Arc<dyn Space>,
    physics: Physics,
    rulebook: Rulebook,
    table: &Node,
) -> Result<Stage, Problem> {
    let has_map = space.map().is_some();
    Stage::new(space, physics, rulebook).map_err(|problem| {
        if problem.key().is_some() {
            problem
        } else if !has_map {
            let help = "this space has no marks: choose the space `arena`, or a game that needs none";
            problem.help(help).at_key("space")
        } else if table.get("map").is_some() {
            problem.at_key("map")
        } else {
            problem.at_key("game")
        }
    })
}

fn add_key_events(rulebook: &mut Rulebook, kinds: &[Name]) -> Result<(), Problem> {
    for &kind in kinds {
        check_event(rulebook, kind)?;
    }
    for event in &mut rulebook.events {
        if kinds.contains(&event.name) {
            event.key = true;
        }
    }
    Ok(())
}

/// Checks that the rulebook has this kind of event.
pub fn check_event(rulebook: &Rulebook, kind: Name) -> Result<(), Problem> {
    if rulebook.event(kind).is_some() {
        return Ok(());
    }
    let known = rulebook.events.iter().map(|event| event.name);
    Err(Problem::unknown("kind of event", kind.as_str(), known))
}
