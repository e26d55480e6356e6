//! Finding the action in a game that has fighting, but no places worth watching, such as a deathmatch.

use glam::Vec3;
use greenroom_world::{Percept, Side, Sighting, Sound, Span, Time};

/// This is near enough to recognise the player who is followed, and far enough back to see whom that one shoots.
const FOLLOW_METRES: f32 = 5.0;
/// With nobody in sight, a reporter heads right up to the last sign of a fight.
const INVESTIGATE_METRES: f32 = 1.0;
/// A sign of a fight is given up once the reporter is this near to it, or it is this old.
const ARRIVED_METRES: f32 = 1.5;
const SIGN_KEPT_FOR: Span = Span::seconds(4);

#[derive(Debug, Default)]
pub(super) struct FightFinder {
    /// Where and when a player was last seen or a shot heard.
    last_sign: Option<(Vec3, Time)>,
}

/// Where a reporter should look and go.
pub(super) struct Fight {
    pub(super) position: Vec3,
    /// How near to go.
    pub(super) approach_metres: f32,
}

impl FightFinder {
    /// Prefers a dead body that has yet to be recognised, then a player, then the last sign of either or of gunfire.
    pub(super) fn find(&mut self, percept: &Percept) -> Option<Fight> {
        let unrecognised_dead = percept.fallen.iter().find(|fallen| fallen.id.is_none());
        if let Some(target) = unrecognised_dead.or_else(|| nearest_uncovered_player(percept)) {
            self.last_sign = Some((target.position, percept.time));
            return Some(Fight { position: target.position, approach_metres: FOLLOW_METRES });
        }
        if percept.sightings.is_empty()
            && let Some(shot) = percept.sounds.iter().find(|sound| sound.kind == Sound::SHOT)
        {
            self.last_sign = Some((shot.position, percept.time));
        }

        let (position, noticed_at) = self.last_sign?;
        let has_arrived = percept.body.is_none_or(|body| body.position.distance(position) < ARRIVED_METRES);
        if has_arrived || percept.time - noticed_at > SIGN_KEPT_FOR {
            self.last_sign = None;
            return None;
        }
        Some(Fight { position, approach_metres: INVESTIGATE_METRES })
    }
}

/// The nearest player in sight who is nearer to this reporter than to any other that it can see.
fn nearest_uncovered_player(percept: &Percept) -> Option<&Sighting> {
    let mut players = percept.sightings.iter().filter(|other| other.side != Side::Green);
    players.find(|player| {
        let mut reporters = percept.sightings.iter().filter(|other| other.side == Side::Green);
        reporters.all(|reporter| reporter.position.distance(player.position) > player.distance)
    })
}
