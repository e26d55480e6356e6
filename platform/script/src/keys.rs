//! A script's `const KEYS`: each key that a society may set, with its default.

use greenroom_agents::runtime::Document;
use greenroom_config::keys::Keys;
use greenroom_config::tree::{Node, Reader};
use greenroom_world::{Location, Problem, Span};
use rhai::Dynamic;
use serde_json::{Map, Value, json};

use crate::convert::to_json;

const MAX_KEYS: usize = 200;

pub(crate) struct DeclaredKeys {
    /// The script's first line, if that is a comment.
    description: String,
    keys: Vec<DeclaredKey>,
}

struct DeclaredKey {
    name: String,
    default: Value,
    /// The comment at the end of the key's line.
    description: String,
}

impl DeclaredKeys {
    /// Reads the keys from the value of `KEYS`, if the script has that constant. None may be `reserved`.
    pub(crate) fn read(
        source: &Document,
        constant: Option<Dynamic>,
        reserved: &[&str],
    ) -> Result<Self, Problem> {
        let problem = |cause: String| Problem::new(cause).at(Location::whole(&source.source));
        let json = match constant {
            Some(constant) => to_json(&constant).map_err(problem)?,
            None => json!({}),
        };
        let Value::Object(defaults) = json else {
            return Err(problem("`KEYS` is not a map".into()).help("write const KEYS = #{ radius: 4.0 };"));
        };
        if defaults.len() > MAX_KEYS {
            return Err(problem(format!("`KEYS` has more than {MAX_KEYS} keys"))
                .help("gather some into a list or a map"));
        }
        if let Some(key) = reserved.iter().find(|key| defaults.contains_key(**key)) {
            return Err(problem(format!("`{key}` cannot be one of `KEYS`"))
                .help("every mutator has that key; choose another name"));
        }
        let mut keys = Vec::new();
        for (name, default) in defaults {
            let start = format!("{name}:");
            let line = source.text.lines().find(|line| line.trim_start().starts_with(&start));
            keys.push(DeclaredKey { name, default, description: comment_in(line) });
        }
        let heading = source.text.lines().next().filter(|line| line.starts_with("//"));
        Ok(Self { description: comment_in(heading), keys })
    }

    /// The keys, as the command line lists them.
    pub(crate) fn describe(&self) -> Keys {
        let mut properties = Map::new();
        for key in &self.keys {
            properties
                .insert(key.name.clone(), json!({ "default": key.default, "description": key.description }));
        }
        Keys::from_schema(json!({ "description": self.description, "properties": properties }))
    }

    /// What a game knows as `keys`: the values in a society's `table`, and the defaults of the other keys.
    pub(crate) fn values(&self, table: &Node) -> Result<Value, Problem> {
        table.check_keys(self.keys.iter().map(|key| key.name.as_str()))?;
        let mut values = Map::new();
        for key in &self.keys {
            let value =
                value_in(table, &key.name, &key.default).map_err(|problem| problem.at_key(&key.name))?;
            values.insert(key.name.clone(), value);
        }
        Ok(values.into())
    }

    pub(crate) fn defaults(&self) -> Map<String, Value> {
        self.keys.iter().map(|key| (key.name.clone(), key.default.clone())).collect()
    }

    /// What a role knows as `cx.params`. Unlike a game's, a map with entries among its defaults declares keys too.
    pub(crate) fn params(&self, table: &Node) -> Result<Map<String, Value>, Problem> {
        params_from(&self.defaults(), table)
    }
}

fn params_from(defaults: &Map<String, Value>, table: &Node) -> Result<Map<String, Value>, Problem> {
    table.check_table()?;
    table.check_keys(defaults.keys().map(String::as_str))?;
    let mut params = Map::new();
    for (name, default) in defaults {
        let value = match default {
            Value::Object(inner) if !inner.is_empty() => {
                params_from(inner, table.get(name).unwrap_or(&table.filtered(|_| false))).map(Value::from)
            }
            _ => value_in(table, name, default),
        };
        params.insert(name.clone(), value.map_err(|problem| problem.at_key(name))?);
    }
    Ok(params)
}

/// A key's value in a table, which must be of its default's kind. A length of time becomes seconds.
fn value_in(table: &Node, name: &str, default: &Value) -> Result<Value, Problem> {
    let default_node = Node::from_json(default, &table.source);
    let given = table.get(name);
    let node = given.unwrap_or(&default_node);
    let reader = Reader::new(node);
    match default {
        Value::Bool(_) => Ok(reader.read::<bool>()?.into()),
        Value::Number(number) if number.is_i64() => Ok(reader.read::<i64>()?.into()),
        Value::Number(_) => {
            let number = reader.read::<f64>()?;
            if number.is_finite() { Ok(number.into()) } else { Err(node.wrong_type("a finite number")) }
        }
        Value::String(text) if is_length_of_time(text) => Ok(reader.read::<Span>()?.as_seconds().into()),
        Value::String(_) => Ok(reader.read::<String>()?.into()),
        Value::Array(_) if !node.to_json().is_array() => Err(node.wrong_type("a list")),
        _ => Ok(given.map_or_else(|| default.clone(), Node::to_json)),
    }
}

/// Whether a text is a length of time with its unit, such as `5s`.
fn is_length_of_time(text: &str) -> bool {
    text.parse::<Span>().is_ok() && text.ends_with(char::is_alphabetic)
}

/// The comment at the end of a line, or else an empty text.
fn comment_in(line: Option<&str>) -> String {
    match line.and_then(|line| line.split_once("//")) {
        Some((_, comment)) => comment.trim().to_owned(),
        None => String::new(),
    }
}
