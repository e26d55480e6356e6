//! One dotted key with its value, from `--set` or from a study.

use std::sync::Arc;

use greenroom_world::{Location, Problem};

use super::{Node, Source, Value, is_distribution};

/// Far deeper than any key, and shallow enough for code that recurses over the tree.
const MAX_KEY_PARTS: usize = 16;

#[derive(Debug, Clone)]
pub struct Change {
    pub key: String,
    pub value: Node,
}

impl Change {
    pub(crate) fn new(key: &str, value: Node) -> Result<Self, Problem> {
        let parts: Vec<&str> = key.split('.').map(|part| part.trim().trim_matches('"')).collect();
        let wrong = |message: &str, help: &str| Err(Problem::new(message).help(help).at(value.location()));
        if parts.len() > MAX_KEY_PARTS {
            return wrong("this key has too many parts", &format!("a key may have {MAX_KEY_PARTS}"));
        }
        if parts.contains(&"") {
            return wrong("this is not a dotted key", "write one such as agents.reporters.count");
        }
        if parts[0] == "extends" {
            return wrong("`extends` cannot be set from outside", "name the society to run instead");
        }
        Ok(Self { key: parts.join("."), value })
    }

    pub fn from_flag(key: &str, value: &str) -> Result<Self, Problem> {
        let source = Source::trusted(format!("--set {key}={value}"));
        if value.starts_with('{') && Node::parse_value(value.trim(), &source).is_none() {
            return Err(Problem::new("this is not a TOML table")
                .help("inside braces text needs quotes, as in \"{ choice = ['novice', 'expert'] }\"")
                .at(Location::whole(&source.label)));
        }
        Self::new(key, flag_value(value, &source))
    }

    /// The changes in a table, whether their keys are quoted whole or nest. `is_value` picks out
    /// tables that are values, besides distributions and empty ones.
    pub fn all_in(table: &Node, is_value: &dyn Fn(&Node) -> bool) -> Result<Vec<Self>, Problem> {
        table.check_table()?;
        let mut changes = Vec::new();
        for (key, node) in table.entries() {
            if node.entries().is_empty() || is_distribution(node) || is_value(node) {
                changes.push(Self::new(key, node.clone())?);
                continue;
            }
            for inner in Self::all_in(node, is_value)? {
                changes.push(Self::new(&format!("{key}.{}", inner.key), inner.value)?);
            }
        }
        Ok(changes)
    }

    /// The layer that it stands for.
    pub fn tree(&self) -> Node {
        let nest = |node: Node, part: &str| self.value.with(Value::Table(vec![(part.to_owned(), node)]));
        self.key.rsplit('.').fold(self.value.clone(), nest)
    }

    pub fn apply(&self, tree: Node) -> Node {
        let file = tree.with(Value::Table(Vec::new()));
        file.with(super::merge(tree, self.tree()).value)
    }

    /// What to give `--set` for the same effect.
    pub fn to_flag(&self) -> String {
        let is_read_back = |text: &&str| {
            !text.starts_with('{')
                && !text.contains(char::is_control)
                && flag_value(text, &self.value.source).text() == Some(text)
        };
        match self.value.text().filter(is_read_back) {
            Some(text) => format!("{}={text}", self.key),
            None => format!("{}={}", self.key, self.value),
        }
    }
}

/// A shell eats quotes, so bare words are text, in a list too.
fn flag_value(text: &str, source: &Arc<Source>) -> Node {
    let text = text.trim();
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_survives_being_written_as_a_flag() {
        let source = Source::trusted(String::new());
        for written in [
            "3",
            "1e-7",
            "'3'",
            "'true'",
            "'a b'",
            "' a'",
            "'[a]'",
            "'{a'",
            "''",
            r#""a\n\u001b\u007f\"""#,
            "['a', 1.0]",
            "{ 'a b' = { uniform = [0, 1] } }",
        ] {
            let change = Change::new("a.b", Node::parse_value(written, &source).unwrap()).unwrap();
            let flag = change.to_flag();
            let (key, value) = flag.split_once('=').unwrap();
            assert_eq!(
                Change::from_flag(key, value).unwrap().value.to_json(),
                change.value.to_json(),
                "{flag}"
            );
        }
    }
}
