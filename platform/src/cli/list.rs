//! `greenroom list`. Everything here comes from the registry, so a plug-in's parts are listed too.

use clap::{Args, ValueEnum};
use greenroom_agents::editor::Strategy;
use greenroom_agents::runtime::Catalogue;
use greenroom_config::Error;
use greenroom_config::keys::{Key, Keys};
use greenroom_engine::loading::{GroupKeys, WorldKeys};
use greenroom_engine::outlets::Limits;
use greenroom_engine::registry::{GameEntry, Registry, RoleEntry};
use greenroom_world::Name;
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::output::{Output, table};

#[derive(Args)]
pub(super) struct ListArgs {
    /// What to list in full. Without it, the names of everything
    kind: Option<Kind>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Kind {
    Roles,
    Games,
    Mutators,
    Maps,
    Themes,
    Societies,
    Studies,
    Tournaments,
    Markets,
    Spaces,
    Strategies,
    Scorers,
    Advisors,
    Outlets,
    Scenarios,
    Guests,
}

/// One registered part.
#[derive(Serialize)]
struct Item {
    name: Name,
    about: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    keys: Vec<Key>,
    /// Labelled lists of names, such as the messages that a role takes.
    #[serde(flatten)]
    lists: Map<String, Value>,
}

impl Item {
    fn new(name: Name, about: &str) -> Self {
        Self { name, about: about.to_owned(), keys: Vec::new(), lists: Map::new() }
    }

    fn with_keys(self, keys: &Keys) -> Self {
        Self { keys: keys.list(), ..self }
    }

    fn with_list(mut self, label: &str, names: impl IntoIterator<Item = impl Serialize>) -> Self {
        self.lists.insert(label.to_owned(), names.into_iter().map(|name| json!(name)).collect());
        self
    }

    fn with_role(self, role: &RoleEntry) -> Self {
        self.with_keys(&role.keys).with_list("takes", &role.takes).with_list("sends", &role.sends)
    }

    fn with_game(self, game: &GameEntry) -> Self {
        let rulebook = &game.standard;
        self.with_keys(&game.keys)
            .with_list("key_events", rulebook.key_events())
            .with_list("team_roles", rulebook.roles.keys())
            .with_list("requests", rulebook.requests.keys())
    }

    fn lines(&self) -> Vec<String> {
        let mut lines = vec![format!("{}: {}", self.name, self.about)];
        lines.extend(key_table(&self.keys));
        for (label, names) in &self.lists {
            let names: Vec<&str> = names.as_array().into_iter().flatten().filter_map(Value::as_str).collect();
            if !names.is_empty() {
                lines.push(format!("  {}: {}", label.replace('_', " "), names.join(", ")));
            }
        }
        let has_details = !self.keys.is_empty() || !self.lists.is_empty();
        if has_details {
            lines.push(String::new());
        }
        lines
    }
}

pub(super) fn list(registry: &Registry, args: &ListArgs) -> Result<Output, Error> {
    let Some(kind) = args.kind else { return Ok(overview(registry)) };
    let items = items(registry, kind);
    let mut lines: Vec<String> = items.iter().flat_map(Item::lines).collect();
    if items.is_empty() {
        lines.push("None is registered. A plug-in can add some.".to_owned());
    }
    lines.extend(footer(kind));
    Ok(Output::new(lines, json!(items)))
}

/// The names of everything, with a row for each kind.
fn overview(registry: &Registry) -> Output {
    let mut rows = Vec::new();
    let mut json = Map::new();
    for &kind in Kind::value_variants() {
        let label = kind.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default();
        let items = items(registry, kind);
        let mut names: Vec<&str> = items.iter().map(|item| item.name.as_str()).collect();
        // Two guest roles may share a name.
        names.dedup();
        rows.push(vec![label.clone(), names.join(", ")]);
        json.insert(label, json!(items));
    }
    let mut lines = table("", &rows);
    lines.push(String::new());
    lines.push("`greenroom list roles`, and so on, tells more.".to_owned());
    Output::new(lines, json.into())
}

fn items(registry: &Registry, kind: Kind) -> Vec<Item> {
    match kind {
        Kind::Roles => detailed(&registry.roles, Item::with_role),
        Kind::Games => detailed(&registry.games, Item::with_game),
        Kind::Mutators => detailed(&registry.mutators, |item, mutator| item.with_keys(&mutator.keys)),
        Kind::Spaces => detailed(&registry.spaces, |item, space| item.with_keys(&space.keys)),
        Kind::Outlets => detailed(&registry.outlets, |item, outlet| item.with_keys(&outlet.keys)),
        Kind::Scenarios => detailed(&registry.scenarios, |item, scenario| item.with_keys(&scenario.keys)),
        Kind::Maps => plain(&registry.maps),
        Kind::Themes => plain(&registry.themes),
        Kind::Societies => plain(&registry.societies),
        Kind::Studies => plain(&registry.studies),
        Kind::Tournaments => plain(&registry.tournaments),
        Kind::Markets => plain(&registry.markets),
        Kind::Strategies => plain(&registry.parts.catalogue::<dyn Strategy>()),
        Kind::Advisors => plain(&registry.advisors),
        Kind::Scorers => plain(&registry.parts.scorers),
        Kind::Guests => registry
            .guest_roles()
            .map(|(name, guest)| Item::new(name, &guest.role.keys.about).with_role(&guest.role))
            .collect(),
    }
}

/// Items with only a name and a description.
fn plain<T>(catalogue: &Catalogue<T>) -> Vec<Item> {
    detailed(catalogue, |item, _| item)
}

fn detailed<T>(catalogue: &Catalogue<T>, add_details: impl Fn(Item, &T) -> Item) -> Vec<Item> {
    catalogue.iter().map(|(name, about, entry)| add_details(Item::new(name, about), entry)).collect()
}

/// What holds for all the items of a kind.
fn footer(kind: Kind) -> Vec<String> {
    let note = |text: &str| vec![String::new(), text.to_owned()];
    let common_keys =
        |heading: &str, keys: &Keys| [vec![heading.to_owned()], key_table(&keys.list())].concat();
    match kind {
        Kind::Mutators => note(
            "Each also takes `start`, the time at which it comes into force. One of your own takes its `file`.",
        ),
        Kind::Maps => note(
            "The maps `generated` and `town` are made from `size` and `map_seed`. `greenroom map NAME` draws any of them.",
        ),
        Kind::Outlets => common_keys(
            "An outlet's keys go in its group's `delivery`, which also has:",
            &Keys::of::<Limits>(),
        ),
        Kind::Roles => common_keys("Every group also has:", GroupKeys::described()),
        Kind::Games | Kind::Spaces => common_keys(
            "A game's keys go in [world.rules], and a space's in [world], which also has:",
            WorldKeys::described(),
        ),
        Kind::Scenarios => {
            vec![
                "A scenario's keys go in a top-level table of its name, in place of a game and a space."
                    .into(),
            ]
        }
        Kind::Guests => {
            vec!["A guest joins a run from outside the society file, so no group has its role.".into()]
        }
        _ => Vec::new(),
    }
}

/// A row for each key, with its default, its description and its choices.
fn key_table(keys: &[Key]) -> Vec<String> {
    let mut rows = Vec::new();
    for key in keys {
        let setting = match &key.default {
            Some(default) => format!("{} = {default}", key.name),
            None => key.name.clone(),
        };
        let about = if key.choices.is_empty() {
            key.about.clone()
        } else {
            format!("{} One of: {}.", key.about, key.choices.join(", "))
        };
        rows.push(vec![setting, about]);
    }
    table("  ", &rows)
}
