//! Weights as the keys of a society file.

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

const PRESET: &str = "preset";
const MOST: f32 = 100.0;

type Names = &'static [&'static str];

/// A model's keys and its presets. Serde wants them to last for good.
fn names<M: Model>() -> [Names; 2] {
    static KEPT: LazyLock<DashMap<TypeId, [Names; 2]>> = LazyLock::new(DashMap::new);
    *KEPT.entry(TypeId::of::<M>()).or_insert_with(|| {
        let keys = M::WEIGHTS.iter().map(|weight| weight.name).chain(M::PRESETS.first().map(|_| PRESET));
        [keys.collect::<Vec<_>>().leak(), M::PRESETS.iter().map(|(name, _)| *name).collect::<Vec<_>>().leak()]
    })
}

impl<'de, M: Model> Deserialize<'de> for Weights<M> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_struct("Weights", names::<M>()[0], Table(PhantomData))
    }
}

struct Table<M>(PhantomData<M>);

impl<'de, M: Model> Visitor<'de> for Table<M> {
    type Value = Weights<M>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a table of weights")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut table: A) -> Result<Weights<M>, A::Error> {
        let (mut weights, mut given, keys) = (Weights::default(), Vec::new(), names::<M>()[0]);
        while let Some(key) = table.next_key::<String>()? {
            match keys.iter().find(|own| **own == key).ok_or_else(|| de::Error::unknown_field(&key, keys))? {
                &PRESET => weights = table.next_value_seed(Preset(PhantomData))?,
                name => given.push((name, table.next_value::<Amount>()?)),
            }
        }
        given.into_iter().for_each(|(name, Amount(value))| weights.set(name, value));
        Ok(weights)
    }
}

struct Preset<M>(PhantomData<M>);

impl<'de, M: Model> DeserializeSeed<'de> for Preset<M> {
    type Value = Weights<M>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Weights<M>, D::Error> {
        let name = String::deserialize(deserializer)?;
        Weights::preset(&name).ok_or_else(|| de::Error::unknown_variant(&name, names::<M>()[1]))
    }
}

struct Amount(f32);

impl<'de> Deserialize<'de> for Amount {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = f32::deserialize(deserializer)?;
        let wrong =
            || de::Error::invalid_type(Unexpected::Other(&format!("`{value}`")), &"a number from 0 to 100");
        (0.0..=MOST).contains(&value).then_some(Self(value)).ok_or_else(wrong)
    }
}

impl<M: Model> Serialize for Weights<M> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(M::WEIGHTS.iter().map(|weight| weight.name).zip(&self.own))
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
        let (mut keys, presets) = (Map::new(), names::<M>()[1]);
        for weight in M::WEIGHTS {
            let under =
                weight.parent.map(|parent| format!(" It is multiplied by `{parent}`.")).unwrap_or_default();
            let about = format!("{}{under}", weight.about);
            keys.insert(
                weight.name.into(),
                json!({ "type": "number", "default": weight.default, "description": about }),
            );
        }
        let about = "A set of weights to start from.";
        keys.extend(
            presets
                .first()
                .map(|_| (PRESET.into(), json!({ "type": "string", "enum": presets, "description": about }))),
        );
        let defaults: Map<String, Value> =
            presets.iter().map(|&name| (name.into(), json!(Self::preset(name)))).collect();
        json_schema!({ "type": "object", "properties": keys, "additionalProperties": false, "x-presets": defaults })
    }
}
