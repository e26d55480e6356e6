//! Stacking a society on those that it extends, and `--set` on top.

use std::sync::Arc;

use greenroom_world::{Location, Problem};

use super::loader::Files;
use super::tree::{Node, Source, Value};
use super::{GroupKeys, Reader, Recipe, WorldKeys, variation};

/// Far deeper than any key, and shallow enough for code that recurses over the tree.
const MAX_KEY_PARTS: usize = 16;

pub(super) fn stack(recipe: &Recipe, files: &Files) -> Result<Node, Problem> {
    let (identity, source) = files.society(&recipe.society, None)?;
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
        chain.push((identity, Node::parse(&source)?));
    }
    let nothing = Node::new(Value::Table(Vec::new()), &source);
    // The flags are one layer, so that their order does not matter when one of them changes a role.
    let flags = recipe.settings.iter().try_fold(nothing.clone(), |flags, (key, value)| {
        Ok::<_, Problem>(merge(flags, setting(key, value)?))
    })?;
    let layers = chain.into_iter().rev().map(|(_, layer)| layer).chain([flags]);
    let stacked = layers.fold(nothing.clone(), |base, layer| merge(drop_superseded(base, &layer), layer));
    Ok(nothing.with(stacked.value))
}

/// Tables merge key by key. Anything else, a distribution included, replaces what was there.
pub(super) fn merge(base: Node, over: Node) -> Node {
    if variation::is_distribution(&base) || variation::is_distribution(&over) {
        return over;
    }
    let (Value::Table(mut entries), Value::Table(changes)) = (base.value, &over.value) else { return over };
    for (key, change) in changes.iter().cloned() {
        match entries.iter_mut().find(|(name, _)| *name == key) {
            Some((_, node)) => *node = merge(node.clone(), change),
            None => entries.push((key, change)),
        }
    }
    over.with(Value::Table(entries))
}

/// Where a layer changes a role, game or space, drops the inherited keys that belonged to the old one.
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
                        *group = group.filtered(GroupKeys::has);
                    }
                }
            }
            ("world", Value::Table(_)) => {
                let standard = WorldKeys::default();
                if changes(section, over, "space", Some(&standard.space)) {
                    *section = section.filtered(WorldKeys::has);
                }
                if changes(section, over, "game", Some(&standard.game)) {
                    *section = section.filtered(|key| key != "rules" && key != "key_events");
                }
            }
            _ => {}
        }
    }
    base
}

/// The tree that one `--set` stands for.
fn setting(key: &str, value: &str) -> Result<Node, Problem> {
    let source = Source::trusted(format!("--set {key}={value}"));
    let parts: Vec<&str> = key.split('.').map(|part| part.trim().trim_matches('"')).collect();
    let wrong =
        |message: &str, help: &str| Err(Problem::new(message).help(help).at(Location::whole(&source.label)));
    if parts.contains(&"") || parts.len() > MAX_KEY_PARTS {
        return wrong("this is not a dotted key", "write one such as agents.reporters.count=2");
    }
    if parts[0] == "extends" {
        return wrong("`extends` cannot be set from outside", "name the society to run instead");
    }
    let nest = |node, part: &&str| Node::new(Value::Table(vec![((*part).to_owned(), node)]), &source);
    if value.starts_with('{') && Node::parse_value(value.trim(), &source).is_none() {
        return wrong(
            "this is not a TOML table",
            "inside braces text needs quotes, as in \"{ choice = ['novice', 'expert'] }\"",
        );
    }
    Ok(parts.iter().rev().fold(flag_value(value.trim(), &source), nest))
}

/// A shell eats quotes, so bare words are text, in a list too.
fn flag_value(text: &str, source: &Arc<Source>) -> Node {
    let plain = |text: &str| {
        Node::parse_value(text, source).unwrap_or_else(|| Node::new(Value::Text(text.to_owned()), source))
    };
    match text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        Some(items) if Node::parse_value(text, source).is_none() => {
            Node::new(Value::List(items.split(',').map(|item| plain(item.trim())).collect()), source)
        }
        _ => plain(text),
    }
}
