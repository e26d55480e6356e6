//! A script's `const KEYS`: each key that a society may set, with its default.

use greenroom_agents::runtime::Document;
use greenroom_config::keys::Keys;
use greenroom_config::tree::{Node, Reader};
use greenroom_engine::loading::MUTATOR_KEYS;
use greenroom_world::{Location, Problem, Span};
use serde_json::{Map, Value, json};

const MAX_KEYS: usize = 200;

pub(super) struct Declared {
    /// The script's first line, if that is a comment.
    about: String,
    /// Each key, its default, and the comment at the end of its line.
    keys: Vec<(String, Value, String)>,
}

impl Declared {
    pub(super) fn read(source: &Document, constant: Option<Result<Value, String>>) -> Result<Self, Problem> {
        let wrong = |why: String| Problem::new(why).at(Location::whole(&source.source));
        let Value::Object(defaults) = constant.unwrap_or(Ok(json!({}))).map_err(wrong)? else {
            return Err(wrong("`KEYS` is not a map".into()).help("write const KEYS = #{ radius: 4.0 };"));
        };
        if defaults.len() > MAX_KEYS {
            return Err(wrong(format!("`KEYS` has more than {MAX_KEYS} keys"))
                .help("gather some into a list or a map"));
        }
        if let Some(key) = MUTATOR_KEYS.into_iter().find(|key| defaults.contains_key(*key)) {
            return Err(wrong(format!("`{key}` cannot be one of `KEYS`"))
                .help("every mutator has that key; choose another name"));
        }
        let comment = |line: &str| line.split_once("//").map(|(_, comment)| comment.trim().to_owned());
        let describe = |(key, default): (String, Value)| {
            let start = format!("{key}:");
            let line = source.text.lines().find(|line| line.trim_start().starts_with(&start));
            (key, default, line.and_then(comment).unwrap_or_default())
        };
        let about = source.text.lines().next().filter(|line| line.starts_with("//")).and_then(comment);
        Ok(Self { about: about.unwrap_or_default(), keys: defaults.into_iter().map(describe).collect() })
    }

    pub(super) fn keys(&self) -> Keys {
        let property = |(key, default, about): &(String, Value, String)| {
            (key.clone(), json!({ "default": default, "description": about }))
        };
        Keys::from_schema(
            json!({ "description": self.about, "properties": self.keys.iter().map(property).collect::<Map<_, _>>() }),
        )
    }

    /// What the script knows as `keys`. A value must be of its default's kind, and a length of time becomes seconds.
    pub(super) fn values(&self, table: &Node) -> Result<Value, Problem> {
        table.check_keys(self.keys.iter().map(|(key, ..)| key.as_str()))?;
        let value = |(key, default, _): &(String, Value, String)| {
            let usual = Node::from_json(default, &table.source);
            let node = table.get(key).unwrap_or(&usual);
            let reader = Reader::new(node);
            let value = match default {
                Value::Bool(_) => reader.read::<bool>().map(Value::from),
                Value::Number(number) if number.is_i64() => reader.read::<i64>().map(Value::from),
                Value::Number(_) => reader.read::<f64>().and_then(|number| match number.is_finite() {
                    true => Ok(number.into()),
                    false => Err(node.is_not("a finite number")),
                }),
                Value::String(text)
                    if text.parse::<Span>().is_ok() && text.ends_with(char::is_alphabetic) =>
                {
                    reader.read::<Span>().map(|span| span.as_seconds().into())
                }
                Value::String(_) => reader.read::<String>().map(Value::from),
                Value::Array(_) if !node.to_json().is_array() => Err(node.is_not("a list")),
                _ => Ok(table.get(key).map_or_else(|| default.clone(), Node::to_json)),
            };
            Ok((key.clone(), value.map_err(|problem| problem.at_key(key))?))
        };
        self.keys.iter().map(value).collect::<Result<Map<_, _>, Problem>>().map(Value::from)
    }
}
