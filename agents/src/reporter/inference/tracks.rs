//! Tracking players from tick to tick by nearest neighbour, so that a player keeps its name after it has walked out
//! of the range of recognition, for as long as it stays in sight.

use glam::Vec3;
use greenroom_world::bodies::Physics;
use greenroom_world::{AgentId, Percept, Side, Sighting};

/// No body moves this far in a tick, so a sighting that is further from an earlier one is of another body.
const SAME_BODY_METRES: f32 = 1.2;
/// Two living bodies are never this near, so sightings within it are of one spot.
pub(super) const SAME_SPOT_METRES: f32 = 0.2;
/// How many standard deviations a sighting may be off by.
const ERRORS_ALLOWED: f32 = 3.0;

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
        self.current.extend(percept.sightings.iter().copied().filter(|other| other.side != Side::Green));
        for index in 0..self.current.len() {
            if self.current[index].id.is_none() {
                self.current[index].id = self.name_a_tick_ago(&self.current[index]);
            }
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

    /// The name that a living body had a tick ago. The two sightings must each be the other's nearest, so that a body
    /// which comes into view does not take the name of its neighbour.
    fn name_a_tick_ago(&self, body: &Sighting) -> Option<AgentId> {
        let previous = nearest(&self.previous, body.side, body.position, SAME_BODY_METRES)?;
        let successor = nearest(&self.current, body.side, previous.position, SAME_BODY_METRES)?;
        if successor.position == body.position { previous.id } else { None }
    }

    /// A dead body as it was seen alive a tick ago, if it was. It lies where it stood, but for the error of sight.
    pub(super) fn seen_alive(&self, fallen: &Sighting, physics: &Physics) -> Option<&Sighting> {
        let error = physics.position_error_at(fallen.distance);
        let tolerance = (SAME_SPOT_METRES + ERRORS_ALLOWED * error).min(SAME_BODY_METRES);
        let alive = nearest(&self.previous, fallen.side, fallen.position, SAME_BODY_METRES)?;
        let is_same_spot = alive.position.truncate().distance(fallen.position.truncate()) <= tolerance;
        let is_still_alive = alive.id.is_some() && self.current.iter().any(|player| player.id == alive.id);
        let has_other_name = alive.id.zip(fallen.id).is_some_and(|(one, other)| one != other);
        (is_same_spot && !is_still_alive && !has_other_name).then_some(alive)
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
