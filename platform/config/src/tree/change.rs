//! Overriding one key of a config from outside its file, as `--set` and a study's conditions do.

use std::sync::Arc;

use greenroom_world::{Location, Problem};

use super::{Node, Source, Value, is_distribution};

/// This is far more than any real key has, and few enough for code that recurses over the tree.
const MAX_KEY_PARTS: usize = 16;

/// A new value for one key.
#[derive(Debug, Clone)]
pub struct Change {
    /// The dotted key, such as `agents.reporters.count`.
    pub key: String,
    /// The value that the key gets.
    pub value: Node,
}

impl Change {
    pub(crate) fn new(key: &str, value: Node) -> Result<Self, Problem> {
        let parts: Vec<&str> = key.split('.').map(|part| part.trim().trim_matches('"')).collect();
        let refuse = |message: &str, help: &str| Err(Problem::new(message).help(help).at(value.location()));
        if parts.len() > MAX_KEY_PARTS {
            return refuse("this key has too many parts", &format!("a key may have {MAX_KEY_PARTS}"));
        }
        if parts.contains(&"") {
            return refuse("this is not a dotted key", "write one such as agents.reporters.count");
        }
        if parts[0] == "extends" {
            return refuse("`extends` cannot be set from outside", "name the society to run instead");
        }
        Ok(Self { key: parts.join("."), value })
    }

    /// The change that `--set KEY=VALUE` asks for.
    pub fn from_flag(key: &str, value: &str) -> Result<Self, Problem> {
        let source = Source::trusted(format!("--set {key}={value}"));
        if value.starts_with('{') && Node::parse_value(value.trim(), &source).is_none() {
            return Err(Problem::new("this is not a TOML table")
                .help("inside braces text needs quotes, as in \"{ choice = ['novice', 'expert'] }\"")
                .at(Location::whole(&source.label)));
        }
        Self::new(key, flag_value(value, &source))
    }

    /// The changes in a table, whose keys may be dotted and quoted, or nested. A nested table is searched for more
    /// keys, unless it is empty, is a distribution, or is a value by `is_value`.
    pub fn all_in(table: &Node, is_value: &dyn Fn(&Node) -> bool) -> Result<Vec<Self>, Problem> {
        table.check_table()?;
        let mut changes = Vec::new();
        for (key, node) in table.entries() {
            if node.entries().is_empty() || is_distribution(node) || is_value(node) {
                changes.push(Self::new(key, node.clone())?);
                continue;
            }
            for nested in Self::all_in(node, is_value)? {
                changes.push(Self::new(&format!("{key}.{}", nested.key), nested.value)?);
            }
        }
        Ok(changes)
    }

    /// The change as a layer of config: `a.b = 1` becomes `{ a = { b = 1 } }`.
    pub fn tree(&self) -> Node {
        let mut tree = self.value.clone();
        for part in self.key.rsplit('.') {
            tree = self.value.with(Value::Table(vec![(part.to_owned(), tree)]));
        }
        tree
    }

    /// Merges the change into `tree`. The root keeps its source, so that errors about the whole still name the file.
    pub fn apply(&self, tree: Node) -> Node {
        let mut root = tree.with(Value::Table(Vec::new()));
        root.value = super::merge(tree, self.tree()).value;
        root
    }

    /// The argument of `--set` that has the same effect, as `KEY=VALUE`.
    pub fn to_flag(&self) -> String {
        match self.value.text() {
            Some(text) if needs_no_quotes(text, &self.value.source) => format!("{}={text}", self.key),
            _ => format!("{}={}", self.key, self.value),
        }
    }
}

/// Whether `--set` reads a text back unchanged when it is given without quotes.
fn needs_no_quotes(text: &str, source: &Arc<Source>) -> bool {
    !text.starts_with('{')
        && !text.contains(char::is_control)
        && flag_value(text, source).text() == Some(text)
}

/// Parses the value of a flag. A shell removes quotes, so whatever is not TOML is taken as text, in a list too.
fn flag_value(text: &str, source: &Arc<Source>) -> Node {
    let text = text.trim();
    let is_toml = Node::parse_value(text, source).is_some();
    let within_brackets = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    if !is_toml && let Some(list) = within_brackets {
        let items = list.split(',').map(|item| toml_or_text(item.trim(), source));
        return Node::new(Value::List(items.collect()), source);
    }
    toml_or_text(text, source)
}

fn toml_or_text(text: &str, source: &Arc<Source>) -> Node {
    Node::parse_value(text, source).unwrap_or_else(|| Node::new(Value::Text(text.to_owned()), source))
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
            let read_back = Change::from_flag(key, value).unwrap();
            assert_eq!(read_back.value.to_json(), change.value.to_json(), "{flag}");
        }
    }
}
