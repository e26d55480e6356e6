//! The world of a society that has a [scenario](crate::scenario)'s table, and so names no game and no space.

use std::any::Any;
use std::sync::Arc;

use greenroom_config::tree::{Node, Reader};
use greenroom_world::{Name, Problem};
use serde_json::json;

use super::annotations::Annotations;
use super::world::{World, WorldKeys};
use crate::registry::Registry;
use crate::scenario::ConfiguredScenario;

/// The scenario whose table a society has.
pub(super) struct ChosenScenario<'a> {
    pub(super) name: Name,
    pub(super) table: &'a Node,
    scenario: Arc<dyn ConfiguredScenario>,
}

impl<'a> ChosenScenario<'a> {
    /// Reads the table of a registered scenario, if the society has one. It may not have two.
    pub(super) fn find(registry: &Registry, tree: &'a Node) -> Result<Option<Self>, Problem> {
        let mut chosen: Option<Self> = None;
        for (name, _, entry) in registry.scenarios.iter() {
            let Some(table) = tree.get(name.as_str()) else { continue };
            if let Some(other) = &chosen {
                let problem = Problem::new(format!("[{}] already describes the world", other.name));
                return Err(problem.help("remove one of the two tables").at_key(name.as_str()));
            }
            let scenario =
                (entry.read)(Reader::new(table)).map_err(|problem| problem.at_key(name.as_str()))?;
            chosen = Some(Self { name, table, scenario });
        }
        Ok(chosen)
    }

    /// Lays out the scenario's world. `world_table` is `[world]`.
    pub(super) fn prepare_world(&self, world_table: &Node) -> Result<World, Problem> {
        let keys = self.read_world_keys(world_table).map_err(|problem| problem.at_key("world"))?;
        let stage = self.scenario.stage(keys.bodies).map_err(|problem| problem.at_key(self.name.as_str()))?;
        let scenario = self.scenario.clone();
        Ok(World {
            game: self.name,
            duration: keys.duration,
            stage: Arc::new(stage),
            rules: vec![Arc::new(move || scenario.rules())],
            added_events: Vec::new(),
            player_mentions: Vec::new(),
            resolved: json!({ "duration": keys.duration }),
        })
    }

    /// The scenario decides everything about the world except how long it lasts.
    fn read_world_keys(&self, world_table: &Node) -> Result<WorldKeys, Problem> {
        if let Err(problem) = world_table.check_keys(["duration"]) {
            let article = if self.name.as_str().starts_with(['a', 'e', 'i', 'o', 'u']) { "an" } else { "a" };
            return Err(problem.also(format!("{article} {}'s world has no other key", self.name)));
        }
        let keys: WorldKeys = Reader::new(world_table).read()?;
        keys.check_duration()?;
        Ok(keys)
    }

    /// Has the scenario check the society's annotations, and logs its warning if it has one.
    pub(super) fn check_annotations(&self, annotations: &Annotations) -> Result<(), Problem> {
        if let Some(warning) = self.scenario.check_annotations(&annotations.by_id)? {
            tracing::warn!("{warning}");
        }
        Ok(())
    }

    pub(super) fn is_all_witnessed(&self) -> bool {
        self.scenario.is_all_witnessed()
    }

    /// The table as the scenario's own type.
    pub(super) fn config(&self) -> Arc<dyn Any + Send + Sync> {
        self.scenario.config()
    }
}
