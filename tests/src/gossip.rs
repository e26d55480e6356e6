//! A role with a message of its own.

use greenroom::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
struct Rumour {
    heat: u32,
}

impl Message for Rumour {
    const KIND: &'static str = "rumour";
}

/// Passes the hottest rumour that it has heard to whoever is nearest.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct GossipConfig {
    /// The heat of the rumour that it starts with.
    heat: u32,
}

/// The `gossip` role.
pub struct Gossip {
    heat: u32,
}

impl Role for Gossip {
    type Config = GossipConfig;

    fn new(config: &GossipConfig) -> Self {
        Self { heat: config.heat }
    }

    fn routes(routes: &mut Routes<Self>) {
        routes.on::<Rumour>().sends::<Rumour>();
    }

    fn step(&mut self, cx: &mut Context) {
        let is_gossip =
            |agent: &AgentId| cx.directory().profile(*agent).is_some_and(|other| other.role == cx.me().role);
        if let Some(other) = cx.percept().nearest_known().filter(is_gossip) {
            cx.send(other, Rumour { heat: self.heat });
        }
    }

    fn finish(&mut self, cx: &mut Context) {
        cx.count("heat", self.heat.into());
    }
}

impl On<Rumour> for Gossip {
    fn on(&mut self, rumour: &Rumour, _: AgentId, _: &mut Context) {
        self.heat = self.heat.max(rumour.heat);
    }
}
