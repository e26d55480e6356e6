//! The `scorer` key, which names a registered scorer or a user's program.

use std::borrow::Cow;
use std::fmt;

use greenroom_ontology::scoring::Scorer;
use greenroom_world::Problem;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{EnumAccess, Error, VariantAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use crate::language_model::{ModelKeys, load_scorer};
use crate::runtime::{Loader, Maker, Part, Parts};

/// What ranks a mediator's or a market's teams.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(untagged)]
pub enum ScorerChoice {
    /// A registered scorer, or a script's file.
    Name(String),
    /// A program that speaks JSON Lines.
    Process {
        /// The program and its arguments.
        command: Vec<String>,
    },
    /// A language model.
    Model {
        /// Its keys.
        #[serde(rename = "language-model")]
        keys: Box<ModelKeys>,
    },
}

/// Makes scorers of users' programs of one sort, such as Rhai files.
pub trait ScorerLoader {
    /// Checks the program that `choice` names. Returns `None` if it is not of this sort.
    fn load(&self, choice: &ScorerChoice, loader: &dyn Loader) -> Result<Option<Maker<dyn Scorer>>, Problem>;
}

impl Part for dyn ScorerLoader {
    const WHAT: &'static str = "sort of scorer";
}

impl ScorerChoice {
    /// The key's name.
    pub const KEY: &str = "scorer";

    /// Loads the user's program, or looks up the registered scorer.
    pub fn resolve(&self, parts: &Parts, loader: &dyn Loader) -> Result<Maker<dyn Scorer>, Problem> {
        for (_, _, make_loader) in parts.catalogue::<dyn ScorerLoader>().iter() {
            if let Some(maker) = make_loader().load(self, loader)? {
                return Ok(maker);
            }
        }
        let problem = match self {
            Self::Name(name) => match parts.scorers.get(name) {
                Ok(maker) => return Ok(maker.clone()),
                Err(problem) => {
                    problem.also("or give a .rhai file, { command = [...] } or { language-model = {...} }")
                }
            },
            Self::Process { .. } => Problem::new("this program starts no processes").help("name a scorer"),
            Self::Model { keys } => return load_scorer(keys, parts, loader),
        };
        Err(problem.at_key(Self::KEY))
    }
}

// The key is read as an enum, and not as an untagged one, so that a list still gives each mediator its own scorer.
impl<'de> Deserialize<'de> for ScorerChoice {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_enum(
            "ScorerChoice",
            &["a scorer's name", "a .rhai file", "{ command = [...] }", "{ language-model = {...} }"],
            ChoiceVisitor,
        )
    }
}

struct ChoiceVisitor;

impl<'de> Visitor<'de> for ChoiceVisitor {
    type Value = ScorerChoice;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .write_str("a scorer's name, a .rhai file, { command = [...] } or { language-model = {...} }")
    }

    fn visit_enum<A: EnumAccess<'de>>(self, data: A) -> Result<ScorerChoice, A::Error> {
        let (word, content) = data.variant::<String>()?;
        if word == "command" {
            return Ok(ScorerChoice::Process { command: content.newtype_variant()? });
        }
        if word == "language-model" {
            return Ok(ScorerChoice::Model { keys: content.newtype_variant()? });
        }
        content.unit_variant().map_err(|_| A::Error::unknown_field(&word, &["command", "language-model"]))?;
        Ok(ScorerChoice::Name(word))
    }
}

impl JsonSchema for ScorerChoice {
    fn schema_name() -> Cow<'static, str> {
        "ScorerChoice".into()
    }

    fn inline_schema() -> bool {
        true
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let command = serde_json::json!({ "type": "array", "items": { "type": "string" } });
        let model = ModelKeys::json_schema(generator);
        json_schema!({
            "anyOf": [
                { "type": "string" },
                { "type": "string", "pattern": "\\.rhai$" },
                { "type": "object", "properties": { "command": command }, "required": ["command"], "additionalProperties": false },
                { "type": "object", "properties": { "language-model": model }, "required": ["language-model"], "additionalProperties": false },
            ]
        })
    }
}
