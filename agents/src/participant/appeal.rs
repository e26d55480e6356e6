//! The utility functions: how strongly each errand, item or hiding place appeals, from 0 to 1.
//!
//! The numbers are in [`tuning`].

use glam::Vec3;
use greenroom_world::bodies::Item;
use greenroom_world::games::Goal;
use greenroom_world::{ObjectState, Time};

use super::playbook::{Errand, Target};
use super::situation::Situation;
use super::{Task, tuning};
use crate::messages::Whereabouts;
use crate::terrain;

/// The task that an errand calls for now, and how strongly.
#[derive(Debug, Clone, Copy)]
pub(super) struct TaskAppeal {
    pub(super) task: Task,
    pub(super) appeal: f32,
}

impl TaskAppeal {
    fn new(task: Task, appeal: f32) -> Self {
        Self { task, appeal }
    }
}

impl Situation<'_> {
    /// Returns `None` if the errand calls for nothing now.
    pub(super) fn appeal_of_errand(&self, errand: &Errand) -> Option<TaskAppeal> {
        match (errand.objective.goal, errand.target) {
            (Goal::Escort { .. } | Goal::Support, target) => {
                let escorted = self.player_to_escort(errand)?;
                let closeness = self.closeness(escorted.position, target);
                Some(TaskAppeal::new(Task::Escort, tuning::ESCORT.at(closeness)))
            }
            (Goal::Eliminate, _) => Some(TaskAppeal::new(Task::Hunt, self.appeal_of_hunting())),
            (goal, Some(target)) if target.is_portable => self.appeal_of_portable_object(goal, target),
            (_, Some(target)) => self.appeal_of_fixed_object(errand, target),
            (_, None) => None,
        }
    }

    /// Falls linearly from 1 at `position` to 0 at a range. If the target is carried to a destination, the
    /// range is the length of that trip, so that the appeals suit a map of any size.
    fn closeness(&self, position: Vec3, target: Option<Target>) -> f32 {
        let range = match target {
            Some(Target { home, destination: Some(destination), .. }) => {
                self.space.distance(home, destination.position)
            }
            _ => tuning::CLOSENESS_RANGE_METRES,
        };
        (1.0 - self.distance_to(position) / range).max(0.0)
    }

    fn appeal_of_hunting(&self) -> f32 {
        if self.sees_enemy() {
            return tuning::HUNT_VISIBLE_ENEMY;
        }
        match self.beliefs.enemy_clue(self.now) {
            Some(clue) => tuning::HUNT_WITH_CLUE.at(self.closeness(clue, None)),
            None => tuning::HUNT_WITHOUT_CLUE,
        }
    }

    fn appeal_of_portable_object(&self, goal: Goal, target: Target) -> Option<TaskAppeal> {
        let state = self.beliefs.whereabouts(target.id).map(|object| object.state);
        let is_undiscovered = state.is_none() && !target.is_home_known;
        if is_undiscovered || state == Some(ObjectState::STOWED) {
            return None;
        }
        let closeness = self.closeness(self.believed_position(target), Some(target));
        match goal {
            Goal::Carry { .. } if state == Some(ObjectState::DROPPED) => {
                Some(TaskAppeal::new(Task::Attack, tuning::TAKE_DROPPED_OBJECT.at(closeness)))
            }
            Goal::Carry { .. } if state != Some(ObjectState::CARRIED) => {
                Some(TaskAppeal::new(Task::Attack, tuning::TAKE_OBJECT.at(closeness)))
            }
            Goal::Hold { .. } if state == Some(ObjectState::HOME) => {
                Some(TaskAppeal::new(Task::Defend, tuning::GUARD_OBJECT.at(closeness) + self.guard_bonus()))
            }
            Goal::Hold { .. } if state != Some(ObjectState::DROPPED) => {
                Some(TaskAppeal::new(Task::Chase, tuning::CHASE_CARRIER.at(closeness)))
            }
            Goal::Reach { when, .. } if state == Some(when) => {
                Some(TaskAppeal::new(Task::Return, tuning::TOUCH_OBJECT.at(closeness)))
            }
            _ => None,
        }
    }

    /// How much one more guard is needed for a portable object at its home.
    fn guard_bonus(&self) -> f32 {
        // A guard is wasted while no enemy gets through.
        if self.beliefs.is_deadlocked(self.now) {
            return 0.0;
        }
        let guards = self.beliefs.allies(self.now).filter(|ally| ally.task == Task::Defend).count();
        tuning::GUARD_OBJECT_CROWDING.reduce(tuning::GUARD_OBJECT_BONUS, guards)
    }

    /// A fixed object as the participant last knew it, or as its team's request has it if that is later news.
    fn supposed_whereabouts(&self, errand: &Errand, target: Target) -> Option<(Whereabouts, Time)> {
        if let Some(state) = errand.objective.working_state()
            && self.is_taken_on_trust(errand)
        {
            return Some((
                Whereabouts { state, position: self.believed_position(target), carrier: None },
                self.now,
            ));
        }
        self.beliefs.dated_whereabouts(target.id)
    }

    fn appeal_of_fixed_object(&self, errand: &Errand, target: Target) -> Option<TaskAppeal> {
        let (object, seen_at) = self.supposed_whereabouts(errand, target)?;
        let closeness = self.closeness(object.position, None);
        // Allies make a participant needless only once there are enough of them, and never its own team's work.
        let is_one_off = matches!(errand.objective.goal, Goal::Reach { .. });
        let allies_ahead = if is_one_off && self.is_duty(errand) {
            0
        } else {
            self.allies_ahead(target, object.position).count().saturating_sub(errand.crew - 1)
        };
        let is_ours = object.state == self.body.side.name();
        let mut result = match errand.objective.goal {
            Goal::Control { .. } if is_ours && self.now - seen_at < tuning::DOUBT_POINT_AFTER => {
                let bonus = tuning::GUARD_POINT_CROWDING.reduce(tuning::GUARD_POINT_BONUS, allies_ahead);
                TaskAppeal::new(Task::Defend, tuning::GUARD_POINT.at(closeness) + bonus)
            }
            Goal::Control { .. } if is_ours => {
                let alone = tuning::CHECK_POINT.at(closeness);
                TaskAppeal::new(Task::Attack, tuning::CHECK_POINT_CROWDING.reduce(alone, allies_ahead))
            }
            Goal::Control { .. } => {
                let alone = tuning::CAPTURE_POINT.at(closeness);
                TaskAppeal::new(Task::Attack, tuning::CAPTURE_POINT_CROWDING.reduce(alone, allies_ahead))
            }
            Goal::Hold { .. } => {
                let bonus = tuning::GUARD_SITE_CROWDING.reduce(tuning::GUARD_SITE_BONUS, allies_ahead);
                TaskAppeal::new(Task::Defend, tuning::GUARD_SITE.at(closeness) + bonus)
            }
            Goal::Reach { when, .. } if object.state == when => {
                let alone = tuning::TOUCH_OBJECT.at(closeness);
                TaskAppeal::new(Task::Return, tuning::TOUCH_CROWDING.reduce(alone, allies_ahead))
            }
            Goal::Use { holding: None, .. } => {
                let safety = if self.sees_enemy() { tuning::USE_VERB_IN_DANGER_FACTOR } else { 1.0 };
                TaskAppeal::new(Task::Use, tuning::USE_VERB.at(closeness) * safety)
            }
            _ => return None,
        };
        if errand.objective.state.is_some_and(|needed_state| needed_state != object.state) {
            result.appeal *= tuning::UNCERTAIN_STATE_FACTOR;
        }
        Some(result)
    }

    /// Returns `None` if the item is not worth collecting. An item that the participant has already set out
    /// for (`is_sought`) loses no appeal with distance, since the route to it may lead away from it.
    pub(super) fn appeal_of_item(&self, item: &Item, is_sought: bool) -> Option<f32> {
        let need = self.need_for(item);
        let metres = if is_sought { 0.0 } else { item.position.distance(self.body.position) };
        let remoteness = metres / tuning::COLLECT_WITHIN_METRES;
        let is_worth_collecting = need > tuning::NEGLIGIBLE_NEED
            && remoteness < 1.0
            && item.is_there
            && !self.beliefs.has_given_up(item.id, self.now);
        if !is_worth_collecting {
            return None;
        }
        Some(need.min(1.0) * (1.0 - remoteness * remoteness))
    }

    fn need_for(&self, item: &Item) -> f32 {
        match item.kind {
            Item::HEALTH => tuning::NEED_PER_MISSING_HEALTH * (1.0 - self.body.health),
            Item::ARMOUR => tuning::NEED_PER_MISSING_ARMOUR * (1.0 - self.body.armour),
            weapon => match self.percept.weapons.iter().find(|held| held.name == weapon) {
                None => tuning::NEED_FOR_NEW_WEAPON,
                Some(held) if held.ammo.is_some_and(|shots| shots < tuning::LOW_AMMO) => {
                    tuning::NEED_FOR_AMMO
                }
                Some(_) => 0.0,
            },
        }
    }

    /// Returns `None` unless the body is hurt, is threatened, and has somewhere to hide.
    pub(super) fn appeal_of_cover(&self) -> Option<f32> {
        let threat = self.beliefs.threat(self.now)?;
        let is_hurt = self.body.health < tuning::COVER_BELOW_HEALTH;
        if !is_hurt || terrain::shelter(self.space, self.body.position, threat).is_none() {
            return None;
        }
        Some(((1.0 - self.body.health) / tuning::FULL_COVER_AT_MISSING_HEALTH).min(1.0))
    }
}
