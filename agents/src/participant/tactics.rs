//! Carrying out a plan: where to walk, and what to do there.

use glam::Vec3;
use greenroom_world::games::Goal;
use greenroom_world::{Name, Span, Time, Warning};

use super::choice::{Plan, Situation};
use super::playbook::{Errand, Target};
use super::{Task, combat};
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
/// A hunter closes to this, and then circles. Near where an unseen enemy was, it goes quietly.
const DUEL_METRES: f32 = 8.0;
const STALK_METRES: f32 = 6.0;
const WEAVE_TICKS: u64 = 12;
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
    /// Until when it leaves the work to a friend whom it has seen at it.
    relieved_until: Time,
}

impl Tactics {
    pub(super) fn act(&mut self, cx: &mut Context, plan: Plan, situation: &Situation) {
        let errand = situation.playbook.errand(plan);
        let carries = errand.is_some_and(|errand| situation.carries_for(errand));
        let is_new = self.leg.replace((plan, carries)) != Some((plan, carries));
        if is_new {
            self.spot = None;
        }
        match (plan.task, errand.and_then(|errand| Some((errand.objective.goal, errand.target?)))) {
            (Task::Escort, _) => errand.into_iter().for_each(|errand| self.escort(cx, errand, situation)),
            (_, Some((Goal::Control { radius, .. }, target))) => {
                self.stand_at(cx, believed_place(target, situation), 0.6 * radius)
            }
            (_, Some((Goal::Use { verb, .. }, target))) => self.work(cx, verb, target, carries, situation),
            (Task::Attack, Some((_, target))) => self.attack(cx, target, carries, situation, is_new),
            (Task::Defend, Some((_, target))) => self.guard(cx, believed_place(target, situation)),
            (Task::Chase, Some((_, target))) => self.chase(cx, target, situation),
            (Task::Return, Some((_, target))) => {
                self.stand_at(cx, believed_place(target, situation), TOUCH_METRES)
            }
            (Task::Collect, _) => {
                plan.item.into_iter().for_each(|item| self.stand_at(cx, item.position, TOUCH_METRES))
            }
            (Task::Hunt, _) => self.hunt(cx, situation),
            (Task::Cover, _) => self.hide(cx, situation),
            _ => self.wander(cx),
        }
        combat::engage(cx, situation);
    }

    fn stand_at(&mut self, cx: &mut Context, place: Vec3, within: f32) {
        if self.navigator.go_to(cx, place, within) {
            scan(cx);
        }
    }

    /// One player works while any other stands guard. A carrier has time to fight first.
    fn work(&mut self, cx: &mut Context, verb: Name, target: Target, carries: bool, situation: &Situation) {
        let Situation { percept, body, stage, .. } = situation;
        let mut friends = percept.sightings.iter().filter(|other| other.side == body.side);
        if body.deed.is_none()
            && friends.any(|friend| friend.deed.is_some_and(|deed| deed.target == target.id))
        {
            self.relieved_until = cx.time() + HOLD_POST_FOR;
        }
        if cx.time() < self.relieved_until {
            return self.guard(cx, believed_place(target, situation));
        }
        let (place, reach) =
            (believed_place(target, situation), stage.rulebook.verb(verb).map_or(1.0, |verb| verb.reach));
        if self.navigator.go_to(cx, place, 0.6 * reach) || body.deed.is_some() {
            scan(cx);
            if !carries || situation.foes().next().is_none() {
                cx.use_verb(verb, target.id);
            }
        }
    }

    fn hunt(&mut self, cx: &mut Context, situation: &Situation) {
        let here = situation.body.position;
        if let Some(enemy) = situation.foes().next() {
            if self.navigator.go_to(cx, enemy.position, DUEL_METRES) {
                let sign = if (cx.time().tick() / WEAVE_TICKS).is_multiple_of(2) { 1.0 } else { -1.0 };
                let across = enemy.offset.cross(Vec3::Z).normalize_or_zero() * sign;
                if cx.space().can_walk(here, here + across) {
                    cx.move_along(across);
                }
            }
        } else if let Some(lead) = situation.beliefs.lead(cx.time())
            && !self.navigator.go_to(cx, lead, 1.0)
        {
            // A walker stops at a ledge, and the route may go over it.
            let is_at_a_ledge = situation.percept.warnings.contains(&Warning::Ledge { fell: false });
            if lead.distance(here) < STALK_METRES && !is_at_a_ledge {
                cx.walk();
            }
        } else {
            self.wander(cx);
        }
    }

    /// Goes out and comes back by ways chosen at random, so that the enemy cannot count on one.
    fn attack(
        &mut self,
        cx: &mut Context,
        target: Target,
        carries: bool,
        situation: &Situation,
        is_new: bool,
    ) {
        let (space, here) = (cx.space(), situation.body.position);
        let destination = target.destination.map_or(target.home, |(place, _)| place);
        let goal = if carries { destination } else { believed_place(target, situation) };
        if is_new {
            self.spot = terrain::halfway(space, target.home, destination, cx.rng());
            let is_setting_out = space.distance(destination, here) < 0.25 * space.distance(destination, goal);
            let sneaks =
                is_setting_out && situation.beliefs.is_deadlocked(cx.time()) && cx.rng().chance(SNEAK_CHANCE);
            self.hideout = if sneaks { terrain::hideout(space, destination, goal, cx.rng()) } else { None };
        }
        if self.lie_low(cx) {
            return;
        }
        let is_ahead = |spot: &Vec3| space.distance(goal, here) > space.distance(goal, *spot) + FOLLOW_METRES;
        self.spot = self.spot.filter(|spot| (carries || goal == target.home) && is_ahead(spot));
        match self.spot {
            Some(spot) if !self.navigator.go_to(cx, spot, FOLLOW_METRES) => {}
            _ => {
                self.spot = None;
                self.stand_at(cx, goal, TOUCH_METRES);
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
        self.stand_at(cx, seen.map_or(called_from, |ward| ward.position), FOLLOW_METRES);
    }

    /// Runs at the carrier while the trail is warm, and otherwise makes for where it must be going.
    fn chase(&mut self, cx: &mut Context, target: Target, situation: &Situation) {
        let trail =
            situation.beliefs.whereabouts(target.id).filter(|(_, time)| cx.time() - *time < TRAIL_COLD_AFTER);
        match (trail, target.destination) {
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

    /// Half the time to where a pick-up lies, since that is where others go too.
    fn wander(&mut self, cx: &mut Context) {
        let spot = *self.spot.get_or_insert_with(|| {
            let item = cx.setting().stage.items.as_slice();
            let item = cx.rng().pick(item).map(|item| item.position).filter(|_| cx.rng().chance(0.5));
            item.unwrap_or_else(|| cx.space().anywhere(cx.rng()))
        });
        if self.navigator.go_to(cx, spot, FOLLOW_METRES) {
            self.spot = None;
        }
    }
}

fn believed_place(target: Target, situation: &Situation) -> Vec3 {
    situation.beliefs.whereabouts(target.id).map_or(target.home, |(object, _)| object.position)
}

/// Turns on the spot, a full circle in about a second and a half.
fn scan(cx: &mut Context) {
    if let Some(body) = cx.percept().body {
        cx.look_along(body.facing.rotate_z(0.4));
    }
}
