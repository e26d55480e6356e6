//! Reading and writing [`Weights`] as a table in a society file, and the schema of that table.
//!
//! The keys come from the [`Model`] and not from a struct's fields, so serde's traits cannot be derived.

use std::any::TypeId;
use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;
use std::sync::LazyLock;

use dashmap::DashMap;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{self, DeserializeSeed, MapAccess, Unexpected, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Map, Value, json};

use super::{Model, Weights};

const PRESET_KEY: &str = "preset";
const MAX_WEIGHT: f32 = 100.0;

/// The names that a model's table may use.
#[derive(Clone, Copy)]
struct Names {
    keys: &'static [&'static str],
    presets: &'static [&'static str],
}

impl Names {
    /// Serde needs `'static` lists of names, so they are leaked once for each model, and cached.
    fn of<M: Model>() -> Self {
        static CACHE: LazyLock<DashMap<TypeId, Names>> = LazyLock::new(DashMap::new);
        *CACHE.entry(TypeId::of::<M>()).or_insert_with(|| {
            let mut keys: Vec<&str> = M::WEIGHTS.iter().map(|weight| weight.name).collect();
            let presets: Vec<&str> = M::PRESETS.iter().map(|(name, _)| *name).collect();
            if !presets.is_empty() {
                keys.push(PRESET_KEY);
            }
            Self { keys: keys.leak(), presets: presets.leak() }
        })
    }
}

impl<'de, M: Model> Deserialize<'de> for Weights<M> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_struct("Weights", Names::of::<M>().keys, TableVisitor(PhantomData))
    }
}

struct TableVisitor<M>(PhantomData<M>);

impl<'de, M: Model> Visitor<'de> for TableVisitor<M> {
    type Value = Weights<M>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a table of weights")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut table: A) -> Result<Weights<M>, A::Error> {
        let known_keys = Names::of::<M>().keys;
        let mut weights = Weights::default();
        let mut overrides = Vec::new();
        while let Some(key) = table.next_key::<String>()? {
            if !known_keys.contains(&key.as_str()) {
                return Err(de::Error::unknown_field(&key, known_keys));
            }
            if key == PRESET_KEY {
                weights = table.next_value_seed(PresetSeed(PhantomData))?;
            } else {
                overrides.push((key, table.next_value::<WeightValue>()?));
            }
        }
        // These are applied last, so that a key overrules the preset wherever it stands in the table.
        for (name, WeightValue(value)) in overrides {
            weights.set(&name, value);
        }
        Ok(weights)
    }
}

/// Reads the name of a preset as that preset's weights.
struct PresetSeed<M>(PhantomData<M>);

impl<'de, M: Model> DeserializeSeed<'de> for PresetSeed<M> {
    type Value = Weights<M>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Weights<M>, D::Error> {
        let name = String::deserialize(deserializer)?;
        Weights::preset(&name).ok_or_else(|| de::Error::unknown_variant(&name, Names::of::<M>().presets))
    }
}

/// A number in the range that a weight may have.
struct WeightValue(f32);

impl<'de> Deserialize<'de> for WeightValue {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = f32::deserialize(deserializer)?;
        if !(0.0..=MAX_WEIGHT).contains(&value) {
            let given = format!("`{value}`");
            return Err(de::Error::invalid_type(Unexpected::Other(&given), &"a number from 0 to 100"));
        }
        Ok(Self(value))
    }
}

impl<M: Model> Serialize for Weights<M> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(M::WEIGHTS.iter().map(|weight| weight.name).zip(&self.values))
    }
}

impl<M: Model> JsonSchema for Weights<M> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Weights".into()
    }

    /// `x-presets` has the defaults under each preset, so that a run's records can say what its weights were.
    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let presets = Names::of::<M>().presets;
        let mut keys = Map::new();
        for weight in M::WEIGHTS {
            let description = match weight.parent {
                Some(parent) => format!("{} It is multiplied by `{parent}`.", weight.about),
                None => weight.about.to_owned(),
            };
            let schema = json!({ "type": "number", "default": weight.default, "description": description });
            keys.insert(weight.name.into(), schema);
        }
        if !presets.is_empty() {
            let description = "A set of weights to start from.";
            let schema = json!({ "type": "string", "enum": presets, "description": description });
            keys.insert(PRESET_KEY.into(), schema);
        }
        let defaults: Map<String, Value> =
            presets.iter().map(|&name| (name.into(), json!(Self::preset(name)))).collect();
        json_schema!({ "type": "object", "properties": keys, "additionalProperties": false, "x-presets": defaults })
    }
}
