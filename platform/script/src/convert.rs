//! Converting values between the platform's types and Rhai's.

use glam::Vec3;
use rhai::{Array, Dynamic, FLOAT};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::budget::MAX_KEPT_DEPTH;
use crate::meter::{ScriptResult, charge, charge_value};
use crate::size::Size;

/// Converting a value takes so many times as long as copying it.
const CONVERSION_FACTOR: usize = 2;

/// Converts a value that the platform hands to a script unasked. Anything that JSON can hold has a form in Rhai.
pub(crate) fn to_dynamic(value: &impl Serialize) -> Dynamic {
    rhai::serde::to_dynamic(value).unwrap_or_default()
}

/// Converts a value that a script has asked for, and charges the script for it.
pub(crate) fn to_dynamic_charged(value: &impl Serialize) -> ScriptResult<Dynamic> {
    charged(to_dynamic(value))
}

/// Charges the script for a value that has been made for it.
pub(crate) fn charged(value: Dynamic) -> ScriptResult<Dynamic> {
    charge_value(&value)?;
    Ok(value)
}

/// Converts a script's value to JSON. By way of JSON a whole number will do where a fraction is expected.
pub(crate) fn to_json(value: &Dynamic) -> Result<Value, String> {
    let size = Size::of(value);
    if size.depth > MAX_KEPT_DEPTH || size.has_captures {
        return Err(format!(
            "a value that is passed on may nest at most {MAX_KEPT_DEPTH} deep, and hold no closure"
        ));
    }
    rhai::serde::from_dynamic(value).map_err(|error| error.to_string())
}

/// Converts a value that a running script passes to the platform, and charges the script for it.
pub(crate) fn to_json_charged(value: &Dynamic) -> ScriptResult<Value> {
    let size = charge_value(value)?;
    charge(size.bytes * CONVERSION_FACTOR + size.items() * size_of::<Value>())?;
    Ok(to_json(value)?)
}

/// Gives JSON its Rust type, or fails with an error that the script can catch.
pub(crate) fn from_json<T: DeserializeOwned>(json: Value) -> ScriptResult<T> {
    serde_json::from_value(json).map_err(|error| error.to_string().into())
}

/// Reads a fraction or a whole number.
pub(crate) fn to_number(value: &Dynamic) -> ScriptResult<FLOAT> {
    if let Ok(whole) = value.as_int() {
        return Ok(whole as FLOAT);
    }
    value.as_float().map_err(|type_name| format!("expected a number, not {type_name}").into())
}

/// Reads `[x, y]` or `[x, y, z]`.
pub(crate) fn to_vector(parts: &Array) -> ScriptResult<Vec3> {
    let mut coordinates = Vec::new();
    for part in parts {
        coordinates.push(to_number(part)? as f32);
    }
    match coordinates[..] {
        [x, y] => Ok(Vec3::new(x, y, 0.0)),
        [x, y, z] => Ok(Vec3::new(x, y, z)),
        _ => Err("expected a point or direction: [x, y] or [x, y, z]".into()),
    }
}

/// Visits every key and text in a value, any of which may become a name when the value is given its Rust type.
pub(crate) fn for_each_text(json: &Value, visit: &impl Fn(&str) -> ScriptResult<()>) -> ScriptResult<()> {
    match json {
        Value::String(text) => visit(text)?,
        Value::Array(items) => {
            for item in items {
                for_each_text(item, visit)?;
            }
        }
        Value::Object(entries) => {
            for (key, entry) in entries {
                visit(key)?;
                for_each_text(entry, visit)?;
            }
        }
        _ => {}
    }
    Ok(())
}
