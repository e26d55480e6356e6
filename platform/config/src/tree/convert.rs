//! Parsing TOML into a tree, and converting between a tree and JSON.

use std::sync::Arc;

use greenroom_world::{Location, Problem};
use serde_json::Value as Json;
use toml::de::{DeTable, DeValue};

use super::{Node, Source, Value};

/// The size of the largest TOML file. Parsing takes up to 150 bytes of memory for each byte of TOML.
pub const MAX_TOML_BYTES: usize = 8 << 20;

impl Node {
    /// Parses a source's text as a TOML document.
    pub fn parse(source: &Arc<Source>) -> Result<Self, Problem> {
        let text = source.text.as_deref().unwrap_or_default();
        if text.len() > MAX_TOML_BYTES {
            let limit = format!("a TOML file may hold at most {} MB", MAX_TOML_BYTES >> 20);
            return Err(Problem::new("the file is too large").help(limit).at(Location::whole(&source.label)));
        }
        let table = DeTable::parse(text).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            Problem::new(format!("this is not valid TOML: {}", error.message()))
                .help(syntax_help(error.message(), line_at(text, offset)))
                .at(source.location(offset))
        })?;
        Self::from_toml(&DeValue::Table(table.into_inner()), 0, source)
    }

    /// Parses one value with no key, such as `[1, 2]`. `None` if the text is not a TOML value.
    pub fn parse_value(text: &str, source: &Arc<Source>) -> Option<Self> {
        let value = DeValue::parse(text).ok()?;
        Self::from_toml(value.get_ref(), 0, source).ok()
    }

    fn from_toml(value: &DeValue, offset: usize, source: &Arc<Source>) -> Result<Self, Problem> {
        let too_large = |digits: &str| {
            Problem::new(format!("`{digits}` is too large a number")).at(source.location(offset))
        };
        let value = match value {
            DeValue::Boolean(flag) => Value::Bool(*flag),
            DeValue::Integer(number) => {
                let digits = number.as_str();
                Value::Integer(i128::from_str_radix(digits, number.radix()).map_err(|_| too_large(digits))?)
            }
            DeValue::Float(number) => {
                let digits = number.as_str();
                Value::Float(digits.parse().map_err(|_| too_large(digits))?)
            }
            DeValue::String(text) => Value::Text(text.to_string()),
            DeValue::Datetime(datetime) => Value::Text(datetime.to_string()),
            DeValue::Array(items) => {
                let nodes =
                    items.iter().map(|item| Self::from_toml(item.get_ref(), item.span().start, source));
                Value::List(nodes.collect::<Result<_, _>>()?)
            }
            DeValue::Table(table) => {
                let mut entries = Vec::new();
                for (key, value) in table.iter() {
                    let node = Self::from_toml(value.get_ref(), key.span().start, source)?;
                    entries.push((key.get_ref().to_string(), node));
                }
                Value::Table(entries)
            }
        };
        Ok(Self { value, source: source.clone(), offset, replaces_table: false })
    }

    /// Converts from JSON. TOML has no null, so null becomes an empty table.
    pub fn from_json(json: &Json, source: &Arc<Source>) -> Self {
        let value = match json {
            Json::Null => Value::Table(Vec::new()),
            Json::Bool(flag) => Value::Bool(*flag),
            Json::Number(number) => match number.as_i128() {
                Some(integer) => Value::Integer(integer),
                None => Value::Float(number.as_f64().unwrap_or(f64::NAN)),
            },
            Json::String(text) => Value::Text(text.clone()),
            Json::Array(items) => {
                Value::List(items.iter().map(|item| Self::from_json(item, source)).collect())
            }
            Json::Object(table) => {
                let entries = table.iter().map(|(key, value)| (key.clone(), Self::from_json(value, source)));
                Value::Table(entries.collect())
            }
        };
        Self::new(value, source)
    }

    /// Converts to JSON. Keys are sorted, so that the result does not depend on the order in which they were written.
    pub fn to_json(&self) -> Json {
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
}

/// The line of `text` that holds the byte at `offset`.
fn line_at(text: &str, offset: usize) -> &str {
    let before = &text.as_bytes()[..offset.min(text.len())];
    let line_start = before.iter().rposition(|&byte| byte == b'\n').map_or(0, |newline| newline + 1);
    text[line_start..].lines().next().unwrap_or_default()
}

/// The likeliest remedy for a syntax error, from the parser's message and the line that it is about.
fn syntax_help(message: &str, line: &str) -> &'static str {
    if message.contains("recursion") {
        "tables and lists may nest 80 deep"
    } else if line.contains('\\') {
        "between double quotes a backslash starts an escape, so write a path with forward slashes, \
         as in \"maps/town.map\", or put it between single quotes"
    } else {
        "each line is `key = value` or a `[table]`, each key comes once, text goes in straight quotes, \
         and spaces are plain ones"
    }
}
