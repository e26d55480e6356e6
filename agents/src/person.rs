//! A body that a person steers. The run never waits for them: each tick takes their latest controls.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use glam::{Vec2, Vec3};
use greenroom_ontology::Advert;
use greenroom_world::bodies::Body;
use greenroom_world::{AgentId, OwnBody, Percept, Problem, Scene, Side, Sighting, Utterance};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;

use crate::messages::{Advertise, Assign, Assignment, Callout, Dismiss, Invite, Report, Status};
use crate::outsider::{self, Liaison, Reply, TeamView, Volunteer};
use crate::reporter::Inference;
use crate::runtime::{Context, Maker, On, Prepared, Role, Routes, Setup, Thoughts};
use crate::{Membership, Teammate};

/// A person aims only left and right, so a shot is raised or lowered to a body that is nearly straight ahead.
/// This is the cosine of the widest angle at which that is done, about 4 degrees.
const AIM_ASSIST_COSINE: f32 = 0.997;
/// A person who reports is shown this many of their latest reports.
const REPORTS_SHOWN: usize = 5;
/// A body says one line in a tick. This many can wait their turn, and the page sends no more until some are said.
const MAX_WAITING_LINES: usize = 5;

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
    /// The weapon to switch to, as an index into those that the body holds.
    weapon: Option<usize>,
    say: Option<Utterance>,
    /// The answer to an invitation.
    reply: Option<Reply>,
}

/// What a person is shown.
#[derive(Debug, Clone, Default, Serialize)]
pub struct View {
    percept: Percept,
    /// A reporter's job.
    assignment: Option<Assignment>,
    /// What a reporter has filed, newest last.
    filed: Vec<String>,
    /// A player's invitation and team.
    teams: TeamView,
    /// The latest lines that the person has typed, newest last.
    lines: VecDeque<TypedLine>,
    shots: Shots,
}

/// A person's own shots, which no percept has.
#[derive(Debug, Clone, Default, Serialize)]
struct Shots {
    /// How many they have fired in all, and how many of those have hit a body.
    fired: u32,
    hit: u32,
    /// Where their projectiles are.
    in_flight: Vec<Vec3>,
}

/// What came of a line of chat. A body does not hear its own.
#[derive(Debug, Clone, Serialize)]
struct TypedLine {
    /// It counts from 1, so that a page that misses a view can tell which lines are new.
    number: u64,
    text: Arc<str>,
    /// False if the person had no living body to say it with.
    is_said: bool,
}

/// The state that a person's connection shares with their agent: controls go in, and views come out.
#[derive(Debug, Default)]
pub struct Seat {
    input: Mutex<Input>,
    view: watch::Sender<Option<View>>,
}

#[derive(Debug, Default)]
struct Input {
    /// What is held down now.
    held: Controls,
    /// What the next tick will get. It keeps a press that was released again before the tick.
    pending: Controls,
    /// The lines that have yet to be said.
    lines: VecDeque<Utterance>,
    shots: Shots,
}

impl Seat {
    /// Takes the latest controls.
    pub fn press(&self, mut latest: Controls) {
        let mut input = self.input();
        if let Some(line) = latest.say.take()
            && input.lines.len() < MAX_WAITING_LINES
        {
            input.lines.push_back(line);
        }
        let earlier = std::mem::take(&mut input.pending);
        input.pending = Controls {
            jump: earlier.jump || latest.jump,
            fire: earlier.fire || latest.fire,
            weapon: latest.weapon.or(earlier.weapon),
            reply: latest.reply.or(earlier.reply),
            ..latest.clone()
        };
        // A change of weapon and a reply happen once, and cannot be held down.
        input.held = Controls { weapon: None, reply: None, ..latest };
    }

    /// Lets go of every control, as for a person who can no longer be heard.
    pub fn release(&self) {
        self.press(Controls::default());
    }

    /// Notes the shots of the seat's body after a tick, for the next view.
    pub fn note_shots(&self, person: AgentId, scene: &Scene) {
        let shots = &mut self.input().shots;
        if let Some(body) = scene.body(person) {
            shots.fired += u32::from(body.is_firing);
            shots.hit += u32::from(body.struck.is_some());
        }
        let own = scene.projectiles.iter().filter(|projectile| projectile.shooter == person);
        shots.in_flight = own.map(|projectile| projectile.position).collect();
    }

    /// Subscribes to the view, which is replaced in each tick. There is none before the first.
    pub fn watch(&self) -> watch::Receiver<Option<View>> {
        self.view.subscribe()
    }

    /// The controls for this tick.
    fn take_controls(&self) -> Controls {
        let mut input = self.input();
        let held = input.held.clone();
        Controls { say: input.lines.pop_front(), ..std::mem::replace(&mut input.pending, held) }
    }

