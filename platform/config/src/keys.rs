//! A config type's keys, defaults and descriptions, read from its JSON Schema.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Serialize;
use serde_json::{Map, Value};

#[derive(Debug, Clone)]
pub struct Keys {
    pub about: String,
    pub schema: Value,
}

/// One key, dotted if it is in a table.
#[derive(Debug, Serialize)]
pub struct Key {
    pub name: String,
    pub default: Option<Value>,
    pub about: String,
    pub choices: Vec<String>,
}

impl Keys {
    pub fn of<T: JsonSchema>() -> Self {
        let generator =
            SchemaSettings::default().with(|settings| settings.inline_subschemas = true).into_generator();
        Self::from_schema(generator.into_root_schema_for::<T>().to_value())
    }

    pub fn from_schema(schema: Value) -> Self {
        Self { about: description(&schema), schema }
    }

    /// The keys at the top level.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        properties(&self.schema).map(|(name, _)| name.as_str())
    }

    /// Whether the type takes keys besides those that it names, as a map does.
    pub fn are_open(&self) -> bool {
        self.schema.get("additionalProperties").is_some_and(|others| *others != false)
    }

    pub fn list(&self) -> Vec<Key> {
        let mut keys = Vec::new();
        list(&self.schema, "", &mut keys);
        keys
    }

    /// Adds the default of each key that `table` leaves out.
    pub fn fill(&self, table: &mut Value) {
        fill(&self.schema, table);
    }
}

fn properties(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    schema["properties"].as_object().into_iter().flat_map(Map::iter)
}

fn description(schema: &Value) -> String {
    schema["description"].as_str().unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ")
}

fn list(schema: &Value, prefix: &str, keys: &mut Vec<Key>) {
    for (name, key) in properties(schema) {
        if key["properties"].is_object() {
            list(key, &format!("{prefix}{name}."), keys);
        } else {
            let (default, about) = (default(key), description(key));
            keys.push(Key { name: format!("{prefix}{name}"), default, about, choices: choices(key) });
        }
    }
}

fn choices(key: &Value) -> Vec<String> {
    let items = |field: &str| key[field].as_array().into_iter().flatten();
    let own = items("enum").chain([&key["const"]]).filter_map(Value::as_str).map(str::to_owned);
    own.chain(items("oneOf").chain(items("anyOf")).flat_map(choices)).collect()
}

fn fill(schema: &Value, table: &mut Value) {
    let Some(table) = table.as_object_mut() else { return };
    // A preset has defaults of its own, and one that varies between agents has none to give.
    let preset = schema.get("x-presets").zip(table.get("preset"));
    let preset = preset.map(|(presets, name)| &presets[name.as_str().unwrap_or_default()]);
    for (name, key) in properties(schema) {
        if let Some(value) = table.get_mut(name) {
            fill(key, value);
        } else if let Some(default) =
            preset.map_or_else(|| default(key), |preset| preset.get(name).cloned().map(as_written))
        {
            table.insert(name.clone(), default);
        }
    }
}

fn default(key: &Value) -> Option<Value> {
    key.get("default").filter(|default| !default.is_null()).cloned().map(as_written)
}

/// An `f32` default of 0.7 reaches the schema as 0.699999988079071.
fn as_written(value: Value) -> Value {
    match value {
        Value::Object(table) => table.into_iter().map(|(name, value)| (name, as_written(value))).collect(),
        Value::Number(number) if number.is_f64() => {
            let single =
                number.as_f64().filter(|&wide| f64::from(wide as f32) == wide).map(|wide| wide as f32);
            single
                .and_then(|single| single.to_string().parse::<f64>().ok())
                .map_or(Value::Number(number), Value::from)
        }
        other => other,
    }
}
