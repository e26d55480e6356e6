//! How a reporter keeps safe and out of the players' way (Fielding et al., section 3.1). It retreats to heal,
//! dodges fire and gives way to players. Each is off by default, and overrules the move chosen for its assignment.

use glam::Vec3;
use greenroom_world::{OwnBody, Percept, Side, Sighting, Sound, Span, Time, Warning};

use crate::runtime::Context;
use crate::{Navigator, terrain};

/// A reporter that is nearer than this to a line of fire may be hit.
const LINE_OF_FIRE_METRES: f32 = 1.5;
/// A line of fire is avoided for this long after the last sign of it, since more shots may follow.
const LINE_OF_FIRE_LASTS: Span = Span::seconds(1);
/// The turns that are tried, in order, to find a sidestep that no wall blocks.
const SIDESTEP_TURNS_RADIANS: [f32; 3] = [0.0, 0.8, -0.8];
/// A reporter stops this far short of the distance at which it would have to give way.
const STOPPING_MARGIN_METRES: f32 = 0.8;
/// A reporter goes back to work with this much more health than it fell back at, so that it does not dither.
const RECOVERY_MARGIN: f32 = 0.3;
/// With no cover nearby, a reporter retreats this far across the line of fire.
const SIDEWAYS_RETREAT_METRES: f32 = 4.0;
/// Cover shields only a small spot, so a reporter must get this near to it.
const ARRIVED_METRES: f32 = 0.6;

#[derive(Debug, Default)]
pub(super) struct Safety {
    /// These three are the keys of the same names in the reporter's config.
    avoids_fire: bool,
    falls_back_at: f32,
    keeps_clear: f32,
    /// The last line of fire that came near, and when it did.
    last_fire: Option<(LineOfFire, Time)>,
    /// Where the reporter is retreating to, or waiting to heal.
    refuge: Option<Vec3>,
    navigator: Navigator,
}

#[derive(Debug, Clone, Copy)]
struct LineOfFire {
    /// Any point on the line.
    origin: Vec3,
    /// A level unit vector along the line.
    direction: Vec3,
}

impl Safety {
    pub(super) fn new(avoids_fire: bool, falls_back_at: f32, keeps_clear: f32) -> Self {
        Self { avoids_fire, falls_back_at, keeps_clear, ..Self::default() }
    }

    pub(super) fn is_recovering(&self) -> bool {
        self.refuge.is_some()
    }

    /// Overrules the move that is already in the outbox, where there is cause.
    pub(super) fn step(&mut self, cx: &mut Context) {
        let Some(body) = cx.percept().body else {
            self.refuge = None;
            return;
        };
        self.retreat_if_hurt(cx, &body);
        let escape = self.direction_out_of_fire(cx.percept(), &body);
        match escape.or_else(|| self.direction_to_give_way(cx.percept())) {
            Some(direction) => sidestep(direction, cx, &body),
            None => self.stop_short_of_players(cx),
        }
    }

    fn retreat_if_hurt(&mut self, cx: &mut Context, body: &OwnBody) {
        let physics = &cx.setting().stage.physics;
        // Where wounds do not heal, a reporter that retreated would never come back.
        let wounds_heal = physics.recovery > 0.0;
        let margin = if self.is_recovering() { RECOVERY_MARGIN } else { 0.0 };
        let is_hurt = body.health < self.falls_back_at + margin;
        if !wounds_heal || !is_hurt || body.health >= 1.0 {
            self.refuge = None;
        } else if let Some(hit_from) = body.hit_from {
            // Only the shooter's direction is known, so it is taken to be at half the range of sight.
            let shooter = body.position + hit_from * physics.sight / 2.0;
            let sideways = body.position + hit_from.cross(Vec3::Z) * SIDEWAYS_RETREAT_METRES;
            self.refuge = Some(terrain::shelter(cx.space(), body.position, shooter).unwrap_or(sideways));
        }
        if let Some(refuge) = self.refuge {
            let has_arrived = self.navigator.go_to(cx, refuge, ARRIVED_METRES);
            if has_arrived {
                cx.move_along(Vec3::ZERO);
            }
        }
    }

