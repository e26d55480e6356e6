//! `greenroom list`. Everything here comes from the registry, so a plug-in's parts are listed too.

use clap::{Args, ValueEnum};
use greenroom_agents::runtime::Catalogue;
use greenroom_config::Error;
use greenroom_config::keys::{Key, Keys};
use greenroom_engine::loading::{GroupKeys, WorldKeys};
use greenroom_engine::outlets::Limits;
use greenroom_engine::registry::Registry;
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
}

#[derive(Serialize)]
struct Item {
    name: Name,
    about: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    keys: Vec<Key>,
    /// Named lists, such as the messages that a role takes.
    #[serde(flatten)]
    lists: Map<String, Value>,
}

pub(super) fn list(registry: &Registry, args: &ListArgs) -> Result<Output, Error> {
    let Some(kind) = args.kind else { return Ok(overview(registry)) };
    let (items, mut lines) = (items(registry, kind), Vec::new());
    for item in &items {
        lines.push(format!("{}: {}", item.name, item.about));
        lines.extend(key_table(&item.keys));
        for (label, names) in &item.lists {
            let names: Vec<&str> = names.as_array().into_iter().flatten().filter_map(Value::as_str).collect();
            lines.extend(
                (!names.is_empty()).then(|| format!("  {}: {}", label.replace('_', " "), names.join(", "))),
            );
        }
        lines.extend((!item.keys.is_empty() || !item.lists.is_empty()).then(String::new));
    }
    lines.extend(items.is_empty().then(|| "None is registered. A plug-in can add some.".to_owned()));
    lines.extend(match kind {
        Kind::Mutators => Some("\nEach also takes `start`, the time at which it comes into force. One of your own takes its `file`."),
        Kind::Maps => Some("\nThe map `generated` is made from `size` and `map_seed`. `greenroom map NAME` draws any of them."),
        _ => None,
    }.into_iter().flat_map(str::lines).map(str::to_owned));
    let limits = Keys::of::<Limits>();
    let common = match kind {
        Kind::Outlets => Some(("An outlet's keys go in its group's `delivery`, which also has:", &limits)),
        Kind::Roles => Some(("Every group also has:", GroupKeys::described())),
        Kind::Games | Kind::Spaces => Some((
            "A game's keys go in [world.rules], and a space's in [world], which also has:",
            WorldKeys::described(),
        )),
        _ => None,
    };
    if let Some((heading, keys)) = common {
        lines.push(heading.to_owned());
        lines.extend(key_table(&keys.list()));
    }
    Ok(Output::new(lines, json!(items)))
}

fn overview(registry: &Registry) -> Output {
    let (mut rows, mut json) = (Vec::new(), Map::new());
    for kind in Kind::value_variants() {
        let label = kind.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default();
        let items = items(registry, *kind);
        rows.push(vec![
            label.clone(),
            items.iter().map(|item| item.name.as_str()).collect::<Vec<_>>().join(", "),
        ]);
        json.insert(label, json!(items));
    }
    let hint = [String::new(), "`greenroom list roles`, and so on, tells more.".to_owned()];
    Output::new(table("", &rows).into_iter().chain(hint).collect(), json.into())
}

fn items(registry: &Registry, kind: Kind) -> Vec<Item> {
    match kind {
        Kind::Roles => detailed(&registry.roles, |role| {
            (Some(&role.keys), json!({ "takes": role.takes, "sends": role.sends }))
        }),
        Kind::Games => detailed(&registry.games, |game| {
            let rulebook = &game.standard;
            let lists = json!({
                "key_events": rulebook.key_events().collect::<Vec<_>>(),
                "team_roles": rulebook.roles.keys().collect::<Vec<_>>(),
                "requests": rulebook.requests.keys().collect::<Vec<_>>(),
            });
            (Some(&*game.keys), lists)
        }),
        Kind::Mutators => detailed(&registry.mutators, |mutator| (Some(&*mutator.keys), Value::Null)),
        Kind::Spaces => detailed(&registry.spaces, |space| (Some(&space.keys), Value::Null)),
        Kind::Maps => plain(&registry.maps),
        Kind::Themes => plain(&registry.themes),
        Kind::Societies => plain(&registry.societies),
        Kind::Studies => plain(&registry.studies),
        Kind::Tournaments => plain(&registry.tournaments),
        Kind::Markets => plain(&registry.markets),
        Kind::Strategies => plain(&registry.parts.catalogue::<dyn crate::seams::Strategy>()),
        Kind::Advisors => plain(&registry.advisors),
        Kind::Scorers => plain(&registry.parts.scorers),
        Kind::Outlets => detailed(&registry.outlets, |outlet| (Some(&outlet.keys), Value::Null)),
    }
}

fn plain<T>(catalogue: &Catalogue<T>) -> Vec<Item> {
    detailed(catalogue, |_| (None, Value::Null))
}

fn detailed<T>(catalogue: &Catalogue<T>, details: impl Fn(&T) -> (Option<&Keys>, Value)) -> Vec<Item> {
    let item = |(name, about, entry): (Name, &str, &T)| {
        let (keys, lists) = details(entry);
        let lists = lists.as_object().cloned().unwrap_or_default();
        Item { name, about: about.to_owned(), keys: keys.map(Keys::list).unwrap_or_default(), lists }
    };
    catalogue.iter().map(item).collect()
}

fn key_table(keys: &[Key]) -> Vec<String> {
    let row = |key: &Key| {
        let setting =
            key.default.as_ref().map_or(key.name.clone(), |default| format!("{} = {default}", key.name));
        let choices = if key.choices.is_empty() {
            String::new()
        } else {
            format!(" One of: {}.", key.choices.join(", "))
        };
        vec![setting, format!("{}{choices}", key.about)]
    };
    table("  ", &keys.iter().map(row).collect::<Vec<_>>())
}
