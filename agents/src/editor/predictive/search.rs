//! Where to send the pursuers of an object that is away from home.
//!
//! While the object is in sight, or thought to lie where it was dropped, they go straight to it. Otherwise its
//! carrier is assumed to run the shortest route to its destination, and they intercept it there. If it is too late
//! for that, they search places along the way at random.

use glam::Vec3;
use greenroom_world::{ObjectState, Rng, Span, Stage, Time};

use crate::editor::picture::Belief;
use crate::editor::strategy::{Correspondent, Newsroom};
use crate::messages::{Assignment, Directions};
use crate::subjects::Subject;
use crate::terrain;

/// Notes on a carried object come more often than this, so one that goes unmentioned for longer is out of sight.
const IN_SIGHT_FOR: Span = Span::millis(700);
/// The spacing of the points of a predicted route.
const STEP_METRES: f32 = 2.0;
/// A reporter need only get this near to a point of the route in time, since it can see the carrier from there.
const SEEN_FROM_METRES: f32 = 8.0;
/// A pursuer stands this many points further along the route than it looks, so that the carrier comes towards it.
const STEPS_AHEAD: usize = 2;
/// A pursuer that is this near to a place has searched it.
const ARRIVED_METRES: f32 = 2.5;

/// The search for one object. It starts afresh at each new sighting.
#[derive(Default)]
pub(super) struct Search {
    /// The time of the sighting that the other fields are worked out from.
    sighted_at: Option<Time>,
    /// The route that the carrier is expected to take, as points [`STEP_METRES`] apart.
    route: Vec<Vec3>,
    /// Whether a pursuer has been to where the object was last seen, and found nothing.
    is_gone: bool,
    /// The place that is being searched, once the carrier can no longer be intercepted.
    place_to_search: Option<Vec3>,
}

impl Search {
    /// Where the object's pursuers are to go. `reporters` are all those that could be sent.
    pub(super) fn directions(
        &mut self,
        subject: &Subject,
        belief: &Belief,
        newsroom: &Newsroom,
        reporters: &[Correspondent],
    ) -> Directions {
        if self.sighted_at != Some(belief.time) {
            *self = Self { sighted_at: Some(belief.time), ..Self::default() };
        }
        let unseen_for = newsroom.time - belief.time;
        let to_last_sighting = Directions::new(belief.position, belief.position);
        if unseen_for <= IN_SIGHT_FOR {
            return to_last_sighting;
        }

        let is_followed =
            pursuers(belief, reporters).any(|pursuer| pursuer.status.doing == pursuer.assignment);
        if !is_followed && has_pursuer_reached(belief.position, belief, reporters) {
            self.is_gone = true;
        }
        if belief.state == ObjectState::DROPPED && !self.is_gone {
            return to_last_sighting;
        }

        let Some(destination) = subject.destination else { return to_last_sighting };
        let space = newsroom.stage.space.as_ref();
        let mut rng = Rng::stream(newsroom.time.tick(), "search", belief.object.as_str());
        if self.route.is_empty() {
            let corners = space.route(belief.position, destination, &mut rng).unwrap_or_default();
            self.route = terrain::paces(belief.position, &corners, STEP_METRES);
        }
        if let Some(directions) = self.intercept(unseen_for, reporters, newsroom.stage) {
            return directions;
        }

        // The carrier should have arrived by now, so the object is lying or hidden somewhere on the way.
        if self.place_to_search.is_some_and(|place| has_pursuer_reached(place, belief, reporters)) {
            self.place_to_search = None;
        }
        let place = *self.place_to_search.get_or_insert_with(|| {
            terrain::halfway(space, belief.position, destination, &mut rng)
                .or_else(|| rng.pick(&self.route).copied())
                .unwrap_or(belief.position)
        });
        Directions::new(place, place)
    }

    /// Directions to the first point of the route that some reporter can have in sight before the carrier passes.
    fn intercept(&self, unseen_for: Span, reporters: &[Correspondent], stage: &Stage) -> Option<Directions> {
        let metres_run = stage.physics.speed * unseen_for.as_seconds() as f32;
        let points_passed = (metres_run / STEP_METRES) as usize;
        for (index, &point) in self.route.iter().enumerate().skip(points_passed) {
            // A reporter is as fast as the carrier, so it can cover what the carrier has still to run to this point.
            let range_metres = index as f32 * STEP_METRES - metres_run + SEEN_FROM_METRES;
            let mut positions = reporters.iter().filter_map(|reporter| reporter.status.position);
            if positions.any(|position| stage.space.distance(position, point) <= range_metres) {
                let stand_at = self.route[(index + STEPS_AHEAD).min(self.route.len() - 1)];
                return Some(Directions::new(stand_at, point));
            }
        }
        None
    }
}

/// The reporters that are assigned to pursue the object of a belief.
fn pursuers<'a>(belief: &Belief, reporters: &'a [Correspondent]) -> impl Iterator<Item = &'a Correspondent> {
    reporters.iter().filter(|reporter| reporter.assignment == Assignment::Pursue(belief.object))
}

fn has_pursuer_reached(place: Vec3, belief: &Belief, reporters: &[Correspondent]) -> bool {
    pursuers(belief, reporters)
        .filter_map(|pursuer| pursuer.status.position)
        .any(|position| position.distance(place) < ARRIVED_METRES)
}
