//! The JSON Schema (draft 7) of society files, which text editors use for completion. It is put together from the
//! registry, so it covers a plug-in's parts too.

use greenroom_agents::runtime::{ModelLimits, Network};
use greenroom_config::keys::Keys;
use greenroom_ontology::RoleSpec;
use greenroom_world::Name;
use greenroom_world::annotations::Annotation;
use greenroom_world::games::RequestSpec;
use serde_json::{Map, Value, json};

use crate::loading::{GroupKeys, LinkKeys, MODEL_LIMITS, WorldKeys};
use crate::outlets::Limits;
use crate::records::RecordKeys;
use crate::registry::{Registry, RoleEntry};

/// The schema of each key of a table.
type Properties = Map<String, Value>;

impl Registry {
    /// The JSON Schema of society files, with every registered role, game and mutator.
    pub fn schema(&self) -> Value {
        let mut schema = closed_table(top_level_keys(self));
        schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
        schema["title"] = "Greenroom society".into();
        schema["definitions"] = json!({ "distribution": distribution() });
        schema
    }
}

fn top_level_keys(registry: &Registry) -> Properties {
    let mut keys = into_properties(json!({
        "extends": {
            "type": "string",
            "description": "A built-in society, or a file, to build on.",
            "examples": registry.societies.names(),
        },
        "seed": { "type": "integer", "minimum": 0, "description": "The source of all chance in the run." },
        "world": world(registry),
        "agents": table_of_each(group(registry)),
        "network": network(),
        "record": table_with(&Keys::of::<RecordKeys>()),
        MODEL_LIMITS: table_with(&Keys::of::<ModelLimits>()),
        "concepts": {
            "type": "object",
            "description": "Each concept with its parents.",
            "additionalProperties": { "type": "array", "items": { "type": "string" } },
        },
        "ontologies": {
            "type": "array",
            "description": "Ontologies to take concepts from, in Turtle, RDF/XML, JSON-LD or another RDF syntax.",
            "items": { "type": "string" },
        },
        "synonyms": {
            "type": "object",
            "description": "Other names, each with the concept that it means.",
            "additionalProperties": { "type": "string" },
        },
    }));
    for (name, _, scenario) in registry.scenarios.iter() {
        keys.insert(name.to_string(), table_with(&scenario.keys));
    }
    let annotation = json!({ "anyOf": [switched_off(), table_with(&Keys::of::<Annotation>())] });
    keys.insert("annotations".into(), json!({ "anyOf": [switched_off(), table_of_each(annotation)] }));
    keys.insert("roles".into(), table_of_each(table_with(&Keys::of::<RoleSpec>())));
    keys.insert("requests".into(), table_of_each(table_with(&Keys::of::<RequestSpec>())));
    keys
}

/// A table with exactly one of `uniform`, `normal`, `choice` and `each`, from which each agent gets its value.
fn distribution() -> Value {
    let numbers = |min_items: usize, max_items: usize| json!({ "type": "array", "items": { "type": "number" }, "minItems": min_items, "maxItems": max_items });
    let forms = json!({ "uniform": numbers(2, 2), "normal": numbers(2, 4), "choice": { "type": "array" }, "each": { "type": "array" } });
    let mut schema = closed_table(into_properties(forms));
    schema["minProperties"] = 1.into();
    schema["maxProperties"] = 1.into();
    schema
}

fn network() -> Value {
    let mut keys = properties(&Keys::of::<Network>());
    keys.shift_remove("at");
    let links = json!({
        "description": "Who is linked to whom: ring, star, grid, small-world, scale-free, or the file of an edge list.",
        "anyOf": [{ "type": "string" }, switched_off(), table_with(&Keys::of::<LinkKeys>())],
    });
    keys.insert("links".into(), links);
    closed_table(keys)
}

fn world(registry: &Registry) -> Value {
    let mut keys = properties(WorldKeys::described());
    keys["game"]["anyOf"] = json!([{ "enum": registry.games.names() }, { "pattern": "\\.rhai$" }]);
    keys["space"]["enum"] = json!(registry.spaces.names());
    for (.., space) in registry.spaces.iter() {
        for (key, schema) in properties(&space.keys) {
            // Two spaces may have a key of the same name.
            let schema = match keys.get(&key) {
                Some(other) => json!({ "anyOf": [other, schema] }),
                None => schema,
            };
            keys.insert(key, schema);
        }
    }
    if let Some(map) = keys.get_mut("map") {
        map["examples"] = json!(registry.maps.names());
    }
    keys["theme"]["examples"] = json!(registry.themes.names());
    keys.insert("rules".into(), json!({ "type": "object", "description": "The game's own keys." }));
    keys.insert("mutators".into(), mutators(registry));

    let mut world = closed_table(keys);
    // Only a registered game's `rules` can be checked. The keys of a script in a file are not known here.
    world["allOf"] = registry.games.iter().map(|(name, _, game)| rules_of_game(name, &game.keys)).collect();
    world
}

/// The condition that, if `world.game` is `name`, `[world.rules]` has these keys.
fn rules_of_game(name: Name, keys: &Keys) -> Value {
    json!({
        "if": { "properties": { "game": { "const": name } }, "required": ["game"] },
        "then": { "properties": { "rules": table_with(keys) } },
    })
}

