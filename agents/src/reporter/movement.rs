//! Where a reporter goes to carry out its assignment: roaming, watching and pursuing (Fielding et al.,
//! section 5.2.4).

use std::ops::Range;

use glam::Vec3;
use greenroom_world::{Name, ObjectState, OwnBody, SeenObject, Span, Time};

use super::fight_finder::{Fight, FightFinder};
use super::patrol::Patrol;
use crate::messages::{Assign, Assignment, Directions};
use crate::runtime::Context;
use crate::{Navigator, terrain};

/// A watcher stands this far from its place: out of the fight, but near enough to recognise players.
const WATCH_FROM_METRES: Range<f32> = 4.0..10.0;
/// A viewpoint may have its place in view from only a small spot, so a reporter must get this near to it.
const ARRIVED_METRES: f32 = 0.6;
/// A roamer need only pass this near to each waypoint.
const WAYPOINT_METRES: f32 = 4.0;
/// A roamer does not set out for a place that is nearer than this, since it can already see it.
const MIN_ROAM_METRES: f32 = WATCH_FROM_METRES.end + 2.0;

/// A pursuer keeps this far behind an object in sight, to stay out of the players' way.
const FOLLOW_METRES: f32 = 6.0;
/// A return comes within a second of a drop, and only a reporter this close sees it round a corner.
const STEERED_FOLLOW_METRES: f32 = 2.0;
/// A pursuer that has lost sight of its object goes right up to where it last saw it, to see round the corner.
const LAST_SIGHTING_METRES: f32 = 1.0;
/// A pursuit ends when its object has been out of sight for this long.
const LOST_AFTER: Span = Span::seconds(3);
/// A steered pursuit ends sooner, since by then the editor has a better guess than the last sighting.
const STEERED_LOST_AFTER: Span = Span::millis(700);

#[derive(Debug, Default)]
pub(super) struct Movement {
    watchers_pursue: bool,
    assigned: Assignment,
    directions: Option<Directions>,
    pursuit: Option<Pursuit>,
    /// The places to walk to for the assignment, as a stack: the next one is last.
    waypoints: Vec<Vec3>,
    fight_finder: FightFinder,
    navigator: Navigator,
    /// Whether the last step found it where it is to stand and watch.
    is_at_post: bool,
}

/// An object that is being followed, as it was last seen.
#[derive(Debug, Clone, Copy)]
struct Pursuit {
    object: SeenObject,
    seen_at: Time,
}

impl Movement {
    pub(super) fn new(watchers_pursue: bool) -> Self {
        Self { watchers_pursue, ..Self::default() }
    }

    pub(super) fn assigned(&self) -> Assignment {
        self.assigned
    }

    pub(super) fn is_at_post(&self) -> bool {
        self.is_at_post
    }

    /// The assignment, unless the reporter is off on a pursuit.
    pub(super) fn doing(&self) -> Assignment {
        match self.pursuit {
            Some(pursuit) => Assignment::Pursue(pursuit.object.id),
            None => self.assigned,
        }
    }

    pub(super) fn assign(&mut self, Assign { assignment, directions }: Assign) {
        if assignment != self.assigned {
            self.waypoints.clear();
        }
        self.assigned = assignment;
        self.directions = directions;
        // An editor that steers its reporters calls off a pursuit by giving another job.
        if self.is_steered() && self.doing() != assignment {
            self.pursuit = None;
        }
    }

    /// Death costs a reporter its pursuit and its route, but not its orders.
    pub(super) fn forget(&mut self) {
        *self =
            Self { assigned: self.assigned, directions: self.directions, ..Self::new(self.watchers_pursue) };
    }

    /// Chooses this tick's move. The branches are in order of priority.
    pub(super) fn step(&mut self, patrol: Option<&mut Patrol>, cx: &mut Context) {
        self.is_at_post = false;
        let Some(body) = cx.percept().body else { return };
        if let Some(patrol) = patrol {
            if self.assigned == Assignment::Roam && self.directions.is_none() {
                return self.patrol(patrol, &body, cx);
            }
            patrol.break_off();
        }
        self.update_pursuit(cx);
        if let Some(pursuit) = self.pursuit {
            self.pursue(cx, pursuit);
        } else if self.is_steered()
            && let Some(directions) = self.directions
        {
            self.follow_directions(cx, directions);
        } else if let Assignment::Watch(object) = self.assigned
            && let Some(place) = home_of(object, cx)
        {
            self.watch(cx, place);
        } else if let Some(fight) = self.find_fight(cx) {
            self.waypoints.clear();
            self.navigator.go_to(cx, fight.position, fight.approach_metres);
            cx.look_at(fight.position);
        } else if let Some(directions) = self.directions {
            self.waypoints.clear();
            self.follow_directions(cx, directions);
        } else {
            self.roam(cx, body.position);
        }
    }

    fn patrol(&mut self, patrol: &mut Patrol, body: &OwnBody, cx: &mut Context) {
        if let Some(place) = patrol.destination(body, cx)
            && self.navigator.go_to(cx, place, WAYPOINT_METRES)
        {
            patrol.arrive(cx.time());
        }
    }

