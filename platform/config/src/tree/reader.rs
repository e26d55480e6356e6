//! Reads a typed config from a [`Node`], with errors in a user's terms.

use std::fmt::{self, Display};

use greenroom_world::Problem;
use serde::de::value::StrDeserializer;
use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, Expected, Unexpected, Visitor};

use super::{Individual, Node, Value, is_distribution};

/// A serde deserializer over one node.
#[derive(Clone)]
pub struct Reader<'a> {
    node: &'a Node,
    /// The agent for which a key that varies takes its value, and the dotted key so far.
    individual: Option<(&'a Individual, String)>,
}

impl<'a> Reader<'a> {
    pub fn new(node: &'a Node) -> Self {
        Self { node, individual: None }
    }

    pub fn for_agent(node: &'a Node, individual: &'a Individual) -> Self {
        Self { node, individual: Some((individual, String::new())) }
    }

    pub fn read<T: DeserializeOwned>(self) -> Result<T, Problem> {
        let node = self.node;
        T::deserialize(self).map_err(|flaw| flaw.at(node).0)
    }

    /// Reads a key that takes a single value, which may vary between agents.
    fn single<T>(self, read: impl FnOnce(&Node) -> Result<T, Flaw>) -> Result<T, Flaw> {
        let own = self
            .individual
            .map(|(individual, key)| individual.own(&key, self.node))
            .transpose()
            .map_err(Flaw)?
            .flatten();
        let node = own.as_ref().unwrap_or(self.node);
        read(node).map_err(|flaw| flaw.at(node))
    }
}

/// A [`Problem`] as serde's error.
#[derive(Debug)]
pub struct Flaw(Problem);

impl Flaw {
    /// Finding a line takes a pass over the file, so it is done once, by the innermost value.
    fn at(self, node: &Node) -> Self {
        if self.0.location().is_some() { self } else { Self(self.0.at(node.location())) }
    }
}

impl Display for Flaw {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl std::error::Error for Flaw {}

impl de::Error for Flaw {
    fn custom<T: Display>(message: T) -> Self {
        Self(Problem::new(message))
    }

    fn invalid_type(given: Unexpected, expected: &dyn Expected) -> Self {
        Self(Problem::new(format!("{given} will not do here")).help(format!("give {expected}")))
    }

    fn unknown_variant(given: &str, known: &'static [&'static str]) -> Self {
        Self(Problem::unknown("choice", given, known))
    }

    fn unknown_field(given: &str, known: &'static [&'static str]) -> Self {
        Self(Problem::unknown("key", given, known))
    }

    fn missing_field(key: &'static str) -> Self {
        Self(Problem::new(format!("the key `{key}` is missing")).help(format!("add `{key} = ...`")))
    }
}

macro_rules! whole_numbers {
    ($($method:ident $visit:ident $type:ty),+) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Flaw> {
            self.single(|node| {
                let (least, most) = (<$type>::MIN, <$type>::MAX);
                match node.value {
                    Value::Integer(number) if (least.into()..=most.into()).contains(&number) => visitor.$visit(number as $type),
                    Value::Integer(number) if number > 0 => Err(Flaw(node.is_not(format!("a whole number up to {most}")))),
                    _ if least == 0 => Err(Flaw(node.is_not("a whole number, 0 or more"))),
                    _ => Err(Flaw(node.is_not("a whole number"))),
                }
            })
        }
    )+};
}

macro_rules! forward {
    ($to:ident: $($method:ident)+) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Flaw> {
            self.$to(visitor)
        }
    )+};
}

