//! Hearing: sounds, footsteps and chat. All of them pass through walls.

use glam::Vec3;

use super::view::View;
use crate::bodies::{Body, Gait, Physics};
use crate::chat::{Channel, Remark};
use crate::name::Name;
use crate::neighbours::Grid;
use crate::percept::Percept;
use crate::side::Side;
use crate::sound::Sound;

/// Steps, jumps and pick-ups carry this share of the distance that a shot does.
const FAINT_SHARE: f32 = 1.0 / 3.0;

/// How far a faint sound carries, in metres.
pub(super) fn faint_range(physics: &Physics) -> f32 {
    physics.hearing * FAINT_SHARE
}

impl View<'_> {
    /// Adds the sounds of the last tick that carry this far, but for the viewer's own.
    pub(super) fn hear_sounds(&self, percept: &mut Percept) {
        let Self { scene, viewer, .. } = self;
        let loud_range = scene.physics.hearing;
        Grid::visit_in_order(&scene.sound_grid, &scene.sounds, viewer.position, loud_range, |sound| {
            let offset = self.offset_to(sound.position);
            let is_faint = sound.kind == Sound::JUMP || sound.kind == Sound::PICK_UP;
            let range = if is_faint { faint_range(&scene.physics) } else { loud_range };
            if offset.length() <= range && sound.maker != Some(viewer.id) {
                percept.sounds.push(self.as_heard(sound.kind, sound.position, offset));
            }
        });
    }

    /// Adds the footsteps of players nearby who are running and are not allies.
    pub(super) fn hear_steps(&self, percept: &mut Percept) {
        let range = faint_range(&self.scene.physics);
        for other in self.neighbourhood.bodies.iter().filter(|other| other.offset.length() <= range) {
            let Body { side, gait, position, .. } = self.scene.bodies[other.index];
            let is_stranger = side != Side::Green && !self.stage.rulebook.are_allies(self.viewer.side, side);
            if is_stranger && matches!(gait, Gait::Run | Gait::Strafe) {
                percept.sounds.push(self.as_heard(Sound::STEP, position, other.offset.into()));
            }
        }
    }

    /// Adds what was said within earshot, and what allies said on their side's channel anywhere.
    pub(super) fn hear_chat(&self, percept: &mut Percept) {
        for remark in self.scene.chat.iter().filter(|remark| remark.speaker != self.viewer.id) {
            let place = self.place_within_earshot(remark);
            let is_for_own_side = remark.channel == Channel::Side
                && self.stage.rulebook.are_allies(self.viewer.side, remark.side);
            if place.is_some() || is_for_own_side {
                percept.chat.push(Remark { place, ..remark.clone() });
            }
        }
    }

    /// Where a remark seems to come from, or `None` if it was made out of earshot.
    fn place_within_earshot(&self, remark: &Remark) -> Option<Vec3> {
        let place = remark.place?;
        let offset = self.offset_to(place);
        let is_within_earshot = offset.length() <= self.scene.physics.earshot;
        is_within_earshot.then(|| place + self.position_error(remark.speaker.name(), offset))
    }

    #[inline]
    fn as_heard(&self, kind: Name, position: Vec3, offset: Vec3) -> Sound {
        Sound::new(kind, position + self.position_error(kind, offset))
    }
}
