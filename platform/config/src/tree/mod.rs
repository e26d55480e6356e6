//! A tree of TOML values, each of which remembers where it was written.
//!
//! A config is made of layers: defaults, files that extend one another, and `--set` flags. Each layer is parsed
//! into a [`Node`], the layers are [merged](merge()), and a [`Reader`] turns the result into a Rust type. An error
//! can still name the file and the line of the value that caused it.

mod change;
mod convert;
mod display;
mod merge;
mod read_error;
mod reader;
mod variation;

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

pub use change::Change;
pub use convert::MAX_TOML_BYTES;
use greenroom_world::{Location, Problem};
pub use merge::merge;
pub use reader::Reader;
pub use variation::{DISTRIBUTIONS, GroupMember, is_distribution};

use crate::files::locate;

/// Where a layer of config comes from: a file, a flag or a game's defaults.
#[derive(Debug)]
pub struct Source {
    /// What errors call the source.
    pub label: String,
    /// The text of a file. `None` for a source that has no lines to point at, such as a flag.
    pub text: Option<String>,
    /// The folder from which the source's relative paths start.
    pub folder: PathBuf,
    /// Whether the source was typed by the user or is built in, as opposed to a file that may come from a stranger.
    pub is_trusted: bool,
}

impl Source {
    /// A trusted source with no lines, whose paths start from the current folder.
    pub fn trusted(label: String) -> Arc<Self> {
        Arc::new(Self { label, text: None, folder: PathBuf::new(), is_trusted: true })
    }

    fn location(&self, offset: usize) -> Location {
        match &self.text {
            Some(text) => locate(&self.label, text, offset),
            None => Location::whole(&self.label),
        }
    }
}

/// A value, with the place where it was written.
#[derive(Debug, Clone)]
pub struct Node {
    /// The value itself.
    pub value: Value,
    /// The file or flag that gave the value.
    pub source: Arc<Source>,
    /// The byte of the source's text at which the value's key starts, or for an item of a list, the item.
    offset: usize,
    /// Whether an earlier layer had a table under this value's key.
    pub replaces_table: bool,
}

/// A TOML value.
#[derive(Debug, Clone)]
pub enum Value {
    /// `true` or `false`.
    Bool(bool),
    /// A whole number. The type is wide enough for any `i64` and any `u64`.
    Integer(i128),
    /// A number with a fraction or an exponent.
    Float(f64),
    /// A string, or a date as text.
    Text(String),
    /// An array.
    List(Vec<Node>),
    /// Keys with their values, in the order written.
    Table(Vec<(String, Node)>),
}

impl Node {
    /// A value that is placed at the start of `source`.
    pub fn new(value: Value, source: &Arc<Source>) -> Self {
        Self { value, source: source.clone(), offset: 0, replaces_table: false }
    }

    /// A node with another value and this node's place.
    pub fn with(&self, value: Value) -> Self {
        Self { value, source: self.source.clone(), offset: self.offset, replaces_table: self.replaces_table }
    }

    /// The value, if it is text.
    pub fn text(&self) -> Option<&str> {
        if let Value::Text(text) = &self.value { Some(text) } else { None }
    }

    /// The value, if it is a number of either kind.
    pub fn number(&self) -> Option<f64> {
        match self.value {
            Value::Integer(number) => Some(number as f64),
            Value::Float(number) => Some(number),
            _ => None,
        }
    }

    /// A table's keys and values. Any other value has none.
    pub fn entries(&self) -> &[(String, Node)] {
        if let Value::Table(entries) = &self.value { entries } else { &[] }
    }

