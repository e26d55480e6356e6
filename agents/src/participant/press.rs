//! How a participant takes to being watched. Reporters have bodies so that players can do something about them.

use glam::Vec3;
use greenroom_world::bodies::Body;
use greenroom_world::{Side, Span, Time};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Task;
use super::choice::Situation;
use crate::runtime::Context;
use crate::{Navigator, terrain};

/// It breaks off its task for so long, and then gets on with it for a while.
const BREAKS_OFF_FOR: Span = Span::seconds(3);
const THEN_PLAYS_FOR: Span = Span::seconds(7);
/// It assumes that a reporter which it has seen is still about.
const WARY_FOR: Span = Span::seconds(10);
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

#[derive(Debug, Default)]
pub(super) struct Press {
    attitude: Attitude,
    seen_at: Option<Time>,
    /// Where it has broken off to go, and when.
    detour: Option<(Vec3, Time)>,
    navigator: Navigator,
}

impl Press {
    pub(super) fn new(attitude: Attitude) -> Self {
        Self { attitude, ..Self::default() }
    }

    pub(super) fn keeps_quiet(&self, now: Time) -> bool {
        self.attitude == Attitude::Shun && self.seen_at.is_some_and(|time| now - time <= WARY_FOR)
    }

    /// Overrules what its task has chosen, where there is cause.
    pub(super) fn react(&mut self, cx: &mut Context, task: Task, situation: &Situation) {
        if self.attitude == Attitude::Ignore {
            return;
        }
        let (Situation { percept, body, space, stage, .. }, now) = (situation, cx.time());
        let reporter = percept.sightings.iter().find(|other| other.side == Side::Green);
        self.seen_at = reporter.map(|_| now).or(self.seen_at);
        if situation.foes().next().is_some() {
            return;
        }
        if self.attitude == Attitude::Attack {
            // A blast would hurt the shooter too, and the first weapon never runs out.
            if let Some((reporter, weapon)) = reporter.zip(percept.weapons.first()) {
                cx.wield(weapon.name);
                cx.fire_at(reporter.position + Body::CHEST);
            }
            return;
        }
        let is_carrying = percept.objects.iter().any(|object| object.carrier == Some(body.id));
        if is_carrying || [Task::Chase, Task::Return, Task::Use, Task::Cover].contains(&task) {
            return;
        }
        let is_free = self.detour.is_none_or(|(_, since)| now - since >= BREAKS_OFF_FOR + THEN_PLAYS_FOR);
        if let Some(reporter) =
            reporter.filter(|reporter| is_free && reporter.distance <= stage.physics.recognition)
        {
            let place = if self.attitude == Attitude::Court {
                cx.jump();
                let boast = BOASTS[cx.rng().below(BOASTS.len())];
                cx.say(boast);
                reporter.position
            } else {
                let further_off = || space.travel(body.position, -reporter.offset.normalize_or_zero() * 6.0);
                terrain::shelter(*space, body.position, reporter.position).unwrap_or_else(further_off)
            };
            self.detour = Some((place, now));
        }
        if let Some((place, _)) = self.detour.filter(|(_, since)| now - *since < BREAKS_OFF_FOR) {
            let is_courting = self.attitude == Attitude::Court;
            if self.navigator.go_to(cx, place, if is_courting { 2.5 } else { 0.6 }) {
                cx.move_along(Vec3::ZERO);
            }
            if is_courting {
                cx.look_at(place);
            }
        }
    }
}