impl<'de> Deserializer<'de> for Reader<'_> {
    type Error = Flaw;

    whole_numbers!(
        deserialize_i8 visit_i8 i8, deserialize_i16 visit_i16 i16, deserialize_i32 visit_i32 i32, deserialize_i64 visit_i64 i64,
        deserialize_u8 visit_u8 u8, deserialize_u16 visit_u16 u16, deserialize_u32 visit_u32 u32, deserialize_u64 visit_u64 u64
    );
    forward!(deserialize_f64: deserialize_f32);
    forward!(deserialize_str: deserialize_string deserialize_char deserialize_identifier);
    forward!(deserialize_any: deserialize_bytes deserialize_byte_buf deserialize_ignored_any);

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Flaw> {
        match &self.node.value {
            _ if self.individual.is_some() && is_distribution(self.node) => {
                self.single(|node| Reader::new(node).deserialize_any(visitor))
            }
            Value::Bool(_) => self.deserialize_bool(visitor),
            Value::Integer(number) if *number < 0 => self.deserialize_i64(visitor),
            Value::Integer(_) => self.deserialize_u64(visitor),
            Value::Float(_) => self.deserialize_f64(visitor),
            Value::Text(_) => self.deserialize_str(visitor),
            Value::List(_) => self.deserialize_seq(visitor),
            Value::Table(_) => self.deserialize_map(visitor),
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Flaw> {
        self.single(|node| match node.value {
            Value::Bool(flag) => visitor.visit_bool(flag),
            _ => Err(Flaw(node.is_not("true or false"))),
        })
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Flaw> {
        self.single(|node| match node.value {
            Value::Integer(number) => visitor.visit_f64(number as f64),
            Value::Float(number) if number.is_finite() => visitor.visit_f64(number),
            _ => Err(Flaw(node.is_not("a number, such as 0.5"))),
        })
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Flaw> {
        self.single(|node| match (node.text(), (&visitor as &dyn Expected).to_string()) {
            (Some(text), _) => visitor.visit_str(text),
            (None, expected) if expected == "a string" => Err(Flaw(node.is_not("text in quotes"))),
            (None, expected) => Err(Flaw(node.is_not(expected))),
        })
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Flaw> {
        visitor.visit_some(self)
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Flaw> {
        self.node.check_keys([]).map_err(Flaw)?;
        visitor.visit_unit()
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value, Flaw> {
        self.deserialize_unit(visitor)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Flaw> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Flaw> {
        let Value::List(items) = &self.node.value else {
            return Err(Flaw(self.node.is_not("a list in square brackets")));
        };
        let mut items = de::value::SeqDeserializer::new(items.iter().map(Reader::new));
        let value = visitor.visit_seq(&mut items)?;
        items.end().map(|()| value)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, Flaw> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: usize,
        visitor: V,
    ) -> Result<V::Value, Flaw> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Flaw> {
        self.node.check_table().map_err(Flaw)?;
        visitor.visit_map(Entries { rest: self.node.entries(), table: self })
    }

    /// Unknown keys are refused whether or not the type asks for that, so that none is ever ignored.
    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Flaw> {
        let individual = self.individual.clone();
        self.single(|node| {
            node.check_keys(fields.iter().copied()).map_err(Flaw)?;
            Reader { node, individual }.deserialize_map(visitor)
        })
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        choices: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Flaw> {
        self.single(|node| match (node.text(), node.entries()) {
            (Some(text), _) => visitor.visit_enum(StrDeserializer::new(text)),
            (_, rest @ [_]) => visitor.visit_enum(de::value::MapAccessDeserializer::new(Entries {
                rest,
                table: Reader::new(node),
            })),
            _ => Err(Flaw(node.is_not(format!("one of: {}", choices.join(", "))))),
        })
    }
}

impl<'de> de::IntoDeserializer<'de, Flaw> for Reader<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

struct Entries<'a> {
    table: Reader<'a>,
    rest: &'a [(String, Node)],
}

impl<'de> de::MapAccess<'de> for Entries<'_> {
    type Error = Flaw;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, Flaw> {
        let Some((key, node)) = self.rest.first() else { return Ok(None) };
        seed.deserialize(StrDeserializer::<Flaw>::new(key))
            .map(Some)
            .map_err(|flaw| Flaw(flaw.at(node).0.at_key(key)))
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, Flaw> {
        let (key, node) =
            self.rest.split_off_first().ok_or_else(|| <Flaw as de::Error>::custom("a value has no key"))?;
        let individual =
            self.table.individual.as_ref().map(|(individual, path)| (*individual, format!("{path}.{key}")));
        seed.deserialize(Reader { node, individual }).map_err(|flaw| Flaw(flaw.at(node).0.at_key(key)))
    }
}
