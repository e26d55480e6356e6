//! The commands that last until they are replaced, and the action that they make in each tick.

use std::f32::consts::{FRAC_PI_4, PI, TAU};

use glam::{Vec2, Vec3};
use greenroom_agents::outsider;
use greenroom_agents::runtime::Context;
use greenroom_world::bodies::Body;
use greenroom_world::{Name, OwnBody, Span};

use super::atlas;
use super::atlas::MIDDLE;
use super::command::{Aim, Command};
use super::outlook::{Outlook, Target};
use super::wire::Rotation;

const ARRIVED_METRES: f32 = 0.001;
const INCH_METRES: f32 = 1.0;
/// As far as a body turns in a tick.
const TURN_PER_TICK: f32 = FRAC_PI_4;
const STEEPEST: f32 = 1.5;

#[derive(Default)]
pub(super) struct Pilot {
    course: Option<Course>,
    gaze: Gaze,
    /// Bodies face level, so only a shot straight ahead heeds this.
    pub(super) pitch: f32,
    trigger: Option<Mark>,
    /// A `SHOOT` since the last tick, which counts even if it has been stopped.
    pulled: Option<Mark>,
    walks: bool,
    jumps: bool,
    uses: bool,
    weapon: Option<Name>,
}

#[derive(Clone, Copy)]
struct Course {
    /// Where the target was last seen.
    place: Vec3,
    target: Target,
    is_inching: bool,
}

#[derive(Clone, Copy, Default)]
enum Gaze {
    /// Where it is going, and once there, the way that it came.
    #[default]
    Ahead,
    Along(Vec3),
    At(Target),
    /// The angle that is left to turn.
    Turning(f32),
}

/// What to shoot at: a target while it is in sight, or else a place, or else straight ahead.
#[derive(Clone, Copy)]
struct Mark {
    target: Option<Target>,
    place: Option<Vec3>,
}

