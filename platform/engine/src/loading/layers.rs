//! Merging a society's layers into one tree. From the bottom up, the layers are the societies that it `extends`, its
//! own file, and the changes that a study or `--set` makes. A later layer wins.

use std::path::PathBuf;

use greenroom_config::tree::{Change, MAX_TOML_BYTES, Node, Reader, Source, Value, merge};
use greenroom_world::Problem;
use greenroom_world::maps::is_extract;

use super::files::{Files, OpenedSource};
use super::group_keys::GroupKeys;
use super::recipe::Recipe;
use super::routes::DEFAULT_OUTLET;
use super::world::WorldKeys;
use crate::maps::{GENERATED, TOWN};

/// The keys of `[world]` whose values make sense for only one game.
const GAME_KEYS: [&str; 3] = ["rules", "key_events", "score_limit"];
/// The keys of `[world]` that only a generated map has.
const GENERATOR_KEYS: [&str; 2] = ["size", "map_seed"];

/// One file in a chain of `extends`.
struct Layer {
    identity: PathBuf,
    tree: Node,
}

impl Layer {
    fn parse(opened: OpenedSource) -> Result<Self, Problem> {
        Ok(Self { tree: Node::parse(&opened.source)?, identity: opened.identity })
    }
}

/// Reads all the layers of the recipe's society, and merges them.
pub(super) fn merge_all(recipe: &Recipe, files: &Files) -> Result<Node, Problem> {
    let society = files.open_society(&recipe.society, recipe.study.as_deref())?;
    let empty = Node::new(Value::Table(Vec::new()), &society.source);
    let chain = read_chain(society, files)?;

    // The changes are one layer, so that their order does not matter when one of them changes a role.
    let mut changes = empty.clone();
    let mut trees: Vec<Node> = recipe.study_changes.iter().map(Change::tree).collect();
    for (key, value) in &recipe.settings {
        trees.push(Change::from_flag(key, value)?.tree());
    }
    for change in trees {
        drop_superseded_links(&mut changes, &change);
        changes = merge(changes, change);
    }

    let mut merged = empty.clone();
    for layer in chain.into_iter().rev().map(|layer| layer.tree).chain([changes]) {
        drop_superseded_keys(&mut merged, &layer);
        drop_superseded_links(&mut merged, &layer);
        merged = merge(merged, layer);
    }
    // A problem that has no key is then located in the society's own file.
    Ok(empty.with(merged.value))
}

/// The society, then the one that it extends, and so on.
fn read_chain(society: OpenedSource, files: &Files) -> Result<Vec<Layer>, Problem> {
    let mut chain = vec![Layer::parse(society)?];
    while let Some(extends) = chain.last().and_then(|layer| layer.tree.get("extends")) {
        let base = open_base(extends, &chain, files)
            .map_err(|problem| problem.at_key("extends").at(extends.location()))?;
        chain.push(Layer::parse(base)?);
    }
    Ok(chain)
}

/// Reads the society that `extends` names, and checks that it can be added to the chain.
fn open_base(extends: &Node, chain: &[Layer], files: &Files) -> Result<OpenedSource, Problem> {
    let name: String = Reader::new(extends).read()?;
    let base = files.open_society(name.as_ref(), Some(&extends.source))?;

    if let Some(start) = chain.iter().position(|layer| layer.identity == base.identity) {
        let cycle = chain[start..].iter().chain([&chain[start]]);
        let labels: Vec<&str> = cycle.map(|layer| layer.tree.source.label.as_str()).collect();
        let problem = Problem::new(format!("`{name}` makes a cycle: {}", labels.join(" -> ")));
        return Err(problem.help("remove one `extends`, or point it at a built-in society"));
    }

    let bytes_of = |source: &Source| source.text.as_ref().map_or(0, String::len);
    let chain_bytes: usize = chain.iter().map(|layer| bytes_of(&layer.tree.source)).sum();
    if chain_bytes + bytes_of(&base.source) > MAX_TOML_BYTES {
        let limit =
            format!("a society and those that it extends may hold {} MB in all", MAX_TOML_BYTES >> 20);
        return Err(Problem::new(format!("`{name}` makes the society too large")).help(limit));
    }
    Ok(base)
}

/// Where `layer` changes a role, outlet, game, space or generated map, drops the keys of the old one from `base`.
fn drop_superseded_keys(base: &mut Node, layer: &Node) {
    for (name, section) in entries_mut(base) {
        let Some(new_section) = layer.get(name) else { continue };
        if name == "agents" {
            for (group_name, group) in entries_mut(section) {
                if let Some(new_group) = new_section.get(group_name) {
                    drop_from_group(group, new_group);
                }
            }
        } else if name == "world" && matches!(section.value, Value::Table(_)) {
            drop_from_world(section, new_section);
        }
    }
}

/// Where `layer` gives `network.links` another shape or file, keeps only whom the old topology was `among`.
fn drop_superseded_links(base: &mut Node, layer: &Node) {
    let Some(new) = layer.get("network").and_then(|network| network.get("links")) else { return };
    let networks = entries_mut(base).iter_mut().filter(|(key, _)| key == "network");
    for (_, links) in networks.flat_map(|(_, network)| entries_mut(network)).filter(|(key, _)| key == "links")
    {
        let has_topology = links.get("shape").is_some() || links.get("file").is_some();
        if has_topology && ["shape", "file"].iter().any(|key| is_changed(links, new, key, None)) {
            *links = links.filtered(|key| key == "among");
        }
    }
}

fn drop_from_group(group: &mut Node, new: &Node) {
    if group.get("role").is_some() && is_changed(group, new, "role", None) {
        *group = group.filtered(|key| GroupKeys::has(key) && !GroupKeys::is_about_outlet(key));
    }
    if is_changed(group, new, "outlet", Some(DEFAULT_OUTLET)) {
        *group = group.filtered(|key| key != "delivery");
    }
}

fn drop_from_world(world: &mut Node, new: &Node) {
    let defaults = WorldKeys::default();
    if is_changed(world, new, "space", Some(&defaults.space)) {
        *world = world.filtered(WorldKeys::has);
    }
    if is_changed(world, new, "game", Some(&defaults.game)) {
        *world = world.filtered(|key| !GAME_KEYS.contains(&key));
    }
    let was_generated = matches!(world.get("map").and_then(Node::text), Some(GENERATED | TOWN));
    if was_generated && is_changed(world, new, "map", None) {
        *world = world.filtered(|key| !GENERATOR_KEYS.contains(&key));
    }
    let was_extract = world.get("map").and_then(Node::text).is_some_and(is_extract);
    if was_extract && is_changed(world, new, "map", None) {
        *world = world.filtered(|key| key != "bounds");
    }
}

/// Whether the table `new` gives `key` another text than it has in `old`, or has by `default`.
fn is_changed(old: &Node, new: &Node, key: &str, default: Option<&str>) -> bool {
    let old_text = old.get(key).and_then(Node::text).or(default);
    new.get(key).is_some_and(|value| value.text() != old_text)
}

/// A table's entries. Any other value has none.
fn entries_mut(node: &mut Node) -> &mut [(String, Node)] {
    match &mut node.value {
        Value::Table(entries) => entries,
        _ => &mut [],
    }
}
