//! The JSON Schema of society files, put together from the registry.

use std::collections::BTreeMap;

use greenroom_agents::runtime::{Catalogue, Network};
use greenroom_config::keys::Keys;
use greenroom_ontology::RoleSpec;
use greenroom_world::annotations::Annotation;
use greenroom_world::games::{Adventure, RequestSpec};
use serde_json::{Map, Value, json};

use crate::loading::{GroupKeys, WorldKeys};
use crate::outlets::Limits;
use crate::registry::Registry;

impl Registry {
    /// The JSON Schema of society files, with every registered role, game and mutator.
    pub fn schema(&self) -> Value {
        society(self)
    }
}

fn society(registry: &Registry) -> Value {
    let each = |keys: Keys| json!({ "type": "object", "additionalProperties": table(properties(&keys)) });
    let numbers = |sizes: [usize; 2]| json!({ "type": "array", "items": { "type": "number" }, "minItems": sizes[0], "maxItems": sizes[1] });
    let mut distribution = table(fields(
        json!({ "uniform": numbers([2, 2]), "normal": numbers([2, 4]), "choice": { "type": "array" } }),
    ));
    (distribution["minProperties"], distribution["maxProperties"]) = (1.into(), 1.into());

    let off = json!({ "const": false });
    let mut schema = table(fields(json!({
        "extends": { "type": "string", "description": "A built-in society, or a file, to build on.", "examples": names(&registry.societies) },
        "seed": { "type": "integer", "minimum": 0, "description": "The source of all chance in the run." },
        "world": world(registry),
        "agents": { "type": "object", "additionalProperties": group(registry) },
        "network": table(properties(&Keys::of::<Network>())),
        "concepts": { "type": "object", "description": "Each concept with its parents.", "additionalProperties": { "type": "array", "items": { "type": "string" } } },
        "ontologies": { "type": "array", "description": "Ontologies to take concepts from, in Turtle, RDF/XML, JSON-LD or another RDF syntax.", "items": { "type": "string" } },
        "synonyms": { "type": "object", "description": "Other names, each with the concept that it means.", "additionalProperties": { "type": "string" } },
        "adventure": table(properties(&Keys::of::<Adventure>())),
        "annotations": { "anyOf": [off, { "type": "object", "additionalProperties": { "anyOf": [off, table(properties(&Keys::of::<Annotation>()))] } }] },
        "roles": each(Keys::of::<RoleSpec>()),
        "requests": each(Keys::of::<RequestSpec>()),
    })));
    schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    schema["title"] = "Greenroom society".into();
    schema["definitions"] = json!({ "distribution": distribution });
    schema
}

fn world(registry: &Registry) -> Value {
    let mut keys = properties(WorldKeys::described());
    keys["game"]["anyOf"] = json!([{ "enum": names(&registry.games) }, { "pattern": "\\.rhai$" }]);
    keys["space"]["enum"] = names(&registry.spaces);
    for (key, schema) in registry.spaces.iter().flat_map(|(.., space)| properties(&space.keys)) {
        let shared = keys.get(&key).map(|other| json!({ "anyOf": [other, schema] }));
        keys.insert(key, shared.unwrap_or(schema));
    }
    if let Some(map) = keys.get_mut("map") {
        map["examples"] = names(&registry.maps);
    }
    keys["theme"]["examples"] = names(&registry.themes);
    // The keys of a script in a file are not known here.
    let games = registry.games.iter().map(|(name, _, game)| {
        json!({ "if": { "properties": { "game": { "const": name } }, "required": ["game"] }, "then": { "properties": { "rules": table(properties(&game.keys)) } } })
    });
    keys.insert("rules".into(), json!({ "type": "object", "description": "The game's own keys." }));
    let common = fields(json!({
        "start": { "type": "string", "description": "When it comes into force." },
        "file": { "type": "string", "description": "Its script, in Rhai." },
    }));
    let or_off = |keys: Value| json!({ "anyOf": [keys, { "const": false }] });
    let mutators = registry.mutators.iter().map(|(name, _, mutator)| {
        (
            name.to_string(),
            or_off(table(properties(&mutator.keys).into_iter().chain(common.clone()).collect())),
        )
    });
    keys.insert("mutators".into(), table(mutators.collect()));
    keys["mutators"]["additionalProperties"] =
        or_off(json!({ "type": "object", "properties": common, "required": ["file"] }));
    let mut world = table(keys);
    world["allOf"] = games.collect();
    world
}

