//! A body that a person steers. The run never waits for them: each tick takes their latest controls.

use std::sync::{Arc, Mutex, PoisonError};

use glam::{Vec2, Vec3};
use greenroom_world::bodies::Body;
use greenroom_world::{AgentId, Name, OwnBody, Percept, Problem, Side, Span, Time, Utterance};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;

use crate::messages::{Assign, Assignment, Callout, Report, Status};
use crate::participant::Task;
use crate::reporter::Inference;
use crate::runtime::{Context, Maker, Offer, On, Prepared, Role, Routes, Setup, Thoughts};

const CALL_EVERY: Span = Span::seconds(1);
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
    inference: Box<dyn Inference>,
    view: View,
    call_at: Time,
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
            inference: config.inference.get()(),
            view: View::default(),
            call_at: Time::START,
        }
    }

    fn routes(routes: &mut Routes<Self>) {
        routes.on::<Assign>().sends::<Report>().sends::<Status>().sends::<Callout>();
    }

    fn step(&mut self, cx: &mut Context) {
        let (controls, percept) = (self.seat.take(), cx.percept());
        percept.body.iter().for_each(|body| steer(&controls, body, cx));
        let is_calling = cx.time() >= self.call_at;
        self.call_at = if is_calling { cx.time() + CALL_EVERY } else { self.call_at };
        if cx.me().side == Side::Green {
            self.report(is_calling, cx);
        } else if is_calling {
            let (players, rulebook) =
                (cx.directory().offering(Offer::PARTICIPANT), &cx.setting().stage.rulebook);
            let allies = players.iter().filter(|player| rulebook.are_allies(player.side, cx.me().side));
            let position = percept.body.map(|body| body.position);
            let callout = Callout { position, task: Task::Roam, target: None, foe: None, traces: Vec::new() };
            cx.send_all(allies.map(|player| player.id).collect::<Vec<_>>(), callout);
        }
        self.view.percept.clone_from(percept);
        self.seat.view.send_replace(self.view.clone());
    }

    fn explain(&self, _: &Context) -> Thoughts {
        Thoughts::doing("whatever a person wishes")
    }
}

impl Person {
    fn report(&mut self, is_calling: bool, cx: &mut Context) {
        let (percept, stage, mut claims) = (cx.percept(), &cx.setting().stage, Vec::new());
        if percept.body.is_none() {
            self.inference.forget();
        }
        self.inference.observe(percept, stage, &mut claims);
        for claim in claims {
            let by = claim.player.map(|player| format!(", by {player}")).unwrap_or_default();
            self.view.filed.push(format!(
                "{} {} {}{by}",
                percept.time,
                claim.subject,
                stage.rulebook.call(claim.kind)
            ));
            self.view.filed.drain(..self.view.filed.len().saturating_sub(5));
            cx.report(claim);
        }
        if is_calling {
            let assigned = self.view.assignment.unwrap_or_default();
            let position = percept.body.map(|body| body.position);
            cx.send_all(cx.editor(), Status { position, assigned, doing: assigned, ..Status::default() });
        }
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
    if let Some((verb, target)) = controls.r#use.then(|| deed(percept, body, cx)).flatten() {
        cx.use_verb(verb, target);
    }
    cx.outbox.action.say.clone_from(&controls.say);
}

/// The nearest thing that one of its side's objectives has a verb for, or else the game's first verb on the nearest body.
fn deed(percept: &Percept, body: &OwnBody, cx: &Context) -> Option<(Name, Name)> {
    let rulebook = &cx.setting().stage.rulebook;
    let in_force = rulebook.objectives.iter().filter(|own| {
        own.side == body.side
            && own.phase.is_none_or(|name| percept.phase.is_some_and(|phase| phase.name == name))
    });
    let uses = in_force.filter_map(|objective| match objective.goal {
        greenroom_world::games::Goal::Use { verb, object, .. } => {
            Some((percept.object(object)?.position.distance(body.position), verb, object))
        }
        _ => None,
    });
    let nearest = uses.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, verb, object)| (verb, object));
    nearest.or_else(|| Some((rulebook.verbs.first()?.name, percept.nearest_known()?.name())))
}
