//! Tracking players from tick to tick by nearest neighbour, so that a player keeps its name after it has walked out
//! of the range of recognition, for as long as it stays in sight.

use glam::Vec3;
use greenroom_world::{Percept, Side, Sighting};

/// No body moves this far in a tick, so a sighting that is further from an earlier one is of another body.
const SAME_BODY_METRES: f32 = 1.2;

/// The players in sight, with every name that the observer can put to them.
#[derive(Debug, Default)]
pub(super) struct Tracks {
    current: Vec<Sighting>,
    /// The players as they were a tick ago.
    previous: Vec<Sighting>,
}

impl Tracks {
    /// Takes in one tick. An observer that is itself a player counts as in sight.
    pub(super) fn update(&mut self, percept: &Percept) {
        // The two lists swap, to avoid an allocation in every tick.
        std::mem::swap(&mut self.current, &mut self.previous);
        self.current.clear();
        for mut player in percept.sightings.iter().copied().filter(|other| other.side != Side::Green) {
            if player.id.is_none() {
                player.id = self.previous_sighting_of(&player).and_then(|previous| previous.id);
            }
            self.current.push(player);
        }
        if let Some(body) = percept.body
            && body.side != Side::Green
        {
            let mut own = Sighting::new(Some(body.id), body.side, body.position, body.position);
            own.deed = body.deed;
            self.current.push(own);
        }
    }

    /// The players in sight.
    pub(super) fn players(&self) -> &[Sighting] {
        &self.current
    }

    /// The same body as it was seen a tick ago.
    pub(super) fn previous_sighting_of(&self, body: &Sighting) -> Option<&Sighting> {
        nearest(&self.previous, body.side, body.position, SAME_BODY_METRES)
    }

    /// The player of `side` that is nearest to `place`, if it is within `max_metres`.
    pub(super) fn nearest_player(&self, side: Side, place: Vec3, max_metres: f32) -> Option<&Sighting> {
        nearest(&self.current, side, place, max_metres)
    }
}

fn nearest(bodies: &[Sighting], side: Side, place: Vec3, max_metres: f32) -> Option<&Sighting> {
    let distance = |body: &Sighting| body.position.distance(place);
    bodies
        .iter()
        .filter(|body| body.side == side && distance(body) <= max_metres)
        .min_by(|a, b| distance(a).total_cmp(&distance(b)))
}