    fn input(&self) -> MutexGuard<'_, Input> {
        self.input.lock().unwrap_or_else(PoisonError::into_inner)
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
        let volunteer = Volunteer::new(Advert::default(), Advertise::MAX_ANSWER_TIME);
        Self {
            seat: config.seat.clone(),
            liaison: Liaison::new(config.inference.get()(), volunteer),
            view: View::default(),
        }
    }

    fn routes(routes: &mut Routes<Self>) {
        routes.on::<Assign>().sends::<Report>().sends::<Status>().sends::<Callout>();
        routes.sends::<Advertise>().teams();
    }

    fn step(&mut self, cx: &mut Context) {
        let controls = self.seat.take_controls();
        let percept = cx.percept();
        if let Some(body) = &percept.body {
            steer(&controls, body, cx);
        }
        if let Some(line) = controls.say {
            self.note_line(line, percept.body.is_some());
        }
        self.view.shots.clone_from(&self.seat.input().shots);
        if cx.me().side == Side::Green {
            self.file_reports(cx);
        }
        self.liaison.announce_position(cx, self.view.assignment.unwrap_or_default());
        if let Some(reply) = controls.reply {
            // A key that is pressed with nothing to answer does nothing.
            let _ = self.liaison.volunteer.reply(reply, cx);
        }
        self.liaison.inform_mediator(cx);
        self.view.teams = self.liaison.volunteer.view(cx);
        self.view.percept.clone_from(percept);
        self.seat.view.send_replace(Some(self.view.clone()));
    }

    fn explain(&self, _: &Context) -> Thoughts {
        Thoughts::doing("whatever a person wishes")
    }
}

impl Person {
    fn note_line(&mut self, line: Utterance, is_said: bool) {
        let lines = &mut self.view.lines;
        let number = lines.back().map_or(1, |last| last.number + 1);
        lines.push_back(TypedLine { number, text: line.text, is_said });
        if lines.len() > MAX_WAITING_LINES {
            lines.pop_front();
        }
    }

    /// Reports the events that the person has brought into view, and shows them what was filed.
    fn file_reports(&mut self, cx: &mut Context) {
        for claim in self.liaison.notice(cx) {
            let by = claim.player.map(|player| format!(", by {player}")).unwrap_or_default();
            let kind = cx.setting().stage.rulebook.call(claim.kind);
            self.view.filed.push(format!("{} {} {kind}{by}", cx.percept().time, claim.subject));
            if self.view.filed.len() > REPORTS_SHOWN {
                self.view.filed.remove(0);
            }
            tracing::debug!(kind = %claim.kind, subject = %claim.subject, "reports what the person has seen");
            cx.report(claim);
        }
    }
}

impl Teammate for Person {
    fn membership(&mut self) -> &mut Membership {
        &mut self.liaison.volunteer.membership
    }

    fn invited(&mut self, invite: &Invite, mediator: AgentId, cx: &mut Context) {
        self.liaison.volunteer.invited(invite, mediator, cx);
    }

    fn dismissed(&mut self, dismiss: &Dismiss, mediator: AgentId, _: &mut Context) {
        self.liaison.volunteer.dismissed(dismiss, mediator);
    }
}

impl On<Assign> for Person {
    fn on(&mut self, order: &Assign, _: AgentId, _: &mut Context) {
        self.view.assignment = Some(order.assignment);
    }
}

/// Turns the controls into this tick's action.
fn steer(controls: &Controls, body: &OwnBody, cx: &mut Context) {
    let percept = cx.percept();
    let facing = match controls.facing {
        Some(angle) if angle.is_finite() => Vec2::from_angle(angle).extend(0.0),
        _ => body.facing,
    };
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
    if let Some(held) = controls.weapon.and_then(|index| percept.weapons.get(index)) {
        cx.wield(held.name);
    }
    if controls.fire && !percept.weapons.is_empty() {
        cx.fire_at(aim(body, facing, cx));
    }
    if controls.r#use {
        outsider::use_nearest(cx);
    }
    cx.action_mut().say.clone_from(&controls.say);
}

/// The point to fire at: straight ahead, at the height of the nearest body in that direction.
fn aim(body: &OwnBody, facing: Vec3, cx: &Context) -> Vec3 {
    let is_ahead =
        |other: &&Sighting| other.offset.with_z(0.0).normalize_or_zero().dot(facing) >= AIM_ASSIST_COSINE;
    let target = cx.percept().sightings.iter().find(is_ahead);
    let metres = target.map_or(cx.setting().stage.physics.sight, |target| target.offset.truncate().length());
    let rise = target.map_or(0.0, |target| target.offset.z);
    body.position + facing * metres + Vec3::Z * rise + Body::CHEST
}
