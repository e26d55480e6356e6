//! Turns a client's commands to move, turn and shoot into the body's action in each tick.
//!
//! A Gamebots command lasts until it is replaced, whereas an action lasts one tick, so the commands in force are
//! kept here.

use std::f32::consts::{FRAC_PI_4, PI, TAU};

use glam::{Vec2, Vec3};
use greenroom_agents::outsider;
use greenroom_agents::runtime::Context;
use greenroom_world::bodies::Body;
use greenroom_world::{Name, OwnBody, Span};

use super::classes::qualified_class;
use super::command::{Aim, Command, Outcome};
use super::ids::FEET_TO_MIDDLE;
use super::view::{BotView, Target};
use super::wire::Rotation;

/// A body that is this near to its destination has arrived.
const ARRIVED_METRES: f32 = 0.001;
/// How far `INCH` walks.
const INCH_METRES: f32 = 1.0;
/// How far a body can turn in a tick.
const RADIANS_PER_TICK: f32 = FRAC_PI_4;
/// Just short of straight up or down, where the tangent is infinite.
const MAX_PITCH_RADIANS: f32 = 1.5;

/// The commands that are in force.
#[derive(Default)]
pub(super) struct Controller {
    destination: Option<Destination>,
    facing: Facing,
    /// Bodies always face level, so this only aims a shot that has no target.
    pub(super) pitch: f32,
    /// The `SHOOT` that has not been stopped.
    shooting: Option<ResolvedAim>,
    /// A `SHOOT` since the last tick. It fires once even if `STOPSHOOT` has followed it.
    pending_shot: Option<ResolvedAim>,
    is_walking: bool,
    is_using: bool,
    pending_jump: bool,
    pending_weapon: Option<Name>,
}

#[derive(Clone, Copy)]
struct Destination {
    target: Target,
    last_seen_at: Vec3,
    is_inching: bool,
}

#[derive(Clone, Copy, Default)]
enum Facing {
    /// The way that the body is moving.
    #[default]
    Ahead,
    Direction(Vec3),
    Target(Target),
    /// Turning, with so many radians still to go.
    Turning(f32),
}

/// An [`Aim`] in the world's terms. The target is `None` if it was not in sight.
#[derive(Clone, Copy)]
struct ResolvedAim {
    target: Option<Target>,
    position: Option<Vec3>,
}

impl ResolvedAim {
    fn new(aim: &Aim, view: &BotView) -> Self {
        Self {
            target: aim.target.as_deref().and_then(|id| view.find(id)),
            position: aim.location.map(|location| view.ids.position(location)),
        }
    }
}

impl Controller {
    /// Puts a command in force.
    pub(super) fn execute(&mut self, command: Command, view: &BotView) -> Outcome {
        if let Command::SetWalk(is_walking) = command {
            self.is_walking = is_walking;
            return Ok(());
        }
        let body = view.percept.body.ok_or("the bot is dead")?;
        match command {
            Command::Stop => self.start_moving(None, Facing::Ahead),
            Command::Jump => self.pending_jump = true,
            Command::Use => self.is_using = true,
            Command::Inch => {
                let ahead = Destination::at(body.position + body.facing * INCH_METRES);
                self.destination = Some(Destination { is_inching: true, ..ahead });
            }
            Command::RunTo(aim) => self.run_to(ResolvedAim::new(&aim, view), view)?,
            Command::Strafe(aim) => {
                let aim = ResolvedAim::new(&aim, view);
                let position = aim.position.ok_or("it has no valid Location")?;
                let facing = aim.target.map_or(Facing::Ahead, Facing::Target);
                self.start_moving(Some(Destination::at(position)), facing);
            }
            Command::TurnTo(aim, rotation) => {
                self.turn_to(ResolvedAim::new(&aim, view), rotation, &body, view)?
            }
            Command::Rotate { radians, is_vertical: true } => self.set_pitch(self.pitch + radians),
            Command::Rotate { radians, is_vertical: false } => {
                let remaining = if let Facing::Turning(remaining) = self.facing { remaining } else { 0.0 };
                self.facing = Facing::Turning((remaining + radians) % TAU);
            }
            Command::Shoot(aim) => {
                self.shooting = Some(ResolvedAim::new(&aim, view));
                self.pending_shot = self.shooting;
                self.is_using = false;
            }
            Command::StopShoot => self.shooting = None,
            Command::ChangeWeapon(id) => {
                self.pending_weapon = Some(find_weapon(&id, view).ok_or("the bot has no such weapon")?);
            }
            _ => {}
        }
        Ok(())
    }

    fn start_moving(&mut self, destination: Option<Destination>, facing: Facing) {
        self.destination = destination;
        self.facing = facing;
        self.is_using = false;
    }

    fn run_to(&mut self, aim: ResolvedAim, view: &BotView) -> Outcome {
        let target = aim.target.or(aim.position.map(Target::Position));
        let target = target.ok_or("it has no Target in sight and no valid Location")?;
        let destination =
            view.locate(target).map(|last_seen_at| Destination { target, last_seen_at, is_inching: false });
        self.start_moving(destination, Facing::Ahead);
        self.pitch = 0.0;
        Ok(())
    }

