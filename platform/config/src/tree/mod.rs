//! TOML values that remember where they were written, so that an error can name the line even after
//! files have been merged.

mod change;
mod merge;
mod reader;
mod variation;

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

pub use change::Change;
use greenroom_world::{Location, Problem};
pub use merge::merge;
pub use reader::Reader;
use toml::Spanned;
use toml::de::{DeTable, DeValue};
pub use variation::{Individual, is_distribution};

use crate::files::locate;

/// Parsing takes up to 150 bytes of memory for each byte of TOML.
pub const MAX_TOML_BYTES: usize = 8 << 20;

/// A file, a flag or a game's defaults.
#[derive(Debug)]
pub struct Source {
    pub label: String,
    /// `None` where there are no lines to speak of.
    pub text: Option<String>,
    /// What relative paths in it start from.
    pub folder: PathBuf,
    /// Typed by the user or built in, as opposed to a file that may come from a stranger.
    pub is_trusted: bool,
}

impl Source {
    /// A source with no lines, whose paths start from the current folder.
    pub fn trusted(label: String) -> Arc<Self> {
        Arc::new(Self { label, text: None, folder: PathBuf::new(), is_trusted: true })
    }

    fn location(&self, offset: usize) -> Location {
        self.text
            .as_ref()
            .map_or_else(|| Location::whole(&self.label), |text| locate(&self.label, text, offset))
    }
}

#[derive(Debug, Clone)]
pub struct Node {
    pub value: Value,
    pub source: Arc<Source>,
    offset: usize,
    /// Whether an earlier layer had a table under this value's key.
    pub replaces_table: bool,
}

#[derive(Debug, Clone)]
pub enum Value {
    Bool(bool),
    Integer(i128),
    Float(f64),
    Text(String),
    List(Vec<Node>),
    /// In the order written.
    Table(Vec<(String, Node)>),
}

impl Node {
    pub fn new(value: Value, source: &Arc<Source>) -> Self {
        Self { value, source: source.clone(), offset: 0, replaces_table: false }
    }

    /// Another value from the same place.
    pub fn with(&self, value: Value) -> Self {
        Self { value, source: self.source.clone(), offset: self.offset, replaces_table: self.replaces_table }
    }

    pub fn parse(source: &Arc<Source>) -> Result<Self, Problem> {
        let text = source.text.as_deref().unwrap_or_default();
        if text.len() > MAX_TOML_BYTES {
            let limit = format!("a TOML file may hold at most {} MB", MAX_TOML_BYTES >> 20);
            return Err(Problem::new("the file is too large").help(limit).at(Location::whole(&source.label)));
        }
        let table = DeTable::parse(text).map_err(|error| {
            let place = source.location(error.span().map_or(0, |span| span.start));
            let problem = Problem::new(format!("this is not valid TOML: {}", error.message()));
            problem.help(syntax_help(&error, text)).at(place)
        })?;
        Self::from_toml(&DeValue::Table(table.into_inner()), 0, source)
    }

    /// One value on its own, if the text is TOML.
    pub fn parse_value(text: &str, source: &Arc<Source>) -> Option<Self> {
        Self::from_toml(DeValue::parse(text).ok()?.get_ref(), 0, source).ok()
    }

    fn from_toml(value: &DeValue, offset: usize, source: &Arc<Source>) -> Result<Self, Problem> {
        let child = |value: &Spanned<DeValue>, offset| Self::from_toml(value.get_ref(), offset, source);
        let too_large = |number: &str| {
            Problem::new(format!("`{number}` is too large a number")).at(source.location(offset))
        };
        let value = match value {
            DeValue::Boolean(flag) => Value::Bool(*flag),
            DeValue::Integer(number) => Value::Integer(
                i128::from_str_radix(number.as_str(), number.radix())
                    .map_err(|_| too_large(number.as_str()))?,
            ),
            DeValue::Float(number) => {
                Value::Float(number.as_str().parse().map_err(|_| too_large(number.as_str()))?)
            }
            DeValue::String(text) => Value::Text(text.to_string()),
            DeValue::Datetime(moment) => Value::Text(moment.to_string()),
            DeValue::Array(items) => Value::List(
                items.iter().map(|item| child(item, item.span().start)).collect::<Result<_, _>>()?,
            ),
            DeValue::Table(table) => Value::Table(
                (table
                    .iter()
                    .map(|(key, value)| Ok((key.get_ref().to_string(), child(value, key.span().start)?))))
                .collect::<Result<_, Problem>>()?,
            ),
        };
        Ok(Self { value, source: source.clone(), offset, replaces_table: false })
    }