impl Pilot {
    /// Says why, if the command comes to nothing.
    pub(super) fn obey(&mut self, command: Command, outlook: &Outlook) -> Result<(), &'static str> {
        let mark = |aim: &Aim| Mark {
            target: aim.target.as_deref().and_then(|id| outlook.find(id)),
            place: aim.location.map(|location| outlook.atlas.feet(location)),
        };
        let course = |target| Some(Course { place: outlook.locate(target)?, target, is_inching: false });
        if let Command::SetWalk(walks) = command {
            self.walks = walks;
            return Ok(());
        }
        let body = outlook.percept.body.ok_or("the bot is dead")?;
        match command {
            Command::Stop => (self.course, self.gaze, self.uses) = (None, Gaze::Ahead, false),
            Command::Jump => self.jumps = true,
            Command::Use => self.uses = true,
            Command::Inch => {
                let ahead = course(Target::Place(body.position + body.facing * INCH_METRES));
                self.course = ahead.map(|course| Course { is_inching: true, ..course });
            }
            Command::RunTo(aim) => {
                let Mark { target, place } = mark(&aim);
                let goal = target
                    .or(place.map(Target::Place))
                    .ok_or("it has no Target in sight and no valid Location")?;
                (self.course, self.gaze, self.pitch, self.uses) = (course(goal), Gaze::Ahead, 0.0, false);
            }
            Command::Strafe(aim) => {
                let Mark { target, place } = mark(&aim);
                self.course = course(Target::Place(place.ok_or("it has no valid Location")?));
                (self.gaze, self.uses) = (target.map_or(Gaze::Ahead, Gaze::At), false);
            }
            Command::TurnTo(aim, rotation) => {
                let Mark { target, place } = mark(&aim);
                let towards = |place| Rotation::along(outlook.atlas.stage.space.offset(body.position, place));
                let is_zero = rotation == Some(Rotation { pitch: 0.0, yaw: 0.0 });
                let by_target = target.and_then(|target| outlook.locate(target)).map(towards);
                let wanted = by_target.or(rotation.filter(|_| !is_zero)).or(place.map(towards)).or(rotation);
                let Rotation { pitch, yaw } =
                    wanted.ok_or("it has no Target in sight, and no valid Rotation or Location")?;
                self.gaze = target.map_or(Gaze::Along(Vec2::from_angle(yaw).extend(0.0)), Gaze::At);
                self.pitch = ((pitch + PI).rem_euclid(TAU) - PI).clamp(-STEEPEST, STEEPEST);
            }
            Command::Rotate { radians, is_vertical: true } => {
                self.pitch = (self.pitch + radians).clamp(-STEEPEST, STEEPEST)
            }
            Command::Rotate { radians, .. } => {
                let left = if let Gaze::Turning(left) = self.gaze { left } else { 0.0 };
                self.gaze = Gaze::Turning((left + radians) % TAU);
            }
            Command::Shoot(aim) => {
                (self.trigger, self.pulled, self.uses) = (Some(mark(&aim)), Some(mark(&aim)), false)
            }
            Command::StopShoot => self.trigger = None,
            Command::ChangeWeapon(id) => {
                self.weapon = Some(weapon(&id, outlook).ok_or("the bot has no such weapon")?)
            }
            _ => {}
        }
        Ok(())
    }

    pub(super) fn steer(&mut self, outlook: &Outlook, cx: &mut Context) {
        let Some(body) = &cx.percept().body else {
            *self = Self { walks: self.walks, ..Self::default() };
            return;
        };
        let heading = self.travel(outlook, body, cx);
        let look = match &mut self.gaze {
            Gaze::Ahead => heading,
            Gaze::Along(direction) => Some(*direction),
            Gaze::At(target) => outlook.locate(*target).map(|place| cx.space().offset(body.position, place)),
            Gaze::Turning(left) => {
                let turn = left.clamp(-TURN_PER_TICK, TURN_PER_TICK);
                *left -= turn;
                Some(body.facing.rotate_z(turn))
            }
        };
        let look = look.and_then(|look| look.with_z(0.0).try_normalize()).unwrap_or(body.facing);
        cx.look_along(look);
        if let Some(Mark { target, place }) =
            self.pulled.take().or(self.trigger).filter(|_| body.weapon.is_some())
        {
            let chest = target.and_then(|target| outlook.locate(target)).map(|feet| feet + Body::CHEST);
            let ahead = (look + Vec3::Z * libm::tanf(self.pitch)) * outlook.atlas.stage.physics.sight;
            cx.fire_at(
                chest.or(place.map(|feet| feet + MIDDLE)).unwrap_or(body.position + Body::CHEST + ahead),
            );
        }
        if std::mem::take(&mut self.jumps) {
            cx.jump();
        }
        if self.uses {
            outsider::use_nearest(cx);
        }
        self.weapon.take().into_iter().for_each(|weapon| cx.wield(weapon));
    }

    /// Takes a step that ends exactly on the goal if that is near, and gives its direction.
    fn travel(&mut self, outlook: &Outlook, body: &OwnBody, cx: &mut Context) -> Option<Vec3> {
        let course = self.course.as_mut()?;
        course.place = outlook.locate(course.target).unwrap_or(course.place);
        let offset = cx.space().offset(body.position, course.place).with_z(0.0);
        let stride = (body.top_speed * Span::TICK.as_seconds() as f32).max(ARRIVED_METRES);
        if offset.length() <= ARRIVED_METRES {
            self.course = None;
            return None;
        }
        cx.move_along((offset / stride).clamp_length_max(1.0));
        if self.walks || course.is_inching {
            cx.walk();
        }
        // A short run can end before the turn that began with it.
        if offset.length() <= stride && matches!(self.gaze, Gaze::Ahead) {
            self.gaze = Gaze::Along(offset);
        }
        Some(offset)
    }
}

fn weapon(id: &str, Outlook { atlas, percept, .. }: &Outlook) -> Option<Name> {
    if id.eq_ignore_ascii_case("best") {
        return outsider::best_weapon(percept, &atlas.stage);
    }
    let names = |kind: Name| [atlas.held_id(kind), atlas::class(kind), kind.to_string()];
    percept
        .weapons
        .iter()
        .map(|held| held.name)
        .find(|&kind| names(kind).iter().any(|name| name.eq_ignore_ascii_case(id)))
}
