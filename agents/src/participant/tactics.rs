//! Carrying out a plan, tick by tick: where to walk, and what to do there.

use std::ops::Range;

use glam::Vec3;
use greenroom_world::games::Goal;
use greenroom_world::{Name, Sighting, Span, Time, Warning};

use super::plan::Plan;
use super::playbook::{Errand, Target};
use super::situation::Situation;
use super::{Task, combat};
use crate::runtime::Context;
use crate::{Navigator, terrain};

/// This is well within reach of an object, even if another body stands on it.
const TOUCH_METRES: f32 = 0.6;
/// A guard post, a hideout or a clue need not be reached exactly.
const ARRIVE_METRES: f32 = 1.0;
/// This is near enough to a player who is followed, or to a waypoint that is only passed.
const FOLLOW_METRES: f32 = 3.0;
/// A body goes to this share of a control radius or a verb's reach, so that a nudge does not put it outside.
const SHARE_OF_REACH: f32 = 0.6;
/// The reach of a verb that the rulebook does not describe.
const DEFAULT_REACH_METRES: f32 = 1.0;

/// A guard stands this far from what it guards, and changes its post often, so that it is hard to predict.
const POST_METRES: Range<f32> = 3.0..9.0;
const HOLD_POST_FOR: Span = Span::seconds(8);
/// A guard watches the guarded position and its surroundings by turns, for this many ticks each.
const GLANCE_TICKS: u64 = 15;
/// This turn in each tick makes a full circle in about a second and a half.
const SCAN_RADIANS_PER_TICK: f32 = 0.4;

/// After this long, a carrier's last known position is no longer worth running to.
const TRAIL_COLD_AFTER: Span = Span::millis(1500);
/// In a deadlock, this share of attackers first hide for a while, to let the enemy's attack pass.
const HIDE_FIRST_CHANCE: f64 = 0.5;
const WAIT_IN_HIDEOUT_FOR: Span = Span::seconds(12);
/// An attacker hides first only if it has covered less than this share of the way out.
const SETTING_OUT_SHARE: f32 = 0.25;

/// A hunter closes to this distance and then strafes, changing direction every `STRAFE_TICKS`.
const DUEL_METRES: f32 = 8.0;
const STRAFE_TICKS: u64 = 12;
/// This near to where an unseen enemy was, a hunter walks, so that it is not heard.
const STALK_METRES: f32 = 6.0;
/// This share of a wanderer's trips lead to an item, since that is where others go too.
const WANDER_TO_ITEM_CHANCE: f64 = 0.5;

#[derive(Debug, Default)]
pub(super) struct Tactics {
    navigator: Navigator,
    activity: Option<Activity>,
    /// The position chosen for the current activity: a detour, a guard post or a shelter.
    waypoint: Option<Vec3>,
    /// Where an attacker is to wait before it sets out.
    hideout: Option<Vec3>,
    /// When to leave the guard post or the hideout.
    move_on_at: Time,
    /// Until this time, the participant leaves a verb to an ally whom it has seen using it.
    relieved_until: Time,
}

/// What the body is doing. Picking up or losing the plan's object starts a new activity, as a new plan does.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Activity {
    plan: Plan,
    is_carrying: bool,
}

impl Tactics {
    /// Chooses this tick's action.
    pub(super) fn act(&mut self, cx: &mut Context, plan: Plan, situation: &Situation) {
        let errand = situation.playbook.errand(plan);
        let is_carrying = errand.is_some_and(|errand| situation.carries_for(errand));
        let activity = Some(Activity { plan, is_carrying });
        let is_new_activity = self.activity != activity;
        if is_new_activity {
            self.activity = activity;
            self.waypoint = None;
        }
        let goal = errand.map(|errand| errand.objective.goal);
        match (plan.task, goal, situation.playbook.target(plan)) {
            (Task::Escort, ..) => {
                if let Some(errand) = errand {
                    self.escort(cx, errand, situation);
                }
            }
            (_, Some(Goal::Control { radius, .. }), Some(target)) => {
                self.stand_at(cx, situation.believed_position(target), SHARE_OF_REACH * radius);
            }
            (_, Some(Goal::Use { verb, .. }), Some(target)) => {
                let crew = errand.map_or(1, |errand| errand.crew);
                self.use_verb(cx, verb, target, crew, is_carrying, situation);
            }
            (Task::Attack, _, Some(target)) => {
                self.attack(cx, target, is_carrying, is_new_activity, situation)
            }
            (Task::Defend, _, Some(target)) => self.guard(cx, situation.believed_position(target)),
            (Task::Chase, _, Some(target)) => self.chase(cx, target, situation),
            (Task::Return, _, Some(target)) => {
                self.stand_at(cx, situation.believed_position(target), TOUCH_METRES);
            }
            (Task::Collect, ..) => {
                if let Some(item) = plan.item {
                    self.stand_at(cx, item.position, TOUCH_METRES);
                }
            }
            (Task::Hunt, ..) => self.hunt(cx, situation),
            (Task::Cover, ..) => self.take_cover(cx, situation),
            _ => self.wander(cx),
        }
        combat::engage(cx, situation);
    }

