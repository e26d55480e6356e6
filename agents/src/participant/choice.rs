//! What a participant could do now, the features of each option, and the choice among them.

use glam::Vec3;
use greenroom_world::bodies::Item;
use greenroom_world::games::Goal;
use greenroom_world::spaces::Space;
use greenroom_world::{Name, ObjectState, OwnBody, Percept, Sighting, Span, Stage, Time};

use super::beliefs::Beliefs;
use super::playbook::{Errand, Playbook, Target};
use super::{Player, Task};
use crate::messages::Muster;
use crate::runtime::Context;
use crate::weights::{Choice, Weights};
use crate::{Membership, terrain};

const INERTIA: f32 = 0.1;
/// Closeness falls to nothing at this distance, for an object that nobody carries anywhere.
const DEFAULT_SPAN_METRES: f32 = 60.0;
const FETCH_WITHIN_METRES: f32 = 14.0;
/// A place of its side's that nobody has seen for this long may have been lost.
const DOUBT_AFTER: Span = Span::seconds(15);

/// A task, and the errand of the playbook that it serves or the item that it is after.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Plan {
    pub(super) task: Task,
    pub(super) errand: Option<usize>,
    pub(super) item: Option<Item>,
}

impl Plan {
    pub(super) const IDLE: Self = Self { task: Task::Roam, errand: None, item: None };
}

/// All that bears on a living participant's choice in one tick.
pub(super) struct Situation<'a> {
    pub(super) now: Time,
    pub(super) body: OwnBody,
    pub(super) percept: &'a Percept,
    pub(super) stage: &'a Stage,
    pub(super) space: &'a dyn Space,
    pub(super) playbook: &'a Playbook,
    pub(super) beliefs: &'a Beliefs,
    pub(super) duty: Option<(Name, &'a Muster)>,
}

impl<'a> Situation<'a> {
    pub(super) fn new<'run: 'a>(
        cx: &Context<'run>,
        body: OwnBody,
        playbook: &'a Playbook,
        beliefs: &'a Beliefs,
        membership: &'a Membership,
    ) -> Self {
        let (now, percept, stage) = (cx.time(), cx.percept(), cx.setting().stage.as_ref());
        Self { now, body, percept, stage, space: cx.space(), playbook, beliefs, duty: membership.duty(now) }
    }

    /// The plan, and the choice if its weights had a say.
    pub(super) fn choose(&self, weights: &Weights<Player>, held: Plan) -> (Plan, Option<Choice<Plan>>) {
        if let Some(delivery) = self.delivery() {
            return (delivery, None);
        }
        let choice = weights.choose(self.options(held), INERTIA, |plan| *plan == held);
        (choice.as_ref().map_or(Plan::IDLE, |choice| choice.option), choice)
    }

    /// Whatever its weights, a carrier delivers.
    pub(super) fn delivery(&self) -> Option<Plan> {
        let errands = self.playbook.errands.iter().enumerate().filter(|(_, errand)| self.is_in_force(errand));
        let deliveries = errands.filter(|(_, errand)| self.carries_for(errand));
        let way = |(_, errand): &(usize, &Errand)| {
            Some(self.space.distance(errand.target?.destination?.0, self.body.position))
        };
        let nearest = deliveries
            .clone()
            .filter(|delivery| way(delivery).is_some())
            .min_by(|a, b| way(a).partial_cmp(&way(b)).unwrap_or(std::cmp::Ordering::Equal));
        let by_whim = deliveries.clone().nth(self.beliefs.whim() % deliveries.count().max(1));
        nearest.or(by_whim).map(|(errand, _)| Plan { task: Task::Attack, errand: Some(errand), item: None })
    }

