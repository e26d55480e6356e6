//! `world.game` and `[world.mutators]`: from names and script files to a rulebook and the rules that run.

use std::collections::BTreeMap;
use std::sync::Arc;

use greenroom_agents::runtime::Loader;
use greenroom_config::files::is_script;
use greenroom_config::keys::Keys;
use greenroom_config::tree::Node;
use greenroom_world::games::{Field, Rulebook, Rules};
use greenroom_world::{Problem, Side, Span, Time};
use serde_json::Value;

use super::files::Files;
use super::references::PlayerMention;
use super::{capacity, read_optional};
use crate::registry::Registry;
use crate::scripting::RulesScript;
use crate::society::RulesMaker;

/// The keys that every mutator's table may have, besides the mutator's own.
pub const MUTATOR_KEYS: [&str; 2] = ["start", "file"];

/// A game with the mutators that have been added to it.
pub(super) struct RuleSet {
    pub(super) rulebook: Rulebook,
    /// The game's rules, then each mutator's.
    pub(super) rules: Vec<RulesMaker>,
    /// The players that the rules name.
    pub(super) player_mentions: Vec<PlayerMention>,
}

impl RuleSet {
    /// Prepares a registered game, or one in a script file. `world` is the `[world]` table, and `resolved` is set to
    /// `[world.rules]` with its defaults filled in.
    pub(super) fn of_game(
        registry: &Registry,
        name: &str,
        sides: Option<&[Side]>,
        world: &Node,
        files: &Files,
        resolved: &mut Value,
    ) -> Result<Self, Problem> {
        let keys = world.table("rules");
        *resolved = keys.to_json();
        let prepared = if is_script(name.as_ref()) {
            let script = compile(registry, &files.within(world), "game", name)?;
            script.keys().fill(resolved);
            script.prepare_game(&keys, sides)
        } else {
            let game = registry
                .games
                .get(name)
                .map_err(|problem| problem.also("or give a .rhai file").at_key("game"))?;
            game.keys.fill(resolved);
            (game.prepare)(&keys, sides)
        };
        let (rulebook, rules) = prepared.map_err(|problem| problem.at_key("rules"))?;
        let mut rule_set = Self { rulebook, rules: vec![rules], player_mentions: Vec::new() };
        rule_set.note_players("rules", 0);
        Ok(rule_set)
    }

    /// Adds the mutators of `[world.mutators]`, and fills their defaults into `resolved`. They are added in order of
    /// name, so that the order of a file changes nothing. A mutator that is set to `false` is left out.
    pub(super) fn add_mutators(
        &mut self,
        registry: &Registry,
        table: &Node,
        files: &Files,
        resolved: &mut Value,
    ) -> Result<(), Problem> {
        table.check_table()?;
        let by_name: BTreeMap<&String, &Node> =
            table.entries().iter().map(|(name, keys)| (name, keys)).collect();
        capacity::check_scripts(
            "mutators",
            by_name.values().filter(|keys| keys.get("file").is_some()).count(),
        )?;
        for (name, keys) in by_name {
            if keys.is_false() {
                // A `false` that removes nothing is most likely a misspelt name.
                if !keys.replaces_table {
                    registry.mutators.get(name).map_err(|problem| problem.at_key(name))?;
                }
                continue;
            }
            let player_count = self.rulebook.players.len();
            self.add_mutator(registry, name, keys, files, &mut resolved[name])
                .map_err(|problem| problem.at_key(name))?;
            self.note_players(&format!("mutators.{name}"), player_count);
        }
        Ok(())
    }

    fn add_mutator(
        &mut self,
        registry: &Registry,
        name: &str,
        table: &Node,
        files: &Files,
        resolved: &mut Value,
    ) -> Result<(), Problem> {
        table.check_table()?;
        let start: Option<Span> = read_optional(table, "start")?;
        let file: Option<String> = read_optional(table, "file")?;
        let own_keys = table.filtered(|key| !MUTATOR_KEYS.contains(&key));
        let format_before = MatchFormat::of(&self.rulebook);

        let make_rules = if let Some(file) = file {
            let script = compile(registry, &files.within(table), "file", &file)?;
            check_and_fill_keys(table, &script.keys(), resolved)?;
            script.prepare_mutator(&own_keys, &mut self.rulebook)?
        } else {
            let mutator =
                registry.mutators.get(name).map_err(|problem| problem.also("or give it a `file` in Rhai"))?;
            check_and_fill_keys(table, &mutator.keys, resolved)?;
            (mutator.prepare)(&own_keys, &mut self.rulebook)?
        };

        let Some(start) = start else {
            self.rules.push(make_rules);
            return Ok(());
        };
        if MatchFormat::of(&self.rulebook) != format_before {
            let problem = Problem::new(
                "this mutator changes `armed`, `free_for_all`, `in_rounds` or `sides`, which hold for a whole run",
            );
            return Err(problem.help("remove `start`").at_key("start"));
        }
        self.rules
            .push(Arc::new(move || Box::new(Delayed { until: Time::START + start, rules: make_rules() })));
        Ok(())
    }

    /// Notes that the rules under `key` named the rulebook's players from the index `first` on.
    fn note_players(&mut self, key: &str, first: usize) {
        for &player in self.rulebook.players.iter().skip(first) {
            self.player_mentions.push(PlayerMention { key: key.to_owned(), player });
        }
    }
}

/// Reads and compiles the script that `key` names.
fn compile(
    registry: &Registry,
    loader: &dyn Loader,
    key: &str,
    file: &str,
) -> Result<Box<dyn RulesScript>, Problem> {
    let source = loader.read(key, file)?;
    registry.language.rules(source).map_err(|problem| problem.at_key(key))
}

/// Checks that a mutator's table has no unknown key, and fills the defaults into `resolved`.
fn check_and_fill_keys(table: &Node, keys: &Keys, resolved: &mut Value) -> Result<(), Problem> {
    keys.fill(resolved);
    if keys.accepts_other_keys() {
        return Ok(());
    }
    table.check_keys(keys.names().chain(MUTATOR_KEYS))
}

/// The parts of a rulebook that hold for a whole run, and that a mutator with a `start` therefore may not change.
#[derive(PartialEq)]
struct MatchFormat {
    armed: bool,
    free_for_all: bool,
    in_rounds: bool,
    sides: Vec<Side>,
}

impl MatchFormat {
    fn of(rulebook: &Rulebook) -> Self {
        Self {
            armed: rulebook.armed,
            free_for_all: rulebook.free_for_all,
            in_rounds: rulebook.in_rounds,
            sides: rulebook.sides.clone(),
        }
    }
}

/// A mutator's rules, which do nothing until its `start`.
struct Delayed {
    until: Time,
    rules: Box<dyn Rules>,
}

impl Rules for Delayed {
    fn tick(&mut self, field: &mut Field) {
        if field.time() >= self.until {
            self.rules.tick(field);
        }
    }
}