    /// Whether the editor has given a job, and also says where to be for it.
    fn is_steered(&self) -> bool {
        self.directions.is_some() && self.assigned != Assignment::Roam
    }

    /// Starts, switches or ends the pursuit, by the objects in sight.
    fn update_pursuit(&mut self, cx: &Context) {
        let percept = cx.percept();
        let pursued = self.pursuit.map(|pursuit| pursuit.object.id);
        // A dropped object is more interesting than a carried one, since something is about to happen to it.
        let most_interesting = percept
            .objects
            .iter()
            .filter(|object| self.may_pursue(object, cx))
            .max_by_key(|object| (object.state == ObjectState::DROPPED, Some(object.id) == pursued));
        if let Some(&object) = most_interesting {
            self.pursuit = Some(Pursuit { object, seen_at: cx.time() });
            return;
        }

        let Some(pursuit) = self.pursuit else { return };
        // An object that is in sight and was not chosen above is home, or is no longer this reporter's job.
        let is_in_sight = percept.object(pursuit.object.id).is_some();
        let timeout = if self.is_steered() { STEERED_LOST_AFTER } else { LOST_AFTER };
        if is_in_sight || cx.time() - pursuit.seen_at > timeout {
            self.pursuit = None;
        }
    }

    fn may_pursue(&self, object: &SeenObject, cx: &Context) -> bool {
        let is_away = [ObjectState::CARRIED, ObjectState::DROPPED].contains(&object.state);
        if !is_away {
            return false;
        }
        match self.assigned {
            Assignment::Roam => true,
            // An editor that gives directions also says who is to give chase.
            Assignment::Watch(_) if self.directions.is_some() => false,
            Assignment::Watch(place) => self.watchers_pursue && home_of(object.id, cx) == home_of(place, cx),
            Assignment::Pursue(wanted) => object.id == wanted,
        }
    }

    fn pursue(&mut self, cx: &mut Context, pursuit: Pursuit) {
        self.waypoints.clear();
        let metres = if pursuit.seen_at != cx.time() {
            LAST_SIGHTING_METRES
        } else if self.is_steered() {
            STEERED_FOLLOW_METRES
        } else {
            FOLLOW_METRES
        };
        self.navigator.go_to(cx, pursuit.object.position, metres);
        cx.look_at(pursuit.object.position);
    }

    fn follow_directions(&mut self, cx: &mut Context, Directions { go, look }: Directions) {
        let has_arrived = self.navigator.go_to(cx, go, ARRIVED_METRES);
        self.is_at_post = self.is_steered() && stands_at(go, cx);
        let sight = cx.setting().stage.physics.sight;
        if has_arrived || cx.percept().body.is_some_and(|body| body.position.distance(look) < sight) {
            cx.look_at(look);
        }
    }

    fn watch(&mut self, cx: &mut Context, place: Vec3) {
        if self.waypoints.is_empty() {
            self.waypoints.push(terrain::vantage(cx.space(), place, WATCH_FROM_METRES, cx.rng()));
        }
        let has_arrived = self.navigator.go_to(cx, self.waypoints[0], ARRIVED_METRES);
        self.is_at_post = stands_at(self.waypoints[0], cx);
        if has_arrived {
            cx.look_at(place);
        }
    }

    /// Reporters seek out fights only in a game that has weapons, and no places worth watching.
    fn find_fight(&mut self, cx: &Context) -> Option<Fight> {
        let rulebook = &cx.setting().stage.rulebook;
        if !rulebook.armed || !rulebook.watch.is_empty() {
            return None;
        }
        self.fight_finder.find(cx.percept())
    }

    /// Walks from one place worth watching to another, by a different way each time.
    fn roam(&mut self, cx: &mut Context, here: Vec3) {
        if self.waypoints.is_empty() {
            self.plan_roaming_route(cx, here);
        }
        let Some(&waypoint) = self.waypoints.last() else { return };
        let has_arrived = self.navigator.go_to(cx, waypoint, WAYPOINT_METRES);
        if has_arrived {
            self.waypoints.pop();
        }
    }

    fn plan_roaming_route(&mut self, cx: &mut Context, here: Vec3) {
        let space = cx.space();
        let places = cx.setting().stage.rulebook.watch.iter().filter_map(|&object| home_of(object, cx));
        let distant_places: Vec<Vec3> =
            places.filter(|place| place.distance(here) > MIN_ROAM_METRES).collect();
        let goal = match cx.rng().pick(&distant_places) {
            Some(&place) => place,
            None => space.anywhere(cx.rng()),
        };
        self.waypoints.push(goal);
        if let Some(halfway) = terrain::halfway(space, here, goal, cx.rng()) {
            self.waypoints.push(halfway);
        }
    }
}

/// A navigator also counts a post that it cannot reach as arrived at, but goes on trying.
fn stands_at(post: Vec3, cx: &Context) -> bool {
    cx.percept().body.is_some_and(|body| cx.space().offset(body.position, post).length() <= ARRIVED_METRES)
}

fn home_of(object: Name, cx: &Context) -> Option<Vec3> {
    cx.setting().stage.place_of(object)
}