    /// Goes to a position, and there keeps a lookout.
    fn stand_at(&mut self, cx: &mut Context, position: Vec3, within: f32) {
        let has_arrived = self.navigator.go_to(cx, position, within);
        if has_arrived {
            scan(cx);
        }
    }

    /// Goes to the target and uses the verb on it. If a whole `crew` of allies is already doing so, stands guard instead.
    fn use_verb(
        &mut self,
        cx: &mut Context,
        verb: Name,
        target: Target,
        crew: usize,
        is_carrying: bool,
        situation: &Situation,
    ) {
        let Situation { percept, body, stage, .. } = situation;
        let is_working = body.deed.is_some();
        let is_ally_at_work = |other: &&Sighting| {
            other.side == body.side
                && other.deed.is_some_and(|deed| deed.target == target.id && deed.verb == verb)
        };
        if !is_working && percept.sightings.iter().filter(is_ally_at_work).count() >= crew {
            self.relieved_until = cx.time() + HOLD_POST_FOR;
        }
        let position = situation.believed_position(target);
        if cx.time() < self.relieved_until {
            self.guard(cx, position);
            return;
        }
        let reach = stage.rulebook.verb(verb).map_or(DEFAULT_REACH_METRES, |verb| verb.reach);
        let has_arrived = self.navigator.go_to(cx, position, SHARE_OF_REACH * reach);
        if has_arrived || is_working {
            scan(cx);
            // A carrier, such as one with a bomb to plant, has time to fight first.
            let fights_first = is_carrying && situation.sees_enemy();
            if !fights_first {
                cx.use_verb(verb, target.id);
            }
        }
    }

    /// Closes on an enemy in sight, or else follows a clue, or else wanders.
    fn hunt(&mut self, cx: &mut Context, situation: &Situation) {
        let here = situation.body.position;
        if let Some(enemy) = situation.enemies().next() {
            let is_in_range = self.navigator.go_to(cx, enemy.position, DUEL_METRES);
            if is_in_range {
                strafe(cx, here, enemy);
            }
            return;
        }
        let Some(clue) = situation.beliefs.enemy_clue(cx.time()) else {
            self.wander(cx);
            return;
        };
        let has_arrived = self.navigator.go_to(cx, clue, ARRIVE_METRES);
        if has_arrived {
            self.wander(cx);
            return;
        }
        // A walking body stops at a ledge, and the route may go over it.
        let is_at_a_ledge = situation.percept.warnings.contains(&Warning::Ledge { fell: false });
        if clue.distance(here) < STALK_METRES && !is_at_a_ledge {
            cx.walk();
        }
    }

    /// Fetches an object or delivers it, via a random waypoint, so that the enemy cannot count on a route.
    fn attack(
        &mut self,
        cx: &mut Context,
        target: Target,
        is_carrying: bool,
        is_new_activity: bool,
        situation: &Situation,
    ) {
        let space = situation.space;
        let base = target.destination.map_or(target.home, |destination| destination.position);
        let goal = if is_carrying { base } else { situation.believed_position(target) };
        if is_new_activity {
            self.waypoint = terrain::halfway(space, target.home, base, cx.rng());
            self.hideout = choose_hideout(cx, base, goal, situation);
        }
        if let Some(hideout) = self.hideout {
            self.wait_in_hideout(cx, hideout);
            return;
        }
        // The waypoint lies between the object's home and the base, so it is no use for an object elsewhere.
        let is_on_usual_trip = is_carrying || goal == target.home;
        if is_on_usual_trip
            && let Some(waypoint) = self.waypoint
            && situation.distance_to(goal) > space.distance(goal, waypoint) + FOLLOW_METRES
        {
            let has_arrived = self.navigator.go_to(cx, waypoint, FOLLOW_METRES);
            if !has_arrived {
                return;
            }
        }
        self.waypoint = None;
        self.stand_at(cx, goal, TOUCH_METRES);
    }

