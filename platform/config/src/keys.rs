//! The keys of a config type, with their defaults and descriptions. They are read from the type's JSON Schema, so
//! that one declaration serves for checking a config and for the help that lists its keys.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Serialize;
use serde_json::{Map, Value};

/// All the keys that one config type accepts.
#[derive(Debug, Clone)]
pub struct Keys {
    /// The type's description, on one line.
    pub about: String,
    /// The type's JSON Schema, with its subschemas inlined.
    pub schema: Value,
}

/// One key of a config type.
#[derive(Debug, Serialize)]
pub struct Key {
    /// The key's name, which is dotted if the key is in a nested table.
    pub name: String,
    /// The value that the key has when it is left out.
    pub default: Option<Value>,
    /// The key's description, on one line.
    pub about: String,
    /// The words that the key accepts. Empty unless its type is an enum.
    pub choices: Vec<String>,
}

impl Keys {
    /// The keys of a Rust type, described by its doc comments.
    pub fn of<T: JsonSchema>() -> Self {
        let settings = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
        let schema = settings.into_generator().into_root_schema_for::<T>();
        Self::from_schema(schema.to_value())
    }

    /// The keys that a JSON Schema describes. References in the schema are not followed.
    pub fn from_schema(schema: Value) -> Self {
        Self { about: description(&schema), schema }
    }

    /// The names of the keys at the top level.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        properties(&self.schema).map(|(name, _)| name.as_str())
    }

    /// Whether the type takes keys besides those that it names, as a map does.
    pub fn accepts_other_keys(&self) -> bool {
        self.schema.get("additionalProperties").is_some_and(|others| *others != false)
    }

    /// Every key in the order of its declaration. A nested table is replaced by its own keys.
    pub fn list(&self) -> Vec<Key> {
        let mut keys = Vec::new();
        collect_keys(&self.schema, "", &mut keys);
        keys
    }

    /// Adds the default of each key that `table` leaves out.
    pub fn fill(&self, table: &mut Value) {
        fill_defaults(&self.schema, table);
    }
}

/// The name and the schema of each key in a table's schema.
fn properties(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    schema["properties"].as_object().into_iter().flat_map(Map::iter)
}

fn description(schema: &Value) -> String {
    let text = schema["description"].as_str().unwrap_or_default();
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn collect_keys(table_schema: &Value, prefix: &str, keys: &mut Vec<Key>) {
    for (name, schema) in properties(table_schema) {
        if schema["properties"].is_object() {
            collect_keys(schema, &format!("{prefix}{name}."), keys);
            continue;
        }
        keys.push(Key {
            name: format!("{prefix}{name}"),
            default: default_value(schema),
            about: description(schema),
            choices: choices(schema),
        });
    }
}

/// The words that a schema allows, by itself or through any of its alternatives.
fn choices(schema: &Value) -> Vec<String> {
    let items = |keyword: &str| schema[keyword].as_array().into_iter().flatten();
    let mut words = Vec::new();
    for value in items("enum").chain([&schema["const"]]) {
        if let Some(word) = value.as_str() {
            words.push(word.to_owned());
        }
    }
    for alternative in items("oneOf").chain(items("anyOf")) {
        words.extend(choices(alternative));
    }
    words
}

fn fill_defaults(table_schema: &Value, table: &mut Value) {
    let Some(table) = table.as_object_mut() else { return };
    let preset = chosen_preset(table_schema, table);
    for (name, schema) in properties(table_schema) {
        if let Some(value) = table.get_mut(name) {
            fill_defaults(schema, value);
            continue;
        }
        let default = match preset {
            Some(preset) => preset.get(name).cloned().map(with_short_floats),
            None => default_value(schema),
        };
        if let Some(default) = default {
            table.insert(name.clone(), default);
        }
    }
}

/// The values of the preset that a table names, which replace the schema's defaults. A preset that varies between
/// agents has no single name, and so gives null, which has no values.
fn chosen_preset<'a>(table_schema: &'a Value, table: &Map<String, Value>) -> Option<&'a Value> {
    let presets = table_schema.get("x-presets")?;
    let name = table.get("preset")?.as_str().unwrap_or_default();
    Some(&presets[name])
}

fn default_value(schema: &Value) -> Option<Value> {
    match &schema["default"] {
        Value::Null => None,
        default => Some(with_short_floats(default.clone())),
    }
}

/// Restores the numbers that were widened from `f32`: a default of 0.7 reaches the schema as 0.699999988079071.
fn with_short_floats(value: Value) -> Value {
    match value {
        Value::Object(table) => {
            table.into_iter().map(|(name, value)| (name, with_short_floats(value))).collect()
        }
        Value::Number(number) if number.is_f64() => match number.as_f64().and_then(short_float) {
            Some(short) => Value::from(short),
            None => Value::Number(number),
        },
        other => other,
    }
}

/// The shortest decimal that gives the same `f32`, if `number` is exactly an `f32`.
fn short_float(number: f64) -> Option<f64> {
    let narrowed = number as f32;
    if f64::from(narrowed) != number {
        return None;
    }
    narrowed.to_string().parse().ok()
}