    /// Each plan that is open to it, with its features.
    pub(super) fn options(&self, held: Plan) -> Vec<(Plan, [(&'static str, f32); 2])> {
        let errands = self.playbook.errands.iter().enumerate().filter(|(_, errand)| self.is_in_force(errand));
        let option = |(plan, appeal, service): (Plan, f32, f32)| {
            (plan, [(Task::NAMES[plan.task as usize], appeal), ("team", service)])
        };
        let open: Vec<_> =
            errands.filter_map(|(number, errand)| Some((number, errand, self.appeal(errand)?))).collect();
        // A raid can wait while the side has something of its own to get back.
        let is_urgent = open.iter().any(|(.., (task, _))| [Task::Chase, Task::Return].contains(task));
        let errands = open.iter().map(|&(number, errand, (task, appeal))| {
            let is_put_off = is_urgent && [Task::Attack, Task::Escort].contains(&task);
            let service = if is_put_off { 0.0 } else { self.service(errand) };
            (Plan { task, errand: Some(number), item: None }, appeal, service)
        });
        // Staying fit serves the team too. Otherwise a member would fight on where anybody else would hide.
        let service = errands.clone().map(|(.., service)| service).fold(0.0, f32::max);
        let items = self.percept.items.iter().chain(&held.item).filter_map(|item| {
            let plan = Plan { task: Task::Collect, errand: None, item: Some(*item) };
            Some((plan, self.use_for(item, held.item == Some(*item))?, service))
        });
        let cover =
            self.need_for_cover().map(|need| (Plan { task: Task::Cover, ..Plan::IDLE }, need, service));
        errands.chain(items).chain(cover).map(option).collect()
    }

    /// The opponents in sight, nearest first.
    pub(super) fn foes(&self) -> impl Iterator<Item = &'a Sighting> + Clone {
        let (rulebook, side) = (&self.stage.rulebook, self.body.side);
        self.percept.sightings.iter().filter(move |other| rulebook.are_foes(side, other.side))
    }

    pub(super) fn carries_for(&self, errand: &Errand) -> bool {
        let load = errand.objective.goal.load().and_then(|load| self.beliefs.whereabouts(load));
        load.is_some_and(|(object, _)| object.carrier == Some(self.body.id))
    }

    /// An object that has not been seen since the phase began may be in any state.
    fn is_in_force(&self, Errand { objective, target, .. }: &Errand) -> bool {
        let phase = self.percept.phase;
        let may_be_in = |state| {
            let belief = target.and_then(|target| self.beliefs.whereabouts(target.id));
            belief.is_none_or(|(object, time)| {
                object.state == state || phase.is_some_and(|phase| time < phase.since)
            })
        };
        objective.applies_in(phase) && objective.state.is_none_or(may_be_in)
    }

    /// From 1 at a place down to 0 a whole journey away.
    fn closeness(&self, place: Vec3, target: Option<Target>) -> f32 {
        let journey = target.and_then(|target| Some(self.space.distance(target.home, target.destination?.0)));
        (1.0 - self.space.distance(place, self.body.position) / journey.unwrap_or(DEFAULT_SPAN_METRES))
            .max(0.0)
    }

    /// The task that the errand calls for now, and how strongly, from 0 to 1.
    fn appeal(&self, errand: &Errand) -> Option<(Task, f32)> {
        match (errand.objective.goal, errand.target) {
            (Goal::Escort { .. } | Goal::Support, target) => {
                self.ward(errand).map(|(_, place)| (Task::Escort, 0.5 + 0.5 * self.closeness(place, target)))
            }
            (Goal::Eliminate, _) if self.foes().next().is_some() => Some((Task::Hunt, 1.0)),
            (Goal::Eliminate, _) => {
                let lead = self.beliefs.lead(self.now);
                Some((Task::Hunt, lead.map_or(0.3, |place| 0.4 + 0.4 * self.closeness(place, None))))
            }
            (goal, Some(target)) if target.is_portable => self.appeal_of_load(goal, target),
            (goal, Some(target)) => self.appeal_of_place(errand, goal, target),
            (_, None) => None,
        }
    }

    fn appeal_of_load(&self, goal: Goal, target: Target) -> Option<(Task, f32)> {
        let object = self.beliefs.whereabouts(target.id).map(|(object, _)| object);
        let state = object.map(|object| object.state);
        let near = self.closeness(object.map_or(target.home, |object| object.position), Some(target));
        match goal {
            _ if state == Some(ObjectState::STOWED) || state.is_none() && !target.is_known => None,
            Goal::Carry { .. } if state == Some(ObjectState::DROPPED) => {
                Some((Task::Attack, 0.8 + 0.2 * near))
            }
            Goal::Carry { .. } if state != Some(ObjectState::CARRIED) => {
                Some((Task::Attack, 0.6 + 0.4 * near))
            }
            Goal::Hold { .. } if state == Some(ObjectState::HOME) => {
                let guards =
                    self.beliefs.mates(self.now).filter(|(_, mate)| mate.task == Task::Defend).count();
                // A guard is wasted while no enemy gets through.
                let need = if self.beliefs.is_deadlocked(self.now) {
                    0.0
                } else {
                    0.4 / (1.0 + 3.0 * guards as f32)
                };
                Some((Task::Defend, 0.3 + 0.2 * near + need))
            }
            Goal::Hold { .. } if state != Some(ObjectState::DROPPED) => Some((Task::Chase, 0.8 + 0.2 * near)),
            Goal::Reach { when, .. } if state == Some(when) => Some((Task::Return, 0.7 + 0.3 * near)),
            _ => None,
        }
    }

    fn appeal_of_place(&self, errand: &Errand, goal: Goal, target: Target) -> Option<(Task, f32)> {
        let (object, seen_at) = self.beliefs.whereabouts(target.id)?;
        let near = self.closeness(object.position, None);
        let ahead = self.mates_ahead(target, object.position).count() as f32;
        let certainty =
            if errand.objective.state.is_some_and(|state| state != object.state) { 0.8 } else { 1.0 };
        let is_ours = object.state == self.body.side.name();
        let (task, appeal) = match goal {
            Goal::Control { .. } if is_ours && self.now - seen_at < DOUBT_AFTER => {
                (Task::Defend, 0.25 + 0.2 * near + 0.3 / (1.0 + 3.0 * ahead))
            }
            Goal::Control { .. } if is_ours => (Task::Attack, (0.4 + 0.3 * near) / (1.0 + 0.5 * ahead)),
            Goal::Control { .. } => (Task::Attack, (0.6 + 0.4 * near) / (1.0 + 0.25 * ahead)),
            Goal::Hold { .. } => (Task::Defend, 0.35 + 0.2 * near + 0.45 / (1.0 + 2.0 * ahead)),
            Goal::Reach { when, .. } if object.state == when => {
                (Task::Return, (0.7 + 0.3 * near) / (1.0 + ahead))
            }
            Goal::Use { holding: None, .. } => {
                let calm = if self.foes().next().is_some() { 0.7 } else { 1.0 };
                (Task::Use, (0.75 + 0.25 * near) * calm)
            }
            _ => return None,
        };
        Some((task, appeal * certainty))
    }

    /// An item that it has set out for keeps its appeal, since the way there may lead away from it.
    fn use_for(&self, item: &Item, is_sought: bool) -> Option<f32> {
        let need = match item.kind {
            Item::HEALTH => 1.4 * (1.0 - self.body.health),
            Item::ARMOUR => 0.8 * (1.0 - self.body.armour),
            kind => {
                let held = self.percept.weapons.iter().find(|held| held.name == kind);
                held.map_or(0.9, |held| if held.ammo.is_some_and(|left| left < 5) { 0.6 } else { 0.0 })
            }
        };
        let far =
            if is_sought { 0.0 } else { item.position.distance(self.body.position) / FETCH_WITHIN_METRES };
        (need > 0.3 && far < 1.0 && item.is_there && !self.beliefs.has_given_up(item.id, self.now))
            .then_some(need.min(1.0) * (1.0 - far * far))
    }

    /// Full at a quarter of health, and nothing where there is no threat or nowhere to hide.
    fn need_for_cover(&self) -> Option<f32> {
        let threat = self.beliefs.threat(self.now).filter(|_| self.body.health < 0.6)?;
        terrain::shelter(self.space, self.body.position, threat)
            .map(|_| ((1.0 - self.body.health) / 0.75).min(1.0))
    }
}