    pub fn from_json(json: &serde_json::Value, source: &Arc<Source>) -> Self {
        use serde_json::Value as Json;
        let value = match json {
            Json::Null => Value::Table(Vec::new()),
            Json::Bool(flag) => Value::Bool(*flag),
            Json::Number(number) => {
                number.as_i128().map_or(Value::Float(number.as_f64().unwrap_or(f64::NAN)), Value::Integer)
            }
            Json::String(text) => Value::Text(text.clone()),
            Json::Array(items) => {
                Value::List(items.iter().map(|item| Self::from_json(item, source)).collect())
            }
            Json::Object(table) => Value::Table(
                table.iter().map(|(key, value)| (key.clone(), Self::from_json(value, source))).collect(),
            ),
        };
        Self::new(value, source)
    }

    /// Tables are sorted, so that the order of a file leaves no trace.
    pub fn to_json(&self) -> serde_json::Value {
        match &self.value {
            Value::Bool(flag) => (*flag).into(),
            Value::Integer(number) => serde_json::Number::from_i128(*number).into(),
            Value::Float(number) => (*number).into(),
            Value::Text(text) => text.as_str().into(),
            Value::List(items) => items.iter().map(Self::to_json).collect(),
            Value::Table(entries) => {
                let mut table: serde_json::Map<_, _> =
                    entries.iter().map(|(key, node)| (key.clone(), node.to_json())).collect();
                table.sort_keys();
                table.into()
            }
        }
    }

    pub fn text(&self) -> Option<&str> {
        if let Value::Text(text) = &self.value { Some(text) } else { None }
    }

    pub fn number(&self) -> Option<f64> {
        match self.value {
            Value::Integer(number) => Some(number as f64),
            Value::Float(number) => Some(number),
            _ => None,
        }
    }

    /// Empty for anything but a table.
    pub fn entries(&self) -> &[(String, Node)] {
        if let Value::Table(entries) = &self.value { entries } else { &[] }
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entries().iter().find(|(name, _)| name == key).map(|(_, node)| node)
    }

    /// The value of `key`, or an empty table.
    pub fn table(&self, key: &str) -> Node {
        self.get(key).cloned().unwrap_or_else(|| self.with(Value::Table(Vec::new())))
    }

    /// About how much memory a copy of it takes.
    pub fn bytes(&self) -> usize {
        let inner = match &self.value {
            Value::Text(text) => text.len(),
            Value::List(items) => items.iter().map(Self::bytes).sum(),
            Value::Table(entries) => entries.iter().map(|(key, node)| key.len() + node.bytes()).sum(),
            Value::Bool(_) | Value::Integer(_) | Value::Float(_) => 0,
        };
        size_of::<Self>() + inner
    }

    /// Whether this is `false`, which removes what an earlier layer has under its key.
    pub fn is_false(&self) -> bool {
        matches!(self.value, Value::Bool(false))
    }

    /// This value with each text in it replaced, where `replace` has something for it.
    pub fn with_texts(&self, replace: &dyn Fn(&str) -> Option<String>) -> Node {
        self.with(match &self.value {
            Value::Text(text) => Value::Text(replace(text).unwrap_or_else(|| text.clone())),
            Value::List(items) => Value::List(items.iter().map(|item| item.with_texts(replace)).collect()),
            Value::Table(entries) => Value::Table(
                entries.iter().map(|(key, node)| (key.clone(), node.with_texts(replace))).collect(),
            ),
            other => other.clone(),
        })
    }

