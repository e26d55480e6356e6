//! A small world for this crate's tests.

use std::sync::Arc;

use glam::Vec3;

use crate::action::Action;
use crate::bodies::{Body, BodyPlan, Physics};
use crate::field::Field;
use crate::games::{Ctf, CtfConfig, Game};
use crate::games::{Rulebook, Rules};
use crate::maps;
use crate::name::AgentId;
use crate::percept::Percept;
use crate::side::Side;
use crate::spaces::{Arena, Space};
use crate::stage::Stage;
use crate::time::Span;
use crate::world::World;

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
    Physics { speed: 4.5, sight: 25.0, recognition: 15.0, respawn: Span::seconds(5), ..Physics::default() }
}

/// A game on a given map. Bodies take their side from their name, and face along `x`.
pub(crate) struct Pitch {
    pub(crate) world: World,
    pub(crate) stage: Arc<Stage>,
}

impl Pitch {
    pub(crate) fn new(map: &str, bodies: &[(&str, Vec3)]) -> Self {
        Self::playing::<Ctf>(&CtfConfig::default(), Arc::new(arena(map)), bodies)
    }

    pub(crate) fn playing<G: Game>(
        config: &G::Config,
        space: Arc<dyn Space>,
        bodies: &[(&str, Vec3)],
    ) -> Self {
        Self::with_rules(G::rulebook(config), G::new(config), space, bodies)
    }

    pub(crate) fn with_rules(
        mut rulebook: Rulebook,
        rules: impl Rules,
        space: Arc<dyn Space>,
        bodies: &[(&str, Vec3)],
    ) -> Self {
        rulebook.weapons[0].damage = 0.25;
        rulebook.weapons[0].reload = Span::millis(400);
        let stage = Arc::new(Stage::new(space, physics(), rulebook).unwrap());
        let mut world = World::new(stage.clone(), vec![Box::new(rules)], 1);
        for &(name, position) in bodies {
            let side = Side::new(name.split('-').next().unwrap()).unwrap();
            world.join(AgentId::new(name), side, BodyPlan::default());
            world.body_mut(name).position = position;
            world.body_mut(name).facing = Vec3::X;
        }
        Self { world, stage }
    }

    /// Plays one tick, and gives each event as `kind subject player`.
    pub(crate) fn act(&mut self, actions: &[(&str, Action)]) -> Vec<String> {
        let actions: Vec<_> =
            actions.iter().map(|(name, action)| (AgentId::new(name), action.clone())).collect();
        let events = self.world.advance(&actions).into_iter();
        events
            .map(|event| {
                format!("{} {} {}", event.kind, event.subject, event.player.map_or("-", AgentId::as_str))
            })
            .collect()
    }

    /// Plays so many ticks in which nobody acts.
    pub(crate) fn wait(&mut self, ticks: usize) -> Vec<String> {
        self.repeat(&[], ticks)
    }

    /// Plays the same actions in each of so many ticks.
    pub(crate) fn repeat(&mut self, actions: &[(&str, Action)], ticks: usize) -> Vec<String> {
        (0..ticks).flat_map(|_| self.act(actions)).collect()
    }

    pub(crate) fn field(&mut self) -> &mut Field {
        &mut self.world.field
    }

    pub(crate) fn physics(&mut self) -> &mut Physics {
        self.field().physics()
    }

    pub(crate) fn body(&self, name: &str) -> &Body {
        self.world.scene().body(AgentId::new(name)).unwrap()
    }

    pub(crate) fn percept(&self, name: &str) -> Percept {
        let mut percept = Percept::default();
        self.world.scene().perceive(AgentId::new(name), &self.stage, &mut percept);
        percept
    }
}
