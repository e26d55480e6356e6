//! Where a reporter goes: roaming, watching and pursuing (Fielding et al., section 5.2.4).

use glam::Vec3;
use greenroom_world::{Name, ObjectState, SeenObject, Span, Time};

use super::shadowing::Shadowing;
use crate::messages::Assignment;
use crate::runtime::Context;
use crate::{Navigator, terrain};

const VANTAGE_METRES: std::ops::Range<f32> = 4.0..10.0;
const FOLLOW_METRES: f32 = 6.0;
const PASS_WITHIN_METRES: f32 = 4.0;
/// A pursuit ends when its object has been out of sight for this long.
const LOST_AFTER: Span = Span::seconds(3);

#[derive(Debug, Default)]
pub(super) struct Legwork {
    watchers_pursue: bool,
    assigned: Assignment,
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

    pub(super) fn assign(&mut self, assignment: Assignment) {
        if std::mem::replace(&mut self.assigned, assignment) != assignment {
            self.stops.clear();
        }
    }

    /// Death costs a reporter its pursuit and its route, but not its orders.
    pub(super) fn forget(&mut self) {
        *self = Self { assigned: self.assigned, ..Self::new(self.watchers_pursue) };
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
            self.navigator.go_to(cx, object.position, if seen_at == cx.time() { FOLLOW_METRES } else { 1.0 });
            cx.look_at(object.position);
        } else if let Some(place) = watched {
            self.watch(cx, place);
        } else if let Some((place, within)) = self.fighting(cx) {
            self.stops.clear();
            self.navigator.go_to(cx, place, within);
            cx.look_at(place);
        } else {
            self.roam(cx, body.position);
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
            Assignment::Watch(place) => self.watchers_pursue && home_of(object.id, cx) == home_of(place, cx),
            Assignment::Pursue(wanted) => object.id == wanted,
        };
        // A dropped object is more interesting than a carried one, since something is about to happen to it.
        let interest =
            |object: &&SeenObject| (object.state == ObjectState::DROPPED, Some(object.id) == followed);
        match percept.objects.iter().filter(is_away).filter(may_follow).max_by_key(interest) {
            Some(object) => self.pursuit = Some((*object, now)),
            None => {
                self.pursuit.take_if(|(object, seen_at)| {
                    percept.object(object.id).is_some() || now - *seen_at > LOST_AFTER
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
