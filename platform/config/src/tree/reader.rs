//! Reading a typed config from a [`Node`], by a serde deserializer of our own.
//!
//! The `toml` crate's deserializer would not do, for two reasons. An error must keep its file and line after files
//! have been merged. And any key of any role must be able to vary between agents, with no work by the role's author.

use greenroom_world::Problem;
use serde::de::value::{MapAccessDeserializer, SeqDeserializer, StrDeserializer};
use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, Expected, Visitor};

use super::read_error::ReadError;
use super::{GroupMember, Node, Value, is_distribution};

/// A serde deserializer over one node.
#[derive(Clone)]
pub struct Reader<'a> {
    node: &'a Node,
    /// `None` where values may not vary between agents.
    agent_key: Option<AgentKey<'a>>,
}

/// Which agent's value is being read, and of which key.
#[derive(Clone)]
struct AgentKey<'a> {
    member: &'a GroupMember,
    /// The keys that lead to the value.
    path: Vec<String>,
}

impl AgentKey<'_> {
    fn nested(&self, key: &str) -> Self {
        Self { member: self.member, path: [&self.path[..], &[key.to_owned()]].concat() }
    }
}

impl<'a> Reader<'a> {
    /// A reader that takes each value as it is written.
    pub fn new(node: &'a Node) -> Self {
        Self { node, agent_key: None }
    }

    /// A reader for one agent of a group. Where the type wants a single value and the node has a list or a
    /// distribution, the reader takes that agent's own value.
    pub fn for_agent(node: &'a Node, member: &'a GroupMember) -> Self {
        Self { node, agent_key: Some(AgentKey { member, path: Vec::new() }) }
    }

    /// Reads the node as a `T`. An error has the key and the line of the value that is wrong.
    pub fn read<T: DeserializeOwned>(self) -> Result<T, Problem> {
        let node = self.node;
        T::deserialize(self).map_err(|error| error.at(node).0)
    }

    /// Reads a key that takes a single value. If the key varies between agents, `read` gets this agent's value.
    fn read_single<T>(self, read: impl FnOnce(&Node) -> Result<T, ReadError>) -> Result<T, ReadError> {
        let own_value = match &self.agent_key {
            Some(key) => key.member.own_value(&key.path, self.node).map_err(ReadError)?,
            None => None,
        };
        let node = own_value.as_ref().unwrap_or(self.node);
        read(node).map_err(|error| error.at(node))
    }
}

/// Defines serde's method for each type of integer, with a check of its range.
macro_rules! whole_numbers {
    ($($method:ident $visit:ident $type:ty),+) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
            self.read_single(|node| {
                let least = <$type>::MIN;
                let most = <$type>::MAX;
                match node.value {
                    Value::Integer(number) if (least.into()..=most.into()).contains(&number) => {
                        visitor.$visit(number as $type)
                    }
                    Value::Integer(number) if number > 0 => {
                        Err(ReadError::wrong_type(node, format!("a whole number up to {most}")))
                    }
                    _ if least == 0 => Err(ReadError::wrong_type(node, "a whole number, 0 or more")),
                    _ => Err(ReadError::wrong_type(node, "a whole number")),
                }
            })
        }
    )+};
}

/// Defines several of serde's methods as calls of the one before the colon.
macro_rules! forward {
    ($to:ident: $($method:ident)+) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
            self.$to(visitor)
        }
    )+};
}

