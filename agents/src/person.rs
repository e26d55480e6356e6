//! A body that a person steers. The run never waits for them: each tick takes their latest controls.

use std::sync::{Arc, Mutex, PoisonError};

use glam::{Vec2, Vec3};
use greenroom_world::bodies::Body;
use greenroom_world::{AgentId, OwnBody, Percept, Problem, Side, Utterance};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;

use crate::messages::{Assign, Assignment, Callout, Report, Status};
use crate::outsider::{self, Liaison};
use crate::reporter::Inference;
use crate::runtime::{Context, Maker, On, Prepared, Role, Routes, Setup, Thoughts};

/// The cosine of the angle within which a shot is raised or lowered to a body, since a person aims only left and right.
const LINED_UP: f32 = 0.997;

/// What a person is pressing.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Controls {
    /// The way to face, in radians from `x` towards `y`.
    facing: Option<f32>,
    /// From -1 to 1 each: forwards, and to the right.
    movement: [f32; 2],
    walk: bool,
    jump: bool,
    fire: bool,
    r#use: bool,
    /// Its place among the weapons held.
    weapon: Option<usize>,
    say: Option<Utterance>,
}

/// What a person is shown.
#[derive(Debug, Clone, Default, Serialize)]
pub struct View {
    percept: Percept,
    /// A reporter's job.
    assignment: Option<Assignment>,
    /// What a reporter has filed, newest last.
    filed: Vec<String>,
}

/// The meeting point of a person's connection and their agent.
#[derive(Debug, Default)]
pub struct Seat {
    /// What is held down now, and what has been pressed since the last tick, however briefly.
    controls: Mutex<(Controls, Controls)>,
    view: watch::Sender<View>,
}

impl Seat {
    /// Takes the latest controls.
    pub fn press(&self, now: Controls) {
        let (held, pressed) = &mut *self.controls.lock().unwrap_or_else(PoisonError::into_inner);
        let Controls { jump, fire, weapon, say, .. } = std::mem::take(pressed);
        *pressed = Controls {
            jump: jump || now.jump,
            fire: fire || now.fire,
            weapon: now.weapon.or(weapon),
            say: now.say.clone().or(say),
            ..now.clone()
        };
        *held = Controls { weapon: None, say: None, ..now };
    }

    /// The view of each tick.
    pub fn watch(&self) -> watch::Receiver<View> {
        self.view.subscribe()
    }

    fn take(&self) -> Controls {
        let (held, pressed) = &mut *self.controls.lock().unwrap_or_else(PoisonError::into_inner);
        std::mem::replace(pressed, held.clone())
    }
}

/// A person at a browser.
#[derive(Default, Deserialize, JsonSchema)]
pub struct PersonConfig {
    /// Their connection's end.
    #[serde(skip)]
    pub seat: Arc<Seat>,
    #[serde(skip)]
    inference: Prepared<Maker<dyn Inference>>,
}

/// The role of a person. On the green side it is a reporter, which files what the person brings into view.
pub struct Person {
    seat: Arc<Seat>,
    liaison: Liaison,
    view: View,
}

impl Role for Person {
    type Config = PersonConfig;

    fn prepare(config: &mut PersonConfig, setup: &mut Setup) -> Result<(), Problem> {
        config.inference.set(setup.inference());
        Ok(())
    }

    fn new(config: &PersonConfig) -> Self {
        Self {
            seat: config.seat.clone(),
            liaison: Liaison::new(config.inference.get()()),
            view: View::default(),
        }
    }

    fn routes(routes: &mut Routes<Self>) {
        routes.on::<Assign>().sends::<Report>().sends::<Status>().sends::<Callout>();
    }

    fn step(&mut self, cx: &mut Context) {
        let (controls, percept) = (self.seat.take(), cx.percept());
        percept.body.iter().for_each(|body| steer(&controls, body, cx));
        if cx.me().side == Side::Green {
            for claim in self.liaison.notice(cx) {
                let by = claim.player.map(|player| format!(", by {player}")).unwrap_or_default();
                let kind = cx.setting().stage.rulebook.call(claim.kind);
                self.view.filed.push(format!("{} {} {kind}{by}", percept.time, claim.subject));
                self.view.filed.drain(..self.view.filed.len().saturating_sub(5));
                cx.report(claim);
            }
        }
        self.liaison.call_in(cx, self.view.assignment.unwrap_or_default());
        self.view.percept.clone_from(percept);
        self.seat.view.send_replace(self.view.clone());
    }

    fn explain(&self, _: &Context) -> Thoughts {
        Thoughts::doing("whatever a person wishes")
    }
}

impl On<Assign> for Person {
    fn on(&mut self, order: &Assign, _: AgentId, _: &mut Context) {
        self.view.assignment = Some(order.assignment);
    }
}

fn steer(controls: &Controls, body: &OwnBody, cx: &mut Context) {
    let (percept, stage) = (cx.percept(), &cx.setting().stage);
    let facing = controls
        .facing
        .filter(|angle| angle.is_finite())
        .map_or(body.facing, |angle| Vec2::from_angle(angle).extend(0.0));
    let [forwards, right] = controls.movement.map(|share| share.clamp(-1.0, 1.0));
    cx.look_along(facing);
    // `y` runs down the map, so the right hand is a turn from `x` towards it.
    cx.move_along(facing * forwards + Vec3::Z.cross(facing) * right);
    if controls.walk {
        cx.walk();
    }
    if controls.jump {
        cx.jump();
    }
    if let Some(held) = controls.weapon.and_then(|place| percept.weapons.get(place)) {
        cx.wield(held.name);
    }
    if controls.fire && !percept.weapons.is_empty() {
        let ahead = percept
            .sightings
            .iter()
            .find(|other| other.offset.with_z(0.0).normalize_or_zero().dot(facing) >= LINED_UP);
        let (metres, rise) = ahead
            .map_or((stage.physics.sight, 0.0), |other| (other.offset.truncate().length(), other.offset.z));
        cx.fire_at(body.position + facing * metres + Vec3::Z * rise + Body::CHEST);
    }
    if controls.r#use {
        outsider::use_nearest(cx);
    }
    cx.action_mut().say.clone_from(&controls.say);
}