    /// Turns to the target, or else the rotation, or else the location. A rotation of zero comes last, since a
    /// client may send that in place of none.
    fn turn_to(
        &mut self,
        aim: ResolvedAim,
        rotation: Option<Rotation>,
        body: &OwnBody,
        view: &BotView,
    ) -> Outcome {
        let towards = |position| Rotation::along(view.ids.stage.space.offset(body.position, position));
        let by_target = aim.target.and_then(|target| view.locate(target)).map(towards);
        let by_rotation = rotation.filter(|rotation| *rotation != Rotation::ZERO);
        let by_location = aim.position.map(towards);
        let Some(Rotation { pitch, yaw }) = by_target.or(by_rotation).or(by_location).or(rotation) else {
            return Err("it has no Target in sight, and no valid Rotation or Location");
        };
        self.facing = match aim.target {
            Some(target) => Facing::Target(target),
            None => Facing::Direction(Vec2::from_angle(yaw).extend(0.0)),
        };
        let signed_pitch = (pitch + PI).rem_euclid(TAU) - PI;
        self.set_pitch(signed_pitch);
        Ok(())
    }

    fn set_pitch(&mut self, radians: f32) {
        self.pitch = radians.clamp(-MAX_PITCH_RADIANS, MAX_PITCH_RADIANS);
    }

    /// Gives this tick's action. Death cancels every command but `SETWALK`.
    pub(super) fn act(&mut self, view: &BotView, cx: &mut Context) {
        let Some(body) = &cx.percept().body else {
            *self = Self { is_walking: self.is_walking, ..Self::default() };
            return;
        };
        let heading = self.take_step(view, body, cx);
        let direction = self.next_direction(heading, view, body, cx);
        cx.look_along(direction);
        if let Some(aim) = self.pending_shot.take().or(self.shooting)
            && body.weapon.is_some()
        {
            cx.fire_at(self.point_to_shoot(aim, direction, view, body));
        }
        if std::mem::take(&mut self.pending_jump) {
            cx.jump();
        }
        if self.is_using {
            outsider::use_nearest(cx);
        }
        if let Some(weapon) = self.pending_weapon.take() {
            cx.wield(weapon);
        }
    }

    /// Moves towards the destination, and stops exactly on it. Returns the direction of the step, if there is one.
    fn take_step(&mut self, view: &BotView, body: &OwnBody, cx: &mut Context) -> Option<Vec3> {
        let destination = self.destination.as_mut()?;
        if let Some(position) = view.locate(destination.target) {
            destination.last_seen_at = position;
        }
        let offset = cx.space().offset(body.position, destination.last_seen_at).with_z(0.0);
        if offset.length() <= ARRIVED_METRES {
            self.destination = None;
            return None;
        }
        let stride = (body.top_speed * Span::TICK.as_seconds() as f32).max(ARRIVED_METRES);
        cx.move_along((offset / stride).clamp_length_max(1.0));
        if self.is_walking || destination.is_inching {
            cx.walk();
        }
        // A short run can end before the turn that began with it, so the last step's direction is kept.
        if offset.length() <= stride && matches!(self.facing, Facing::Ahead) {
            self.facing = Facing::Direction(offset);
        }
        Some(offset)
    }

    /// The level unit vector along which to look in this tick.
    fn next_direction(
        &mut self,
        heading: Option<Vec3>,
        view: &BotView,
        body: &OwnBody,
        cx: &Context,
    ) -> Vec3 {
        let wanted = match &mut self.facing {
            Facing::Ahead => heading,
            Facing::Direction(direction) => Some(*direction),
            Facing::Target(target) => {
                view.locate(*target).map(|position| cx.space().offset(body.position, position))
            }
            Facing::Turning(remaining) => {
                let turn = remaining.clamp(-RADIANS_PER_TICK, RADIANS_PER_TICK);
                *remaining -= turn;
                Some(body.facing.rotate_z(turn))
            }
        };
        wanted.and_then(|direction| direction.with_z(0.0).try_normalize()).unwrap_or(body.facing)
    }

    /// The target while it is in sight, or else the location, or else a point straight ahead.
    fn point_to_shoot(&self, aim: ResolvedAim, direction: Vec3, view: &BotView, body: &OwnBody) -> Vec3 {
        if let Some(feet) = aim.target.and_then(|target| view.locate(target)) {
            return feet + Body::CHEST;
        }
        if let Some(feet) = aim.position {
            return feet + FEET_TO_MIDDLE;
        }
        let ahead = (direction + Vec3::Z * libm::tanf(self.pitch)) * view.ids.stage.physics.sight;
        body.position + Body::CHEST + ahead
    }
}

impl Destination {
    fn at(position: Vec3) -> Self {
        Self { target: Target::Position(position), last_seen_at: position, is_inching: false }
    }
}

/// The weapon that a `CHANGEWEAPON` means. It may give the weapon's id, its class or its kind, or `best`.
fn find_weapon(id: &str, BotView { ids, percept, .. }: &BotView) -> Option<Name> {
    if id.eq_ignore_ascii_case("best") {
        return outsider::best_weapon(percept, &ids.stage);
    }
    percept.weapons.iter().map(|weapon| weapon.name).find(|&kind| {
        let names = [ids.held_id(kind), qualified_class(kind), kind.to_string()];
        names.iter().any(|name| name.eq_ignore_ascii_case(id))
    })
}
