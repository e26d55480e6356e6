//! The flocking model of JuliaDynamics' ABMFrameworksComparison: `cargo run --release --example flocking`.
//!
//! That comparison updates birds one at a time; here all act on the same tick's percepts. A bird knows
//! another's velocity only from seeing it move, so in the first step it matches none.

use greenroom::prelude::*;
use greenroom::seams::{Observer, Records};
use greenroom::world::Scene;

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
    factors: [f32; 4],
    velocity: Option<Vec3>,
}

impl Role for Bird {
    type Config = BirdConfig;

    fn new(config: &BirdConfig) -> Self {
        Self { factors: [config.cohere, config.separate, config.separation, config.r#match], velocity: None }
    }

    fn step(&mut self, cx: &mut Context) {
        let [cohere, separate, separation, align] = self.factors;
        let own = self
            .velocity
            .unwrap_or_else(|| Vec3::new(cx.rng().between(-1.0, 1.0), cx.rng().between(-1.0, 1.0), 0.0));
        let (neighbours, top_speed) = (&cx.percept().sightings, cx.setting().stage.physics.speed);
        let pull = |other: &greenroom::world::Sighting| {
            let crowding = if other.distance < separation { separate } else { 0.0 };
            (cohere - crowding) * other.offset + align * other.velocity / top_speed
        };
        let steering = neighbours.iter().map(pull).sum::<Vec3>() / neighbours.len().max(1) as f32;
        cx.move_along(*self.velocity.insert((own + steering).normalize_or(Vec3::X)));
    }
}

/// How well neighbours agree on a heading at the end: 0 by chance, and 1 in perfect flocks.
struct Alignment {
    setting: std::sync::Arc<greenroom::world::Setting>,
}

impl Observer for Alignment {
    fn finish(&mut self, scene: &Scene, records: &mut Records) {
        let (mut percept, mut agreement) = (Percept::default(), Vec::new());
        for bird in &scene.bodies {
            scene.perceive(bird.id, &self.setting.stage, &mut percept);
            let headings = percept.sightings.iter().map(|other| other.velocity.normalize_or_zero());
            agreement
                .extend(headings.map(|heading| f64::from(heading.dot(bird.velocity.normalize_or_zero()))));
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
