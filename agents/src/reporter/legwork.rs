//! Where a reporter goes: roaming, watching and pursuing (Fielding et al., section 5.2.4).

use glam::Vec3;
use greenroom_world::{Name, ObjectState, SeenObject, Span, Time};

use super::shadowing::Shadowing;
use crate::messages::{Assign, Assignment, Directions};
use crate::runtime::Context;
use crate::{Navigator, terrain};

const VANTAGE_METRES: std::ops::Range<f32> = 4.0..10.0;
const FOLLOW_METRES: f32 = 6.0;
const PASS_WITHIN_METRES: f32 = 4.0;
/// A pursuit ends when its object has been out of sight for this long.
const LOST_AFTER: Span = Span::seconds(3);
/// A return comes within a second of a drop, and only a reporter this close sees it round a corner.
const STEERED_FOLLOW_METRES: f32 = 2.0;
/// By then the editor has a better guess than the place of the last sighting.
const STEERED_LOST_AFTER: Span = Span::millis(700);

#[derive(Debug, Default)]
pub(super) struct Legwork {
    watchers_pursue: bool,
    assigned: Assignment,
    directions: Option<Directions>,
    pursuit: Option<(SeenObject, Time)>,
    /// The places to walk to for the assignment, the next one last.
    stops: Vec<Vec3>,
    shadowing: Shadowing,
    navigator: Navigator,
}

impl Legwork {
    pub(super) fn new(watchers_pursue: bool) -> Self {
        Self { watchers_pursue, ..Self::default() }
    }

    pub(super) fn assigned(&self) -> Assignment {
        self.assigned
    }

    pub(super) fn doing(&self) -> Assignment {
        self.pursuit.map_or(self.assigned, |(object, _)| Assignment::Pursue(object.id))
    }

    pub(super) fn assign(&mut self, Assign { assignment, directions }: Assign) {
        self.directions = directions;
        let is_called_off = |(object, _): &mut (SeenObject, Time)| {
            ![Assignment::Roam, Assignment::Pursue(object.id)].contains(&assignment)
        };
        self.pursuit.take_if(|pursuit| directions.is_some() && is_called_off(pursuit));
        if std::mem::replace(&mut self.assigned, assignment) != assignment {
            self.stops.clear();
        }
    }

    /// Death costs a reporter its pursuit and its route, but not its orders.
    pub(super) fn forget(&mut self) {
        *self =
            Self { assigned: self.assigned, directions: self.directions, ..Self::new(self.watchers_pursue) };
    }

    pub(super) fn step(&mut self, cx: &mut Context) {
        let Some(body) = cx.percept().body else { return };
        self.update_pursuit(cx);
        let watched = match self.assigned {
            Assignment::Watch(object) => home_of(object, cx),
            _ => None,
        };
        if let Some((object, seen_at)) = self.pursuit {
            self.stops.clear();
            let behind = if self.is_steered() { STEERED_FOLLOW_METRES } else { FOLLOW_METRES };
            self.navigator.go_to(cx, object.position, if seen_at == cx.time() { behind } else { 1.0 });
            cx.look_at(object.position);
        } else if let Some(directions) = self.directions.filter(|_| self.is_steered()) {
            self.follow(cx, directions);
        } else if let Some(place) = watched {
            self.watch(cx, place);
        } else if let Some((place, within)) = self.fighting(cx) {
            self.stops.clear();
            self.navigator.go_to(cx, place, within);
            cx.look_at(place);
        } else if let Some(directions) = self.directions {
            self.stops.clear();
            self.follow(cx, directions);
        } else {
            self.roam(cx, body.position);
        }
    }

    /// Whether its editor says not only what to do, but where to be.
    fn is_steered(&self) -> bool {
        self.directions.is_some() && self.assigned != Assignment::Roam
    }

    fn follow(&mut self, cx: &mut Context, Directions { go, look }: Directions) {
        let has_arrived = self.navigator.go_to(cx, go, 0.6);
        let sight = cx.setting().stage.physics.sight;
        if has_arrived || cx.percept().body.is_some_and(|body| body.position.distance(look) < sight) {
            cx.look_at(look);
        }
    }

    fn fighting(&mut self, cx: &Context) -> Option<(Vec3, f32)> {
        let rulebook = &cx.setting().stage.rulebook;
        (rulebook.armed && rulebook.watch.is_empty()).then(|| self.shadowing.lead(cx.percept()))?
    }

    fn update_pursuit(&mut self, cx: &Context) {
        let (percept, now) = (cx.percept(), cx.time());
        let followed = self.pursuit.map(|(object, _)| object.id);
        let is_away =
            |object: &&SeenObject| [ObjectState::CARRIED, ObjectState::DROPPED].contains(&object.state);
        let may_follow = |object: &&SeenObject| match self.assigned {
            Assignment::Roam => true,
            // An editor that gives directions also says who is to give chase.
            Assignment::Watch(_) if self.directions.is_some() => false,
            Assignment::Watch(place) => self.watchers_pursue && home_of(object.id, cx) == home_of(place, cx),
            Assignment::Pursue(wanted) => object.id == wanted,
        };
        // A dropped object is more interesting than a carried one, since something is about to happen to it.
        let interest =
            |object: &&SeenObject| (object.state == ObjectState::DROPPED, Some(object.id) == followed);
        match percept.objects.iter().filter(is_away).filter(may_follow).max_by_key(interest) {
            Some(object) => self.pursuit = Some((*object, now)),
            None => {
                let patience = if self.is_steered() { STEERED_LOST_AFTER } else { LOST_AFTER };
                self.pursuit.take_if(|(object, seen_at)| {
                    percept.object(object.id).is_some() || now - *seen_at > patience
                });
            }
        }
    }

    fn watch(&mut self, cx: &mut Context, place: Vec3) {
        if self.stops.is_empty() {
            self.stops.push(terrain::vantage(cx.space(), place, VANTAGE_METRES, cx.rng()));
        }
        if self.navigator.go_to(cx, self.stops[0], 0.6) {
            cx.look_at(place);
        }
    }

    /// Walks from one place worth watching to another, by a different way each time.
    fn roam(&mut self, cx: &mut Context, here: Vec3) {
        if self.stops.is_empty() {
            let space = cx.space();
            let places = cx.setting().stage.rulebook.watch.iter().filter_map(|&object| home_of(object, cx));
            let elsewhere: Vec<Vec3> =
                places.filter(|place| place.distance(here) > VANTAGE_METRES.end + 2.0).collect();
            let goal = cx.rng().pick(&elsewhere).copied().unwrap_or_else(|| space.anywhere(cx.rng()));
            self.stops.extend([goal].into_iter().chain(terrain::halfway(space, here, goal, cx.rng())));
        }
        if self.stops.last().is_some_and(|&stop| self.navigator.go_to(cx, stop, PASS_WITHIN_METRES)) {
            self.stops.pop();
        }
    }
}

fn home_of(object: Name, cx: &Context) -> Option<Vec3> {
    cx.setting().stage.object(object).map(|object| object.home)
}