    /// The value of `key` in this table.
    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entries().iter().find(|(name, _)| name == key).map(|(_, node)| node)
    }

    /// A copy of the value of `key`, or an empty table if the key is absent.
    pub fn table(&self, key: &str) -> Node {
        self.get(key).cloned().unwrap_or_else(|| self.with(Value::Table(Vec::new())))
    }

    /// About how many bytes of memory a copy of this node takes.
    pub fn bytes(&self) -> usize {
        let contents = match &self.value {
            Value::Text(text) => text.len(),
            Value::List(items) => items.iter().map(Self::bytes).sum(),
            Value::Table(entries) => entries.iter().map(|(key, node)| key.len() + node.bytes()).sum(),
            Value::Bool(_) | Value::Integer(_) | Value::Float(_) => 0,
        };
        size_of::<Self>() + contents
    }

    /// Whether the value is `false`, which removes what an earlier layer has under the same key.
    pub fn is_false(&self) -> bool {
        matches!(self.value, Value::Bool(false))
    }

    /// A copy in which each text, at any depth, is replaced if `replace` returns something for it.
    pub fn with_texts(&self, replace: &dyn Fn(&str) -> Option<String>) -> Node {
        let value = match &self.value {
            Value::Text(text) => Value::Text(replace(text).unwrap_or_else(|| text.clone())),
            Value::List(items) => Value::List(items.iter().map(|item| item.with_texts(replace)).collect()),
            Value::Table(entries) => {
                let replaced = entries.iter().map(|(key, node)| (key.clone(), node.with_texts(replace)));
                Value::Table(replaced.collect())
            }
            other => other.clone(),
        };
        self.with(value)
    }

    /// A copy of this table with only the keys that `keep` accepts.
    pub fn filtered(&self, keep: impl Fn(&str) -> bool) -> Node {
        let kept = self.entries().iter().filter(|(key, _)| keep(key));
        self.with(Value::Table(kept.cloned().collect()))
    }

    /// Checks that the value is a table, and that each of its keys is `known`.
    pub fn check_keys<'a>(&self, known: impl IntoIterator<Item = &'a str>) -> Result<(), Problem> {
        self.check_table()?;
        let known: Vec<&str> = known.into_iter().collect();
        for (key, node) in self.entries() {
            if !known.contains(&key.as_str()) {
                return Err(Problem::unknown("key", key, known).at_key(key).at(node.location()));
            }
        }
        Ok(())
    }

    /// Checks that the value is a table.
    pub fn check_table(&self) -> Result<(), Problem> {
        match self.value {
            Value::Table(_) => Ok(()),
            _ => Err(self.wrong_type("a table of keys")),
        }
    }

    /// The error for a value of the wrong type. `expected` completes the advice "give".
    pub fn wrong_type(&self, expected: impl fmt::Display) -> Problem {
        Problem::new(format!("`{self}` will not do here"))
            .help(format!("give {expected}"))
            .at(self.location())
    }

    /// The file and line of the value. Finding the line takes a pass over the file.
    pub fn location(&self) -> Location {
        self.source.location(self.offset)
    }

    /// Places a problem at its dotted key within this table. If that key was not written, the place is the nearest
    /// table around it that was, or else the whole source.
    pub fn locate(&self, problem: Problem) -> Problem {
        let location = match problem.key().and_then(|key| self.deepest_on_path(key)) {
            Some(node) => node.location(),
            None => Location::whole(&self.source.label),
        };
        problem.at(location)
    }

    /// Follows a dotted key as far as it exists. `None` if not even its first part does.
    fn deepest_on_path(&self, dotted_key: &str) -> Option<&Node> {
        let mut deepest = None;
        for part in dotted_key.split('.') {
            let parent: &Node = deepest.unwrap_or(self);
            let Some(child) = parent.child(part) else { break };
            deepest = Some(child);
        }
        deepest
    }

    /// The value under one part of a dotted key. In a list, the part is an item's number, counted from 1.
    fn child(&self, part: &str) -> Option<&Node> {
        let Value::List(items) = &self.value else { return self.get(part) };
        let number: usize = part.parse().ok()?;
        items.get(number.checked_sub(1)?)
    }
}