/// A registered mutator has its own keys, and one of any other name needs a `file`.
fn mutators(registry: &Registry) -> Value {
    let common_keys = into_properties(json!({
        "start": { "type": "string", "description": "When it comes into force." },
        "file": { "type": "string", "description": "Its script, in Rhai." },
    }));
    let mut registered = Properties::new();
    for (name, _, mutator) in registry.mutators.iter() {
        let mut keys = properties(&mutator.keys);
        keys.extend(common_keys.clone());
        registered.insert(name.to_string(), json!({ "anyOf": [closed_table(keys), switched_off()] }));
    }
    let in_file = json!({ "type": "object", "properties": common_keys, "required": ["file"] });
    let mut schema = closed_table(registered);
    schema["additionalProperties"] = json!({ "anyOf": [in_file, switched_off()] });
    schema
}

/// A group that names its role has that role's keys. One that inherits its role may have any role's.
fn group(registry: &Registry) -> Value {
    let common_keys = common_group_keys(registry);
    let mut by_role = Vec::new();
    for (name, about, role) in registry.roles.iter() {
        let mut keys = role_keys(registry, role);
        // The common keys are described once, below, and need only be allowed here.
        for key in common_keys.keys() {
            keys.insert(key.clone(), json!({}));
        }
        keys["role"] = json!({ "const": name, "description": about });
        by_role.push(json!({ "properties": keys, "additionalProperties": role.keys.accepts_other_keys() }));
    }
    json!({ "type": "object", "anyOf": by_role, "properties": common_keys })
}

fn common_group_keys(registry: &Registry) -> Properties {
    let mut delivery_keys = Properties::new();
    for (.., outlet) in registry.outlets.iter() {
        delivery_keys.extend(properties(&outlet.keys));
    }
    delivery_keys.extend(properties(&Keys::of::<Limits>()));

    let mut keys = properties(GroupKeys::described());
    keys["role"]["enum"] = json!(registry.roles.names());
    keys["outlet"]["enum"] = json!(registry.outlets.names());
    keys["delivery"] = closed_table(delivery_keys);
    for (key, schema) in &mut keys {
        if !GroupKeys::is_shared(key) {
            allow_variation(schema);
        }
    }
    keys
}

fn role_keys(registry: &Registry, role: &RoleEntry) -> Properties {
    let mut keys = properties(&role.keys);
    for (key, schema) in &mut keys {
        if let Some(names) = (role.part_names)(key, &registry.parts) {
            // Where the key takes other things too, the names are the first of its alternatives.
            match schema.pointer_mut("/anyOf/0") {
                Some(first) => first["enum"] = json!(names),
                None => schema["enum"] = json!(names),
            }
        }
        allow_variation(schema);
    }
    keys
}

/// Lets a value be a distribution, or if it is not itself a list, a list with one value for each agent.
fn allow_variation(schema: &mut Value) {
    if let Some(keys) = schema.get_mut("properties").and_then(Value::as_object_mut) {
        for inner in keys.values_mut() {
            allow_variation(inner);
        }
    }
    let types = &schema["type"];
    let is_list = *types == "array" || types.as_array().is_some_and(|types| types.contains(&"array".into()));
    // A text editor shows the description and the default only if they are outside `anyOf`.
    let mut varied = json!({});
    for keyword in ["description", "default"] {
        if let Some(value) = schema.get(keyword) {
            varied[keyword] = value.clone();
        }
    }
    let mut forms = vec![schema.clone(), json!({ "$ref": "#/definitions/distribution" })];
    if !is_list {
        forms.insert(1, json!({ "type": "array", "items": schema }));
    }
    varied["anyOf"] = forms.into();
    *schema = varied;
}

/// The schemas of a config type's keys, as a society file may give them.
fn properties(keys: &Keys) -> Properties {
    let mut properties = into_properties(keys.schema["properties"].clone());
    for schema in properties.values_mut() {
        adapt_to_files(schema);
    }
    properties
}

/// A file may leave out any key, since it can inherit it, and may add none. Rust's number formats are dropped too.
fn adapt_to_files(schema: &mut Value) {
    let Some(keywords) = schema.as_object_mut() else { return };
    keywords.shift_remove("required");
    keywords.shift_remove("format");
    if let Some(keys) = keywords.get_mut("properties").and_then(Value::as_object_mut) {
        for inner in keys.values_mut() {
            adapt_to_files(inner);
        }
        keywords.entry("additionalProperties").or_insert(false.into());
    }
}

fn into_properties(object: Value) -> Properties {
    match object {
        Value::Object(properties) => properties,
        _ => Properties::new(),
    }
}

/// A table with these keys and no others.
fn closed_table(keys: Properties) -> Value {
    json!({ "type": "object", "properties": keys, "additionalProperties": false })
}

/// A table with the keys of a config type, and no others.
fn table_with(keys: &Keys) -> Value {
    closed_table(properties(keys))
}

/// A table whose keys are the user's own names, and whose values all have one schema.
fn table_of_each(value: Value) -> Value {
    json!({ "type": "object", "additionalProperties": value })
}

/// `false`, which removes an inherited table.
fn switched_off() -> Value {
    json!({ "const": false })
}
