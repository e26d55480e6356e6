//! How a reporter looks after itself and keeps out of the way (Fielding et al., section 3.1).

use glam::Vec3;
use greenroom_world::{OwnBody, Side, Sighting, Sound, Span, Time, Warning};

use crate::runtime::Context;
use crate::{Navigator, terrain};

/// How near a line of fire is too near.
const LINE_METRES: f32 = 1.5;
const STRIDE_METRES: f32 = 0.8;
const FIRE_LASTS: Span = Span::seconds(1);
/// It goes back to work with this much more health than it fell back at.
const MENDED_BY: f32 = 0.3;

#[derive(Debug, Default)]
pub(super) struct Caution {
    avoids_fire: bool,
    falls_back_at: f32,
    keeps_clear: f32,
    /// The last line of fire that came near: a point on it, its direction, and when.
    fire: Option<(Vec3, Vec3, Time)>,
    /// Where it is falling back to.
    refuge: Option<Vec3>,
    navigator: Navigator,
}

impl Caution {
    pub(super) fn new(avoids_fire: bool, falls_back_at: f32, keeps_clear: f32) -> Self {
        Self { avoids_fire, falls_back_at, keeps_clear, ..Self::default() }
    }

    pub(super) fn is_recovering(&self) -> bool {
        self.refuge.is_some()
    }

    /// Overrules the move that the reporter's job has chosen, where there is cause.
    pub(super) fn step(&mut self, cx: &mut Context) {
        let Some(body) = cx.percept().body else {
            self.refuge = None;
            return;
        };
        self.fall_back(cx, &body);
        let dodge = self.avoids_fire.then(|| self.out_of_fire(cx, &body)).flatten();
        let Some(away) = dodge.or_else(|| self.out_of_the_way(cx)) else { return self.hold_back(cx) };
        let space = cx.space();
        let is_open = |way: &Vec3| space.can_walk(body.position, body.position + *way);
        // It keeps its eyes on its work, or else on the way that it was going.
        cx.look_along(cx.action().look.unwrap_or(body.facing));
        cx.move_along(
            [0.0, 0.8, -0.8].map(|turn| away.rotate_z(turn)).into_iter().find(is_open).unwrap_or_default(),
        );
    }

    fn fall_back(&mut self, cx: &mut Context, body: &OwnBody) {
        // Where wounds do not heal, it would never come back.
        let heals = cx.setting().stage.physics.recovery > 0.0;
        let is_hurt = body.health < self.falls_back_at + if self.is_recovering() { MENDED_BY } else { 0.0 };
        if !heals || !is_hurt || body.health >= 1.0 {
            self.refuge = None;
        } else if let Some(from) = body.hit_from {
            let threat = body.position + from * cx.setting().stage.physics.sight / 2.0;
            let sideways = body.position + from.cross(Vec3::Z) * 4.0;
            self.refuge = Some(terrain::shelter(cx.space(), body.position, threat).unwrap_or(sideways));
        }
        if let Some(refuge) = self.refuge
            && self.navigator.go_to(cx, refuge, 0.6)
        {
            cx.move_along(Vec3::ZERO);
        }
    }

    fn out_of_fire(&mut self, cx: &Context, body: &OwnBody) -> Option<Vec3> {
        let (percept, here) = (cx.percept(), body.position);
        let aside = |origin: Vec3, along: Vec3| (here - origin).with_z(0.0).reject_from_normalized(along);
        let incoming = percept.warnings.iter().find_map(|warning| match *warning {
            Warning::Incoming { from, .. } => Some(from),
            _ => None,
        });
        let felt =
            body.hit_from.or(incoming).and_then(|from| Some((here, from.with_z(0.0).try_normalize()?)));
        let points_here = |shooter: &&Sighting| {
            shooter.is_firing
                && shooter.offset.dot(shooter.facing) < 0.0
                && aside(shooter.position, shooter.facing).length() < LINE_METRES
        };
        let seen =
            percept.sightings.iter().find(points_here).map(|shooter| (shooter.position, shooter.facing));
        // A shot from behind is most likely meant for the player in front.
        let target = percept.sightings.iter().find(|other| other.side != Side::Green);
        let heard = percept.sounds.iter().filter(|sound| sound.kind == Sound::SHOT).find_map(|shot| {
            let along = (target?.position - shot.position).with_z(0.0).try_normalize()?;
            let is_behind = (shot.position - here).dot(body.facing) < 0.0;
            (is_behind && aside(shot.position, along).length() < LINE_METRES)
                .then_some((shot.position, along))
        });
        self.fire =
            seen.or(heard).or(felt).map(|(origin, along)| (origin, along, percept.time)).or(self.fire);
        let (origin, along, _) = self.fire.filter(|(.., time)| percept.time - *time <= FIRE_LASTS)?;
        let aside = aside(origin, along);
        (aside.length() < LINE_METRES).then(|| aside.normalize_or(along.cross(Vec3::Z)))
    }

    /// It waits rather than walk into a player's room, out of which it would only have to step again.
    fn hold_back(&self, cx: &mut Context) {
        let mut near = cx
            .percept()
            .sightings
            .iter()
            .take_while(|other| other.distance < self.keeps_clear + STRIDE_METRES);
        let heading = cx.action().movement;
        if self.keeps_clear > 0.0
            && near.any(|other| other.side != Side::Green && other.offset.dot(heading) > 0.0)
        {
            cx.look_along(cx.action().look.unwrap_or(heading));
            cx.move_along(Vec3::ZERO);
        }
    }

    /// It steps across the path of a player who is coming at it, since it cannot outrun one.
    fn out_of_the_way(&self, cx: &Context) -> Option<Vec3> {
        let mut near = cx.percept().sightings.iter().take_while(|other| other.distance < self.keeps_clear);
        let player = near.find(|other| other.side != Side::Green)?;
        let away = (-player.offset).with_z(0.0).normalize_or(Vec3::X);
        let path = player.velocity.with_z(0.0).try_normalize().filter(|path| path.dot(away) > 0.0);
        Some(path.map_or(away, |path| away.reject_from_normalized(path).normalize_or(path.cross(Vec3::Z))))
    }
}
