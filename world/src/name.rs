//! Names that are cheap to copy and compare.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::sync::LazyLock;

use dashmap::DashSet;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Deserializer, Serialize};

/// Each distinct text is kept once for the life of the process, and shared by all its runs.
static INTERNED: LazyLock<DashSet<&'static str>> = LazyLock::new(DashSet::new);

/// An interned name: a kind, a verb, a role, a group. Names order as their texts do.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(transparent)]
pub struct Name(&'static str);

impl Name {
    /// The length of the longest name that a script or a process may give.
    pub const MAX_BYTES: usize = 100;

    /// A name that is written in the program.
    pub const fn fixed(text: &'static str) -> Self {
        Self(text)
    }

    /// A name that is known only at run time. Its text is never freed, so keep free text out of names.
    pub fn new(text: &str) -> Self {
        if let Some(known) = INTERNED.get(text) {
            return Self(*known);
        }
        let kept: &'static str = Box::leak(text.into());
        INTERNED.insert(kept);
        Self(kept)
    }

    /// A name from a script or a process, which must not be free text.
    pub fn checked(text: &str) -> Result<Self, String> {
        match text.len() {
            1..=Self::MAX_BYTES => Ok(Self::new(text)),
            length => {
                Err(format!("a name must have 1 to {} bytes, and this one has {length}", Self::MAX_BYTES))
            }
        }
    }

    /// The name with this text, if [`Name::new`] has made it. It looks something up without keeping the text.
    pub fn existing(text: &str) -> Option<Self> {
        INTERNED.get(text).map(|known| Self(*known))
    }

    /// The text.
    pub const fn as_str(self) -> &'static str {
        self.0
    }
}

/// Names are short, so a loop beats a call to `memcmp`.
impl Ord for Name {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        if std::ptr::eq(self.0, other.0) {
            return Ordering::Equal;
        }
        for (own_byte, other_byte) in self.0.bytes().zip(other.0.bytes()) {
            if own_byte != other_byte {
                return own_byte.cmp(&other_byte);
            }
        }
        self.0.len().cmp(&other.0.len())
    }
}

impl PartialOrd for Name {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl From<&str> for Name {
    fn from(text: &str) -> Self {
        Self::new(text)
    }
}

impl PartialEq<&str> for Name {
    fn eq(&self, text: &&str) -> bool {
        self.0 == *text
    }
}

impl AsRef<str> for Name {
    fn as_ref(&self) -> &str {
        self.0
    }
}

impl fmt::Display for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.0)
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.0, formatter)
    }
}

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(|text| Self::new(&text))
    }
}

impl JsonSchema for Name {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Name".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        String::json_schema(generator)
    }
}

/// An agent's identity, which is its name: it does not depend on who else is in the society.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct AgentId(Name);

impl AgentId {
    /// The agent called `name`.
    pub fn new(name: &str) -> Self {
        Self(Name::new(name))
    }

    /// The agent's name.
    pub const fn name(self) -> Name {
        self.0
    }

    /// The agent's name, as text.
    pub const fn as_str(self) -> &'static str {
        self.0.as_str()
    }
}

impl From<Name> for AgentId {
    fn from(name: Name) -> Self {
        Self(name)
    }
}

impl fmt::Display for AgentId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.as_str())
    }
}
