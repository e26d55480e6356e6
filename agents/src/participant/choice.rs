//! What a participant could do now, the features of each option, and the choice among them.

use glam::Vec3;
use greenroom_world::games::Goal;
use greenroom_world::spaces::Space;
use greenroom_world::{AgentId, Name, ObjectState, OwnBody, Problem, Time};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::beliefs::Beliefs;
use super::playbook::{Errand, Playbook};
use crate::messages::Muster;
use crate::runtime::Context;
use crate::{Membership, terrain, weights};

const INERTIA: f32 = 0.1;
/// Closeness falls to nothing at this distance, for an object that nobody carries anywhere.
const DEFAULT_SPAN_METRES: f32 = 60.0;

/// What a participant is doing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Task {
    /// Fetching what its side must carry, and bringing it in.
    Attack,
    /// Standing guard over what its side must hold.
    Defend,
    /// Staying with its side's carrier.
    Escort,
    /// Hunting the enemy's carrier.
    Chase,
    /// Running to touch something, such as its own dropped flag.
    Return,
    /// Hiding from an enemy while hurt.
    Cover,
    /// Wandering, for want of anything that it cares to do.
    Roam,
}

impl Task {
    pub(super) const ALL: [Self; 7] =
        [Self::Attack, Self::Defend, Self::Escort, Self::Chase, Self::Return, Self::Cover, Self::Roam];

    pub(super) fn name(self) -> &'static str {
        ["attack", "defend", "escort", "chase", "return", "cover", "roam"][self as usize]
    }
}

/// The weight of each feature. The first six belong to one task each; `team` to whichever is the duty.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Weights {
    /// For going after the enemy's flag.
    pub attack: f32,
    /// For guarding its own.
    pub defend: f32,
    /// For staying with its side's carrier.
    pub escort: f32,
    /// For hunting the enemy's carrier.
    pub chase: f32,
    /// For returning its own dropped flag.
    pub r#return: f32,
    /// For hiding when hurt.
    pub cover: f32,
    /// For doing what its team asks of it.
    pub team: f32,
}

impl Default for Weights {
    fn default() -> Self {
        Self { attack: 0.7, defend: 0.6, escort: 0.6, chase: 0.9, r#return: 1.0, cover: 0.9, team: 0.3 }
    }
}

/// The place of `team` among the features. The others are in the order of [`Task`].
const TEAM: usize = 6;

impl Weights {
    fn vector(&self) -> [f32; 7] {
        [self.attack, self.defend, self.escort, self.chase, self.r#return, self.cover, self.team]
    }

    pub(super) fn check(&self) -> Result<(), Problem> {
        let names = Task::ALL[..TEAM].iter().map(|task| task.name()).chain(["team"]);
        names
            .zip(self.vector())
            .try_for_each(|(name, weight)| Problem::unless_within(name, weight, 0.0..=100.0))
    }
}

/// A task, and the errand of the playbook that it serves.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Plan {
    pub(super) task: Task,
    pub(super) errand: Option<usize>,
}

impl Plan {
    pub(super) const IDLE: Self = Self { task: Task::Roam, errand: None };
}

/// All that bears on a living participant's choice in one tick.
pub(super) struct Situation<'a> {
    pub(super) me: AgentId,
    pub(super) now: Time,
    pub(super) body: OwnBody,
    pub(super) space: &'a dyn Space,
    pub(super) playbook: &'a Playbook,
    pub(super) beliefs: &'a Beliefs,
    duty: Option<(Name, &'a Muster)>,
}

impl<'a> Situation<'a> {
    pub(super) fn new<'run: 'a>(
        cx: &Context<'run>,
        body: OwnBody,
        playbook: &'a Playbook,
        beliefs: &'a Beliefs,
        membership: &'a Membership,
    ) -> Self {
        let now = cx.time();
        Self { me: cx.id(), now, body, space: cx.space(), playbook, beliefs, duty: membership.duty(now) }
    }

