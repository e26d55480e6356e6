//! Carrying out a plan: where to walk, where to look, and whom to shoot.

use glam::Vec3;
use greenroom_world::bodies::Body;
use greenroom_world::{ObjectState, Sighting, Span, Time};

use super::choice::{Plan, Situation, Task};
use super::playbook::Errand;
use crate::runtime::Context;
use crate::{Navigator, terrain};

/// Well within reach of an object, even if another body stands on it.
const TOUCH_METRES: f32 = 0.6;
const FOLLOW_METRES: f32 = 3.0;
const POST_METRES: std::ops::Range<f32> = 3.0..9.0;
const HOLD_POST_FOR: Span = Span::seconds(8);
/// After this long, a carrier's last known place is no longer worth running to.
const TRAIL_COLD_AFTER: Span = Span::millis(1500);
const LIE_LOW_FOR: Span = Span::seconds(12);
const SNEAK_CHANCE: f64 = 0.5;
const SAFE_MARGIN_METRES: f32 = 0.6;
const GLANCE_TICKS: u64 = 15;

#[derive(Debug, Default)]
pub(super) struct Tactics {
    navigator: Navigator,
    /// The plan in hand, and whether the body carries its object.
    leg: Option<(Plan, bool)>,
    /// A place chosen for this leg: a way round, a post or a hiding place.
    spot: Option<Vec3>,
    hideout: Option<Vec3>,
    move_on_at: Time,
}

impl Tactics {
    pub(super) fn act(&mut self, cx: &mut Context, plan: Plan, situation: &Situation) {
        let errand = situation.playbook.errand(plan);
        let leg = Some((plan, errand.is_some_and(|errand| situation.carries(errand))));
        let is_new = std::mem::replace(&mut self.leg, leg) != leg;
        if is_new {
            self.spot = None;
        }
        match (plan.task, errand) {
            (Task::Attack, Some(errand)) => self.attack(cx, errand, situation, is_new),
            (Task::Defend, Some(errand)) => self.guard(cx, errand.home),
            (Task::Escort, Some(errand)) => self.escort(cx, errand, situation),
            (Task::Chase, Some(errand)) => self.chase(cx, errand, situation),
            (Task::Return, Some(errand)) => {
                self.navigator.go_to(cx, believed_place(errand, situation), TOUCH_METRES);
            }
            (Task::Cover, _) => self.hide(cx, situation),
            _ => self.wander(cx),
        }
        engage(cx, situation);
    }

    /// Goes out and comes back by ways chosen at random, so that the enemy cannot count on one.
    fn attack(&mut self, cx: &mut Context, errand: &Errand, situation: &Situation, is_new: bool) {
        let (space, here, carries) = (cx.space(), situation.body.position, situation.carries(errand));
        let destination = errand.destination.map_or(errand.home, |(place, _)| place);
        let goal = if carries { destination } else { believed_place(errand, situation) };
        if is_new {
            self.spot = terrain::halfway(space, errand.home, destination, cx.rng());
            let is_setting_out = space.distance(destination, here) < 0.25 * space.distance(destination, goal);
            let sneaks =
                is_setting_out && situation.beliefs.is_deadlocked(cx.time()) && cx.rng().chance(SNEAK_CHANCE);
            self.hideout = if sneaks { terrain::hideout(space, destination, goal, cx.rng()) } else { None };
        }
        if self.lie_low(cx) {
            return;
        }
        let is_ahead = |spot: &Vec3| space.distance(goal, here) > space.distance(goal, *spot) + FOLLOW_METRES;
        self.spot = self.spot.filter(|spot| (carries || goal == errand.home) && is_ahead(spot));
        match self.spot {
            Some(spot) if !self.navigator.go_to(cx, spot, FOLLOW_METRES) => {}
            _ => {
                self.spot = None;
                if self.navigator.go_to(cx, goal, TOUCH_METRES) {
                    scan(cx);
                }
            }
        }
    }

    /// Where the only way is blocked time after time, waits out of sight for the enemy's attack to pass.
    fn lie_low(&mut self, cx: &mut Context) -> bool {
        let Some(hideout) = self.hideout else { return false };
        if !self.navigator.go_to(cx, hideout, 1.0) {
            self.move_on_at = cx.time() + LIE_LOW_FOR;
        } else if cx.time() >= self.move_on_at {
            self.hideout = None;
        }
        true
    }

