//! The shape that a model's answer must have. It is sent as a JSON Schema, and checked again when the answer comes,
//! since a server may ignore the schema.
//!
//! It has only what llama.cpp, Ollama, vLLM and the strict mode of OpenAI all enforce: every field is required, no
//! other is allowed, and a range of numbers is written as a list of them.

use schemars::{JsonSchema, schema_for};
use serde::Serialize;
use serde_json::{Map, Value, json};

/// How much of a wrong value an error quotes.
const MAX_EXCERPT_CHARS: usize = 60;

/// The JSON values that are allowed.
#[derive(Debug, Clone)]
pub enum Shape {
    /// An object with exactly these fields.
    Object(Vec<Field>),
    /// A list of at most so many items.
    List(Box<Shape>, usize),
    /// One of these values, of which there is at least one.
    OneOf(Vec<Value>),
    /// Text of at most so many characters.
    Text(usize),
    /// Any number, or null.
    NumberOrNull,
}

/// One field of an object.
#[derive(Debug, Clone)]
pub struct Field {
    name: String,
    shape: Shape,
    description: Option<String>,
}

impl Field {
    pub(super) fn new(name: &str, shape: Shape) -> Self {
        Self { name: name.to_owned(), shape, description: None }
    }
}

impl Shape {
    /// One of these values. Repeats are dropped.
    pub(super) fn one_of<T: Serialize>(values: impl IntoIterator<Item = T>) -> Self {
        let mut distinct = Vec::new();
        for value in values.into_iter().map(|value| json!(value)) {
            if !distinct.contains(&value) {
                distinct.push(value);
            }
        }
        Self::OneOf(distinct)
    }

    /// The same, or null.
    pub(super) fn one_of_or_null<T: Serialize>(values: impl IntoIterator<Item = T>) -> Self {
        Self::one_of(values.into_iter().map(Some).chain([None]))
    }

    pub(super) fn list(item: Self, most: usize) -> Self {
        Self::List(Box::new(item), most)
    }

    /// Some fields of the message type `M`, each narrowed to a shape, and described as the type describes it.
    pub(super) fn of_message<M: JsonSchema>(fields: impl IntoIterator<Item = (&'static str, Self)>) -> Self {
        let schema = schema_for!(M).to_value();
        let describe = |(name, shape): (&str, Self)| {
            let property = schema["properties"].get(name).expect("a field of the message type");
            let description = property["description"].as_str().map(str::to_owned);
            Field { description, ..Field::new(name, shape) }
        };
        Self::Object(fields.into_iter().map(describe).collect())
    }

    /// The shape as a JSON Schema.
    pub fn to_schema(&self) -> Value {
        match self {
            Self::Object(fields) => {
                let mut properties = Map::new();
                for Field { name, shape, description } in fields {
                    let mut schema = shape.to_schema();
                    if let Some(description) = description {
                        schema["description"] = description.as_str().into();
                    }
                    properties.insert(name.clone(), schema);
                }
                let required = Vec::from_iter(fields.iter().map(|field| &field.name));
                json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
            }
            Self::List(item, most) => json!({ "type": "array", "items": item.to_schema(), "maxItems": most }),
            Self::OneOf(values) => {
                let mut types: Vec<&str> = values.iter().map(type_name).collect();
                types.dedup();
                let types = if let [only] = types[..] { json!(only) } else { json!(types) };
                json!({ "type": types, "enum": values })
            }
            Self::Text(most) => json!({ "type": "string", "maxLength": most }),
            Self::NumberOrNull => json!({ "type": ["number", "null"] }),
        }
    }

    /// Says what is wrong with a value, if anything is. `path` names it.
    pub fn check(&self, value: &Value, path: &str) -> Result<(), String> {
        let wanted = match (self, value) {
            (Self::Object(fields), Value::Object(entries)) => return check_object(fields, entries, path),
            (Self::Object(_), _) => "an object".to_owned(),
            (Self::List(item, most), Value::Array(items)) if items.len() <= *most => {
                let mut items = items.iter().enumerate();
                return items.try_for_each(|(index, value)| item.check(value, &format!("{path}[{index}]")));
            }
            (Self::List(_, most), _) => format!("a list of at most {most} items"),
            (Self::OneOf(allowed), _) if allowed.iter().any(|own| is_same(own, value)) => return Ok(()),
            (Self::OneOf(allowed), _) => format!("one of {}", json!(allowed)),
            (Self::Text(most), Value::String(text)) if text.chars().count() <= *most => return Ok(()),
            (Self::Text(most), _) => format!("text of at most {most} characters"),
            (Self::NumberOrNull, Value::Number(_) | Value::Null) => return Ok(()),
            (Self::NumberOrNull, _) => "a number or null".to_owned(),
        };
        Err(format!("`{path}` is {}, and must be {wanted}", excerpt(value)))
    }
}

fn check_object(fields: &[Field], entries: &Map<String, Value>, path: &str) -> Result<(), String> {
    if let Some(extra) = entries.keys().find(|key| fields.iter().all(|field| field.name != **key)) {
        return Err(format!("`{path}` may not have the field {}", excerpt(&json!(extra))));
    }
    for Field { name, shape, .. } in fields {
        let value = entries.get(name).ok_or_else(|| format!("`{path}` lacks the field `{name}`"))?;
        shape.check(value, &format!("{path}.{name}"))?;
    }
    Ok(())
}

/// JSON does not tell 12 from 12.0.
fn is_same(one: &Value, other: &Value) -> bool {
    one == other || (one.is_number() && one.as_f64() == other.as_f64())
}

fn type_name(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Number(_) => "number",
        _ => "string",
    }
}

fn excerpt(value: &Value) -> String {
    value.to_string().chars().take(MAX_EXCERPT_CHARS).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::messages::Story;

    fn stories() -> Shape {
        let fields = [("at", Shape::one_of([12.0, 12.0])), ("player", Shape::one_of_or_null(["red-1"]))];
        Shape::Object(vec![Field::new("stories", Shape::list(Shape::of_message::<Story>(fields), 1))])
    }

    #[test]
    fn the_schema_is_strict_and_describes_a_field_as_the_message_type_does() {
        let story = &stories().to_schema()["properties"]["stories"]["items"];
        assert_eq!(story["required"], json!(["at", "player"]));
        assert_eq!(story["additionalProperties"], false);
        assert_eq!(story["properties"]["at"]["enum"], json!([12.0]));
        assert_eq!(story["properties"]["player"]["type"], json!(["string", "null"]));
        assert!(story["properties"]["player"]["description"].as_str().unwrap().starts_with("Who did it"));
    }

    #[test]
    fn a_wrong_answer_is_named_by_its_path() {
        let check = |stories_given: Value| stories().check(&json!({ "stories": stories_given }), "answer");
        assert_eq!(check(json!([{ "at": 12, "player": null }])), Ok(()));
        for (wrong, why) in [
            (json!([{ "at": 12, "player": "red-2" }]), "`answer.stories[0].player` is \"red-2\""),
            (json!([{ "at": 12 }]), "lacks the field `player`"),
            (json!([{ "at": 12, "player": null, "send": "all" }]), "may not have the field \"send\""),
            (json!([1, 2]), "at most 1 items"),
            (json!("none"), "must be a list"),
        ] {
            assert!(check(wrong).unwrap_err().contains(why), "{why}");
        }
    }
}
