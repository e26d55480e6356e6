//! Keeping a name on a body that has walked out of the range of recognition, but not out of sight.

use glam::Vec3;
use greenroom_world::{AgentId, Percept, Side, Sighting};

/// No body moves this far in a tick.
const SAME_BODY_METRES: f32 = 1.2;

/// The bodies in sight, with every name that the observer can put to them.
#[derive(Debug, Default)]
pub(super) struct Tracks {
    now: Vec<Sighting>,
    before: Vec<Sighting>,
}

impl Tracks {
    /// Takes in one tick. The observer's own body counts as in sight.
    pub(super) fn follow(&mut self, percept: &Percept) {
        std::mem::swap(&mut self.now, &mut self.before);
        self.now.clear();
        for mut seen in percept.sightings.iter().copied().filter(|seen| seen.side != Side::Green) {
            seen.id = seen.id.or_else(|| self.just_seen(&seen)?.id);
            self.now.push(seen);
        }
        let own = percept.body.filter(|body| body.side != Side::Green);
        self.now.extend(own.map(|body| {
            let mut own = Sighting::new(Some(body.id), body.side, body.position, body.position);
            own.deed = body.deed;
            own
        }));
    }

    /// The players in sight.
    pub(super) fn players(&self) -> &[Sighting] {
        &self.now
    }

    /// This body as it was seen a tick ago.
    pub(super) fn just_seen(&self, body: &Sighting) -> Option<&Sighting> {
        nearest(&self.before, body.side, body.position, SAME_BODY_METRES)
    }

    /// The name of the nearest player of `side` within so many metres of `place`, if there is one.
    pub(super) fn player_at(&self, side: Side, place: Vec3, metres: f32) -> Option<Option<AgentId>> {
        nearest(&self.now, side, place, metres).map(|player| player.id)
    }
}

fn nearest(bodies: &[Sighting], side: Side, place: Vec3, metres: f32) -> Option<&Sighting> {
    let gap = |body: &Sighting| body.position.distance(place);
    bodies
        .iter()
        .filter(|body| body.side == side && gap(body) <= metres)
        .min_by(|a, b| gap(a).total_cmp(&gap(b)))
}