impl<'de> Deserializer<'de> for Reader<'_> {
    type Error = ReadError;

    whole_numbers!(
        deserialize_i8 visit_i8 i8,
        deserialize_i16 visit_i16 i16,
        deserialize_i32 visit_i32 i32,
        deserialize_i64 visit_i64 i64,
        deserialize_u8 visit_u8 u8,
        deserialize_u16 visit_u16 u16,
        deserialize_u32 visit_u32 u32,
        deserialize_u64 visit_u64 u64
    );
    forward!(deserialize_f64: deserialize_f32);
    forward!(deserialize_str: deserialize_string deserialize_char deserialize_identifier);
    forward!(deserialize_any: deserialize_bytes deserialize_byte_buf deserialize_ignored_any);

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
        if self.agent_key.is_some() && is_distribution(self.node) {
            return self.read_single(|node| Reader::new(node).deserialize_any(visitor));
        }
        match &self.node.value {
            Value::Bool(_) => self.deserialize_bool(visitor),
            Value::Integer(number) if *number < 0 => self.deserialize_i64(visitor),
            Value::Integer(_) => self.deserialize_u64(visitor),
            Value::Float(_) => self.deserialize_f64(visitor),
            Value::Text(_) => self.deserialize_str(visitor),
            Value::List(_) => self.deserialize_seq(visitor),
            Value::Table(_) => self.deserialize_map(visitor),
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
        self.read_single(|node| match node.value {
            Value::Bool(flag) => visitor.visit_bool(flag),
            _ => Err(ReadError::wrong_type(node, "true or false")),
        })
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
        self.read_single(|node| match node.value {
            Value::Integer(number) => visitor.visit_f64(number as f64),
            Value::Float(number) if number.is_finite() => visitor.visit_f64(number),
            _ => Err(ReadError::wrong_type(node, "a number, such as 0.5")),
        })
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
        self.read_single(|node| {
            if let Some(text) = node.text() {
                return visitor.visit_str(text);
            }
            // A type such as a duration describes its own form. Only serde's term for plain text is replaced.
            let description = (&visitor as &dyn Expected).to_string();
            let expected = if description == "a string" { "text in quotes" } else { &description };
            Err(ReadError::wrong_type(node, expected))
        })
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
        visitor.visit_some(self)
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
        self.node.check_keys([]).map_err(ReadError)?;
        visitor.visit_unit()
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, ReadError> {
        self.deserialize_unit(visitor)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, ReadError> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
        // A plain list is the value itself here, so only a distribution makes it vary.
        if self.agent_key.is_some() && is_distribution(self.node) {
            return self.read_single(|node| Reader::new(node).deserialize_seq(visitor));
        }
        let Value::List(items) = &self.node.value else {
            return Err(ReadError::wrong_type(self.node, "a list in square brackets"));
        };
        let mut items = SeqDeserializer::new(items.iter().map(Reader::new));
        let value = visitor.visit_seq(&mut items)?;
        items.end()?;
        Ok(value)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, ReadError> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: usize,
        visitor: V,
    ) -> Result<V::Value, ReadError> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
        if self.agent_key.is_some() && is_distribution(self.node) {
            return self.read_single(|node| Reader::new(node).deserialize_map(visitor));
        }
        self.node.check_table().map_err(ReadError)?;
        visitor.visit_map(Entries { unread: self.node.entries(), agent_key: self.agent_key })
    }

    /// Unknown keys are refused whether or not the type asks for that, so that none is ever ignored.
    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, ReadError> {
        let agent_key = self.agent_key.clone();
        self.read_single(|node| {
            node.check_keys(fields.iter().copied()).map_err(ReadError)?;
            Reader { node, agent_key }.deserialize_map(visitor)
        })
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        choices: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, ReadError> {
        self.read_single(|node| {
            if let Some(text) = node.text() {
                return visitor.visit_enum(StrDeserializer::new(text));
            }
            // A variant that has data is written as a table with one key.
            if node.entries().len() == 1 {
                let entry = Entries { unread: node.entries(), agent_key: None };
                return visitor.visit_enum(MapAccessDeserializer::new(entry));
            }
            let expected = format!("one of: {}", choices.join(", "));
            Err(ReadError::wrong_type(node, expected))
        })
    }
}

impl<'de> de::IntoDeserializer<'de, ReadError> for Reader<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

/// Gives serde the entries of a table, one by one.
struct Entries<'a> {
    unread: &'a [(String, Node)],
    agent_key: Option<AgentKey<'a>>,
}

impl<'de> de::MapAccess<'de> for Entries<'_> {
    type Error = ReadError;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, ReadError> {
        let Some((key, node)) = self.unread.first() else { return Ok(None) };
        let read = seed.deserialize(StrDeserializer::<ReadError>::new(key));
        read.map(Some).map_err(|error| error.at_entry(key, node))
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, ReadError> {
        let Some((key, node)) = self.unread.split_off_first() else {
            return Err(de::Error::custom("a value has no key"));
        };
        let agent_key = self.agent_key.as_ref().map(|table| table.nested(key));
        seed.deserialize(Reader { node, agent_key }).map_err(|error| error.at_entry(key, node))
    }
}
