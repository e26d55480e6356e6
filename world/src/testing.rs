//! A small world for this crate's tests.

use std::sync::Arc;

use glam::Vec3;

use crate::bodies::{BodyPlan, Physics};
use crate::games::{Ctf, CtfConfig, Game};
use crate::spaces::Arena;
use crate::{Action, AgentId, Percept, Side, Span, Stage, World, maps};

/// The middle of a cell at ground level.
pub(crate) fn at(column: u16, row: u16) -> Vec3 {
    Vec3::new(f32::from(column) + 0.5, f32::from(row) + 0.5, 0.0)
}

pub(crate) fn walk(movement: Vec3) -> Action {
    Action { movement, ..Action::default() }
}

pub(crate) fn arena(map: &str) -> Arena {
    Arena::new(maps::parse("test", map).unwrap()).unwrap()
}

/// Round numbers of their own, so that calibrating the defaults changes no test.
fn physics() -> Physics {
    let (reload, respawn) = (Span::millis(400), Span::seconds(5));
    Physics {
        speed: 4.5,
        sight: 25.0,
        recognition: 15.0,
        damage: 0.25,
        reload,
        respawn,
        ..Physics::default()
    }
}

/// Capture the Flag on a given map. Bodies take their side from their name, and face along `x`.
pub(crate) struct Pitch {
    pub(crate) world: World,
    stage: Arc<Stage>,
}

impl Pitch {
    pub(crate) fn new(map: &str, bodies: &[(&str, Vec3)]) -> Self {
        let config = CtfConfig::default();
        let stage = Arc::new(Stage::new(Arc::new(arena(map)), physics(), Ctf::rulebook(&config)).unwrap());
        let mut world = World::new(stage.clone(), Box::new(Ctf::new(&config)), 1);
        for &(name, position) in bodies {
            let side = name.split('-').next().and_then(Side::named).unwrap();
            world.join(AgentId::new(name), side, BodyPlan::default());
            (world.body_mut(name).position, world.body_mut(name).facing) = (position, Vec3::X);
        }
        Self { world, stage }
    }

    /// Plays one tick, and gives each event as `kind subject player`.
    pub(crate) fn act(&mut self, actions: &[(&str, Action)]) -> Vec<String> {
        let actions: Vec<_> = actions.iter().map(|&(name, action)| (AgentId::new(name), action)).collect();
        let events = self.world.advance(&actions).into_iter();
        events
            .map(|event| {
                format!("{} {} {}", event.kind, event.subject, event.player.map_or("-", AgentId::as_str))
            })
            .collect()
    }

    pub(crate) fn body(&self, name: &str) -> &crate::bodies::Body {
        self.world.scene().body(AgentId::new(name)).unwrap()
    }

    pub(crate) fn percept(&self, name: &str) -> Percept {
        let mut percept = Percept::default();
        self.world.scene().perceive(AgentId::new(name), &self.stage, &mut percept);
        percept
    }
}
