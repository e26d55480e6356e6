//! How a participant reacts to reporters. Reporters have bodies so that players can do something about them.

use glam::Vec3;
use greenroom_world::bodies::Body;
use greenroom_world::{Side, Sighting, Span, Time};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Task;
use super::situation::Situation;
use crate::runtime::Context;
use crate::{Navigator, terrain};

/// A detour to or from a reporter is short and has a cooldown, so that the participant still plays the game.
const DETOUR_LASTS: Span = Span::seconds(3);
const DETOUR_COOLDOWN: Span = Span::seconds(7);
/// For this long after seeing a reporter, a participant assumes that it is still within earshot.
const WARY_FOR: Span = Span::seconds(10);
/// With nowhere to hide, a participant that shuns reporters backs off by this much.
const BACK_OFF_METRES: f32 = 6.0;
/// A participant stops at talking distance from a reporter, but must get right into a hiding place.
const TALKING_METRES: f32 = 2.5;
const HIDDEN_WITHIN_METRES: f32 = 0.6;
/// No reporter is worth interrupting these tasks for.
const URGENT_TASKS: [Task; 4] = [Task::Chase, Task::Return, Task::Use, Task::Cover];
const BOASTS: [&str; 3] = [
    "Keep your eyes on me!",
    "Make sure that you spell my name right.",
    "You can quote me: we are going to win.",
];

/// What a participant does about a reporter that it sees.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Attitude {
    /// Nothing.
    #[default]
    Ignore,
    /// It says nothing, and slips out of sight when it can spare the time.
    Shun,
    /// It shoots, whenever there is no opponent to shoot.
    Attack,
    /// It goes up to the reporter, jumps and boasts, when it can spare the time.
    Court,
}

/// Acts on a participant's [`Attitude`].
#[derive(Debug, Default)]
pub(super) struct PressReaction {
    attitude: Attitude,
    reporter_seen_at: Option<Time>,
    last_detour: Option<Detour>,
    navigator: Navigator,
}

/// A break from the task, to approach a reporter or to get away from one.
#[derive(Debug, Clone, Copy)]
struct Detour {
    goal: Vec3,
    started_at: Time,
}

impl PressReaction {
    pub(super) fn new(attitude: Attitude) -> Self {
        Self { attitude, ..Self::default() }
    }

    /// Whether the participant avoids chatting, because a reporter may overhear.
    pub(super) fn keeps_quiet(&self, now: Time) -> bool {
        self.attitude == Attitude::Shun && self.reporter_seen_at.is_some_and(|time| now - time <= WARY_FOR)
    }

    /// Overrules the action that the task has chosen, if a reporter gives cause and no enemy is in sight.
    pub(super) fn react(&mut self, cx: &mut Context, task: Task, situation: &Situation) {
        if self.attitude == Attitude::Ignore {
            return;
        }
        let now = cx.time();
        let reporter = situation.percept.sightings.iter().find(|other| other.side == Side::Green);
        if reporter.is_some() {
            self.reporter_seen_at = Some(now);
        }
        if situation.sees_enemy() {
            return;
        }
        if self.attitude == Attitude::Attack {
            // A blast would hurt the shooter too, and the first weapon never runs out.
            if let Some(reporter) = reporter
                && let Some(weapon) = situation.percept.weapons.first()
            {
                cx.wield(weapon.name);
                cx.fire_at(reporter.position + Body::CHEST);
            }
            return;
        }
        if situation.is_carrying() || URGENT_TASKS.contains(&task) {
            return;
        }
        let may_start_detour =
            self.last_detour.is_none_or(|detour| now - detour.started_at >= DETOUR_LASTS + DETOUR_COOLDOWN);
        if may_start_detour
            && let Some(reporter) = reporter
            && reporter.distance <= situation.stage.physics.recognition
        {
            self.start_detour(cx, reporter, situation);
        }
        if let Some(detour) = self.last_detour
            && now - detour.started_at < DETOUR_LASTS
        {
            self.follow_detour(cx, detour.goal);
        }
    }

    fn start_detour(&mut self, cx: &mut Context, reporter: &Sighting, situation: &Situation) {
        let goal = if self.attitude == Attitude::Court {
            cx.jump();
            let boast = BOASTS[cx.rng().below(BOASTS.len())];
            cx.say(boast);
            reporter.position
        } else {
            let here = situation.body.position;
            let away = -reporter.offset.normalize_or_zero() * BACK_OFF_METRES;
            terrain::shelter(situation.space, here, reporter.position)
                .unwrap_or_else(|| situation.space.travel(here, away))
        };
        self.last_detour = Some(Detour { goal, started_at: cx.time() });
    }

    fn follow_detour(&mut self, cx: &mut Context, goal: Vec3) {
        let is_courting = self.attitude == Attitude::Court;
        let within = if is_courting { TALKING_METRES } else { HIDDEN_WITHIN_METRES };
        let has_arrived = self.navigator.go_to(cx, goal, within);
        if has_arrived {
            cx.move_along(Vec3::ZERO);
        }
        if is_courting {
            cx.look_at(goal);
        }
    }
}
