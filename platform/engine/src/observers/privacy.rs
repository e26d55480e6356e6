//! What being reported on costs the players: how much they are watched, named and got in the way of.

use std::collections::BTreeMap;
use std::sync::Arc;

use greenroom_agents::runtime::{MAX_LISTED_AGENTS, Offer};
use greenroom_world::{AgentId, Percept, Scene, Side, Stage, Warning};

use crate::records::{Observer, Records};
use crate::society::Society;

/// Working out what reporters see costs as much as their own sight does, so it is done once a second.
const SAMPLE_EVERY_TICKS: u64 = 10;

pub struct Privacy {
    stage: Arc<Stage>,
    /// In order of name.
    reporters: Vec<AgentId>,
    /// Whether a reporter is told the truth, so that nobody is ever out of its sight.
    is_all_seen: bool,
    has_players: bool,
    /// For each player, the samples in which it was recognised, and those in which it was alive.
    samples: BTreeMap<AgentId, [u32; 2]>,
    bumped_ticks: u32,
    hits: u32,
    percept: Percept,
}

impl Privacy {
    pub fn new(society: &Society) -> Self {
        let reporters = || society.agents().filter(|agent| agent.offers.contains(&Offer::REPORTER));
        Self {
            stage: society.setting.stage.clone(),
            reporters: reporters().filter(|agent| agent.has_body).map(|agent| agent.id).collect(),
            is_all_seen: reporters().any(|agent| agent.offers.contains(&Offer::TRUTH)),
            has_players: !society.setting.stage.rulebook.sides.is_empty(),
            samples: BTreeMap::new(),
            bumped_ticks: 0,
            hits: 0,
            percept: Percept::default(),
        }
    }
}

impl Observer for Privacy {
    fn scene(&mut self, scene: &Scene, _: &mut Records) {
        let players = || scene.bodies.iter().filter(|body| body.side != Side::Green && body.is_alive());
        if self.has_players {
            for player in players() {
                self.bumped_ticks +=
                    u32::from(matches!(player.knock, Some(Warning::Bump { side: Side::Green, .. })));
                self.hits += u32::from(
                    player.struck.is_some_and(|strike| self.reporters.binary_search(&strike.id).is_ok()),
                );
            }
        }
        if !self.has_players || !scene.time.tick().is_multiple_of(SAMPLE_EVERY_TICKS) {
            return;
        }
        let mut recognised = Vec::new();
        for &reporter in &self.reporters {
            scene.perceive(reporter, &self.stage, &mut self.percept);
            recognised.extend(self.percept.sightings.iter().filter_map(|sighting| sighting.id));
        }
        recognised.sort();
        for player in players() {
            let [seen, alive] = self.samples.entry(player.id).or_default();
            *seen += u32::from(self.is_all_seen || recognised.binary_search(&player.id).is_ok());
            *alive += 1;
        }
    }

    fn finish(&mut self, _: &Scene, records: &mut Records) {
        if !self.has_players {
            return;
        }
        let total =
            |which: usize| self.samples.values().map(|samples| f64::from(samples[which])).sum::<f64>();
        records.set("exposure", total(0) / total(1));
        for (player, &[seen, alive]) in
            self.samples.iter().filter(|_| self.samples.len() <= MAX_LISTED_AGENTS)
        {
            records.set(&format!("exposure.{player}"), f64::from(seen) / f64::from(alive));
        }
        records.set("obstruction.seconds", f64::from(self.bumped_ticks) / 10.0);
        records.set("obstruction.hits", f64::from(self.hits));
    }
}
