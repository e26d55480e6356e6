//! Where a reporter goes in a game that has fighting, but no places worth watching.

use glam::Vec3;
use greenroom_world::{Percept, Side, Sighting, Sound, Span, Time};

/// Near enough to know the one it follows, and far enough back to see whom that one shoots.
const BEHIND_METRES: f32 = 5.0;
const FOLLOW_UP_FOR: Span = Span::seconds(4);

/// The last sign of a fight.
#[derive(Debug, Default)]
pub(super) struct Shadowing(Option<(Vec3, Time)>);

impl Shadowing {
    /// Where to look and go, and how near: to a death that needs a name, a player, or gunfire.
    pub(super) fn lead(&mut self, percept: &Percept) -> Option<(Vec3, f32)> {
        let colleagues = || percept.sightings.iter().filter(|other| other.side == Side::Green);
        let is_unattended = |player: &&Sighting| {
            player.side != Side::Green
                && colleagues()
                    .all(|colleague| colleague.position.distance(player.position) > player.distance)
        };
        let unnamed = percept.fallen.iter().find(|fallen| fallen.id.is_none());
        if let Some(body) = unnamed.or_else(|| percept.sightings.iter().find(is_unattended)) {
            self.0 = Some((body.position, percept.time));
            return Some((body.position, BEHIND_METRES));
        }
        let heard =
            percept.sounds.iter().find(|sound| sound.kind == Sound::SHOT && percept.sightings.is_empty());
        self.0 = heard.map(|shot| (shot.position, percept.time)).or(self.0);
        self.0.take_if(|(place, time)| {
            percept.time - *time > FOLLOW_UP_FOR
                || percept.body.is_none_or(|body| body.position.distance(*place) < 1.5)
        });
        self.0.map(|(place, _)| (place, 1.0))
    }
}
