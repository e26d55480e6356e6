//! Stacking a society on those that it extends, and `--set` on top.

use greenroom_config::tree::{Change, MAX_TOML_BYTES, Node, Reader, Source, Value, merge};
use greenroom_world::Problem;

use super::loader::Files;
use super::routes::USUAL_OUTLET;
use super::{GroupKeys, Recipe, WorldKeys};
use crate::maps::GENERATED;

pub(super) fn stack(recipe: &Recipe, files: &Files) -> Result<Node, Problem> {
    let (identity, source) = files.society(&recipe.society, recipe.study.as_deref())?;
    let mut chain = vec![(identity, Node::parse(&source)?)];
    while let Some(extends) = chain.last().and_then(|(_, layer)| layer.get("extends")) {
        let at_extends = |problem: Problem| problem.at_key("extends").at(extends.location());
        let name: String = Reader::new(extends).read().map_err(at_extends)?;
        let (identity, source) = files.society(name.as_ref(), Some(&extends.source)).map_err(at_extends)?;
        if let Some(start) = chain.iter().position(|(known, _)| *known == identity) {
            let ring: Vec<&str> = chain[start..]
                .iter()
                .chain([&chain[start]])
                .map(|(_, layer)| layer.source.label.as_str())
                .collect();
            let problem = Problem::new(format!("`{name}` makes a cycle: {}", ring.join(" -> ")));
            return Err(at_extends(problem.help("remove one `extends`, or point it at a built-in society")));
        }
        let size = |source: &Source| source.text.as_ref().map_or(0, String::len);
        if size(&source) + chain.iter().map(|(_, layer)| size(&layer.source)).sum::<usize>() > MAX_TOML_BYTES
        {
            let limit =
                format!("a society and those that it extends may hold {} MB in all", MAX_TOML_BYTES >> 20);
            return Err(at_extends(
                Problem::new(format!("`{name}` makes the society too large")).help(limit),
            ));
        }
        chain.push((identity, Node::parse(&source)?));
    }
    let nothing = Node::new(Value::Table(Vec::new()), &source);
    // The flags are one layer, so that their order does not matter when one of them changes a role.
    let mut flags = recipe.written.iter().map(Change::tree).fold(nothing.clone(), merge);
    for (key, value) in &recipe.settings {
        flags = merge(flags, Change::from_flag(key, value)?.tree());
    }
    let layers = chain.into_iter().rev().map(|(_, layer)| layer).chain([flags]);
    let stacked = layers.fold(nothing.clone(), |base, layer| merge(drop_superseded(base, &layer), layer));
    Ok(nothing.with(stacked.value))
}

/// Where a layer changes a role, outlet, game, space or generated map, drops the inherited keys that belonged to the old one.
fn drop_superseded(mut base: Node, layer: &Node) -> Node {
    let changes = |base: &Node, over: &Node, key: &str, default: Option<&str>| {
        over.get(key).is_some_and(|new| new.text() != base.get(key).and_then(Node::text).or(default))
    };
    let Value::Table(sections) = &mut base.value else { return base };
    for (name, section) in sections {
        let Some(over) = layer.get(name) else { continue };
        match (name.as_str(), &mut section.value) {
            ("agents", Value::Table(groups)) => {
                for (name, group) in groups {
                    if over
                        .get(name)
                        .is_some_and(|over| group.get("role").is_some() && changes(group, over, "role", None))
                    {
                        *group =
                            group.filtered(|key| GroupKeys::has(key) && !GroupKeys::is_about_outlet(key));
                    }
                    if over.get(name).is_some_and(|over| changes(group, over, "outlet", Some(USUAL_OUTLET))) {
                        *group = group.filtered(|key| key != "delivery");
                    }
                }
            }
            ("world", Value::Table(_)) => {
                let standard = WorldKeys::default();
                if changes(section, over, "space", Some(&standard.space)) {
                    *section = section.filtered(WorldKeys::has);
                }
                if changes(section, over, "game", Some(&standard.game)) {
                    *section = section.filtered(|key| !["rules", "key_events", "score_limit"].contains(&key));
                }
                if section.get("map").and_then(Node::text) == Some(GENERATED)
                    && changes(section, over, "map", None)
                {
                    *section = section.filtered(|key| key != "size" && key != "map_seed");
                }
            }
            _ => {}
        }
    }
    base
}