    /// Moves from post to post around a place, with an eye on it and an eye behind.
    fn guard(&mut self, cx: &mut Context, place: Vec3) {
        let post =
            *self.spot.get_or_insert_with(|| terrain::vantage(cx.space(), place, POST_METRES, cx.rng()));
        if !self.navigator.go_to(cx, post, 1.0) {
            self.move_on_at = cx.time() + HOLD_POST_FOR;
        } else if cx.time() >= self.move_on_at {
            self.spot = None;
        } else if (cx.time().tick() / GLANCE_TICKS).is_multiple_of(2) {
            cx.look_at(place);
        } else {
            scan(cx);
        }
    }

    fn escort(&mut self, cx: &mut Context, errand: &Errand, situation: &Situation) {
        let Some((ward, called_from)) = situation.ward(errand) else { return };
        let seen = cx.percept().sightings.iter().find(|sighting| sighting.id == Some(ward));
        if self.navigator.go_to(cx, seen.map_or(called_from, |ward| ward.position), FOLLOW_METRES) {
            scan(cx);
        }
    }

    /// Runs at the carrier while the trail is warm, and otherwise makes for where it must be going.
    fn chase(&mut self, cx: &mut Context, errand: &Errand, situation: &Situation) {
        let trail = situation
            .beliefs
            .whereabouts(errand.object)
            .filter(|(_, time)| cx.time() - *time < TRAIL_COLD_AFTER);
        match (trail, errand.destination) {
            (Some((object, _)), _) => {
                self.navigator.go_to(cx, object.position, FOLLOW_METRES);
            }
            (None, Some((destination, _))) => self.guard(cx, destination),
            (None, None) => self.wander(cx),
        }
    }

    fn hide(&mut self, cx: &mut Context, situation: &Situation) {
        let Some(threat) = situation.beliefs.threat(cx.time()) else { return };
        self.spot = self.spot.or_else(|| terrain::shelter(cx.space(), situation.body.position, threat));
        if let Some(spot) = self.spot {
            self.navigator.go_to(cx, spot, TOUCH_METRES);
        }
        cx.look_at(threat);
    }

    fn wander(&mut self, cx: &mut Context) {
        let spot = *self.spot.get_or_insert_with(|| cx.space().anywhere(cx.rng()));
        if self.navigator.go_to(cx, spot, FOLLOW_METRES) {
            self.spot = None;
        }
    }
}

fn believed_place(errand: &Errand, situation: &Situation) -> Vec3 {
    situation.beliefs.whereabouts(errand.object).map_or(errand.home, |(object, _)| object.position)
}

/// Turns on the spot, a full circle in about a second and a half.
fn scan(cx: &mut Context) {
    if let Some(body) = cx.percept().body {
        cx.look_along(body.facing.rotate_z(0.4));
    }
}

/// Shoots while walking: at an enemy carrier first, then at the nearest enemy. Never at green.
fn engage(cx: &mut Context, situation: &Situation) {
    let percept = cx.percept();
    let enemies =
        percept.sightings.iter().filter(|sighting| Some(sighting.side) == situation.body.side.opponent());
    let carries = |place| {
        percept.objects.iter().any(|object| object.state == ObjectState::CARRIED && object.position == place)
    };
    if let Some(enemy) = enemies.min_by_key(|enemy| !carries(enemy.position)) {
        match has_friend_in_line(cx, situation, enemy) {
            true => cx.look_at(enemy.position),
            false => cx.fire_at(enemy.position + Body::CHEST),
        }
    } else if let Some(direction) = situation.body.hit_from {
        cx.look_along(direction);
    } else if let Some(threat) = situation.beliefs.threat(cx.time()) {
        cx.look_at(threat);
    } else if let Some(sound) = percept.sounds.first() {
        cx.look_at(sound.position);
    }
}

/// Players take care for their own side only: as in Fielding et al., reporters get hit by accident.
fn has_friend_in_line(cx: &Context, situation: &Situation, enemy: &Sighting) -> bool {
    let offset =
        |sighting: &Sighting| cx.space().offset(situation.body.position, sighting.position).truncate();
    let line = offset(enemy).normalize_or_zero();
    let nearer = cx.percept().sightings.iter().take_while(|sighting| sighting.distance < enemy.distance);
    let mut friends = nearer.filter(|sighting| sighting.side == situation.body.side).map(offset);
    friends.any(|friend| friend.dot(line) > 0.0 && friend.perp_dot(line).abs() < SAFE_MARGIN_METRES)
}
