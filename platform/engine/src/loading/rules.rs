//! `world.game` and `[world.mutators]`: from names and files to a rulebook and the rules that run.

use std::collections::BTreeMap;
use std::sync::Arc;

use greenroom_agents::runtime::Loader;
use greenroom_config::files::is_script;
use greenroom_config::keys::Keys;
use greenroom_config::tree::{Node, Reader};
use greenroom_world::games::{Field, Rulebook, Rules};
use greenroom_world::{Name, Problem, Span, Time};
use serde_json::Value;

use super::loader::Files;
use crate::registry::Registry;
use crate::society::RulesMaker;

/// The keys of a mutator's table that are not the mutator's own.
pub const MUTATOR_KEYS: [&str; 2] = ["start", "file"];

/// `world` is the `[world]` table. The defaults of the game's keys are added to `resolved`.
pub(super) fn game(
    registry: &Registry,
    name: &str,
    world: &Node,
    files: &Files,
    resolved: &mut Value,
) -> Result<(Rulebook, RulesMaker), Problem> {
    let keys = world.table("rules");
    *resolved = keys.to_json();
    if is_script(name.as_ref()) {
        let script = registry
            .language
            .rules(files.within(world).read("game", name)?)
            .map_err(|problem| problem.at_key("game"))?;
        script.keys().fill(resolved);
        return script.prepare_game(&keys).map_err(|problem| problem.at_key("rules"));
    }
    let game =
        registry.games.get(name).map_err(|problem| problem.also("or give a .rhai file").at_key("game"))?;
    game.keys.fill(resolved);
    (game.prepare)(&keys).map_err(|problem| problem.at_key("rules"))
}

/// In order of name, since the order of a file must change nothing. One that is `false` is left out. Those
/// whom a mutator singles out are added to `players`, each with its key.
pub(super) fn mutators(
    registry: &Registry,
    table: &Node,
    files: &Files,
    rulebook: &mut Rulebook,
    players: &mut Vec<(String, Name)>,
    resolved: &mut Value,
) -> Result<Vec<RulesMaker>, Problem> {
    table.check_table()?;
    let by_name: BTreeMap<&String, &Node> = table.entries().iter().map(|(name, keys)| (name, keys)).collect();
    let mut rules = Vec::new();
    for (name, keys) in by_name {
        if keys.is_false() {
            // A `false` that removes nothing is most likely a misspelt name.
            if !keys.replaces_table {
                registry.mutators.get(name).map_err(|problem| problem.at_key(name))?;
            }
            continue;
        }
        let known_players = rulebook.players.len();
        let prepared = mutator(registry, name, keys, files, rulebook, &mut resolved[name]);
        rules.push(prepared.map_err(|problem| problem.at_key(name))?);
        for &player in rulebook.players.iter().skip(known_players) {
            players.push((format!("mutators.{name}"), player));
        }
    }
    Ok(rules)
}

fn mutator(
    registry: &Registry,
    name: &str,
    table: &Node,
    files: &Files,
    rulebook: &mut Rulebook,
    resolved: &mut Value,
) -> Result<RulesMaker, Problem> {
    table.check_table()?;
    let [start, file] = MUTATOR_KEYS.map(|key| table.get(key).map(Reader::new));
    let start: Option<Span> =
        start.map(Reader::read).transpose().map_err(|problem| problem.at_key("start"))?;
    let file: Option<String> =
        file.map(Reader::read).transpose().map_err(|problem| problem.at_key("file"))?;
    let own = table.filtered(|key| !MUTATOR_KEYS.contains(&key));
    let mut admit = |keys: &Keys| {
        keys.fill(resolved);
        if keys.are_open() { Ok(()) } else { table.check_keys(keys.names().chain(MUTATOR_KEYS)) }
    };
    let outline = |book: &Rulebook| (book.armed, book.free_for_all, book.in_rounds, book.sides.clone());
    let before = outline(rulebook);
    let make = match file {
        Some(file) => {
            let script = registry
                .language
                .rules(files.within(table).read("file", &file)?)
                .map_err(|problem| problem.at_key("file"))?;
            admit(&script.keys()).and_then(|()| script.prepare_mutator(&own, rulebook))?
        }
        None => {
            let known =
                registry.mutators.get(name).map_err(|problem| problem.also("or give it a `file` in Rhai"))?;
            admit(&known.keys).and_then(|()| (known.prepare)(&own, rulebook))?
        }
    };
    if start.is_some() && outline(rulebook) != before {
        let problem = Problem::new(
            "this mutator changes `armed`, `free_for_all`, `in_rounds` or `sides`, which hold for a whole run",
        );
        return Err(problem.help("remove `start`").at_key("start"));
    }
    Ok(match start {
        Some(start) => Arc::new(move || Box::new(Delayed { until: Time::START + start, rules: make() })),
        None => make,
    })
}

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