    /// This table with only the keys that `keep` accepts.
    pub fn filtered(&self, keep: impl Fn(&str) -> bool) -> Node {
        self.with(Value::Table(self.entries().iter().filter(|(key, _)| keep(key)).cloned().collect()))
    }

    /// Checks that this is a table, with no key but those `known`.
    pub fn check_keys<'a>(&self, known: impl IntoIterator<Item = &'a str>) -> Result<(), Problem> {
        self.check_table()?;
        let known: Vec<&str> = known.into_iter().collect();
        match self.entries().iter().find(|(key, _)| !known.contains(&key.as_str())) {
            Some((key, node)) => Err(Problem::unknown("key", key, known).at_key(key).at(node.location())),
            None => Ok(()),
        }
    }

    pub fn check_table(&self) -> Result<(), Problem> {
        if matches!(self.value, Value::Table(_)) { Ok(()) } else { Err(self.is_not("a table of keys")) }
    }

    /// The problem of a value of the wrong type.
    pub fn is_not(&self, expected: impl fmt::Display) -> Problem {
        Problem::new(format!("`{self}` will not do here"))
            .help(format!("give {expected}"))
            .at(self.location())
    }

    pub fn location(&self) -> Location {
        self.source.location(self.offset)
    }

    /// Gives a problem the place of its key, or of the nearest table around it that was written. A list's items count from 1.
    pub fn locate(&self, problem: Problem) -> Problem {
        let mut node = self;
        for key in problem.key().into_iter().flat_map(|key| key.split('.')) {
            let item = match &node.value {
                Value::List(items) => {
                    key.parse::<usize>().ok().and_then(|number| items.get(number.checked_sub(1)?))
                }
                _ => None,
            };
            let Some(inner) = item.or(node.get(key)) else { break };
            node = inner;
        }
        let place =
            if std::ptr::eq(node, self) { Location::whole(&self.source.label) } else { node.location() };
        problem.at(place)
    }
}

/// The likeliest remedy for a syntax error in `text`.
fn syntax_help(error: &toml::de::Error, text: &str) -> &'static str {
    let start = error.span().map_or(0, |span| span.start);
    let line_start = text.as_bytes()[..start.min(text.len())].iter().rposition(|&byte| byte == b'\n');
    let line = text[line_start.map_or(0, |newline| newline + 1)..].lines().next().unwrap_or_default();
    if error.message().contains("recursion") {
        "tables and lists may nest 80 deep"
    } else if line.contains('\\') {
        "between double quotes a backslash starts an escape, so write a path with forward slashes, \
         as in \"maps/town.map\", or put it between single quotes"
    } else {
        "each line is `key = value` or a `[table]`, each key comes once, text goes in straight quotes, \
         and spaces are plain ones"
    }
}

/// JSON's escapes are TOML's, but for one character.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string().replace('\u{7f}', "\\u007f")
}

fn bare_or_quoted(key: &str) -> String {
    let is_bare =
        !key.is_empty() && key.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter));
    if is_bare { key.to_owned() } else { quoted(key) }
}

/// As TOML on one line.
impl fmt::Display for Node {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let joined = |items: Vec<String>| items.join(", ");
        match &self.value {
            Value::Bool(flag) => write!(formatter, "{flag}"),
            Value::Integer(number) => write!(formatter, "{number}"),
            Value::Float(number) => write!(formatter, "{number:?}"),
            Value::Text(text) => formatter.write_str(&quoted(text)),
            Value::List(items) => {
                write!(formatter, "[{}]", joined(items.iter().map(Self::to_string).collect()))
            }
            Value::Table(entries) => {
                write!(
                    formatter,
                    "{{ {} }}",
                    joined(
                        entries
                            .iter()
                            .map(|(key, node)| format!("{} = {node}", bare_or_quoted(key)))
                            .collect()
                    )
                )
            }
        }
    }
}
