//! The flocking model of JuliaDynamics' ABMFrameworksComparison: `cargo run --release --example flocking`.
//!
//! That comparison updates birds one at a time; here all act on the same tick's percepts. A bird knows
//! another's velocity only from seeing it move, so in the first step it matches none.

use std::sync::Arc;

use greenroom::prelude::*;
use greenroom::seams::{Observer, Records};
use greenroom::world::{Scene, Setting, Sighting};

/// As in the `greenroom` command. Actors make many small allocations.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

config! {
    /// Steers by its neighbours, and flies at top speed.
    pub struct BirdConfig {
        /// How strongly it makes for them.
        cohere: f32 = 0.03,
        /// How strongly it shuns those that are too close.
        separate: f32 = 0.015,
        /// How close is too close.
        separation: f32 = 1.0,
        /// How strongly it takes on their velocity.
        r#match: f32 = 0.05,
    }
}

pub(crate) struct Bird {
    cohere: f32,
    separate: f32,
    separation: f32,
    align: f32,
    /// `None` until the first step.
    heading: Option<Vec3>,
}

impl Role for Bird {
    type Config = BirdConfig;

    fn new(config: &BirdConfig) -> Self {
        Self {
            cohere: config.cohere,
            separate: config.separate,
            separation: config.separation,
            align: config.r#match,
            heading: None,
        }
    }

    fn senses(&self) -> Senses {
        Senses::BODIES.in_any_order()
    }

    fn step(&mut self, cx: &mut Context) {
        let old_heading = match self.heading {
            Some(heading) => heading,
            None => Vec3::new(cx.rng().between(-1.0, 1.0), cx.rng().between(-1.0, 1.0), 0.0),
        };
        let neighbours = &cx.percept().sightings;
        let top_speed = cx.setting().stage.physics.speed;
        let total_pull: Vec3 = neighbours.iter().map(|other| self.pull_of(other, top_speed)).sum();
        let steering = total_pull / neighbours.len().max(1) as f32;
        let heading = (old_heading + steering).normalize_or(Vec3::X);
        self.heading = Some(heading);
        cx.move_along(heading);
    }
}

impl Bird {
    /// One neighbour's part in Reynolds' three rules: cohesion, separation and alignment.
    fn pull_of(&self, other: &Sighting, top_speed: f32) -> Vec3 {
        let repulsion = if other.distance < self.separation { self.separate } else { 0.0 };
        (self.cohere - repulsion) * other.offset + self.align * other.velocity / top_speed
    }
}

/// How well neighbours agree on a heading at the end: 0 by chance, and 1 in perfect flocks.
struct Alignment {
    setting: Arc<Setting>,
}

impl Observer for Alignment {
    fn finish(&mut self, scene: &Scene, records: &mut Records) {
        let mut percept = Percept::default();
        let mut agreement = Vec::new();
        for bird in &scene.bodies {
            scene.perceive(bird.id, &self.setting.stage, &mut percept);
            let heading = bird.velocity.normalize_or_zero();
            for other in &percept.sightings {
                agreement.push(f64::from(other.velocity.normalize_or_zero().dot(heading)));
            }
        }
        records.set("alignment", agreement.iter().sum::<f64>() / agreement.len() as f64);
    }
}

pub(crate) fn platform() -> Platform {
    Platform::new()
        .role::<Bird>("bird")
        .observer(|society| Alignment { setting: society.setting().clone() })
        .society("flocking", include_str!("flocking.toml"))
        .default_society("flocking")
}

fn main() -> std::process::ExitCode {
    platform().main()
}