    pub(super) fn choose(&self, weights: &Weights, held: Plan) -> Plan {
        // Whatever its weights, a carrier runs for home.
        let carries = |errand: &Errand| matches!(errand.goal, Goal::Carry { .. }) && self.carries(errand);
        if let Some(errand) = self.playbook.errands.iter().position(carries) {
            return Plan { task: Task::Attack, errand: Some(errand) };
        }
        let option = |task: Task, errand: Option<usize>, appeal: f32, is_duty: bool| {
            let mut features = [0.0; 7];
            (features[task as usize], features[TEAM]) = (appeal, f32::from(is_duty));
            (Plan { task, errand }, features)
        };
        let errands = self.playbook.errands.iter().enumerate().filter_map(|(number, errand)| {
            let (task, appeal) = self.appeal(errand)?;
            Some(option(
                task,
                Some(number),
                appeal,
                self.duty.is_some_and(|(role, _)| errand.roles.contains(&role)),
            ))
        });
        let cover = self.need_for_cover().map(|need| option(Task::Cover, None, need, false));
        weights::choose(&weights.vector(), errands.chain(cover), INERTIA, |plan| *plan == held)
            .unwrap_or(Plan::IDLE)
    }

    pub(super) fn carries(&self, errand: &Errand) -> bool {
        self.beliefs.whereabouts(errand.object).is_some_and(|(object, _)| object.carrier == Some(self.me))
    }

    /// Whom to escort: the carrier, or before there is one, the teammate who is to fetch the object.
    pub(super) fn ward(&self, errand: &Errand) -> Option<(AgentId, Vec3)> {
        if let Some((object, _)) = self.beliefs.whereabouts(errand.object)
            && let Some(carrier) = object.carrier
        {
            return Some((carrier, object.position));
        }
        let (_, muster) = self.duty.filter(|(role, _)| errand.roles.contains(role))?;
        let mut mates = self.beliefs.mates(self.now);
        let (runner, mate) =
            mates.find(|(id, mate)| mate.task == Task::Attack && muster.terms.role_of(*id).is_some())?;
        // An escort that is well ahead gains nothing by turning back.
        let lead = self.space.distance(errand.home, mate.position)
            - self.space.distance(errand.home, self.body.position);
        (lead < 10.0).then_some((runner, mate.position))
    }

    /// The task that the errand calls for now, and how strongly, from 0 to 1.
    fn appeal(&self, errand: &Errand) -> Option<(Task, f32)> {
        let object = self.beliefs.whereabouts(errand.object).map(|(object, _)| object);
        let state = object.map(|object| object.state);
        let span =
            errand.destination.map_or(DEFAULT_SPAN_METRES, |(to, _)| self.space.distance(errand.home, to));
        let closeness = |place: Vec3| (1.0 - self.space.distance(place, self.body.position) / span).max(0.0);
        let near = closeness(object.map_or(errand.home, |object| object.position));
        match errand.goal {
            Goal::Carry { .. } if state == Some(ObjectState::DROPPED) => {
                Some((Task::Attack, 0.8 + 0.2 * near))
            }
            Goal::Carry { .. } if state != Some(ObjectState::CARRIED) => {
                Some((Task::Attack, 0.6 + 0.4 * near))
            }
            Goal::Escort { .. } => {
                self.ward(errand).map(|(_, place)| (Task::Escort, 0.5 + 0.5 * closeness(place)))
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
            Goal::Reach { state: wanted, .. } if state == Some(wanted) => {
                Some((Task::Return, 0.7 + 0.3 * near))
            }
            _ => None,
        }
    }

    /// Full at a quarter of health, and nothing where there is no threat or nowhere to hide.
    fn need_for_cover(&self) -> Option<f32> {
        let threat = self.beliefs.threat(self.now).filter(|_| self.body.health < 0.6)?;
        terrain::shelter(self.space, self.body.position, threat)
            .map(|_| ((1.0 - self.body.health) / 0.75).min(1.0))
    }
}
