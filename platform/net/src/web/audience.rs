//! What the audience may know of a run: one editor's stories and the score, with no name that is to be withheld.

use std::collections::{BTreeMap, BTreeSet};

use greenroom_engine::replay::log::{self, LogEntry};
use serde_json::{Map, Value, json};

const HEADER_KEYS: [&str; 7] = ["title", "ticks", "sides", "colours", "free_for_all", "kinds", "incidents"];
const STORY_KEYS: [&str; 9] =
    ["id", "at", "kind", "subject", "player", "status", "withdrawn", "text", "importance"];

/// The part of a header that the audience gets.
pub(super) fn public_header(header: &Value) -> Value {
    HEADER_KEYS.into_iter().map(|key| (key.to_owned(), header[key].clone())).collect()
}

/// Reads a run's log, and passes on what is public.
pub(super) struct AudienceFilter {
    /// The name of the editor whose stories the audience gets, or null.
    editor: Value,
    /// The side of each side, object and agent that has one.
    sides: BTreeMap<String, String>,
    /// The agents that have not opted out of being named.
    nameable: BTreeSet<String>,
}

impl AudienceFilter {
    pub(super) fn new(header: &Value) -> Self {
        let list = |key: &str| header[key].as_array().into_iter().flatten();
        let mut filter =
            Self { editor: header["editor"].clone(), sides: BTreeMap::new(), nameable: BTreeSet::new() };
        for agent in list("agents") {
            filter.add_agent(agent);
        }
        for object in list("objects") {
            filter.add_side(&object["id"], &object["side"]);
        }
        for side in list("sides") {
            filter.add_side(side, side);
        }
        filter
    }

    fn add_agent(&mut self, agent: &Value) {
        self.add_side(&agent["name"], &agent["side"]);
        if let Some(name) = agent["name"].as_str()
            && agent["anonymous"] == false
        {
            self.nameable.insert(name.to_owned());
        }
    }

    fn add_side(&mut self, name: &Value, side: &Value) {
        if let (Some(name), Some(side)) = (name.as_str(), side.as_str()) {
            self.sides.insert(name.to_owned(), side.to_owned());
        }
    }

    /// Takes the next entry of the log, and gives it as the audience gets it, if it does.
    pub(super) fn read(&mut self, entry: &LogEntry) -> Option<String> {
        if entry.kind == log::JOINED {
            self.add_agent(&entry.body()?);
        }
        if entry.kind != log::STORY || self.editor != entry.source.as_str() {
            return None;
        }
        let story: Value = entry.body()?;
        let mut public = Map::new();
        for key in STORY_KEYS {
            if let Some(value) = story.get(key) {
                public.insert(key.to_owned(), value.clone());
            }
        }
        let names = ["subject", "player"].into_iter().filter_map(|key| story[key].as_str());
        let sides: BTreeSet<&String> = names.filter_map(|name| self.sides.get(name)).collect();
        public.insert("sides".to_owned(), json!(sides));
        Some(json!([entry.tick, log::STORY, "editor", public]).to_string())
    }

    /// The scoreboard as the audience gets it.
    pub(super) fn board(&self, scores: &Value, tick: u64, is_over: bool) -> Value {
        let mut public = Map::new();
        for (side, score) in scores.as_object().into_iter().flatten().filter(|(_, score)| score.is_number()) {
            public.insert(side.clone(), score.clone());
        }
        let leader = &scores["best"];
        if let Some(player) = leader["player"].as_str() {
            let shown = if self.nameable.contains(player) { player } else { "Somebody" };
            public.insert("best".to_owned(), json!({ "player": shown, "points": leader["points"] }));
        }
        json!({ "tick": tick, "over": is_over, "scores": public })
    }
}
