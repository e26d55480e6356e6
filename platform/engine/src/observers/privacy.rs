//! Measures what being reported on costs the players: their exposure to reporters, and how often they are obstructed.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use greenroom_agents::runtime::{MAX_LISTED_AGENTS, Offer};
use greenroom_world::bodies::Body;
use greenroom_world::{AgentId, Percept, Scene, Senses, Side, Span, Stage, Warning};

use crate::records::{Observer, Records};
use crate::society::Society;

/// Working out what reporters see costs as much as their own sight does, so it is done once a second.
const SAMPLE_EVERY_TICKS: u64 = 10;

/// How often one player was sampled.
#[derive(Default)]
struct Samples {
    alive: u32,
    /// The samples in which a reporter recognised the player.
    recognised: u32,
}

/// The observer that sets `exposure` and `obstruction.*`.
pub struct Privacy {
    stage: Arc<Stage>,
    /// The reporters that have bodies, in order of name.
    reporters: Vec<AgentId>,
    /// Whether a reporter is told the truth, so that nobody is ever out of its sight.
    is_all_seen: bool,
    has_players: bool,
    samples: BTreeMap<AgentId, Samples>,
    /// The ticks in which a player bumped into a green body, summed over the players.
    bumped_ticks: u32,
    /// How often a player hit a reporter.
    hits: u32,
    /// Reused for each reporter's view, to avoid allocations.
    percept: Percept,
}

impl Privacy {
    /// The observer for one run of `society`.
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

    fn count_obstructions(&mut self, scene: &Scene) {
        for player in living_players(scene) {
            if matches!(player.knock, Some(Warning::Bump { side: Side::Green, .. })) {
                self.bumped_ticks += 1;
            }
            if player.struck.is_some_and(|strike| self.reporters.binary_search(&strike.id).is_ok()) {
                self.hits += 1;
            }
        }
    }

    fn sample_exposure(&mut self, scene: &Scene) {
        let mut recognised = BTreeSet::new();
        for &reporter in &self.reporters {
            // Only a reporter who is on a side knows any player from further off.
            let is_neutral = scene.body(reporter).is_some_and(|body| body.side == Side::Green);
            let senses = if is_neutral {
                Senses::BODIES.bodies_within(scene.physics.recognition)
            } else {
                Senses::BODIES
            };
            scene.perceive_only(senses, reporter, &mut 0, &self.stage, &mut self.percept);
            recognised.extend(self.percept.sightings.iter().filter_map(|sighting| sighting.id));
        }
        for player in living_players(scene) {
            let samples = self.samples.entry(player.id).or_default();
            samples.alive += 1;
            if self.is_all_seen || recognised.contains(&player.id) {
                samples.recognised += 1;
            }
        }
    }
}

fn living_players(scene: &Scene) -> impl Iterator<Item = &Body> {
    scene.bodies.iter().filter(|body| body.side != Side::Green && body.is_alive())
}

impl Observer for Privacy {
    fn scene(&mut self, scene: &Scene, _: &mut Records) {
        if !self.has_players {
            return;
        }
        self.count_obstructions(scene);
        if scene.time.tick().is_multiple_of(SAMPLE_EVERY_TICKS) {
            self.sample_exposure(scene);
        }
    }

    fn measure(&self, _: &Scene, records: &mut Records) {
        if !self.has_players {
            return;
        }
        let recognised: f64 = self.samples.values().map(|samples| f64::from(samples.recognised)).sum();
        let alive: f64 = self.samples.values().map(|samples| f64::from(samples.alive)).sum();
        records.set("exposure", recognised / alive);
        if self.samples.len() <= MAX_LISTED_AGENTS {
            for (player, samples) in &self.samples {
                let exposure = f64::from(samples.recognised) / f64::from(samples.alive);
                records.set(&format!("exposure.{player}"), exposure);
            }
        }
        let ticks_per_second = Span::seconds(1).ticks() as f64;
        records.set("obstruction.seconds", f64::from(self.bumped_ticks) / ticks_per_second);
        records.set("obstruction.hits", f64::from(self.hits));
    }
}