/// A group that names its role has that role's keys. One that inherits its role may have any role's.
fn group(registry: &Registry) -> Value {
    let parts = &registry.parts;
    let choices = BTreeMap::from([
        (("editor", "strategy"), names(&parts.catalogue::<dyn greenroom_agents::editor::Strategy>())),
        (("mediator", "scorer"), names(&parts.scorers)),
    ]);
    let mut common = properties(GroupKeys::described());
    common["role"]["enum"] = names(&registry.roles);
    common["outlet"]["enum"] = names(&registry.outlets);
    let outlets = registry.outlets.iter().flat_map(|(.., outlet)| properties(&outlet.keys));
    common["delivery"] = table(outlets.chain(properties(&Keys::of::<Limits>())).collect());
    common.iter_mut().filter(|(key, _)| !GroupKeys::is_shared(key)).for_each(|(_, schema)| let_vary(schema));

    let shape = |(name, about, role): (greenroom_world::Name, &str, &crate::registry::RoleEntry)| {
        let mut keys = properties(&role.keys);
        for (key, schema) in &mut keys {
            choices
                .get(&(name.as_str(), key.as_str()))
                .into_iter()
                .for_each(|names| schema["enum"] = names.clone());
            let_vary(schema);
        }
        keys.extend(common.keys().map(|key| (key.clone(), json!({}))));
        keys["role"] = json!({ "const": name, "description": about });
        json!({ "properties": keys, "additionalProperties": role.keys.are_open() })
    };
    json!({ "type": "object", "anyOf": registry.roles.iter().map(shape).collect::<Vec<_>>(), "properties": common })
}

/// Lets each single value be a list with one for each agent, or a distribution.
fn let_vary(schema: &mut Value) {
    if let Some(keys) = schema.get_mut("properties").and_then(Value::as_object_mut) {
        keys.values_mut().for_each(let_vary);
    }
    let is_a = |kind: &str| {
        schema["type"] == kind || schema["type"].as_array().is_some_and(|kinds| kinds.contains(&kind.into()))
    };
    if !is_a("array") {
        let forms =
            json!([schema, { "type": "array", "items": schema }, { "$ref": "#/definitions/distribution" }]);
        let kept = ["description", "default"]
            .into_iter()
            .filter_map(|key| Some((key.to_owned(), schema.get(key)?.clone())));
        *schema = kept.chain([("anyOf".to_owned(), forms)]).collect::<Map<_, _>>().into();
    }
}

fn properties(keys: &Keys) -> Map<String, Value> {
    let mut keys = fields(keys.schema["properties"].clone());
    keys.values_mut().for_each(as_in_a_file);
    keys
}

/// A file may leave out any key, since it can inherit it, and may add none.
fn as_in_a_file(schema: &mut Value) {
    let Some(entries) = schema.as_object_mut() else { return };
    entries.shift_remove("required");
    entries.shift_remove("format");
    if let Some(keys) = entries.get_mut("properties").and_then(Value::as_object_mut) {
        keys.values_mut().for_each(as_in_a_file);
        entries.entry("additionalProperties").or_insert(false.into());
    }
}

fn fields(object: Value) -> Map<String, Value> {
    if let Value::Object(fields) = object { fields } else { Map::new() }
}

fn table(keys: Map<String, Value>) -> Value {
    json!({ "type": "object", "properties": keys, "additionalProperties": false })
}

fn names<T>(catalogue: &Catalogue<T>) -> Value {
    catalogue.iter().map(|(name, ..)| name.as_str()).collect()
}