    /// The shortest way off the latest line of fire, if the reporter is on it.
    fn direction_out_of_fire(&mut self, percept: &Percept, body: &OwnBody) -> Option<Vec3> {
        if !self.avoids_fire {
            return None;
        }
        let noticed = LineOfFire::seen(percept, body)
            .or_else(|| LineOfFire::heard(percept, body))
            .or_else(|| LineOfFire::felt(percept, body));
        if let Some(line) = noticed {
            self.last_fire = Some((line, percept.time));
        }
        let (line, noticed_at) = self.last_fire?;
        if percept.time - noticed_at > LINE_OF_FIRE_LASTS || !line.passes_near(body.position) {
            return None;
        }
        Some(line.offset_to(body.position).normalize_or(line.direction.cross(Vec3::Z)))
    }

    /// The way to step from the nearest player, if that one is too near.
    fn direction_to_give_way(&self, percept: &Percept) -> Option<Vec3> {
        let player = players_within(self.keeps_clear, percept).next()?;
        let away = (-player.offset).with_z(0.0).normalize_or(Vec3::X);
        // A reporter cannot outrun a player who is coming at it, so it steps across that player's path.
        if let Some(path) = player.velocity.with_z(0.0).try_normalize()
            && path.dot(away) > 0.0
        {
            return Some(away.reject_from_normalized(path).normalize_or(path.cross(Vec3::Z)));
        }
        Some(away)
    }

    /// Waits rather than walk so near to a player that the reporter would only have to give way again.
    fn stop_short_of_players(&self, cx: &mut Context) {
        let heading = cx.action().movement;
        let mut near = players_within(self.keeps_clear + STOPPING_MARGIN_METRES, cx.percept());
        if self.keeps_clear > 0.0 && near.any(|player| player.offset.dot(heading) > 0.0) {
            cx.look_along(cx.action().look.unwrap_or(heading));
            cx.move_along(Vec3::ZERO);
        }
    }
}

impl LineOfFire {
    /// The line of a shooter in sight who is firing towards the reporter.
    fn seen(percept: &Percept, body: &OwnBody) -> Option<Self> {
        percept
            .sightings
            .iter()
            .filter(|other| other.is_firing && other.offset.dot(other.facing) < 0.0)
            .map(|shooter| Self { origin: shooter.position, direction: shooter.facing })
            .find(|line| line.passes_near(body.position))
    }

    /// The line of a shot heard from behind, which is most likely meant for the nearest player in front.
    fn heard(percept: &Percept, body: &OwnBody) -> Option<Self> {
        let target = percept.sightings.iter().find(|other| other.side != Side::Green)?;
        for shot in percept.sounds.iter().filter(|sound| sound.kind == Sound::SHOT) {
            let Some(direction) = (target.position - shot.position).with_z(0.0).try_normalize() else {
                continue;
            };
            let line = Self { origin: shot.position, direction };
            let is_behind = (shot.position - body.position).dot(body.facing) < 0.0;
            if is_behind && line.passes_near(body.position) {
                return Some(line);
            }
        }
        None
    }

    /// The line of a shot that has hit the reporter, or that it is warned is coming.
    fn felt(percept: &Percept, body: &OwnBody) -> Option<Self> {
        let incoming = percept.warnings.iter().find_map(|warning| match *warning {
            Warning::Incoming { from, .. } => Some(from),
            _ => None,
        });
        let from = body.hit_from.or(incoming)?;
        Some(Self { origin: body.position, direction: from.with_z(0.0).try_normalize()? })
    }

    /// The level, perpendicular offset from the line to a position.
    fn offset_to(&self, position: Vec3) -> Vec3 {
        (position - self.origin).with_z(0.0).reject_from_normalized(self.direction)
    }

    fn passes_near(&self, position: Vec3) -> bool {
        self.offset_to(position).length() < LINE_OF_FIRE_METRES
    }
}

/// Moves in about this direction, or stands still if walls block it.
fn sidestep(direction: Vec3, cx: &mut Context, body: &OwnBody) {
    let space = cx.space();
    let open_direction = SIDESTEP_TURNS_RADIANS
        .into_iter()
        .map(|turn| direction.rotate_z(turn))
        .find(|&step| space.can_walk(body.position, body.position + step));
    // The reporter keeps its eyes on its work, or else on the way that it was going.
    cx.look_along(cx.action().look.unwrap_or(body.facing));
    cx.move_along(open_direction.unwrap_or(Vec3::ZERO));
}

/// The players in sight that are nearer than `metres`, nearest first.
fn players_within(metres: f32, percept: &Percept) -> impl Iterator<Item = &Sighting> {
    let near = percept.sightings.iter().take_while(move |other| other.distance < metres);
    near.filter(|other| other.side != Side::Green)
}