    fn wait_in_hideout(&mut self, cx: &mut Context, hideout: Vec3) {
        let has_arrived = self.navigator.go_to(cx, hideout, ARRIVE_METRES);
        if !has_arrived {
            self.move_on_at = cx.time() + WAIT_IN_HIDEOUT_FOR;
        } else if cx.time() >= self.move_on_at {
            self.hideout = None;
        }
    }

    /// Moves from post to post around a position, watching it and the surroundings by turns.
    fn guard(&mut self, cx: &mut Context, position: Vec3) {
        let post = *self
            .waypoint
            .get_or_insert_with(|| terrain::vantage(cx.space(), position, POST_METRES, cx.rng()));
        let has_arrived = self.navigator.go_to(cx, post, ARRIVE_METRES);
        if !has_arrived {
            self.move_on_at = cx.time() + HOLD_POST_FOR;
        } else if cx.time() >= self.move_on_at {
            self.waypoint = None;
        } else if is_even_period(cx.time(), GLANCE_TICKS) {
            cx.look_at(position);
        } else {
            scan(cx);
        }
    }

    fn escort(&mut self, cx: &mut Context, errand: &Errand, situation: &Situation) {
        let Some(escorted) = situation.player_to_escort(errand) else { return };
        let seen = cx.percept().sightings.iter().find(|sighting| sighting.id == Some(escorted.id));
        let position = seen.map_or(escorted.position, |sighting| sighting.position);
        self.stand_at(cx, position, FOLLOW_METRES);
    }

    /// Runs at the carrier if it was seen just now, and otherwise waits where it must be going.
    fn chase(&mut self, cx: &mut Context, target: Target, situation: &Situation) {
        if let Some((object, seen_at)) = situation.beliefs.dated_whereabouts(target.id)
            && cx.time() - seen_at < TRAIL_COLD_AFTER
        {
            self.navigator.go_to(cx, object.position, FOLLOW_METRES);
        } else if let Some(destination) = target.destination {
            self.guard(cx, destination.position);
        } else {
            self.wander(cx);
        }
    }

    fn take_cover(&mut self, cx: &mut Context, situation: &Situation) {
        let Some(threat) = situation.beliefs.threat(cx.time()) else { return };
        if self.waypoint.is_none() {
            self.waypoint = terrain::shelter(cx.space(), situation.body.position, threat);
        }
        if let Some(shelter) = self.waypoint {
            self.navigator.go_to(cx, shelter, TOUCH_METRES);
        }
        cx.look_at(threat);
    }

    fn wander(&mut self, cx: &mut Context) {
        let waypoint = *self.waypoint.get_or_insert_with(|| random_destination(cx));
        let has_arrived = self.navigator.go_to(cx, waypoint, FOLLOW_METRES);
        if has_arrived {
            self.waypoint = None;
        }
    }
}

/// Where an attacker should hide before going from `base` to `goal`, if it should. This breaks the deadlock
/// on a map with one route, where the two sides' attackers always meet.
fn choose_hideout(cx: &mut Context, base: Vec3, goal: Vec3, situation: &Situation) -> Option<Vec3> {
    let is_setting_out =
        situation.distance_to(base) < SETTING_OUT_SHARE * situation.space.distance(base, goal);
    if is_setting_out && situation.beliefs.is_deadlocked(cx.time()) && cx.rng().chance(HIDE_FIRST_CHANCE) {
        terrain::hideout(situation.space, base, goal, cx.rng())
    } else {
        None
    }
}

fn random_destination(cx: &mut Context) -> Vec3 {
    let items = cx.setting().stage.items.as_slice();
    if let Some(item) = cx.rng().pick(items)
        && cx.rng().chance(WANDER_TO_ITEM_CHANCE)
    {
        return item.position;
    }
    cx.space().anywhere(cx.rng())
}

/// Steps from side to side in front of an enemy, to be harder to hit.
fn strafe(cx: &mut Context, here: Vec3, enemy: &Sighting) {
    let sign = if is_even_period(cx.time(), STRAFE_TICKS) { 1.0 } else { -1.0 };
    let sideways = enemy.offset.cross(Vec3::Z).normalize_or_zero() * sign;
    if cx.space().can_walk(here, here + sideways) {
        cx.move_along(sideways);
    }
}

/// Turns on the spot.
fn scan(cx: &mut Context) {
    if let Some(body) = cx.percept().body {
        cx.look_along(body.facing.rotate_z(SCAN_RADIANS_PER_TICK));
    }
}

/// Alternates between true and false, for `period_ticks` each.
fn is_even_period(now: Time, period_ticks: u64) -> bool {
    (now.tick() / period_ticks).is_multiple_of(2)
}
