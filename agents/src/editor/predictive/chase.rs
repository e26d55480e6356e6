//! Where to look for an object that is away from home and out of sight.

use glam::Vec3;
use greenroom_world::{ObjectState, Rng, Span, Time};

use crate::editor::{Belief, Correspondent, Newsroom};
use crate::messages::{Assignment, Directions};
use crate::subjects::Subject;
use crate::terrain;

/// Notes on a carried object come more often than this.
const IN_SIGHT_FOR: Span = Span::millis(700);
const STEP_METRES: f32 = 2.0;
/// A reporter need only get this near in time.
const SEEN_FROM_METRES: f32 = 8.0;
const ARRIVED_METRES: f32 = 2.5;

#[derive(Default)]
pub(super) struct Chase {
    /// The time of the sighting that the rest is worked out from.
    trail_from: Option<Time>,
    /// The way that the carrier is expected to take, a point for each step.
    trail: Vec<Vec3>,
    /// Whether somebody has been to where it was left, and found nothing.
    is_gone: bool,
    search: Option<Vec3>,
}

impl Chase {
    pub(super) fn directions(
        &mut self,
        subject: &Subject,
        belief: &Belief,
        newsroom: &Newsroom,
        able: &[Correspondent],
    ) -> Directions {
        let (space, unseen) = (newsroom.stage.space.as_ref(), newsroom.time - belief.time);
        if self.trail_from.replace(belief.time) != Some(belief.time) {
            *self = Self { trail_from: self.trail_from, ..Self::default() };
        }
        let pursuers =
            || able.iter().filter(|reporter| reporter.assignment == Assignment::Pursue(belief.object));
        let has_reached = |place: Vec3| {
            pursuers().any(|reporter| {
                reporter.status.position.is_some_and(|here| here.distance(place) < ARRIVED_METRES)
            })
        };
        let is_followed = pursuers().any(|reporter| reporter.status.doing == reporter.assignment);
        self.is_gone |= unseen > IN_SIGHT_FOR && !is_followed && has_reached(belief.position);
        if unseen <= IN_SIGHT_FOR || belief.state == ObjectState::DROPPED && !self.is_gone {
            return Directions::new(belief.position, belief.position);
        }
        let mut rng = Rng::stream(newsroom.time.tick(), "search", belief.object.as_str());
        let Some(goal) = subject.destination else {
            return Directions::new(belief.position, belief.position);
        };
        if self.trail.is_empty() {
            let corners = space.route(belief.position, goal, &mut rng).unwrap_or_default();
            self.trail = terrain::paces(belief.position, &corners, STEP_METRES);
        }
        // The first point at which somebody can be no later than the carrier, or else the end of its way.
        let run = newsroom.stage.physics.speed * unseen.as_seconds() as f32;
        let passed = (run / STEP_METRES) as usize;
        let is_in_reach = |step: &usize| {
            let left = *step as f32 * STEP_METRES - run + SEEN_FROM_METRES;
            able.iter()
                .filter_map(|reporter| reporter.status.position)
                .any(|here| space.distance(here, self.trail[*step]) <= left)
        };
        if let Some(step) = (passed..self.trail.len()).find(is_in_reach) {
            let go = self.trail[(step + 2).min(self.trail.len() - 1)];
            return Directions::new(go, self.trail[step]);
        }
        // It should have arrived by now, so it is lying or hiding somewhere on the way.
        self.search.take_if(|place| has_reached(*place));
        let place = *self.search.get_or_insert_with(|| {
            let anywhere = terrain::halfway(space, belief.position, goal, &mut rng);
            anywhere.or_else(|| rng.pick(&self.trail).copied()).unwrap_or(belief.position)
        });
        Directions::new(place, place)
    }
}
